"""Inferring how a gold file or a run splits into rows and columns, but not yet what each column holds."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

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
from scorer.read.table import Table

_MOST_LINES_OF_A_NOTE = 30
_TWO_WHOLE_NUMBERS = re.compile(r"-?\d{1,2},(0|[1-9]\d?)")
_METADATA = re.compile(r"# ?[\w.:-]+ = ")
_SENTENCE_IDS = (["sentence", "id"], ["sent", "id"], ["sentence"], ["sent"], ["sentence", "idx"])
_MOST_TAGS = 1000
_USUAL_COLUMN_NAMES = (["id"], ["idx"], ["index"], ["label"], ["prediction"], ["pred"])


def of(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    """Return the layout with its worksheet, separator, comments, header, blank lines and sentences."""
    if document.is_delimited(form):
        if document.worksheets:
            layout = _with_worksheet(document, layout, hints, log).filled(separator="\t")
        else:
            layout = _with_declared_separator(document.text, layout)
        layout = (_of_tokens if form == "token" else _of_rows)(document, layout, form, hints, log)
    elif form == "token":
        layout = _with_lists(document, layout, hints)
    _doubt_letter_case(document, layout, form, log)
    return _with_sentence_ids(document, layout) if form == "token" else layout


def _with_declared_separator(text: str, layout: Layout) -> Layout:
    """Apply a first line such as `sep=;`, by which a CSV file declares its separator to Excel."""
    is_declared = text[:4].lower() == "sep=" and text[5:6] == "\n" and text[4] in "\t;,|"
    return layout.filled(separator=text[4], skip=1) if is_declared else layout


def _with_worksheet(document: Document, layout: Layout, hints: Hints, log: Log) -> Layout:
    """Choose the first worksheet that is more than a note, if the workbook has several."""
    names = list(document.worksheets)
    if layout.worksheet is not None or len(names) == 1:
        return layout
    first, *others = [name for name in names if not _is_a_note(document.worksheets[name])] or names
    if others:
        message = f"The worksheet {quoted(first)} was read, and not {either(map(quoted, others))}."
        remedies = [{f"{hints.layout}.worksheet": name} for name in (first, *others)]
        doubt(log, f"{message} Keep only the worksheet that should be read.", remedies)
    else:
        log.add("adapted", f"Read the worksheet {quoted(first)}.")
    return replace(layout, worksheet=first)


def _is_a_note(worksheet: Grid) -> bool:
    """Return whether a worksheet has only a few sentences in one column."""
    lines = [cell.strip() for cell in worksheet.first_cells]
    are_sentences = mostly(lambda line: len(line.split()) > 2 and not lists.is_list(line), lines, 0.5)
    are_few_and_distinct = len(set(lines)) == len(lines) <= _MOST_LINES_OF_A_NOTE
    return are_sentences and are_few_and_distinct and worksheet.widths.max() == 1


def _likeliest_separator(lines: list[str]) -> str:
    if not any("\t" in line or '","' in line for line in lines) and mostly(lists.is_list, lines, 0.5):
        return NO_SEPARATOR
    likeliest = grids.separator_of(lines)
    return WHITESPACE if likeliest == " " else likeliest


def _doubt_letter_case(document: Document, layout: Layout, form: Form, log: Log) -> None:
    """Warn if `where` skips rows whose value differs from the wanted one only in letter case."""
    where = layout.where or {}
    for column, wanted in where.items():
        others = {name: value for name, value in where.items() if name != column}
        table = reader.table_of(document, replace(layout, where=others, listed=None), form)
        texts = {text.strip() for text in table.texts(reader.where_column(column, table))}
        if missed := [text for text in texts - {wanted} if text.casefold() == wanted.casefold()]:
            message = (
                f"`where` keeps the rows with {quoted(wanted)}, and not those with {quoted(min(missed))}."
            )
            doubt(log, f"{message} Spell the value the same way in every row.")


# A row for each item


def _of_rows(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    if layout.separator is None:
        layout = replace(layout, separator=_separator(document, layout, form, hints, log))
    grid = delimited.rows(document, layout, form)
    if not layout.fields and _is_one_line_of_predictions(grid, hints):
        log.add("adapted", "Read the file's only line as a list with a prediction for each item.")
        return layout.filled(sentence=LINE)
    is_one_text_a_line = hints.is_open and grid.usual_width == 1 and len(grid) == hints.rows
    if layout.comment is None and not is_one_text_a_line:
        layout = _with_comments(layout, grid, _comments_among_rows(grid, hints), log)
        grid = delimited.rows(document, layout, form)
    if grid.usual_width > 1:
        return with_header(layout, grid, hints, False, log)
    layout = with_header(layout, grid, replace(hints, rows=_filled_rows_expected(grid, hints)), False, log)
    return layout if layout.blank_lines is not None else _with_blank_lines(document, layout, form, hints, log)


def _is_one_line_of_predictions(grid: Grid, hints: Hints) -> bool:
    has_a_cell_for_each_item = len(grid) == 1 and hints.rows != 1 and grid.widths[0] == hints.rows
    return has_a_cell_for_each_item and mostly(hints.is_answer, grid.row(0), 0.5)


def _filled_rows_expected(grid: Grid, hints: Hints) -> int | None:
    """Return how many rows a file of one column should have, if its blank lines may be items too."""
    if hints.rows is not None and 0 < hints.rows - len(grid) <= len(grid.blank_lines):
        return len(grid)
    return hints.rows


@dataclass(frozen=True)
class _TrialSplit:
    """The first lines of a file, split at a possible separator to see whether they form columns."""

    lines: list[str]
    separator: str

    @cached_property
    def rows(self) -> list[list[str]]:
        return [line.split(None if self.is_at_spaces else self.separator) for line in self.lines]

    @property
    def is_at_spaces(self) -> bool:
        return self.separator == WHITESPACE

    @cached_property
    def is_even(self) -> bool:
        """Whether nearly all rows have the same number of cells, and the last row has several."""
        _, count = Counter(map(len, self.rows)).most_common(1)[0]
        return count > 0.9 * len(self.rows) and len(self.rows[-1]) > 1

    def has_ids(self, hints: Hints) -> bool:
        first_cells = [row[0] for row in self.rows]
        are_distinct = len(set(first_cells)) == len(first_cells)
        return are_distinct and mostly(hints.is_id or is_code, first_cells[1:], 0.7)

    def has_a_header(self, hints: Hints) -> bool:
        cells = self.rows[0]
        if len(cells) < 2:
            return False
        if any(name_words(cell) in _USUAL_COLUMN_NAMES for cell in cells):
            return True
        return not self.is_at_spaces and any(" " not in cell and hints.is_name(cell) for cell in cells)

    def splits_single_values(self, hints: Hints) -> bool:
        """Return whether each line is one value that contains the separator, such as `not sure` or `0,5`."""
        split_lines = [line.strip() for line, row in zip(self.lines, self.rows, strict=True) if len(row) > 1]
        if mostly(hints.is_answer, sample(split_lines, 25), 0.7) and hints.is_answer(split_lines[0]):
            return True
        return hints.rows is None and (self.is_at_spaces or self._splits_decimal_commas())

    def _splits_decimal_commas(self) -> bool:
        first, *others = self.lines
        is_a_number_or_name = is_number(first) or "," not in first
        return self.separator == "," and is_a_number_or_name and all(map(is_number, others))

    def splits_joined_values(self, form: Form) -> bool:
        """Return whether each line joins several answers or labels of one item, as `sport;politics` does."""
        if any('"' in line for line in self.lines):
            return False
        if self.separator in ";|" and not self.is_even:
            return True
        has_few_values = len({cell for row in self.rows for cell in row}) < len(self.rows)
        return form == "list" and has_few_values and len(self.rows[0]) < max(map(len, self.rows))


def _separator(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> str:
    """Return the separator, or none if whole lines are values: an answer may hold a space or a comma."""
    lines = delimited.head(document, layout)
    likeliest = _likeliest_separator(lines)
    if not lines or likeliest in ("\t", NO_SEPARATOR) or _needs_several_columns(layout):
        return likeliest
    split = _TrialSplit(lines, likeliest)
    if _is_plainly_a_table(split, hints):
        return likeliest
    if hints.is_open:
        return NO_SEPARATOR
    if split.splits_single_values(hints):
        _doubt_decimal_commas(lines, form, hints, log)
        return NO_SEPARATOR
    return NO_SEPARATOR if hints.rows is None and split.splits_joined_values(form) else likeliest


def _needs_several_columns(layout: Layout) -> bool:
    has_other_columns = bool(layout.id or layout.text or layout.where or layout.score)
    return has_other_columns or layout.label not in (None, 1, -1, *layout.names)


def _is_plainly_a_table(split: _TrialSplit, hints: Hints) -> bool:
    if split.has_ids(hints) or split.has_a_header(hints):
        return split.is_even or not split.is_at_spaces
    is_gold_of_free_text = hints.is_open and hints.rows is None
    return is_gold_of_free_text and split.is_even and not split.is_at_spaces


def _doubt_decimal_commas(lines: list[str], form: Form, hints: Hints, log: Log) -> None:
    """Warn if every line, such as `3,1`, could also be two columns of whole numbers."""
    if form == "list" or not all(map(_TWO_WHOLE_NUMBERS.fullmatch, lines)):
        return
    message = f"{quoted(lines[0])} was read as one number with a decimal comma, but could be two columns."
    remedies: list[Remedy] = [{f"{hints.layout}.separator": NO_SEPARATOR}]
    remedies += [{f"{hints.layout}.separator": ",", f"{hints.layout}.label": column} for column in (2, 1)]
    doubt(log, f"{message} Write a decimal point, or a header.", remedies)


def _comments_among_rows(grid: Grid, hints: Hints) -> list[int]:
    """Return the rows that start with # and hold no item."""
    marked = [row for row in grid.starting("#") if not any(map(hints.is_value, grid.row(row)))]
    if grid.usual_width > 1:
        return _comments_in_a_table(marked, grid, hints)
    return [row for row in marked if grid.first_cells[row].startswith("# ") or hints.rows is not None]


def _comments_in_a_table(marked: list[int], grid: Grid, hints: Hints) -> list[int]:
    """Return those of the rows with # that are comments. A full-width row at the top may be the header."""
    at_the_top = [row for index, row in enumerate(marked) if index == row]
    short = [row for row in marked if grid.widths[row] < grid.usual_width]
    if hints.rows is not None:  # in a run, every item's row has a known id or label, and these rows have none
        return sorted({*short, *marked[len(at_the_top) :]})
    with_a_space = [row for row in at_the_top if grid.first_cells[row].startswith("# ")]
    return sorted({*short, *with_a_space}) if short or len(with_a_space) > 1 else []


def _with_comments(layout: Layout, grid: Grid, comments: list[int], log: Log) -> Layout:
    if not comments:
        return layout
    log.add("adapted", f"Skipped {counted(len(comments), 'comment line')}.", int(grid.lines[comments[0]]))
    if comments == grid.starting("#"):
        return replace(layout, comment="#")
    return replace(layout, comment_lines=tuple(grid.lines[comments].tolist()))


def _with_blank_lines(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    """Decide whether the blank lines in a file of one column are items with no value."""
    if hints.blanks_are_items:
        return replace(layout, blank_lines=True)
    if hints.rows is None:
        if blank := delimited.inner_blank_lines(document, layout, form):
            message = f"The gold has {counted(blank, 'blank line')}, which could be items with no label."
            doubt(log, message, [{"unlabelled": [""]}, {"gold_layout.blank_lines": False}])
        return layout
    if len(reader.table_of(document, layout, form)) >= hints.rows:
        return layout
    with_blanks = reader.table_of(document, replace(layout, blank_lines=True), form)
    fits = len(with_blanks) >= hints.rows and not any(with_blanks.texts(0)[hints.rows :])
    return replace(layout, blank_lines=True, most_rows=hints.rows) if fits else layout


# A row for each token, or for each sentence


def _of_tokens(document: Document, layout: Layout, form: Form, hints: Hints, log: Log) -> Layout:
    if layout.separator is None:
        layout = replace(layout, separator=_likeliest_separator(delimited.head(document, layout)))
    grid = delimited.all_rows(document, layout, form)
    if layout.comment is None:
        layout = _with_comments(layout, grid, _comments_among_tokens(grid, hints), log)
    if marks := grid.starting(delimited.DOCUMENT_MARK):
        log.add("adapted", f"Skipped {counted(len(marks), '-DOCSTART- line')}.", int(grid.lines[marks[0]]))
    grid = delimited.rows(document, layout, form)

    if _has_lists_of_tags(grid, hints):
        layout = with_header(layout, grid, replace(hints, rows=hints.sentences), True, log)
        return _with_lists(document, layout, hints)
    if layout.label is None:
        if layout.sentence is None and _has_a_sentence_a_line(grid, hints, log):
            log.add("adapted", "Read each line as the tags of one sentence.")
            layout = replace(layout, sentence=LINE)
        if layout.sentence == LINE:
            return layout
    layout = with_header(layout, grid, hints, True, log)
    return _with_lists(document, layout, hints) if layout.sentence == LINE else layout


def _comments_among_tokens(grid: Grid, hints: Hints) -> list[int]:
    """Return the comments. A row with a tag is a token, even if that token is `#Zagreb`."""
    marked = grid.starting("#")
    other_tags = {"#", *grid.without(marked).last_cells} if marked else set()

    def is_above_a_sentence(row: int) -> bool:
        """Return whether the row is the first, or follows a blank line or another row with #."""
        return row == 0 or grid.lines[row] - grid.lines[row - 1] > 1 or grid.first_cells[row - 1][:1] == "#"

    def is_comment(row: int) -> bool:
        cells = grid.row(row)
        if len(cells) == 1 or _METADATA.match(grid.separator.join(cells[:4])):
            return True
        if hints.is_open or any(hints.is_answer(cell) or cell in other_tags for cell in cells[1:]):
            return False
        if grid.separator == " " or re.match("#+ ", cells[0]):
            return True
        return cells[0] == "#" and is_above_a_sentence(row)

    return list(filter(is_comment, marked))


def _rows_may_be_sentences(grid: Grid, hints: Hints) -> bool:
    """Return whether the number of rows is nearer to the gold's number of sentences than of tokens."""
    return hints.rows is None or len(grid) <= ((hints.sentences or 0) + hints.rows) / 2


def _has_lists_of_tags(grid: Grid, hints: Hints) -> bool:
    """Return whether each row is a sentence with all its tags in one cell, judging by two of the rows."""
    cells = grid.row(len(grid) - 1) + grid.row(len(grid) // 2)
    return _rows_may_be_sentences(grid, hints) and any(_holds_tags(cell, hints) for cell in cells)


def _holds_tags(cell: Cell, hints: Hints) -> bool:
    """Return whether the cell holds a whole sentence's tags."""
    words = texts_of(lists.words(cell)[:20])
    if isinstance(cell, str) and lists.is_list(cell) and "," in cell and hints.rows is None:
        return True
    return (len(words) > 1 or lists.is_list(cell)) and mostly(hints.is_answer, words, 0.5)


def _has_a_sentence_a_line(grid: Grid, hints: Hints, log: Log) -> bool:
    """Return whether each line is a sentence, with one tag in each cell."""
    if not _rows_may_be_sentences(grid, hints):
        return False
    is_uneven = (grid.widths == grid.usual_width).mean() < 0.6
    if hints.rows is None:
        return _gold_has_a_sentence_a_line(grid, is_uneven, hints, log)
    has_only_tags = is_uneven or mostly(hints.is_answer, sample(grid.first_cells), 0.8)
    return bool(grid.widths.max() > 1 and has_only_tags and not hints.is_open)


def _gold_has_a_sentence_a_line(grid: Grid, is_uneven: bool, hints: Hints, log: Log) -> bool:
    if grid.separator != " " or grid.widths.max() < 3 or len(grid.starts) > 1:
        return False
    cells = grid.flat().texts(0)
    if are_entity_tags(cells) or (is_uneven and len(set(cells)) < min(len(cells) / 3, _MOST_TAGS)):
        _doubt_labelled_texts(grid, hints, log)
        return True
    return False


def _doubt_labelled_texts(grid: Grid, hints: Hints, log: Log) -> None:
    """Warn if the lines start or end with one of a few words that occur nowhere else, as a label would."""
    rows = [grid.row(row) for row in range(len(grid))]
    inner_words = {word for row in rows for word in row[1:-1]}
    for end, place in (("first", 0), ("last", -1)):
        words = {row[place] for row in rows}
        are_few = 1 < len(words) <= len(rows) / 3
        if are_few and inner_words.isdisjoint(words) and not any(map(hints.is_answer, words)):
            message = (
                f"Each line was read as a sentence's tags, but could be a text whose {end} word is its "
                "label. Put a tab between each text and its label."
            )
            doubt(log, message, [{"gold_layout.sentence": LINE}])


def _with_lists(document: Document, layout: Layout, hints: Hints) -> Layout:
    """Return the layout for a file in which each row is a sentence, if its tags are in one cell."""
    table = reader.table_of(document, replace(layout, sentence=None), "token")
    given = table.single(layout.label)
    if given is not None and layout.sentence == LINE:
        return replace(layout, listed=given)
    places = range(table.width) if given is None else [given]
    with_lists = []
    for place in places:
        cells = sample(table.columns[place], 10)
        if sum(_holds_tags(cell, hints) for cell in cells) > len(cells) / 2:
            with_lists.append(place)
    tags = narrowed(
        with_lists,
        lambda place: table.role(place) == "prediction",
        lambda place: table.role(place) == "label",
    )
    return replace(layout, listed=tags[-1], sentence=LINE) if tags else layout


def _with_sentence_ids(document: Document, layout: Layout) -> Layout:
    """Return the layout with the column of sentence ids, which gives the breaks in place of blank lines."""
    table = reader.table_of(document, layout, "token")
    syntax_marks_sentences = table.starts is not None and not document.is_delimited("token")
    if layout.sentence is not None or syntax_marks_sentences or table.width < 2:
        return layout
    for place, name in enumerate(table.names or ()):
        if name_words(name) in _SENTENCE_IDS:
            return replace(layout, sentence=table.called(place))
    return replace(layout, sentence=1) if _starts_with_sentence_ids(table) else layout


def _starts_with_sentence_ids(table: Table) -> bool:
    """Return whether each value of an unnamed first column fills one block of consecutive rows."""
    if table.names or table.width < 3 or len(table.sentence_starts) > 1:
        return False
    first = Column(table, 0)
    return len(first.counts) == len(reader.runs_in(first.texts)) <= len(table) / 2
