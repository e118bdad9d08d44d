"""A comparison as tables."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from scorer.explain.breakdown import SMALLEST_SHOWN, Breakdown
from scorer.report.blocks import (
    ABSENT,
    Block,
    all_on_split,
    interval,
    number,
    on_split,
    p_value,
    without_empty_columns,
)
from scorer.report.score_blocks import coverage_note, doubt_note
from scorer.scoring.results.about import joined
from scorer.scoring.results.differences import Comparison, Difference
from scorer.stats.inference import ALPHA

_LABELS_SHOWN = 15
_LETTERS = ("A", "B")
Named = list[tuple[str, Difference]]


def title(result: Comparison) -> str:
    return f"A = {result.a}, B = {result.b}, on {result.suite}"


def _of_tasks(result: Comparison) -> Named:
    """Return each task's difference, and after it those in the metrics of its `report`."""
    named = []
    for name, task in result.tasks.items():
        named += [(name, task), *((f"{name}, {one.about.measure}", one) for one in task.metrics.values())]
    return named


def _named(result: Comparison) -> Named:
    return [*_of_tasks(result), *((f"{name} (group)", group) for name, group in result.groups.items())]


def by_measure(result: Comparison) -> dict[str, Named]:
    """Return the differences by their metric, since those of one can share a scale."""
    grouped: dict[str, Named] = {}
    for name, one in _named(result):
        short = name.removesuffix(f", {one.about.measure}")
        grouped.setdefault(f"{one.about.measure}, {one.about.direction}", []).append((short, one))
    return grouped


def verdict(difference: Difference, names: tuple[str, str] = _LETTERS) -> str:
    """Return the verdict in words. One that a margin decides comes with the p that decided it."""
    if difference.delta is None:
        return difference.status if difference.status != "official" else difference.verdict
    a_is_ahead = (difference.delta > 0) != difference.lower_is_better
    ahead, behind = names if a_is_ahead else names[::-1]
    if difference.equivalent:
        p = f"(p {p_value(difference.p_equivalent)})"
        if difference.better:
            return f"{ahead} is better, but by less than the margin {p}"
        return f"{ahead} and {behind} are equivalent {p}"
    if difference.better:
        return f"{ahead} is better"
    if difference.p_no_worse is not None and difference.p_no_worse < ALPHA:
        return f"{ahead} is no worse than {behind} (p {p_value(difference.p_no_worse)})"
    return difference.verdict


def _advice(result: Comparison, name: str, difference: Difference) -> str:
    """Return whether more seeds or more items would narrow a difference's interval."""
    if (difference.seed_share or 0) >= 0.5:
        return "Seeds make most of that uncertainty, so add seeds."
    tasks = difference.about.members or (name,)
    if any(len(side.tasks[task].run_scores) < 2 for side in result.sides for task in tasks):
        return "That is from the test items, and one run cannot show what seeds add."
    return "Test items make most of that uncertainty, so more seeds would help little."


def _what_is_left_open(result: Comparison, unclear: Named) -> list[str]:
    gaps = defaultdict(list)
    for name, one in unclear:
        gaps[_advice(result, name, one)].append(f"{number(max(map(abs, one.ci or (0,))))} on {name}")
    return [f"The true gap could be as large as {joined(own)}. {advice}" for advice, own in gaps.items()]


def _on_tests(result: Comparison) -> list[str]:
    """Return sentences on what the intervals cover, what a verdict means, and what is provisional."""
    differences = [difference for _, difference in _named(result)]
    is_tested = any(difference.p is not None for difference in differences)
    said = coverage_note([side.tasks[name] for side in result.sides for name in result.tasks])
    if is_tested:
        said.append("A verdict needs p < 0.05, for each row on its own.")
    if is_tested and result.margin is not None:
        said.append(
            f"Equivalent means within ±{result.margin:g}, and no worse means less than that behind. "
            "The p in such a verdict is from a one-sided test against the margin."
        )
    if any(difference.status == "provisional" for difference in differences):
        said += doubt_note(result.problems) or ["Some scores are provisional."]
    return said


def notes(result: Comparison) -> list[str]:
    differences = [difference for _, difference in _named(result)]
    said = _on_tests(result)
    unclear = [
        (name, one)
        for name, one in (*result.tasks.items(), *result.groups.items())
        if one.ci and not one.better and not one.equivalent
    ]
    if unclear and result.margin is None:
        said.append("No clear difference is no proof of a tie: --margin tests for one.")
    said += _what_is_left_open(result, unclear)
    said += dict.fromkeys(difference.about.policy for difference in differences if difference.about.policy)
    if result.not_compared:
        said.append(f"In only one submission: {', '.join(result.not_compared)}.")
    return said


def _differences(heading: str, noun: str, named: Named, result: Comparison, names: tuple[str, str]) -> Block:
    in_verdicts = names if result.margin is None else (result.a, result.b)
    header = [noun, "size", *names, "A - B" if names == _LETTERS else "difference", "95% CI", "p", "verdict"]
    rows = [
        [
            name,
            "" if one.size is None else f"{one.size:,}",
            *map(number, (one.a, one.b)),
            number(one.delta, "+"),
            interval(one.ci, "+"),
            p_value(one.p),
            verdict(one, in_verdicts),
        ]
        for name, one in named
    ]
    return Block(heading, header, "lrrrrrrl", rows)


def of_comparison(result: Comparison, details: bool) -> list[Block]:
    measures = [
        f"{', '.join(name for name, _ in named)}: {measure}." for measure, named in by_measure(result).items()
    ]
    main = _differences(title(result), "task", _named(result), result, _LETTERS)
    main = replace(main, notes=measures + notes(result), rule_before=len(_of_tasks(result)))
    main = replace(
        main, caption=" ".join([f"{on_split(title(result), result.split)}.", *measures, *_on_tests(result)])
    )
    return all_on_split([without_empty_columns(main), *parts(result, details)], result.split)


def parts(result: Comparison, details: bool, names: tuple[str, str] = _LETTERS) -> list[Block]:
    """Return each task's labels and slices. Without `details`, only slices that were asked for are there."""
    blocks = []
    for name, task in result.tasks.items():
        blocks += [_labels(result, name, names)] if details else []
        if details or result.sides[0].tasks[name].evidence.is_sliced:
            blocks.append(_differences(f"{name}: slices", "slice", list(task.slices.items()), result, names))
    return [without_empty_columns(block) for block in blocks if block.rows]


def _labels(result: Comparison, name: str, names: tuple[str, str]) -> Block:
    """Return each label's score for both systems, with its share of the difference if the metric is a sum."""
    a, b = (side.tasks[name].details or Breakdown() for side in result.sides)
    shares = result.tasks[name].labels
    has_scores = not shares or not shares.keys().isdisjoint(a.label_values)
    sides = (a.label_values, b.label_values) if has_scores else (a.costs, b.costs)
    gaps = {label: abs(sides[0].get(label, 0) - sides[1].get(label, 0)) for label in sides[0] | sides[1]}
    labels = list(shares) or sorted(gaps, key=gaps.__getitem__, reverse=True)
    rows = [
        [label, *(number(side.get(label)) for side in sides), number(shares.get(label), "+")]
        for label in labels[:_LABELS_SHOWN]
    ]
    if others := labels[_LABELS_SHOWN:]:
        rest = sum(shares[label] for label in others) if shares else None
        rows.append([f"{len(others):,} others", ABSENT, ABSENT, number(rest, "+")])
    if not shares:
        note = f"{result.tasks[name].about.measure} is no sum over labels, so a label has no share in it."
    elif a.withheld:
        note = f"Labels with under {SMALLEST_SHOWN} items are left out. They make the rest of the difference."
    else:
        note = "The shares add up to the difference."
    noun = a.cost_noun if shares else "label"
    measure = a.label_measure if has_scores else "points lost"
    header = [noun, *(f"{side}: {measure}" for side in names), "share of the difference"]
    return Block(f"{name}: by {noun}", header, "lrrr", rows, [note[0].upper() + note[1:]])
