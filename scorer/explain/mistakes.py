"""What one run gets wrong. `Mistakes` is the default, and each kind of answer has a subclass."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from scorer.align.items import Items
from scorer.base.arrays import LABEL, Floats
from scorer.explain.breakdown import Example, Side
from scorer.kinds.base import Pair
from scorer.metrics.averages import Averaged
from scorer.read.cells import is_code, sample, shortened

P = TypeVar("P", bound=Pair)
EXAMPLES = 10
_LONGEST_TEXT = 1000
_MOST_CATEGORIES = 20
_TOKENS_AROUND = 12


class Stretch(NamedTuple):
    """A labelled span of tokens or characters. Both ends are inclusive."""

    first: int
    last: int
    label: str


@dataclass(frozen=True)
class Mistake:
    item: int  # the first item that the mistake covers
    kind: str
    gold: str  # a label or a number; it is empty where the prediction is spurious
    predicted: str
    label: str = ""  # the label that it is counted against
    gold_stretch: Stretch | None = None
    predicted_stretch: Stretch | None = None

    @property
    def stretches(self) -> list[tuple[Side, Stretch]]:
        both: dict[Side, Stretch | None] = {"gold": self.gold_stretch, "predicted": self.predicted_stretch}
        return [(side, stretch) for side, stretch in both.items() if stretch]


class Mistakes(Generic[P]):
    """A run's mistakes, as the task's official metric sees them."""

    has_graded_losses: ClassVar[bool] = False  # one wrong item can be worse than another
    order = "The labels that cost the most points come first."

    def __init__(self, pair: P) -> None:
        self.pair = pair
        self.gold = pair.gold
        self.metric = pair.gold.task.metric.simple_parts[0]

    @cached_property
    def losses(self) -> Floats:
        """How wrong each item is. A right item has 0."""
        return self.pair.wrong().astype(float)

    def answer(self, item: int) -> str | float:
        """Return the run's answer for an item, for a person to read."""
        return self.gold.fields[LABEL].shown(self.pair.predicted[item])

    def right_answer(self, item: int) -> str | float:
        return type(self)(self.pair.perfect).answer(item)

    def place(self, item: int) -> tuple[str, str]:
        """Return an item's name and its text."""
        name = self.gold.name_of(item)
        if self.gold.starts is not None:
            return name, _token_in_context(self.gold, item)
        texts = (self.gold.texts[column][item] for column in self._text_columns)
        return name, shortened(" | ".join(texts), _LONGEST_TEXT)

    @cached_property
    def _text_columns(self) -> list[str]:
        """The gold's columns of running text, or else those of single words. Other columns are left out."""
        texts = self.gold.texts
        inputs = [name for name in self.gold.task.inputs or texts if name in texts]
        varied = self._columns_passing(_is_varied_text, inputs)
        return self._columns_passing(_has_spaces, varied) or varied

    def _columns_passing(self, test: Callable[[Sequence[str]], bool], columns: list[str]) -> list[str]:
        """Return the columns whose cells pass the test. The gold's main text column always passes."""
        return [name for name in columns if name == self.gold.text_name or test(self.gold.texts[name])]

    def of_item(self, item: int) -> Mistake:
        return Mistake(item, "wrong answer", str(self.right_answer(item)), str(self.answer(item)))

    def all(self) -> Iterable[Mistake]:
        return map(self.of_item, np.flatnonzero(self.losses).tolist())

    def example(self, mistake: Mistake) -> Example:
        name, text = self.place(mistake.item)
        return Example(name, text, mistake.gold, mistake.predicted, mistake.label, mistake.kind)

    def examples(self, costs: Mapping[str, float]) -> list[Example]:
        """Return the items with the largest losses, or else a few for each of the costliest labels."""
        if self.has_graded_losses:
            worst = np.argsort(-self.losses, kind="stable")[:EXAMPLES].tolist()
            return [self.example(self.of_item(item)) for item in worst if self.losses[item] > 0]
        by_label = defaultdict(list)
        for mistake in filter(self._is_counted, self.all()):
            by_label[self.blamed(mistake, costs)].append(mistake)
        labels = sorted(by_label, key=lambda label: (-costs.get(label, 0), -len(by_label[label])))
        labels = labels[: EXAMPLES // 2]
        chosen = [
            replace(mistake, label=label)
            for label in labels
            for mistake in _spread_sample(by_label[label], EXAMPLES // len(labels))
        ]
        return list(map(self.example, chosen))

    def _is_counted(self, mistake: Mistake) -> bool:
        """Return whether the metric counts a mistake. Some matchings forgive a type or a boundary."""
        match = self.metric.options.get("match")
        if match in ("boundary", "partial"):
            return mistake.kind != "wrong type"
        return match != "overlap" or mistake.gold != mistake.predicted

    def blamed(self, mistake: Mistake, costs: Mapping[str, float]) -> str:
        """Return the label to list a mistake under. In a macro average, it may be the predicted label."""
        hurts_both = isinstance(self.metric, Averaged) and self.metric.average != "micro"
        if hurts_both and costs.get(mistake.predicted, 0) > costs.get(mistake.label, 0):
            return mistake.predicted
        return mistake.label


def _spread_sample(mistakes: list[Mistake], most: int) -> list[Mistake]:
    """Return a few of these mistakes, from all over the test set."""
    mistakes = sorted(mistakes, key=lambda mistake: mistake.item)
    step = max(1, len(mistakes) // most)
    return sorted(mistakes[::step][:most], key=lambda mistake: mistake.kind)


def _is_varied_text(texts: Sequence[str]) -> bool:
    """Return whether a column holds words, and not ids, numbers, lists or a few categories."""
    sampled = sample(texts)
    worded = [text for text in sampled if any(map(str.isalpha, text)) and not is_code(text)]
    worded = [text for text in worded if not text.startswith(("[", "{"))]
    return len(worded) > len(sampled) / 2 and len(set(worded)) > min(_MOST_CATEGORIES, len(sampled) / 4)


def _has_spaces(texts: Sequence[str]) -> bool:
    """Return whether most texts have several words. A script without spaces counts as having them."""
    sampled = sample(texts)
    return sum(" " in text.strip() or not text.isascii() for text in sampled) > len(sampled) / 2


def around(items: Items, first: int, last: int) -> range:
    """Return the tokens to show with these tokens, within their sentence."""
    sentence = int(items.unit_of[first])
    start = int(items.unit_starts[sentence])
    end = start + int(items.lengths[sentence])
    return range(max(first - _TOKENS_AROUND, start), min(last + 1 + _TOKENS_AROUND, end))


def _token_in_context(items: Items, item: int) -> str:
    if not items.has_keys:
        return ""
    return " ".join(
        f"⟦{items.keys[token]}⟧" if token == item else items.keys[token]
        for token in around(items, item, item)
    )
