"""`errors`: the wrong items of one or more submissions. Those whose gold is likeliest wrong come first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from math import isclose
from operator import itemgetter
from statistics import fmean, median
from typing import Any

import numpy as np

from scorer.base.options import Options
from scorer.base.problems import Log, Problem, ScorerError, folded, has_errors, listed, quoted, suggestion
from scorer.explain.details import mistakes_of
from scorer.explain.mistakes import Mistake, Mistakes
from scorer.explain.of_values import NumberMistakes, QueryMistakes
from scorer.kinds.base import Gold, Pair
from scorer.runs.checking import CheckedTask
from scorer.runs.files import Submission
from scorer.scoring import pipeline
from scorer.scoring.results.wrong_items import Change, ErrorList, Value, WrongItem
from scorer.suites.folder import Suite

Runs = Mapping[str, Mapping[str, Pair]]  # by submission and run


def of(submissions: Iterable[tuple[Submission, Options]], suite: Suite, label: str | None) -> ErrorList:
    """Return the wrong items of all valid runs."""
    pipeline.require_labels(suite)
    pairs: dict[str, dict[str, dict[str, Pair]]] = defaultdict(dict)  # by task, submission and run
    logs = dict[str, Log]()
    is_provisional = False
    options = Options()
    for submission, options in submissions:
        log = logs[submission.name] = Log()
        for checked in pipeline.check(submission, suite, options, log):
            task = checked.gold.task.name
            log.problems.extend([*checked.problems, *checked.gold_doubts])
            is_provisional |= checked.status == "provisional"
            if runs := _valid_runs(checked):
                pairs[task][submission.name] = runs
    problems = _problems(logs, options.strict)
    golds = {task: suite.gold(task) for task in suite.tasks if task in pairs}
    wanted = _matching_labels(label, list(golds.values()))
    return ErrorList(
        suite=suite.name,
        signature=pipeline.signature(suite, options),
        ok=not has_errors(problems) and not (options.strict and is_provisional),
        problems=folded([*problems, *suite.notes]),
        submissions=tuple(logs),
        tasks={task: _wrong_items(pairs[task], wanted, len(logs) == 2) for task in golds},
        runs={task: _run_names(task_pairs) for task, task_pairs in pairs.items()},
        sizes={task: len(gold) for task, gold in golds.items()},
    )


def _valid_runs(checked: CheckedTask) -> dict[str, Pair]:
    return {run.seed: checked.gold.paired(run.aligned.values) for run in checked.runs if run.aligned}


def _run_names(pairs: Runs) -> dict[str, tuple[str, ...]]:
    return {submission: tuple(runs) for submission, runs in pairs.items()}


def _problems(logs: Mapping[str, Log], strict: bool) -> list[Problem]:
    """Return the problems of all submissions. Having too few runs matters here only with `strict`."""
    return [
        problem.of(submission) if len(logs) > 1 else problem
        for submission, log in logs.items()
        for problem in log.problems
        if problem.code != "run-count" or strict
    ]


def _matching_labels(label: str | None, golds: list[Gold]) -> set[str] | None:
    """Return the labels and entity types that `--label` names. Without an exact match, case is ignored."""
    if label is None:
        return None
    if any(gold.task.kind.is_open for gold in golds):
        return {label}
    names = _label_names(golds)
    if label in names:
        return {label}
    matches = {name for name in names if name.casefold() == label.casefold()}
    if golds and not matches:
        choices = suggestion(label, names) or (f" Choose from {listed(names, 30)}." if names else "")
        raise ScorerError(f"There is no label {quoted(label)}.{choices}")
    return matches


def _label_names(golds: list[Gold]) -> list[str]:
    """Return the labels and entity types of all tasks, each once."""
    names: list[str] = []
    for gold in golds:
        known = gold.task.kind.known()
        names += [*known.labels, *known.types]
    return list(dict.fromkeys(names))


def _items_of(mistake: Mistake, gold: Gold) -> Iterator[int]:
    """Yield the items that a mistake covers. In tagging, those are all the tokens of its entities."""
    yield mistake.item
    if gold.starts is not None:
        for _, stretch in mistake.stretches:
            yield from range(stretch.first, stretch.last + 1)


def _mistakes_by_item(runs: list[Mistakes[Any]]) -> dict[int, list[Mistake]]:
    """Return, for each wrong item, the mistakes of all runs that cover it."""
    by_item = defaultdict(list)
    for run in runs:
        for mistake in run.all():
            for item in set(_items_of(mistake, run.gold)):
                if run.losses[item]:
                    by_item[item].append(mistake)
    return by_item


def _wrong_items(pairs: Runs, wanted: set[str] | None, has_two_submissions: bool) -> tuple[WrongItem, ...]:
    """Return one task's wrong items. With `wanted`, return only those that involve one of these labels."""
    by_submission = {name: list(map(mistakes_of, by_run.values())) for name, by_run in pairs.items()}
    runs = list(chain.from_iterable(by_submission.values()))
    mistakes = _mistakes_by_item(runs)
    shows_changes = has_two_submissions and len(pairs) == 2
    rows = []
    for item in np.flatnonzero(np.any([run.losses for run in runs], axis=0)).tolist():
        truth = runs[0].right_answer(item)
        wrong_answers = Counter(run.answer(item) for run in runs if run.losses[item])
        if wanted is not None and wanted.isdisjoint([truth, *wrong_answers, *_labels_in(mistakes[item])]):
            continue
        row = WrongItem(
            *runs[0].place(item),
            gold=truth,
            predicted=_answers(item, by_submission),
            wrong=wrong_answers.total(),
            agreeing=max(wrong_answers.values()),
            kind=_commonest_kind(mistakes[item]),
            change=_change(item, *by_submission.values()) if shows_changes else None,
        )
        rows.append((_against_the_gold(item, row, runs), row))
    return tuple(row for _, row in sorted(rows, key=itemgetter(0), reverse=True))


def _labels_in(mistakes: list[Mistake]) -> list[str]:
    return [label for mistake in mistakes for label in (mistake.label, mistake.predicted)]


def _answers(item: int, by_submission: Mapping[str, list[Mistakes[Any]]]) -> dict[str, tuple[Value, ...]]:
    return {name: tuple(run.answer(item) for run in runs) for name, runs in by_submission.items()}


def _commonest_kind(mistakes: list[Mistake]) -> str:
    if not mistakes:  # the tag is wrong, but no entity is
        return "wrong prefix"
    return Counter(mistake.kind for mistake in mistakes).most_common(1)[0][0]


def _against_the_gold(item: int, row: WrongItem, runs: list[Mistakes[Any]]) -> tuple[float, int]:
    """Return how strongly the runs agree against the gold. For numbers and queries, use the median error."""
    if isinstance(runs[0], QueryMistakes):
        return median(run.losses[item] for run in runs), row.wrong
    errors = [run.errors[item] for run in runs if isinstance(run, NumberMistakes)]
    strength = abs(median(errors)) if errors else row.agreeing
    return strength, row.wrong


def _change(item: int, *submissions: list[Mistakes[Any]]) -> Change | None:
    """Return whether the first submission fixes or breaks the item, by each submission's mean loss on it."""
    first, second = (fmean(run.losses[item] for run in runs) for runs in submissions)
    if isclose(first, second):
        return None
    return "fixed" if first < second else "broken"
