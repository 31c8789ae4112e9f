"""Computes the attribution sets: `plan` lists the stages, and `executor` streams records through them."""
