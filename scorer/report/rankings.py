"""A leaderboard's tables: one for each group or task, and each track."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from scorer.report.blocks import ABSENT
from scorer.runs.entrants import slug
from scorer.scoring.results.about import About
from scorer.scoring.results.standings import Leaderboard, Standing


@dataclass(frozen=True)
class Ranking:
    name: str  # of the group or task
    rows: tuple[Standing, ...]
    about: About
    track: str | None = None
    track_words: str = ""

    @property
    def title(self) -> str:
        return f"{self.name}, {self.track_words}" if self.track_words else self.name

    @property
    def anchor(self) -> str:
        parts = ["group" if self.about.members else "task", self.name, self.track]
        return ".".join(slug(part) for part in parts if part)

    @property
    def ranked(self) -> list[Standing]:
        return [row for row in self.rows if row.rank]

    @property
    def is_tested(self) -> bool:
        return any(row.rank_range for row in self.rows)


def across_tracks(board: Leaderboard) -> list[Ranking]:
    """Return the groups' rankings and then the tasks', each with the teams of all tracks."""
    return [
        *(Ranking(name, rows, board.about_groups[name]) for name, rows in board.groups.items()),
        *(Ranking(name, rows, board.about_tasks[name]) for name, rows in board.tasks.items()),
    ]


def by_track(table: Ranking) -> list[Ranking]:
    """Return a ranking for each track. A baseline with no track appears in all of them."""
    all_tracks = tracks(table.rows)
    return [
        Ranking(table.name, in_track(table.rows, track), table.about, track, track_words(track, all_tracks))
        for track in all_tracks
    ]


def track_words(track: str | None, all_tracks: list[str | None]) -> str:
    if track:
        return f"track {track}"
    return "in no track" if any(all_tracks) else ""


def rankings(board: Leaderboard) -> list[Ranking]:
    return [ranking for table in across_tracks(board) for ranking in by_track(table)]


def tracks(rows: Iterable[Standing]) -> list[str | None]:
    """Return the tracks, sorted by name, and then None if some team is in no track."""
    present = {row.track for row in rows if row.track or not row.baseline}
    return sorted(present, key=lambda track: (not track, track or "")) or [None]


def in_track(rows: Iterable[Standing], track: str | None) -> tuple[Standing, ...]:
    return tuple(row for row in rows if row.track == track or (row.baseline and not row.track))


def rank_range(row: Standing) -> str:
    return "–".join(map(str, dict.fromkeys(row.rank_range))) if row.rank_range else ABSENT


def state(row: Standing) -> str:
    if row.status != "official":
        return row.status
    return shown_as(row) or row.status


def shown_as(row: Standing) -> str:
    """Return the mark of a row that is never ranked, such as "baseline", or "" for any other row."""
    return next((mark for mark in ("contrastive", "baseline", "late") if getattr(row, mark)), "")
