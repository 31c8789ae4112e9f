"""What is kept on disk: arrays in the cache, spools, and files that take their place whole."""
