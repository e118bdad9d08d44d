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
    folder: Path  # the folder to write into
    tasks: Mapping[str, Task]
    sources: Sequence[Path]  # the recipe's source files, in its order
    options: Mapping[str, str]
    remarks: list[str] = field(default_factory=list)
    split: str = "test"

    def document(self, source: int = 0) -> Document:
        return Document.of(self.sources[source].name, self.sources[source].read_bytes())

    def columns(self, source: int = 0, needed: Sequence[str] = ()) -> dict[str, list[str]]:
        try:
            document = self.document(source)
            table = None if document.is_delimited("value") else document.structured_table("value")
        except Refusal as refusal:
            raise ScorerError(f"{self.sources[source]}: {refusal.message}") from None
        by_name = {name: table.texts(index) for index, name in enumerate(table.names or ())} if table else {}
        if lacking := [name for name in needed if name not in by_name]:
            raise ScorerError(
                f"{self.sources[source]} is not a JSON Lines file with the keys {listed(lacking)}."
            )
        return by_name

    def file(self, task: str) -> str:
        prefix = "" if self.split == "test" else f"{self.split}-"
        return f"{prefix}{self.tasks[task].gold}"

    def write(self, task: str, text: str) -> None:
        write_text(self.folder / self.file(task), text)


KeysByTask = dict[str, dict[str, Any]]  # the keys of suite.toml that are known only from a task's test set


@dataclass(frozen=True)
class Recipe:
    tasks: tuple[str, ...]
    build: Callable[[Job], KeysByTask]
    pinned: tuple[str, ...] = ()  # the names of its source files in sources.toml
    supplied: str = ""  # the NAME in --source NAME=FILE, if the user must supply the source
    how_to_get: str = ""
    split: str = "test"
