"""A task's breakdown, with what each group of errors costs and with examples of the costliest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from math import isfinite

from scorer.fields.labels import NO_ANSWER
from scorer.kinds.base import Pair
from scorer.kinds.breakdown import SMALLEST_SHOWN, Breakdown, Example, LabelScore
from scorer.kinds.mistakes import ErrorGroup, Mistake

_OF_A_KIND, _OF_A_GROUP, _IN_ALL = 3, 6, 30  # examples
_FEWEST_PRICED = 100  # groups, each of which takes a score
_PRICED_ITEMS = 20_000_000  # in all of those scores, where there are more groups
_DIGITS = 12  # to which two costs must agree to be equal


def breakdown(pairs: Sequence[Pair], reveal: bool) -> Breakdown:
    """Return the runs' breakdown. With `reveal`, it also has what gives away the gold of single items."""
    groups = [
        [group for group in pair.error_groups() if group.size and (reveal or group.support >= SMALLEST_SHOWN)]
        for pair in pairs
    ]
    costs = _costs(pairs, groups)
    whole = replace(pairs[0].breakdown(pairs, reveal), costs=costs)
    return replace(whole, examples=_examples(pairs[0], groups[0], costs)) if reveal else _without_rare(whole)


def _costs(pairs: Sequence[Pair], groups: list[list[ErrorGroup]]) -> dict[str, float]:
    """Return what the score gains when each group is put right, as a mean over the runs."""
    gold = pairs[0].gold
    # Nothing here can put right the other columns that such a metric sees.
    if any(part.needs_rows for part in gold.task.metric.simple_parts):
        return {}
    sizes = Counter[str]()
    for group in chain.from_iterable(groups):
        sizes[group.label] += group.size
    priced = dict(sizes.most_common(max(_FEWEST_PRICED, _PRICED_ITEMS // len(gold))))
    sign = -1 if gold.task.metric.lower_is_better else 1
    costs = defaultdict[str, float](float)
    for pair, own in zip(pairs, groups, strict=True):
        for group in (group for group in own if group.label in priced):
            costs[group.label] += (
                sign * (group.put_right().official_or_nan - pair.official_or_nan) / len(pairs)
            )
    known = [label for label, cost in costs.items() if isfinite(cost) and round(cost, _DIGITS)]
    return {label: costs[label] for label in sorted(known, key=lambda label: -round(costs[label], _DIGITS))}


def _examples(pair: Pair, groups: list[ErrorGroup], costs: dict[str, float]) -> list[Example]:
    place = {label: at for at, label in enumerate(costs)}
    costliest_first = sorted(groups, key=lambda group: (place.get(group.label, len(place)), -group.size))
    chosen = chain.from_iterable(map(_some_of, costliest_first))
    return list(map(pair.example, islice(chosen, _IN_ALL)))


def _some_of(group: ErrorGroup) -> list[Mistake]:
    """Return a few mistakes of each kind: the largest, or else some from all over the test set."""
    by_kind = defaultdict(list)
    for mistake in sorted(group.mistakes(), key=lambda mistake: (-mistake.size, mistake.item)):
        is_of_another = mistake.label != group.label and mistake.predicted == group.label
        kind = "false positive" if is_of_another else mistake.kind
        by_kind[kind].append(replace(mistake, label=group.label, kind=kind))
    kinds = sorted(by_kind, key=lambda kind: -len(by_kind[kind]))
    samples = [
        own[:: 1 if own[0].size else max(1, len(own) // _OF_A_KIND)][:_OF_A_KIND]
        for own in map(by_kind.__getitem__, kinds)
    ]
    in_turns = list(filter(None, chain.from_iterable(zip_longest(*samples))))[:_OF_A_GROUP]
    return sorted(in_turns, key=lambda mistake: kinds.index(mistake.kind))


def _without_rare(whole: Breakdown) -> Breakdown:
    """Return the breakdown with nothing on labels so rare that a team could read its own hits from it."""

    def common(scores: dict[str, LabelScore]) -> dict[str, LabelScore]:
        return {name: score for name, score in scores.items() if score.support >= SMALLEST_SHOWN}

    labels = common(whole.labels)
    entities = common(whole.entities)
    features = common(whole.features)
    confusions = [
        one
        for one in whole.confusions
        if not whole.labels or {one.gold, one.predicted} <= {*labels, NO_ANSWER}
    ]
    return replace(
        whole,
        labels=labels,
        entities=entities,
        features=features,
        confusions=confusions,
        entity_errors=whole.entity_errors if entities else {},
        withheld=len(whole.labels) + len(whole.entities) - len(labels) - len(entities),
    )
