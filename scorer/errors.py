"""Faults of the call or of the gold. A submission's faults are problems, not exceptions."""


class ScorerError(Exception):
    """The call is wrong or the gold is broken. The command line exits with status 2."""


class GoldNotBuilt(ScorerError):
    """A task's gold does not exist yet; the message says how to build it."""
