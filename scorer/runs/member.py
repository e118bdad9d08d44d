"""One file of a submission, wherever it is stored."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from scorer.base import limits
from scorer.base.problems import Refusal, quoted
from scorer.read import binary
from scorer.read.document import Document

TEXT_SUFFIXES = frozenset([
    ".conll", ".conllu", ".conllup", ".conll03", ".tsv", ".csv", ".tab", ".txt", ".json", ".jsonl",
    ".ndjson", ".xml", ".iob", ".iob2", ".bio", ".ner", ".tags", ".labels", ".out", ".pred", ".preds",
    ".predictions", ".dat", ".hyp", ".sys",
])  # fmt: skip


@dataclass(frozen=True, eq=False)
class Member:
    path: str  # from the submission's root, with forward slashes
    size: int
    read: Callable[[], bytes]
    refusal: Refusal | None = None
    disk: Path | None = None
    document: Document | None = None  # of predictions in memory, whose path only names their task and seed

    @property
    def file(self) -> str | None:
        """What a problem may name."""
        return None if self.document else self.path

    @cached_property
    def name(self) -> str:
        return self.path.rpartition("/")[2].casefold()

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @cached_property
    def suffix(self) -> str:
        """Without `.gz`. Empty for `seed1` and `model.seed1`, whose end is no file type."""
        suffix = PurePosixPath(self.name.removesuffix(".gz")).suffix
        return suffix if suffix in TEXT_SUFFIXES or suffix[1:].isalpha() or len(suffix) == 3 else ""

    @property
    def is_gzipped(self) -> bool:
        return self.name.endswith(".gz")

    @property
    def is_read(self) -> bool:
        return self.suffix not in binary.NOT_READ

    @cached_property
    def stem(self) -> str:
        """The path without the suffix."""
        return self.path[: len(self.path) - len(self.suffix) - (len(".gz") if self.is_gzipped else 0)]


def is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.casefold() in ("__macosx", "thumbs.db", "desktop.ini")


def check_paths(paths: list[str]) -> None:
    """Refuse paths that are too long, since each is searched for tasks, seeds and slices."""
    if len(longest := max(paths, key=len, default="")) > limits.PATH:
        message = f"The path {quoted(longest)} is over the limit of {limits.PATH:,} characters. Shorten it."
        raise Refusal("too-large", message)
    limits.enforce(sum(map(len, paths)), limits.ALL_PATHS, "characters in all paths together")


def unsafe(path: str, why: str) -> Member:
    return Member(
        path, 0, bytes, Refusal("unsafe-path", f"{why} Hand in the file itself, inside the submission.")
    )
