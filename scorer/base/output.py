"""Writing outputs completely or not at all: each is built in a staging folder nearby, and then renamed."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from stat import S_ISREG

from scorer.base.problems import ScorerError

SCRATCH = ".score-submission-"  # how the name of a staging folder starts
_MINUTE = 60
_DAY = 86_400


def _lock(folder: Path, stack: ExitStack, *, wait: bool = False) -> bool:
    """Lock the folder until `stack` closes or the process dies. Return False if the system has no locks.

    Raises BlockingIOError if the folder is already locked, unless `wait` is set.
    """
    if sys.platform == "win32":
        return False
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, handle)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise
    except OSError:
        return False
    return True


def _remove_stale_scratch(folder: Path) -> None:
    """Remove the staging folders of killed commands. A folder in use is locked or, without locks, recent."""
    for scratch in folder.glob(f"{SCRATCH}*"):
        with suppress(OSError), ExitStack() as stack:
            entries = {entry.name for entry in scratch.iterdir()}
            age = time.time() - scratch.stat().st_mtime
            about_to_be_locked = not entries and age < _MINUTE
            if entries <= {"new", "old"} and not about_to_be_locked and (_lock(scratch, stack) or age > _DAY):
                shutil.rmtree(scratch)


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """Yield a temporary path on the target's file system. If this command is killed, the next removes it."""
    near = next(folder for folder in (target, *target.parents) if folder.is_dir())
    try:
        for folder in {near, target.parent}:
            _remove_stale_scratch(folder)
        with ExitStack() as stack, tempfile.TemporaryDirectory(prefix=SCRATCH, dir=near) as scratch:
            _lock(Path(scratch), stack)
            yield Path(scratch) / "new"
    except OSError as error:
        raise ScorerError(f"Cannot write {target}: {error.strerror or error}.") from error


@contextmanager
def new_file(target: Path) -> Iterator[Path]:
    """Yield a path to write, which replaces `target` on success."""
    target = target.absolute()
    with _scratch(target) as staged:
        yield staged
        target.parent.mkdir(parents=True, exist_ok=True)
        staged.replace(target)


def _version(path: Path) -> tuple[int, int] | None:
    """Return what changes when a file is written or replaced, or None if it is not a regular file."""
    with suppress(FileNotFoundError):
        status = path.lstat()
        return (status.st_ino, status.st_mtime_ns) if S_ISREG(status.st_mode) else None
    return None


def _try_rename(staged: Path, target: Path) -> bool:
    """Rename the folder. Return False if another command has just made `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        staged.rename(target)
    except OSError:
        if target.is_dir():
            return False
        raise
    return True


@contextmanager
def _staged_folder(target: Path, move_in: Callable[[Path], None]) -> Iterator[Path]:
    """Yield a folder to fill. Where `target` exists, `move_in` takes the finished folder.

    Commands move their files in one at a time. A command fails if another has changed them since it began.
    """
    with _scratch(target) as staged:
        before = {path.name: _version(path) for path in target.glob("*")}
        staged.mkdir()
        yield staged
        if not target.exists() and _try_rename(staged, target):
            return
        with ExitStack() as stack:
            _lock(target, stack, wait=True)
            if any(_version(target / path.name) != before.get(path.name) for path in staged.iterdir()):
                raise ScorerError(f"Another command has written {target} meanwhile. Run this one again.")
            move_in(staged)


def new_folder(target: Path, *, ours: bool = False) -> AbstractContextManager[Path]:
    """Yield an empty folder whose entries move into `target` on success.

    Other entries of `target` stay. One with the same name is replaced only if the caller
    knows `target` to be its own earlier output, and says so with `ours`.
    """
    target = target.absolute()

    def move_in(staged: Path) -> None:
        _swap(staged, target, sorted(entry.name for entry in staged.iterdir()), lambda _: ours)

    return _staged_folder(target, move_in)


def new_files(
    target: Path, earlier: Collection[str], is_ours: Callable[[str], bool], order: Callable[[str], int]
) -> AbstractContextManager[Path]:
    """Yield an empty folder whose files, at any depth, move into `target` on success, in this `order`.

    The `earlier` files are removed, and a file for which `is_ours` holds may be replaced. All others stay.
    """
    target = target.absolute()

    def move_in(staged: Path) -> None:
        names = {path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file()}
        in_order = sorted(sorted({*names, *earlier}), key=order)
        _swap(staged, target, in_order, lambda name: name in earlier or is_ours(name))

    return _staged_folder(target, move_in)


def _swap(staged: Path, target: Path, names: list[str], is_ours: Callable[[str], bool]) -> None:
    """For each name, move the old entry out of `target` and the staged one in. A failure undoes all moves."""
    old = staged.with_name("old")
    moves = []
    for name in names:
        if os.path.lexists(target / name):
            if not is_ours(name):
                raise ScorerError(f"{target / name} exists and would be overwritten. Choose another folder.")
            moves.append((target / name, old / name))
        if (staged / name).exists():
            moves.append((staged / name, target / name))
    with ExitStack() as undo:
        for source, destination in moves:
            if not destination.parent.is_dir():
                destination.parent.mkdir(parents=True)
                undo.callback(destination.parent.rmdir)
            undo.callback(_move_back, source, destination)
            shutil.move(source, destination)
        undo.pop_all()


def _move_back(source: Path, destination: Path) -> None:
    if os.path.lexists(destination) and not os.path.lexists(source):
        shutil.move(destination, source)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8, with the same bytes on every system."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("utf-8", "backslashreplace"))
