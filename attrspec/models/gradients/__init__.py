"""Gradient methods over training data: influence functions, TracIn and metagradients."""
