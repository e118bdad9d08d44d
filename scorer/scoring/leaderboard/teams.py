"""Finding the teams in a folder, and scoring each of them."""

from __future__ import annotations

import gc
import os
import pickle
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from unicodedata import normalize

from scorer.errors import ScorerError
from scorer.options import Options
from scorer.problems import Log, Refusal
from scorer.runs import archives, claims, files
from scorer.runs.member import TEXT_SUFFIXES, is_hidden
from scorer.scoring import pipeline
from scorer.scoring.results.scores import Result
from scorer.suites.config import FILE
from scorer.suites.folder import Suite

Reporter = Callable[[Result, str], None]  # writes a team's page at this path; runs in the workers
_VOTERS = 20  # teams, to pick the suite
_WORTH_A_WORKER = 12  # teams; for fewer, starting it costs more than it saves


@dataclass(frozen=True)
class Entrant:
    name: str
    path: Path
    report: str


def find(folder: Path, lone_files: bool, out: Path | None, log: Log) -> list[Entrant]:
    """With `lone_files`, when there is only one task, a single file is a team as well."""
    try:
        entries = sorted(path for path in folder.iterdir() if not is_hidden(path.name))
    except OSError as error:
        raise ScorerError(
            f"Cannot list {folder}: {error.strerror}. Give the folder that holds the teams."
        ) from None
    paths = []
    if out is not None and out.resolve() == folder.resolve():
        raise ScorerError("The leaderboard needs a folder of its own. Choose another --out.")
    for path in entries:
        if out is not None and path.resolve() == out.resolve():
            continue
        is_file = archives.without_suffix(path.name) or (lone_files and path.suffix.lower() in TEXT_SUFFIXES)
        if not os.path.exists(path / FILE) if path.is_dir() else is_file:  # noqa: PTH110 (which never raises)
            paths.append(path)
        else:
            message = "Not graded: it is no team's folder or archive."
            log.about(file=files.text_of(path.name)).add("ignored-file", message)
    if not paths:
        raise ScorerError(f"{folder} holds no teams. Put each team's folder or archive in it.")
    stems, slugs, entrants = Counter(map(files.name_of, paths)), set(), []
    for path in paths:
        name = files.name_of(path) if stems[files.name_of(path)] == 1 else files.text_of(path.name)
        plain = normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        slug = first = re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:60] or "team"
        while slug in slugs:
            slug = f"{first}-{int(slug[len(first) + 1 :] or 1) + 1}"
        slugs.add(slug)
        entrants.append(Entrant(name, path, f"teams/{slug}.html"))
    return entrants


def tasks_named(entrants: list[Entrant], suite: Suite) -> set[str]:
    named: set[str] = set()
    for entrant in entrants[:: -(-len(entrants) // _VOTERS)]:
        if entrant.path.exists():
            with files.opened(entrant.path) as submission:
                named |= claims.tasks_named(replace(submission, context=entrant.name), suite)
    return named


def _score(entrant: Entrant, suite: Suite, options: Options) -> Result:
    try:
        with files.opened(entrant.path) as submission:
            return pipeline.score(replace(submission, name=entrant.name), suite, options)
    except Exception as error:  # whatever one team's files do, the others are graded
        refusal = Refusal("unreadable", f"Could not be graded: {type(error).__name__}.")
        return pipeline.score(files.Submission(entrant.name, refusal=refusal), suite, options)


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
