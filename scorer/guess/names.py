"""How strongly a column's name says that it holds the predictions."""

from enum import IntEnum

from scorer.align.expected import Expected
from scorer.read.names import name_words, role


class Rank(IntEnum):
    NEVER = 0  # the gold, an id, a confidence, or another task's column
    ABOUT = 1  # pred_std, correct
    UNKNOWN = 2
    NAMED = 3  # label, output, response
    OWN = 4  # the task's `column`, or the name that the gold's column has
    QUALIFIED = 5  # bert_pred
    PLAIN = 6  # prediction, pred_label


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ABOUT = _set(
    "std stdev sd sigma var variance spread err error residual "
    "diff loss entropy margin uncertainty correct ok "
    "match matches hit acc accuracy em time ms seconds latency len length rank"
)
_HARMLESS = _set(
    "label labels class tag tags ner y value id ids name model final our my answer span spans entities text"
)
_NUMERIC = _set("score scores logit logits")
_ANSWERS = _set(
    "answer answers output outputs response responses completion generation generated resps reply"
)
_SYSTEMS = _set("model system seed run")
_LISTS = _set("spans entities ents")


def is_an_answer(name: str) -> bool:
    """Return whether a column of this name is the predictions, or else the reason why there are none."""
    words = name_words(name)
    named = role(name) in ("prediction", "label") or not _ANSWERS.isdisjoint(words)
    return named and _ABOUT.isdisjoint(words) and _NUMERIC.isdisjoint(words) and words != ["x"]


def rank(name: str, expected: Expected, is_numeric: bool = False) -> Rank:
    """Return what a name says of a column, which may be read as numbers or not."""
    words = name_words(name)
    its_role = role(name)
    own = [name_words(title) for title in (expected.column, expected.items.label_name) if title]
    if words in own[:1] and expected.column:
        return Rank.OWN
    if its_role in ("gold", "id", "index") or words in map(name_words, expected.other_columns):
        return Rank.NEVER
    if its_role == "prediction":
        return _of_a_prediction(
            [word for word in words if role(word) != "prediction"], own, expected, is_numeric
        )
    if words in own and words != ["label"]:
        return Rank.OWN
    if its_role in ("score", "confidence"):
        return Rank.NAMED if is_numeric and not _NUMERIC.isdisjoint(words) else Rank.NEVER
    if not _ABOUT.isdisjoint(words):
        return Rank.ABOUT
    named = its_role == "label" or not (_ANSWERS | _SYSTEMS | _LISTS).isdisjoint(words)
    return Rank.NAMED if named else Rank.UNKNOWN


def _of_a_prediction(others: list[str], own: list[list[str]], expected: Expected, is_numeric: bool) -> Rank:
    rest = set(others).difference(_HARMLESS, *own, _NUMERIC if is_numeric else ())
    if any(set(name_words(column)) <= rest for column in expected.other_columns):
        return Rank.NEVER
    if not rest:
        return Rank.PLAIN
    return Rank.QUALIFIED if rest.isdisjoint(_ABOUT | _NUMERIC) else Rank.ABOUT
