"""Two designs to the changes in their meaning."""
