"""Reading a file into columns of typed cells, as a layout says. Nothing here guesses or sees the gold."""
