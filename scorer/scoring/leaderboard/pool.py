"""Worker processes that take one job at a time, so that a worker's death can be traced to its job.

A standard executor would not do: when one worker dies, it loses all running jobs and cannot say which was
the cause.
"""

from __future__ import annotations

import ctypes
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import current_process, get_context
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from scorer.scoring.leaderboard.caps import Caps

Outcome = TypeVar("Outcome")
_POLL_SECONDS = 0.2  # how often a worker checks that its parent is alive
_PR_SET_PDEATHSIG = 1  # Linux's request for a signal at the parent's death
_OUT_OF_MEMORY = 86  # a worker's exit status


@dataclass(frozen=True)
class Death:
    exit_code: int | None

    @property
    def is_out_of_memory(self) -> bool:
        return self.exit_code == _OUT_OF_MEMORY


def _context() -> Any:
    """Return how to start workers. Forking takes milliseconds, but with NumPy it is safe only on Linux."""
    if sys.platform == "linux":
        return get_context("fork")
    from joblib.externals.loky import backend  # unlike `spawn`, loky does not run the caller's script again

    return backend.get_context("loky")


@dataclass(frozen=True)
class _Portable(Generic[Outcome]):
    """A function that can be sent to a worker that was not forked, along with any of the suite's code."""

    function: Callable[[int], Outcome]

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        return _unpickled, (cloudpickle.dumps(self.function),)


def _unpickled(data: bytes) -> _Portable[Any]:
    import cloudpickle

    return _Portable(cloudpickle.loads(data))


def can_start() -> bool:
    """Return whether this process may start workers. A worker in the caller's own pool may not."""
    return not current_process().daemon


def _watch_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_POLL_SECONDS)
    os._exit(1)


def _exit_with_parent(parent: int) -> None:
    """Make this process end when its parent does.

    Linux ends it at once. The watching thread works everywhere, but must wait for a library call to return.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    threading.Thread(target=_watch_parent, args=[parent], daemon=True).start()


def _serve(work: _Portable[Any], caps: Caps, parent: int, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for SciPy, whose threads would each take memory
    _exit_with_parent(parent)
    caps.limit_memory()
    with suppress(EOFError, BrokenPipeError):
        while True:
            job = pipe.recv()
            try:
                with caps.time_limit():
                    outcome = work.function(job)
                pipe.send(outcome)
            except MemoryError:
                os._exit(_OUT_OF_MEMORY)
            except Exception as error:
                error.add_note(traceback.format_exc())
                pipe.send(error)


class _Worker:
    def __init__(self, work: Callable[[int], Any], caps: Caps) -> None:
        context = _context()
        self.pipe, worker_end = context.Pipe()
        self.process = context.Process(target=_serve, args=[_Portable(work), caps, os.getpid(), worker_end])
        self.process.daemon = True
        self.process.start()
        worker_end.close()

    def outcome(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            return Death(self.process.exitcode)

    def stop(self) -> None:
        self.process.terminate()
        self.process.join()
        self.pipe.close()


class _Pool:
    def __init__(self, work: Callable[[int], Any], jobs: int, size: int, caps: Caps) -> None:
        self.work = work
        self.size = size
        self.caps = caps
        self.waiting = deque(range(jobs))
        self.idle: list[_Worker] = []
        self.busy: dict[_Worker, int] = {}  # each worker's job
        self.done: dict[int, Any] = {}  # each job's outcome

    def start_jobs(self) -> None:
        while self.waiting and len(self.busy) < self.size:
            worker = self.idle.pop() if self.idle else _Worker(self.work, self.caps)
            self.busy[worker] = self.waiting.popleft()
            with suppress(OSError):  # the worker has died, and its outcome will report that
                worker.pipe.send(self.busy[worker])

    def collect_outcomes(self) -> None:
        """Wait until at least one worker has finished or died."""
        ready = wait([worker.pipe for worker in self.busy])
        for worker in [worker for worker in self.busy if worker.pipe in ready]:
            outcome = worker.outcome()
            self.done[self.busy.pop(worker)] = outcome
            if isinstance(outcome, Death):
                worker.stop()
            else:
                self.idle.append(worker)


def outcomes(
    work: Callable[[int], Outcome], jobs: int, workers: int, caps: Caps
) -> Generator[Outcome | Death, None, None]:
    """Yield `work(job)` for each job number below `jobs`, in order. An exception in `work` is raised here."""
    pool = _Pool(work, jobs, workers, caps)
    try:
        for job in range(jobs):
            while job not in pool.done:
                pool.start_jobs()
                pool.collect_outcomes()
            if isinstance(pool.done[job], Exception):
                raise pool.done[job]
            yield pool.done.pop(job)
    finally:
        for worker in (*pool.idle, *pool.busy):
            worker.stop()
