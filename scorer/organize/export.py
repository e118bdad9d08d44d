"""`gold export`: writing a suite's train, dev and test parts in the formats that training scripts load."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from scorer.base.arrays import LABEL, starts_of
from scorer.base.output import new_files
from scorer.base.problems import Log, ScorerError, listed
from scorer.fields.base import LABEL_LIST
from scorer.organize.rewriting import text_of_file
from scorer.read import writing
from scorer.suites import parts
from scorer.suites.examples import TAGS, TEXT, TOKENS, Examples
from scorer.suites.folder import Suite
from scorer.suites.source import GoldSource, task_in

Columns = dict[str, list[Any]]


def _json(columns: Columns) -> str:
    """Return JSON Lines. A single text gets no id, which run_glue.py would take for a second text."""
    if TEXT in columns and "sentence2" not in columns:
        columns = {name: columns[name] for name in (TEXT, LABEL)}
    return writing.json_lines(columns)


def _conll(columns: Columns) -> str:
    tokens, tags = (list(chain.from_iterable(columns[name])) for name in (TOKENS, TAGS))
    return writing.conll(tokens, tags, starts_of(list(map(len, columns[TOKENS]))))


def _tsv(columns: Columns) -> str:
    if TAGS in columns:
        sentences = (number for number, tags in zip(columns["id"], columns[TAGS], strict=True) for _ in tags)
        tokens, tags = (chain.from_iterable(columns[name]) for name in (TOKENS, TAGS))
        return writing.tsv({"sentence_id": sentences, "token": tokens, "tag": tags})
    return writing.tsv({name: map(_as_a_cell, values) for name, values in columns.items()})


def _as_a_cell(value: Any) -> Any:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value


_WRITERS = {"json": _json, "conll": _conll, "tsv": _tsv}


def _order(size: int) -> list[int]:
    """Return a fixed shuffled order for a train part, so that its first rows are a fair sample."""
    order: list[int] = np.random.RandomState(0).permutation(size).tolist()
    return order


def _shuffled(columns: Columns) -> Columns:
    order = _order(len(next(iter(columns.values()))))
    return {name: [values[row] for row in order] for name, values in columns.items()}


def suites_of(source: GoldSource, task: str | None) -> list[Suite]:
    """Return the suite of this task, or else every suite that is built."""
    if task or source.suite:
        return [source.having(task)]
    built = [suite for suite in source.candidates() if suite.built]
    if len(built) < 2:
        return [source.having(task)]
    names = Counter(chain.from_iterable(suite.built for suite in built))
    if shared := [name for name, count in names.items() if count > 1]:
        raise ScorerError(f"Several suites have the task {listed(shared)}. Choose one with --suite.")
    return list(map(source.with_overrides, built))


def _conllu(examples: Examples, split: str) -> str | None:
    """Return a part's sentences as its CoNLL-U file has them, or None unless the part is a single file."""
    file = parts.file_of(examples.suite, examples.task, split)
    task = examples.gold(split).task
    if not file or "" not in task.gold_files:
        return None
    parses = text_of_file(task, file, None)
    size = parses.items.units
    return parses.written(_order(size) if split == "train" else range(size), renumber=False)


def _part(examples: Examples, split: str, form: str, log: Log) -> tuple[str, str]:
    """Return the suffix and the text of one part's file."""
    columns = examples.columns(split)
    log.problems.extend(parts.of(examples.suite, split).doubts(examples.task))
    if form == "conll" and "deprel" in columns and (text := _conllu(examples, split)) is not None:
        return "conllu", text
    suffix = "tsv" if form == "conll" and TAGS not in columns else form
    text = _WRITERS[suffix](_shuffled(columns) if split == "train" else columns)
    if split != "train" and examples.gold(split).whole:
        log.add("adapted", f"The unlabelled items of {split} have a placeholder for a label.")
    return suffix, text


def _task_files(examples: Examples, splits: Sequence[str], form: str, log: Log) -> dict[str, str]:
    """Return the files of these parts of a task, and its list of labels, by path."""
    texts = {}
    for split in splits:
        suffix, text = _part(examples, split, form, log)
        texts[f"{examples.task}/{split}.{suffix}"] = text
        if form == "conll" and suffix == "tsv" and split == splits[0]:
            log.add("adapted", "Written as TSV, since only tagging tasks have a CoNLL form.")
    if splits and (labels := examples.label_list()):
        texts[f"{examples.task}/{LABEL_LIST}"] = "".join(f"{label}\n" for label in labels)
    return texts


def _selected_tasks(suites: list[Suite], only: str | None) -> list[Examples]:
    return [
        Examples(suite, name)
        for suite in suites
        for name in suite.tasks
        if task_in(suite, only) in (name, None)
    ]


def files(
    suites: list[Suite], only: str | None, splits: Sequence[str], form: str, log: Log
) -> dict[str, bytes]:
    """Return the files by path. Without `splits`, every part that exists is exported."""
    tasks = _selected_tasks(suites, only)
    texts: dict[str, str] = {}
    for examples in tasks:
        chosen = [split for split in examples.splits() if not splits or split in splits]
        texts |= _task_files(examples, chosen, form, log.about(examples.task))
    for examples in tasks:
        for message in _missing_parts(examples, splits):
            if not texts:
                raise ScorerError(message)
            log.about(examples.task).add("not-built", f"Left out. {message}")
    return {path: text.encode("utf-8", "backslashreplace") for path, text in texts.items()}


def _missing_parts(examples: Examples, splits: Sequence[str]) -> list[str]:
    """Return how to get each requested part that the task lacks. By default only a test part is expected."""
    missing = [split for split in splits or ["test"] if split not in examples.splits()]
    return [parts.of(examples.suite, split).how_to_build(examples.task) for split in missing]


def write(contents: dict[str, bytes], out: Path) -> None:
    """Write the files into `out`, keeping what is there. An existing file must have the same content."""

    def is_unchanged(path: str) -> bool:
        return (out / path).is_file() and (out / path).read_bytes() == contents[path]

    with new_files(out, (), is_unchanged, lambda _: 0) as staged:
        for path, content in contents.items():
            (staged / path).parent.mkdir(exist_ok=True)
            (staged / path).write_bytes(content)
