"""Scoring one task's runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isclose, isfinite

from scorer.align.base import Aligned
from scorer.base.options import Options
from scorer.base.problems import Log, Refusal, plural
from scorer.explain.breakdown import SMALLEST_SHOWN, Breakdown
from scorer.kinds.base import Pair, Task
from scorer.kinds.entity_pair import EntityPair
from scorer.metrics.base import Metric
from scorer.runs.checking import CheckedTask, Run
from scorer.scoring import sanity
from scorer.scoring.results.about import About, Evidence
from scorer.scoring.results.scores import Figures, RunResult, TaskResult
from scorer.scoring.slicing import Slicer, gold_slices
from scorer.stats import estimating
from scorer.stats.inference import Estimate, Interval, mean, std

_TOLERANCE = 1e-9


def _finite_mean(values: Sequence[float]) -> float | None:
    return mean(values) if all(map(isfinite, values)) else None


@dataclass(frozen=True, eq=False)
class _ScoredRun:
    pair: Pair
    scores: dict[str, float]


def _score_run(run: Run, aligned: Aligned, checked: CheckedTask, options: Options) -> _ScoredRun:
    """Score one run.

    Errors, and warnings that the file may be misread, are logged with the run, since they change its status.
    Other warnings are logged with the task.
    """
    task = checked.gold.task
    pair = checked.gold.paired(aligned.values)
    errors = run.about(Log(run.problems, task.name))
    warnings = run.about(Log(checked.task_problems, task.name))
    try:
        scores = {name: pair.score(metric) for name, metric in task.metrics.items()}
    except Refusal as refusal:
        errors.refuse(refusal)
        return _ScoredRun(pair, {})
    if not isfinite(scores[task.metric.name]):
        errors.add("undefined-metric", f"{task.metric.title} does not exist for these predictions.")
        return _ScoredRun(pair, scores)
    # Among several runs, a perfect one may be a copy of the gold: it would win under combine = "best", and
    # from Python the gold is easily passed as one of the lists of predictions.
    may_include_the_gold = (task.combine == "best" or not run.files) and len(checked.runs) > 1
    sanity.check(pair, aligned, may_include_the_gold, options.hosted, errors, warnings)
    if options.verify:
        _verify(pair, scores, errors)
    return _ScoredRun(pair, scores)


def score(checked: CheckedTask, options: Options, slicer: Slicer | None = None) -> TaskResult:
    task = checked.gold.task
    scored = {run: _score_run(run, run.aligned, checked, options) for run in checked.runs if run.aligned}
    if task.has_seeds or not checked.runs:
        return _result(checked, checked.runs, scored, options, slicer)
    return _result_by_policy(checked, scored, options, slicer)


def _result_by_policy(
    checked: CheckedTask, scored: dict[Run, _ScoredRun], options: Options, slicer: Slicer | None
) -> TaskResult:
    """Return the result of a task whose runs are not averaged: `combine` is primary, best or each."""
    chosen = _run_that_counts(checked, scored)
    result = _result(checked, [chosen], scored, options, slicer)
    brief = replace(options, details=False, breakdown=False)
    if checked.gold.task.combine == "each":
        systems = (
            result if run is chosen else _result(checked, [run], scored, brief) for run in checked.runs
        )
        return replace(result, systems=tuple(replace(system, details=None) for system in systems))
    if not options.all_runs:
        return result
    others = (_result(checked, [run], scored, brief) for run in checked.runs if run is not chosen)
    return replace(result, other_runs=tuple(others))


def _run_that_counts(checked: CheckedTask, scored: dict[Run, _ScoredRun]) -> Run:
    task = checked.gold.task
    valid = [run for run in checked.runs if checked.status_of([run]) != "invalid"]
    if task.combine == "primary" or not valid:
        return checked.primary
    if task.combine == "best":
        pick = min if task.metric.lower_is_better else max
        return pick(valid, key=lambda run: scored[run].scores[task.metric.name])
    return checked.primary if checked.primary in valid else valid[0]


def _result(
    checked: CheckedTask,
    runs: list[Run],
    scored: dict[Run, _ScoredRun],
    options: Options,
    slicer: Slicer | None = None,
) -> TaskResult:
    """Return the task's result, whose score is the mean over `runs`."""
    result = _result_without_score(checked, runs, scored)
    if result.status == "invalid":
        return result
    pairs = [scored[run].pair for run in runs]
    result = _with_scores(result, checked, [scored[run] for run in runs], options)
    if options.by_label and not options.for_leaderboard:
        from scorer.explain.details import tables_of

        result = replace(result, tables=tables_of(pairs, reveal=True))
    # On Codabench there are no details: comparing them between uploads would reveal single items' labels.
    wants_details = (options.details or options.breakdown or slicer) and not options.hosted
    return _with_details(result, pairs, options, slicer) if wants_details else result


def _result_without_score(checked: CheckedTask, runs: list[Run], scored: dict[Run, _ScoredRun]) -> TaskResult:
    """Return the part of the result that even an invalid task has. It lists all runs, not only `runs`."""
    task = checked.gold.task
    status = checked.status_of(runs)
    run_results = []
    for run in checked.runs:
        run_status = checked.status_of([run])
        is_hidden = run_status == "invalid" or (task.has_seeds and status == "invalid")
        scores = (
            {} if is_hidden else {name: _finite_mean([value]) for name, value in scored[run].scores.items()}
        )
        run_results.append(RunResult(run.seed, run.files, scores, run_status))
    return TaskResult(
        status=status,
        metric=task.metric.name,
        required_runs=task.runs,
        runs=tuple(run_results),
        references=task.references,
        combine=task.combine or "mean",
        run=None if task.has_seeds or not runs else runs[0].seed,
        setting=checked.choice.setting if checked.choice else None,
        dev_score=checked.choice.dev_score if checked.choice else None,
        about=About.task(task),
    )


def _with_scores(
    result: TaskResult, checked: CheckedTask, runs: list[_ScoredRun], options: Options
) -> TaskResult:
    """Return the result with the mean scores of these runs, and their intervals."""
    task = checked.gold.task
    pairs = [run.pair for run in runs]
    official = [run.scores[task.metric.name] for run in runs]
    evidence = Evidence.of(_estimate(task.metric, pairs, options), options.for_leaderboard)
    estimate = evidence.estimate
    digests = tuple(run.digest for run in checked.runs if run.aligned)
    return replace(
        result,
        score=mean(official),
        std=std(official),
        ci=_interval(estimate, task.metric),
        metrics={name: _finite_mean([run.scores[name] for run in runs]) for name in task.metrics},
        measures=_figures_by_metric(pairs, task, estimate, options),
        evidence=replace(evidence, digests=digests, reported=_reported_estimates(pairs, task, options)),
    )


def _interval(estimate: Estimate | None, metric: Metric[Pair]) -> Interval | None:
    return estimate.interval(metric.bounds) if estimate else None


def _reported_estimates(pairs: list[Pair], task: Task, options: Options) -> dict[str, Estimate | None]:
    if not options.tests_reported:
        return {}
    return {metric.name: _estimate(metric, pairs, options) for metric in task.report}


def _figures_by_metric(
    pairs: list[Pair], task: Task, official: Estimate | None, options: Options
) -> dict[str, Figures]:
    """Return precision, recall and interval of the official metric, or of all if the kind tabulates them."""
    if options.hosted and not task.kind.has_a_table_of_metrics:
        return {}
    metrics = task.metrics.values() if task.kind.has_a_table_of_metrics else [task.metric]
    return {
        metric.name: figures
        for metric in metrics
        if (figures := _figures(metric, pairs, official if metric is task.metric else None, options))
    }


def _estimate(metric: Metric[Pair], pairs: Sequence[Pair], options: Options) -> Estimate | None:
    return estimating.estimate(metric, pairs, options.resamples, options.random_seed)


def _figures(
    metric: Metric[Pair], pairs: list[Pair], estimate: Estimate | None, options: Options
) -> Figures | None:
    """Return an F score's precision, recall and interval, as means over the runs."""
    runs = [measures for pair in pairs if (measures := metric.measures(pair))]
    if len(runs) < len(pairs):
        return None
    estimate = estimate or Evidence.of(_estimate(metric, pairs, options), options.for_leaderboard).estimate
    accuracies = [run.aligned_accuracy for run in runs if run.aligned_accuracy is not None]
    return Figures(
        precision=mean([run.precision for run in runs]),
        recall=mean([run.recall for run in runs]),
        aligned_accuracy=mean(accuracies) if accuracies else None,
        ci=_interval(estimate, metric),
    )


def _verify(pair: Pair, scores: dict[str, float], log: Log) -> None:
    """Compare each score with its reference implementation. Above 1, the tolerance is relative."""
    for name, metric in pair.gold.task.metrics.items():
        expected = metric.reference(pair)
        if expected is None:
            Log(log.problems, log.task).add(
                "not-verified", f"There is no second implementation of {name}, so it was not verified."
            )
            continue
        neither_exists = not isfinite(expected) and not isfinite(scores[name])
        if not neither_exists and not isclose(scores[name], expected, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE):
            message = f"{name} is {scores[name]!r} here and {expected!r} by the reference library."
            log.add("verify-failed", f"{message} Please report this, with the file.")


def _with_details(
    result: TaskResult, pairs: list[Pair], options: Options, slicer: Slicer | None
) -> TaskResult:
    """Return the result with its breakdown. Slices get intervals only where they were asked for."""
    from scorer.explain import details

    task = pairs[0].gold.task
    slices = _slices(pairs, slicer or gold_slices, with_small_ones=options.details)
    scores = {name: _finite_mean([part.official_or_nan for part in parts]) for name, parts in slices.items()}
    estimates = _slice_estimates(slices, scores, task.metric, options) if options.details or slicer else {}
    has_breakdown = options.details or options.breakdown
    in_entities = _counts_entities(pairs[0], options.slice_by if slicer else None)
    breakdown = replace(
        details.breakdown(pairs, options.details) if has_breakdown else Breakdown(),
        slices=scores,
        slice_ci={name: _interval(estimate, task.metric) for name, estimate in estimates.items()},
        slice_sizes={name: _size(parts[0], in_entities) for name, parts in slices.items()},
        slice_noun="entities" if in_entities else plural(task.kind.alignment.item),
    )
    evidence = replace(result.evidence, slices=estimates, is_sliced=slicer is not None)
    return replace(result, details=breakdown, evidence=evidence)


def _slices(pairs: list[Pair], slicer: Slicer, with_small_ones: bool) -> dict[str, list[Pair]]:
    """Return each slice, with a pair for each run."""
    runs = list(map(slicer, pairs))
    return {
        name: [run[name] for run in runs]
        for name, part in runs[0].items()
        if with_small_ones or len(part.gold) >= SMALLEST_SHOWN
    }


def _slice_estimates(
    slices: dict[str, list[Pair]], scores: dict[str, float | None], metric: Metric[Pair], options: Options
) -> dict[str, Estimate | None]:
    return {
        name: None if scores[name] is None else _estimate(metric, parts, options)
        for name, parts in slices.items()
    }


def _counts_entities(pair: Pair, sliced_by: str | None) -> bool:
    """Return whether a slice's size is its number of entities, and not of items."""
    if pair.gold.task.metric.of_entities:
        return True
    is_by_the_train_part = sliced_by == "unseen" and sliced_by not in pair.gold.texts
    return is_by_the_train_part and isinstance(pair, EntityPair) and pair.has_entities


def _size(pair: Pair, in_entities: bool) -> int:
    if in_entities and isinstance(pair, EntityPair):
        return len(pair.scored_entities[0].first)
    return len(pair.gold)
