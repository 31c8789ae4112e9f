"""Plain text: sentences, normalization, numbers, dates, languages, citation markers and reasoning tags."""
