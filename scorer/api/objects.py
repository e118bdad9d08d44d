"""Objects of datasets and transformers, as plain values. Neither library is imported."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from scorer.read.records import plain
from scorer.suites import told
from scorer.suites.memory import IGNORED

_NO_LABEL = -1  # in a column of ClassLabel
_USUAL_COLUMNS = ("label", "labels", "ner_tags")


def _class_names(feature: Any) -> list[str] | None:
    """Return the names of a ClassLabel, or of a list of them."""
    return getattr(getattr(feature, "feature", feature), "names", None)


def keywords_of(gold: Any, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keywords with the class names of a gold that is a Dataset, or a column of one."""
    features = getattr(gold, "features", None)
    column = keywords.get("gold_column")
    if isinstance(features, Mapping):
        having_names = [name for name, feature in features.items() if _class_names(feature)]
        usual = [name for name in having_names if name in _USUAL_COLUMNS] or having_names
        column = usual[0] if column is None and len(usual) == 1 else column
        features = features.get(column)
    names = _class_names(features)
    if not names:
        return dict(keywords)
    keys = {"labels": list(names), "numbered": True, "unlabelled": [_NO_LABEL, IGNORED]}
    return {**keywords, "gold_column": column, "keys": told.merged(keys, keywords.get("keys") or {})}


def is_a_prediction_output(preds: Any) -> bool:
    """Return whether it is the whole result of `trainer.predict`."""
    return hasattr(preds, "predictions") and hasattr(preds, "label_ids")


def run_in(output: Any, gold: Any) -> Any:
    """Return the predictions in the result of `trainer.predict`.

    Of tags, only those of whole words remain.
    """
    predictions = output.predictions
    if isinstance(predictions, tuple):  # the logits come first, but for a loss
        predictions = max(predictions[:2], key=np.ndim)
    if np.ndim(predictions) < 3:
        return predictions
    best = np.argmax(predictions, axis=-1)
    if output.label_ids is None or gold is output.label_ids:
        return best
    return [plain(row[labels != IGNORED]) for row, labels in zip(best, output.label_ids, strict=True)]
