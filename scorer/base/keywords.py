"""Messages for Python's callers, which name keywords where the command line has flags."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from scorer.base.problems import ScorerError

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_SETTING = re.compile(r"""--set (?:'([\w.]+)=([^']*)'|([\w.]+)=((?:[^\s,.]|[,.](?=\S))*))""")
_SWITCH = re.compile(r"--(lenient|strict|verify|details|allow-code)\b")
_KIND = re.compile(r"--kind (classification|multilabel|regression|tagging|spans|conllu|text)\b")
_VALUED = re.compile(r"--(gold-column|gold|kind|metric|column|task|suite|pattern|split|slice-by)\b(?: FILE)?")


def _as_keys(setting: re.Match[str]) -> str:
    name = setting[1] or setting[3]
    text = setting[2] or setting[4] or "…"
    try:
        value = tomllib.loads(f"value = {text}")["value"]
        spelt = str(value) if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)
    except tomllib.TOMLDecodeError:
        spelt = f'"{text}"' if text[0].isalpha() else text
    for key in reversed(name.split(".")):
        spelt = f'{{"{key}": {spelt}}}'
    return f"keys={spelt}"


def in_python(message: str) -> str:
    message = _SETTING.sub(_as_keys, message)
    message = _SWITCH.sub(lambda flag: f"{flag[1].replace('-', '_')}=True", message)
    message = _KIND.sub(r'kind="\1"', message)
    message = _VALUED.sub(lambda flag: f"{flag[1].replace('-', '_')}=", message)
    return (
        message.replace("--positive and --set give", "keys= gives")
        .replace("--positive", 'keys={"positive": …}')
        .replace("--set", "keys=")
    )


def naming_keywords(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Return the function with errors that name its keywords."""

    @wraps(function)
    def called(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Returned:
        try:
            return function(*arguments, **keywords)
        except ScorerError as error:
            # A line that tells which command to run keeps that command's flags.
            parts = re.split(r"(`score-submission [^`]*`|Run: .*)", str(error))
            error.args = ("".join(part if at % 2 else in_python(part) for at, part in enumerate(parts)),)
            raise

    return called
