"""One file of a submission, wherever it is stored."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath

from scorer.base import limits
from scorer.base.problems import Refusal, quoted
from scorer.read import binary
from scorer.read.document import Document
from scorer.read.paths import Match, Names

TEXT_SUFFIXES = frozenset([
    ".conll", ".conllu", ".conllup", ".conll03", ".cupt", ".tsv", ".csv", ".tab", ".txt", ".json",
    ".jsonl", ".ndjson", ".xml", ".iob", ".iob2", ".bio", ".ner", ".tags", ".labels", ".out", ".pred",
    ".preds", ".predictions", ".dat", ".hyp", ".sys", ".run", ".trec", ".res",
])  # fmt: skip

# Files that training scripts and people leave beside their predictions.
_BOOKKEEPING = frozenset([
    "all_results.json", "train_results.json", "eval_results.json", "predict_results.json",
    "test_results.json", "trainer_state.json", "training_args.json", "model_args.json", "args.json",
    "hparams.json", "metrics.json", "scores.json", "metadata.json", "tokenizer.json", "vocab.json",
    "special_tokens_map.json", "added_tokens.json",
    "vocab.txt", "merges.txt", "weights.txt", "requirements.txt", "readme.txt", "license.txt", "note.txt",
    "notes.txt", "log.txt",
    "loss.csv", "loss.tsv", "metrics.csv", "metrics.tsv", "training_progress_scores.csv",
    "training_progress_scores.tsv",
    "readme", "license", "makefile", "metadata",
])  # fmt: skip
_BOOKKEEPING_PATTERNS = (
    "*config.json",
    "eval_results*.txt",
    "events.out.*",
    "*nbest_predictions.json",
    "*null_odds.json",
)


@dataclass(frozen=True, eq=False)
class Member:
    path: str  # from the submission's root, with forward slashes
    size: int
    read: Callable[[], bytes]
    refusal: Refusal | None = None
    disk: Path | None = None
    document: Document | None = None  # predictions in memory; `path` then only names their task and seed
    parts: tuple[Member, ...] = ()  # the files of a folder that is one run

    @property
    def file(self) -> str | None:
        """The file to name in a problem, or None for predictions in memory."""
        return None if self.document else self.path

    @cached_property
    def name(self) -> str:
        return self.path.rpartition("/")[2].casefold()

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @cached_property
    def suffix(self) -> str:
        """The suffix without `.gz`. It is empty for `seed1` and `model.seed1`, which end in no file type."""
        suffix = PurePosixPath(self.name.removesuffix(".gz")).suffix
        is_a_file_type = suffix in TEXT_SUFFIXES or suffix[1:].isalpha() or len(suffix) == 3
        return suffix if is_a_file_type and not self.parts else ""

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


@dataclass(frozen=True)
class NamedSet:
    """A test set that a BENCHić file names."""

    number: int
    test: str
    train: str = ""
    seed: str = ""


@dataclass(frozen=True)
class PathFields:
    """The parts of a path that a pattern has matched, such as the team and the task."""

    team: str | None = None
    tasks: tuple[str, ...] | None = None
    run: str | None = None
    step: int | None = None
    setting: str | None = None  # the values of all `{setting}` placeholders in the path
    split: str | None = None  # "dev" or "test"
    fold: str | None = None
    test_path: str = ""  # the path as it would be for the test set
    second_match: str = ""  # describes another way in which the pattern matches the path, if any

    @property
    def words(self) -> str:
        task = self.tasks and self.tasks[0]
        parts = {"team": self.team, "task": task, "setting": self.setting, "run": self.run, "fold": self.fold}
        return ", ".join(f"{field} {quoted(part)}" for field, part in parts.items() if part)


@dataclass(frozen=True)
class RunFile:
    """A file, or one test set of a BENCHić file, as predictions for one task."""

    member: Member
    entry: NamedSet | None
    rest: tuple[str, ...]  # the words of the path that are not the task's name
    tasks: tuple[str, ...] = ()  # all tasks that the path names; each reads a different column
    path_fields: PathFields = PathFields()

    def task_named(self, names: Names) -> Match | None:
        """Return the file's task. A BENCHić file names the task inside, and its path gives only the seed."""
        in_the_path = names.match(self.member.stem)
        if self.entry is None:
            return in_the_path
        in_the_file = names.match(self.entry.test.rpartition("/")[2])
        return in_the_file and Match(in_the_file.tasks, in_the_path.rest if in_the_path else self.rest)


def is_bookkeeping(name: str) -> bool:
    """Return whether a file of this lower-case name is known to hold no predictions."""
    return name in _BOOKKEEPING or any(fnmatchcase(name, pattern) for pattern in _BOOKKEEPING_PATTERNS)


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
