"""The caps on the time and memory for grading one team, and how they are enforced."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from scorer.base import limits
from scorer.base.options import RESAMPLES, Options
from scorer.base.problems import ScorerError
from scorer.suites.folder import Suite

# The environment variables that override the caps.
SECONDS = "SCORER_TEAM_SECONDS"
MEBIBYTES = "SCORER_TEAM_MIB"
_LARGEST_CAP = 10**7
_SLOW_CODE_FACTOR = 10  # multiplies the time cap under --verify, or for a suite's Python metrics
_WALL_CLOCK_FACTOR = 10  # the cap on elapsed time is this multiple of the cap on processor time


def _from_environment(variable: str, default: int) -> int:
    text = os.environ.get(variable, "")
    if text and not (text.isdecimal() and 0 < int(text) <= _LARGEST_CAP):
        raise ScorerError(f"{variable} must be a whole number from 1 to {_LARGEST_CAP:,}.")
    return int(text or min(default, _LARGEST_CAP))


@dataclass(frozen=True)
class Caps:
    seconds: int  # processor time, so that no team fails because the machine is busy
    mebibytes: int  # in addition to the memory that a worker starts with

    @classmethod
    def of(cls, suite: Suite, options: Options) -> Caps:
        """Return caps that grow with the size of the test sets and the number of resamples."""
        size = ceil(sum(len(suite.gold(name).test_set) for name in suite.tasks) / limits.TEAM_ITEMS)
        seconds = limits.TEAM_SECONDS * size * max(1, ceil(options.resamples / RESAMPLES))
        if options.verify or any(task.code_files for task in suite.tasks.values()):
            seconds *= _SLOW_CODE_FACTOR
        return cls(_from_environment(SECONDS, seconds), _from_environment(MEBIBYTES, limits.TEAM_MIB * size))

    def limit_memory(self) -> None:
        """Cap this process's memory for the rest of its life. Only Linux enforces such a cap."""
        if sys.platform != "linux":
            return
        import resource

        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        cap = data_pages * resource.getpagesize() + self.mebibytes * limits.MIB
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or cap < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))

    @contextmanager
    def time_limit(self) -> Iterator[None]:
        """Have the system end this process when the time is up, even inside a library. Windows cannot."""
        if sys.platform == "win32":
            yield
            return
        for timer_signal in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(timer_signal, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, self.seconds)
        signal.setitimer(signal.ITIMER_REAL, self.seconds * _WALL_CLOCK_FACTOR)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.setitimer(signal.ITIMER_REAL, 0)


def ran_out_of_time(exit_code: int | None) -> bool:
    return sys.platform != "win32" and exit_code in (-signal.SIGPROF, -signal.SIGALRM)
