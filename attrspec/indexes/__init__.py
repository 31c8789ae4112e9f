"""Structures that search all sources of a domain at once."""
