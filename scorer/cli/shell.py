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
    """The running command, with the options of a remedy."""

    action = "run {}"

    def __init__(self) -> None:
        self.context = click.get_current_context()

    def line(self, remedy: Remedy) -> str:
        return " ".join(map(quoted, self._words(remedy)))

    def name_of(self, setting: str) -> str:
        option = advice.option_for(setting)
        return f"--{option.replace('_', '-')}" if option else f"--set {setting}=…"

    def _words(self, remedy: Remedy) -> Iterator[str]:
        context = self.context
        given = advice.changed(context.params, remedy)
        names = context.command_path.split()[-2 if context.parent and context.parent.parent else -1 :]
        is_implied = names == ["score"] and not str(given["preds"]).isalpha()
        yield from ["score-submission", *([] if is_implied else names)]
        for parameter in context.command.params:
            value = given.get(parameter.name or "")
            if value is None or value is False or value == parameter.default:
                continue
            flag = [] if isinstance(parameter, click.Argument) else parameter.opts[:1]
            for one in value if isinstance(value, list | tuple) else [value]:
                yield from flag
                if one is not True:
                    yield f"./{one}" if not flag and str(one).startswith("-") else str(one)


def advised(operation: Callable[[Given], advice.Result], given: Given) -> advice.Result:
    return advice.advised(operation, given, Commands())
