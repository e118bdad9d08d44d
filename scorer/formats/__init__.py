"""One reader a format. Each turns text into columns of text, and knows nothing of any gold."""
