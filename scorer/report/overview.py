"""A leaderboard by team: the index's table of all teams, and each team's ranks for its own page."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from scorer.report.rankings import Ranking, across_tracks, rankings
from scorer.runs.entrants import slug
from scorer.scoring.results.standings import Leaderboard, Standing, Team


def anchor(report: str, run: str | None = None) -> str:
    """Return the id of a team's first row, or of the row of one of its runs."""
    team = f"team.{PurePosixPath(report).stem}"
    return team if run is None else f"{team}.{slug(run)}"


def _run(row: Standing) -> str | None:
    return row.run if row.is_one_of_several else None


@dataclass(frozen=True)
class Line:
    """A table row for a team, or for one of its runs or steps. A team with an invalid upload has no cells."""

    title: str
    report: str
    profile: Standing | Team
    run: str | None = None
    # For each column, the position in that column's ranking and the standing.
    cells: dict[int, tuple[int, Standing]] = field(default_factory=dict)


@dataclass(frozen=True)
class Overview:
    columns: list[Ranking]
    parts: dict[str, list[Line]]  # by heading, which is empty unless there are tracks
    first_lines: dict[str, Line]  # by the path of the team's page

    def ids(self, line: Line) -> list[str]:
        """Return the HTML ids of a row: the team's if it is the team's first row, and the run's."""
        ids = []
        if self.first_lines[line.report] is line:
            ids.append(anchor(line.report))
        if line.run is not None:
            ids.append(anchor(line.report, line.run))
        return ids


def of(board: Leaderboard) -> Overview:
    """Return the teams, sorted by the first column. Those without a score there are sorted by the next."""
    columns = across_tracks(board)
    lines = dict[tuple[str, str | None], Line]()
    for column, table in enumerate(columns):
        for position, row in enumerate(table.rows):
            line = lines.setdefault((row.report, _run(row)), Line(row.title, row.report, row, _run(row)))
            line.cells[column] = position, row
    ordered = sorted(lines.values(), key=lambda line: _order(line, len(columns)))
    listed = {line.report for line in ordered}
    ordered += [
        Line(team.name, team.report, team) for team in board.teams.values() if team.report not in listed
    ]
    return Overview(columns, _by_heading(ordered), {line.report: line for line in reversed(ordered)})


def _by_heading(lines: list[Line]) -> dict[str, list[Line]]:
    tracks = sorted({line.profile.track for line in lines if line.profile.track})
    parts: dict[str, list[Line]] = {f"Track {track}": [] for track in tracks}
    no_track = "In no track" if tracks else ""
    for line in lines:
        heading = f"Track {line.profile.track}" if line.profile.track else no_track
        parts.setdefault(heading, []).append(line)
    return parts


def _order(line: Line, columns: int) -> list[tuple[bool, int]]:
    scored = {column: position for column, (position, row) in line.cells.items() if row.score is not None}
    return [(column not in scored, scored.get(column, 0)) for column in range(columns)]


@dataclass(frozen=True)
class Place:
    ranking: Ranking
    row: Standing
    among: int  # the number of ranked rows

    @property
    def anchor(self) -> str:
        return anchor(self.row.report, _run(self.row))


def places(board: Leaderboard) -> dict[str, list[Place]]:
    """Return each team's place in each ranking, by the path of the team's page."""
    by_report = defaultdict(list)
    for ranking in rankings(board):
        among = len(ranking.ranked)
        for row in ranking.rows:
            by_report[row.report].append(Place(ranking, row, among))
    return by_report
