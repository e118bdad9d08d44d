"""What gold and runs have in common before any row is looked at: the worksheet and the separator."""

import re

from scorer.columns import delimited, lists
from scorer.columns import grid as grids
from scorer.columns.document import Document
from scorer.columns.layout import NO_SEPARATOR, WHITESPACE, Layout
from scorer.problems import Log, quoted
from scorer.readings import Question, Reading, setting

_TWO_WHOLE_NUMBERS = re.compile(r"-?\d{1,2},(0|[1-9]\d?)")


def opened(document: Document, told: Layout, key: str, log: Log) -> Layout:
    """With all that the file itself says. `key` is the layout's name in suite.toml."""
    if document.worksheets and told.worksheet is None:
        readings = [Reading(name, quoted(name), -at) for at, name in enumerate(document.worksheets)]
        Question("the worksheet", setting(f"{key}.worksheet=NAME")).settle(readings, log)
    if document.worksheets:
        return told.filled(separator="\t")
    text = document.text
    if text[:4].lower() == "sep=" and text[5:6] == "\n" and text[4] in "\t;,|":  # a hint for Excel
        return told.filled(separator=text[4], skip=1)
    return told


def separator(document: Document, layout: Layout) -> str:
    """The likeliest, by the file alone."""
    lines = delimited.head(document, layout)
    if sum(map(lists.is_list, lines)) > len(lines) / 2 and not any(
        "\t" in line or '","' in line for line in lines
    ):
        return NO_SEPARATOR
    found = grids.separator_of(lines)
    return WHITESPACE if found == " " else found


def doubt_decimal_commas(lines: list[str], key: str, option: str, log: Log) -> None:
    """For lines that are taken for one number each."""
    if all(map(_TWO_WHOLE_NUMBERS.fullmatch, lines)):
        remedy = setting(f"{key}.separator={NO_SEPARATOR}", f"{key}.separator=, and {option}")
        Question(quoted(lines[0]), remedy).doubt("one number with a decimal comma", "two columns", log)
