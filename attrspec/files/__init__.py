"""Finds the user's files, and opens them within limits."""
