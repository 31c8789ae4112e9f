"""Readers for HTML pages, and for EPUB books, which consist of them."""
