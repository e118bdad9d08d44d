"""`errors`: the wrong items of one or many submissions, with the likeliest faults of the gold first."""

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
from scorer.base.problems import Log, ScorerError, folded, has_errors, listed, quoted, suggestion
from scorer.explain.details import mistakes_of
from scorer.explain.mistakes import Mistake, Mistakes
from scorer.explain.of_values import NumberMistakes, QueryMistakes
from scorer.kinds.base import Gold, Pair
from scorer.runs.files import Submission
from scorer.scoring import pipeline
from scorer.scoring.results.wrong_items import Change, ErrorList, WrongItem
from scorer.suites.folder import Suite

Runs = Mapping[str, Mapping[str, Pair]]  # by submission and run


def of(submissions: Iterable[tuple[Submission, Options]], suite: Suite, label: str | None) -> ErrorList:
    """Return the wrong items of all runs, but for those with errors."""
    pipeline.require_labels(suite)
    pairs: dict[str, dict[str, dict[str, Pair]]] = defaultdict(dict)
    logs = dict[str, Log]()
    unsure = False
    options = Options()
    for submission, options in submissions:
        log = logs[submission.name] = Log()
        for checked in pipeline.check(submission, suite, options, log):
            gold = checked.gold
            log.problems.extend([*checked.problems, *checked.gold_doubts])
            unsure |= checked.status == "provisional"
            if runs := {r.seed: gold.paired(r.aligned.values) for r in checked.runs if r.aligned}:
                pairs[gold.task.name][submission.name] = runs
    problems = [
        problem.of(name) if len(logs) > 1 else problem
        for name, log in logs.items()
        for problem in log.problems
        if problem.code != "run-count" or options.strict
    ]
    golds = [suite.gold(name) for name in suite.tasks if name in pairs]
    wanted = _known(label, golds)
    return ErrorList(
        suite=suite.name,
        signature=pipeline.signature(suite, options),
        ok=not has_errors(problems) and not (options.strict and unsure),
        problems=folded([*problems, *suite.notes]),
        submissions=tuple(logs),
        tasks={g.task.name: _items(g, pairs[g.task.name], wanted, len(logs) == 2) for g in golds},
        runs={task: {name: tuple(runs) for name, runs in own.items()} for task, own in pairs.items()},
        sizes={gold.task.name: len(gold) for gold in golds},
    )


def _known(label: str | None, golds: list[Gold]) -> set[str] | None:
    """Return the labels and entity types that it names, in any letter case."""
    if label is None:
        return None
    if any(gold.task.kind.is_open for gold in golds):
        return {label}
    known = [gold.task.kind.known() for gold in golds]
    names = list(dict.fromkeys(name for one in known for name in (*one.labels, *one.types)))
    wanted = {label} & set(names) or {name for name in names if name.casefold() == label.casefold()}
    if golds and not wanted:
        choices = suggestion(label, names) or (f" Choose from {listed(names, 30)}." if names else "")
        raise ScorerError(f"There is no label {quoted(label)}.{choices}")
    return wanted


def _places(mistake: Mistake, gold: Gold) -> Iterator[int]:
    """Yield the items that the mistake is about: for an entity of tokens, all of those."""
    yield mistake.item
    if gold.starts is not None:
        yield from (at for _, stretch in mistake.stretches for at in range(stretch.first, stretch.last + 1))


def _by_item(run: Mistakes[Any]) -> Iterator[tuple[int, Mistake]]:
    """Yield each wrong item with each mistake that it is part of."""
    for mistake in run.all():
        yield from ((item, mistake) for item in set(_places(mistake, run.gold)) if run.losses[item])


def _items(gold: Gold, pairs: Runs, wanted: set[str] | None, of_two: bool) -> tuple[WrongItem, ...]:
    by_submission = {name: list(map(mistakes_of, own.values())) for name, own in pairs.items()}
    runs = [run for own in by_submission.values() for run in own]
    mistakes: dict[int, list[Mistake]] = defaultdict(list)
    for item, mistake in chain.from_iterable(map(_by_item, runs)):
        mistakes[item].append(mistake)
    rows = []
    for item in np.flatnonzero(np.any([run.losses for run in runs], axis=0)).tolist():
        truth = runs[0].right_answer(item)
        wrong_answers = Counter(run.answer(item) for run in runs if run.losses[item])
        blamed = (name for mistake in mistakes[item] for name in (mistake.label, mistake.predicted))
        if wanted is not None and wanted.isdisjoint([truth, *wrong_answers, *blamed]):
            continue
        kinds = Counter(mistake.kind for mistake in mistakes[item]) or Counter(["wrong prefix"])
        row = WrongItem(
            *runs[0].place(item),
            gold=truth,
            predicted={name: tuple(run.answer(item) for run in own) for name, own in by_submission.items()},
            wrong=wrong_answers.total(),
            agreeing=max(wrong_answers.values()),
            kind=kinds.most_common(1)[0][0],
            change=_change(item, *by_submission.values()) if of_two and len(pairs) == 2 else None,
        )
        rows.append((_against_the_gold(item, row, runs), row))
    return tuple(row for _, row in sorted(rows, key=itemgetter(0), reverse=True))


def _against_the_gold(item: int, row: WrongItem, runs: list[Mistakes[Any]]) -> tuple[float, int]:
    """Return how far the runs agree against the gold. For numbers and queries, their median error says it."""
    if isinstance(runs[0], QueryMistakes):
        return median(run.losses[item] for run in runs), row.wrong
    errors = [run.errors[item] for run in runs if isinstance(run, NumberMistakes)]
    return abs(median(errors)) if errors else row.agreeing, row.wrong


def _change(item: int, *submissions: list[Mistakes[Any]]) -> Change | None:
    """Return what the first submission does to the item, by the mean loss of each side's runs."""
    first, second = (fmean(run.losses[item] for run in runs) for runs in submissions)
    if isclose(first, second):
        return None
    return "fixed" if first < second else "broken"
