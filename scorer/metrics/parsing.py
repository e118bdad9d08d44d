"""The scores of the CoNLL 2018 shared task. Each is an F1: 2 × correct / (gold count + system count)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from scorer.base.arrays import Array, Floats
from scorer.base.problems import quoted
from scorer.base.toml_keys import LABELS, key
from scorer.metrics.base import SHARE, Known, Measures, Metric, by_name
from scorer.metrics.counts import ratio
from scorer.metrics.weights import Weights


class Tally(NamedTuple):
    """Counts for each sentence of the gold. A system's word counts in the sentence where it starts."""

    correct: Array
    gold: Array
    system: Array
    aligned: Array  # the gold words that match a system word


class Parsed(Protocol):
    def tally(self, metric: OfParses) -> Tally | None:
        """Return None if the metric needs trees or a column that one side lacks."""

    def recounted(self, metric: OfParses) -> float:
        """Return the score by a second implementation."""


@dataclass(frozen=True, kw_only=True)
class OfParses(Metric[Parsed]):
    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = False
    counts: str = "words"  # or tokens, sentences or content words
    compares: tuple[str, ...] = ()  # the aspects in which a word must match the gold to be correct

    without: tuple[str, ...] = key(LABELS, ())  # the gold relations whose words do not count

    def faults(self, known: Known) -> list[str]:
        return [
            f"Relations are compared without subtypes, so 'without' cannot name {quoted(relation)}."
            for relation in self.without
            if ":" in relation
        ]

    @property
    def needs_trees(self) -> bool:
        return "head" in self.compares

    def compute(self, pair: Parsed, weights: Weights) -> Floats:
        tally = pair.tally(self)
        if tally is None:
            return np.full(len(weights), np.nan)
        return ratio(*weights.sums(2 * tally.correct, tally.gold + tally.system))

    def observations(self, pair: Parsed) -> float | None:
        tally = pair.tally(self)
        return None if tally is None else float(tally.gold.sum())

    def reference(self, pair: Parsed) -> float:
        return pair.recounted(self)

    def measures(self, pair: Parsed) -> Measures | None:
        tally = pair.tally(self)
        if tally is None:
            return None
        correct, gold, system, aligned = (float(counts.sum()) for counts in tally)
        return Measures(
            correct / max(system, 1),
            correct / max(gold, 1),
            correct / max(aligned, 1) if self.compares else None,
        )


_CONTENT = "content words"
_LABELLED = ("head", "relation")
METRICS: dict[str, Metric[Parsed]] = by_name(
    OfParses(family="tokens", words="Tokens", counts="tokens"),
    OfParses(family="sentences", words="Sentences", counts="sentences"),
    OfParses(family="words", words="Words"),
    OfParses(family="upos", words="UPOS", compares=("upos",)),
    OfParses(family="xpos", words="XPOS", compares=("xpos",)),
    OfParses(family="ufeats", words="UFeats", compares=("features",)),
    OfParses(family="alltags", words="AllTags", compares=("upos", "xpos", "features")),
    OfParses(family="lemmas", words="Lemmas", compares=("lemma",)),
    OfParses(family="uas", words="UAS", compares=("head",), takes=("without",)),
    OfParses(family="las", words="LAS", compares=_LABELLED, takes=("without",)),
    OfParses(family="clas", words="CLAS", counts=_CONTENT, compares=_LABELLED),
    OfParses(
        family="mlas",
        words="MLAS",
        counts=_CONTENT,
        compares=(*_LABELLED, "upos", "features", "function words"),
    ),
    OfParses(family="blex", words="BLEX", counts=_CONTENT, compares=(*_LABELLED, "lemma")),
)
