"""Problems as a compiler shows them: the place, the severity and the code, and then what to do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from textwrap import fill

from scorer.base.problems import Problem, counted, printable, quoted

_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m", "note": "\x1b[2m"}
_PLACES = {"error": 12, "warning": 12, "note": 1}
_ROUTINE = ("invalid-transition", "out-of-range", "abstained")  # most real runs have some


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


def as_text(problems: Iterable[Problem], width: int = 80, colour: bool = False) -> str:
    lines = []
    for message in merged(problems):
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
