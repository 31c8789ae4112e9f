"""Runs a plan over batches of records, through the store of finished jobs."""
