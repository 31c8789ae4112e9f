"""Reads YAML and DSL text into a tree that keeps positions and comments, and writes it back."""
