"""A first spec: a copy of a sample, or one that is written for the user's own files."""
