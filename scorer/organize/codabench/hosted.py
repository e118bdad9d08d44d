"""The scoring program. Participants read all that it returns and writes, so none of it may show gold.

An upload is read once and checked against the blind pack, which alone decides whether it is refused. Only an
accepted upload is compared with the labels, and it then always gets a score. A hidden phase has no labels at
all, since the platform shows any score that it is given.
"""

from __future__ import annotations

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scorer.base.options import Options
from scorer.base.output import write_text
from scorer.base.problems import CodeFault, Log
from scorer.kinds.base import Gold
from scorer.organize import packs
from scorer.organize.codabench import admission
from scorer.report import html, markup, messages, score_blocks
from scorer.runs import files
from scorer.runs.checking import CheckedTask, Run
from scorer.scoring import pipeline
from scorer.scoring.results.scores import Result
from scorer.stats.resample import one_thread
from scorer.suites import parts
from scorer.suites.folder import Suite

# Names in the reference data. They cannot clash with a task's name, which never starts with an underscore.
PACK = "_pack"
PHASE = "_phase.json"
_REFUSED = "The submission was not scored. Standard error says what to fix.\n"
_ACCEPTED = (
    "The submission is valid. It gets no score here: the organizers will score it after the deadline.\n"
)


@dataclass(frozen=True)
class _Reply:
    report: Result
    text: str
    scores: dict[str, float] | None = None


def _suite(reference: Path, split: str) -> Suite:
    suite = parts.of(Suite.open(reference), split).with_code().ready(Log())
    return replace(suite, config=packs.config_of(suite, dict(suite.tasks)))


def _suites(reference: Path, phase: dict[str, Any]) -> tuple[Suite, Suite | None]:
    """Return the participants' suite, and the suite that scores them. In a dev phase they are the same."""
    if phase["hidden"]:
        return Suite.open(reference / PACK), None
    suite = _suite(reference, phase["split"])
    pack = Suite.open(reference / PACK) if phase["split"] == "test" else suite
    packs.require_same_items(pack, suite)
    return pack, suite


def _on_gold_items(gold: Gold, checked: CheckedTask) -> CheckedTask:
    """Return the runs that were checked against the pack, reduced to the items that the gold scores."""
    kind = gold.task.kind

    def converted(run: Run) -> Run:
        if run.aligned is None or checked.gold is gold:
            return run
        scored = run.aligned if gold.labelled is None else run.aligned.only(gold.labelled)
        return replace(run, problems=list(run.problems), aligned=kind.finish(gold.task, gold, scored, Log()))

    return replace(
        checked, gold=gold, runs=list(map(converted, checked.runs)), task_problems=list(checked.task_problems)
    )


def _score(
    admitted: admission.Admission, submission: files.Submission, suite: Suite, options: Options
) -> Result:
    log = Log(list(admitted.general_problems))
    tasks = {}
    with one_thread():
        for checked in admitted.tasks:
            name = checked.gold.task.name
            checked = _on_gold_items(suite.gold(name), checked)
            try:
                tasks[name] = pipeline.score_task(checked, suite, options, log)
            except CodeFault:  # its text could quote the gold, and a failed upload would be a free try
                log.about(name).add("not-graded", "The task's custom metric failed. Tell the organizers.")
                tasks[name] = pipeline.score_task(replace(checked, runs=[]), suite, options, log)
            stored = admission.storable(tasks[name].score, tasks[name].about)
            if stored != tasks[name].score:
                message = f"The platform cannot store this result, so the leaderboard gets {stored:,.0f}."
                log.about(name).add("out-of-range", message)
    return pipeline.result_of(submission, suite, options, log, tasks)


def _reply(input_folder: Path, competition: dict[str, Any]) -> _Reply:
    phase = json.loads((input_folder / "ref" / PHASE).read_bytes())
    options = Options(strict=competition["strict"], hosted=True)
    pack, suite = _suites(input_folder / "ref", phase)
    with files.opened(input_folder / "res", leave_out="metadata") as opened:
        submission = replace(opened, name="submission", context="")
        admitted = admission.decide(submission, pack, options, phase["largest"])
    log = Log(admitted.problems)
    if not admitted.granted:
        return _Reply(pipeline.result_of(submission, pack, options, log, {}), _REFUSED)
    if suite is None:
        return _Reply(pipeline.result_of(submission, pack, options, log, {}), _ACCEPTED, {})
    result = _score(admitted, submission, suite, options)
    results: dict[str, Any] = {"task": result.tasks, "group": result.groups}
    scores = {
        key: admission.storable(results[scope][name].score, results[scope][name].about)
        for key, (scope, name) in competition["columns"].items()
        if name in results[scope]
    }
    return _Reply(result, markup.markdown([score_blocks.summary(result)], result.signature), scores)


def _public_page(reply: _Reply) -> str:
    """Return the detailed results. They are public, so they omit the problems, which quote the upload."""
    if reply.scores:
        return html.submission_page(replace(reply.report, problems=()))
    return f'<!DOCTYPE html>\n<html lang="en"><title>Submission</title><p>{reply.text.strip()}</p></html>\n'


def run(given: Path, output: Path, competition: dict[str, Any]) -> tuple[int, str, str]:
    """Return the exit status, and what goes to standard output and to standard error."""
    try:
        reply = _reply(given, competition)
        page = _public_page(reply)
    except Exception as error:  # its text could quote the gold
        message = (
            f"Scoring failed ({type(error).__name__}), through no fault of yours. Tell the organizers.\n"
        )
        return 2, "", message
    write_text(output / "detailed_results.html", page)
    if reply.scores is not None:
        write_text(
            output / "scores.txt", "".join(f"{key}: {score!r}\n" for key, score in reply.scores.items())
        )
        write_text(output / "scores.json", json.dumps(reply.scores, allow_nan=False) + "\n")
    return 1 if reply.scores is None else 0, reply.text, messages.as_text(reply.report.problems)
