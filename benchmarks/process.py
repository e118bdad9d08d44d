"""Timing a whole process."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SCORER = Path(sys.executable).with_name("score-submission")
MIB = 2**20


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float  # at the peak of the largest process, workers included
    status: int
    output: str
    cpu_seconds: float


def measure(*command: object, memory_cap: int | None = None) -> Measured:
    """A child starts with its parent's peak, so the caller must itself stay small."""

    def cap() -> None:
        if memory_cap:
            resource.setrlimit(resource.RLIMIT_AS, (memory_cap, memory_cap))

    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, preexec_fn=cap)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Measured(seconds, peak / 1e6, child.returncode, output.read().decode(), cpu_seconds)
