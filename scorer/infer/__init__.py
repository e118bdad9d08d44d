"""The only code that chooses how files are read.

It takes the settings that were given, looks at the gold and the run, and returns complete settings.
Where another reading is possible it warns, which makes the score provisional. Where none is likeliest it
refuses. Either way it names the settings that would answer the question.
Files in the template's form never load this package.
"""
