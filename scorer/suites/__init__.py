"""Suites: suite.toml, the gold files beside it, and a suite drafted from gold files alone."""
