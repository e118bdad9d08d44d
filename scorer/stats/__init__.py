"""Resampling, intervals, tests and ranks. docs/uncertainty.md explains the method."""
