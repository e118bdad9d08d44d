"""Problems, exceptions, and helpers for writing their messages.

A fault in a submission is a problem, with a stable code. A fault in the call or in the gold is an exception.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]
Status = Literal["official", "provisional", "incomplete", "invalid"]  # from the best to the worst
# Settings that may fix a problem, by names such as "kind" or "run_layout.id". The value ... means that only
# the user can know the value. `api/advice.py` tries remedies, and adds those that work to the message.
Remedy = Mapping[str, Any]
DOUBT = "uncertain-reading"  # the code of a warning that only `infer/` gives
INTERNAL = {"internal": True}  # the metadata of a field that is left out of the JSON

CODES: dict[Severity, tuple[str, ...]] = {
    "error": (
        "no-predictions", "duplicate-run", "too-many-runs", "empty-file", "not-utf8", "unreadable",
        "too-large", "unsafe-path", "ambiguous-columns", "token-count", "token-mismatch", "missing-items",
        "missing-value", "duplicate-id", "unknown-id", "unknown-label", "not-a-number", "invalid-span",
        "invalid-tree", "undefined-metric", "verify-failed", "broken-gold", "not-graded",
    ),
    "warning": (
        "run-count", "identical-runs", "identical-teams", "ignored-file", "invalid-transition",
        "out-of-range", "abstained", "absent-items", "below-baseline", "swapped-labels", "matches-gold",
        "uncertain-reading", "rare-label", "label-leak", "train-overlap", "not-built", "reserved-name",
        "no-track",
    ),
    "note": ("adapted", "assumed", "protocol", "not-verified"),
}  # fmt: skip
_SEVERITY = {code: severity for severity, codes in CODES.items() for code in codes}
_REPEATS_SHOWN = 12
_UNMATCHED_SHOWN = 200
# The cause of a problem, for the causes that reports treat specially. A note is "restated" if the quick
# check already says the same in its first lines.
Reason = Literal["", "skipped", "unmatched", "not sliced", "restated", "no run"]


class ScorerError(Exception):
    """The call is wrong or the gold is broken. The command line exits with status 2."""

    def __init__(self, message: str, remedies: Sequence[Remedy] = (), task: str | None = None) -> None:
        super().__init__(message)
        self.remedies = remedies
        self.task = task

    @property
    def problem(self) -> Problem:
        return Problem("error", "broken-gold", str(self), self.task, remedies=self.remedies)


class GoldNotBuilt(ScorerError):
    """A task's gold does not exist yet; the message says how to build it."""


class CodeFault(ScorerError):
    """A suite's Python metric has failed."""


def require(name: str, value: object, kind: Any, wanted: str) -> None:
    """Raise unless this argument of a Python function has the right type."""
    if not isinstance(value, kind):
        raise ScorerError(f"`{name}` must be {wanted}, not {type(value).__name__}.")


@dataclass(frozen=True)
class Problem:
    """An error, warning or note. `count` says how many occurrences it stands for."""

    severity: Severity
    code: str
    message: str
    task: str | None = None
    file: str | None = None
    line: int | None = None
    count: int = 1
    remedies: Sequence[Remedy] = field(default=(), metadata=INTERNAL, repr=False, compare=False)
    reason: Reason = field(default="", metadata=INTERNAL, repr=False, compare=False)
    # The submission's name, if several submissions were read.
    submission: str = field(default="", metadata=INTERNAL, repr=False, compare=False)
    # How many of the message's last lines are commands, which must not be wrapped.
    commands: int = field(default=0, metadata=INTERNAL, repr=False, compare=False)

    def of(self, submission: str) -> Problem:
        """Return the problem marked with its submission, for a list that covers several submissions."""
        return replace(self, message=f"{submission}: {self.message}", submission=submission)

    @property
    def place(self) -> str:
        """The file and line, or as much of them as is known, or else the task."""
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or self.task or ""

    def to_dict(self) -> dict[str, Any]:
        return {
            declared.name: getattr(self, declared.name) for declared in fields(self) if not declared.metadata
        }


class Refusal(Exception):
    """A file cannot be read any further. A caller that knows the file's name logs this as a problem."""

    def __init__(
        self,
        code: str,
        message: str,
        line: int | None = None,
        remedies: Sequence[Remedy] = (),
        reason: Reason = "",
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.code = code
        self.message = message
        self.line = line
        self.remedies = remedies

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, (self.code, self.message, self.line, self.remedies, self.reason)


@dataclass(frozen=True)
class Log:
    """Collects problems. `about` gives a view of the same list that fills in a task and a file."""

    problems: list[Problem] = field(default_factory=list)
    task: str | None = None
    file: str | None = None
    lead: str = ""  # a prefix for each message, which names the run if it has no file name
    new_labels: set[str] = field(default_factory=set)  # well-formed predicted labels that the task lacks

    def about(self, task: str | None = None, file: str | None = None, lead: str = "") -> Log:
        return Log(self.problems, task or self.task, file or self.file, lead or self.lead, self.new_labels)

    def add(
        self,
        code: str,
        message: str,
        line: int | None = None,
        count: int = 1,
        severity: Severity | None = None,
        *,
        remedies: Sequence[Remedy] = (),
        reason: Reason = "",
        commands: int = 0,
    ) -> None:
        message = self.lead + message
        if count > 1:
            message += f" (and {count - 1:,} more)"
        severity = severity or _SEVERITY[code]
        place = self.task, self.file, line or None
        self.problems.append(
            Problem(severity, code, message, *place, int(count), remedies, reason, "", commands)
        )

    def forgive(self, code: str, message: str, line: int | None = None, count: int = 1) -> None:
        """Add an error that the option `lenient` has turned into a warning."""
        self.add(code, message, line, count, "warning")

    def refuse(self, refusal: Refusal) -> None:
        self.add(
            refusal.code, refusal.message, refusal.line, remedies=refusal.remedies, reason=refusal.reason
        )

    def skip_file(self, file: str | None) -> None:
        """Report a skipped file, one of the many that trainers leave beside their predictions."""
        message = "Not used: by its name, it holds no final predictions for the test set."
        self.about(file=file).add("ignored-file", message, reason="skipped")


def doubts(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.code == DOUBT]


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def has_lenient_repairs(problems: Iterable[Problem]) -> bool:
    """Return whether the option `lenient` has turned any error into a warning."""
    return any(problem.severity != _SEVERITY[problem.code] for problem in problems)


def _repeat_key(problem: Problem) -> object:
    """Return the key by which repeats are counted, so that routine problems do not crowd out others."""
    return problem.severity, problem.code, problem.task, problem.reason


def folded(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """Return the problems with errors first, and with a bounded number of each code for each task."""
    unique = list(dict.fromkeys(problems))
    totals = Counter(map(_repeat_key, unique))
    seen = Counter[object]()
    kept = []
    for problem in unique:
        key = _repeat_key(problem)
        seen[key] += 1
        most = _UNMATCHED_SHOWN if problem.reason == "unmatched" else _REPEATS_SHOWN
        rest = totals[key] - most
        if seen[key] == most and rest > 0:
            message = f"{problem.message} (and {rest:,} more like it)"
            kept.append(replace(problem, message=message, count=problem.count + rest))
        elif seen[key] <= most:
            kept.append(problem)
    return errors_first(kept)


def errors_first(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(sorted(problems, key=lambda problem: list(CODES).index(problem.severity)))


def printable(text: str) -> str:
    """Return the text with control and invisible characters escaped, so that it is safe to print."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def quoted(text: str, width: int = 40) -> str:
    """Return a user's text as a message shows it."""
    return "'" + printable(text if len(text) <= width else text[: width - 1] + "…") + "'"


def listed(texts: Iterable[str], most: int = 12) -> str:
    items = list(texts)
    return ", ".join(map(quoted, items[:most])) + (", …" if len(items) > most else "")


def plural(noun: str) -> str:
    return f"{noun[:-1]}ies" if noun.endswith(("ry", "ty", "py")) else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else plural(noun)}"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return ' Did you mean …?' where one of the choices is close, and else nothing."""
    from difflib import get_close_matches

    close = get_close_matches(word[:200], list(choices), n=1)
    return f" Did you mean {quoted(close[0])}?" if close else ""
