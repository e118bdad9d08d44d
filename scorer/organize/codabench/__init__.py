"""Codabench: writing a competition bundle, and the scoring program that runs inside it."""
