"""Scoring one task's runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import isclose, isfinite
from typing import Any

from scorer.kinds import KINDS, official_metric
from scorer.kinds.breakdown import SMALLEST_SHOWN, Breakdown
from scorer.problems import Log, has_errors
from scorer.results.scores import RunResult, TaskResult
from scorer.scoring import sanity
from scorer.settings import Settings
from scorer.stats.inference import Estimate, mean, std
from scorer.stats.resample import resampled
from scorer.submission.reading import ReadTask
from scorer.task import Gold

_TOLERANCE = 1e-9


def _mean(values: Sequence[float]) -> float | None:
    return mean(values) if all(map(isfinite, values)) else None


def score(read: ReadTask, settings: Settings) -> TaskResult:
    gold, task, kind = read.gold, read.gold.task, KINDS[read.gold.task.kind]
    metric, tallies, by_run = official_metric(task), [], []
    for run in read.runs:
        if run.aligned:
            tallies.append(tally := kind.tally(gold, run.aligned.values))
            by_run.append(scores := {name: kind.score(tally, name) for name in kind.metrics_of(task)})
            log = read.log.about(file=run.files[0])
            if not isfinite(scores[task.metric]):
                log.add("undefined-metric", f"{metric.title} does not exist for these predictions.")
                continue
            sanity.check(tally, scores[task.metric], run.aligned.by_position, settings.hosted, log)
            if settings.verify:
                _verify(gold, tally, scores, log)
    unscored = TaskResult(
        status=read.status,
        metric=task.metric,
        required_runs=task.runs,
        runs=tuple(RunResult(run.seed, run.files, {}) for run in read.runs),
        references=task.references,
        _task=task,
    )
    if has_errors(read.log.problems):
        return unscored
    official, estimate = [scores[task.metric] for scores in by_run], None
    if settings.resamples:
        draws = resampled(metric, tallies, gold.units, settings.resamples, settings.random_seed)
        estimate = Estimate.of_runs(official, draws)
    shares = [metric.shares(tally) for tally in tallies] if metric.shares and settings.details else [{}]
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
        details=_breakdown(gold, tallies, settings) if settings.details or settings.breakdown else None,
        _estimate=estimate,
        _digests=tuple(run.digest for run in read.runs),
        _shares={label: mean([run[label] for run in shares]) for label in shares[0]},
    )


def _verify(gold: Gold, tally: Any, scores: dict[str, float], log: Log) -> None:
    """The tolerance is relative for a value above 1, such as a large MSE."""
    for name, expected in KINDS[gold.task.kind].reference_scores(gold, tally.predicted).items():
        neither_exists = not isfinite(expected) and not isfinite(scores[name])
        if not neither_exists and not isclose(scores[name], expected, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            message = f"{name} is {scores[name]!r} here and {expected!r} by the reference library."
            log.add("verify-failed", f"{message} Please report this, with the file.")


def _breakdown(gold: Gold, tallies: Sequence[Any], settings: Settings) -> Breakdown | None:
    """None for a hosted participant, who could learn single labels from how it changes between uploads."""
    if settings.hosted:
        return None
    kind = KINDS[gold.task.kind]
    slices = {
        name: _mean([kind.score(tally, gold.task.metric, gold.unit_of[rows]) for tally in tallies])
        for name, rows in gold.slices.items()
        if settings.details or len(rows) >= SMALLEST_SHOWN
    }
    return replace(kind.breakdown(tallies, reveal=settings.details), slices=slices)
