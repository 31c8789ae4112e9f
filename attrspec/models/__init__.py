"""Finding, loading and calling neural models."""
