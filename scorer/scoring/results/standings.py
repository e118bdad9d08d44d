"""The leaderboard of many teams."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from scorer.base.problems import INTERNAL, Problem, ScorerError, Status, counted, require
from scorer.scoring.results.about import About
from scorer.scoring.results.base import CHOICE, Tabular, ends
from scorer.stats.inference import Interval

_MOST_DIGITS = 15


@dataclass(frozen=True, kw_only=True)
class Standing:
    team: str  # the team's name in its path
    name: str  # the display name
    run: str | None = None  # None for a mean
    step: int | None = None
    setting: str | None = None  # in a sweep, the setting that was best on the dev set
    dev_score: float | None = None
    affiliation: str | None = None
    track: str | None = None
    baseline: bool = False
    late: bool = False
    contrastive: bool = False  # this is not the run that counts for the team
    metric: str  # the metric's name, or "mean" for a group
    lower_is_better: bool
    status: Status
    score: float | None
    std: float | None = None
    ci: Interval | None
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    tied_with_best: bool = False  # the rank range includes 1
    scores: tuple[float, ...] = ()  # each run's score
    metrics: Mapping[str, float | None] = field(default_factory=dict)  # the metrics of the task's `report`
    # The uncorrected test does not put this row behind the leader.
    contests_the_lead: bool = field(default=False, metadata=INTERNAL, repr=False)
    # Only the variance between seeds keeps this row from being clearly behind the leader.
    is_close_by_seeds: bool = field(default=False, metadata=INTERNAL, repr=False)
    # The p-value against each of the leading rows, for as many as fit on a page.
    p_values: tuple[float, ...] = field(default=(), metadata=INTERNAL, repr=False)
    # The leader's p-value against the runner-up, counting the seeds' variance. None if neither has seeds.
    p_with_seeds: float | None = field(default=None, metadata=INTERNAL, repr=False)
    report: str = field(default="", metadata=INTERNAL, repr=False)
    # The team has rows for several runs, so the title names the run.
    is_one_of_several: bool = field(default=False, metadata=INTERNAL, repr=False)

    @property
    def is_unranked(self) -> bool:
        """Whether the row gets no rank, whatever its score."""
        return self.baseline or self.late or self.contrastive

    @property
    def title(self) -> str:
        """The name, with the run and step that distinguish this row from the team's other rows."""
        run = f", run {self.run}" if self.is_one_of_several else ""
        step = "" if self.step is None else f", step {self.step}"
        return f"{self.name}{run}{step}"


@dataclass(frozen=True)
class Team:
    ok: bool
    report: str  # the path of its page, from the leaderboard's folder
    problems: tuple[Problem, ...]  # its errors and warnings
    name: str
    affiliation: str | None = None
    track: str | None = None
    baseline: bool = False
    late: bool = False


@dataclass(frozen=True)
class Placing:
    score: float | None
    rank: int | None
    status: str


@dataclass(frozen=True)
class Move:
    type: str  # "task" or "group"
    name: str
    team: str
    run: str | None
    step: int | None
    before: Placing | None  # None if the earlier leaderboard has no such row
    now: Placing | None


@dataclass(frozen=True)
class Since:
    signature: str  # of the earlier leaderboard
    gold_changed: bool
    moves: tuple[Move, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Leaderboard(Tabular):
    tasks: Mapping[str, tuple[Standing, ...]]
    groups: Mapping[str, tuple[Standing, ...]]
    teams: Mapping[str, Team]
    pages: tuple[str, ...]  # the paths of all reports; a team has one for each step
    withdrawn: int = 0  # how many teams handed something in and then withdrew
    references: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # published scores by task
    since: Since | None = None
    absent: tuple[str, ...] = field(default=(), metadata=INTERNAL)  # teams in the roster with no upload
    about_tasks: Mapping[str, About] = field(metadata=INTERNAL, repr=False)
    about_groups: Mapping[str, About] = field(metadata=INTERNAL, repr=False)

    def _summary(self) -> Iterable[str]:
        return [counted(len(self.teams), "team"), counted(len(self.tasks), "task")]

    def _columns(self) -> tuple[str, ...]:
        team = "team", "team_name", "affiliation", "track", "baseline", "run", "step"
        figures = "score", "std", "ci_low", "ci_high"
        rows = [row for standings in self.tasks.values() for row in standings]
        reported = dict.fromkeys(name for row in rows for name in row.metrics)
        marks = [mark for mark in ("late", "contrastive") if any(getattr(row, mark) for row in rows)]
        choice = CHOICE if any(row.setting for row in rows) else ()
        ranks = "rank", "rank_low", "rank_high"
        last = "status", "metric", "lower_is_better"
        return "type", "name", *ranks, *team, *marks, *choice, *figures, *reported, *last

    def _records(self) -> Iterable[dict[str, Any]]:
        for kind, boards in (("task", self.tasks), ("group", self.groups)):
            for name, rows in boards.items():
                for row in rows:
                    yield (
                        vars(row)
                        | dict(row.metrics)
                        | ends("ci", row.ci)
                        | ends("rank", row.rank_range)
                        | {"type": kind, "name": name, "team_name": row.name}
                    )
        listed = {row.team for rows in self.tasks.values() for row in rows}
        yield from (
            vars(entry)
            | {"type": "team", "name": None, "team": team, "team_name": entry.name, "status": "invalid"}
            for team, entry in self.teams.items()
            if team not in listed
        )
        for name, published in self.references.items():
            for system, score in published.items():
                yield {"type": "published", "name": name, "team_name": system, "score": score}


@dataclass(frozen=True)
class Look:
    digits: int | None = None  # decimal places; by default three, or one for percentages
    percent: bool = False
    published: bool = True
    order: tuple[str, ...] = ()  # the order of the systems; if it is empty, the best come first

    def __post_init__(self) -> None:
        require("digits", self.digits, Integral | None, "a whole number")
        if not 0 <= (self.digits or 0) <= _MOST_DIGITS:
            raise ScorerError(f"The number of digits must be from 0 to {_MOST_DIGITS}.")


@dataclass(frozen=True, kw_only=True, repr=False)
class ResultsTable(Leaderboard):
    """A leaderboard with the choices that turn it into a paper's table."""

    look: Look = field(metadata=INTERNAL)
