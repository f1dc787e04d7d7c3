"""Feature vectors, and the linear subspaces that they span."""
