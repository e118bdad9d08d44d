"""What can go wrong, and the words that its messages share.

A submission's faults are problems, which have stable codes. A fault of the call or of the gold is raised.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]
Status = Literal["official", "provisional", "incomplete", "invalid"]  # from the best to the worst
# Settings that may mend a problem, by names such as "kind" or "run_layout.id". A value of ... is one that
# only the user can know. `api/advice.py` tries them, and spells them for whoever reads the message.
Remedy = Mapping[str, Any]
DOUBT = "uncertain-reading"  # the code of a warning that only `infer/` gives
INTERNAL = {"internal": True}  # the metadata of a field that is no part of the JSON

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
# The cause of a problem, where reports treat that cause in a way of its own. A note is "restated" if the
# quick check says the same in its first lines.
Reason = Literal["", "passed over", "unmatched", "not sliced", "restated", "no run"]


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
    """A suite's own metric has failed."""


def require(name: str, value: object, kind: Any, wanted: str) -> None:
    """Raise unless this argument of a Python function has the right type."""
    if not isinstance(value, kind):
        raise ScorerError(f"`{name}` must be {wanted}, not {type(value).__name__}.")


@dataclass(frozen=True)
class Problem:
    """An error, warning or note. `count` says how many findings are folded into it."""

    severity: Severity
    code: str
    message: str
    task: str | None = None
    file: str | None = None
    line: int | None = None
    count: int = 1
    remedies: Sequence[Remedy] = field(default=(), metadata=INTERNAL, repr=False, compare=False)
    reason: Reason = field(default="", metadata=INTERNAL, repr=False, compare=False)
    submission: str = field(default="", metadata=INTERNAL, repr=False, compare=False)  # if several were read
    commands: int = field(default=0, metadata=INTERNAL, repr=False, compare=False)  # the message's last lines

    def of(self, submission: str) -> Problem:
        """Return the problem as one of this submission, among those of others."""
        return replace(self, message=f"{submission}: {self.message}", submission=submission)

    @property
    def place(self) -> str:
        """The file and line, or as much of them as is known, or else the task."""
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or self.task or ""

    def to_dict(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self) if not one.metadata}


class Refusal(Exception):
    """Reading this file cannot go on. It becomes a problem where the file's name is known."""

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
        return Refusal, (self.code, self.message, self.line, self.remedies)


@dataclass(frozen=True)
class Log:
    """Collects problems. `about` gives a view of the same list that fills in a task and a file."""

    problems: list[Problem] = field(default_factory=list)
    task: str | None = None
    file: str | None = None
    lead: str = ""  # opens each message, where no file tells one run from another
    new_labels: set[str] = field(default_factory=set)  # well-formed ones that the task lacks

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

    def pass_over(self, file: str | None) -> None:
        """Report one of the many files that trainers leave beside their predictions."""
        message = "Not used: by its name, it holds no final predictions for the test set."
        self.about(file=file).add("ignored-file", message, reason="passed over")


def doubts(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.code == DOUBT]


def has_errors(problems: Iterable[Problem]) -> bool:
    return any(problem.severity == "error" for problem in problems)


def has_forgiven(problems: Iterable[Problem]) -> bool:
    return any(problem.severity != _SEVERITY[problem.code] for problem in problems)


def _kind_of(problem: Problem) -> object:
    """Return what a problem is counted with, so that routine ones do not crowd out others."""
    return problem.severity, problem.code, problem.task, problem.reason


def folded(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    """Return the problems with errors first, and with a bounded number of each code for each task."""
    unique = list(dict.fromkeys(problems))
    totals = Counter(map(_kind_of, unique))
    seen = Counter[object]()
    kept = []
    for problem in unique:
        key = _kind_of(problem)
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
    """Return the text with control and invisible characters spelt out, so that it steers no terminal."""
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
