"""The markers in an output, and the sources that they name."""
