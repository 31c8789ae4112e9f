"""Helps a reviewer of a spec: `diff` and `explain`."""
