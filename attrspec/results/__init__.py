"""Scored pairs to properties, verdicts, findings and files."""
