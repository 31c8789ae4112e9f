"""Encoder models: NLI classifiers, sentence embedders, rerankers and extractive question answering."""
