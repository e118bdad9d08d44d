"""The comparison of two submissions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from scorer.base.problems import INTERNAL, Status
from scorer.scoring.results.about import About
from scorer.scoring.results.base import Tabular, ends
from scorer.scoring.results.scores import Result
from scorer.stats.inference import Interval


@dataclass(frozen=True, kw_only=True)
class Difference:
    """`delta` is a − b. `better` is set only where the difference is significant."""

    status: Status
    a: float | None
    b: float | None
    delta: float | None = None
    ci: Interval | None = None
    p: float | None = None
    better: Literal["a", "b"] | None = None
    verdict: str
    equivalent: bool | None = None  # this field and the next three are set only with a margin
    p_equivalent: float | None = None
    no_worse: bool | None = None  # whether A is no worse than B
    p_no_worse: float | None = None  # for the claim that the system ahead is no worse
    size: int | None = None  # set only for a slice
    seed_share: float | None = None  # the part of delta's variance that comes from the seeds
    # Each label's share of delta, the largest first. They add up to delta.
    labels: Mapping[str, float] = field(default_factory=dict)
    metrics: Mapping[str, Difference] = field(default_factory=dict)  # for the metrics of the task's `report`
    slices: Mapping[str, Difference] = field(default_factory=dict)
    metric: str  # the metric's name, or "mean" for a group
    lower_is_better: bool
    about: About = field(metadata=INTERNAL, repr=False)


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Tabular):
    a: str
    b: str
    margin: float | None = None
    tasks: Mapping[str, Difference]
    groups: Mapping[str, Difference]
    not_compared: tuple[str, ...]
    sides: tuple[Result, Result] = field(metadata=INTERNAL, repr=False)

    def _summary(self) -> Iterable[str]:
        return (f"{name} {task.verdict}" for name, task in self.tasks.items())

    def _columns(self) -> tuple[str, ...]:
        figures = "a", "b", "delta", "ci_low", "ci_high", "p"
        sliced = ["slice"] if any(task.slices for task in self.tasks.values()) else []
        within = [] if self.margin is None else ["equivalent", "p_equivalent", "no_worse"]
        return "type", "name", *sliced, "metric", "lower_is_better", *figures, *within, "verdict", "status"

    def _records(self) -> Iterable[dict[str, Any]]:
        for kind, differences in (("task", self.tasks), ("group", self.groups)):
            for name, official in differences.items():
                rows = [
                    (kind, None, official),
                    *(("metric", None, difference) for difference in official.metrics.values()),
                    *(("slice", title, difference) for title, difference in official.slices.items()),
                ]
                for row_type, title, difference in rows:
                    yield (
                        vars(difference)
                        | ends("ci", difference.ci)
                        | {"type": row_type, "name": name, "slice": title}
                    )
