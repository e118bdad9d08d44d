"""Problems as a compiler shows them: the place, the severity and the code, and then what to do."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import fill

from scorer.base.problems import PASSED_OVER, UNMATCHED, Problem, counted, printable, quoted

_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m", "note": "\x1b[2m"}
_PLACES = {"error": 12, "warning": 12, "note": 1}
_BEFORE_COMMAND = re.compile("(?<=Run:) (?=score-submission )")
_WHOSE = re.compile(r"[^:']*: |")  # the submission's name, where several were read
_ROUTINE = ("invalid-transition", "out-of-range", "abstained")  # most real runs have some


@dataclass(frozen=True)
class Message:
    place: str
    severity: str
    code: str
    text: str
    brief: bool = False  # it fits on the line of its code


def merged(problems: Iterable[Problem]) -> list[Message]:
    """Say the same words in several places once, and so a routine warning about a task's runs."""
    groups: dict[tuple[str, str, str | None], list[Problem]] = {}
    for problem in problems:
        whose = _WHOSE.findall(problem.message)[0]
        same: str | None = f"{whose}{problem.task}" if problem.code in _ROUTINE else problem.message
        same = PASSED_OVER if problem.message.startswith(PASSED_OVER) else same
        groups.setdefault((problem.severity, problem.code, same), []).append(problem)
    messages = []
    for (severity, code, same), alike in groups.items():
        if same == PASSED_OVER:
            text = f"Passed over {counted(sum(p.count for p in alike), 'file')}, such as "
            messages.append(
                Message("", severity, code, text + quoted(alike[0].place.rpartition("/")[2], 24), brief=True)
            )
            continue
        text = alike[0].message
        place = _places(
            [p for p in alike if p.message == text], len(alike) if text == UNMATCHED else _PLACES[severity]
        )
        if others := [p for p in alike if p.message != text]:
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
        if message.brief:
            lines[-1] += f" {message.text}"
            continue
        prose, *command = _BEFORE_COMMAND.split(message.text, 1)  # which stays on one line, to be copied
        lines.append(
            fill(prose, width, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
        )
        lines += [f"      {line}" for line in command]
    return "".join(line + "\n" for line in lines)
