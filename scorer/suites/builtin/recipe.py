"""What a built-in suite's builders are given, and what they give back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorer.columns.document import Document
from scorer.kinds.task import Task
from scorer.output import write_text


@dataclass(frozen=True)
class Job:
    folder: Path  # to write into
    tasks: Mapping[str, Task]
    sources: Sequence[Path]  # the recipe's, in its order
    options: Mapping[str, str]
    remarks: list[str] = field(default_factory=list)

    def document(self, source: int = 0) -> Document:
        return Document.of(self.sources[source].name, self.sources[source].read_bytes())

    def columns(self, source: int = 0) -> dict[str, list[str]]:
        sheet = self.document(source).sheet("value")
        return dict(zip(sheet.names or (), sheet.columns, strict=True)) if sheet else {}

    def write(self, task: str, text: str) -> None:
        write_text(self.folder / str(self.tasks[task].gold), text)


Found = dict[str, dict[str, Any]]  # by task, the keys of suite.toml that only the data can tell


@dataclass(frozen=True)
class Recipe:
    tasks: tuple[str, ...]
    build: Callable[[Job], Found]
    pinned: tuple[str, ...] = ()  # files of sources.toml
    supplied: str = ""  # or else the NAME in --source NAME=FILE
    how_to_get: str = ""
