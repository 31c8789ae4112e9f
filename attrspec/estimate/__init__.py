"""What a run would do and cost, found by going through it with no model."""
