"""Plain values from the objects of `datasets` and `transformers`. Neither library is imported."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from scorer.read.records import plain
from scorer.suites import overrides
from scorer.suites.memory import IGNORED

_NO_LABEL = -1  # marks an unlabelled item in a ClassLabel column
_USUAL_COLUMNS = ("label", "labels", "ner_tags")


def _class_names(feature: Any) -> list[str] | None:
    """Return the class names of a ClassLabel feature, or of a sequence of ClassLabel."""
    return getattr(getattr(feature, "feature", feature), "names", None)


def _label_column(features: Mapping[str, Any]) -> str | None:
    """Return the only column with class names, or the only one of those that has a usual name."""
    with_classes = [name for name, feature in features.items() if _class_names(feature)]
    candidates = [name for name in with_classes if name in _USUAL_COLUMNS] or with_classes
    return candidates[0] if len(candidates) == 1 else None


def keywords_of(gold: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords, with the class names added if the gold is a Dataset or a column of one."""
    features = getattr(gold, "features", None)
    column = keywords.get("gold_column")
    if isinstance(features, Mapping):
        if column is None:
            column = _label_column(features)
        features = features.get(column)
    names = _class_names(features)
    if not names:
        return dict(keywords)
    keys = {"labels": list(names), "numbered": True, "unlabelled": [_NO_LABEL, IGNORED]}
    return {**keywords, "gold_column": column, "keys": overrides.merged(keys, keywords.get("keys") or {})}


def is_a_prediction_output(preds: Any) -> bool:
    """Return whether `preds` is the whole result of `trainer.predict`."""
    return hasattr(preds, "predictions") and hasattr(preds, "label_ids")


def run_in(output: Any, gold: Any) -> Any:
    """Return the predictions in the result of `trainer.predict`.

    In tagging, positions that the label ids mark as ignored, such as later subwords, are dropped.
    """
    predictions = output.predictions
    if isinstance(predictions, tuple):  # the logits come first, unless a loss precedes them
        predictions = max(predictions[:2], key=np.ndim)
    if np.ndim(predictions) < 3:
        return predictions
    best = np.argmax(predictions, axis=-1)
    if output.label_ids is None or gold is output.label_ids:
        return best
    return [plain(row[labels != IGNORED]) for row, labels in zip(best, output.label_ids, strict=True)]
