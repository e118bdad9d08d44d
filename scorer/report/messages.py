"""Problems as a compiler shows them: the place, the severity and the code, and then what to do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import fill

from scorer.base.problems import Problem, counted, printable, quoted
from scorer.report.blocks import Block

_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m", "note": "\x1b[2m"}
_MAX_PLACES = {"error": 12, "warning": 12, "note": 1}
# Warnings that most real runs get. Each has the noun that is counted, and the rest of its summary.
_ROUTINE = {
    "invalid-transition": ("tag", "in {places} broke the tag scheme."),
    "out-of-range": ("value", "in {places} fell outside the task's range."),
    "abstained": ("item", "in {places} had no answer, which counts as wrong."),
}
_NOTE_TOPICS = {"adapted": "how the runs were read", "assumed": "how the gold was read"}
_ONE_LINE = 70  # characters, for a code and its message on one line


@dataclass(frozen=True)
class Message:
    place: str
    severity: str
    code: str
    text: str
    lines: Sequence[str] = ()  # printed below the text and never wrapped, such as commands
    count: int = 1
    brief: bool = False  # the text is printed on the same line as the code


def _merge_key(problem: Problem) -> tuple[str, ...]:
    kind = problem.severity, problem.code, problem.reason
    if problem.reason == "skipped":
        return *kind, problem.submission
    if problem.code in _ROUTINE:
        return *kind, problem.submission, problem.task or ""
    return *kind, problem.message


def merged(problems: Iterable[Problem]) -> list[Message]:
    """Merge problems with the same text, a task's routine warnings, and a submission's skipped files."""
    groups: dict[tuple[str, ...], list[Problem]] = {}
    for problem in problems:
        groups.setdefault(_merge_key(problem), []).append(problem)
    return list(map(_message, groups.values()))


def _message(similar: list[Problem]) -> Message:
    first = similar[0]
    count = sum(problem.count for problem in similar)
    if first.reason == "skipped":
        example = quoted(first.place.rpartition("/")[2], 24)
        text = f"Skipped {counted(count, 'file')}, such as {example}"
        return Message("", first.severity, first.code, text, brief=True)
    limit = len(similar) if first.reason == "unmatched" else _MAX_PLACES[first.severity]
    place = _places([problem for problem in similar if problem.message == first.message], limit)
    text, *lines = map(printable, first.message.rsplit("\n", first.commands))
    if others := [problem for problem in similar if problem.message != first.message]:
        text += f" Likewise in {printable(_places(others, limit))}."
    return Message(printable(place), first.severity, first.code, text, lines, count)


def _places(problems: list[Problem], limit: int) -> str:
    places = list(dict.fromkeys(problem.place for problem in problems))
    return ", ".join(places[:limit]) + (f" and {len(places) - limit:,} more" if len(places) > limit else "")


def _notes_not_in(blocks: list[Block], problems: Sequence[Problem]) -> list[Problem]:
    shown = {note for block in blocks for note in block.notes}
    shown |= {row[-1] for block in blocks for row in block.rows}
    return [problem for problem in problems if problem.severity == "note" and problem.message not in shown]


def besides(problems: Sequence[Problem], blocks: list[Block], is_brief: bool) -> list[Problem]:
    """Return the warnings, and the notes that these tables do not already show."""
    warnings = [problem for problem in problems if problem.severity == "warning"]
    notes = _notes_not_in(blocks, problems)
    # Tables without a header come from the quick check, which says at its top how the files were read.
    if is_brief and any(block.rows and not block.header for block in blocks):
        notes = [note for note in notes if note.reason != "restated"]
    return warnings + notes


def _in_one_line(similar: list[Problem]) -> Message:
    """Return one line for all problems with one code."""
    first = similar[0]
    places = list(dict.fromkeys(problem.file or problem.task or "" for problem in similar))
    distinct = len({problem.message for problem in similar})
    if first.code in _ROUTINE:
        noun, words = _ROUTINE[first.code]
        where = counted(len(places), "file")
        text = f"{counted(sum(problem.count for problem in similar), noun)} {words.format(places=where)}"
    elif distinct == 1 and len(first.message) + len(first.code) <= _ONE_LINE:
        text = first.message
    elif first.code == "run-count":
        text = f"Too few runs for an official score, in {counted(len(places), 'task')}."
    else:
        text = f"The details have {counted(distinct, 'note')} on {_NOTE_TOPICS[first.code]}."
    return Message("", first.severity, first.code, printable(text), brief=True)


def summarized(problems: Iterable[Problem]) -> list[Message]:
    """Return the messages, errors first, with a single line for all routine problems that have one code."""
    routine: dict[str, list[Problem]] = {}
    others: list[Problem] = []
    for problem in problems:
        is_routine = (
            problem.code in (*_ROUTINE, *_NOTE_TOPICS, "run-count")
            and problem.severity != "error"
            and problem.reason != "not sliced"
        )
        if is_routine:
            routine.setdefault(problem.code, []).append(problem)
        else:
            others.append(problem)
    messages = [*merged(others), *map(_in_one_line, routine.values())]
    return sorted(messages, key=lambda message: list(_COLOURS).index(message.severity))


def as_text(
    problems: Iterable[Problem], width: int = 80, colour: bool = False, is_brief: bool = False
) -> str:
    lines = []
    messages = summarized(problems) if is_brief else merged(problems)
    for message in messages:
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
