"""Stretches of characters in each row's text, which may have types, nest and overlap."""
