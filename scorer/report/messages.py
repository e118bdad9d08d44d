"""Problems as a compiler shows them: the place, the severity and the code, and then what to do."""

from collections.abc import Iterable
from dataclasses import dataclass
from textwrap import fill

from scorer.problems import Problem, printable

_COLOURS = {"error": "\x1b[1;31m", "warning": "\x1b[1;33m", "note": "\x1b[2m"}
_PLACES = {"error": 12, "warning": 12, "note": 1}


@dataclass(frozen=True)
class Message:
    place: str
    severity: str
    code: str
    text: str


def merged(problems: Iterable[Problem]) -> list[Message]:
    """The same words in several places are said once."""
    places: dict[tuple[str, str, str], dict[str, None]] = {}
    for problem in problems:
        places.setdefault((problem.severity, problem.code, problem.message), {})[problem.place] = None
    messages = []
    for (severity, code, text), found in places.items():
        shown = list(found)[: _PLACES[severity]]
        more = f" and {len(found) - len(shown):,} more" if len(found) > len(shown) else ""
        messages.append(Message(printable(", ".join(shown)) + more, severity, code, printable(text)))
    return messages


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
        lines.append(
            fill(message.text, width, initial_indent="    ", subsequent_indent="    ", break_on_hyphens=False)
        )
    return "".join(line + "\n" for line in lines)
