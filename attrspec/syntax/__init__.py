"""Text to a tree that keeps positions and comments, and back."""
