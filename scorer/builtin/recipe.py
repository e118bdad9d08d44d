"""What a built-in suite's builders are given, and what they give back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scorer.formats.document import Document
from scorer.output import write_text
from scorer.task import Task


@dataclass(frozen=True)
class Job:
    folder: Path  # to write into
    tasks: Mapping[str, Task]
    sources: Sequence[Path]  # the recipe's, in its order
    options: Mapping[str, str]
    remarks: list[str] = field(default_factory=list)

    def document(self, source: int = 0) -> Document:
        return Document.of(self.sources[source].name, self.sources[source].read_bytes())

    def columns(self, source: int = 0, sentences: bool = False) -> dict[str, list[str]]:
        sheet = self.document(source).sheet(sentences)
        return dict(zip(sheet.names or (), sheet.columns, strict=True)) if sheet else {}

    def write(self, task: str, text: str) -> None:
        write_text(self.folder / self.tasks[task].gold, text)


Settings = dict[str, dict[str, Any]]  # by task, the keys of suite.toml that only the data can tell


@dataclass(frozen=True)
class Recipe:
    tasks: tuple[str, ...]
    build: Callable[[Job], Settings]
    pinned: tuple[str, ...] = ()  # files of sources.toml
    supplied: str = ""  # or else the NAME in --source NAME=FILE
    how_to_get: str = ""
