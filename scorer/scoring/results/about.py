"""What reports and tests need beside the JSON. These fields are no part of the public interface."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from scorer.kinds.task import Task
from scorer.scoring.stats.inference import Estimate, Interval

POLICIES = {
    "best": "The score is the best run's, picked on the test set, so it is too high by its luck.",
    "primary": "The score is the primary run's.",
    "each": "Each run is a system of its own.",
}


@dataclass(frozen=True)
class About:
    """A task or a group, in plain values."""

    measure: str  # the official metric's title, or what a group is the mean of
    bounds: Interval
    lower_is_better: bool
    members: tuple[str, ...] = ()  # of a group
    of_entities: bool = False
    titles: Mapping[str, str] = field(default_factory=dict)  # of all its metrics, by name
    beside: Mapping[str, str] = field(default_factory=dict)  # the metrics to show too, and their headings
    beside_note: str = ""
    description: str = ""
    note: str = ""
    policy: str = ""  # what its runs come to, unless that is their mean
    references: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def task(cls, task: Task) -> About:
        companion = task.kind.companion(task.metric)
        return cls(
            task.metric.title,
            task.metric.bounds,
            task.metric.lower_is_better,
            of_entities=task.metric.of_entities,
            titles={name: metric.title for name, metric in task.metrics.items()},
            beside=({companion[0]: companion[1]} if companion else {})
            | {m.name: m.title for m in task.report},
            beside_note=companion[2] if companion else "",
            description=task.description,
            note=task.note,
            policy=POLICIES.get(task.combine, ""),
            references=task.references,
        )

    @classmethod
    def group(cls, members: tuple[str, ...], tasks: Sequence[About]) -> About:
        lows, highs = zip(*(task.bounds for task in tasks), strict=True)
        bounds = sum(lows) / len(lows), sum(highs) / len(highs)
        return cls(f"mean of {', '.join(members)}", bounds, tasks[0].lower_is_better, members)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What comparing one score with others takes."""

    estimate: Estimate | None = None
    digests: tuple[str, ...] = ()  # of its runs
    shares: Mapping[str, float] = field(default_factory=dict)  # each label's part of the score
