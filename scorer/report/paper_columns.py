"""The columns of a paper's table, which are also the panels of its figure."""

from __future__ import annotations

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain

from scorer.report.rankings import Ranking
from scorer.scoring.results.standings import Leaderboard, Look


@dataclass(frozen=True)
class Column:
    ranking: Ranking
    over: str  # the heading above the title, which neighbouring columns share
    title: str
    published: dict[str, float]
    decimals: int  # the number of decimals that the published scores have
    is_reported: bool = False  # it holds an extra metric from the task's `report`, which is not ranked

    @property
    def name(self) -> str:
        """The column's name in a caption."""
        about = self.ranking.about
        if about.reported and about.heading:
            return self.over
        return f"{self.over} {self.title}".strip() if about.heading else self.ranking.name


def _task(board: Leaderboard, name: str, group: str) -> Column:
    about = board.about_tasks[name]
    decimals = (-int(Decimal(repr(score)).as_tuple().exponent) for score in about.references.values())
    heading = about.heading or (group, name)
    over = heading[-2] if len(heading) > 1 else ""
    return Column(
        Ranking(name, board.tasks[name], about),
        over,
        heading[-1],
        dict(about.references),
        max(decimals, default=0),
    )


def _with_reported(column: Column) -> list[Column]:
    """Return a task's column, followed by a column for each extra metric that it lists in `report`."""
    ranking = column.ranking
    if not ranking.about.reported:
        return [column]
    over = " ".join(filter(None, [column.over, column.title]))
    columns = [replace(column, over=over, title=ranking.about.measure)]
    for name, about in ranking.about.reported.items():
        rows = tuple(
            replace(row, score=row.metrics.get(name), std=None, rank=None, tied_with_best=False)
            for row in ranking.rows
        )
        columns.append(
            Column(replace(ranking, rows=rows, about=about), over, about.measure, {}, 0, is_reported=True)
        )
    return columns


def _mean(board: Leaderboard, group: str, tasks: list[Column]) -> Column:
    """Return the column of a group's mean. A published system has a mean only if it has every task."""
    means = {
        system: sum(task.published[system] for task in tasks) / len(tasks)
        for system in tasks[0].published
        if all(system in task.published for task in tasks)
    }
    needs_heading = len(board.groups) > 1 or all(task.over == group for task in tasks)
    ranking = Ranking(group, board.groups[group], board.about_groups[group])
    return Column(
        ranking, group if needs_heading else "", "mean", means, min(task.decimals for task in tasks)
    )


def _group(board: Leaderboard, group: str, already_shown: set[str]) -> list[Column]:
    """Return the columns of a group's tasks, except those already shown, and then the column of its mean."""
    members = board.about_groups[group].members
    over = group if len(board.tasks.keys() & members) > 1 else ""
    tasks = [_task(board, task, over) for task in members if task in board.tasks]
    columns = [task for task in tasks if task.ranking.name not in already_shown]
    if len(members) > 1 and any(row.score is not None for row in board.groups[group]):
        columns.append(_mean(board, group, tasks))
    return columns


def sections(board: Leaderboard) -> dict[str | None, list[Column]]:
    """Return the columns of each group, and under None those of the other tasks. Each task appears once."""
    by_group: dict[str | None, list[Column]] = {}
    shown: set[str] = set()
    for group in board.groups:
        by_group[group] = _group(board, group, shown)
        shown.update(board.about_groups[group].members)
    by_group[None] = [_task(board, task, "") for task in board.tasks if task not in shown]
    return {
        group: list(chain.from_iterable(map(_with_reported, columns))) for group, columns in by_group.items()
    }


def in_percent(column: Column, look: Look) -> bool:
    return look.percent and column.ranking.about.bounds[1] <= 1


def all_of(board: Leaderboard) -> list[Column]:
    return [column for section in sections(board).values() for column in section]
