"""The `attrspec` command."""
