"""Thin callers of the API."""
