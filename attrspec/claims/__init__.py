"""Splits an output into units and claims, and resolves its citations."""
