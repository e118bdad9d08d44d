"""`gold init`: drafting suite.toml from the gold files in a folder."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from textwrap import fill
from typing import Any

from scorer.base.output import new_file, write_text
from scorer.base.problems import ScorerError, printable
from scorer.fields.base import LABEL_LIST
from scorer.kinds.task import Task
from scorer.organize import choices
from scorer.read.names import words
from scorer.runs.member import is_hidden
from scorer.suites import config as configs
from scorer.suites import draft, told
from scorer.suites.folder import Suite

_HEADER = """\
# Drafted from the gold files. Check each task's kind, metric and labels, and set `runs` to the
# number of seeds that an official score needs. To rank by a mean of tasks, add a group:
#
#   [groups.overall]
#   tasks = ["first-task", "second-task"]

"""
_PARTS = {"train": "train", "training": "train"} | dict.fromkeys(["dev", "val", "valid", "validation"], "dev")
_NO_DATA = frozenset(["readme", "license", "licence", "requirements", "notes", "makefile", "changelog"])
_NO_DATA_SUFFIXES = frozenset(
    [
        ".md",
        ".rst",
        ".html",
        ".pdf",
        ".doc",
        ".docx",
        ".tex",
        ".bib",
        ".py",
        ".pyc",
        ".ipynb",
        ".sh",
        ".toml",
        ".yaml",
        ".yml",
        ".cfg",
        ".ini",
        ".log",
        ".bak",
        ".zip",
        ".tar",
        ".tgz",
        ".png",
        ".jpg",
        ".jpeg",
        ".svg",
    ]
)


@dataclass
class _Draft:
    folder: Path
    keys: Mapping[str, Any]  # that the caller gives
    tasks: dict[str, Task] = field(default_factory=dict)
    comments: dict[str, list[str]] = field(default_factory=dict)  # by task
    remarks: list[str] = field(default_factory=list)

    def add(self, path: Path, *comments: str) -> None:
        try:
            suite, chosen = self._read(self.folder / path)
        except ScorerError as error:
            self.remarks.append(f"Passed over {error}")
            return
        base = _name(path)
        if any(words(base) in map(words, (task.name, *task.aliases)) for task in self.tasks.values()):
            base = f"{base}-{path.suffix[1:]}-{len(self.tasks) + 1}"
        has_several = len(suite.tasks) > 1
        for task in suite.tasks.values():
            name = f"{base}-{task.name.rpartition('-')[2]}" if has_several else base
            aliases = (base,) if has_several else ()
            self.tasks[name] = replace(task, name=name, gold=path.as_posix(), aliases=aliases)
            doubts = [doubt.message for doubt in suite.doubts(task.name)]
            self.comments[name] = [*comments, *chosen, *doubts]
            self.remarks += [f"In {path}: {comment}" for comment in self.comments[name]]

    def _read(self, file: Path) -> tuple[Suite, list[str]]:
        """Return the file's tasks, and what had to be chosen for them."""
        table = choices.table_in(file, self.keys)
        rows = choices.of_rows(table, self.keys)
        refusals = []
        is_told = "label" in self.keys.get("gold_layout", {}) or "column" in self.keys
        for labels in [choices.Choice({}), *(() if is_told else choices.of_labels(table, rows))]:
            try:
                keys = told.merged(told.merged(rows.keys, labels.keys), self.keys)
                return draft.suite_of(file, keys, for_suite=True), list(
                    filter(None, [rows.words, labels.words])
                )
            except ScorerError as error:
                refusals.append(error)
        raise refusals[0]

    def text(self) -> str:
        """Return suite.toml, with each task's comments above it."""
        config = configs.Config(self.folder.resolve().name, self.tasks)
        text = _HEADER + configs.dumps(replace(config, tasks={}))
        for name, task in self.tasks.items():
            comments = (
                fill(printable(one), 100, initial_indent="# ", subsequent_indent="# ")
                for one in self.comments[name]
            )
            table = configs.dumps(replace(config, tasks={name: task})).partition("\n\n")[2]
            text += "\n".join(["", *comments, table.replace("\t", "\\t")])  # a bare tab looks like nothing
        return text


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
