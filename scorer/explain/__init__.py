"""Where a score comes from: the tables by label, the points lost, and the worst items."""
