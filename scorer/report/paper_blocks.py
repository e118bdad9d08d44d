"""Systems by tasks, as papers print them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from scorer.base.problems import DOUBT, has_lenient_repairs
from scorer.report import findings
from scorer.report.blocks import ABSENT, Block, Emphasis, all_on_split, number, without_empty_columns
from scorer.report.paper_columns import Column, all_of, in_percent, sections
from scorer.report.rankings import in_track, track_words, tracks
from scorer.scoring.results.standings import Leaderboard, Look, ResultsTable, Standing

_MAX_SCORE_COLUMNS = 5  # as many as fit the width of a page
_TEXT_MARKS: dict[Emphasis | None, str] = {"best": "*", "tied": "~", None: " "}
_PROVISIONAL = "†"
_NAME_HEADINGS = ("team", "system")
_TYPE_MARKS = ("Bold", "underlined")  # what a caption calls the marks of the best score and of a tied one


def _formatted(value: float, column: Column, look: Look, decimals: int | None = None) -> str:
    """Format a score. `decimals` keeps a published score from getting more digits than its source has."""
    shift = 2 if in_percent(column, look) else 0
    digits = 3 - shift if look.digits is None else look.digits
    if decimals is not None:
        digits = max(min(digits, decimals - shift), 0)
    return number(value * 10**shift, digits=digits)


def _cell(row: Standing | None, column: Column, look: Look, with_rank: bool) -> str:
    if row is None or row.score is None:
        return ABSENT
    text = _formatted(row.score, column, look)
    if row.std is not None:
        text += f" ± {_formatted(row.std, column, look)}"
    if row.status != "official":
        text += _PROVISIONAL
    if with_rank and row.rank:
        text += f" ({row.rank})"
    return text


def _identity(row: Standing) -> tuple[str, int | None, str | None]:
    """Return the team, step and run, which identify a system across the columns."""
    return row.team, row.step, row.run if row.is_one_of_several else None


def _systems(columns: Sequence[Column], look: Look) -> list[Standing]:
    """Return one standing for each table row. If an order is given, systems without a score get a row too."""
    rows = [row for column in reversed(columns) for row in column.ranking.rows]
    by_identity = {_identity(row): row for row in rows if look.order or row.score is not None}
    if not look.order:
        return list(by_identity.values())
    positions = {team: index for index, team in enumerate(look.order)}
    return sorted(
        by_identity.values(),
        key=lambda row: (positions[row.team], row.step or 0, (_identity(row)[2] or "").zfill(20)),
    )


def _published(columns: Sequence[Column], headings: list[str], look: Look) -> list[list[str]]:
    """Return a heading row, and the published systems in the order in which the columns first list them."""

    def leading_cells(name: str) -> list[str]:
        return [name if heading in _NAME_HEADINGS else "" for heading in headings]

    def cell(name: str, column: Column) -> str:
        if name not in column.published:
            return ABSENT
        return _formatted(column.published[name], column, look, column.decimals)

    names = dict.fromkeys(name for column in columns for name in column.published)
    if not look.published or not names:
        return []
    rows = [leading_cells(name) + [cell(name, column) for column in columns] for name in names]
    return [leading_cells("Published scores") + [""] * len(columns), *rows]


def _name(system: Standing) -> str:
    return replace(system, step=None).title + (" (baseline)" if system.baseline else "")


def _step(system: Standing) -> str:
    return ABSENT if system.step is None else str(system.step)


def _leading_columns(
    systems: list[Standing], is_leaderboard: bool, ranks_in_cells: bool
) -> dict[str, Callable[[Standing], str]]:
    """Return the headings of the columns before the scores, each with the function that gives its cells."""
    leading: dict[str, Callable[[Standing], str]] = {}
    if is_leaderboard and not ranks_in_cells:
        leading["rank"] = lambda system: str(system.rank or ABSENT)
    leading["team" if is_leaderboard else "system"] = _name
    if any(system.step is not None for system in systems):
        leading["step"] = _step
    return leading


def _body(
    columns: Sequence[Column], systems: list[Standing], look: Look
) -> tuple[list[str], list[list[str]], dict[tuple[int, int], Emphasis]]:
    """Return the headings of the leading columns, a row for each system, and the cells to emphasize.

    A leaderboard shows ranks: in a first column if it has one ranking, and otherwise after each score.
    """
    is_leaderboard = not look.order
    ranks_in_cells = is_leaderboard and sum(not column.is_reported for column in columns) > 1
    leading = _leading_columns(systems, is_leaderboard, ranks_in_cells)
    by_column = [{_identity(row): row for row in column.ranking.rows} for column in columns]
    rows = []
    emphasis: dict[tuple[int, int], Emphasis] = {}
    for index, system in enumerate(systems):
        in_first_column = by_column[0].get(_identity(system), system)
        cells = [cell_of(in_first_column) for cell_of in leading.values()]
        for column, standings in zip(columns, by_column, strict=True):
            standing = standings.get(_identity(system))
            if standing and standing.tied_with_best:
                emphasis[index, len(cells)] = "best" if standing.rank == 1 else "tied"
            cells.append(_cell(standing, column, look, ranks_in_cells))
        rows.append(cells)
    return list(leading), rows, emphasis


def _block(title: str, columns: Sequence[Column], systems: list[Standing], look: Look) -> Block:
    headings, rows, emphasis = _body(columns, systems, look)
    published = _published(columns, headings, look)
    over = [""] * len(headings) + [column.over for column in columns]
    return Block(
        title,
        headings + [column.title for column in columns],
        "".join("l" if heading in _NAME_HEADINGS else "r" for heading in headings) + "r" * len(columns),
        rows + published,
        emphasis=emphasis,
        rule_before=len(rows) if published else None,
        over=over if any(over) else [],
    )


def _scored(column: Column) -> list[Standing]:
    return [row for row in column.ranking.rows if row.score is not None]


def _provisional_reasons(board: Leaderboard, marked: set[tuple[str, str]]) -> list[str]:
    """Return the reasons why the scores of these pairs of team and task are provisional."""
    problems = [
        problem
        for name, team in board.teams.items()
        for problem in team.problems
        if (name, problem.task) in marked
    ]
    codes = {problem.code for problem in problems}
    reasons = []
    if "run-count" in codes:
        reasons.append("fewer runs than the task asks for")
    if DOUBT in codes:
        reasons.append("a file that could be misread")
    if has_lenient_repairs(problems):
        reasons.append("faulty items that were counted as wrong")
    return reasons


def _dagger_note(board: Leaderboard, columns: Sequence[Column]) -> list[str]:
    """Return a sentence on what the dagger stands for in these columns, if they have one."""
    marked = {
        (row.team, task)
        for column in columns
        for row in _scored(column)
        for task in column.ranking.about.members or [column.ranking.name]
        if row.status != "official"
    }
    if not marked:
        return []
    note = f"{_PROVISIONAL} marks a provisional score"
    if reasons := _provisional_reasons(board, marked):
        note += f", from {', or '.join(reasons)}"
    return [f"{note}."]


def _metric_phrases(columns: Sequence[Column], look: Look) -> list[str]:
    """Return a phrase for each metric, such as "accuracy for a, b". Groups count only if they are alone."""
    tasks = [column for column in columns if not column.ranking.about.members]
    by_metric: dict[str, list[str]] = {}
    for column in tasks or columns:
        metric = column.ranking.about.caption + (" in percent" if in_percent(column, look) else "")
        by_metric.setdefault(metric, []).append(column.name)
    return [f"{metric} for {', '.join(names)}" for metric, names in by_metric.items()]


def _cells_note(columns: Sequence[Column], rows: list[Standing], look: Look) -> str:
    phrases = _metric_phrases(columns, look)
    if any(row.std is not None for row in rows):
        phrases.append("mean ± standard deviation over runs")
    if not look.order and len(columns) > 1:
        phrases.append("ranks in parentheses")
    return "; ".join(phrases) + "."


def _emphasis_note(rows: list[Standing], look: Look, marks: tuple[str, str]) -> str:
    best, tied = marks
    note = f"{best} is the best of the {'systems scored here' if look.order else 'ranked teams'}"
    if any(row.tied_with_best and row.rank != 1 for row in rows):
        note += f"; {tied} is not significantly behind (paired tests at 5%, Holm-corrected by row)"
    return f"{note}."


def _not_compared_note(columns: Sequence[Column], rows: list[Standing], look: Look) -> list[str]:
    excluded = []
    if any(row.baseline for row in rows):
        excluded.append("baselines")
    if look.published and any(column.published for column in columns):
        excluded.append("published scores")
    return [f"{' and '.join(excluded).capitalize()} are not compared."] if excluded else []


def _runs_notes(columns: Sequence[Column], rows: list[Standing]) -> list[str]:
    """Return sentences on seeds, on which of a system's runs count, and on how its setting was chosen."""
    notes = [sentence for column in columns for sentence in findings.tied_by_seeds(column.ranking)]
    notes += dict.fromkeys(filter(None, (column.ranking.about.policy for column in columns)))
    if any(row.contrastive for row in rows):
        notes.append("Rows that name a run are additional runs, which are not ranked.")
    if any(row.setting for row in rows):
        notes.append("Each setting was chosen on the dev set.")
    return notes


def _caption(board: Leaderboard, columns: Sequence[Column], look: Look, marks: tuple[str, str]) -> list[str]:
    columns = [column for column in columns if not column.is_reported] or columns
    rows = [row for column in columns for row in _scored(column)]
    return [
        _cells_note(columns, rows, look),
        _emphasis_note(rows, look, marks),
        *_not_compared_note(columns, rows, look),
        *_runs_notes(columns, rows),
        *_dagger_note(board, columns),
    ]


def _by_track(title: str, columns: list[Column]) -> Iterator[tuple[str, list[Column]]]:
    """Yield each track's title, and the columns with only that track's rows."""
    all_tracks = tracks(row for column in columns for row in column.ranking.rows)
    for track in all_tracks:
        words = track_words(track, all_tracks)
        track_columns = [
            replace(column, ranking=replace(column.ranking, rows=in_track(column.ranking.rows, track)))
            for column in columns
        ]
        yield f"{title} ({words})" if words else title, track_columns


def of_board(board: Leaderboard) -> list[Block]:
    """Return a table for each group and track, with the best first."""
    blocks = []
    look = Look()
    for name, section in sections(board).items():
        for title, columns in _by_track(f"{board.suite} {name or ''}".strip(), section):
            for start in range(0, len(columns), _MAX_SCORE_COLUMNS):
                piece = [
                    replace(column, over="" if column.over == name else column.over)
                    for column in columns[start : start + _MAX_SCORE_COLUMNS]
                ]
                block = _block(title, piece, _systems(piece, look), look)
                blocks.append(replace(block, notes=_caption(board, piece, look, _TYPE_MARKS)))
    return all_on_split(blocks, board.split)


def of_table(table: ResultsTable, width: int | None = None, in_plain_text: bool = False) -> list[Block]:
    """Return a table for each track, split into pieces of at most `width` characters.

    In plain text, * and ~ stand for bold and underlined type.
    """
    blocks = []
    for title, columns in _by_track(table.suite, all_of(table)):
        if columns:
            blocks += _of_track(table, title, columns, width, in_plain_text)
    failed = [f"{table.teams[team].name} has errors: {why}" for team, why in findings.failures(table).items()]
    doubts = [f"The files of {whose} could be misread: {why}" for whose, why in findings.doubts(table)]
    return [*all_on_split(blocks, table.split), Block(notes=failed + doubts)]


def _of_track(
    table: ResultsTable, title: str, columns: list[Column], width: int | None, in_plain_text: bool
) -> list[Block]:
    look = table.look
    systems = _systems(columns, look)
    blocks = [_block("", piece, systems, look) for piece in _split_columns(columns, systems, look, width)]
    if in_plain_text:
        blocks = list(map(_with_marks, blocks))
    notes = _caption(table, columns, look, ("*", "~") if in_plain_text else _TYPE_MARKS)
    notes += [problem.message for problem in table.problems if problem.code == "protocol"]
    blocks[0] = replace(blocks[0], title=title)
    blocks[-1] = replace(blocks[-1], notes=list(dict.fromkeys(notes)))
    return blocks + _chosen_settings(title, columns, systems, look)


def _chosen_settings(title: str, columns: list[Column], systems: list[Standing], look: Look) -> list[Block]:
    """Return the table of the settings that were chosen on the dev set, if there are any."""
    rows = [
        [_name(row), _step(row), column.name, row.setting, _formatted(row.dev_score, column, look)]
        for system in systems
        for column in columns
        for row in column.ranking.rows
        if row.setting and row.dev_score is not None and _identity(row) == _identity(system)
        if not column.is_reported
    ]
    header = ["system", "step", "task", "setting", "dev score"]
    notes = ["Each setting has the best mean over its dev runs. No test score was used in the choice."]
    block = Block(f"{title}, chosen on dev", header, "lrllr", rows, notes)
    return [without_empty_columns(block)] if rows else []


def _with_marks(block: Block) -> Block:
    """Return the table with a mark or a space after each score, for text that has no bold type."""
    first_score = 2 if block.header[1] == "step" else 1
    rows = [list(row) for row in block.rows]
    for index, row in enumerate(rows):
        for column in range(first_score, len(row)):
            row[column] += _TEXT_MARKS[block.emphasis.get((index, column))]
    return replace(block, rows=rows)


def _split_columns(
    columns: list[Column], systems: list[Standing], look: Look, width: int | None
) -> list[list[Column]]:
    """Split the columns into pieces that fit the width, keeping a group's columns together if possible."""
    if width is None:
        return [columns]

    def fits(piece: list[Column]) -> bool:
        block = _with_marks(_block("", piece, systems, look))
        words = [max(title.split(), key=len) for title in block.titles]
        return sum(max(map(len, cells)) + 1 for cells in zip(words, *block.rows, strict=True)) <= width + 1

    pieces: list[list[Column]] = [[]]
    for _, together in groupby(columns, lambda column: column.over):
        group = list(together)
        units = [group] if fits(group) else [[column] for column in group]
        for unit in units:
            if pieces[-1] and not fits(pieces[-1] + unit):
                pieces.append([])
            pieces[-1] += unit
    return pieces
