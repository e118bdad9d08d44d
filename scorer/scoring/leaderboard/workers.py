"""Scoring each entrant in a worker process, under caps. If one entrant fails, the others are still graded."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace

from scorer.base.options import Options
from scorer.base.problems import Refusal, ScorerError
from scorer.runs import files
from scorer.runs.entrants import Entrant, System
from scorer.scoring import pipeline
from scorer.scoring.leaderboard import caps, pool
from scorer.scoring.results.scores import Result
from scorer.suites.folder import Suite

Reporter = Callable[[Result, str], None]  # writes a team's page at this path; runs in the workers
_TEAMS_PER_WORKER = 12  # with fewer teams, another worker costs more time than it saves


def _refusal(entrant: Entrant, error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, OSError):
        return Refusal("unreadable", f"Cannot read the files: {error.strerror}.")
    if isinstance(error.__cause__, MemoryError):  # the team's cap was reached inside the suite's own metric
        raise error.__cause__
    if isinstance(error, ScorerError | MemoryError) or os.environ.get("SCORER_DEBUG"):
        raise error
    message = f"An internal error ({type(error).__name__}) kept {entrant.title} from being graded."
    remedy = "This is a bug in the scorer. Please report it; SCORER_DEBUG=1 shows where it happened."
    return Refusal("not-graded", f"{message} {remedy}")


def _cause_of_death(entrant: Entrant, death: pool.Death, allowed: caps.Caps) -> Refusal:
    if caps.ran_out_of_time(death.exit_code):
        cause = f"Grading {entrant.title} was stopped at the cap of {allowed.seconds:,} seconds."
    elif death.is_out_of_memory:
        cause = f"Memory ran out while grading {entrant.title}, under a cap of {allowed.mebibytes:,} MiB."
    else:
        cause = f"The process that was grading {entrant.title} crashed or was killed."
    return Refusal("not-graded", f"{cause} Its files may be far too large.")


@dataclass(frozen=True)
class _Grader:
    entrants: list[Entrant]
    suite: Suite
    options: Options
    reporter: Reporter | None

    def grade(self, number: int) -> Result:
        entrant = self.entrants[number]
        suite = self.suite
        try:
            if entrant.path:
                entrant.path.stat()  # a broken link is reported as the team's problem, not the caller's
            with entrant.opened(suite) as submission:
                result = pipeline.score(submission, suite, replace(self.options, pattern=entrant.pattern))
        except Exception as error:  # its message could quote the gold, and the team's page is public
            return self.refuse(entrant, _refusal(entrant, error))
        return self._write_report(entrant, result)

    def refuse(self, entrant: Entrant, refusal: Refusal) -> Result:
        submission = files.Submission(entrant.title, refusal=refusal)
        return self._write_report(entrant, pipeline.score(submission, self.suite, self.options))

    def _write_report(self, entrant: Entrant, result: Result) -> Result:
        if self.reporter:
            self.reporter(result, entrant.report)
        return result.without_details()


def _default_workers(teams: int) -> int:
    worthwhile = teams // _TEAMS_PER_WORKER
    if worthwhile <= 1:
        return 1
    from joblib import cpu_count

    return min(int(cpu_count()), worthwhile)


def score_all(
    entrants: list[Entrant], suite: Suite, options: Options, jobs: int | None, reporter: Reporter | None
) -> Iterator[Result]:
    """Yield the results in the entrants' order, whatever the number of workers."""
    grader = _Grader(entrants, suite, options, reporter)
    are_open_already = any(isinstance(entrant, System) for entrant in entrants)
    if are_open_already or not pool.can_start():
        yield from map(grader.grade, range(len(entrants)))
        return
    workers = jobs or _default_workers(len(entrants))
    allowed = caps.Caps.of(suite, options)
    with closing(pool.outcomes(grader.grade, len(entrants), workers, allowed)) as outcomes:
        for entrant, outcome in zip(entrants, outcomes, strict=True):
            if isinstance(outcome, pool.Death):
                yield grader.refuse(entrant, _cause_of_death(entrant, outcome, allowed))
            else:
                yield outcome
