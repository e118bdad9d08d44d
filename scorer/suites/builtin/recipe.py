"""What a built-in suite's builders are given, and what they give back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorer.base.output import write_text
from scorer.base.problems import Refusal, ScorerError, listed
from scorer.kinds.base import Task
from scorer.read.document import Document


@dataclass(frozen=True)
class Job:
    folder: Path  # to write into
    tasks: Mapping[str, Task]
    sources: Sequence[Path]  # the recipe's, in its order
    options: Mapping[str, str]
    remarks: list[str] = field(default_factory=list)
    split: str = "test"

    def document(self, source: int = 0) -> Document:
        return Document.of(self.sources[source].name, self.sources[source].read_bytes())

    def columns(self, source: int = 0, needed: Sequence[str] = ()) -> dict[str, list[str]]:
        try:
            document = self.document(source)
            table = None if document.is_delimited("value") else document.own_table("value")
        except Refusal as refusal:
            raise ScorerError(f"{self.sources[source]}: {refusal.message}") from None
        by_name = {name: table.texts(at) for at, name in enumerate(table.names or ())} if table else {}
        if lacking := [name for name in needed if name not in by_name]:
            raise ScorerError(
                f"{self.sources[source]} is no JSON Lines file with the keys {listed(lacking)}."
            )
        return by_name

    def file(self, task: str) -> str:
        return f"{'' if self.split == 'test' else f'{self.split}-'}{self.tasks[task].gold}"

    def write(self, task: str, text: str) -> None:
        write_text(self.folder / self.file(task), text)


Found = dict[str, dict[str, Any]]  # by task, the keys of suite.toml that only its test set can tell


@dataclass(frozen=True)
class Recipe:
    tasks: tuple[str, ...]
    build: Callable[[Job], Found]
    pinned: tuple[str, ...] = ()  # files of sources.toml
    supplied: str = ""  # or else the NAME in --source NAME=FILE
    how_to_get: str = ""
    split: str = "test"
