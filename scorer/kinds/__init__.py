"""The kinds of task. A kind is its fields, its way of aligning a run with the gold, and its metrics."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pkgutil import resolve_name
from typing import Any

from scorer.kinds.base import Kind, Pair
from scorer.kinds.keys import ANY


class _Kinds(Mapping[str, type[Kind[Pair]]]):
    """A mapping from a kind's name to its class. Classes are imported on first use, for a fast start."""

    def __init__(self, **import_paths: str) -> None:
        self._import_paths = import_paths

    def __getitem__(self, name: str) -> type[Kind[Pair]]:
        kind: type[Kind[Pair]] = resolve_name(f"scorer.kinds.{self._import_paths[name]}")
        return kind

    def __iter__(self) -> Iterator[str]:
        return iter(self._import_paths)

    def __len__(self) -> int:
        return len(self._import_paths)


KINDS = _Kinds(
    tagging="tagging.kind:Tagging",
    classification="classification:Classification",
    regression="regression:Regression",
    multilabel="multilabel:Multilabel",
    spans="spans:Spans",
    conllu="parsing.kind:Conllu",
    text="text:Text",
)
WITH_ANY_LABELS = _Kinds(
    tagging="open_labels:OpenTagging",
    classification="open_labels:OpenClassification",
    multilabel="open_sets:OpenMultilabel",
)
FOR_QRELS = _Kinds(regression="retrieval:Retrieval", classification="retrieval:Retrieval")


def kind_of(name: str, keys: Mapping[str, Any]) -> type[Kind[Pair]]:
    """Return the class that implements a task, given the name of its kind and its suite.toml keys."""
    layouts = [keys.get(layout) for layout in ("gold_layout", "run_layout")]
    formats = [layout.get("format") for layout in layouts if isinstance(layout, dict)]
    if "trec" in formats and name in FOR_QRELS:
        return FOR_QRELS[name]
    if keys.get("labels") == ANY and name in WITH_ANY_LABELS:
        return WITH_ANY_LABELS[name]
    return KINDS[name]
