"""What the gradient estimators allow themselves. `plan` reads these too, and so they stand apart from torch."""

WORKING_BYTES = 1 << 30
"""For work that could take any amount of memory, on a CPU."""
FIT_TOKENS, FIT_SEQUENCES = 1 << 17, 128
"""The fit of a curvature reads a domain until it has as many of both."""
LEADERS = 32
"""The sources that are scored exactly for each unit, whatever the gradient index says of the others."""
SNAPSHOTS = 12
"""The most states of a training that a metagradient holds at once, however many steps it has."""
