"""`--pattern`: saying outright what each part of a path is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from unicodedata import normalize

from scorer.base.problems import ScorerError, quoted
from scorer.kinds.base import Task
from scorer.read.member import Said

_PIECES = re.compile(r"(\{[^{}]*\}|\*)")
_FIELDS = ("team", "task", "run", "step", "setting", "split", "fold")
_OPEN = re.compile(r"\*|\{(team|system|run|setting|fold)\}")
_PLAIN_RUN = re.compile(r"(?i)(run|seed)?[-_]?\d+|primary|contrastive[-_]?\d*")
_SPLITS = dict.fromkeys(["development", "devel", "dev", "validation", "valid", "val", "eval"], "dev")
_SPLITS["test"] = "test"
_LONGEST = 255  # of a file's or a folder's name
_MOST_OPEN = 5  # fields and stars in one name, each of which multiplies the work of a failing match


def _has_a_plain_run(said: Said) -> bool:
    return bool(_PLAIN_RUN.fullmatch(said.run or ""))


def _field(piece: str) -> str | None:
    return piece[1:-1].replace("system", "team") if piece[:1] + piece[-1:] == "{}" else None


def plain(pattern: str) -> str:
    """Return the pattern with forward slashes, however the system writes its paths."""
    return normalize("NFC", pattern).replace("\\", "/").removeprefix("./")


def fields_of(pattern: str) -> set[str]:
    names = {name for name in map(_field, _PIECES.split(pattern)) if name is not None}
    if unknown := names.difference(_FIELDS):
        known = ", ".join(f"{{{name}}}" for name in ("system", *_FIELDS))
        raise ScorerError(f"The pattern has no field {quoted(min(unknown))}. It may have {known} and *.")
    if any(len(_OPEN.findall(part)) > _MOST_OPEN for part in plain(pattern).split("/")):
        raise ScorerError(f"A name in the pattern may have at most {_MOST_OPEN} stars and free fields.")
    if "setting" in names and "split" not in names:
        raise ScorerError("A {setting} is chosen on the dev set, so the pattern needs {split} as well.")
    return names


def any_has(patterns: Sequence[str], field: str) -> bool:
    return any(field in fields_of(pattern) for pattern in patterns)


def example_of(pattern: str, team: str, task: str, suffix: str) -> str:
    """Return a path that fits the pattern."""
    values = {"team": team, "task": task, "split": "test", "setting": "default"}
    pieces = _PIECES.split(plain(pattern).replace(".*", suffix))
    return "".join(
        values.get(name, "1") if (name := _field(piece)) else piece.replace("*", "predictions")
        for piece in pieces
    )


class Patterns:
    """A path fits the first of several patterns that it can."""

    def __init__(self, texts: Sequence[str], tasks: Iterable[Task]) -> None:
        named: dict[str, tuple[str, ...]] = {}
        tasks = list(tasks)
        for task in tasks:
            for alias in task.aliases:
                named[alias.casefold()] = (*named.get(alias.casefold(), ()), task.name)
        named |= {task.name.casefold(): (task.name,) for task in tasks}
        self.texts = texts
        self.each = [_Pattern(plain(text), named) for text in texts]

    def match(self, path: str) -> Said | None:
        return next(filter(None, (pattern.match(path) for pattern in self.each)), None)

    def match_the_end(self, parts: Sequence[str]) -> Said | None:
        """Return what the last parts of a path say, of which each pattern takes as many as it has."""
        matches = (pattern.match("/".join(parts[-pattern.depth :])) for pattern in self.each)
        return next(filter(None, matches), None)


class _Pattern:
    def __init__(self, text: str, tasks_by_name: dict[str, tuple[str, ...]]) -> None:
        fields_of(text)
        self.tasks_by_name = tasks_by_name
        pieces = _PIECES.split(text)
        # The usual way to split a path comes first, and then those whose fields take the least and the most.
        ways = (
            "".join(self._regex(pieces, at, lazy) for at in range(len(pieces)))
            for lazy in (None, True, False)
        )
        self.regexes = [re.compile(regex, re.DOTALL) for regex in dict.fromkeys(ways)]
        self.depth = text.count("/") + 1

    def _regex(self, pieces: list[str], at: int, is_lazy: bool | None) -> str:
        name = _field(pieces[at])
        if name is None:
            return "[^/]*" if pieces[at] == "*" else re.escape(pieces[at])
        if name == "setting":
            name = f"setting{at}"
        elif name in map(_field, pieces[:at]):
            return f"(?i:(?P={name}))"
        if name in ("task", "split"):
            choices = sorted(self.tasks_by_name if name == "task" else _SPLITS, key=len, reverse=True)
            return f"(?P<{name}>(?i:{'|'.join(map(re.escape, choices))}))"
        rest_of_the_name = "".join(pieces[at + 1 :]).partition("/")[0]
        if is_lazy is None or not re.search(r"\{\w+\}", rest_of_the_name):
            is_lazy = "{task}" in rest_of_the_name  # so that the longest task's name wins
        return r"(?P<step>\d{1,18})" if name == "step" else f"(?P<{name}>[^/]+{'?' if is_lazy else ''})"

    def match(self, path: str) -> Said | None:
        """Return what the path says. Of several ways to split it, one with a plain run is likeliest."""
        parts = path.split("/")
        if len(parts) != self.depth or max(map(len, parts)) > _LONGEST:
            return None
        path = normalize("NFC", path)
        if not self.regexes[0].fullmatch(path):
            return None
        splits = dict.fromkeys(
            self._said(match) for regex in self.regexes if (match := regex.fullmatch(path))
        )
        first, *others = sorted(splits, key=lambda said: not _has_a_plain_run(said))
        rivals = [
            one
            for one in others
            if one.tasks != first.tasks or _has_a_plain_run(one) or not _has_a_plain_run(first)
        ]
        return replace(first, rival=rivals[0].words) if rivals else first

    def _said(self, match: re.Match[str]) -> Said:
        said = match.groupdict()
        start, end = match.span("split") if "split" in said else (0, 0)
        return Said(
            team=said.get("team"),
            tasks=self.tasks_by_name.get(said["task"].casefold(), ()) if "task" in said else None,
            run=said.get("run"),
            step=int(said["step"]) if "step" in said else None,
            setting=", ".join(value for name, value in said.items() if name.startswith("setting")) or None,
            split=_SPLITS.get(said.get("split", "").casefold()),
            fold=said.get("fold"),
            test_path=f"{match.string[:start]}test{match.string[end:]}" if end else match.string,
        )
