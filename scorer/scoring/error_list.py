"""`errors`: the wrong items of one or many submissions, with the likeliest faults of the gold first."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from statistics import median

import numpy as np

from scorer.base.options import Options
from scorer.base.problems import Log, ScorerError, folded, has_errors, listed, quoted, suggestion
from scorer.kinds.base import Gold, Pair
from scorer.kinds.mistakes import Mistake
from scorer.runs.files import Submission
from scorer.scoring import pipeline
from scorer.scoring.results.wrong_items import Change, ErrorList, Value, WrongItem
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


def _items(gold: Gold, runs: Runs, wanted: set[str] | None, of_two: bool) -> tuple[WrongItem, ...]:
    pairs = [pair for own in runs.values() for pair in own.values()]
    wrong = np.array([pair.wrong() for pair in pairs])
    mistakes: dict[int, list[Mistake]] = defaultdict(list)
    for pair, flags in zip(pairs, wrong, strict=True):
        for mistake in pair.mistakes():
            for item in {item for item in _places(mistake, gold) if flags[item]}:
                mistakes[item].append(mistake)
    rows = []
    for item in np.flatnonzero(wrong.any(0)).tolist():
        truth = gold.perfect.shown(item)
        predicted = {name: tuple(pair.shown(item) for pair in own.values()) for name, own in runs.items()}
        values = [value for own in predicted.values() for value in own]
        answers = Counter(value for value, is_wrong in zip(values, wrong[:, item], strict=True) if is_wrong)
        blamed = (name for mistake in mistakes[item] for name in (mistake.label, mistake.predicted))
        if wanted is not None and wanted.isdisjoint([truth, *answers, *blamed]):
            continue
        kinds = Counter(mistake.kind for mistake in mistakes[item]) or Counter(["wrong prefix"])
        change = _change(truth, *predicted.values()) if of_two and len(runs) == 2 else None
        counts = answers.total(), max(answers.values())
        rows.append(
            WrongItem(
                *gold.task.kind.alignment.place(gold, item),
                truth,
                predicted,
                *counts,
                max(kinds, key=kinds.__getitem__),
                change,
            )
        )
    return tuple(sorted(rows, key=_against_the_gold, reverse=True))


def _against_the_gold(row: WrongItem) -> tuple[float, int]:
    """Return how far the runs agree against the gold. For numbers, it is how far off their median is."""
    if isinstance(row.gold, str):
        return row.agreeing, row.wrong
    return abs(
        median(float(value) for runs in row.predicted.values() for value in runs) - row.gold
    ), row.wrong


def _change(truth: Value, *sides: tuple[Value, ...]) -> Change | None:
    """Return how the first differs from the second, by the share of wrong runs or by the mean error."""
    first, second = (
        sum(value != truth if isinstance(truth, str) else abs(float(value) - truth) for value in runs)
        / len(runs)
        for runs in sides
    )
    return None if first == second else "fixed" if first < second else "broken"
