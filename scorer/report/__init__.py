"""Rendering a result. Nothing here computes a score, and every user's text is escaped for its format."""
