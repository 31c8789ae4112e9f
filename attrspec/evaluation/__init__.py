"""Measures the properties of a run, and judges its requirements."""
