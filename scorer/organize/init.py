"""`gold init`: drafting suite.toml from the gold files in a folder."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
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
from scorer.suites import draft, told
from scorer.suites.folder import Suite

_HEADER = """\
# Drafted from the gold files. Check each task's kind, metric and labels.
#
# If a team may hand in several runs, say in each task what they come to:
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
    keys: Mapping[str, Any]  # that the caller gives
    tasks: dict[str, Task] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def add(self, path: Path, *questions: str) -> None:
        try:
            suite, refusal = self._read(self.folder / path)
        except ScorerError as error:
            self.remarks.append(f"Passed over {error}")
            return
        if not self.keys and any(_is_a_document(task, suite) for task in suite.tasks.values()):
            self.remarks.append(f"Passed over {path}: it is plain text. If it has answers, give --kind text.")
            return
        base = _name(path if path.name else Path(self.folder.resolve().name))
        if any(words(base) in map(words, (task.name, *task.aliases)) for task in self.tasks.values()):
            base = f"{base}-{path.suffix[1:]}-{len(self.tasks) + 1}"
        has_several = len(suite.tasks) > 1
        for task in suite.tasks.values():
            name = f"{base}-{task.name.rpartition('-')[2]}" if has_several else base
            aliases = (base,) if has_several else ()
            asked = tuple(dict.fromkeys([*questions, *map(_question, [*refusal, *suite.doubts(task.name)])]))
            self.tasks[name] = replace(
                task, name=name, gold=path.as_posix(), aliases=aliases, questions=asked
            )
            if task.gold_layout.where and "gold_layout" not in self.keys:
                self.remarks.append(
                    f"In {path}, the gold is the rows with {advice.as_keys(task.gold_layout.where)}."
                )
            self.remarks += [f"Open question in {path}: {question}" for question in asked]

    def _read(self, file: Path) -> tuple[Suite, list[Problem]]:
        """Return the file's tasks.

        If it is refused, they are by the first remedy that works, and come with why.
        """
        try:
            return draft.suite_of(file, self.keys, for_suite=True), []
        except ScorerError as error:
            for remedy in [remedy for remedy in error.remedies if ... not in remedy.values()]:
                with suppress(ScorerError):
                    keys = told.merged(told.nested(remedy), self.keys)
                    return draft.suite_of(file, keys, for_suite=True), [error.problem]
            raise

    def text(self) -> str:
        config = configs.Config(self.folder.resolve().name, self.tasks)
        return _HEADER + configs.dumps(config).replace("\t", "\\t")  # a bare tab looks like nothing


def _is_a_document(task: Task, suite: Suite) -> bool:
    """Return whether the file has only lines of free text, with no header and no ids."""
    gold = suite.inspect(task.name)[0]
    return task.kind.name == "text" and (gold is None or gold.layout.separator == NO_SEPARATOR)


def _question(problem: Problem) -> str:
    """Return a doubt or a refusal, with the keys that would answer it."""
    answers = [
        advice.as_keys(remedy)
        for remedy in problem.remedies[:_MOST_ALTERNATIVES]
        if ... not in remedy.values()
    ]
    return problem.message + (f" The task could have {', or '.join(answers)}." if answers else "")


def _name(path: Path) -> str:
    """Return the task's name: `ner/test.conll` and `ner_gold.conll` are both `ner`."""
    parts = path.with_name(path.name.removesuffix(".gz")).with_suffix("").parts
    return "-".join(filter(None, map(draft.short_name, parts))) or "task"


def _may_be_gold(path: Path) -> bool:
    suffix = Path(path.name.removesuffix(".gz")).suffix.lower()
    return suffix not in _NO_DATA_SUFFIXES and path.name != LABEL_LIST and path.stem.lower() not in _NO_DATA


def _part_of(path: Path) -> str | None:
    """Return `train` or `dev`, if its name says that the file is no test set."""
    named = words(path.as_posix())
    return None if "test" in named else next((_PARTS[word] for word in named if word in _PARTS), None)


def init(folder: Path, keys: Mapping[str, Any]) -> tuple[Suite, list[str]]:
    """Return the new suite, and remarks on what was chosen and on the files that are no task of it."""
    if not folder.is_dir():
        raise ScorerError(f"There is no folder {folder}. Put one gold file for each task in it.")
    if (folder / configs.FILE).exists():
        raise ScorerError(
            f"{folder / configs.FILE} exists already. Edit it, or move it away to draft a new one."
        )
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    paths = [path for path in paths if not any(map(is_hidden, path.parts))]
    drafted = _Draft(folder, keys)
    in_brat = sorted({path.parent for path in paths if path.suffix == standoff.ANNOTATIONS})
    paths = [path for path in paths if not (path.parent in in_brat and path.suffix in standoff.SUFFIXES)]
    paths += in_brat
    drafted.remarks += [
        f"Passed over {path}: it is no gold file." for path in paths if not _may_be_gold(path)
    ]
    parts = {path: _part_of(path) for path in filter(_may_be_gold, paths)}
    has_a_test_set = None in parts.values()
    for path, part in parts.items():
        if part is None:
            drafted.add(path)
        elif part == "dev" and not has_a_test_set:
            drafted.add(path, "Took the dev file for the gold, since there is no test set.")
    for path, part in parts.items():
        if part == "train" or (part == "dev" and has_a_test_set):
            drafted.remarks.append(
                f"Passed over {path}: by its name it is no test set.{_hint(path, part, drafted)}"
            )
    if not drafted.tasks:
        expected = "Expected token<TAB>tag lines, CoNLL-U, or a table with the columns id and label."
        raise ScorerError("\n".join([f"Found no gold files in {folder}. {expected}", *drafted.remarks]))
    text = drafted.text()
    configs.parse(text, configs.FILE)
    with new_file(folder / configs.FILE) as staged:
        write_text(staged, text)
    return Suite.open(folder), drafted.remarks


def _hint(path: Path, part: str, drafted: _Draft) -> str:
    name = [word for word in words(path.with_suffix("").as_posix()) if word not in _PARTS]
    table = next((f"[tasks.{task}]" for task in drafted.tasks if words(task) == name), "its task")
    return f' To use it, and put it in the blind pack, add {part} = "{path.as_posix()}" to {table}.'
