"""A tag for each token, in sentences."""
