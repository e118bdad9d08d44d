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
    team: str  # the name in its path
    name: str  # to show
    run: str | None = None  # None for a mean
    step: int | None = None
    setting: str | None = None  # the one that was best on the dev set
    dev_score: float | None = None
    affiliation: str | None = None
    track: str | None = None
    baseline: bool = False
    late: bool = False
    contrastive: bool = False  # another run than the one that counts for its team
    metric: str  # its name, or "mean" for a group
    lower_is_better: bool
    status: Status
    score: float | None
    std: float | None = None
    ci: Interval | None
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    tied_with_best: bool = False  # its range includes 1
    scores: tuple[float, ...] = ()  # of its runs
    metrics: Mapping[str, float | None] = field(default_factory=dict)  # those of the task's `report`
    contests_the_lead: bool = field(default=False, metadata=INTERNAL, repr=False)  # by the plain test
    is_close_by_seeds: bool = field(default=False, metadata=INTERNAL, repr=False)  # and not by its score
    # The p against each of the leading teams, for as many as a page has room for.
    p_values: tuple[float, ...] = field(default=(), metadata=INTERNAL, repr=False)
    # For the leader, the p against the runner-up if seeds count too. None where neither has several.
    p_with_seeds: float | None = field(default=None, metadata=INTERNAL, repr=False)
    report: str = field(default="", metadata=INTERNAL, repr=False)
    is_one_of_several: bool = field(default=False, metadata=INTERNAL, repr=False)  # rows of its team's runs

    @property
    def is_only_shown(self) -> bool:
        """Whether it gets no rank, whatever its score."""
        return self.baseline or self.late or self.contrastive

    @property
    def title(self) -> str:
        """The words that tell it from the other rows of its table."""
        run = f", run {self.run}" if self.is_one_of_several else ""
        return f"{self.name}{run}{'' if self.step is None else f', step {self.step}'}"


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
    before: Placing | None  # None where it had no row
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
    pages: tuple[str, ...]  # all reports, of which a team has one for each step
    withdrawn: int = 0  # teams that handed something in, and are left out
    references: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # by task, best first
    since: Since | None = None
    absent: tuple[str, ...] = field(default=(), metadata=INTERNAL)  # listed teams with no upload, by name
    about_tasks: Mapping[str, About] = field(metadata=INTERNAL, repr=False)
    about_groups: Mapping[str, About] = field(metadata=INTERNAL, repr=False)

    def _summary(self) -> Iterable[str]:
        return [counted(len(self.teams), "team"), counted(len(self.tasks), "task")]

    def _columns(self) -> tuple[str, ...]:
        team = "team", "team_name", "affiliation", "track", "baseline", "run", "step"
        figures = "score", "std", "ci_low", "ci_high"
        rows = [row for own in self.tasks.values() for row in own]
        reported = dict.fromkeys(name for row in rows for name in row.metrics)
        marks = [mark for mark in ("late", "contrastive") if any(getattr(row, mark) for row in rows)]
        choice = CHOICE if any(row.setting for row in rows) else ()
        ranks = "rank", "rank_low", "rank_high"
        return (
            "type",
            "name",
            *ranks,
            *team,
            *marks,
            *choice,
            *figures,
            *reported,
            "status",
            "metric",
            "lower_is_better",
        )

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
    digits: int | None = None  # after the point; three, or one in percent
    percent: bool = False
    published: bool = True
    order: tuple[str, ...] = ()  # of the systems; without it the best come first

    def __post_init__(self) -> None:
        require("digits", self.digits, Integral | None, "a whole number")
        if not 0 <= (self.digits or 0) <= _MOST_DIGITS:
            raise ScorerError(f"The number of digits must be from 0 to {_MOST_DIGITS}.")


@dataclass(frozen=True, kw_only=True, repr=False)
class ResultsTable(Leaderboard):
    """A leaderboard with the choices that turn it into a paper's table."""

    look: Look = field(metadata=INTERNAL)
