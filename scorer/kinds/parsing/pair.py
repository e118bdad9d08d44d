"""The gold and a system's parse, whose words need not be the gold's."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from math import nan
from typing import Any, Self, cast

import numpy as np

from scorer.base.arrays import LABEL, Array, Flags, Ints, Values
from scorer.kinds.base import Gold, Pair
from scorer.kinds.parsing.matching import UNMATCHED, Parse, partners
from scorer.kinds.parsing.words import (
    EMPTY,
    FEATURES,
    FIELD_OF,
    FORM,
    HAS_TREE,
    HEAD,
    LEMMA,
    UPOS,
    XPOS,
    unfilled,
)
from scorer.metrics.base import Metric
from scorer.metrics.parsing import METRICS, OfParses, Tally


def counted_by(metric: OfParses, parse: Parse) -> Flags:
    """Return the words that a metric counts. A token or a sentence is counted at its first word."""
    if metric.counts == "content words":
        return parse.is_content_word
    if metric.counts == "words":
        return ~parse.has_one_of(metric.without)
    return parse.opens_token if metric.counts == "tokens" else parse.opens_sentence


def _first_parse_metric(metric: Metric[Any]) -> OfParses | None:
    return next((part for part in metric.simple_parts if isinstance(part, OfParses)), None)


class ParsePair(Pair):
    def __init__(self, gold: Gold, run: Values) -> None:
        super().__init__(gold, run)
        self._agreements: dict[str, Flags] = {}
        self._tallies: dict[str, Tally | None] = {}
        # Set in the pair of a slice, which takes its counts from the alignment of the whole test set.
        self._tally_from_whole: Callable[[OfParses], Tally | None] | None = None

    @cached_property
    def system(self) -> Parse:
        return Parse(self.run)

    @property
    def truth(self) -> Parse:
        return self.perfect.system

    @cached_property
    def partner(self) -> Ints:
        return partners(self.truth, self.system)

    def on_rows(self, part: Gold, rows: Ints) -> Pair:
        units = np.unique(self.unit_of[rows])
        run = self.run.take(np.isin(self._system_units, units))
        heads = np.arange(len(run[HEAD])) + run[HEAD]
        is_inside = (heads >= 0) & (heads < len(heads))  # a sentence may run over the part's edge
        run[HEAD] = np.where(is_inside, run[HEAD], 0)

        def tally(metric: OfParses) -> Tally | None:
            whole = self.tally(metric)
            return None if whole is None else Tally(*(counts[units] for counts in whole))

        pair = ParsePair(part, run)
        pair._tally_from_whole = tally
        return pair

    # Scoring

    def agrees(self, aspect: str) -> Flags:
        """Return which gold words are matched by a system word that is correct in this aspect."""
        if aspect not in self._agreements:
            self._agreements[aspect] = (self.partner != UNMATCHED) & self._is_equal(aspect)
        return self._agreements[aspect]

    def _is_equal(self, aspect: str) -> Flags:
        gold = self.truth
        if aspect == "head":
            is_root = self.system.is_root[self.partner]
            has_its_head = self.partner[gold.head] == self.system.head[self.partner]
            return np.where(gold.is_root, is_root, ~is_root & has_its_head)
        if aspect == "function words":
            return self._has_its_function_words()
        wanted = gold.fields[FIELD_OF[aspect]]
        equal: Flags = wanted == self.run[FIELD_OF[aspect]][self.partner]
        return equal | (wanted == EMPTY) if aspect == "lemma" else equal

    def _has_its_function_words(self) -> Flags:
        is_right = self.agrees("relation") & self.agrees("upos") & self.agrees("features")
        rightly_matched = np.where(is_right, self.partner, UNMATCHED).tolist()
        wanted = self.truth.function_words
        given = self.system.function_words
        return np.array(
            [
                [rightly_matched[dependent] for dependent in wanted.get(word, ())] == given.get(partner, [])
                for word, partner in enumerate(self.partner.tolist())
            ]
        )

    def correct(self, metric: OfParses) -> Flags:
        """Return which gold words the metric counts and the system has correct."""
        counted = counted_by(metric, self.truth)
        if metric.counts in ("tokens", "sentences"):
            given = set(self.system.spans(self.counted_in_system(metric)))
            correct = counted.copy()
            correct[counted] = [span in given for span in self.truth.spans(counted)]
            return correct
        conditions = [counted, self.partner != UNMATCHED, *map(self.agrees, metric.compares)]
        return np.asarray(np.all(conditions, axis=0))

    @cached_property
    def _system_units(self) -> Ints:
        return np.searchsorted(self.truth.start[self.gold.unit_starts], self.system.start, "right") - 1

    @property
    def _has_trees(self) -> bool:
        return bool(self.run[HAS_TREE].all() and self.gold.answers[HAS_TREE].all())

    @cached_property
    def _unfilled(self) -> set[str]:
        """The columns that the gold fills and the run leaves empty."""
        return unfilled(self.run) - unfilled(self.gold.answers)

    def _lacks_columns_for(self, metric: OfParses) -> bool:
        return (metric.needs_trees and not self._has_trees) or not self._unfilled.isdisjoint(metric.compares)

    def counted_in_system(self, metric: OfParses) -> Flags:
        """Return the system's words that count. For a matched word, `without` tests the gold relation."""
        counted = counted_by(metric, self.system)
        if metric.without:
            is_matched = self.partner != UNMATCHED
            counted[self.partner[is_matched]] = counted_by(metric, self.truth)[is_matched]
        return counted

    def tally(self, metric: OfParses) -> Tally | None:
        if metric.name not in self._tallies:
            self._tallies[metric.name] = (self._tally_from_whole or self._tally)(metric)
        return self._tallies[metric.name]

    def _tally(self, metric: OfParses) -> Tally | None:
        if self._lacks_columns_for(metric):
            return None
        units = self.gold.units
        counted = counted_by(metric, self.truth)
        return Tally(
            correct=np.bincount(self.unit_of, self.correct(metric), units),
            gold=np.bincount(self.unit_of, counted, units),
            system=np.bincount(self._system_units, self.counted_in_system(metric), units),
            aligned=np.bincount(self.unit_of, counted & (self.partner != UNMATCHED), units),
        )

    def recounted(self, metric: OfParses) -> float:
        """Return the score by a second implementation: the F1 of two sets of word descriptions."""
        if self._lacks_columns_for(metric):
            return nan
        gold_word = {partner: word for word, partner in enumerate(self.partner.tolist())}
        gold = self._described(self.truth, list(range(len(self.truth))), metric)
        system_ids = [gold_word.get(word, -1 - word) for word in range(len(self.system))]
        system = self._described(self.system, system_ids, metric)
        return 2 * len(gold & system) / max(len(gold) + len(system), 1)

    def _described(self, parse: Parse, ids: list[int], metric: OfParses) -> set[Any]:
        """Describe each counted word by its id and the aspects that the metric compares.

        A word's id is the index of its gold word, or a unique negative number if it is unmatched.
        """
        counted = counted_by(metric, parse) if parse is self.truth else self.counted_in_system(metric)
        if metric.counts in ("tokens", "sentences"):
            return set(parse.spans(counted))
        function_words = parse.function_words

        def aspect_of(word: int, aspect: str) -> Any:
            if aspect == "head":
                return ids[parse.head[word]]
            if aspect == "function words":
                tags = ("relation", "upos", "features")
                return tuple(
                    (ids[dependent], *(aspect_of(dependent, tag) for tag in tags))
                    for dependent in function_words.get(word, ())
                )
            is_any_lemma = (
                aspect == "lemma" and ids[word] >= 0 and self.truth.fields[LEMMA][ids[word]] == EMPTY
            )
            return EMPTY if is_any_lemma else parse.fields[FIELD_OF[aspect]][word]

        return {
            (ids[word], *(aspect_of(word, aspect) for aspect in metric.compares))
            for word in np.flatnonzero(counted).tolist()
        }

    @cached_property
    def plain(self) -> list[Any]:
        """A list of words for each of the gold's sentences, each a dict of its fields."""
        sentences: list[list[dict[str, Any]]] = [[] for _ in range(self.gold.units)]
        firsts = np.maximum.accumulate(np.where(self.system.opens_sentence, np.arange(len(self.system)), 0))
        heads = np.where(self.system.is_root, 0, self.system.head - firsts + 1).tolist()
        titles = {
            "form": FORM,
            "lemma": LEMMA,
            "upos": UPOS,
            "xpos": XPOS,
            "feats": FEATURES,
            "deprel": LABEL,
        }
        for word, unit in enumerate(self._system_units.tolist()):
            sentences[unit].append(
                {title: self.run[name][word] for title, name in titles.items()} | {"head": heads[word]}
            )
        return sentences

    # Sanity checks of a run

    @cached_property
    def word_metric(self) -> OfParses:
        """The metric that decides whether a word is wrong: the official one, or else LAS or AllTags."""
        fallback = cast(OfParses, METRICS["las" if self._has_trees else "alltags"])
        return _first_parse_metric(self.gold.task.metric) or fallback

    def wrong(self) -> Flags:
        return counted_by(self.word_metric, self.truth) & ~self.correct(self.word_metric)

    def outcomes(self, metric: Metric[Self]) -> Array:
        tally = self.tally(_first_parse_metric(metric) or self.word_metric)
        outcomes = np.zeros(len(self.gold))
        outcomes[self.gold.unit_starts] = tally.correct - np.sqrt(2) * tally.system if tally else 0
        return outcomes

    def is_perfect(self) -> bool:
        """Return whether every field equals the gold. Perfect tokens or sentences alone are normal."""
        return all(np.array_equal(values, self.gold.answers[name]) for name, values in self.run.items())
