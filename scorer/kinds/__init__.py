"""All that differs between tagging, classification and regression, one class for each."""

from scorer.kinds.base import Kind
from scorer.kinds.classification import Classification
from scorer.kinds.regression import Regression
from scorer.kinds.tagging import Tagging
from scorer.metrics.base import Metric
from scorer.task import Task

KINDS: dict[str, Kind] = {
    "tagging": Tagging(),
    "classification": Classification(),
    "regression": Regression(),
}


def official_metric(task: Task) -> Metric:
    return KINDS[task.kind].metrics[task.metric]
