"""Systems by tasks, as papers print them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

from scorer.base.problems import DOUBT, has_forgiven
from scorer.report import findings
from scorer.report.blocks import ABSENT, Block, Emphasis, all_on_split, number, without_empty_columns
from scorer.report.paper_columns import Column, all_of, in_percent, sections
from scorer.report.rankings import in_track, track_words, tracks
from scorer.scoring.results.standings import Leaderboard, Look, ResultsTable, Standing

_SIDE_BY_SIDE = 5  # columns of scores that fit a page
_IN_TEXT: dict[Emphasis | None, str] = {"best": "*", "tied": "~", None: " "}
_PROVISIONAL = "†"
_NAMES = ("team", "system")


def _figure(value: float, column: Column, look: Look, decimals: int | None = None) -> str:
    """Return the figure, with no more than `decimals` for a score that was published with so many."""
    shift = 2 if in_percent(column, look) else 0
    digits = 3 - shift if look.digits is None else look.digits
    return number(
        value * 10**shift, digits=digits if decimals is None else max(min(digits, decimals - shift), 0)
    )


def _cell(row: Standing | None, column: Column, look: Look) -> str:
    if row is None or row.score is None:
        return ABSENT
    spread = "" if row.std is None else f" ± {_figure(row.std, column, look)}"
    return _figure(row.score, column, look) + spread + ("" if row.status == "official" else _PROVISIONAL)


def _identity(row: Standing) -> tuple[str, int | None, str | None]:
    return row.team, row.step, row.run if row.is_one_of_several else None


def _systems(columns: Sequence[Column], look: Look) -> list[Standing]:
    """Return one standing for each row. With an order, systems that have no score stand there too."""
    rows = [row for column in reversed(columns) for row in column.ranking.rows]
    by_identity = {_identity(row): row for row in rows if look.order or row.score is not None}
    if not look.order:
        return list(by_identity.values())
    places = {team: at for at, team in enumerate(look.order)}
    return sorted(
        by_identity.values(),
        key=lambda row: (places[row.team], row.step or 0, (_identity(row)[2] or "").zfill(20)),
    )


def _published(columns: Sequence[Column], lead: list[str], look: Look) -> list[list[str]]:
    """Return the published rows under a heading, in the order of the first column that has each."""

    def named(name: str) -> list[str]:
        return [name if title in _NAMES else "" for title in lead]

    rows = []
    for name in dict.fromkeys(name for column in columns for name in column.published):
        figures = (
            _figure(column.published[name], column, look, column.decimals)
            if name in column.published
            else ABSENT
            for column in columns
        )
        rows.append([*named(name), *figures])
    return [[*named("Published scores"), *("" for _ in columns)], *rows] if rows else []


def _name(system: Standing) -> str:
    return replace(system, step=None).title + (" (baseline)" if system.baseline else "")


def _step(system: Standing) -> str:
    return ABSENT if system.step is None else str(system.step)


def _block(title: str, columns: Sequence[Column], systems: list[Standing], look: Look) -> Block:
    """Return the table. A leaderboard's has ranks: first in each row, or beside each of several scores."""
    is_a_board = not look.order
    ranks_beside = is_a_board and sum(not column.is_reported for column in columns) > 1
    lead: dict[str, Callable[[Standing], str]] = {"team" if is_a_board else "system": _name}
    if is_a_board and not ranks_beside:
        lead = {"rank": lambda system: str(system.rank or ABSENT)} | lead
    if any(system.step is not None for system in systems):
        lead["step"] = _step
    by_row = [{_identity(row): row for row in column.ranking.rows} for column in columns]
    cells = []
    emphasis = dict[tuple[int, int], Emphasis]()
    for at, system in enumerate(systems):
        first = by_row[0].get(_identity(system), system)
        cells.append([cell_of(first) for cell_of in lead.values()])
        for column, rows in zip(columns, by_row, strict=True):
            row = rows.get(_identity(system))
            if row and row.tied_with_best:
                emphasis[at, len(cells[at])] = "best" if row.rank == 1 else "tied"
            rank = f" ({row.rank})" if ranks_beside and row and row.rank else ""
            cells[at].append(_cell(row, column, look) + rank)
    published = _published(columns, list(lead), look) if look.published else []
    over = [*("" for _ in lead), *(column.over for column in columns)]
    return Block(
        title,
        [*lead, *(column.title for column in columns)],
        "".join("l" if name in _NAMES else "r" for name in lead).ljust(len(over), "r"),
        cells + published,
        emphasis=emphasis,
        rule_before=len(cells) if published else None,
        over=over if any(over) else [],
    )


def _why_provisional(board: Leaderboard, columns: Sequence[Column]) -> list[str]:
    """Return a sentence on what the dagger stands for in these columns, if they have one."""
    marked = {
        (row.team, task)
        for column in columns
        for row in column.ranking.rows
        for task in column.ranking.about.members or [column.ranking.name]
        if row.score is not None and row.status != "official"
    }
    problems = [
        problem
        for name, team in board.teams.items()
        for problem in team.problems
        if (name, problem.task) in marked
    ]
    reasons = {
        "fewer runs than the task asks for": any(problem.code == "run-count" for problem in problems),
        "a file that could be misread": any(problem.code == DOUBT for problem in problems),
        "faulty items that were counted as wrong": has_forgiven(problems),
    }
    why = ", or ".join(reason for reason, holds in reasons.items() if holds)
    return [f"{_PROVISIONAL} marks a provisional score{f', from {why}' if why else ''}."] if marked else []


def _caption(board: Leaderboard, columns: Sequence[Column], look: Look, marks: tuple[str, str]) -> list[str]:
    columns = [column for column in columns if not column.is_reported] or columns
    rankings = [column.ranking for column in columns]
    measures: dict[str, list[str]] = {}
    for column in [column for column in columns if not column.ranking.about.members] or columns:
        measure = column.ranking.about.caption + (" in percent" if in_percent(column, look) else "")
        measures.setdefault(measure, []).append(column.name)
    parts = [f"{measure} for {', '.join(names)}" for measure, names in measures.items()]
    rows = [row for ranking in rankings for row in ranking.rows if row.score is not None]
    if any(row.std is not None for row in rows):
        parts.append("mean ± standard deviation over runs")
    if not look.order and len(columns) > 1:
        parts.append("ranks in parentheses")
    left_out = {
        "baselines": any(row.baseline for row in rows),
        "published scores": look.published and any(column.published for column in columns),
    }
    apart = " and ".join(what for what, are_shown in left_out.items() if are_shown)
    best = f"{marks[0]} is the best of the {'systems scored here' if look.order else 'ranked teams'}"
    tied = f"; {marks[1]} is not significantly behind (paired tests at 5%, Holm-corrected by row)"
    notes = [
        "; ".join(parts) + ".",
        best + (tied if any(row.tied_with_best and row.rank != 1 for row in rows) else "") + ".",
        *([f"{apart.capitalize()} are not compared."] if apart else []),
        *(sentence for ranking in rankings for sentence in findings.tied_by_seeds(ranking, ranking.name)),
        *dict.fromkeys(filter(None, (ranking.about.policy for ranking in rankings))),
    ]
    if any(row.contrastive for row in rows):
        notes.append("Rows that name a run are further runs, which are not ranked.")
    if any(row.setting for row in rows):
        notes.append("Each setting was chosen on the dev set.")
    return notes + _why_provisional(board, columns)


def _by_track(title: str, columns: list[Column]) -> list[tuple[str, list[Column]]]:
    all_tracks = tracks(row for column in columns for row in column.ranking.rows)
    return [
        (
            f"{title} ({words})" if (words := track_words(track, all_tracks)) else title,
            [replace(c, ranking=replace(c.ranking, rows=in_track(c.ranking.rows, track))) for c in columns],
        )
        for track in all_tracks
    ]


def of_board(board: Leaderboard) -> list[Block]:
    """Return a table for each group and track, with the best first."""
    blocks = []
    look = Look()
    for name, section in sections(board).items():
        for title, columns in _by_track(f"{board.suite} {name or ''}".strip(), section):
            for at in range(0, len(columns), _SIDE_BY_SIDE):
                own = [
                    replace(c, over="" if c.over == name else c.over)
                    for c in columns[at : at + _SIDE_BY_SIDE]
                ]
                block = _block(title, own, _systems(own, look), look)
                blocks.append(replace(block, notes=_caption(board, own, look, ("Bold", "underlined"))))
    return all_on_split(blocks, board.split)


def of_table(table: ResultsTable, width: int | None = None, in_plain_text: bool = False) -> list[Block]:
    """Return a table for each track, cut to `width` characters. Plain text has marks for bold type."""
    blocks = []
    look = table.look
    for title, columns in _by_track(table.suite, all_of(table)):
        systems = _systems(columns, look)
        own = [_block(title, piece, systems, look) for piece in _cut(columns, systems, look, width)]
        own = [replace(block, title="" if at else title) for at, block in enumerate(own)]
        own = list(map(_with_marks, own)) if in_plain_text else own
        notes = _caption(table, columns, look, ("*", "~") if in_plain_text else ("Bold", "underlined"))
        notes += dict.fromkeys(problem.message for problem in table.problems if problem.code == "protocol")
        blocks += [*own[:-1], replace(own[-1], notes=list(dict.fromkeys(notes)))] if columns else []
        blocks += _choices(title, columns, systems, look)
    failed = [f"{table.teams[team].name} has errors: {why}" for team, why in findings.failures(table).items()]
    doubts = [f"The files of {whose} could be misread: {why}" for whose, why in findings.doubts(table)]
    return [*all_on_split(blocks, table.split), Block(notes=failed + doubts)]


def _choices(title: str, columns: list[Column], systems: list[Standing], look: Look) -> list[Block]:
    """Return the table of what was chosen on the dev set, if anything was."""
    rows = [
        [_name(row), _step(row), column.name, row.setting, _figure(row.dev_score, column, look)]
        for system in systems
        for column in columns
        for row in column.ranking.rows
        if row.setting and row.dev_score is not None and _identity(row) == _identity(system)
        if not column.is_reported
    ]
    header = ["system", "step", "task", "setting", "dev score"]
    notes = ["Each has the best mean over its dev runs. No test score had a part in the choice."]
    return (
        [without_empty_columns(Block(f"{title}, chosen on dev", header, "lrllr", rows, notes))]
        if rows
        else []
    )


def _with_marks(block: Block) -> Block:
    first = 2 if block.header[1:2] == ["step"] else 1
    rows = [
        row[:first] + [row[c] + _IN_TEXT[block.emphasis.get((at, c))] for c in range(first, len(row))]
        for at, row in enumerate(block.rows)
    ]
    return replace(block, rows=rows)


def _cut(columns: list[Column], systems: list[Standing], look: Look, width: int | None) -> list[list[Column]]:
    """Cut the columns to this width: between groups where it can, and else between columns."""
    if width is None:
        return [columns]

    def fits(own: list[Column]) -> bool:
        block = _with_marks(_block("", own, systems, look))
        words = [max(title.split(), key=len) for title in block.titles]
        return sum(max(map(len, cells)) + 1 for cells in zip(words, *block.rows, strict=True)) <= width + 1

    pieces: list[list[Column]] = [[]]
    for _, together in groupby(columns, lambda column: column.over):
        group = list(together)
        for own in [group] if fits(group) else [[column] for column in group]:
            if pieces[-1] and not fits(pieces[-1] + own):
                pieces.append([])
            pieces[-1] += own
    return pieces
