"""`entailment`, `contradiction` and `paraphrase`, which use natural language inference (NLI) models."""
