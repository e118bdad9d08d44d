"""Finding a suite's tasks in a path."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import normalize

from scorer.base.problems import suggestion
from scorer.kinds.task import Task
from scorer.read.names import words as plain_words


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
