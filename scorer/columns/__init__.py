"""From a file to columns of text, by a layout. Nothing here guesses, or knows of any gold."""
