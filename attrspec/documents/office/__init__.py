"""Readers for Office Open XML: Word documents and PowerPoint presentations."""
