"""`influence`, `tracin` and `self_influence`."""
