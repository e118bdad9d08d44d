"""Problems as a compiler shows them: the place, the severity and the code, and then what to do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import fill

from scorer.base.problems import Problem, counted, printable, quoted
from scorer.report.blocks import Block

_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m", "note": "\x1b[2m"}
_PLACES = {"error": 12, "warning": 12, "note": 1}
# Most real runs have some of these. Each has a noun, and the words for what is counted.
_ROUTINE = {
    "invalid-transition": ("tag", "in {places} broke the tag scheme."),
    "out-of-range": ("value", "in {places} fell outside the task's range."),
    "abstained": ("item", "in {places} had no answer, which counts as wrong."),
}
_FOLDED = {"adapted": "how the runs were read", "assumed": "how the gold was read"}
_ROOM = 70  # characters, for a code and its message on one line


@dataclass(frozen=True)
class Message:
    place: str
    severity: str
    code: str
    text: str
    lines: Sequence[str] = ()  # such as commands, which are never wrapped
    count: int = 1
    brief: bool = False  # it fits on the line of its code


def merged(problems: Iterable[Problem]) -> list[Message]:
    """Say the same words in several places once, and so a routine warning about a task's runs."""
    groups: dict[tuple[str, ...], list[Problem]] = {}
    for problem in problems:
        same = (problem.submission, problem.task or "") if problem.code in _ROUTINE else (problem.message,)
        same = (problem.submission,) if problem.reason == "passed over" else same
        groups.setdefault((problem.severity, problem.code, problem.reason, *same), []).append(problem)
    return list(map(_message, groups.values()))


def _message(alike: list[Problem]) -> Message:
    first = alike[0]
    if first.reason == "passed over":
        example = quoted(first.place.rpartition("/")[2], 24)
        text = f"Passed over {counted(sum(problem.count for problem in alike), 'file')}, such as {example}"
        return Message("", first.severity, first.code, text, brief=True)
    most = len(alike) if first.reason == "unmatched" else _PLACES[first.severity]
    place = _places([problem for problem in alike if problem.message == first.message], most)
    text, *lines = map(printable, first.message.rsplit("\n", first.commands))
    if others := [problem for problem in alike if problem.message != first.message]:
        text += f" Likewise in {printable(_places(others, most))}."
    return Message(
        printable(place), first.severity, first.code, text, lines, sum(problem.count for problem in alike)
    )


def _places(problems: list[Problem], most: int) -> str:
    places = list(dict.fromkeys(problem.place for problem in problems))
    return ", ".join(places[:most]) + (f" and {len(places) - most:,} more" if places[most:] else "")


def besides(problems: Sequence[Problem], blocks: list[Block], is_brief: bool) -> list[Problem]:
    """Return the warnings, and the notes that these tables do not have already."""
    said = {text for block in blocks for text in (*block.notes, *(row[-1] for row in block.rows))}
    has_the_reading = is_brief and any(block.rows and not block.header for block in blocks)
    notes = [one for one in problems if one.severity == "note" and one.message not in said]
    warnings = [one for one in problems if one.severity == "warning"]
    return warnings + [note for note in notes if not (has_the_reading and note.reason == "restated")]


def _in_one_line(alike: list[Problem]) -> Message:
    """Return one line for all problems with one code."""
    first = alike[0]
    places = list(dict.fromkeys(problem.file or problem.task or "" for problem in alike))
    others = len({problem.message for problem in alike}) - 1
    if first.code in _ROUTINE:
        noun, words = _ROUTINE[first.code]
        where = counted(len(places), "file")
        text = f"{counted(sum(problem.count for problem in alike), noun)} {words.format(places=where)}"
    elif not others and len(first.message) + len(first.code) <= _ROOM:
        text = first.message
    elif first.code == "run-count":
        text = f"Too few runs for an official score, in {counted(len(places), 'task')}."
    else:
        text = f"The details have {counted(others + 1, 'note')} on {_FOLDED[first.code]}."
    return Message("", first.severity, first.code, printable(text), brief=True)


def folded(problems: Iterable[Problem]) -> list[Message]:
    """Return the messages, with one line for each routine code."""
    routine: dict[str, list[Problem]] = {}
    others: list[Problem] = []
    for problem in problems:
        is_routine = (
            problem.code in (*_ROUTINE, *_FOLDED, "run-count")
            and problem.severity != "error"
            and problem.reason != "not sliced"
        )
        (routine.setdefault(problem.code, []) if is_routine else others).append(problem)
    messages = [*merged(others), *map(_in_one_line, routine.values())]
    return sorted(messages, key=lambda message: list(_COLOURS).index(message.severity))


def as_text(
    problems: Iterable[Problem], width: int = 80, colour: bool = False, is_brief: bool = False
) -> str:
    lines = []
    for message in (folded if is_brief else merged)(problems):
        label = f"{message.severity}[{message.code}]"
        head = fill(
            f"{message.place}: {label}".removeprefix(": "),
            width,
            break_long_words=False,
            break_on_hyphens=False,
        )
        lines.append(head.replace(label, f"{_COLOURS[message.severity]}{label}\x1b[0m") if colour else head)
        if message.brief:
            lines[-1] += f" {message.text}"
            continue
        indent = "    "
        lines.append(
            fill(message.text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
        )
        lines += message.lines
    return "".join(line + "\n" for line in lines)
