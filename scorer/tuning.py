"""Settings for a process that is ours alone: the command's, and a leaderboard's workers."""

import gc
import sys

_LARGE_BLOCK = 30_000_000  # bytes


def for_scoring() -> None:
    gc.set_threshold(100_000)  # imports and long lists make many objects, and almost no cycles
    # Once it has freed so large a block, glibc keeps smaller ones, and arrays need no fresh pages.
    bytes(_LARGE_BLOCK)
    sys.setswitchinterval(0.0001)  # or the thread that draws resamples would mostly wait for its turn
