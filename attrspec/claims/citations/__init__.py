"""Resolves the citations in an output to the sources that they name."""
