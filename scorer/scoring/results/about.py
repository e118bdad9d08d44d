"""What reports and tests need beside the JSON. These fields are no part of the public interface."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scorer.kinds.base import Task
from scorer.metrics.ranking import Ranking
from scorer.stats.inference import Estimate, Interval

POLICIES = {
    "best": "The score is the best run's, picked on the test set, so it is too high by its luck.",
    "primary": "The score is the primary run's.",
    "each": "Each run is a system of its own.",
}


def joined(words: Sequence[str]) -> str:
    """Return the words as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


@dataclass(frozen=True)
class About:
    """A task or a group, in plain values."""

    measure: str  # the official metric's title, or the metrics that a group is the mean of
    bounds: Interval
    lower_is_better: bool
    members: tuple[str, ...] = ()  # of a group
    of_entities: bool = False
    titles: Mapping[str, str] = field(default_factory=dict)  # of all its metrics, by name
    usual: tuple[str, ...] = ()  # the other metrics that the quick check shows
    beside: Mapping[str, str] = field(default_factory=dict)  # the metrics to show too, and their headings
    beside_note: str = ""
    reported: Mapping[str, About] = field(default_factory=dict)  # the metrics of the task's `report`, by name
    description: str = ""
    heading: tuple[str, ...] = ()
    note: str = ""
    policy: str = ""  # what its runs come to, unless that is their mean
    references: Mapping[str, float] = field(default_factory=dict)  # published scores, best first

    @property
    def direction(self) -> str:
        return "lower is better" if self.lower_is_better else "higher is better"

    @property
    def caption(self) -> str:
        """The measure, with its direction where that is not the usual one."""
        return f"{self.measure}, {self.direction}" if self.lower_is_better else self.measure

    def best_first(self, scores: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
        return sorted(scores, key=lambda pair: pair[1], reverse=not self.lower_is_better)

    @classmethod
    def task(cls, task: Task) -> About:
        companion = task.kind.companion(task.metric)
        usual = task.kind.quick_metrics()
        usual = [name for name in usual if isinstance(task.metrics[name], Ranking) == task.ranks_items]
        shown = {one.family for one in (task.metric, *task.report) if one.options.keys() == {"normalize"}}
        others = [*(one.name for one in task.report), *(name for name in usual if name not in shown)]
        about = cls(
            task.metric.title,
            task.metric.bounds,
            task.metric.lower_is_better,
            of_entities=task.metric.of_entities,
            titles={name: metric.title for name, metric in task.metrics.items()},
            usual=tuple(name for name in dict.fromkeys(others) if name != task.metric.name),
            beside=({companion[0]: companion[1]} if companion else {})
            | {m.name: m.title for m in task.report},
            reported={one.name: cls(one.title, one.bounds, one.lower_is_better) for one in task.report},
            beside_note=companion[2] if companion else "",
            description=task.description,
            heading=task.heading,
            note=task.note,
            policy=POLICIES.get(task.combine or "", ""),
        )
        return replace(about, references=dict(about.best_first(task.references.items())))

    @classmethod
    def group(cls, members: tuple[str, ...], tasks: Sequence[About]) -> About:
        lows, highs = zip(*(task.bounds for task in tasks), strict=True)
        bounds = sum(lows) / len(lows), sum(highs) / len(highs)
        measures = list(dict.fromkeys(task.measure for task in tasks))
        measure = f"mean of {joined(measures)}" if measures[1:] else f"mean {measures[0]}"
        words = f"The unweighted mean of the scores on {joined(members)}."
        if len(members) == 1:
            measure = measures[0]
            words = f"The score on {members[0]}, which is its only task."
        return cls(measure, bounds, tasks[0].lower_is_better, members, description=words)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What comparing one score with others takes."""

    estimate: Estimate | None = None
    digests: tuple[str, ...] = ()  # of its runs
    reported: Mapping[str, Estimate | None] = field(default_factory=dict)  # by metric
    slices: Mapping[str, Estimate | None] = field(default_factory=dict)
    is_sliced: bool = False  # as --slice-by asks
    with_seeds: Estimate | None = None  # on a leaderboard, whose `estimate` covers the test items alone

    @classmethod
    def of(cls, estimate: Estimate | None, on_a_board: bool) -> Evidence:
        return (
            cls(estimate.without_seeds(), with_seeds=estimate) if estimate and on_a_board else cls(estimate)
        )
