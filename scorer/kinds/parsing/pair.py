"""The gold and a system's parse, whose words need not be the gold's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from math import nan
from typing import Any, Self

import numpy as np

from scorer.base.arrays import LABEL, Array, Flags, Ints, Values
from scorer.kinds.base import Gold, Pair
from scorer.kinds.breakdown import Breakdown, label_scores
from scorer.kinds.mistakes import ErrorGroup, Mistake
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
from scorer.metrics.counts import Counts, Events
from scorer.metrics.parsing import METRICS, OfParses, Tally

_SEGMENTATION = "segmentation"


def _counted(parse: Parse, metric: OfParses) -> Flags:
    """Return the words that a metric counts. A token or a sentence is counted at its first word."""
    if metric.counts == "content words":
        return parse.is_content_word
    if metric.counts == "words":
        return ~parse.has_one_of(metric.without)
    return parse.opens_token if metric.counts == "tokens" else parse.opens_sentence


class ParsePair(Pair):
    def __init__(self, gold: Gold, run: Values) -> None:
        super().__init__(gold, run)
        self._agreements: dict[str, Flags] = {}
        self._tallies: dict[str, Tally | None] = {}
        # A part of a pair, or one with errors put right, takes its counts from that pair's alignment.
        self._derived: Callable[[OfParses], Tally | None] | None = None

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
            return whole and Tally(*(counts[units] for counts in whole))

        pair = ParsePair(part, run)
        pair._derived = tally
        return pair

    # Scoring

    def agrees(self, aspect: str) -> Flags:
        """Return which of the gold's words the system has, and has right in this respect."""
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

    def _correct(self, metric: OfParses) -> Flags:
        """Return which of the gold's words are correct, of those that the metric counts."""
        counted = _counted(self.truth, metric)
        if metric.counts in ("tokens", "sentences"):
            given = set(self.system.spans(self._counted_in_system(metric)))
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

    def _counted_in_system(self, metric: OfParses) -> Flags:
        """Return the system's words that count. `without` goes by the gold's relation, if there is one."""
        counted = _counted(self.system, metric)
        if metric.without:
            is_matched = self.partner != UNMATCHED
            counted[self.partner[is_matched]] = _counted(self.truth, metric)[is_matched]
        return counted

    def tally(self, metric: OfParses) -> Tally | None:
        if metric.name not in self._tallies:
            self._tallies[metric.name] = (self._derived or self._tally)(metric)
        return self._tallies[metric.name]

    def _tally(self, metric: OfParses, put_right: Ints | None = None) -> Tally | None:
        """Return the counts by sentence, as they are or with some of the gold's words put right."""
        if self._lacks_columns_for(metric):
            return None
        units = self.gold.units
        counted = _counted(self.truth, metric)
        correct = self._correct(metric)
        given = self._counted_in_system(metric)
        added = np.zeros(len(counted), bool)
        if put_right is not None:
            added[put_right] = counted[put_right]
            given = given & ~self._in_place_of(put_right, metric)
        return Tally(
            correct=np.bincount(self.unit_of, correct | added, units),
            gold=np.bincount(self.unit_of, counted, units),
            system=np.bincount(self._system_units, given, units) + np.bincount(self.unit_of, added, units),
            aligned=np.bincount(self.unit_of, counted & (self.partner != UNMATCHED), units),
        )

    def _in_place_of(self, words: Ints, metric: OfParses) -> Flags:
        """Return the system's words, tokens or sentences that go when these of the gold's are put right."""
        if metric.counts in ("tokens", "sentences"):
            opens = self._counted_in_system(metric)
            right = set(self.truth.spans(_counted(self.truth, metric)))
            going = opens.copy()
            going[opens] = [span not in right for span in self.system.spans(opens)]
            return going
        places = np.arange(len(self.system))
        mends_segmentation = (self.partner[words] == UNMATCHED).any()
        unmatched = places[~np.isin(places, self.partner)] if mends_segmentation else places[:0]
        return np.isin(places, np.append(self.partner[words], unmatched))

    def recounted(self, metric: OfParses) -> float:
        """Describe each side's words in terms of the gold's, and count the descriptions that they share."""
        if self._lacks_columns_for(metric):
            return nan
        gold_word = {partner: word for word, partner in enumerate(self.partner.tolist())}
        gold = self._described(self.truth, list(range(len(self.truth))), metric)
        system = self._described(
            self.system, [gold_word.get(word, -1 - word) for word in range(len(self.system))], metric
        )
        return 2 * len(gold & system) / max(len(gold) + len(system), 1)

    def _described(self, parse: Parse, names: list[int], metric: OfParses) -> set[Any]:
        counted = _counted(parse, metric) if parse is self.truth else self._counted_in_system(metric)
        if metric.counts in ("tokens", "sentences"):
            return set(parse.spans(counted))
        function_words = parse.function_words

        def aspect_of(word: int, aspect: str) -> Any:
            if aspect == "head":
                return names[parse.head[word]]
            if aspect == "function words":
                tags = ("relation", "upos", "features")
                return tuple(
                    (names[one], *(aspect_of(one, tag) for tag in tags))
                    for one in function_words.get(word, ())
                )
            is_any_lemma = (
                aspect == "lemma" and names[word] >= 0 and self.truth.fields[LEMMA][names[word]] == EMPTY
            )
            return EMPTY if is_any_lemma else parse.fields[FIELD_OF[aspect]][word]

        return {
            (names[word], *(aspect_of(word, aspect) for aspect in metric.compares))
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

    # Explaining

    @cached_property
    def _official(self) -> OfParses:
        """The metric by which a word is wrong: the task's own, or else LAS or AllTags."""
        fallback = METRICS["las" if self._has_trees else "alltags"]
        return next(
            one for one in (*self.gold.task.metric.simple_parts, fallback) if isinstance(one, OfParses)
        )

    def wrong(self) -> Flags:
        return _counted(self.truth, self._official) & ~self._correct(self._official)

    def outcomes(self, metric: Metric[Self]) -> Array:
        tally = self.tally(
            next((one for one in metric.simple_parts if isinstance(one, OfParses)), self._official)
        )
        outcomes = np.zeros(len(self.gold))
        outcomes[self.gold.unit_starts] = tally.correct - np.sqrt(2) * tally.system if tally else 0
        return outcomes

    def is_perfect(self) -> bool:
        """Return whether all of the file is the gold. Given tokens, or perfect sentences, are no surprise."""
        return all(np.array_equal(values, self.gold.answers[name]) for name, values in self.run.items())

    def shown(self, item: int) -> str:
        word = int(self.partner[item])
        aspects = [aspect for aspect in self._official.compares if aspect != "function words"]
        if not aspects or word == UNMATCHED:
            return self._segments_at(item)
        head = "the root" if self.system.is_root[word] else self.run[FORM][self.system.head[word]]
        return " ".join(
            f"→ {head}" if one == "head" else self.run[FIELD_OF[one]][word] or EMPTY
            for one in sorted(aspects, key="head".__eq__)
        )

    def _segments_at(self, item: int) -> str:
        """Return the system's words on the characters of this word, with a bar where a sentence starts."""
        first = int(np.searchsorted(self.system.end, self.truth.start[item], "right"))
        last = int(np.searchsorted(self.system.start, self.truth.end[item]))
        return " ".join(
            "| " * bool(self.system.opens_sentence[word]) + self.run[FORM][word]
            for word in range(first, last)
        )

    def mistakes(self) -> Iterable[Mistake]:
        for item in np.flatnonzero(self.wrong()).tolist():
            aspects = [] if self.partner[item] == UNMATCHED else self._official.compares
            aspect = next((one for one in aspects if not self.agrees(one)[item]), _SEGMENTATION)
            for label in self._blamed(item, aspect):
                yield Mistake(item, f"wrong {aspect}", self.perfect.shown(item), self.shown(item), label)

    def _blamed(self, item: int, aspect: str) -> list[str]:
        """Return what a mistake is counted against: the features that differ, its tag or its relation."""
        if aspect == _SEGMENTATION:
            return [_SEGMENTATION]
        gold = self.truth.fields
        if aspect == "features":
            differing = set(gold[FEATURES][item].split("|")) ^ set(
                self.run[FEATURES][self.partner[item]].split("|")
            )
            return sorted({feature.partition("=")[0] for feature in differing if feature}) or ["features"]
        return [gold[LABEL if self._official.needs_trees else UPOS][item]]

    def error_groups(self) -> Iterable[ErrorGroup]:
        mistakes_of = defaultdict(list)
        for mistake in self.mistakes():
            mistakes_of[mistake.label].append(mistake)
        gold = self.truth.fields
        features = (one.partition("=")[0] for own in gold[FEATURES] for one in own.split("|"))
        supports = Counter([*gold[LABEL], *gold[UPOS], *features, *[_SEGMENTATION] * len(self.gold)])
        for label, own in mistakes_of.items():
            words = np.array([mistake.item for mistake in own])
            yield ErrorGroup(label, supports[label], len(own), partial(self.put_right, words), own.copy)

    def put_right(self, items: Ints) -> Pair:
        pair = ParsePair(self.gold, self.run)
        pair._derived = partial(self._tally, put_right=items)
        return pair

    def _counts(
        self, gold: list[tuple[int, str]], system: list[tuple[int, str]], is_placed: Flags, names: list[str]
    ) -> Counts:
        """Return the counts of things such as relations, each of which is a word and a name."""
        code_of = {name: code for code, name in enumerate(names)}
        expected = [(int(self.partner[word]) if is_placed[word] else UNMATCHED, name) for word, name in gold]
        hits = set(expected) & set(system)
        events = Events(
            np.zeros(len(gold), np.intp), np.array([code_of[name] for _, name in gold], np.intp), len(names)
        )
        spurious = np.array(
            [code_of[thing[1]] for thing in system if thing not in hits and thing[1] in code_of], np.intp
        )
        missed = np.array([thing not in hits for thing in expected], bool)
        return Counts.of(events, missed, (np.zeros(len(spurious), np.intp), spurious), names)

    @classmethod
    def breakdown(cls, pairs: Sequence[Self], reveal: bool) -> Breakdown:
        """Score each relation, which is right with its head, and each feature's value."""
        relations = [pair._relations() for pair in pairs if pair._has_trees]
        features = [pair._features() for pair in pairs]
        return Breakdown(label_scores(relations) if relations else {}, features=label_scores(features))

    def _relations(self) -> Counts:
        gold = list(enumerate(self.gold.truth))
        return self._counts(
            gold, list(enumerate(self.predicted)), self.agrees("head"), sorted(set(self.gold.truth))
        )

    def _features(self) -> Counts:
        gold, system = (
            [(word, one) for word, own in enumerate(side[FEATURES]) for one in own.split("|") if one]
            for side in (self.gold.answers, self.run)
        )
        return self._counts(gold, system, self.partner != UNMATCHED, sorted({name for _, name in gold}))
