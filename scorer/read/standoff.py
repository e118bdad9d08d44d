"""BRAT folders. Such a folder has a file for each document, and is read as one gold or one run."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from scorer.base.problems import Refusal
from scorer.read.document import Document, read_bytes
from scorer.read.member import Member, is_bookkeeping, is_hidden

ANNOTATIONS = ".ann"
TEXT = ".txt"
GAPS = "gaps between pieces"  # in a discontinuous span's record, the key for each gap's start and end
SUFFIXES = (ANNOTATIONS, TEXT, ".conf")  # files with these suffixes belong to a BRAT folder


def is_folder(path: Path) -> bool:
    return path.is_dir() and any(not is_hidden(file.name) for file in path.glob(f"*{ANNOTATIONS}"))


def files_in(folder: Path) -> list[Path]:
    """Return the annotations and the texts in a folder of gold."""
    files = [file for file in sorted(folder.iterdir()) if file.is_file() and not is_hidden(file.name)]
    annotated = {file.stem for file in files if file.suffix == ANNOTATIONS}
    return [
        file
        for file in files
        if file.suffix in (ANNOTATIONS, TEXT)
        and (file.stem in annotated or not is_bookkeeping(file.name.lower()))
    ]


def with_folders(members: list[Member], name_of_the_root: str) -> list[Member]:
    """Replace the files of each BRAT folder with a single member. A run's copies of the texts are dropped."""
    annotations = defaultdict(list)
    for member in members:
        if member.path.endswith(ANNOTATIONS):
            annotations[member.folder].append(member)

    def is_in_brat_folder(member: Member) -> bool:
        return member.folder in annotations and member.path.endswith(SUFFIXES)

    folders = [
        Member(
            folder or name_of_the_root,
            0,
            bytes,
            disk=parts[0].disk and parts[0].disk.parent,
            parts=tuple(parts),
        )
        for folder, parts in annotations.items()
    ]
    return [*(member for member in members if not is_in_brat_folder(member)), *folders]


def document_at(path: Path) -> Document:
    """Return the content of a gold file or of a gold folder in BRAT's format."""
    if not path.is_dir():
        return Document.of(path.name, read_bytes(path))
    if files := {file.name: read_bytes(file) for file in files_in(path)}:
        return Document("records", files=files)
    raise Refusal("unreadable", "This is a folder, and it holds no .ann files in BRAT's format.")
