"""The operations that the command line and Python share, and the public functions."""
