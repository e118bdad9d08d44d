"""Scoring one task's runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import isclose, isfinite

from scorer.kinds.base import Tally
from scorer.kinds.breakdown import SMALLEST_SHOWN, Breakdown
from scorer.kinds.task import Gold
from scorer.options import Options
from scorer.problems import Log
from scorer.scoring import sanity
from scorer.scoring.checking import CheckedRun, CheckedTask
from scorer.scoring.results.about import About, Evidence
from scorer.scoring.results.scores import RunResult, TaskResult
from scorer.scoring.stats.inference import Estimate, mean, std
from scorer.scoring.stats.resample import resampled

_TOLERANCE = 1e-9


def _mean(values: Sequence[float]) -> float | None:
    return mean(values) if all(map(isfinite, values)) else None


def _scored_run(run: CheckedRun, tally: Tally, options: Options, log: Log) -> dict[str, float]:
    task = tally.gold.task
    scores = {name: tally.score(metric) for name, metric in task.metrics.items()}
    if not isfinite(official := scores[task.metric.name]):
        log.add("undefined-metric", f"{task.metric.title} does not exist for these predictions.")
        return scores
    sanity.check(tally, official, bool(run.aligned and run.aligned.by_position), options.hosted, log)
    if options.verify:
        _verify(tally, scores, log)
    return scores


def score(checked: CheckedTask, options: Options) -> TaskResult:
    gold, task, metric = checked.gold, checked.gold.task, checked.gold.task.metric
    valid = [(run, task.kind.tally(gold, run.aligned.values)) for run in checked.runs if run.aligned]
    by_run = [
        _scored_run(run, tally, options, run.about(Log(checked.own, task.name))) for run, tally in valid
    ]
    unscored = TaskResult(
        status=checked.status_of(checked.runs),
        metric=metric.name,
        required_runs=task.runs,
        runs=tuple(RunResult(run.seed, run.files, {}) for run in checked.runs),
        references=task.references,
        about=About.task(task),
    )
    if unscored.status == "invalid":
        return unscored
    tallies, official, estimate = (
        [tally for _, tally in valid],
        [scores[metric.name] for scores in by_run],
        None,
    )
    if options.resamples:
        estimate = Estimate.of_runs(
            official, resampled(metric, tallies, gold, options.resamples, options.random_seed)
        )
    shares = [metric.shares(tally) for tally in tallies] if options.details else [{}]
    return replace(
        unscored,
        score=mean(official),
        std=std(official),
        ci=estimate.interval(metric.bounds) if estimate else None,
        runs=tuple(
            replace(run, metrics={name: _mean([value]) for name, value in scores.items()})
            for run, scores in zip(unscored.runs, by_run, strict=True)
        ),
        metrics={name: _mean([scores[name] for scores in by_run]) for name in by_run[0]},
        details=_breakdown(gold, tallies, options) if options.details or options.breakdown else None,
        evidence=Evidence(
            estimate,
            tuple(run.digest for run in checked.runs),
            {label: mean([run[label] for run in shares]) for label in shares[0]},
        ),
    )


def _verify(tally: Tally, scores: dict[str, float], log: Log) -> None:
    """The tolerance is relative for a value above 1, such as a large MSE."""
    for name, metric in tally.gold.task.metrics.items():
        expected = metric.reference(tally)
        if expected is None:
            log.add("assumed", f"--verify has no second implementation of {name}, and did not check it.")
            continue
        neither_exists = not isfinite(expected) and not isfinite(scores[name])
        if not neither_exists and not isclose(scores[name], expected, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            message = f"{name} is {scores[name]!r} here and {expected!r} by the reference library."
            log.add("verify-failed", f"{message} Please report this, with the file.")


def _breakdown(gold: Gold, tallies: Sequence[Tally], options: Options) -> Breakdown | None:
    """None for a hosted participant, who could learn single labels from how it changes between uploads."""
    if options.hosted:
        return None
    slices = {
        name: _mean([tally.score(gold.task.metric, gold.unit_of[rows]) for tally in tallies])
        for name, rows in gold.slices.items()
        if options.details or len(rows) >= SMALLEST_SHOWN
    }
    return replace(gold.task.kind.breakdown(tallies, reveal=options.details), slices=slices)
