"""Proposing the layout of a file, with the evidence as notes and warnings. Nothing here reads values."""
