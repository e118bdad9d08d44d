"""A label for each row."""

from collections.abc import Mapping

from scorer.kinds.labelled import Labelled, gold_codes
from scorer.kinds.tabular import Tabular, text_of
from scorer.metrics import classification
from scorer.metrics.base import Metric
from scorer.problems import Log
from scorer.task import Floats, Gold, Ints, Task, Values


class Classification(Labelled, Tabular):
    metrics = classification.METRICS
    default_metric = "macro_f1"
    settings = frozenset(["labels", "abstain", "positive", "numbered", "inputs"])

    def gold_values(self, task: Task, cells: list[str], lines: Ints, log: Log) -> tuple[Task, Values]:
        return gold_codes(task, cells, lines, log)

    def tally(self, gold: Gold, predicted: Values) -> classification.Tally:
        return classification.Tally(gold, predicted)

    def metrics_of(self, task: Task) -> Mapping[str, Metric]:
        return {
            name: m for name, m in self.metrics.items() if name != "binary_f1" or task.positive is not None
        }

    def reference_scores(self, gold: Gold, predicted: Values) -> dict[str, float]:
        from scorer.metrics import reference

        return reference.classification(gold, predicted)

    def example(self, gold: Gold, item: int) -> tuple[str, str]:
        return gold.keys[item], text_of(gold, item)

    def placeholders(self, task: Task, chance: Floats) -> list[str]:
        return [task.labels[int(number * len(task.labels))] for number in chance.tolist()]
