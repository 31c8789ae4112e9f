"""The HTTP server of `attrspec serve`."""
