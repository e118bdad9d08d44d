"""`gold export`: a suite's parts as the files that trainers load."""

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
    """Return JSON Lines. A lone text gets no id, which run_glue.py would take for a second text."""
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
    """Return the order of a train part, so that its first rows are a fair sample. It is always the same."""
    order: list[int] = np.random.RandomState(0).permutation(size).tolist()
    return order


def _shuffled(columns: Columns) -> Columns:
    order = _order(len(next(iter(columns.values()))))
    return {name: [values[row] for row in order] for name, values in columns.items()}


def suites_of(source: GoldSource, task: str | None) -> list[Suite]:
    """Return the suite of this task, or else every suite that is built."""
    built = [] if task or source.suite else [suite for suite in source.candidates() if suite.built]
    if len(built) < 2:
        return [source.having(task)]
    names = Counter(name for suite in built for name in suite.built)
    if shared := [name for name, count in names.items() if count > 1]:
        raise ScorerError(f"Several suites have the task {listed(shared)}. Choose one with --suite.")
    return list(map(source.as_told, built))


def files(
    suites: list[Suite], only: str | None, splits: Sequence[str], form: str, log: Log
) -> dict[str, bytes]:
    """Return the files by path. Without `splits`, they are of all the parts that there are."""
    texts = {}
    lacking = []
    tasks = [
        (suite, name) for suite in suites for name in suite.tasks if task_in(suite, only) in (name, None)
    ]
    for suite, name in tasks:
        examples = Examples(suite, name)
        there = examples.splits()
        lacking += [(suite, name, split) for split in splits or ["test"] if split not in there]
        chosen = [split for split in there if split in (splits or there)]
        for split in chosen:
            columns = _shuffled(examples.columns(split)) if split == "train" else examples.columns(split)
            suffix = "tsv" if form == "conll" and TAGS not in columns else form
            file = parts.file_of(suite, name, split)
            if (
                form == "conll"
                and "deprel" in columns
                and file
                and "" in examples.gold(split).task.gold_files
            ):
                parses = text_of_file(examples.gold(split).task, file, None)
                size = parses.items.units
                order = _order(size) if split == "train" else range(size)
                texts[f"{name}/{split}.conllu"] = parses.written(order, renumber=False)
                continue
            texts[f"{name}/{split}.{suffix}"] = _WRITERS[suffix](columns)
            log.problems.extend(parts.of(suite, split).doubts(name))
            if split != "train" and examples.gold(split).whole:
                log.about(name).add(
                    "adapted", f"The unlabelled items of {split} have a placeholder for a label."
                )
            if suffix != form and split == chosen[0]:
                log.about(name).add("adapted", "Written as TSV, since only tagging tasks have a CoNLL form.")
        if chosen and (labels := examples.label_list()):
            texts[f"{name}/{LABEL_LIST}"] = "".join(f"{label}\n" for label in labels)
    for suite, name, split in lacking:
        how = parts.of(suite, split).how_to_build(name)
        if not texts:
            raise ScorerError(how)
        log.about(name).add("not-built", f"Left out. {how}")
    return {path: text.encode("utf-8", "backslashreplace") for path, text in texts.items()}


def write(contents: dict[str, bytes], out: Path) -> None:
    """Write the files beside what an earlier export left."""

    def is_unchanged(path: str) -> bool:
        return (out / path).is_file() and (out / path).read_bytes() == contents[path]

    with new_files(out, (), is_unchanged, lambda _: 0) as staged:
        for path, content in contents.items():
            (staged / path).parent.mkdir(exist_ok=True)
            (staged / path).write_bytes(content)
