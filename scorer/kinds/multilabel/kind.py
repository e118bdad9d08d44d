"""The multilabel kind. Each label is a yes or no of its own, and `accuracy` is of whole sets."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import ClassVar

import numpy as np

from scorer.align.items import Items
from scorer.align.labels import LabelCoder, Spelling
from scorer.align.values import Coder, tuples
from scorer.arrays import Floats, Values
from scorer.columns import reader
from scorer.columns.document import Document
from scorer.columns.layout import Form
from scorer.guess.clues import GoldClues
from scorer.kinds import gold_labels
from scorer.kinds.base import GoldFile
from scorer.kinds.breakdown import Breakdown, label_scores
from scorer.kinds.labelled import POINT, Labelled
from scorer.kinds.multilabel.coder import SetCoder, are_flags, flagged, parts_of
from scorer.kinds.multilabel.tally import SetTally
from scorer.kinds.rows import Rows
from scorer.kinds.task import Gold, Task
from scorer.metrics import classes
from scorer.metrics.base import Metric, by_name
from scorer.metrics.counts import NO_ANSWER
from scorer.metrics.overlap import Overlap
from scorer.problems import Log, Refusal

_METRICS: dict[str, Metric[SetTally]] = {
    **classes.catalogue(counts_no_answer=True),
    **by_name(
        Overlap(family="samples_f1", words="samples F1", way="dice"),
        Overlap(family="jaccard", words="Jaccard", way="jaccard"),
        Overlap(family="accuracy", words="accuracy", way="equal"),
    ),
}
_TRIED = 100  # of the rarest labels


@dataclass(frozen=True, kw_only=True)
class Multilabel(Labelled[SetTally], Rows[SetTally]):
    name = "multilabel"
    form: ClassVar[Form] = "list"
    baseline_name = "always predicting the commonest set of labels"

    def catalogue(self) -> Mapping[str, Metric[SetTally]]:
        return _METRICS

    def usual_metrics(self) -> Sequence[Metric[SetTally]]:
        return [
            _METRICS[name]
            for name in ("macro_f1", "micro_f1", "weighted_f1", "samples_f1", "jaccard", "accuracy")
        ]

    def default_metric(self) -> Metric[SetTally]:
        return _METRICS["macro_f1"]

    def blanks_are_values(self) -> bool:
        return True

    def gold_file(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile:
        file = super().gold_file(document, task, clues, log)
        if self.labels or not isinstance(file.layout.label, tuple):
            return file
        sheet = reader.sheet_of(document, file.layout, self.form)
        names = tuple((sheet.names or ())[reader.place_of(column, sheet)] for column in file.layout.label)
        return replace(file, keys={"labels": names, "numbered": True})

    def gold_values(self, task: Task, items: Items, cells: Sequence[str], log: Log) -> tuple[Task, Values]:
        kind, parts = self, {cell: parts_of(cell, self.labels.__contains__) for cell in dict.fromkeys(cells)}
        if are_flags(list(parts.values())):
            width = len(parts[cells[0]])
            kind = replace(self, labels=self.labels or tuple(map(str, range(width))), numbered=True)
            if len(kind.labels) != width:
                raise Refusal(
                    "broken-gold",
                    f"The gold has {width} zeros and ones an item, for {len(kind.labels)} labels.",
                )
            parts = {cell: flagged(row, kind.labels) for cell, row in parts.items()}
        flat, sizes = [part for cell in cells for part in parts[cell]], [len(parts[cell]) for cell in cells]
        labels = kind.labels or gold_labels.found_in(flat, log)
        if not labels:
            raise Refusal("missing-value", "No item has a label.")
        coder = LabelCoder(labels, Spelling(), kind.order())
        codes = gold_labels.coded(coder, task.label_map, flat, np.repeat(items.lines, sizes), log).tolist()
        sets = [tuple(sorted(set(codes[a:b]))) for a, b in pairwise([0, *np.cumsum(sizes).tolist()])]
        return task.having(labels=labels, numbered=kind.numbered), tuples(sets)

    def coder(self, task: Task, spelling: Spelling) -> Coder:
        return SetCoder(self.labels, spelling, self.order())

    def tally(self, gold: Gold, predicted: Values) -> SetTally:
        return SetTally(gold, predicted, self.labels, self.positive)

    def elements(self, items: Items, values: Values) -> list[set[str | None]]:
        names = [*self.labels, None]
        return [{names[code] for code in codes} for codes in values]

    def baseline(self, gold: Gold) -> Values:
        return tuples([Counter(gold.truth.tolist()).most_common(1)[0][0]] * len(gold))

    def rare_labels(self, gold: Gold) -> dict[str, int]:
        """Takes one label from one item of otherwise perfect predictions."""
        counts, perfect, rare = (
            Counter(code for codes in gold.truth for code in codes),
            self.tally(gold, gold.truth),
            {},
        )
        for code in [code for code, count in counts.most_common()[:0:-1] if count < 1 / POINT][:_TRIED]:
            spoilt, item = (
                gold.truth.copy(),
                next(row for row, codes in enumerate(gold.truth) if code in codes),
            )
            spoilt[item] = tuple(other for other in spoilt[item] if other != code)
            if (
                abs(perfect.score(gold.task.metric) - self.tally(gold, spoilt).score(gold.task.metric))
                >= POINT
            ):
                rare[self.labels[code]] = counts[code]
        return rare

    def breakdown(self, tallies: Sequence[SetTally], reveal: bool) -> Breakdown:
        return Breakdown(label_scores([tally.classes for tally in tallies]))

    def shown(self, gold: Gold, item: int, value: tuple[int, ...]) -> str:
        return ", ".join(self.labels[code] if code < len(self.labels) else NO_ANSWER for code in value)

    def values_help(self) -> str:
        return f"A prediction is a JSON list of any number of labels. {super().values_help()}"

    def placeholders(self, chance: Floats) -> list[str]:
        picks = (chance * len(self.labels) ** 2).astype(int).tolist()
        sets = (sorted({pick // len(self.labels), pick % len(self.labels)}) for pick in picks)
        return [json.dumps([self.labels[code] for code in codes], ensure_ascii=False) for codes in sets]
