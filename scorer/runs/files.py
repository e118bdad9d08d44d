"""A submission as a list of files, and the documents in them. Nothing is read before it is needed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from scorer.base import limits
from scorer.base.problems import Log, Refusal, ScorerError, quoted
from scorer.fields.base import LABEL_LIST, MODEL_CONFIG
from scorer.read import binary, standoff
from scorer.read.document import Document, decode, json_values, with_plain_line_ends
from scorer.read.member import Member, NamedSet, check_paths, is_hidden, unsafe
from scorer.runs import archives


class LabelLists:
    """Each is read once, however many runs and tasks lie below it."""

    def __init__(self, members: Iterable[Member], read: Callable[[Member], bytes]) -> None:
        self._read = read
        self._at = {(m.folder, m.name): m for m in members if m.name in (LABEL_LIST, MODEL_CONFIG)}
        self._texts: dict[Member, str | Refusal] = {}

    def __contains__(self, member: Member) -> bool:
        return (member.folder, member.name) in self._at

    def of(self, run: Member) -> tuple[Member, ...]:
        """Return the nearest labels.txt at or above the file, and then the config.json beside it."""
        parts = run.folder.split("/")
        lists = (self._at.get(("/".join(parts[:depth]), LABEL_LIST)) for depth in range(len(parts), -1, -1))
        nearest = next((member for member in lists if member not in (None, run)), None)
        config = self._at.get((run.folder, MODEL_CONFIG))
        return tuple(member for member in (nearest, config) if member is not None and member != run)

    def lines(self, member: Member, most: int) -> list[str]:
        """Return a class for each line. Beyond `most`, the last holds all the rest."""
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
        """Return a model's labels in order, and none for any other file of that name."""
        try:
            limits.enforce(config.size, limits.CONFIG_BYTES, "bytes")
            names = json_values(with_plain_line_ends(decode(self._read(config))))[0][0]["id2label"]
            return [str(names[str(number)]) for number in range(len(names))]
        except (Refusal, LookupError, TypeError):
            return []


_LONGEST_NAME = 200  # of a test set, as far as it is looked at
_DOCUMENTS_KEPT = 2
_OF_A_TRAINER = (
    "all_results.json",
    "predict_results.json",
    "trainer_state.json",
    "training_args.bin",
    MODEL_CONFIG,
)


@dataclass(eq=False)
class Submission:
    name: str
    members: list[Member] = field(default_factory=list)
    refusal: Refusal | None = None  # of the submission as a whole
    lone_file: bool = False
    context: str = ""  # the path above the members, which may name their task
    broken: dict[Member, Refusal] = field(default_factory=dict)  # files that cannot say what tasks they hold
    _counted: dict[str, int] = field(default_factory=dict)
    _total: int = 0
    _sets: dict[str, int] = field(default_factory=dict)
    _documents: dict[str, Document] = field(default_factory=dict)
    _entries: dict[str, list[NamedSet]] = field(default_factory=dict)

    @cached_property
    def label_lists(self) -> LabelLists:
        return LabelLists(self.members, self.read)

    def is_trainer_output(self, member: Member) -> bool:
        """Return whether the file holds the predictions in an output folder of transformers' scripts."""
        folder = member.disk.parent if self.lone_file and member.disk else None
        beside = (
            {name for name in _OF_A_TRAINER if (folder / name).is_file()}
            if folder
            else {other.name for other in self.members if other.folder == member.folder}
        )
        return member.name.startswith("predict") and not beside.isdisjoint(_OF_A_TRAINER)

    def read(self, member: Member) -> bytes:
        """Return the file's bytes, unpacked if it is gzipped."""
        if member.refusal:
            raise member.refusal
        limits.enforce(member.size, limits.FILE_BYTES, "bytes in a file")
        self._count(member, member.size)
        if not member.is_gzipped:
            return member.read()
        self._count(member, limits.FILE_BYTES // 4)  # so that unpacking in vain is bounded too
        data = binary.gunzipped(member.read())
        self._count(member, len(data))
        return data

    def _count(self, member: Member, size: int) -> None:
        self._total += size - self._counted.get(member.path, 0)
        self._counted[member.path] = size
        limits.enforce(self._total, limits.TOTAL_BYTES, "bytes in a submission")

    def document(self, member: Member, screen: Callable[[bytes], None] = lambda _: None) -> Document:
        """Return the parsed file, which is kept since it may feed several tasks.

        `screen` may refuse it first.
        """
        if member.document:
            return member.document
        if member.path not in self._documents:
            for old in list(self._documents)[: 1 - _DOCUMENTS_KEPT]:
                del self._documents[old]
            if member.parts:
                files = {part.path.rpartition("/")[2]: self.read(part) for part in member.parts}
                screen(b"".join(files.values()))
                document = Document("records", files=dict(sorted(files.items())))
            else:
                screen(data := self.read(member))
                document = Document.of(member.name.removesuffix(".gz"), data)
            self._count_sets(member, document)
            self._documents[member.path] = document
        return self._documents[member.path]

    def _count_sets(self, member: Member, document: Document) -> None:
        if document.test_sets and member.path not in self._sets:
            total = sum(self._sets.values()) + len(document.test_sets)
            limits.enforce(total, limits.MEMBERS, "test sets in a submission")
            self._sets[member.path] = len(document.test_sets)

    def entries(self, member: Member) -> list[NamedSet]:
        """Return the test sets that a BENCHić file names. One that is broken gets into `broken`."""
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
            NamedSet(at, one.test[-_LONGEST_NAME:], one.train, one.seed) for at, one in enumerate(test_sets)
        ]


def text_of(name: str) -> str:
    """Return a file name as UTF-8 text, whatever the locale."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def _stem(name: str) -> str:
    """Return the path without its suffix, which `model-1.5` does not have."""
    return name if name.rpartition(".")[2].isdecimal() else PurePosixPath(name).stem


def name_of(path: Path) -> str:
    name = text_of(Path(os.path.abspath(path)).name)  # noqa: PTH100 (it must not follow links)
    return name if path.is_dir() else archives.without_suffix(name) or _stem(name.removesuffix(".gz"))


@contextmanager
def opened(path: Path, pass_over: str = "") -> Iterator[Submission]:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise ScorerError(f"There is no file or folder {path}.")
    submission = Submission(name_of(path), context="/".join(path.absolute().parts[-2:]))
    with ExitStack() as stack:
        try:
            members = _walk(path) if path.is_dir() else [_on_disk(path, path.name)]
            members = [member for member in members if member.path != pass_over]
            lone = members[0] if len(members) == 1 else None
            if lone and lone.disk and not lone.refusal and archives.without_suffix(lone.path):
                members = archives.members(lone.disk, stack)
            else:
                submission.lone_file = not path.is_dir()
            if not submission.lone_file:
                members = standoff.with_folders(members, submission.name)
            submission.members = sorted(members, key=lambda member: member.path)
            if submission.lone_file:
                beside = [path.with_name(name) for name in (LABEL_LIST, MODEL_CONFIG) if name != path.name]
                submission.members += [_on_disk(file, file.name) for file in beside if file.is_file()]
                submission.context = "/".join(path.absolute().parts[-3:-1])
        except Refusal as refusal:
            submission.refusal = refusal
        yield submission


def listed(entry: Path) -> list[Member]:
    """Return a file, or all files in a folder, by their paths from the folder above."""
    if not entry.is_dir():
        return [_on_disk(entry, entry.name)]
    inside = [] if (entry / "suite.toml").exists() else _walk(entry)
    members = [replace(member, path=f"{text_of(entry.name)}/{member.path}") for member in inside]
    return standoff.with_folders(members, "")


def _reader(path: Path) -> Callable[[], bytes]:
    def read() -> bytes:
        try:
            with path.open("rb") as file:
                data = file.read(min(path.stat().st_size, limits.FILE_BYTES) + 1)
        except OSError as error:
            raise Refusal("unreadable", f"Cannot read the file: {error.strerror}.") from None
        return data

    return read


def _on_disk(path: Path, name: str) -> Member:
    name = text_of(name)
    if not os.path.isfile(path):  # noqa: PTH113
        refusal = Refusal("unreadable", "This is not a regular file, or is a broken link. Hand in a copy.")
        return Member(name, 0, bytes, refusal)
    return Member(name, path.stat().st_size, _reader(path), disk=path)


def _walk(root: Path) -> list[Member]:
    """List a folder but for its suites, so that it may hold its gold beside its predictions."""
    members = []
    folders = [(root, "")]
    inside = root.resolve()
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
                    if entry.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(inside):
                        members.append(unsafe(name, "This link leads out of the submission."))
                    elif not os.path.isdir(path):  # noqa: PTH112
                        members.append(_on_disk(path, name))
                    elif not entry.is_symlink() and not (path / "suite.toml").exists():
                        folders.append((path, f"{name}/"))
        except OSError as error:
            raise Refusal("unreadable", f"Cannot list {folder.name!r}: {error.strerror}.") from None
    check_paths([member.path for member in members])
    return members


RESERVED_NAMES = ("metadata", "metadata.yaml")


def warn_of_reserved_names(submission: Submission, log: Log) -> None:
    """Warn of the names that Codabench keeps for itself at the root of an upload."""
    at_the_root = {member.path.partition("/")[0] for member in submission.members}
    for name in sorted(at_the_root.intersection(RESERVED_NAMES)):
        message = f'Codabench fails an upload with {quoted(name)} at its root, as a "bad or empty zip file".'
        log.about(file=name).add("reserved-name", f"{message} Rename it, or leave it out.")
