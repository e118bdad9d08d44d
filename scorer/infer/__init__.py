"""The only code that chooses how files are read.

It takes the settings that were given, looks at the gold and the run, and returns complete settings.
If a file could also be read in another way, it warns, which makes the score provisional. If no way is more
likely than the others, it reports an error. In both cases it names the settings that would decide the matter.
Files in the template's form never load this package.
"""
