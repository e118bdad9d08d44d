"""A text answer for each row, which is compared with one or more references in the gold."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np

from scorer.align.base import GoldFile
from scorer.align.items import Items
from scorer.align.rows import Rows
from scorer.base.arrays import LABEL, Array, Flags, Floats, Ints, Values, tuples
from scorer.base.problems import Log
from scorer.fields.base import Field, Spelling, found_at
from scorer.fields.texts import TextField, is_single_value
from scorer.formats import squad
from scorer.kinds.base import Gold, Kind, Pair, Task
from scorer.metrics.answers import METRICS, OfAnswers, usual_tokens
from scorer.metrics.base import Metric
from scorer.read import lists
from scorer.read.cells import Cell, Cells, Record, text_of
from scorer.read.document import Document
from scorer.read.layout import Joint, Layout

REFERENCES = "references"  # the gold's field with all references of an item; LABEL holds just one
_PRINTED_LIST = re.compile(rf"\[(\s*(?:{lists.QUOTED.pattern})\s*,?)*\s*\]")
_PRINTED_RECORD = re.compile(r"""\s*\[?\s*\{\s*['"]\w+['"]\s*:""")


class AnswerPair(Pair):
    baseline_name = "giving no answers"

    def __init__(self, gold: Gold, run: Values, normalize: str, tokens: str) -> None:
        super().__init__(gold, run)
        self._normalize = normalize
        self._tokens = tokens
        self._credits: dict[str, Floats] = {}  # each unit's score, by the metric's name
        self._tidied_answers: dict[tuple[bool, bool], list[str]] = {}  # normalized answers, by comparison
        self._references: dict[tuple[bool, bool], Array] = {}  # normalized references, by comparison

    @cached_property
    def answers(self) -> list[tuple[tuple[str, ...], str]]:
        by_unit = np.argsort(self.unit_of)
        return list(zip(self.gold.answers[REFERENCES][by_unit], self.predicted[by_unit], strict=True))

    def with_defaults(self, metric: OfAnswers) -> OfAnswers:
        return replace(
            metric, normalize=metric.normalize or self._normalize, tokens=metric.tokens or self._tokens
        )

    @cached_property
    def _differing(self) -> Ints:
        """The items that need a full comparison: all but those whose answer equals their only reference."""
        return np.flatnonzero((self.predicted != self.gold.truth) | self.perfect._has_several_references)

    @cached_property
    def _has_several_references(self) -> Flags:
        return np.array([len(references) > 1 for references in self.gold.answers[REFERENCES]])

    def _tidied_references(self, metric: OfAnswers) -> Array:
        if metric.comparison not in self._references:
            tidied = list(map(metric.tidied_references, self.gold.answers[REFERENCES]))
            self._references[metric.comparison] = tuples(tidied)
        return self._references[metric.comparison]

    def credits(self, metric: OfAnswers) -> Floats:
        metric = self.with_defaults(metric)
        if metric.comparison not in self._tidied_answers:
            self._tidied_answers[metric.comparison] = list(
                map(metric.tidied, self.predicted[self._differing])
            )
        if metric.name not in self._credits:
            references = self.perfect._tidied_references(metric)[self._differing]
            by_unit = np.ones(len(self.gold))
            answers = self._tidied_answers[metric.comparison]
            by_unit[self.unit_of[self._differing]] = list(map(metric.credit, references, answers))
            self._credits[metric.name] = by_unit
        return self._credits[metric.name]

    def credits_by_item(self, family: str) -> Floats:
        """Return what each item scores, with texts compared as the official metric compares them."""
        options = self.gold.task.metric.simple_parts[0].options
        metric = OfAnswers(
            family=family, words="", normalize=options.get("normalize"), tokens=options.get("tokens")
        )
        return self.credits(metric)[self.unit_of]

    def wrong(self) -> Flags:
        return self.credits_by_item("exact_match") < 1

    def outcomes(self, metric: Metric[Self]) -> Floats:
        return self.credits_by_item("exact_match" if metric.family == "exact_match" else "token_f1")

    def agreement(self) -> float:
        return float(self.credits_by_item("token_f1").mean())

    @cached_property
    def plain(self) -> list[Any]:
        return list(map(list, self.run[REFERENCES])) if REFERENCES in self.run else self.predicted.tolist()

    def baseline(self) -> Values:
        return Values({LABEL: np.full(len(self.gold), "", object)})


class RowsWithReferences(Rows):
    def read_gold(self, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        file = Rows("list").read_gold(document, layout, blind, log)
        if LABEL not in file.cells or not document.is_delimited("list"):
            return file
        return replace(file, cells={**file.cells, LABEL: list(map(_parsed_if_printed, file.cells[LABEL]))})


def _parsed_if_printed(cell: Cell) -> Cell:
    """Parse a table cell that holds a printed list, and wrap a printed record. Leave other cells alone."""
    if isinstance(cell, str) and _PRINTED_RECORD.match(cell):
        return Record({"text": cell})
    is_a_list = isinstance(cell, str) and _PRINTED_LIST.fullmatch(cell.strip())
    return tuple(lists.flat(cell) or ()) if is_a_list else cell


def _references(cell: Cell, joined_by: Joint) -> tuple[str, ...] | None:
    """Return a cell's references, or None if it holds something else. An empty list means no answer."""
    if joined_by and isinstance(cell, str):
        return tuple(cell.split(joined_by))
    parts = cell if isinstance(cell, tuple) else (cell,)
    if not all(map(is_single_value, parts)):
        return None
    return tuple(map(text_of, parts)) or ("",)


def _is_plain_text(cell: Cell) -> bool:
    """Return whether the cell is a string, and not a printed NaN, record or list of texts."""
    if not isinstance(cell, str) or cell in ("nan", "NaN"):
        return False
    if "{" not in cell and "[" not in cell:
        return True
    looks_printed = _PRINTED_RECORD.match(cell) or (cell.startswith("[") and _PRINTED_LIST.fullmatch(cell))
    return not looks_printed


class AnswerField(TextField):
    """The field for a gold whose references are plain text. An answer of any other type is an error."""

    def accepts(self, cell: Cell) -> bool:
        return _is_plain_text(cell)


@dataclass(frozen=True, kw_only=True)
class Text(Kind[AnswerPair]):
    name = "text"
    alignment = RowsWithReferences("value")
    is_open = True

    # The defaults for a metric that does not set the options `normalize` and `tokens`.
    usual_normalize: str = "none"
    usual_tokens: str = "spaces"
    has_plain_references: bool = True

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        return {LABEL: (AnswerField if self.has_plain_references else TextField)(spelling)}

    def metrics(self) -> Mapping[str, Metric[AnswerPair]]:
        return METRICS

    def pair(self, gold: Gold, run: Values) -> AnswerPair:
        return AnswerPair(gold, run, self.usual_normalize, self.usual_tokens)

    def drafted_metrics(self, gold: Gold) -> list[Any]:
        return [{"name": name, "normalize": "squad"} for name in METRICS]

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        return self if for_suite else replace(self, usual_normalize="squad")

    def scoring_keys(self) -> dict[str, Any]:
        return {} if self.usual_normalize == "none" else {"normalize": self.usual_normalize}

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        read = [_references(cell, task.gold_layout.joined_by) for cell in cells[LABEL]]
        if None in read:
            row = read.index(None)
            message = f"{found_at(cells[LABEL], items.lines, row)}, expected a text or a list of texts."
            log.add("unknown-label", message, int(items.lines[row]), read.count(None))
        references = [texts or ("",) for texts in read]
        # An item's label is its first reference that has a letter or digit, or else its first reference.
        labels = [max(texts, key=lambda text: any(map(str.isalnum, text))) for texts in references]
        parts = (part for cell in cells[LABEL] for part in (cell if isinstance(cell, tuple) else [cell]))
        task = task.having(
            usual_tokens=usual_tokens(chain.from_iterable(references)),
            has_plain_references=all(map(_is_plain_text, parts)),
        )
        return task, Values({LABEL: np.array(labels, object), REFERENCES: tuples(references)})

    def exported(self, gold: Gold, shown: list[str]) -> dict[str, list[Any]] | None:
        """Return the columns that transformers' run_qa.py reads, if the task is extractive QA."""
        if not {"question", "context"} <= set(shown):
            return None
        references = [()] * len(gold) if gold.values is None else gold.answers[REFERENCES].tolist()
        return squad.columns(gold.keys, gold.texts, references)
