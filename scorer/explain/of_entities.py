"""The mistakes of runs that give tags or spans."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from scorer.explain.breakdown import Example, Mark
from scorer.explain.mistakes import Mistake, Mistakes, Stretch, around
from scorer.explain.of_labels import ClassMistakes
from scorer.kinds.entity_pair import EntityPair
from scorer.kinds.span_pair import STRIDE, SpanPair
from scorer.kinds.tagging.pair import TagPair
from scorer.metrics import matching
from scorer.metrics.matching import Entities
from scorer.read.cells import shortened

_CHARACTERS_AROUND = 120


def _stretches(entities: Entities, types: Sequence[str]) -> list[Stretch]:
    return [Stretch(first, last, types[code]) for first, last, code in entities.rows()]


def _of_entities(pair: EntityPair) -> Iterator[Mistake]:
    """Yield the mistakes. Each `item` is the token or the character at which the mistake starts."""
    gold, predicted = pair.scored_entities
    is_missed = ~matching.among(gold, predicted)
    predicted = predicted.only(~matching.among(predicted, gold))
    gold = gold.only(is_missed)
    truths = _stretches(gold, pair.types)
    partners = matching.partners(gold, predicted).tolist()
    for guess, partner in zip(_stretches(predicted, pair.types), partners, strict=True):
        if partner < 0:
            yield Mistake(guess.first, "spurious", "", guess.label, guess.label, None, guess)
            continue
        truth = truths[partner]
        has_its_boundaries = (truth.first, truth.last) == (guess.first, guess.last)
        kind = "wrong type" if has_its_boundaries and truth.label != guess.label else "wrong boundary"
        first = min(truth.first, guess.first)
        yield Mistake(first, kind, truth.label, guess.label, truth.label, truth, guess)
    for index in sorted(set(range(len(truths))).difference(partners)):
        yield Mistake(
            truths[index].first, "missed", truths[index].label, "", truths[index].label, truths[index]
        )


class TagMistakes(ClassMistakes):
    """Wrong tags, each in its sentence."""

    def of_item(self, item: int) -> Mistake:
        mistake = super().of_item(item)
        return replace(
            mistake,
            gold_stretch=Stretch(item, item, mistake.gold),
            predicted_stretch=Stretch(item, item, mistake.predicted),
        )

    def example(self, mistake: Mistake) -> Example:
        gold = self.gold
        sentence = int(gold.unit_of[mistake.item])
        context = around(gold, mistake.item, max(stretch.last for _, stretch in mistake.stretches))
        words = [gold.keys[token] or str(token - gold.unit_starts[sentence] + 1) for token in context]
        offsets = dict(enumerate(accumulate((len(word) + 1 for word in words), initial=0), context.start))
        marks = [
            Mark(offsets[stretch.first], offsets[stretch.last + 1] - 1, side, stretch.label)
            for side, stretch in mistake.stretches
        ]
        example = super().example(mistake)
        return replace(example, item=f"sentence {sentence + 1}", text=" ".join(words), marks=marks)


class EntityMistakes(TagMistakes):
    """Wrong entities of a tagging run."""

    pair: TagPair

    def all(self) -> Iterable[Mistake]:
        return _of_entities(self.pair)


def _within_its_text(stretch: Stretch | None) -> Stretch | None:
    return stretch and Stretch(stretch.first % STRIDE, stretch.last % STRIDE, stretch.label)


class SpanMistakes(Mistakes[SpanPair]):
    def answer(self, item: int) -> str:
        spans = []
        for start, end, code, *_ in self.pair.predicted[item]:
            words = shortened(self.pair.text_of(item)[start:end], _CHARACTERS_AROUND)
            label = f"({self.pair.types[code]})" if self.pair.has_types else ""
            spans.append(" ".join(filter(None, [f"{start}–{end}", words, label])))
        return "; ".join(spans)

    def all(self) -> Iterable[Mistake]:
        for mistake in _of_entities(self.pair):
            yield replace(
                mistake,
                item=self.pair.row_of_unit[mistake.item // STRIDE],
                gold_stretch=_within_its_text(mistake.gold_stretch),
                predicted_stretch=_within_its_text(mistake.predicted_stretch),
            )

    def example(self, mistake: Mistake) -> Example:
        example = super().example(mistake)
        text = self.pair.text_of(mistake.item)
        if not text:
            places = {side: f"{span.first}–{span.last + 1} {span.label}" for side, span in mistake.stretches}
            return replace(example, gold=places.get("gold", ""), predicted=places.get("predicted", ""))
        marks = [
            Mark(stretch.first, min(stretch.last + 1, len(text)), side, stretch.label)
            for side, stretch in mistake.stretches
            if stretch.first < len(text)
        ]
        start = min((mark.start for mark in marks), default=0)
        end = max((mark.end for mark in marks), default=0)
        before = shortened(text[:start][::-1], _CHARACTERS_AROUND)[::-1]
        shift = len(before) - start
        marks = [replace(mark, start=mark.start + shift, end=mark.end + shift) for mark in marks]
        excerpt = before + text[start:end] + shortened(text[end:], _CHARACTERS_AROUND)
        return replace(example, text=excerpt, marks=marks)
