"""What a path says of its task, its seed, its training step, its split and its slice."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Protocol
from unicodedata import normalize

from scorer.base.problems import suggestion
from scorer.read.names import name_words
from scorer.read.names import words as plain_words

_Span = tuple[int, int]  # the start and the end of a name among a path's words


def words(text: str) -> list[str]:
    return plain_words(normalize("NFC", text[-1000:]))  # macOS stores names decomposed


@dataclass(frozen=True)
class Match:
    tasks: tuple[str, ...]  # more than one if they share an alias
    rest: tuple[str, ...]  # the path's other words
    rivals: tuple[str, ...] = ()  # other tasks that the path also names


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def aliases(self) -> tuple[str, ...]: ...


class Names:
    """Finds a suite's task names and aliases in paths. They match only as sequences of whole words."""

    def __init__(self, tasks: Iterable[Named]) -> None:
        self.tasks = list(tasks)
        self.phrases: dict[tuple[str, ...], list[str]] = {}
        for task in self.tasks:
            for phrase in {tuple(words(name)) for name in task.aliases} - {()}:
                self.phrases.setdefault(phrase, []).append(task.name)
        self.phrases |= {tuple(words(task.name)): [task.name] for task in self.tasks}
        self._by_first_word: dict[str, list[tuple[str, ...]]] = {}  # phrases, the longest first
        for phrase in sorted(filter(None, self.phrases), key=len, reverse=True):
            self._by_first_word.setdefault(phrase[0], []).append(phrase)

    def exact(self, name: str) -> list[str]:
        return self.phrases.get(tuple(words(name)), [])

    def match(self, path: str) -> Match | None:
        """Return the task that a path names.

        A name that is a whole folder or file name wins. Otherwise the longest name wins, then the deepest.
        """
        path_words = list[str]()
        whole_parts = set()
        for part in map(words, path.split("/")[-50:]):
            whole_parts.add((len(path_words), len(path_words) + len(part)))
            path_words += part
        named = _most_specific(self._named(path_words))
        if not named:
            return None

        def priority(span: _Span) -> tuple[bool, int, _Span]:
            if span in whole_parts:
                return True, 0, span
            return False, len("".join(path_words[slice(*span)])), span

        start, end = max(named, key=priority)
        best = named[start, end]
        rivals = dict.fromkeys(task for tasks in named.values() for task in tasks if task not in best)
        return Match(tuple(best), (*path_words[:start], *path_words[end:]), tuple(rivals))

    def _named(self, path_words: list[str]) -> dict[_Span, list[str]]:
        """Return the tasks for each span of words that is a name, unless it lies inside a longer name."""
        named = {}
        reached = 0
        for start, word in enumerate(path_words):
            for phrase in self._by_first_word.get(word, ()):
                end = start + len(phrase)
                if end > reached and tuple(path_words[start:end]) == phrase:
                    named[start, end] = self.phrases[phrase]
                    reached = end
        return named

    def nearest(self, path: str) -> str:
        """Return ' Did you mean …?' for the first part of the path that is close to a task's name."""
        parts = [part.casefold() for part in path.split("/")[-3:]]
        names = [task.name for task in self.tasks]
        tries = (suggestion(word, names) for word in [*parts, *words("/".join(parts))[:20]])
        return next(filter(None, tries), "")


def _most_specific(named: dict[_Span, list[str]]) -> dict[_Span, list[str]]:
    """Drop an alias of several tasks if the path also names some of them, as `assin/assin-rte` does."""
    task_sets = {frozenset(tasks) for tasks in named.values()}
    vague = {tasks for tasks in task_sets if any(other < tasks for other in task_sets)}
    return {span: tasks for span, tasks in named.items() if frozenset(tasks) not in vague}


_SEEDS = [
    re.compile(rf"(?<![^\W\d_]){word}s?[-_ =.]?(\d{{1,20}})", re.IGNORECASE) for word in ("seed", "run")
]
_STEPS = "checkpoint|ckpt|epoch|ep|step|iter(?:ation)?"
_STEP = re.compile(rf"(?i)(?<![^\W\d_])(?:{_STEPS})s?[-_ =./]?(\d{{1,20}})")
PIECE = re.compile(r"\d+|[^\W\d_]+|/")
_DEV = frozenset(["dev", "val", "valid", "validation", "devel", "development"])
_NOT_TEST = _DEV | {"train", "training", "eval"}


def seed_span(path: str) -> tuple[int, int] | None:
    """Return where a path has its seed. `seed13` wins over `run-2`, and a later match over an earlier one."""
    for pattern in _SEEDS:
        if matches := list(pattern.finditer(path)):
            return matches[-1].span(1)
    return None


def seed_in(path: str) -> str | None:
    span = seed_span(path)
    return span and str(int(path[slice(*span)]))


def step_in(path: str) -> int | None:
    numbers = _STEP.findall(path)
    return int(numbers[-1]) if numbers else None


def pieces(path: str) -> list[str]:
    """Return a path's words, numbers and slashes."""
    return PIECE.findall(path[-1000:].casefold())


def is_primary(name: str) -> bool:
    """Return whether the name has the word `primary`, as in `teamPrimary` but not in `non-primary`."""
    parts = [piece for word in name_words(name[-200:]) for piece in pieces(word)]
    return any(part == "primary" and before not in ("non", "not") for before, part in pairwise(["", *parts]))


def precedence(name: str) -> tuple[int, int, str]:
    """Return a run's sort key: the primary run comes first, then the numbered runs, then the others."""
    numbers = [piece for piece in pieces(name) if piece.isdecimal()]
    number = int(numbers[-1][:20]) if numbers else 0
    if is_primary(name):
        return 0, number, name
    return 1 if numbers else 2, number, name


def other_split(path: str, free: Iterable[str]) -> str | None:
    """Return the word, such as `dev`, which shows that a path is not for the test set.

    Only the words in `free` count. The deepest folder or file name that names a split decides.
    """
    for part in reversed(path.split("/")[-50:]):
        part_words = set(words(part)).intersection(free)
        if "test" in part_words:
            return None
        if splits := part_words & _NOT_TEST:
            return min(splits, key=lambda word: (word not in _DEV, word))
    return None


def is_plainly_not_test(path: str, word: str) -> bool:
    """Return whether this word clearly marks another split. A folder `train` or `eval` may be a script's."""
    return word in _DEV or (word != "eval" and word in words(path.rpartition("/")[2]))


def is_dev(name: str) -> bool:
    return not _DEV.isdisjoint(words(name)) and "test" not in words(name)


@lru_cache(maxsize=8)
def _by_spelling(slices: tuple[str, ...]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name in slices:
        names.setdefault("".join(words(name)), []).append(name)
    return names


def slice_in(rest: tuple[str, ...], slices: Iterable[str]) -> str | None:
    """Return the slice that a path's words name, if exactly one. `ptbr` may be written as `pt-br`."""
    spellings = {*rest, *map("".join, pairwise(rest))}
    by_spelling = _by_spelling(tuple(slices))
    named = [name for word in spellings for name in by_spelling.get(word, ())]
    return named[0] if len(named) == 1 else None
