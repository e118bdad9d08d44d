"""The time and memory that grading one team may take, and holding a process to them."""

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

SECONDS, MEBIBYTES = "SCORER_TEAM_SECONDS", "SCORER_TEAM_MIB"  # in the environment
_LARGEST = 10**7
_FOR_SLOW_CODE = 10  # times the seconds, for --verify and a suite's own metrics
_FOR_WAITING = 10  # times the processor's seconds, on the clock


def _chosen(variable: str, usual: int) -> int:
    text = os.environ.get(variable, "")
    if text and not (text.isdecimal() and 0 < int(text) <= _LARGEST):
        raise ScorerError(f"{variable} must be a whole number from 1 to {_LARGEST:,}.")
    return int(text or min(usual, _LARGEST))


@dataclass(frozen=True)
class Caps:
    seconds: int  # of processor time, so that a busy machine fails nobody
    mebibytes: int  # beyond what a worker starts with

    @classmethod
    def of(cls, suite: Suite, options: Options) -> Caps:
        """Return caps that grow with the work that an honest team makes."""
        size = ceil(sum(len(suite.gold(name).test_set) for name in suite.tasks) / limits.TEAM_ITEMS)
        seconds = limits.TEAM_SECONDS * size * max(1, ceil(options.resamples / RESAMPLES))
        if options.verify or any(task.code_files for task in suite.tasks.values()):
            seconds *= _FOR_SLOW_CODE
        return cls(_chosen(SECONDS, seconds), _chosen(MEBIBYTES, limits.TEAM_MIB * size))

    def hold_memory(self) -> None:
        """Cap this process for the rest of its life. Only Linux enforces such a cap."""
        if sys.platform != "linux":
            return
        import resource

        data_pages = int(Path("/proc/self/statm").read_text().split()[5])
        cap = data_pages * resource.getpagesize() + self.mebibytes * limits.MIB
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or cap < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))

    @contextmanager
    def timing(self) -> Iterator[None]:
        """Have the system end this process when the time is up, even inside a library. Windows cannot."""
        if sys.platform == "win32":
            yield
            return
        for alarm in (signal.SIGPROF, signal.SIGALRM):
            signal.signal(alarm, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, self.seconds)
        signal.setitimer(signal.ITIMER_REAL, self.seconds * _FOR_WAITING)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
            signal.setitimer(signal.ITIMER_REAL, 0)


def ran_out_of_time(exit_code: int | None) -> bool:
    return sys.platform != "win32" and exit_code in (-signal.SIGPROF, -signal.SIGALRM)
