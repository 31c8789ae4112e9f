"""The `Result` of a run, its folder, its report, and comparisons with earlier results."""
