"""A comparison as tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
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
NamedDifferences = list[tuple[str, Difference]]


def title(result: Comparison) -> str:
    return f"A = {result.a}, B = {result.b}, on {result.suite}"


def _task_differences(result: Comparison) -> NamedDifferences:
    """Return each task's difference, followed by those in the extra metrics that it lists in `report`."""
    named = []
    for name, task in result.tasks.items():
        named.append((name, task))
        named += [(f"{name}, {extra.about.measure}", extra) for extra in task.metrics.values()]
    return named


def _all_differences(result: Comparison) -> NamedDifferences:
    return [
        *_task_differences(result),
        *((f"{name} (group)", group) for name, group in result.groups.items()),
    ]


def by_measure(result: Comparison) -> dict[str, NamedDifferences]:
    """Group the differences by metric, so that those in the same metric can share an axis."""
    grouped: dict[str, NamedDifferences] = {}
    for name, difference in _all_differences(result):
        about = difference.about
        short_name = name.removesuffix(f", {about.measure}")
        grouped.setdefault(f"{about.measure}, {about.direction}", []).append((short_name, difference))
    return grouped


def verdict(difference: Difference, names: tuple[str, str] = _LETTERS) -> str:
    """Return the verdict in words. A verdict that depends on the margin includes the p-value of that test."""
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
    """Return a sentence on whether more seeds or more items would narrow a difference's interval."""
    if (difference.seed_share or 0) >= 0.5:
        return "Seeds cause most of that uncertainty, so add seeds."
    tasks = difference.about.members or (name,)
    if any(len(side.tasks[task].run_scores) < 2 for side in result.sides for task in tasks):
        return "That uncertainty is from the test items alone: one run cannot show how much seeds would add."
    return "Test items cause most of that uncertainty, so more seeds would help little."


def _possible_gaps(result: Comparison, unclear: NamedDifferences) -> list[str]:
    """Return sentences on how large each unclear difference could be, and on how to narrow it down."""
    by_advice = defaultdict(list)
    for name, difference in unclear:
        largest = max(map(abs, difference.ci or (0,)))
        by_advice[_advice(result, name, difference)].append(f"{number(largest)} on {name}")
    return [
        f"The true gap could be as large as {joined(gaps)}. {advice}" for advice, gaps in by_advice.items()
    ]


def _test_notes(result: Comparison) -> list[str]:
    """Return sentences on what the intervals cover, what a verdict means, and what is provisional."""
    differences = [difference for _, difference in _all_differences(result)]
    sentences = coverage_note([side.tasks[name] for side in result.sides for name in result.tasks])
    if any(difference.p is not None for difference in differences):
        sentences.append("A verdict needs p < 0.05, with no correction for multiple comparisons.")
        if result.margin is not None:
            sentences.append(
                f"'Equivalent' means within ±{result.margin:g}, and 'no worse' means behind by less. "
                "The p in such a verdict is from a one-sided test against the margin."
            )
    if any(difference.status == "provisional" for difference in differences):
        sentences += doubt_note(result.problems) or ["Some scores are provisional."]
    return sentences


def notes(result: Comparison) -> list[str]:
    sentences = _test_notes(result)
    unclear = [
        (name, difference)
        for name, difference in (*result.tasks.items(), *result.groups.items())
        if difference.ci and not difference.better and not difference.equivalent
    ]
    if unclear and result.margin is None:
        sentences.append("An unclear difference does not prove a tie. Use --margin to test for one.")
    sentences += _possible_gaps(result, unclear)
    policies = [difference.about.policy for _, difference in _all_differences(result)]
    sentences += dict.fromkeys(filter(None, policies))
    if result.not_compared:
        sentences.append(f"In only one submission: {', '.join(result.not_compared)}.")
    return sentences


def _difference_table(
    heading: str, noun: str, named: NamedDifferences, result: Comparison, names: tuple[str, str]
) -> Block:
    names_in_verdicts = names if result.margin is None else (result.a, result.b)
    header = [noun, "size", *names, "A - B" if names == _LETTERS else "difference", "95% CI", "p", "verdict"]
    rows = [
        [
            name,
            "" if difference.size is None else f"{difference.size:,}",
            *map(number, (difference.a, difference.b)),
            number(difference.delta, "+"),
            interval(difference.ci, "+"),
            p_value(difference.p),
            verdict(difference, names_in_verdicts),
        ]
        for name, difference in named
    ]
    return Block(heading, header, "lrrrrrrl", rows)


def of_comparison(result: Comparison, details: bool) -> list[Block]:
    measures = [
        f"{', '.join(name for name, _ in named)}: {measure}." for measure, named in by_measure(result).items()
    ]
    main = _difference_table(title(result), "task", _all_differences(result), result, _LETTERS)
    caption = " ".join([f"{on_split(title(result), result.split)}.", *measures, *_test_notes(result)])
    task_rows = len(_task_differences(result))
    main = replace(main, notes=measures + notes(result), rule_before=task_rows, caption=caption)
    return all_on_split([without_empty_columns(main), *parts(result, details)], result.split)


def parts(result: Comparison, details: bool, names: tuple[str, str] = _LETTERS) -> list[Block]:
    """Return each task's tables by label and by slice. Without `details`, return only requested slices."""
    blocks = []
    for name, task in result.tasks.items():
        if details:
            blocks.append(_labels(result, name, names))
        if details or result.sides[0].tasks[name].evidence.is_sliced:
            blocks.append(
                _difference_table(f"{name}: slices", "slice", list(task.slices.items()), result, names)
            )
    return [without_empty_columns(block) for block in blocks if block.rows]


def _label_rows(
    a: Mapping[str, float], b: Mapping[str, float], shares: Mapping[str, float]
) -> list[list[str]]:
    """Return a row for each of the labels that differ most, and then one row for all the others."""
    gaps = {label: abs(a.get(label, 0) - b.get(label, 0)) for label in [*a, *b]}
    labels = list(shares) or sorted(gaps, key=gaps.__getitem__, reverse=True)
    rows = [
        [label, number(a.get(label)), number(b.get(label)), number(shares.get(label), "+")]
        for label in labels[:_LABELS_SHOWN]
    ]
    if others := labels[_LABELS_SHOWN:]:
        rest = sum(shares[label] for label in others) if shares else None
        rows.append([f"{len(others):,} others", ABSENT, ABSENT, number(rest, "+")])
    return rows


def _labels(result: Comparison, name: str, names: tuple[str, str]) -> Block:
    """Return each label's score for both systems, with its share of the difference if the metric is a sum."""
    a, b = (side.tasks[name].details or Breakdown() for side in result.sides)
    shares = result.tasks[name].labels
    if not shares or not shares.keys().isdisjoint(a.label_values):
        measure = a.label_measure
        rows = _label_rows(a.label_values, b.label_values, shares)
    else:
        measure = "points lost"
        rows = _label_rows(a.costs, b.costs, shares)
    if not shares:
        note = f"{result.tasks[name].about.measure} is not a sum over labels, so the gap is not split up."
    elif a.withheld:
        note = f"Labels with under {SMALLEST_SHOWN} items are left out, and account for the rest of the gap."
    else:
        note = "The shares add up to the difference."
    noun = a.cost_noun if shares else "label"
    header = [noun, *(f"{side}: {measure}" for side in names), "share of the difference"]
    return Block(f"{name}: by {noun}", header, "lrrr", rows, [note[0].upper() + note[1:]])
