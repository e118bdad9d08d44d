"""A submission as a list of files, and the documents in them. Nothing is read before it is needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from scorer.base import limits
from scorer.base.problems import Log, Refusal, ScorerError, quoted
from scorer.fields.base import LABEL_LIST, MODEL_CONFIG
from scorer.read import binary, standoff
from scorer.read.document import Document, decode, json_values, with_plain_line_ends
from scorer.read.member import Member, NamedSet, check_paths, is_hidden, unsafe
from scorer.runs import archives

_LONGEST_NAME = 200  # only so many characters at the end of a test set's name are used
_DOCUMENTS_KEPT = 2
_RESERVED_NAMES = ("metadata", "metadata.yaml")
_TRAINER_FILES = (
    "all_results.json",
    "predict_results.json",
    "trainer_state.json",
    "training_args.bin",
    MODEL_CONFIG,
)


class LabelLists:
    """A submission's labels.txt and config.json files. Each is read once, however many runs use it."""

    def __init__(self, members: Iterable[Member], read: Callable[[Member], bytes]) -> None:
        self._read = read
        self._files = {
            (file.folder, file.name): file for file in members if file.name in (LABEL_LIST, MODEL_CONFIG)
        }
        self._texts: dict[Member, str | Refusal] = {}

    def __contains__(self, member: Member) -> bool:
        return (member.folder, member.name) in self._files

    def of(self, run: Member) -> tuple[Member, ...]:
        """Return the nearest labels.txt at or above the file, and then the config.json beside it."""
        parts = run.folder.split("/")
        folders = ("/".join(parts[:depth]) for depth in range(len(parts), -1, -1))
        lists = (self._files.get((folder, LABEL_LIST)) for folder in folders)
        nearest = next((member for member in lists if member not in (None, run)), None)
        config = self._files.get((run.folder, MODEL_CONFIG))
        return tuple(member for member in (nearest, config) if member is not None and member != run)

    def lines(self, member: Member, most: int) -> list[str]:
        """Return the classes, one from each line. After `most` lines, the rest is one last element."""
        if member not in self._texts:
            self._texts[member] = self._text(member)
        text = self._texts[member]
        if isinstance(text, Refusal):
            raise Refusal(text.code, f"{member.path}: {text.message}")
        return text.split("\n", most) if text else []

    def _text(self, member: Member) -> str | Refusal:
        if member.name == MODEL_CONFIG:
            return "\n".join(name.replace("\n", " ") for name in self._id2label(member))
        try:
            return with_plain_line_ends(decode(self._read(member))).rstrip()
        except Refusal as refusal:
            return refusal

    def _id2label(self, config: Member) -> list[str]:
        """Return a model's labels in order, or an empty list if the file is not a model's config."""
        try:
            limits.enforce(config.size, limits.CONFIG_BYTES, "bytes")
            names = json_values(with_plain_line_ends(decode(self._read(config))))[0][0]["id2label"]
            return [str(names[str(number)]) for number in range(len(names))]
        except (Refusal, LookupError, TypeError):
            return []


@dataclass(eq=False)
class Submission:
    name: str
    members: list[Member] = field(default_factory=list)
    refusal: Refusal | None = None  # an error of the submission as a whole
    is_single_file: bool = False  # it is one file, and not a folder or an archive
    context: str = ""  # the path above the members, which may name their task
    broken: dict[Member, Refusal] = field(default_factory=dict)  # BENCHić files that cannot be parsed
    _bytes_by_path: dict[str, int] = field(default_factory=dict)
    _total_bytes: int = 0
    _test_set_counts: dict[str, int] = field(default_factory=dict)
    _documents: dict[str, Document] = field(default_factory=dict)
    _entries: dict[str, list[NamedSet]] = field(default_factory=dict)

    @cached_property
    def label_lists(self) -> LabelLists:
        return LabelLists(self.members, self.read)

    def is_trainer_output(self, member: Member) -> bool:
        """Return whether the file holds the predictions in an output folder of transformers' scripts."""
        if self.is_single_file and member.disk:
            beside = {name for name in _TRAINER_FILES if (member.disk.parent / name).is_file()}
        else:
            beside = {other.name for other in self.members if other.folder == member.folder}
        return member.name.startswith("predict") and not beside.isdisjoint(_TRAINER_FILES)

    def read(self, member: Member) -> bytes:
        """Return the file's bytes, unpacked if it is gzipped."""
        if member.refusal:
            raise member.refusal
        limits.enforce(member.size, limits.FILE_BYTES, "bytes in a file")
        self._count_bytes(member, member.size)
        if not member.is_gzipped:
            return member.read()
        self._count_bytes(member, limits.FILE_BYTES // 4)  # so that failed attempts to unpack count too
        data = binary.gunzipped(member.read())
        self._count_bytes(member, len(data))
        return data

    def _count_bytes(self, member: Member, size: int) -> None:
        self._total_bytes += size - self._bytes_by_path.get(member.path, 0)
        self._bytes_by_path[member.path] = size
        limits.enforce(self._total_bytes, limits.TOTAL_BYTES, "bytes in a submission")

    def document(self, member: Member, screen: Callable[[bytes], None] = lambda _: None) -> Document:
        """Return the parsed file. The most recent files are cached, since one may serve several tasks.

        `screen` gets the bytes before they are parsed, and may raise a Refusal.
        """
        if member.document:
            return member.document
        if member.path not in self._documents:
            while len(self._documents) >= _DOCUMENTS_KEPT:
                oldest = next(iter(self._documents))
                del self._documents[oldest]
            if member.parts:
                files = {part.path.rpartition("/")[2]: self.read(part) for part in member.parts}
                screen(b"".join(files.values()))
                document = Document("records", files=dict(sorted(files.items())))
            else:
                data = self.read(member)
                screen(data)
                document = Document.of(member.name.removesuffix(".gz"), data)
            self._count_test_sets(member, document)
            self._documents[member.path] = document
        return self._documents[member.path]

    def _count_test_sets(self, member: Member, document: Document) -> None:
        if document.test_sets and member.path not in self._test_set_counts:
            total = sum(self._test_set_counts.values()) + len(document.test_sets)
            limits.enforce(total, limits.MEMBERS, "test sets in a submission")
            self._test_set_counts[member.path] = len(document.test_sets)

    def entries(self, member: Member) -> list[NamedSet]:
        """Return the test sets that a BENCHić file names. A file that cannot be parsed goes into `broken`."""
        if member.path not in self._entries:
            self._entries[member.path] = self._find_entries(member) if member.suffix == ".json" else []
        return self._entries[member.path]

    def _find_entries(self, member: Member) -> list[NamedSet]:
        names_test_sets = False
        try:
            data = self.read(member)
            names_test_sets = b'"predictions"' in data and b'"test"' in data
            test_sets = self.document(member).test_sets if names_test_sets else []
        except Refusal as refusal:
            if names_test_sets:
                self.broken[member] = refusal
            return []
        return [
            NamedSet(number, test_set.test[-_LONGEST_NAME:], test_set.train, test_set.seed)
            for number, test_set in enumerate(test_sets)
        ]


def text_of(name: str) -> str:
    """Return a file name as UTF-8 text, whatever the locale."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def _stem(name: str) -> str:
    """Return the name without its suffix. A final number, as in `model-1.5`, is not a suffix."""
    return name if name.rpartition(".")[2].isdecimal() else PurePosixPath(name).stem


def name_of(path: Path) -> str:
    name = text_of(Path(os.path.abspath(path)).name)  # noqa: PTH100 (it must not follow links)
    return name if path.is_dir() else archives.without_suffix(name) or _stem(name.removesuffix(".gz"))


@contextmanager
def opened(path: Path, leave_out: str = "") -> Iterator[Submission]:
    """Open a folder, an archive or a file as a submission, leaving out the file named `leave_out`."""
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise ScorerError(f"There is no file or folder {path}.")
    submission = Submission(name_of(path), context="/".join(path.absolute().parts[-2:]))
    with ExitStack() as stack:
        try:
            _add_members(submission, path, leave_out, stack)
        except Refusal as refusal:
            submission.refusal = refusal
        yield submission


def _add_members(submission: Submission, path: Path, left_out: str, stack: ExitStack) -> None:
    members = _walk(path) if path.is_dir() else [_on_disk(path, path.name)]
    members = [member for member in members if member.path != left_out]
    if archive := _only_archive(members):
        members = archives.members(archive, stack)
    if archive or path.is_dir():
        members = standoff.with_folders(members, submission.name)
        submission.members = sorted(members, key=lambda member: member.path)
    else:
        submission.is_single_file = True
        submission.members = members + _label_lists_beside(path)
        submission.context = "/".join(path.absolute().parts[-3:-1])


def _only_archive(members: list[Member]) -> Path | None:
    """Return the archive's path if the only member is an archive that can be opened."""
    if len(members) == 1 and not members[0].refusal and archives.without_suffix(members[0].path):
        return members[0].disk
    return None


def _label_lists_beside(path: Path) -> list[Member]:
    beside = [path.with_name(name) for name in (LABEL_LIST, MODEL_CONFIG) if name != path.name]
    return [_on_disk(file, file.name) for file in beside if file.is_file()]


def listed(entry: Path) -> list[Member]:
    """Return a file, or all files in a folder, with paths that start at the entry's parent."""
    if not entry.is_dir():
        return [_on_disk(entry, entry.name)]
    inside = [] if (entry / "suite.toml").exists() else _walk(entry)
    members = [replace(member, path=f"{text_of(entry.name)}/{member.path}") for member in inside]
    return standoff.with_folders(members, "")


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, limits.FILE_BYTES) + 1)
    except OSError as error:
        raise Refusal("unreadable", f"Cannot read the file: {error.strerror}.") from None


def _on_disk(path: Path, name: str) -> Member:
    name = text_of(name)
    if not os.path.isfile(path):  # noqa: PTH113
        refusal = Refusal("unreadable", "This is not a regular file, or is a broken link. Hand in a copy.")
        return Member(name, 0, bytes, refusal)
    return Member(name, path.stat().st_size, partial(_read_file, path), disk=path)


def _walk(root: Path) -> list[Member]:
    """List all files below a folder. Suites are skipped, so that the gold may lie beside the predictions."""
    members = []
    folders = [(root, "")]
    real_root = root.resolve()
    seen = 0
    while folders:
        folder, prefix = folders.pop()
        try:
            with os.scandir(folder) as entries:
                for entry in entries:
                    seen += 1
                    limits.enforce(seen, limits.MEMBERS, "files and folders in a submission")
                    path = folder / entry.name
                    name = prefix + entry.name
                    if is_hidden(entry.name):
                        continue
                    if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(real_root):
                        members.append(unsafe(text_of(name), "This link leads out of the submission."))
                    elif not os.path.isdir(path):  # noqa: PTH112
                        members.append(_on_disk(path, name))
                    elif not entry.is_symlink() and not (path / "suite.toml").exists():
                        folders.append((path, f"{name}/"))
        except OSError as error:
            raise Refusal("unreadable", f"Cannot list {folder.name!r}: {error.strerror}.") from None
    check_paths([member.path for member in members])
    return members


def warn_of_reserved_names(submission: Submission, log: Log) -> None:
    """Warn of the names that Codabench keeps for itself at the root of an upload."""
    at_the_root = {member.path.partition("/")[0] for member in submission.members}
    for name in sorted(at_the_root.intersection(_RESERVED_NAMES)):
        message = f'Codabench fails an upload with {quoted(name)} at its root, as a "bad or empty zip file".'
        log.about(file=name).add("reserved-name", f"{message} Rename it, or leave it out.")
