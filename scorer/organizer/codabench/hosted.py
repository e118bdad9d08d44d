"""The scoring program. Participants read all that it returns and writes, so none of it may show gold."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from scorer.options import Options
from scorer.output import write_text
from scorer.problems import Log, has_errors, listed
from scorer.report import html, markup, messages, score_blocks
from scorer.runs import files
from scorer.scoring import pipeline
from scorer.scoring.results.scores import Result
from scorer.suites.folder import Suite


def _score(given: Path, strict: bool) -> Result:
    """A missing score may sort first on the platform, so a submission must have every task."""
    suite = Suite.open(given / "ref").with_code()
    with files.opened(given / "res", pass_over="metadata") as submission:
        options = Options(strict=strict, hosted=True)
        result = pipeline.score(replace(submission, name="submission", context=""), suite, options)
    log, tasks = Log(), result.tasks.values()
    # Where runs are different systems, a broken one spoils only itself.
    scored = all(task.score is not None for task in tasks) and not has_errors(
        p for p in result.problems if not p.task
    )
    unofficial = strict and any(task.status == "provisional" for task in tasks)
    if result.not_submitted and result.tasks:
        log.add(
            "no-predictions",
            f"Found no predictions for {listed(result.not_submitted, 100)}. Hand in every task.",
        )
    elif scored and unofficial:
        log.add(
            "run-count",
            "This competition takes only official scores. Hand in every run, and see to any doubt.",
            severity="error",
        )
    return replace(result, ok=scored and not log.problems, problems=(*log.problems, *result.problems))


def run(given: Path, output: Path, competition: dict[str, Any]) -> tuple[int, str, str]:
    """The exit status, and what goes to standard output and to standard error."""
    try:
        result = _score(given, competition["strict"])
    except Exception as error:  # its text could quote the gold
        return (
            2,
            "",
            f"Scoring failed ({type(error).__name__}), through no fault of yours. Tell the organizers.\n",
        )
    problems = messages.as_text(result.problems)
    if not result.ok:  # nor any score, or failed uploads would be free tries
        write_text(
            output / "detailed_results.html", html.submission_page(replace(result, tasks={}, groups={}))
        )
        return 1, "The submission was not scored. Standard error says what to fix.\n", problems
    found: dict[str, Any] = {"task": result.tasks, "group": result.groups}
    scores = {key: found[what][name].score for key, (what, name) in competition["columns"].items()}
    write_text(output / "detailed_results.html", html.submission_page(result))
    write_text(output / "scores.txt", "".join(f"{key}: {score!r}\n" for key, score in scores.items()))
    write_text(output / "scores.json", json.dumps(scores, allow_nan=False) + "\n")
    return 0, markup.markdown([score_blocks.summary(result)], result.signature), problems
