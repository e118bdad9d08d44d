"""Advice for problems, which is tested before it is given.

A problem carries remedies: settings that may fix it. Each remedy is tried on the same files. Those that read
the files without an error are added to the message, as commands, Python keywords or keys of suite.toml.
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Any, Protocol, TypeVar

from scorer.base.options import Given, default_of
from scorer.base.problems import Problem, Remedy, ScorerError, doubts, has_errors
from scorer.scoring.results.base import Outcome
from scorer.suites import overrides
from scorer.suites.source import GoldSource

Result = TypeVar("Result", bound=Outcome)

_MOST_OFFERED = 4
_MOST_TRIALS = 16  # per call, since each trial reads the files again
_MISREADING_CODES = frozenset(["below-baseline", "swapped-labels"])
_TRIAL_OPTIONS = {
    "resamples": 0,
    "verify": False,
    "details": False,
    "html": None,
    "out": None,
    "progress": None,
}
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
        """What the user should do with the advice, as a format string such as "run {}"."""

    def line(self, remedy: Remedy) -> str: ...

    def name_of(self, setting: str) -> str:
        """Return how to name a setting whose value only the user can know."""


def option_for(setting: str, value: Any = "") -> str | None:
    """Return the option for a setting, or None if it can be given only as a task's key."""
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
    """Return the call's options with the remedy applied."""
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
        earlier = [
            assignment
            for assignment in options.get("settings", ())
            if not assignment.startswith(f"{setting}=")
        ]
        options["settings"] = (*earlier, f"{setting}={value if is_a_word else as_toml(value)}")
    return options


class Keywords:
    """The advice for a caller in Python."""

    action = "give {} as keywords"

    def line(self, remedy: Remedy) -> str:
        keywords = changed({}, remedy)
        if settings := keywords.pop("settings", ()):
            keywords["keys"] = overrides.parsed(settings)
        return ", ".join(
            f"{name}={_as_python(value)}" for name, value in keywords.items() if value is not None
        )

    def name_of(self, setting: str) -> str:
        if option := option_for(setting):
            is_a_switch = default_of(option) is False
            return f"{option}=True" if is_a_switch else f"{option}=…"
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
        """Return the problem, with the remedies that work added to its message."""
        if not problem.remedies:
            return problem
        remedies = [remedy for remedy in problem.remedies if "subset" not in remedy or "subset" in self.given]
        problem = replace(problem, remedies=remedies)
        edited_task = self._task_to_edit(problem)
        audience = SuiteKeys(edited_task) if edited_task else self.caller
        if working := self._best_remedies(problem, edited_task):
            return _with_remedies(problem, working, audience)
        return _with_setting_names(problem, audience)

    def _task_to_edit(self, problem: Problem) -> str | None:
        """Return the problem's task if the user is an organizer, who can put the remedies in suite.toml."""
        are_keys = all(setting not in _OPTIONS for remedy in problem.remedies for setting in remedy)
        has_a_suite = self.given.get("by_an_organizer") and not GoldSource.of(self.given).is_single_file
        return problem.task if has_a_suite and are_keys else None

    def _best_remedies(self, problem: Problem, edited_task: str | None) -> list[Remedy]:
        """Return the working remedies that leave the fewest signs of a misread file."""
        by_signs: dict[int, list[Remedy]] = defaultdict(list)
        for remedy in problem.remedies:
            for variant in self._variants(remedy, problem, edited_task):
                remaining = self._try(variant, edited_task)
                if _works(variant, problem, remaining):
                    codes = _MISREADING_CODES.intersection(found.code for found in remaining)
                    by_signs[len(doubts(remaining)) + len(codes)].append(variant)
                    break
            if len(by_signs.get(0, ())) == _MOST_OFFERED:
                break
        return by_signs[min(by_signs)][:_MOST_OFFERED] if by_signs else []

    def _variants(self, remedy: Remedy, problem: Problem, edited_task: str | None) -> Iterator[Remedy]:
        """Yield the remedy, and then the remedy extended by settings that may fix the errors it leaves."""
        if needs_a_value(remedy):
            return
        yield remedy
        errors = [found for found in self._try(remedy, edited_task) if found.severity == "error"]
        if not errors:
            return
        if (
            problem.task
            and not edited_task
            and any(error.task not in (None, problem.task) for error in errors)
        ):
            yield {"task": problem.task, **remedy}
        further = list(filterfalse(needs_a_value, errors[0].remedies))
        # Choosing among several further remedies would be a guess.
        if len(further) == 1 and further[0].keys().isdisjoint(remedy):
            yield {**remedy, **further[0]}

    def _try(self, remedy: Remedy, edited_task: str | None) -> Sequence[Problem]:
        """Return the problems that the call has with this remedy."""
        trial = repr((remedy, edited_task))
        if trial in self._trials:
            return self._trials[trial]
        if len(self._trials) >= _MOST_TRIALS:
            return [Problem("error", "not-graded", "This was not tried.")]
        if edited_task:
            given = {**self.given, "edits": {edited_task: overrides.nested(remedy)}}
        else:
            given = changed(self.given, remedy)
        try:
            self._trials[trial] = self.operation(given | _TRIAL_OPTIONS).problems
        except ScorerError as error:
            self._trials[trial] = [error.problem]
        return self._trials[trial]


def needs_a_value(remedy: Remedy) -> bool:
    """Return whether the remedy has a setting whose value only the user can know."""
    return ... in remedy.values()


def _works(remedy: Remedy, problem: Problem, remaining: Sequence[Problem]) -> bool:
    """Return whether a remedy fixed the problem, given the problems that remained in its trial."""
    codes = {found.code for found in remaining}
    if has_errors(remaining) or problem in remaining or "matches-gold" in codes:
        return False
    # A score at chance level suggests that the right remedy is one whose value only the user knows.
    user_may_know_better = problem.severity == "error" and any(map(needs_a_value, problem.remedies))
    is_at_chance = "below-baseline" in codes and {"lenient", "subset"}.isdisjoint(remedy)
    return not (user_may_know_better and is_at_chance)


def _with_remedies(problem: Problem, remedies: list[Remedy], audience: Audience) -> Problem:
    aim = "To read the files without an error" if problem.severity == "error" else "To confirm what you meant"
    action = audience.action.format("this" if len(remedies) == 1 else "one of these")
    message = "\n".join([f"{problem.message} {aim}, {action}:", *map(audience.line, remedies)])
    return replace(problem, message=message, commands=len(remedies))


def _with_setting_names(problem: Problem, audience: Audience) -> Problem:
    """Return the problem, with its message naming the settings whose values only the user can know."""
    settings = [setting for remedy in problem.remedies for setting, value in remedy.items() if value is ...]
    if not settings:
        return problem
    names = " or ".join(map(audience.name_of, dict.fromkeys(settings)))
    full_stop = "" if names.endswith("…") else "."
    return replace(problem, message=f"{problem.message} The setting for this is {names}{full_stop}")


def advised(operation: Callable[[Given], Result], given: Given, caller: Audience) -> Result:
    """Return the operation's result, or raise its error, with advice added to the messages."""
    adviser = _Adviser(operation, given, caller)
    try:
        result = operation(given)
    except ScorerError as error:
        error.args = (adviser.advised(error.problem).message,)
        raise
    if any(problem.code == "too-large" for problem in result.problems):
        return result  # no setting fixes that, and each trial would cost as much again
    return replace(result, problems=tuple(map(adviser.advised, result.problems)))
