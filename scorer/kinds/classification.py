"""A label for each row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

from scorer.align.items import Items
from scorer.align.labels import LabelCoder, Spelling
from scorer.align.values import Coder
from scorer.arrays import Floats, Values
from scorer.declared import SWITCH, key
from scorer.kinds import gold_labels
from scorer.kinds.class_tally import ClassTally
from scorer.kinds.labelled import OneLabel
from scorer.kinds.rows import Rows
from scorer.kinds.task import Gold, Task
from scorer.metrics import agreement, classes
from scorer.metrics.base import Metric
from scorer.metrics.counts import NO_ANSWER
from scorer.problems import Log

_METRICS: dict[str, Metric[ClassTally]] = {
    **classes.catalogue(),
    "accuracy": classes.accuracy(),
    **agreement.METRICS,
}


@dataclass(frozen=True, kw_only=True)
class Classification(OneLabel[ClassTally], Rows[ClassTally]):
    name = "classification"

    abstain: bool = key(SWITCH, False)

    def catalogue(self) -> Mapping[str, Metric[ClassTally]]:
        return _METRICS

    def usual_metrics(self) -> Sequence[Metric[ClassTally]]:
        names = ["macro_f1", "weighted_f1", "accuracy", *([] if self.positive is None else ["binary_f1"])]
        return [_METRICS[name] for name in names]

    def default_metric(self) -> Metric[ClassTally]:
        return _METRICS["macro_f1"]

    def gold_values(self, task: Task, items: Items, cells: Sequence[str], log: Log) -> tuple[Task, Values]:
        labels = self.labels or gold_labels.found_in(cells, log)
        coder = LabelCoder(labels, Spelling(), self.order())
        return task.having(labels=labels), gold_labels.coded(coder, task.label_map, cells, items.lines, log)

    def coder(self, task: Task, spelling: Spelling) -> Coder:
        return LabelCoder(self.labels, spelling, self.order(), self.abstain)

    def tally(self, gold: Gold, predicted: Values) -> ClassTally:
        return ClassTally(gold, predicted, self.labels, self.positive)

    def elements(self, items: Items, values: Values) -> list[str | None]:
        names = [*self.labels, None]
        return [names[code] for code in values.tolist()]

    def shown(self, gold: Gold, item: int, value: int) -> str:
        return self.labels[value] if value < len(self.labels) else NO_ANSWER

    def drafted(self, gold: Gold, for_suite: bool) -> Self:
        return replace(self, positive="1") if self.labels == ("0", "1") and not self.positive else self

    def values_help(self) -> str:
        return super().values_help() + (" An empty prediction counts as wrong." if self.abstain else "")

    def placeholders(self, chance: Floats) -> list[str]:
        return [self.labels[int(number * len(self.labels))] for number in chance.tolist()]
