"""Local causal language models: loading, chat templates, losses, generation and training."""
