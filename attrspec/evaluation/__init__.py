"""Measures the properties of a run, and judges its requirements. `driver` is the entry point."""
