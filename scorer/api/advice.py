"""Advice is tried before it is given.

A problem names settings that may mend it. Each is tried on the same files, and those that read them
without an error are added to its message, in the form that the reader of the message can use.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeVar

from scorer.base.options import Given, default_of
from scorer.base.problems import Problem, Remedy, ScorerError, doubts, has_errors
from scorer.scoring.results.base import Outcome
from scorer.suites import told
from scorer.suites.source import GoldSource

Result = TypeVar("Result", bound=Outcome)

_MOST_OFFERED = 4
_MOST_TRIALS = 16  # for one call, since each reads the files again
_SIGNS = frozenset(["below-baseline", "swapped-labels"])
_CHEAPLY = {"resamples": 0, "verify": False, "details": False, "html": None, "out": None, "progress": None}
# These settings are options of the call. All others are keys of a task.
_OPTIONS = ("gold", "suite", "task", "split", "pattern", "lenient", "subset", "allow_code")
_SHORT_NAMES = {
    "kind": "kind",
    "metric": "metric",
    "positive": "positive",
    "run_layout.label": "column",
    "gold_layout.label": "gold_column",
}


class Audience(Protocol):
    @property
    def action(self) -> str:
        """What the reader does with a line of advice."""

    def line(self, remedy: Remedy) -> str: ...

    def name_of(self, setting: str) -> str:
        """Return what a setting is called, for one whose value only the user can know."""


def option_for(setting: str, value: Any = "") -> str | None:
    """Return the option that gives a setting, if there is one that is shorter than a task's key."""
    if setting in _OPTIONS:
        return setting
    is_a_name = isinstance(value, str) and not value.lstrip("-").isdecimal()
    return _SHORT_NAMES.get(setting) if is_a_name or type(value) is int else None


def as_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_toml(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def _as_python(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_as_python(key)}: {_as_python(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_as_python, value)) + "]"
    return as_toml(value) if isinstance(value, str) and value.isprintable() else ascii(value)


def as_keys(remedy: Remedy) -> str:
    return " and ".join(f"{setting} = {as_toml(value)}" for setting, value in remedy.items())


def changed(given: Given, remedy: Remedy) -> dict[str, Any]:
    """Return the options of the call that a remedy proposes."""
    options = dict(given)
    for setting, value in remedy.items():
        if option := option_for(setting, value):
            options[option] = value
            continue
        if setting in _SHORT_NAMES:
            options[_SHORT_NAMES[setting]] = None
        is_a_word = (
            isinstance(value, str) and value.isalpha() and value not in ("true", "false", "nan", "inf")
        )
        earlier = [one for one in options.get("settings", ()) if not one.startswith(f"{setting}=")]
        options["settings"] = (*earlier, f"{setting}={value if is_a_word else as_toml(value)}")
    return options


class Keywords:
    """The advice for a caller in Python."""

    action = "give {} as keywords"

    def line(self, remedy: Remedy) -> str:
        keywords = changed({}, remedy)
        if settings := keywords.pop("settings", ()):
            keywords["keys"] = told.parsed(settings)
        return ", ".join(
            f"{name}={_as_python(value)}" for name, value in keywords.items() if value is not None
        )

    def name_of(self, setting: str) -> str:
        if option := option_for(setting):
            return f"{option}={'…' if default_of(option) is not False else True}"
        outer, _, inner = setting.partition(".")
        return f'keys={{"{outer}": {{"{inner}": …}}}}' if inner else f'keys={{"{outer}": …}}'


@dataclass(frozen=True)
class SuiteKeys:
    """The advice for an organizer, who can change a task in suite.toml."""

    task: str

    @property
    def action(self) -> str:
        return f"add {{}} to the task {self.task} in suite.toml"

    def line(self, remedy: Remedy) -> str:
        return as_keys(remedy)

    def name_of(self, setting: str) -> str:
        return f"`{setting}` in suite.toml"


@dataclass
class _Adviser:
    operation: Callable[[Given], Outcome]
    given: Given
    caller: Audience
    _trials: dict[str, Sequence[Problem]] = field(default_factory=dict)

    def advised(self, problem: Problem) -> Problem:
        """Return the problem, with the advice that holds in its message."""
        if not problem.remedies:
            return problem
        remedies = [one for one in problem.remedies if "subset" not in one or "subset" in self.given]
        are_keys = all(setting not in _OPTIONS for remedy in remedies for setting in remedy)
        problem = replace(problem, remedies=remedies)
        has_a_suite = self.given.get("by_an_organizer") and not GoldSource.of(self.given).is_lone_file
        task = problem.task if has_a_suite and are_keys else None
        audience = SuiteKeys(task) if task else self.caller
        if working := self._working(problem, task):
            aim = (
                "To read the files without an error"
                if problem.severity == "error"
                else "To confirm what you meant"
            )
            action = audience.action.format("this" if len(working) == 1 else "one of these")
            message = "\n".join([f"{problem.message} {aim}, {action}:", *map(audience.line, working)])
            return replace(problem, message=message, commands=len(working))
        unknown = [
            setting for remedy in problem.remedies for setting, value in remedy.items() if value is ...
        ]
        names = " or ".join(map(audience.name_of, dict.fromkeys(unknown)))
        return (
            replace(
                problem,
                message=f"{problem.message} The setting for this is {names}" + "." * (names[-1] != "…"),
            )
            if names
            else problem
        )

    def _working(self, problem: Problem, edited: str | None) -> list[Remedy]:
        """Return those of the remedies that work which leave the fewest signs of a misreading."""
        # A score like chance speaks for a value that only the user knows.
        has_a_better_guess = problem.severity == "error" and any(
            ... in one.values() for one in problem.remedies
        )
        by_signs: dict[int, list[Remedy]] = defaultdict(list)
        for remedy in problem.remedies:
            for complete in self._completions(remedy, problem, edited):
                problems = self._tried(complete, edited)
                codes = [found.code for found in problems]
                is_weak = (
                    has_a_better_guess
                    and "below-baseline" in codes
                    and {"lenient", "subset"}.isdisjoint(complete)
                )
                if not (has_errors(problems) or problem in problems or "matches-gold" in codes or is_weak):
                    signs = len(doubts(problems)) + len(_SIGNS.intersection(codes))
                    by_signs[signs].append(complete)
                    break
            if len(by_signs[0]) == _MOST_OFFERED:
                break
        return next((by_signs[signs][:_MOST_OFFERED] for signs in sorted(by_signs) if by_signs[signs]), [])

    def _completions(self, remedy: Remedy, problem: Problem, edited: str | None) -> Iterator[Remedy]:
        """Yield the remedy, and then the same with what its own errors call for."""
        if ... in remedy.values():
            return
        yield remedy
        errors = [found for found in self._tried(remedy, edited) if found.severity == "error"]
        if problem.task and not edited and any(error.task not in (None, problem.task) for error in errors):
            yield {"task": problem.task, **remedy}
        further = [one for error in errors[:1] for one in error.remedies if ... not in one.values()]
        # To take one of several further remedies would be a guess.
        if len(further) == 1 and further[0].keys().isdisjoint(remedy):
            yield {**remedy, **further[0]}

    def _tried(self, remedy: Remedy, edited: str | None) -> Sequence[Problem]:
        """Return the problems that the call has with this remedy."""
        trial = repr((remedy, edited))
        if trial not in self._trials and len(self._trials) >= _MOST_TRIALS:
            return [Problem("error", "not-graded", "This was not tried.")]
        if trial not in self._trials:
            if edited:
                given = {**self.given, "edits": {edited: told.nested(remedy)}}
            else:
                given = changed(self.given, remedy)
            try:
                self._trials[trial] = self.operation(given | _CHEAPLY).problems
            except ScorerError as error:
                self._trials[trial] = [error.problem]
        return self._trials[trial]


def advised(operation: Callable[[Given], Result], given: Given, caller: Audience) -> Result:
    """Return the operation's result, or raise its error, with advice in each message that has some."""
    adviser = _Adviser(operation, given, caller)
    try:
        result = operation(given)
    except ScorerError as error:
        error.args = (adviser.advised(error.problem).message,)
        raise
    if any(problem.code == "too-large" for problem in result.problems):
        return result  # no setting mends that, and each trial would cost as much again
    return replace(result, problems=tuple(map(adviser.advised, result.problems)))
