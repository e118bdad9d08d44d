"""`gold init`: drafting suite.toml from the gold files in a folder."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

from scorer.api import advice
from scorer.base.output import new_file, write_text
from scorer.base.problems import Problem, ScorerError
from scorer.fields.base import LABEL_LIST
from scorer.kinds.base import Task
from scorer.read import standoff
from scorer.read.layout import NO_SEPARATOR
from scorer.read.member import is_hidden
from scorer.read.names import words
from scorer.suites import config as configs
from scorer.suites import draft, overrides
from scorer.suites.folder import Suite

_HEADER = """\
# Drafted from the gold files. Check each task's kind, metric and labels.
#
# If a team may hand in several runs, say in each task which of them count:
#
#   combine = "primary"   # or "best", or "each", or "mean"
#
# If an official score is a mean over seeds, set `runs` to their number instead.
# To rank by a mean of tasks, add a group:
#
#   [groups.overall]
#   tasks = ["first-task", "second-task"]

"""
_PARTS = {"train": "train", "training": "train"} | dict.fromkeys(["dev", "val", "valid", "validation"], "dev")
_NO_DATA = frozenset(["readme", "license", "licence", "requirements", "notes", "makefile", "changelog"])
_NO_DATA_SUFFIXES = frozenset([
    ".md", ".rst", ".html", ".pdf", ".doc", ".docx", ".tex", ".bib", ".py", ".pyc", ".ipynb", ".sh", ".toml",
    ".yaml", ".yml", ".cfg", ".conf", ".ini", ".log", ".bak", ".zip", ".tar", ".tgz", ".png", ".jpg", ".jpeg",
    ".svg",
])  # fmt: skip
_MOST_ALTERNATIVES = 4


@dataclass
class _Draft:
    folder: Path
    keys: Mapping[str, Any]  # the task settings that the user gave
    tasks: dict[str, Task] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def add_all(self, paths: list[Path]) -> None:
        """Add the tasks of each test file. If there is no test file, the dev files are used instead."""
        self.remarks += [
            f"Skipped {path}: it is not a gold file." for path in paths if not _may_be_gold(path)
        ]
        parts = {path: _part_of(path) for path in filter(_may_be_gold, paths)}
        has_a_test_set = None in parts.values()
        skipped = {}
        for path, part in parts.items():
            if part is None:
                self._add(path)
            elif part == "dev" and not has_a_test_set:
                self._add(path, "Used the dev file as the gold, since there is no test set.")
            else:
                skipped[path] = part
        for path, part in skipped.items():
            self.remarks.append(
                f"Skipped {path}: its name says that it is not a test set. {self._hint(path, part)}"
            )

    def _add(self, path: Path, *questions: str) -> None:
        try:
            suite, errors = self._read(self.folder / path)
        except ScorerError as error:
            self.remarks.append(f"Skipped {error}")
            return
        if not self.keys and any(_is_a_document(task, suite) for task in suite.tasks.values()):
            self.remarks.append(f"Skipped {path}: it is plain text. If it holds answers, use --kind text.")
            return
        name = self._unused_name(path)
        for task in suite.tasks.values():
            problems = [*errors, *suite.doubts(task.name)]
            open_questions = tuple(dict.fromkeys([*questions, *map(_question, problems)]))
            drafted = replace(task, name=name, gold=path.as_posix(), aliases=(), questions=open_questions)
            if len(suite.tasks) > 1:
                drafted = replace(drafted, name=f"{name}-{task.name.rpartition('-')[2]}", aliases=(name,))
            self.tasks[drafted.name] = drafted
            if task.gold_layout.where and "gold_layout" not in self.keys:
                self.remarks.append(
                    f"In {path}, the gold is the rows with {advice.as_keys(task.gold_layout.where)}."
                )
            self.remarks += [f"Open question in {path}: {question}" for question in open_questions]

    def _unused_name(self, path: Path) -> str:
        name = _name(path if path.name else Path(self.folder.resolve().name))
        taken = [words(other) for task in self.tasks.values() for other in (task.name, *task.aliases)]
        if words(name) in taken:
            return f"{name}-{path.suffix[1:]}-{len(self.tasks) + 1}"
        return name

    def _hint(self, path: Path, part: str) -> str:
        """Return a sentence on how to add a train or dev file to the task with the same name."""
        name = [word for word in words(path.with_suffix("").as_posix()) if word not in _PARTS]
        table = next((f"[tasks.{task}]" for task in self.tasks if words(task) == name), "its task")
        return f'To use it, and put it in the blind pack, add {part} = "{path.as_posix()}" to {table}.'

    def _read(self, file: Path) -> tuple[Suite, list[Problem]]:
        """Return a suite of the file's tasks, and the error that had to be worked around, if there was one.

        If the file cannot be read as it is, it is read with the first of the error's remedies that works.
        """
        try:
            return draft.suite_of(file, self.keys, for_suite=True), []
        except ScorerError as error:
            for remedy in filterfalse(advice.needs_a_value, error.remedies):
                with suppress(ScorerError):
                    keys = overrides.merged(overrides.nested(remedy), self.keys)
                    return draft.suite_of(file, keys, for_suite=True), [error.problem]
            raise

    def text(self) -> str:
        config = configs.Config(self.folder.resolve().name, self.tasks)
        return _HEADER + configs.dumps(config).replace("\t", "\\t")  # a literal tab would be invisible


def _is_a_document(task: Task, suite: Suite) -> bool:
    """Return whether the file has only lines of free text, with no header and no ids."""
    gold = suite.inspect(task.name)[0]
    return task.kind.name == "text" and (gold is None or gold.layout.separator == NO_SEPARATOR)


def _question(problem: Problem) -> str:
    """Return the problem's message, with the keys of suite.toml that would resolve it."""
    remedies = filterfalse(advice.needs_a_value, problem.remedies[:_MOST_ALTERNATIVES])
    answers = list(map(advice.as_keys, remedies))
    return problem.message + (f" To settle this, set {', or '.join(answers)}." if answers else "")


def _name(path: Path) -> str:
    """Return the task's name: `ner/test.conll` and `ner_gold.conll` are both `ner`."""
    parts = path.with_name(path.name.removesuffix(".gz")).with_suffix("").parts
    return "-".join(filter(None, map(draft.short_name, parts))) or "task"


def _may_be_gold(path: Path) -> bool:
    suffix = Path(path.name.removesuffix(".gz")).suffix.lower()
    return suffix not in _NO_DATA_SUFFIXES and path.name != LABEL_LIST and path.stem.lower() not in _NO_DATA


def _part_of(path: Path) -> str | None:
    """Return `train` or `dev` if the path names that part, and None if the file may be a test set."""
    named = words(path.as_posix())
    return None if "test" in named else next((_PARTS[word] for word in named if word in _PARTS), None)


def _candidates(folder: Path) -> list[Path]:
    """Return the relative paths of the visible files. A folder of BRAT files counts as one path."""
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    paths = [path for path in paths if not any(map(is_hidden, path.parts))]
    brat_folders = sorted({path.parent for path in paths if path.suffix == standoff.ANNOTATIONS})
    others = [
        path for path in paths if not (path.parent in brat_folders and path.suffix in standoff.SUFFIXES)
    ]
    return others + brat_folders


def init(folder: Path, keys: Mapping[str, Any]) -> tuple[Suite, list[str]]:
    """Write suite.toml. Return the suite, and remarks on what was chosen and which files were skipped."""
    if not folder.is_dir():
        raise ScorerError(f"There is no folder {folder}. Put one gold file for each task in it.")
    if (folder / configs.FILE).exists():
        raise ScorerError(
            f"{folder / configs.FILE} exists already. Edit it, or move it away to draft a new one."
        )
    drafted = _Draft(folder, keys)
    drafted.add_all(_candidates(folder))
    if not drafted.tasks:
        expected = "Expected token<TAB>tag lines, CoNLL-U, or a table with the columns id and label."
        raise ScorerError("\n".join([f"Found no gold files in {folder}. {expected}", *drafted.remarks]))
    text = drafted.text()
    configs.parse(text, configs.FILE)
    with new_file(folder / configs.FILE) as staged:
        write_text(staged, text)
    return Suite.open(folder), drafted.remarks
