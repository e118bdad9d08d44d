"""Setting up a shared task: drafting and checking a suite, and making what participants get."""
