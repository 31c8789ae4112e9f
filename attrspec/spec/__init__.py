"""A tree to a validated `Spec`, and a `Spec` to a resolved `Design`."""
