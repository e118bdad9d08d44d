"""The difference between two scored submissions."""

from __future__ import annotations

from dataclasses import replace
from math import inf, isclose
from numbers import Real

from scorer.base.problems import Log, Problem, ScorerError, Status, errors_first, require
from scorer.explain.breakdown import Breakdown
from scorer.scoring.pipeline import worst
from scorer.scoring.results.about import About
from scorer.scoring.results.differences import Comparison, Difference
from scorer.scoring.results.scores import GroupResult, Result, TaskResult
from scorer.stats.inference import ALPHA, Estimate
from scorer.stats.paired import Gap

Side = tuple[float | None, Estimate | None]  # one submission's score and its estimate
_ROUNDING = 1e-12


def _difference(
    a: Side, b: Side, metric: str, about: About, status: Status, margin: float | None
) -> Difference:
    score_a, estimate_a = a
    score_b, estimate_b = b
    difference = Difference(
        status=status,
        a=score_a,
        b=score_b,
        verdict="not compared",
        metric=metric,
        lower_is_better=about.lower_is_better,
        about=about,
    )
    if score_a is None or score_b is None:
        return difference
    delta = 0.0 if isclose(score_a, score_b, rel_tol=_ROUNDING) else score_a - score_b
    if estimate_a is None or estimate_b is None:
        return replace(difference, delta=delta, verdict="not tested")
    gap = Gap.between(estimate_a, estimate_b)
    difference = _with_test(replace(difference, delta=delta), gap)
    return difference if margin is None else _with_margin_tests(margin, difference, gap)


def _with_test(difference: Difference, gap: Gap) -> Difference:
    low, high = difference.about.bounds
    p = gap.p_value() if difference.delta else 1.0
    difference = replace(difference, ci=gap.interval(high - low), p=p, seed_share=gap.seed_share)
    if p >= ALPHA:
        return replace(difference, verdict="no clear difference" if difference.delta else "the same score")
    a_wins = (gap.estimate.value < 0) == difference.lower_is_better
    return replace(difference, better="a" if a_wins else "b", verdict=f"{'A' if a_wins else 'B'} is better")


def _with_margin_tests(margin: float, difference: Difference, gap: Gap) -> Difference:
    """Return the difference with the outcome of two one-sided tests against the margin."""
    worse = margin if difference.lower_is_better else -margin
    p_no_worse = {"A": gap.p_reaching(worse), "B": gap.p_reaching(-worse)}
    ahead, behind = sorted(p_no_worse, key=p_no_worse.__getitem__)
    is_equivalent = p_no_worse[behind] < ALPHA
    verdict = difference.verdict
    if is_equivalent:
        verdict = f"{verdict}, within the margin" if difference.better else "equivalent"
    elif p_no_worse[ahead] < ALPHA and not difference.better:
        verdict = f"{ahead} is no worse"
    return replace(
        difference,
        equivalent=is_equivalent,
        p_equivalent=p_no_worse[behind],
        no_worse=p_no_worse["A"] < ALPHA,
        p_no_worse=p_no_worse[ahead],
        verdict=verdict,
    )


def _official_difference(
    a: TaskResult | GroupResult, b: TaskResult | GroupResult, margin: float | None
) -> Difference:
    if margin is not None and margin >= 1 and a.about.bounds[1] <= 1:
        raise ScorerError(
            f"The margin is in the unit of {a.about.measure}, which is at most 1: one point is 0.01."
        )
    metric = a.metric if isinstance(a, TaskResult) else "mean"
    sides = (a.score, a.evidence.estimate), (b.score, b.evidence.estimate)
    return _difference(*sides, metric, a.about, worst([a.status, b.status]), margin)


def _task_difference(a: TaskResult, b: TaskResult, margin: float | None) -> Difference:
    official = _official_difference(a, b, margin)
    metrics = {
        name: _difference(
            (a.metrics.get(name), a.evidence.reported.get(name)),
            (b.metrics.get(name), b.evidence.reported.get(name)),
            name,
            about,
            official.status,
            margin if about.bounds == a.about.bounds else None,
        )
        for name, about in a.about.reported.items()
    }
    if a.details is None or b.details is None:
        return replace(official, metrics=metrics)
    slices = {
        name: _difference(
            (score, a.evidence.slices.get(name)),
            (b.details.slices.get(name), b.evidence.slices.get(name)),
            a.metric,
            a.about,
            official.status,
            margin,
        )
        for name, score in a.details.slices.items()
    }
    slices = {name: replace(part, size=a.details.slice_sizes[name]) for name, part in slices.items()}
    labels = _label_shares(a.details, b.details, official.lower_is_better)
    return replace(official, metrics=metrics, slices=slices, labels=labels)


def _label_shares(a: Breakdown, b: Breakdown, lower_is_better: bool) -> dict[str, float]:
    """Return each label's share of the difference a − b, the largest first."""
    if not a.cost_noun or a.cost_noun != b.cost_noun:
        return {}
    sign = -1 if lower_is_better else 1
    shares = {label: sign * (b.costs.get(label, 0) - a.costs.get(label, 0)) for label in a.costs | b.costs}
    largest_first = sorted(shares.items(), key=lambda share: -abs(share[1]))
    return {label: share if abs(share) > _ROUNDING else 0.0 for label, share in largest_first}


def _problems_of_both(a: Result, b: Result) -> tuple[Problem, ...]:
    """Return the problems of both submissions, each marked A or B unless it is a general note."""
    log = Log()
    for side, result in (("A", a), ("B", b)):
        for problem in result.problems:
            log.problems.append(problem if problem.code in ("protocol", "assumed") else problem.of(side))
    if a.tasks and b.tasks and a.tasks.keys().isdisjoint(b.tasks):
        log.add(
            "no-predictions", "The two submissions have no task in common, so there is nothing to compare."
        )
    return errors_first(dict.fromkeys(log.problems))


def _check_margin(margin: float | None) -> None:
    require("margin", margin, Real | None, "a number")
    if margin is not None and not 0 < margin < inf:
        raise ScorerError("The margin must be above 0, such as 0.01 for one point.")


def compare(a: Result, b: Result, margin: float | None = None) -> Comparison:
    _check_margin(margin)
    tasks = {
        name: _task_difference(task, b.tasks[name], margin)
        for name, task in a.tasks.items()
        if name in b.tasks
    }
    groups = {
        name: _official_difference(group, b.groups[name], margin)
        for name, group in a.groups.items()
        if name in b.groups
    }
    return Comparison(
        a=a.submission,
        b=b.submission,
        suite=a.suite,
        signature=a.signature,
        has_a_suite=a.has_a_suite,
        ok=a.ok and b.ok and bool(tasks),
        problems=_problems_of_both(a, b),
        margin=margin,
        tasks=tasks,
        groups=groups,
        not_compared=tuple(name for name in {**a.tasks, **b.tasks} if name not in tasks),
        sides=(a, b),
    )
