"""Problems as a compiler shows them: the place, the severity and the code, and then what to do."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import fill

from scorer.problems import Problem, printable

_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m", "note": "\x1b[2m"}
_PLACES = {"error": 12, "warning": 12, "note": 1}
_BEFORE_COMMAND = re.compile("(?<=Run:) (?=score-submission )")
_ROUTINE = ("invalid-transition", "out-of-range", "abstained")  # most real runs have some


@dataclass(frozen=True)
class Message:
    place: str
    severity: str
    code: str
    text: str


def merged(problems: Iterable[Problem]) -> list[Message]:
    """The same words in several places are said once, and so is a routine warning about a task's runs."""
    groups: dict[tuple[str, str, str | None], list[Problem]] = {}
    for problem in problems:
        same = problem.task if problem.code in _ROUTINE else problem.message
        groups.setdefault((problem.severity, problem.code, same), []).append(problem)
    messages = []
    for (severity, code, _), found in groups.items():
        text = found[0].message
        place = _places([p for p in found if p.message == text], _PLACES[severity])
        if others := [p for p in found if p.message != text]:
            text += f" Likewise in {_places(others, _PLACES[severity])}."
        messages.append(Message(printable(place), severity, code, printable(text)))
    return messages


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
        prose, *command = _BEFORE_COMMAND.split(message.text, 1)  # which stays on one line, to be copied
        lines.append(
            fill(prose, width, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
        )
        lines += [f"      {line}" for line in command]
    return "".join(line + "\n" for line in lines)
