"""A task's breakdown, with what each label costs and with examples of the costliest mistakes."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from scorer.kinds.base import Tally
from scorer.kinds.breakdown import Breakdown, Example
from scorer.kinds.mistakes import Mistake

_OF_A_KIND, _OF_A_LABEL, _IN_ALL = 3, 6, 30  # examples


def breakdown(tallies: Sequence[Tally], scores: Sequence[float], reveal: bool) -> Breakdown:
    """With `reveal`, also what gives away the gold of single items."""
    costs = _costs(tallies, scores)
    found = tallies[0].gold.task.kind.breakdown(tallies, reveal)
    return replace(found, costs=costs, examples=_examples(tallies[0], costs) if reveal else [])


def _costs(tallies: Sequence[Tally], scores: Sequence[float]) -> dict[str, float]:
    """What a run lacks of a perfect score, shared out as its metric says, or else by the labels' errors."""
    gold, metric, costs = tallies[0].gold, tallies[0].gold.task.metric, defaultdict[str, float](float)
    perfect = gold.kept("perfect", lambda: gold.task.kind.tally(gold, gold.truth).score(metric))
    for tally, score in zip(tallies, scores, strict=True):
        blame = metric.blame(tally) or tally.errors_by_label()
        whole = sum(blame.values()) * len(tallies)
        for label, part in blame.items():
            costs[label] += abs(perfect - score) * part / whole if part else 0
    return {label: cost for label, cost in sorted(costs.items(), key=lambda pair: -pair[1]) if cost}


def _examples(tally: Tally, costs: dict[str, float]) -> list[Example]:
    groups: dict[tuple[str, str], list[Mistake]] = defaultdict(list)
    for mistake in sorted(tally.mistakes(), key=lambda mistake: (-mistake.size, mistake.item)):
        groups[mistake.label, mistake.kind].append(mistake)
    cost_of = defaultdict[str, float](float)
    for label, cost in costs.items():
        cost_of[tally.blamed_as(label)] = max(cost_of[tally.blamed_as(label)], cost)
    shown, chosen = Counter[str](), []
    for label, kind in sorted(groups, key=lambda key: (-cost_of[key[0]], key[0], -len(groups[key]))):
        found = groups[label, kind]
        if not label:  # numbers, whose largest errors come first
            chosen += found[:_OF_A_LABEL]
            continue
        some = found[:: max(1, len(found) // _OF_A_KIND)][: min(_OF_A_KIND, _OF_A_LABEL - shown[label])]
        shown[label] += len(some)
        chosen += some
    return [tally.gold.task.kind.example(tally.gold, mistake) for mistake in chosen[:_IN_ALL]]
