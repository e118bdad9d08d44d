"""What reports and significance tests need besides the JSON. None of it is in the public interface."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scorer.kinds.base import Task
from scorer.metrics.ranking import Ranking
from scorer.stats.inference import Estimate, Interval

POLICIES = {
    "best": "The score is the best run's, picked on the test set, so it is optimistic.",
    "primary": "The score is the primary run's.",
    "each": "Each run is a system of its own.",
}


def joined(words: Sequence[str]) -> str:
    """Return the words as in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _quick_check_metrics(task: Task) -> tuple[str, ...]:
    """Return the names of the metrics that the quick check shows besides the official one."""
    # A metric that is shown with the option `normalize` stands in for its plain form.
    replaced = {
        metric.family for metric in (task.metric, *task.report) if metric.options.keys() == {"normalize"}
    }
    names = [metric.name for metric in task.report]
    for name in task.kind.quick_metrics():
        if isinstance(task.metrics[name], Ranking) == task.ranks_items and name not in replaced:
            names.append(name)
    return tuple(name for name in dict.fromkeys(names) if name != task.metric.name)


@dataclass(frozen=True)
class About:
    """What reports say about a task or a group, as plain values."""

    measure: str  # the official metric's title, or the metrics that a group is the mean of
    bounds: Interval
    lower_is_better: bool
    members: tuple[str, ...] = ()  # a group's tasks
    of_entities: bool = False
    titles: Mapping[str, str] = field(default_factory=dict)  # each metric's title, by its name
    usual: tuple[str, ...] = ()  # the other metrics that the quick check shows
    beside: Mapping[str, str] = field(default_factory=dict)  # further metrics to show, with their headings
    beside_note: str = ""
    reported: Mapping[str, About] = field(default_factory=dict)  # the metrics of the task's `report`, by name
    description: str = ""
    heading: tuple[str, ...] = ()
    note: str = ""
    policy: str = ""  # a sentence on how the runs give the score, unless they are averaged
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
        beside = {}
        beside_note = ""
        if companion := task.kind.companion(task.metric):
            name, heading, beside_note = companion
            beside[name] = heading
        about = cls(
            task.metric.title,
            task.metric.bounds,
            task.metric.lower_is_better,
            of_entities=task.metric.of_entities,
            titles={name: metric.title for name, metric in task.metrics.items()},
            usual=_quick_check_metrics(task),
            beside=beside | {metric.name: metric.title for metric in task.report},
            reported={
                metric.name: cls(metric.title, metric.bounds, metric.lower_is_better)
                for metric in task.report
            },
            beside_note=beside_note,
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
        measure = f"mean of {joined(measures)}" if len(measures) > 1 else f"mean {measures[0]}"
        description = f"The unweighted mean of the scores on {joined(members)}."
        if len(members) == 1:
            measure = measures[0]
            description = f"The score on {members[0]}, which is its only task."
        return cls(measure, bounds, tasks[0].lower_is_better, members, description=description)


@dataclass(frozen=True, eq=False)
class Evidence:
    """What is needed to compare one score with others."""

    estimate: Estimate | None = None
    digests: tuple[str, ...] = ()  # a hash of each run's predictions
    reported: Mapping[str, Estimate | None] = field(default_factory=dict)  # for the metrics of `report`
    slices: Mapping[str, Estimate | None] = field(default_factory=dict)
    is_sliced: bool = False  # the slices are those of --slice-by
    with_seeds: Estimate | None = None  # set on a leaderboard, where `estimate` covers the test items alone

    @classmethod
    def of(cls, estimate: Estimate | None, for_leaderboard: bool) -> Evidence:
        if estimate and for_leaderboard:
            return cls(estimate.without_seeds(), with_seeds=estimate)
        return cls(estimate)
