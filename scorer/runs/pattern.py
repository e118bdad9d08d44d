"""`--pattern`: matching paths against patterns that say what each part of a path means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from unicodedata import normalize

from scorer.base.problems import ScorerError, quoted
from scorer.kinds.base import Task
from scorer.read.member import PathFields

_PIECES = re.compile(r"(\{[^{}]*\}|\*)")
_FIELDS = ("team", "task", "run", "step", "setting", "split", "fold")
_WILDCARD = re.compile(r"\*|\{(team|system|run|setting|fold)\}")
_PLAIN_RUN = re.compile(r"(?i)(run|seed)?[-_]?\d+|primary|contrastive[-_]?\d*")
_SPLITS = dict.fromkeys(["development", "devel", "dev", "validation", "valid", "val", "eval"], "dev")
_SPLITS["test"] = "test"
_LONGEST_NAME = 255  # characters in the name of a file or a folder
_MOST_WILDCARDS = 5  # fields and stars in one name, each of which multiplies the work of a failing match


def _has_a_plain_run(fields: PathFields) -> bool:
    return bool(_PLAIN_RUN.fullmatch(fields.run or ""))


def _is_plausible(other: PathFields, best: PathFields) -> bool:
    """Return whether another way to split a path is plausible enough, beside the best way, to warn of it."""
    return other.tasks != best.tasks or _has_a_plain_run(other) or not _has_a_plain_run(best)


def _field(piece: str) -> str | None:
    """Return the name in a piece such as `{task}`, or None if the piece is not a field."""
    if piece.startswith("{") and piece.endswith("}"):
        return piece[1:-1].replace("system", "team")
    return None


def _is_lazy(following: list[str], prefer_lazy: bool | None) -> bool:
    """Return whether a field should match as little as it can, given the pieces that follow it."""
    rest_of_the_name = "".join(following).partition("/")[0]
    if prefer_lazy is not None and re.search(r"\{\w+\}", rest_of_the_name):
        return prefer_lazy
    return "{task}" in rest_of_the_name  # so that the longest task name wins


def plain(pattern: str) -> str:
    """Return the pattern with forward slashes, however the system writes its paths."""
    return normalize("NFC", pattern).replace("\\", "/").removeprefix("./")


def fields_of(pattern: str) -> set[str]:
    names = {name for name in map(_field, _PIECES.split(pattern)) if name is not None}
    if unknown := names.difference(_FIELDS):
        known = ", ".join(f"{{{name}}}" for name in ("system", *_FIELDS))
        raise ScorerError(f"The pattern has no field {quoted(min(unknown))}. It may have {known} and *.")
    if any(len(_WILDCARD.findall(part)) > _MOST_WILDCARDS for part in plain(pattern).split("/")):
        raise ScorerError(
            f"Each file or folder name in the pattern may have at most {_MOST_WILDCARDS} wildcards, "
            "which are *, {team}, {system}, {run}, {setting} and {fold}."
        )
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
    """Several patterns, of which the first that fits a path is used."""

    def __init__(self, texts: Sequence[str], tasks: Iterable[Task]) -> None:
        named: dict[str, tuple[str, ...]] = {}
        tasks = list(tasks)
        for task in tasks:
            for alias in task.aliases:
                named[alias.casefold()] = (*named.get(alias.casefold(), ()), task.name)
        named |= {task.name.casefold(): (task.name,) for task in tasks}
        self.texts = texts
        self._patterns = [_Pattern(plain(text), named) for text in texts]

    def match(self, path: str) -> PathFields | None:
        return next(filter(None, (pattern.match(path) for pattern in self._patterns)), None)

    def match_the_end(self, parts: Sequence[str]) -> PathFields | None:
        """Match the end of a path. Each pattern is matched against as many parts as it has itself."""
        matches = (pattern.match("/".join(parts[-pattern.depth :])) for pattern in self._patterns)
        return next(filter(None, matches), None)


class _Pattern:
    def __init__(self, text: str, tasks_by_name: dict[str, tuple[str, ...]]) -> None:
        fields_of(text)
        self.tasks_by_name = tasks_by_name
        pieces = _PIECES.split(text)
        # A path may split in several ways. The usual way comes first, then lazy fields, then greedy fields.
        ways = (
            "".join(self._regex(pieces, index, prefer_lazy) for index in range(len(pieces)))
            for prefer_lazy in (None, True, False)
        )
        self.regexes = [re.compile(regex, re.DOTALL) for regex in dict.fromkeys(ways)]
        self.depth = text.count("/") + 1

    def _regex(self, pieces: list[str], index: int, prefer_lazy: bool | None) -> str:
        """Return the regular expression for the piece at this index."""
        name = _field(pieces[index])
        if name is None:
            return "[^/]*" if pieces[index] == "*" else re.escape(pieces[index])
        if name == "setting":  # each {setting} has a value of its own
            name = f"setting{index}"
        elif name in map(_field, pieces[:index]):  # any other repeated field must repeat its value
            return f"(?i:(?P={name}))"
        if name in ("task", "split"):
            choices = sorted(self.tasks_by_name if name == "task" else _SPLITS, key=len, reverse=True)
            return f"(?P<{name}>(?i:{'|'.join(map(re.escape, choices))}))"
        if name == "step":
            return r"(?P<step>\d{1,18})"
        quantifier = "+?" if _is_lazy(pieces[index + 1 :], prefer_lazy) else "+"
        return f"(?P<{name}>[^/]{quantifier})"

    def match(self, path: str) -> PathFields | None:
        """Return the path's fields. If it splits in several ways, prefer one with a run such as `seed1`."""
        parts = path.split("/")
        if len(parts) != self.depth or max(map(len, parts)) > _LONGEST_NAME:
            return None
        path = normalize("NFC", path)
        if not self.regexes[0].fullmatch(path):
            return None
        ways = dict.fromkeys(
            self._fields_of(match) for regex in self.regexes if (match := regex.fullmatch(path))
        )
        best, *others = sorted(ways, key=lambda way: not _has_a_plain_run(way))
        for other in others:
            if _is_plausible(other, best):
                return replace(best, second_match=other.words)
        return best

    def _fields_of(self, match: re.Match[str]) -> PathFields:
        fields = match.groupdict()
        start, end = match.span("split") if "split" in fields else (0, 0)
        return PathFields(
            team=fields.get("team"),
            tasks=self.tasks_by_name.get(fields["task"].casefold(), ()) if "task" in fields else None,
            run=fields.get("run"),
            step=int(fields["step"]) if "step" in fields else None,
            setting=", ".join(value for name, value in fields.items() if name.startswith("setting")) or None,
            split=_SPLITS.get(fields.get("split", "").casefold()),
            fold=fields.get("fold"),
            test_path=f"{match.string[:start]}test{match.string[end:]}" if end else match.string,
        )
