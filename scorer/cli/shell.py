"""Advice as whole commands, which can be pasted into the user's shell."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Callable, Iterator

import click

from scorer.api import advice
from scorer.base.options import Given
from scorer.base.problems import Remedy


def quoted(word: str, platform: str = sys.platform) -> str:
    """Return a word as the shell needs it.

    Windows' cmd knows only double quotes, and TOML takes either kind.
    """
    if platform != "win32":
        return shlex.quote(word)
    is_plain = shlex.quote(word.replace("\\", "/")) == word.replace("\\", "/")
    return word if is_plain else '"' + word.replace('"', "'") + '"'


class Commands:
    """The advice for a user of the command line: the running command, with a remedy's options."""

    action = "run {}"

    def __init__(self) -> None:
        self.context = click.get_current_context()

    def line(self, remedy: Remedy) -> str:
        return " ".join(map(quoted, self._words(remedy)))

    def name_of(self, setting: str) -> str:
        option = advice.option_for(setting)
        return f"--{option.replace('_', '-')}" if option else f"--set {setting}=…"

    def _words(self, remedy: Remedy) -> Iterator[str]:
        given = advice.changed(self.context.params, remedy)
        yield "score-submission"
        yield from self._command_names(given)
        for parameter in self.context.command.params:
            value = given.get(parameter.name or "")
            if value is None or value is False or value == parameter.default:
                continue
            values = value if isinstance(value, list | tuple) else [value]
            for single_value in values:
                yield from _spelt(parameter, single_value)

    def _command_names(self, given: Given) -> list[str]:
        """Return the command's name, after its group's if it has one. `score` is left out where it can be."""
        parent = self.context.parent
        depth = 2 if parent and parent.parent else 1
        names = self.context.command_path.split()[-depth:]
        is_implied = names == ["score"] and not str(given["preds"]).isalpha()
        return [] if is_implied else names


def _spelt(parameter: click.Parameter, value: object) -> list[str]:
    """Return the words that give a parameter this value."""
    if isinstance(parameter, click.Argument):
        return [f"./{value}" if str(value).startswith("-") else str(value)]
    flag = parameter.opts[0]
    return [flag] if value is True else [flag, str(value)]


def advised(operation: Callable[[Given], advice.Result], given: Given) -> advice.Result:
    return advice.advised(operation, given, Commands())
