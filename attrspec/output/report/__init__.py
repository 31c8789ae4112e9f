"""A result as one web page, which needs no network."""
