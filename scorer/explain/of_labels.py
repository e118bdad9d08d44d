"""The mistakes of runs that give labels, with or without scores."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from scorer.base.arrays import LABEL, Floats
from scorer.explain.mistakes import Mistake, Mistakes
from scorer.fields.labels import NO_ANSWER
from scorer.fields.scores import PROBABILITY, RANKING, SCALE_IS_UNKNOWN
from scorer.kinds.class_pair import ClassPair
from scorer.kinds.multilabel import SetPair
from scorer.kinds.open_sets import OpenSetPair
from scorer.kinds.scored import ScoredPair
from scorer.metrics.hierarchy import Hierarchical
from scorer.metrics.overlap import Overlap
from scorer.metrics.scores import Area, Brier, CrossEntropy, Scores

_LABELS_SHOWN = 3


class ClassMistakes(Mistakes[ClassPair]):
    def answer(self, item: int) -> str:
        return self.pair.names[int(self.pair.run[self.pair.class_field][item])]

    def right_answer(self, item: int) -> str:
        return self.pair.names[int(self.pair.sides()[0][item])]

    def of_item(self, item: int) -> Mistake:
        gold = self.right_answer(item)
        predicted = self.answer(item)
        return Mistake(item, "no answer" if predicted == NO_ANSWER else "wrong label", gold, predicted, gold)


class FormMistakes(ClassMistakes):
    """For tasks such as lemmatization, where a label is any text. The token decides the kind of mistake."""

    order = "The commonest kinds of error come first."

    def of_item(self, item: int) -> Mistake:
        mistake = super().of_item(item)
        faults = {mistake.predicted: "left as it is", mistake.gold: "changed needlessly"}
        fault = faults.get(self.gold.keys[item], "wrong form")
        return replace(mistake, kind=fault, label=fault)


class SetMistakes(Mistakes[SetPair]):
    @cached_property
    def _sets(self) -> Sequence[tuple[Set[int], Set[int]]]:
        return (
            self.pair.sets_with_ancestors if isinstance(self.metric, Hierarchical) else self.pair.plain_sets()
        )

    @cached_property
    def losses(self) -> Floats:
        return np.array([gold != predicted for gold, predicted in self._sets], float)

    def all(self) -> Iterable[Mistake]:
        for item in np.flatnonzero(self.losses).tolist():
            gold, predicted = self._sets[item]
            answers = str(self.right_answer(item)), str(self.answer(item))
            for code in sorted(gold ^ predicted):
                yield Mistake(item, "missed" if code in gold else "spurious", *answers, self.pair.names[code])

    def blamed(self, mistake: Mistake, costs: Mapping[str, float]) -> str:
        return mistake.label


class MemberMistakes(Mistakes[OpenSetPair]):
    """The wrong items of a task whose sets hold any values."""

    order = "The commonest kind of error comes first."

    def all(self) -> Iterable[Mistake]:
        for item in np.flatnonzero(self.losses).tolist():
            gold = set(self.gold.truth[item])
            answers = str(self.right_answer(item)), str(self.answer(item))
            kinds = {
                "missed" if member in gold else "spurious" for member in gold ^ set(self.pair.predicted[item])
            }
            kind = " and ".join(sorted(kinds))
            yield Mistake(item, kind, *answers, kind)


class OverlapMistakes(Mistakes[Any]):
    """The items whose sets of labels or of characters overlap the gold's least."""

    has_graded_losses = True
    order = "The items that overlap the gold least come first."

    def __init__(self, mistakes: Mistakes[Any], metric: Overlap) -> None:
        super().__init__(mistakes.pair)
        self._mistakes = mistakes
        self.losses = 1 - metric.of_each_unit(self.pair)[self.gold.unit_of]

    def of_item(self, item: int) -> Mistake:
        kind = "partly right" if self.pair.set_sizes[0][self.gold.unit_of[item]] else "wrong answer"
        return replace(self._mistakes.of_item(item), kind=kind)


class ScoreMistakes(Mistakes[ScoredPair]):
    """The items that cost the most under a metric of probabilities or other scores."""

    has_graded_losses = True
    order = "The items that cost the most points come first."

    @cached_property
    def losses(self) -> Floats:
        scores = self.pair.scores
        if isinstance(self.metric, Area):
            by_unit = np.mean([_share_misordered(scores, label) for label in scores.labels], axis=0)
        elif isinstance(self.metric, CrossEntropy):
            # Soft labels cost even a perfect run their entropy, so that part is not an error.
            by_unit = self.metric.losses(scores) - self.metric.losses(self.pair.perfect.scores)
        else:
            by_unit = Brier.losses(scores)
        losses: Floats = by_unit.round(12)[self.gold.unit_of]
        return losses

    def answer(self, item: int) -> str:
        has_probabilities = SCALE_IS_UNKNOWN not in self.pair.run
        return self._with_scores(item, self.pair.run[PROBABILITY if has_probabilities else RANKING][item])

    def right_answer(self, item: int) -> str | float:
        if self.metric.needs_soft_labels:
            return self._with_scores(item, self.gold.answers[PROBABILITY][item])
        return self.gold.fields[LABEL].shown(self.gold.truth[item])

    def _with_scores(self, item: int, scores: Floats) -> str:
        """Return the highest scores and the gold labels' scores, each with its label."""
        labels = self.gold.task.kind.known().labels
        gold_codes = np.flatnonzero(self.pair.scores.truth[self.gold.unit_of[item]]).tolist()
        shown = dict.fromkeys([*np.argsort(-scores, kind="stable")[:_LABELS_SHOWN].tolist(), *gold_codes])
        return ", ".join(f"{labels[code]}: {scores[code]:.3g}" for code in shown)

    def of_item(self, item: int) -> Mistake:
        return replace(super().of_item(item), kind="")


def _share_misordered(scores: Scores, label: int) -> Floats:
    """Return, for each item, the share of its positive-negative pairs that are ranked in the wrong order."""
    shares = np.zeros(len(scores.truth))
    is_positive = scores.truth[:, label]
    for side, sign in ((is_positive, -1), (~is_positive, 1)):
        these = sign * scores.ranking[side, label]
        others = np.sort(sign * scores.ranking[~side, label])
        misordered = (np.searchsorted(others, these, "left") + np.searchsorted(others, these, "right")) / 2
        shares[side] = misordered / max(len(others), 1)
    return shares
