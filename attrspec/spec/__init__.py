"""Validates a syntax tree into a `Spec`, and resolves a `Spec` into a `Design`."""
