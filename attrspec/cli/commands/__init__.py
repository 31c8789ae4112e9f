"""The subcommands, grouped by job. Each imports slow modules inside its function, so that the others start quickly."""
