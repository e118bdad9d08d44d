"""What a column's name says about its job."""

import re
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

Role = Literal[
    "gold",
    "confidence",
    "prediction",
    "label",
    "score",
    "id",
    "index",
    "token",
    "sentence",
    "other",
    "unknown",
]

# The first role that has one of a name's words wins: `gold_label` is gold, and `pred_id` a prediction.
_WORDS: dict[Role, str] = {
    "gold": "gold true truth actual reference references ref expected",
    "confidence": "prob probs proba probability probabilities logit logits conf confidence",
    "prediction": "pred preds predict predicted prediction predictions yhat ypred hat guess",
    "label": "label labels class tag tags ner ne target answer answers output value y x spans ents",
    "score": "score scores",
    "id": "id ids uid guid uuid qid docid",
    "index": "idx index row unnamed",
    "token": "token tokens word words form",
    "sentence": "sentence sent",
    "other": "text slice seed run epoch step fold split model system task",
}
_ROLES = {role: frozenset(words.split()) for role, words in _WORDS.items()}
_WORD = re.compile(r"[^\W_]+")
_CAMEL_CASE_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])")


def words(text: str) -> list[str]:
    """Return the runs of letters and digits, in lower case."""
    return _WORD.findall(text.casefold())


def loose(text: str) -> str:
    """Return only a text's letters and digits in lower case, to compare texts that may have been cleaned."""
    return "".join(words(normalize("NFKC", text)))


def name_words(name: str) -> list[str]:
    return words(_CAMEL_CASE_BREAK.sub(" ", name[:200]))


@lru_cache(maxsize=1024)
def role(name: str) -> Role:
    its_words = name_words(name)
    if not its_words:
        return "index"  # pandas and R give the index an empty name
    if len(its_words) > 4:
        return "unknown"  # so long a name is a title or a sentence
    if its_words[0] in ("label", "class") and its_words[-1].isdecimal():
        return "unknown"  # LABEL_3 is a value
    return next((role for role, known in _ROLES.items() if known.intersection(its_words)), "unknown")
