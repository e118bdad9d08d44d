"""Finding a suite's tasks in a path."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

from scorer.columns.roles import words as plain_words
from scorer.kinds.task import Task
from scorer.problems import suggestion


def words(text: str) -> list[str]:
    return plain_words(normalize("NFC", text[-1000:]))  # macOS stores names decomposed


@dataclass(frozen=True)
class Match:
    tasks: tuple[str, ...]  # several where they share an alias
    rest: tuple[str, ...]  # the path's other words
    rivals: tuple[str, ...] = ()


class Names:
    """A suite's task names and aliases, as runs of whole words."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.tasks = list(tasks)
        self.phrases: dict[tuple[str, ...], list[str]] = {}
        for task in self.tasks:
            for phrase in {tuple(words(name)) for name in task.aliases} - {()}:
                self.phrases.setdefault(phrase, []).append(task.name)
        self.phrases |= {tuple(words(task.name)): [task.name] for task in self.tasks}
        self.sizes = sorted({len(phrase) for phrase in self.phrases})

    def exact(self, name: str) -> list[str]:
        return self.phrases.get(tuple(words(name)), [])

    def match(self, path: str) -> Match | None:
        """A folder or file named for nothing but a task wins; then the longest name, then the deepest."""
        found, whole = list[str](), set()
        for part in path.split("/")[-50:]:
            whole.add((len(found), len(found) + len(words(part))))
            found += words(part)
        spans = [
            (at, at + size)
            for size in self.sizes
            for at in range(len(found) - size + 1)
            if tuple(found[at : at + size]) in self.phrases
        ]
        spans = [
            (a, b) for a, b in spans if not any(c <= a and b <= d and (c, d) != (a, b) for c, d in spans)
        ]
        named = {span: self.phrases[tuple(found[span[0] : span[1]])] for span in spans}
        # `assin/assin-rte` names one task: an alias of several gives way to the name of one of them.
        spans = [s for s in spans if not any(set(named[other]) < set(named[s]) for other in spans)]
        if not spans:
            return None
        start, end = max(
            spans, key=lambda s: (s in whole, 0 if s in whole else len("".join(found[s[0] : s[1]])), s)
        )
        rivals = dict.fromkeys(
            task for span in spans for task in named[span] if task not in named[start, end]
        )
        return Match(tuple(named[start, end]), (*found[:start], *found[end:]), tuple(rivals))

    def nearest(self, path: str) -> str:
        """' Did you mean …?' for the first part of the path that is close to a task's name."""
        parts = [part.casefold() for part in path.split("/")[-3:]]
        names = [task.name for task in self.tasks]
        tries = (suggestion(word, names) for word in [*parts, *words("/".join(parts))[:20]])
        return next(filter(None, tries), "")
