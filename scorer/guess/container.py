"""What gold and runs have in common before any row is looked at: the worksheet and the separator."""

import re

from scorer.base.choosing import Question, Reading, setting
from scorer.base.problems import Log, quoted
from scorer.read import delimited, lists
from scorer.read import grid as grids
from scorer.read.document import Document
from scorer.read.grid import Grid
from scorer.read.layout import NO_SEPARATOR, WHITESPACE, Layout

_NOTE_LINES = 30
_TWO_WHOLE_NUMBERS = re.compile(r"-?\d{1,2},(0|[1-9]\d?)")


def opened(document: Document, told: Layout, key: str, log: Log) -> Layout:
    """Return the layout with all that the file itself says. `key` is the layout's name in suite.toml."""
    if document.worksheets and told.worksheet is None:
        names = list(document.worksheets)
        tables = [name for name in names if not _is_a_note(document.worksheets[name])] or names
        readings = [Reading(name, quoted(name), -at) for at, name in enumerate(tables)]
        chosen = Question("the worksheet", setting(f"{key}.worksheet=NAME")).settle(readings, log)
        if len(tables) < len(names):
            log.add("adapted", f"Read the worksheet {quoted(chosen)}.")
            told = told.filled(worksheet=chosen)
    if document.worksheets:
        return told.filled(separator="\t")
    text = document.text
    if text[:4].lower() == "sep=" and text[5:6] == "\n" and text[4] in "\t;,|":  # a hint for Excel
        return told.filled(separator=text[4], skip=1)
    return told


def _is_a_note(worksheet: Grid) -> bool:
    """Return whether a worksheet has only a few sentences in one column."""
    lines = [cell.strip() for cell in worksheet.first_cells]
    wordy = sum(len(line.split()) > 2 and not lists.is_list(line) for line in lines) > len(lines) / 2
    return wordy and len(set(lines)) == len(lines) <= _NOTE_LINES and worksheet.widths.max() == 1


def separator(document: Document, layout: Layout) -> str:
    """Return the likeliest separator, by the file alone."""
    lines = delimited.head(document, layout)
    uncut = not any("\t" in line or '","' in line for line in lines)
    if uncut and sum(map(lists.is_list, lines)) > len(lines) / 2:
        return NO_SEPARATOR
    likeliest = grids.separator_of(lines)
    return WHITESPACE if likeliest == " " else likeliest


def doubt_decimal_commas(lines: list[str], key: str, option: str, log: Log) -> None:
    """Warn where lines that are taken for one number each could be two columns."""
    if all(map(_TWO_WHOLE_NUMBERS.fullmatch, lines)):
        remedy = setting(f"{key}.separator={NO_SEPARATOR}", f"{key}.separator=, and {option}")
        Question(quoted(lines[0]), remedy).doubt("one number with a decimal comma", "two columns", log)
