"""The spans kind."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from scorer.align.items import Items
from scorer.align.labels import LabelCoder, Spelling
from scorer.align.values import Aligned, Coder, tuples
from scorer.arrays import Floats, Ints, Values
from scorer.columns import delimited, reader, writing
from scorer.columns.document import Document
from scorer.columns.layout import Form, Layout
from scorer.columns.roles import name_words
from scorer.columns.sheet import is_prose
from scorer.declared import LABELS, SWITCH, key
from scorer.guess.clues import GoldClues
from scorer.kinds import gold_labels
from scorer.kinds.base import GoldFile
from scorer.kinds.breakdown import Breakdown, Example, Mark, with_entities
from scorer.kinds.mistakes import Mistake
from scorer.kinds.rows import Rows
from scorer.kinds.spans.coder import UNTYPED, SpanCoder, packed, parsed
from scorer.kinds.spans.tally import SpanTally
from scorer.kinds.task import Gold, Task
from scorer.metrics import entities
from scorer.metrics.base import Known, Metric, by_name
from scorer.metrics.counts import NO_ANSWER
from scorer.metrics.overlap import Overlap
from scorer.problems import Log, quoted

_METRICS: dict[str, Metric[SpanTally]] = {
    **entities.catalogue(),
    **by_name(
        Overlap(family="char_f1", words="character F1", way="dice"),
        Overlap(family="char_iou", words="character IoU", way="jaccard"),
    ),
}
_AROUND = 120  # characters of an example, on each side
_OFFSETS = "Offsets count code points from 0, and an end is exclusive."


def _check_ends(task: Task, items: Items, values: Values, lines: Ints, log: Log) -> None:
    if items.text_name is None or not task.check_text:
        return
    texts = items.texts[items.text_name]
    beyond = [row for row, spans in enumerate(values) for span in spans if span[1] > len(texts[row])]
    if beyond:
        end, row = max(span[1] for span in values[beyond[0]]), beyond[0]
        message = (
            f"A span of item {quoted(items.keys[row])} ends at {end:,}, "
            f"but its text has {len(texts[row]):,} characters."
        )
        log.add(
            "invalid-span",
            f"{message} {_OFFSETS} --set check_text=false scores it as it is.",
            int(lines[row]),
            len(beyond),
        )


@dataclass(frozen=True, kw_only=True)
class Spans(Rows[SpanTally]):
    name = "spans"
    form: ClassVar[Form] = "list"
    baseline_name = "predicting no spans"

    labels: tuple[str, ...] = key(LABELS, ())  # the types; none where spans have none
    numbered: bool = key(SWITCH, False)

    @property
    def _types(self) -> tuple[str, ...]:
        return self.labels or (UNTYPED,)

    def catalogue(self) -> Mapping[str, Metric[SpanTally]]:
        return _METRICS

    def usual_metrics(self) -> Sequence[Metric[SpanTally]]:
        return [_METRICS[name] for name in ("entity_macro_f1", "entity_micro_f1", "char_f1", "char_iou")]

    def default_metric(self) -> Metric[SpanTally]:
        return _METRICS["entity_micro_f1" if self.labels else "char_f1"]

    def known(self) -> Known:
        return Known(self.labels, self.labels)

    def gold_file(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile:
        """With the text that the offsets count in, to the character."""
        file = super().gold_file(document, task, clues, log)
        items, layout = file.items, file.layout
        if layout.text is None:
            named = [name for name in items.texts if name_words(name) == ["text"]]
            prose = named or [name for name, cells in items.texts.items() if is_prose(cells)]
            items = replace(items, text_name=prose[0] if len(prose) == 1 else None)
        if items.text_name is None or not document.is_delimited(self.form):
            return replace(file, items=items)
        sheet, cells = reader.sheet_of(document, layout, self.form), items.texts[items.text_name]
        exact = delimited.verbatim(document, layout, sheet, sheet.columns.index(cells))
        return replace(file, items=replace(items, texts={**items.texts, items.text_name: exact}))

    def gold_values(self, task: Task, items: Items, cells: Sequence[str], log: Log) -> tuple[Task, Values]:
        rows = parsed(cells, items.lines, False, log)
        names = [span.type or "" for row in rows for span in row]
        labels = self.labels or (gold_labels.found_in(names, log) if any(names) else ())
        codes = [0] * len(names)
        if any(names) or len(labels) > 1:
            coder = LabelCoder(labels, Spelling(), labels if self.numbered else ())
            codes = gold_labels.coded(
                coder, task.label_map, names, np.repeat(items.lines, list(map(len, rows))), log
            ).tolist()
        values = packed(rows, codes)
        _check_ends(task, items, values, items.lines, log)
        return task.having(labels=labels), values

    def coder(self, task: Task, spelling: Spelling) -> Coder:
        return SpanCoder(self.labels, spelling, self.labels if self.numbered else (), task.metric.of_types)

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        _check_ends(task, items, run.values, run.lines, log)

    def tally(self, gold: Gold, predicted: Values) -> SpanTally:
        return SpanTally(gold, predicted, self._types)

    def elements(self, items: Items, values: Values) -> list[list[tuple[int, int, str | None]]]:
        names = [*self.labels, None]
        return [[(start, end, names[code]) for start, end, code in spans] for spans in values]

    def baseline(self, gold: Gold) -> Values:
        return tuples([()] * len(gold))

    def breakdown(self, tallies: Sequence[SpanTally], reveal: bool) -> Breakdown:
        return with_entities(Breakdown(), tallies)

    def shown(self, gold: Gold, item: int, value: tuple[tuple[int, int, int], ...]) -> str:
        text, types = gold.texts[gold.text_name][item] if gold.text_name else "", [*self.labels, NO_ANSWER]
        parts = (
            [f"{a}–{b}", text[a:b][:_AROUND], f"({types[t]})" if self.labels else ""] for a, b, t in value
        )
        return "; ".join(" ".join(filter(None, words)) for words in parts)

    def example(self, gold: Gold, mistake: Mistake) -> Example:
        text = gold.texts[gold.text_name][mistake.item] if gold.text_name else ""
        marks = [
            Mark(s.first, min(s.last + 1, len(text)), side, s.label)
            for side, s in mistake.stretches
            if s.first < len(text)
        ]
        start = max(min((mark.start for mark in marks), default=0) - _AROUND, 0)
        end = max((mark.end for mark in marks), default=0) + _AROUND
        marks = [replace(mark, start=mark.start - start, end=mark.end - start) for mark in marks]
        return replace(super().example(gold, mistake), text=text[start:end], marks=marks)

    def values_help(self) -> str:
        span, types = (
            ("[start, end, type]", f" Types: {', '.join(self.labels)}.")
            if self.labels
            else ("[start, end]", "")
        )
        return f"A prediction is a JSON list of {span}, or []. {_OFFSETS}{types}"

    def placeholders(self, chance: Floats) -> list[str]:
        """No span, or the first character."""
        choices = (
            ["[]", *(json.dumps([[0, 1, name]], ensure_ascii=False) for name in self.labels)]
            if self.labels
            else ["[]", "[[0, 1]]"]
        )
        return [choices[int(number * len(choices))] for number in chance.tolist()]

    @property
    def pack_suffix(self) -> str:
        """JSON keeps every space and line end of a text, on which its offsets depend."""
        return ".jsonl"

    def write(self, items: Items, predictions: list[str] | None, layout: Layout) -> str:
        if predictions is None:
            texts = {name: cells for name, cells in items.texts.items() if name != items.text_name}
            texts |= {"text": items.texts[items.text_name]} if items.text_name else {}
            return writing.json_lines(
                {"id": items.keys, **({"slice": items.slice_names} if items.slices else {}), **texts}
            )
        if items.text_name:
            predictions = [
                spans if text else "[]"
                for spans, text in zip(predictions, items.texts[items.text_name], strict=True)
            ]
        return super().write(items, predictions, layout)
