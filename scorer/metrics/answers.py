"""Metrics for text answers. Each item gets its highest score against any of its references."""

from __future__ import annotations

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Protocol

from scorer.base.arrays import Floats
from scorer.base.toml_keys import key, one_of
from scorer.metrics.base import SHARE, Metric, by_name
from scorer.metrics.weights import Weights

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
_ARTICLE = re.compile(r"\b(a|an|the)\b")
# Thai, Lao, Tibetan, Myanmar, Khmer, the two Japanese syllabaries, and the Han characters.
_WITHOUT_SPACES = (
    "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
)
_UNSPACED_CHARACTER = re.compile(f"[{_WITHOUT_SPACES}]")


def _squad_normalized(text: str) -> str:
    """Return the text in lower case, with no ASCII punctuation, no English articles and single spaces."""
    return " ".join(_ARTICLE.sub(" ", _PUNCTUATION.sub("", text.lower())).split())


def usual_tokens(references: Iterable[str]) -> str:
    """Return the default of the option `tokens`. References without letters, such as years, are ignored."""
    unspaced = spaced = 0
    for reference in references:
        if not reference.isascii() and _UNSPACED_CHARACTER.search(reference):
            unspaced += 1
        elif any(map(str.isalpha, reference)):
            spaced += 1
    return "mixed" if unspaced > spaced else "spaces"


def _token_f1(reference: str, answer: str) -> float:
    wanted = reference.split()
    given = answer.split()
    distinct = set(wanted)
    has_repeats = len(distinct) < len(wanted)
    shared = (Counter(wanted) & Counter(given)).total() if has_repeats else len(distinct.intersection(given))
    return 2 * shared / (len(wanted) + len(given)) if wanted or given else 1.0


class Answered(Protocol):
    @property
    def answers(self) -> Sequence[tuple[Sequence[str], str]]:
        """Each unit's references and its predicted answer."""

    def with_defaults(self, metric: OfAnswers) -> OfAnswers:
        """Return the metric with the task's default for each option that is not set."""

    def credits(self, metric: OfAnswers) -> Floats:
        """Return each unit's score."""


@dataclass(frozen=True, kw_only=True)
class OfAnswers(Metric[Answered]):
    """Exact match, or the F1 of tokens. Surrounding white space and Unicode forms are always ignored."""

    bounds: tuple[float, float] = SHARE
    lower_is_better: bool = False
    takes: tuple[str, ...] = ("normalize", "tokens")

    normalize: str | None = key(one_of("squad", "none"), None)
    tokens: str | None = key(one_of("spaces", "mixed"), None)

    @cached_property
    def comparison(self) -> tuple[bool, bool]:
        """Whether texts are normalized as in SQuAD, and whether some scripts are split into characters."""
        is_squad = self.normalize == "squad"
        return is_squad, self.tokens == "mixed" and (is_squad or self.family != "exact_match")

    def tidied(self, text: str) -> str:
        """Return the text as it is compared, with spaces between its tokens."""
        is_squad, splits_characters = self.comparison
        text = unicodedata.normalize("NFC", text.strip())
        if is_squad:
            text = _squad_normalized(text)
        if splits_characters:
            text = " ".join(_UNSPACED_CHARACTER.sub(r" \g<0> ", text).split())
        return text

    def tidied_references(self, references: Sequence[str]) -> tuple[str, ...]:
        """Return the references as they are compared. An empty one is kept only if there is no other."""
        return tuple(filter(None, map(self.tidied, references))) or ("",)

    def credit(self, references: Sequence[str], answer: str) -> float:
        """Return an item's score, given its references and answer after `tidied`."""
        if answer in references:
            return 1.0
        if self.family == "exact_match" or not answer:
            return 0.0
        return max([_token_f1(reference, answer) for reference in references])

    def compute(self, pair: Answered, weights: Weights) -> Floats:
        return weights.means(pair.credits(self))[0]

    def reference(self, pair: Answered) -> float:
        def score(reference: str, answer: str) -> float:
            if self.family == "exact_match":
                return float(reference == answer)
            wanted = reference.split()
            given = answer.split()
            shared = sum(min(wanted.count(word), given.count(word)) for word in set(given))
            return 2 / (len(given) / shared + len(wanted) / shared) if shared else float(wanted == given)

        metric = pair.with_defaults(self)
        scores = []
        for references, answer in pair.answers:
            tidied = metric.tidied(answer)
            scores.append(max(score(reference, tidied) for reference in metric.tidied_references(references)))
        return fmean(scores)


METRICS: dict[str, Metric[Answered]] = by_name(
    OfAnswers(family="token_f1", words="token F1"),
    OfAnswers(family="exact_match", words="exact match"),
)
