"""From a file to columns of typed cells, by a layout. Nothing here guesses, or knows of any gold."""
