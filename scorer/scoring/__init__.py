"""The pipeline for one submission: from its runs to scores, intervals and warnings."""
