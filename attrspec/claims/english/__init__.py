"""Rule-based English grammar: clauses, pronouns, questions and short answers."""
