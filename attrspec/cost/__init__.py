"""The cost model: the time and memory that a model's work takes on this machine. It never imports torch."""
