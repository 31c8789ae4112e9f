"""Records, units and sources, read from the user's files."""
