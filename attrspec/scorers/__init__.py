"""Implementations of evaluators and relevance functions."""
