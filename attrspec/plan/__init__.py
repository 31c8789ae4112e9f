"""A design to the stages that compute it."""
