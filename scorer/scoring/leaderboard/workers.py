"""Scoring each entrant, in as many processes as are worth it."""

from __future__ import annotations

import gc
import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

from scorer.errors import CodeFault
from scorer.options import Options
from scorer.problems import Refusal
from scorer.runs import files
from scorer.runs.entrants import Entrant
from scorer.scoring import pipeline
from scorer.scoring.results.scores import Result
from scorer.suites.folder import Suite

Reporter = Callable[[Result, str], None]  # writes a team's page at this path; runs in the workers
_WORTH_A_WORKER = 12  # teams; for fewer, starting it costs more than it saves


def _score(entrant: Entrant, suite: Suite, options: Options) -> Result:
    try:
        with entrant.opened(suite) as submission:
            return pipeline.score(submission, suite, replace(options, pattern=entrant.pattern))
    except CodeFault:
        raise
    except Exception as error:  # whatever one team's files do, the others are graded
        refusal = Refusal("unreadable", f"Could not be graded: {type(error).__name__}.")
        return pipeline.score(files.Submission(entrant.title, refusal=refusal), suite, options)


@lru_cache(maxsize=1)
def _unpacked(suite: bytes) -> Suite:
    """A worker keeps the gold, and all that it has worked out from it, from one team to the next."""
    found: Suite = pickle.loads(suite)
    return found


def _start_worker() -> None:
    """joblib collects garbage every second. The modules are no garbage, and scoring makes few cycles."""
    gc.freeze()
    gc.set_threshold(100_000)


def _grade(entrant: Entrant, suite: bytes, options: Options, reporter: Reporter | None) -> Result:
    result = _score(entrant, _unpacked(suite), options)
    if reporter:
        reporter(result, entrant.report)
    return result.without_details()


def score_all(
    entrants: list[Entrant], suite: Suite, options: Options, jobs: int | None, reporter: Reporter | None
) -> Iterator[Result]:
    """In the entrants' order, whatever the number of workers."""
    import cloudpickle
    from joblib import Parallel, cpu_count, delayed

    workers = min(jobs or min(cpu_count(), max(1, len(entrants) // _WORTH_A_WORKER)), len(entrants))
    packed = cloudpickle.dumps(suite)
    calls = (delayed(_grade)(entrant, packed, options, reporter) for entrant in entrants)
    results: Iterator[Result] = Parallel(
        workers, return_as="generator", max_nbytes=None, initializer=_start_worker
    )(calls)
    return results
