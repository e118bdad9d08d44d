"""The leaderboard of many teams."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from scorer.problems import Problem, Status
from scorer.scoring.results.about import About
from scorer.scoring.results.base import INTERNAL, Table, ends
from scorer.scoring.stats.inference import Interval


@dataclass(frozen=True, kw_only=True)
class Standing:
    team: str
    status: Status
    score: float | None
    std: float | None = None
    ci: Interval | None
    rank: int | None = None
    rank_range: tuple[int, int] | None = None
    tied_with_best: bool = False  # the first, or not significantly behind it
    scores: tuple[float, ...] = ()  # of its runs
    # The adjusted p against each of the leading teams, for as many as a page has room for.
    p_values: tuple[float, ...] = field(default=(), metadata=INTERNAL, repr=False)


@dataclass(frozen=True)
class Team:
    ok: bool
    report: str  # the path of its page, from the leaderboard's folder
    problems: tuple[Problem, ...]  # its errors and warnings


@dataclass(frozen=True, kw_only=True)
class Leaderboard(Table):
    tasks: Mapping[str, tuple[Standing, ...]]
    groups: Mapping[str, tuple[Standing, ...]]
    teams: Mapping[str, Team]
    about_tasks: Mapping[str, About] = field(metadata=INTERNAL, repr=False)
    about_groups: Mapping[str, About] = field(metadata=INTERNAL, repr=False)

    def _columns(self) -> tuple[str, ...]:
        return (
            "type",
            "name",
            "rank",
            "rank_low",
            "rank_high",
            "team",
            "score",
            "std",
            "ci_low",
            "ci_high",
            "status",
        )

    def _records(self) -> Iterable[dict[str, Any]]:
        for kind, boards in (("task", self.tasks), ("group", self.groups)):
            for name, rows in boards.items():
                for row in rows:
                    yield (
                        vars(row)
                        | ends("ci", row.ci)
                        | ends("rank", row.rank_range)
                        | {"type": kind, "name": name}
                    )
        listed = {row.team for rows in self.tasks.values() for row in rows}
        yield from (
            {"type": "team", "team": team, "status": "invalid"} for team in self.teams if team not in listed
        )
