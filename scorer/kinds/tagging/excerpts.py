"""Showing a mistake in its sentence."""

from itertools import accumulate

from scorer.align.items import Items
from scorer.columns.sheet import starts_of
from scorer.kinds.breakdown import Example, Mark
from scorer.kinds.mistakes import Mistake

_AROUND = 12  # tokens on each side


def around(items: Items, first: int, last: int) -> tuple[int, int, range]:
    """The number of these tokens' sentence, its first token, and the tokens to show."""
    sentence = int(items.unit_of[first])
    start = int(items.kept("starts", lambda: starts_of(items.lengths))[sentence])
    end = start + int(items.lengths[sentence])
    return sentence + 1, start, range(max(first - _AROUND, start), min(last + 1 + _AROUND, end))


def example(items: Items, mistake: Mistake) -> Example:
    sentence, start, near = around(items, mistake.item, max(found.last for _, found in mistake.stretches))
    words = [items.keys[at] or str(at - start + 1) for at in near]
    offsets = dict(
        zip(range(near.start, near.stop + 1), accumulate((len(w) + 1 for w in words), initial=0), strict=True)
    )
    marks = [Mark(offsets[s.first], offsets[s.last + 1] - 1, side, s.label) for side, s in mistake.stretches]
    return Example(
        f"sentence {sentence}",
        " ".join(words),
        mistake.gold,
        mistake.predicted,
        mistake.label,
        mistake.kind,
        marks,
    )
