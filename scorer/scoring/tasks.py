"""Scoring one task's runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isclose, isfinite

from scorer.align.base import Aligned
from scorer.base.options import Options
from scorer.base.problems import Log, Refusal, plural
from scorer.explain.breakdown import SMALLEST_SHOWN, Breakdown
from scorer.kinds.base import Pair
from scorer.kinds.entity_pair import EntityPair
from scorer.metrics.base import Metric
from scorer.runs.checking import CheckedTask, Run
from scorer.scoring import sanity
from scorer.scoring.results.about import About, Evidence
from scorer.scoring.results.scores import Figures, RunResult, TaskResult
from scorer.scoring.slicing import Slicer, own_slices
from scorer.stats import estimating
from scorer.stats.inference import Estimate, mean, std

_TOLERANCE = 1e-9


def _mean(values: Sequence[float]) -> float | None:
    return mean(values) if all(map(isfinite, values)) else None


@dataclass(frozen=True, eq=False)
class _Scored:
    run: Run
    pair: Pair
    scores: dict[str, float]


def _scored(run: Run, aligned: Aligned, checked: CheckedTask, options: Options) -> _Scored:
    """Score one run. Errors and doubts go to its own problems, and other warnings to the task's."""
    task = checked.gold.task
    pair = checked.gold.paired(aligned.values)
    errors = run.about(Log(run.problems, task.name))
    warnings = run.about(Log(checked.own, task.name))
    try:
        scores = {name: pair.score(metric) for name, metric in task.metrics.items()}
    except Refusal as refusal:
        errors.refuse(refusal)
        return _Scored(run, pair, {})
    if not isfinite(scores[task.metric.name]):
        errors.add("undefined-metric", f"{task.metric.title} does not exist for these predictions.")
        return _Scored(run, pair, scores)
    has_rivals = task.combine == "best" or not run.files  # a list in memory may hold the labels too
    sanity.check(pair, aligned, has_rivals and len(checked.runs) > 1, options.hosted, errors, warnings)
    if options.verify:
        _verify(pair, scores, errors)
    return _Scored(run, pair, scores)


def score(checked: CheckedTask, options: Options, slicer: Slicer | None = None) -> TaskResult:
    task = checked.gold.task
    scored = {run: _scored(run, run.aligned, checked, options) for run in checked.runs if run.aligned}
    if task.has_seeds or not checked.runs:
        return _result(checked, checked.runs, scored, options, slicer)
    valid = [run for run in checked.runs if checked.status_of([run]) != "invalid"]
    chosen = (
        checked.primary if task.combine == "primary" or checked.primary in valid or not valid else valid[0]
    )
    if task.combine == "best" and valid:
        pick = min if task.metric.lower_is_better else max
        chosen = pick(valid, key=lambda run: scored[run].scores[task.metric.name])
    result = _result(checked, [chosen], scored, options, slicer)
    brief = replace(options, details=False, breakdown=False)
    if task.combine != "each":
        others = [run for run in checked.runs if run is not chosen and options.all_runs]
        return replace(result, other_runs=tuple(_result(checked, [run], scored, brief) for run in others))
    systems = (result if run is chosen else _result(checked, [run], scored, brief) for run in checked.runs)
    return replace(result, systems=tuple(replace(system, details=None) for system in systems))


def _result(
    checked: CheckedTask,
    runs: list[Run],
    scored: dict[Run, _Scored],
    options: Options,
    slicer: Slicer | None = None,
) -> TaskResult:
    """Return the task's result, with the mean score of these of its runs."""
    gold = checked.gold
    task = gold.task
    status = checked.status_of(runs)

    def shown(run: Run) -> RunResult:
        own = checked.status_of([run])
        hidden = own == "invalid" or (task.has_seeds and status == "invalid")
        scores = {} if hidden else {name: _mean([value]) for name, value in scored[run].scores.items()}
        return RunResult(run.seed, run.files, scores, own)

    result = TaskResult(
        status=status,
        metric=task.metric.name,
        required_runs=task.runs,
        runs=tuple(map(shown, checked.runs)),
        references=task.references,
        combine=task.combine or "mean",
        run=None if task.has_seeds or not runs else runs[0].seed,
        setting=checked.choice.setting if checked.choice else None,
        dev_score=checked.choice.dev_score if checked.choice else None,
        about=About.task(task),
    )
    if status == "invalid":
        return result
    pairs = [scored[run].pair for run in runs]
    official = [scored[run].scores[result.metric] for run in runs]
    evidence = Evidence.of(_estimate(task.metric, pairs, options), options.on_a_board)
    estimate = evidence.estimate
    in_full = task.metrics.values() if task.kind.has_a_table_of_metrics else [task.metric]
    tested = task.report if options.tests_reported else ()
    digests = tuple(run.digest for run in checked.runs if run.aligned)
    result = replace(
        result,
        score=mean(official),
        std=std(official),
        ci=estimate.interval(task.metric.bounds) if estimate else None,
        metrics={name: _mean([scored[run].scores[name] for run in runs]) for name in task.metrics},
        measures={
            metric.name: figures
            for metric in in_full
            if (figures := _figures(metric, pairs, estimate if metric is task.metric else None, options))
        },
        evidence=replace(
            evidence, digests=digests, reported={one.name: _estimate(one, pairs, options) for one in tested}
        ),
    )
    if options.by_label and not options.on_a_board:
        from scorer.explain.details import tables_of

        result = replace(result, tables=tables_of(pairs, reveal=True))
    # A hosted participant gets no details, as their changes would tell single labels.
    wants_details = (options.details or options.breakdown or slicer) and not options.hosted
    return _with_details(result, pairs, options, slicer) if wants_details else result


def _estimate(metric: Metric[Pair], pairs: Sequence[Pair], options: Options) -> Estimate | None:
    return estimating.estimate(metric, pairs, options.resamples, options.random_seed)


def _figures(
    metric: Metric[Pair], pairs: list[Pair], estimate: Estimate | None, options: Options
) -> Figures | None:
    """Return an F score's precision, recall and interval, as means over the runs."""
    runs = [measures for pair in pairs if (measures := metric.measures(pair))]
    if len(runs) < len(pairs) or (options.hosted and not pairs[0].gold.task.kind.has_a_table_of_metrics):
        return None
    estimate = estimate or Evidence.of(_estimate(metric, pairs, options), options.on_a_board).estimate
    accuracies = [run.aligned_accuracy for run in runs if run.aligned_accuracy is not None]
    return Figures(
        precision=mean([run.precision for run in runs]),
        recall=mean([run.recall for run in runs]),
        aligned_accuracy=mean(accuracies) if accuracies else None,
        ci=estimate.interval(metric.bounds) if estimate else None,
    )


def _verify(pair: Pair, scores: dict[str, float], log: Log) -> None:
    """Hold each score against its reference. Above 1, the tolerance is relative."""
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

    metric = pairs[0].gold.task.metric
    is_asked_for = options.details or slicer is not None
    runs = list(map(slicer or own_slices, pairs))
    slices = {
        name: [run[name] for run in runs]
        for name, part in runs[0].items()
        if options.details or len(part.gold) >= SMALLEST_SHOWN
    }
    scores = {name: _mean([part.official_or_nan for part in parts]) for name, parts in slices.items()}
    estimates = {
        name: None if scores[name] is None else _estimate(metric, parts, options)
        for name, parts in slices.items()
        if is_asked_for
    }
    has_breakdown = options.details or options.breakdown
    counts_entities = metric.of_entities or (options.slice_by == "unseen" and _has_entities(pairs[0]))
    breakdown = replace(
        details.breakdown(pairs, options.details) if has_breakdown else Breakdown(),
        slices=scores,
        slice_ci={name: one.interval(metric.bounds) if one else None for name, one in estimates.items()},
        slice_sizes={name: _size(parts[0], counts_entities) for name, parts in slices.items()},
        slice_noun="entities" if counts_entities else plural(pairs[0].gold.task.kind.alignment.item),
    )
    evidence = replace(result.evidence, slices=estimates, is_sliced=slicer is not None)
    return replace(result, details=breakdown, evidence=evidence)


def _has_entities(pair: Pair) -> bool:
    return isinstance(pair, EntityPair) and pair.has_entities


def _size(pair: Pair, in_entities: bool) -> int:
    if in_entities and isinstance(pair, EntityPair):
        return len(pair.scored_entities[0].first)
    return len(pair.gold)
