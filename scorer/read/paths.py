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


def words(text: str) -> list[str]:
    return plain_words(normalize("NFC", text[-1000:]))  # macOS stores names decomposed


@dataclass(frozen=True)
class Match:
    tasks: tuple[str, ...]  # several where they share an alias
    rest: tuple[str, ...]  # the path's other words
    rivals: tuple[str, ...] = ()


class Named(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def aliases(self) -> tuple[str, ...]: ...


class Names:
    """A suite's task names and aliases, as runs of whole words."""

    def __init__(self, tasks: Iterable[Named]) -> None:
        self.tasks = list(tasks)
        self.phrases: dict[tuple[str, ...], list[str]] = {}
        for task in self.tasks:
            for phrase in {tuple(words(name)) for name in task.aliases} - {()}:
                self.phrases.setdefault(phrase, []).append(task.name)
        self.phrases |= {tuple(words(task.name)): [task.name] for task in self.tasks}
        self.opening: dict[str, list[tuple[str, ...]]] = {}  # by their first word, the longest first
        for phrase in sorted(filter(None, self.phrases), key=len, reverse=True):
            self.opening.setdefault(phrase[0], []).append(phrase)

    def exact(self, name: str) -> list[str]:
        return self.phrases.get(tuple(words(name)), [])

    def match(self, path: str) -> Match | None:
        """Return a path's task. A part that is only its name wins, then the longest, then the deepest."""
        path_words = list[str]()
        whole = set()
        for part in map(words, path.split("/")[-50:]):
            whole.add((len(path_words), len(path_words) + len(part)))
            path_words += part
        named = self._named(path_words)
        # `assin/assin-rte` names one task: an alias of several gives way to the name of one of them.
        meanings = {frozenset(tasks) for tasks in named.values()}
        vague = {tasks for tasks in meanings if any(other < tasks for other in meanings)}
        spans = [span for span, tasks in named.items() if frozenset(tasks) not in vague]
        if not spans:
            return None
        start, end = max(
            spans, key=lambda s: (s in whole, 0 if s in whole else len("".join(path_words[s[0] : s[1]])), s)
        )
        rivals = dict.fromkeys(
            task for span in spans for task in named[span] if task not in named[start, end]
        )
        return Match(tuple(named[start, end]), (*path_words[:start], *path_words[end:]), tuple(rivals))

    def _named(self, path_words: list[str]) -> dict[tuple[int, int], list[str]]:
        """Return the tasks of each stretch of these words that is a name, and lies in no longer one."""
        named = {}
        reached = 0
        for at, word in enumerate(path_words):
            for phrase in self.opening.get(word, ()):
                end = at + len(phrase)
                if end > reached and tuple(path_words[at:end]) == phrase:
                    named[at, end] = self.phrases[phrase]
                    reached = end
        return named

    def nearest(self, path: str) -> str:
        """' Did you mean …?' for the first part of the path that is close to a task's name."""
        parts = [part.casefold() for part in path.split("/")[-3:]]
        names = [task.name for task in self.tasks]
        tries = (suggestion(word, names) for word in [*parts, *words("/".join(parts))[:20]])
        return next(filter(None, tries), "")


_SEEDS = [
    re.compile(rf"(?<![^\W\d_]){word}s?[-_ =.]?(\d{{1,20}})", re.IGNORECASE) for word in ("seed", "run")
]
_STEPS = "checkpoint|ckpt|epoch|ep|step|iter(?:ation)?"
_STEP = re.compile(rf"(?i)(?<![^\W\d_])(?:{_STEPS})s?[-_ =./]?(\d{{1,20}})")
PIECE = re.compile(r"\d+|[^\W\d_]+|/")
_DEV = frozenset(["dev", "val", "valid", "validation", "devel", "development"])
_NOT_TEST = _DEV | {"train", "training", "eval"}


def seed_span(path: str) -> tuple[int, int] | None:
    """Return where a path has its seed. `seed13` wins over `run-2`, and the deeper over the higher."""
    matches = next(filter(None, (list(pattern.finditer(path)) for pattern in _SEEDS)), None)
    return matches[-1].span(1) if matches else None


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
    """Return whether `primary` is a word of the name, as in `teamPrimary`, and no `non-primary` is."""
    own = [piece for word in name_words(name[-200:]) for piece in pieces(word)]
    return any(piece == "primary" and before not in ("non", "not") for before, piece in pairwise(["", *own]))


def precedence(name: str) -> tuple[int, int, str]:
    """Return a run's place in the order: the primary one, those with a number, and the others."""
    numbers = [piece for piece in pieces(name) if piece.isdecimal()]
    return 0 if is_primary(name) else 1 if numbers else 2, int(numbers[-1][:20]) if numbers else 0, name


def other_split(path: str, free: Iterable[str]) -> str | None:
    """Return the word by which a path is not for the test set. The deepest such name decides."""
    for part in reversed(path.split("/")[-50:]):
        said = set(words(part)).intersection(free)
        if "test" in said:
            return None
        if splits := said & _NOT_TEST:
            return min(splits, key=lambda word: (word not in _DEV, word))
    return None


def is_plainly_not_test(path: str, word: str) -> bool:
    """Return whether more than a folder `train` or `eval` says so, which may just be a script's."""
    return word in _DEV or (word != "eval" and word in words(path.rpartition("/")[2]))


def is_dev(name: str) -> bool:
    return not _DEV.isdisjoint(words(name)) and "test" not in words(name)


@lru_cache(maxsize=8)
def _by_spelling(slices: tuple[str, ...]) -> dict[str, list[str]]:
    spelt: dict[str, list[str]] = {}
    for name in slices:
        spelt.setdefault("".join(words(name)), []).append(name)
    return spelt


def slice_in(rest: tuple[str, ...], slices: Iterable[str]) -> str | None:
    """`ptbr` may be written `pt-br`."""
    spelt = {*rest, *map("".join, pairwise(rest))}
    by_spelling = _by_spelling(tuple(slices))
    named = [name for word in spelt for name in by_spelling.get(word, ())]
    return named[0] if len(named) == 1 else None
