"""How a file is cut into rows and columns, before any column has a job. Gold and runs are treated alike."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace

from scorer.base.problems import Log, Remedy, counted, quoted
from scorer.infer.columns import Column, are_entity_tags, mostly
from scorer.infer.doubts import doubt, either, narrowed
from scorer.infer.header import Hints, with_header
from scorer.read import delimited, lists, reader
from scorer.read import grid as grids
from scorer.read.cells import Cell, is_code, is_number, sample, texts_of
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import LINE, NO_SEPARATOR, WHITESPACE, Form, Layout
from scorer.read.names import name_words

_LINES_OF_A_NOTE = 30
_TWO_WHOLE_NUMBERS = re.compile(r"-?\d{1,2},(0|[1-9]\d?)")
_METADATA = re.compile(r"# ?[\w.:-]+ = ")
_SENTENCE_IDS = (["sentence", "id"], ["sent", "id"], ["sentence"], ["sent"], ["sentence", "idx"])
_MOST_TAGS = 1000
_PLAIN_NAMES = (["id"], ["idx"], ["index"], ["label"], ["prediction"], ["pred"])


def of(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    """Return the layout with its worksheet, separator, comments, header, blank lines and sentences."""
    if document.is_delimited(form):
        layout = _opened(document, layout, hints, log)
        layout = (_of_tokens if form == "token" else _of_rows)(document, layout, form, hints, log)
    elif form == "token":
        layout = _with_lists(document, layout, hints)
    _doubt_letter_case(document, layout, form, log)
    return _with_sentence_ids(document, layout) if form == "token" else layout


def _opened(document: Document, layout: Layout, hints: Hints, log: Log) -> Layout:
    """Return the layout with what a workbook says of itself, or a CSV file that was written for Excel."""
    if not document.worksheets:
        text = document.text
        has_a_hint = text[:4].lower() == "sep=" and text[5:6] == "\n" and text[4] in "\t;,|"
        return layout.filled(separator=text[4], skip=1) if has_a_hint else layout
    if layout.worksheet is None:
        names = list(document.worksheets)
        first, *others = [name for name in names if not _is_a_note(document.worksheets[name])] or names
        if others:
            message = f"The worksheet {quoted(first)} was read, and not {either(map(quoted, others))}."
            remedies = [{f"{hints.layout}.worksheet": name} for name in (first, *others)]
            doubt(log, f"{message} Keep only the one that counts.", remedies)
        elif len(names) > 1:
            log.add("adapted", f"Read the worksheet {quoted(first)}.")
        layout = replace(layout, worksheet=first if len(names) > 1 else None)
    return layout.filled(separator="\t")


def _is_a_note(worksheet: Grid) -> bool:
    """Return whether a worksheet has only a few sentences in one column."""
    lines = [cell.strip() for cell in worksheet.first_cells]
    are_sentences = mostly(lambda line: len(line.split()) > 2 and not lists.is_list(line), lines, 0.5)
    return are_sentences and len(set(lines)) == len(lines) <= _LINES_OF_A_NOTE and worksheet.widths.max() == 1


def _likeliest_separator(lines: list[str]) -> str:
    if not any("\t" in line or '","' in line for line in lines) and mostly(lists.is_list, lines, 0.5):
        return NO_SEPARATOR
    likeliest = grids.separator_of(lines)
    return WHITESPACE if likeliest == " " else likeliest


def _doubt_letter_case(document: Document, layout: Layout, form: Form, log: Log) -> None:
    """Warn where `where` passes over rows that it would keep but for their letter case."""
    for column, wanted in (layout.where or {}).items():
        others = {name: value for name, value in (layout.where or {}).items() if name != column}
        table = reader.table_of(document, replace(layout, where=others, listed=None), form)
        texts = {text.strip() for text in table.texts(reader.where_column(column, table))}
        for missed in sorted(text for text in texts - {wanted} if text.casefold() == wanted.casefold())[:1]:
            message = f"`where` keeps the rows with {quoted(wanted)}, and not those with {quoted(missed)}."
            doubt(log, f"{message} Spell the value one way.")


# A row for each item


def _of_rows(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    if layout.separator is None:
        layout = replace(layout, separator=_separator(document, layout, form, hints, log))
    grid = delimited.rows(document, layout, form)
    is_one_line = len(grid) == 1 and grid.widths[0] == hints.rows != 1
    if is_one_line and not layout.fields and mostly(hints.is_answer, grid.row(0), 0.5):
        log.add("adapted", "Read the one line as a prediction for each item.")
        return layout.filled(sentence=LINE)
    is_one_text_a_line = hints.is_open and grid.usual_width == 1 and len(grid) == hints.rows
    if layout.comment is None and not is_one_text_a_line:
        layout = _with_comments(layout, grid, _comments_among_rows(grid, hints), log)
        grid = delimited.rows(document, layout, form)
    if grid.usual_width > 1:
        return with_header(layout, grid, hints, False, log)
    # In a file of one column, a blank line may be an item with no value.
    may_have_blank_items = (
        hints.rows is not None and hints.rows - len(grid.blank_lines) <= len(grid) < hints.rows
    )
    filled_rows = len(grid) if may_have_blank_items else hints.rows
    layout = with_header(layout, grid, replace(hints, rows=filled_rows), False, log)
    return layout if layout.blank_lines is not None else _with_blank_lines(document, layout, form, hints, log)


def _separator(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> str:
    """Return the separator, or none if whole lines are values: an answer may hold a space or a comma."""
    lines = delimited.head(document, layout)
    likeliest = _likeliest_separator(lines)
    has_columns = layout.id or layout.text or layout.where or layout.score
    if likeliest in ("\t", NO_SEPARATOR) or has_columns or layout.label not in (None, 1, -1, *layout.names):
        return likeliest
    rows = [line.split(None if likeliest == WHITESPACE else likeliest) for line in lines]
    firsts = [row[0] for row in rows]
    is_even = Counter(map(len, rows)).most_common(1)[0][1] > 0.9 * len(rows) and len(rows[-1]) > 1
    has_ids = len(set(firsts)) == len(firsts) > 1 and mostly(hints.is_id or is_code, firsts[1:], 0.7)
    has_a_header = len(rows[0]) > 1 and any(
        name_words(cell) in _PLAIN_NAMES
        or (likeliest != WHITESPACE and " " not in cell and hints.is_name(cell))
        for cell in rows[0]
    )
    if (has_ids or has_a_header) and (is_even or likeliest != WHITESPACE):
        return likeliest
    if hints.is_open:
        return likeliest if is_even and likeliest != WHITESPACE and hints.rows is None else NO_SEPARATOR

    cut = [line.strip() for line, row in zip(lines, rows, strict=True) if len(row) > 1]
    are_answers = mostly(hints.is_answer, sample(cut, 25), 0.7) and hints.is_answer(cut[0])
    are_numbers = (
        likeliest == "," and all(map(is_number, lines[1:])) and lines[0].count(",") <= is_number(lines[0])
    )
    if hints.rows is not None and not are_answers:
        return likeliest
    if likeliest == WHITESPACE or are_answers or are_numbers:
        if form != "list" and all(map(_TWO_WHOLE_NUMBERS.fullmatch, lines)):
            message = (
                f"{quoted(lines[0])} was taken for one number with a decimal comma, but could be two columns."
            )
            remedies: list[Remedy] = [{f"{hints.layout}.separator": NO_SEPARATOR}]
            remedies += [{f"{hints.layout}.separator": ",", f"{hints.layout}.label": n} for n in (2, 1)]
            doubt(log, f"{message} Write a decimal point, or a header.", remedies)
        return NO_SEPARATOR
    has_joined_answers = (
        hints.rows is None and likeliest in ";|" and not is_even and '"' not in "".join(lines)
    )
    if has_joined_answers:
        return NO_SEPARATOR
    few_values = len({cell for row in rows for cell in row}) < len(rows)
    are_joined_labels = form == "list" and len(rows[0]) < max(map(len, rows)) and '"' not in "".join(lines)
    return NO_SEPARATOR if are_joined_labels and few_values else likeliest


def _comments_among_rows(grid: Grid, hints: Hints) -> list[int]:
    """Return the rows that start with # and hold no item. A whole row at the top may be the header."""
    marked = [row for row in grid.starting("#") if not any(map(hints.is_value, grid.row(row)))]
    if grid.usual_width == 1:
        return [row for row in marked if grid.first_cells[row].startswith("# ") or hints.rows is not None]
    at_the_top = [
        row for at, row in enumerate(marked) if at == row and grid.first_cells[row].startswith("# ")
    ]
    short = [row for row in marked if grid.widths[row] < grid.usual_width]
    if hints.rows is not None:  # so that each item's row has a known value
        return sorted({*short, *(row for at, row in enumerate(marked) if at != row)})
    return sorted({*short, *at_the_top}) if short or len(at_the_top) > 1 else []


def _with_comments(layout: Layout, grid: Grid, comments: list[int], log: Log) -> Layout:
    if not comments:
        return layout
    log.add("adapted", f"Passed over {counted(len(comments), 'comment line')}.", int(grid.lines[comments[0]]))
    if comments == grid.starting("#"):
        return replace(layout, comment="#")
    return replace(layout, comment_lines=tuple(grid.lines[comments].tolist()))


def _with_blank_lines(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    if hints.blanks_are_items:
        return replace(layout, blank_lines=True)
    if hints.rows is None:
        if blank := delimited.inner_blank_lines(document, layout, form):
            message = f"The gold has {counted(blank, 'blank line')}, which could be items with no label."
            doubt(log, message, [{"unlabelled": [""]}, {"gold_layout.blank_lines": False}])
        return layout
    if len(reader.table_of(document, layout, form)) >= hints.rows:
        return layout
    spaced = reader.table_of(document, replace(layout, blank_lines=True), form)
    fits = len(spaced) >= hints.rows and not any(spaced.texts(0)[hints.rows :])
    return replace(layout, blank_lines=True, most_rows=hints.rows) if fits else layout


# A row for each token, or for each sentence


def _of_tokens(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    if layout.separator is None:
        layout = replace(layout, separator=_likeliest_separator(delimited.head(document, layout)))
    grid = delimited.all_rows(document, layout, form)
    if layout.comment is None:
        layout = _with_comments(layout, grid, _comments_among_tokens(grid, hints), log)
    if marks := grid.starting(delimited.DOCUMENT_MARK):
        log.add(
            "adapted", f"Passed over {counted(len(marks), '-DOCSTART- line')}.", int(grid.lines[marks[0]])
        )
    grid = delimited.rows(document, layout, form)

    may_have_sentences = hints.rows is None or len(grid) <= ((hints.sentences or 0) + hints.rows) / 2
    cells = grid.row(len(grid) - 1) + grid.row(len(grid) // 2)
    has_lists = may_have_sentences and any(_holds_tags(cell, hints) for cell in cells)
    if layout.label is None and not has_lists:
        if layout.sentence is None and may_have_sentences and _has_a_sentence_a_line(grid, hints, log):
            log.add("adapted", "Read each line as the tags of one sentence.")
            layout = replace(layout, sentence=LINE)
        if layout.sentence == LINE:
            return layout
    layout = with_header(
        layout, grid, replace(hints, rows=hints.sentences) if has_lists else hints, True, log
    )
    return _with_lists(document, layout, hints) if has_lists or layout.sentence == LINE else layout


def _comments_among_tokens(grid: Grid, hints: Hints) -> list[int]:
    """Return the comments. A row with a tag is a token, even if that token is `#Zagreb`."""
    marked = grid.starting("#")
    other_tags = {"#", *grid.without(marked).last_cells} if marked else set()

    def is_comment(row: int) -> bool:
        cells = grid.row(row)
        if len(cells) == 1 or _METADATA.match(grid.separator.join(cells[:4])):
            return True
        opens = row == 0 or grid.lines[row] - grid.lines[row - 1] > 1 or grid.first_cells[row - 1][:1] == "#"
        is_set_apart = grid.separator == " " or re.match("#+ ", cells[0]) or (cells[0] == "#" and opens)
        has_a_tag = hints.is_open or any(hints.is_answer(cell) or cell in other_tags for cell in cells[1:])
        return bool(is_set_apart) and not has_a_tag

    return list(filter(is_comment, marked))


def _holds_tags(cell: Cell, hints: Hints) -> bool:
    """Return whether the cell holds a whole sentence's tags."""
    words = texts_of(lists.words(cell)[:20])
    is_a_written_list = isinstance(cell, str) and lists.is_list(cell) and "," in cell and hints.rows is None
    return is_a_written_list or (
        (len(words) > 1 or lists.is_list(cell)) and mostly(hints.is_answer, words, 0.5)
    )


def _has_a_sentence_a_line(grid: Grid, hints: Hints, log: Log) -> bool:
    is_uneven = (grid.widths == grid.usual_width).mean() < 0.6
    if hints.rows is not None:
        has_only_tags = is_uneven or mostly(hints.is_answer, sample(grid.first_cells), 0.8)
        return bool(grid.widths.max() > 1 and has_only_tags and not hints.is_open)
    if grid.separator != " " or grid.widths.max() < 3 or len(grid.starts) > 1:
        return False
    cells = grid.flat().texts(0)
    if not are_entity_tags(cells) and not (is_uneven and len(set(cells)) < min(len(cells) / 3, _MOST_TAGS)):
        return False
    rows = [grid.row(row) for row in range(len(grid))]
    inner = {word for row in rows for word in row[1:-1]}
    for end, words in (("first", {row[0] for row in rows}), ("last", {row[-1] for row in rows})):
        if (
            1 < len(words) <= len(rows) / 3
            and inner.isdisjoint(words)
            and not any(map(hints.is_answer, words))
        ):
            message = f"Each line was taken for a sentence's tags, but could be a text whose label is {end}."
            doubt(
                log, f"{message} Put a tab between each text and its label.", [{"gold_layout.sentence": LINE}]
            )
    return True


def _with_lists(document: Document, layout: Layout, hints: Hints) -> Layout:
    """Return the layout for a file in which each row is a sentence, if its tags are in one cell."""
    table = reader.table_of(document, replace(layout, sentence=None), "token")
    told = table.single(layout.label)
    if told is not None and layout.sentence == LINE:
        return replace(layout, listed=told)
    listing = []
    for place in range(table.width) if told is None else [told]:
        cells = sample(table.columns[place], 10)
        if 2 * sum(_holds_tags(cell, hints) for cell in cells) > len(cells):
            listing.append(place)
    tags = narrowed(
        listing, lambda place: table.role(place) == "prediction", lambda place: table.role(place) == "label"
    )
    return replace(layout, listed=tags[-1], sentence=LINE) if tags else layout


def _with_sentence_ids(document: Document, layout: Layout) -> Layout:
    """Return the layout with the column of sentence ids, which gives the breaks in place of blank lines."""
    table = reader.table_of(document, layout, "token")
    has_own_breaks = table.starts is not None and not document.is_delimited("token")
    if layout.sentence is not None or has_own_breaks or table.width < 2:
        return layout
    named = [place for place, name in enumerate(table.names or ()) if name_words(name) in _SENTENCE_IDS]
    if named:
        return replace(layout, sentence=table.called(named[0]))
    if table.names or table.width < 3 or len(table.sentence_starts) > 1:
        return layout
    first = Column(table, 0)
    numbers_sentences = len(first.counts) == len(reader.runs_in(first.texts)) <= len(table) / 2
    return replace(layout, sentence=1) if numbers_sentences else layout
