"""Rules, use cases, scorers and specs in plain sentences, for `explain` and the reference pages."""
