"""The kinds of task. A kind is its fields, its way of aligning a run with the gold, and its metrics."""

from collections.abc import Mapping
from typing import Any, cast

from scorer.kinds.base import Kind, Pair
from scorer.kinds.classification import Classification
from scorer.kinds.multilabel import Multilabel
from scorer.kinds.open_labels import ANY, OpenClassification, OpenTagging
from scorer.kinds.open_sets import OpenMultilabel
from scorer.kinds.parsing.kind import Conllu
from scorer.kinds.regression import Regression
from scorer.kinds.retrieval import Retrieval
from scorer.kinds.spans import Spans
from scorer.kinds.tagging.kind import Tagging
from scorer.kinds.text import Text


def _by_name(*kinds: type[Kind[Any]]) -> dict[str, type[Kind[Pair]]]:
    """Forget each kind's own type of pair, which is safe since a task has only its own kind's metrics."""
    return {kind.name: cast(type[Kind[Pair]], kind) for kind in kinds}


KINDS = _by_name(Tagging, Classification, Regression, Multilabel, Spans, Conllu, Text)
WITH_ANY_LABELS = _by_name(OpenTagging, OpenClassification, OpenMultilabel)
FOR_QRELS = _by_name(Retrieval)["regression"]


def kind_of(name: str, keys: Mapping[str, Any]) -> type[Kind[Pair]]:
    """Return the class that serves a task of this kind with these keys."""
    layouts = [keys.get(layout) for layout in ("gold_layout", "run_layout")]
    formats = [layout.get("format") for layout in layouts if isinstance(layout, dict)]
    if "trec" in formats and name in ("regression", "classification"):
        return FOR_QRELS
    return WITH_ANY_LABELS.get(name, KINDS[name]) if keys.get("labels") == ANY else KINDS[name]
