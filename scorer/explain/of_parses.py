"""The mistakes of a parse, and its tables. Both are by the task's official metric."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np

from scorer.base.arrays import Array
from scorer.explain.breakdown import LabelScore
from scorer.explain.mistakes import Mistake, Mistakes
from scorer.kinds.parsing.matching import UNMATCHED
from scorer.kinds.parsing.pair import ParsePair, counted_by
from scorer.kinds.parsing.words import EMPTY, FEATURES, FIELD_OF, FORM
from scorer.metrics.parsing import OfParses

_SEGMENTATION = "segmentation"
NOUNS = {"relation": "relation", "upos": "UPOS tag", "xpos": "XPOS tag"}


def aspect_of(metric: OfParses) -> str:
    """Return the column by which a metric's words are broken down."""
    if metric.needs_trees:
        return "relation"
    return "xpos" if metric.compares == ("xpos",) else "upos"


class ParseMistakes(Mistakes[ParsePair]):
    def answer(self, item: int) -> str:
        pair = self.pair
        word = int(pair.partner[item])
        aspects = [aspect for aspect in pair.word_metric.compares if aspect != "function words"]
        if not aspects or word == UNMATCHED:
            return self._segments_at(item)
        parts = [pair.run[FIELD_OF[aspect]][word] or EMPTY for aspect in aspects if aspect != "head"]
        if "head" in aspects:
            head = "the root" if pair.system.is_root[word] else pair.run[FORM][pair.system.head[word]]
            parts.append(f"→ {head}")
        return " ".join(parts)

    def _segments_at(self, item: int) -> str:
        """Return the system's words on the characters of this word, with a bar where a sentence starts."""
        system = self.pair.system
        first = int(np.searchsorted(system.end, self.pair.truth.start[item], "right"))
        last = int(np.searchsorted(system.start, self.pair.truth.end[item]))
        forms = self.pair.run[FORM]
        return " ".join(
            f"| {forms[word]}" if system.opens_sentence[word] else forms[word] for word in range(first, last)
        )

    def of_item(self, item: int) -> Mistake:
        pair = self.pair
        aspects = () if pair.partner[item] == UNMATCHED else pair.word_metric.compares
        fault = next((aspect for aspect in aspects if not pair.agrees(aspect)[item]), _SEGMENTATION)
        label = pair.truth.fields[FIELD_OF[aspect_of(pair.word_metric)]][item]
        return Mistake(item, f"wrong {fault}", str(self.right_answer(item)), self.answer(item), label)


def _scores_by_label(
    gold: Iterable[str], predicted: Iterable[str], correct: Iterable[str]
) -> dict[str, LabelScore]:
    """Return the scores of each of the gold's labels, given each occurrence of a label."""
    times_predicted = Counter(predicted)
    hits = Counter(correct)
    return {
        label: LabelScore(
            precision=hits[label] / max(times_predicted[label], 1),
            recall=hits[label] / support,
            f1=2 * hits[label] / (support + times_predicted[label]),
            support=support,
        )
        for label, support in sorted(Counter(gold).items())
    }


def label_scores(pair: ParsePair) -> dict[str, LabelScore]:
    """Return the scores by relation or tag. A word is correct if the official metric counts it as correct."""
    metric = pair.word_metric
    if metric.counts in ("tokens", "sentences") or pair.tally(metric) is None:
        return {}
    aspect = aspect_of(metric)
    gold = pair.truth.fields[FIELD_OF[aspect]]
    predicted = pair.run[FIELD_OF[aspect]].copy()
    if aspect not in metric.compares:  # the system's own label then plays no part
        is_matched = pair.partner != UNMATCHED
        predicted[pair.partner[is_matched]] = gold[is_matched]
    return _scores_by_label(
        gold[counted_by(metric, pair.truth)],
        predicted[pair.counted_in_system(metric)],
        gold[pair.correct(metric)],
    )


def feature_scores(pair: ParsePair) -> dict[str, LabelScore]:
    """Return the scores of each feature's value, if the official metric compares features."""
    if "features" not in pair.word_metric.compares:
        return {}

    def of_words(features: Array, words: Iterable[int]) -> list[tuple[int, str]]:
        cells = zip(words, features, strict=True)
        return [(word, feature) for word, cell in cells for feature in cell.split("|") if feature]

    gold = of_words(pair.truth.fields[FEATURES], pair.partner.tolist())
    predicted = of_words(pair.run[FEATURES], range(len(pair.system)))
    sides = gold, predicted, set(gold) & set(predicted)
    return _scores_by_label(*([feature for _, feature in side] for side in sides))
