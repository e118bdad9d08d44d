"""Writing outputs whole or not at all: build them beside their place, then rename."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scorer.errors import ScorerError


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """A path on the target's file system that is gone afterwards, whatever happens."""
    near = next(folder for folder in (target, *target.parents) if folder.is_dir())
    try:
        with tempfile.TemporaryDirectory(prefix=".score-submission-", dir=near) as scratch:
            yield Path(scratch) / "new"
    except OSError as error:
        raise ScorerError(f"Cannot write {target}: {error.strerror or error}.") from error


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Yields a path to write, which replaces `target` on success."""
    target = target.absolute()
    with _scratch(target) as staged:
        yield staged
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)


@contextmanager
def new_folder(target: Path, *, ours: bool = False) -> Iterator[Path]:
    """Yields an empty folder whose entries move into `target` on success.

    Other entries of `target` stay. One with the same name is replaced only if the caller
    knows `target` to be its own earlier output, and says so with `ours`.
    """
    target = target.absolute()
    with _scratch(target) as staged:
        staged.mkdir()
        yield staged
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.rename(target)
            return
        names = sorted(entry.name for entry in staged.iterdir())
        taken = [name for name in names if (target / name).exists()]
        if taken and not ours:
            raise ScorerError(f"{target / taken[0]} exists and would be overwritten. Choose another folder.")
        _swap(staged, target, names, taken)


def _swap(staged: Path, target: Path, names: list[str], taken: list[str]) -> None:
    old = staged.with_name("old")
    old.mkdir()
    moves = [(target / name, old / name) for name in taken] + [
        (staged / name, target / name) for name in names
    ]
    try:
        for source, destination in moves:
            shutil.move(source, destination)
    except BaseException:
        for source, destination in reversed(moves):
            if destination.exists() and not source.exists():
                shutil.move(destination, source)
        raise


def write_text(path: Path, text: str) -> None:
    """UTF-8 with the same bytes on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("utf-8", "backslashreplace"))
