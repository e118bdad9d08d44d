"""A paragraph for a paper's methods: the metric, the runs, the interval, the test and the signature."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import chain

from scorer.scoring.results.about import About, joined
from scorer.scoring.results.base import Outcome
from scorer.scoring.results.differences import Comparison
from scorer.scoring.results.scores import Result, TaskResult
from scorer.scoring.results.standings import Leaderboard, ResultsTable

_PAIRED_TEST = "a two-sided paired t-test at the 5% level, whose variance comes from the same resamples"


def paragraph(result: Outcome) -> str:
    """Return the paragraph. A result without scores has only the sentence with its signature."""
    sentences = []
    if isinstance(result, Result | Comparison):
        sentences = _of_submissions(result)
    elif isinstance(result, Leaderboard):
        sentences = _of_leaderboard(result)
    signature = f"The scorer is score-submission, with the signature {result.signature}."
    return " ".join(filter(None, [*sentences, signature]))


def _scored_tasks(result: Result | Comparison) -> list[tuple[str, TaskResult]]:
    sides = result.sides if isinstance(result, Comparison) else [result]
    tasks = [(name, side.tasks[name]) for side in sides for name in result.tasks]
    return [(name, task) for name, task in tasks if task.score is not None]


def _of_submissions(result: Result | Comparison) -> list[str]:
    tasks = _scored_tasks(result)
    if not tasks:
        return []
    runs = {len(task.run_scores) for _, task in tasks}
    sentences = _scores(result, {name: task.about for name, task in tasks}, runs, bool(result.groups))
    if not any(task.ci for _, task in tasks):
        return sentences
    is_on_leaderboard = any(task.evidence.with_seeds for _, task in tasks)
    sentences.append(_intervals(result, covers_runs=max(runs) > 1 and not is_on_leaderboard))
    if isinstance(result, Comparison):
        sentences.append(f"Systems are compared by {_PAIRED_TEST}, with no correction for multiple tests.")
        if result.margin is not None:
            sentences.append(f"Equivalence within ±{result.margin:g} is tested by two one-sided tests.")
    return sentences


def _of_leaderboard(board: Leaderboard) -> list[str]:
    scored = [row for row in chain.from_iterable(board.tasks.values()) if row.score is not None]
    if not scored:
        return []
    runs = {len(row.scores) or 1 for row in scored}
    tasks = {name: board.about_tasks[name] for name, rows in board.tasks.items() if rows}
    sentences = _scores(board, tasks, runs, bool(board.groups))
    if any(row.ci for row in scored):
        sentences.append(_intervals(board, covers_runs=max(runs) > 1 and isinstance(board, ResultsTable)))
        sentences.append(f"Systems are compared by {_PAIRED_TEST}, with Holm's correction for each system.")
    return sentences


def _scores(
    result: Outcome, tasks: Mapping[str, About], runs: Collection[int], has_groups: bool
) -> list[str]:
    """Return the sentences on the metrics and on the runs."""
    by_measure = defaultdict(list)
    for name, about in tasks.items():
        by_measure[about.measure].append(name)
    measures = [f"{measure} for {joined(names)}" for measure, names in by_measure.items()]
    metrics = next(iter(by_measure)) if len(by_measure) == 1 else "; ".join(measures)
    sentences = [f"On the {result.split} set of {result.suite}, we report {metrics}."]
    sentences += dict.fromkeys(about.policy for about in tasks.values())
    if max(runs) == 1:
        sentences.append("Each score is that of one run.")
    else:
        number = max(runs) if len(runs) == 1 else f"{min(runs)} to {max(runs)}"
        sentences.append(f"Each score is the mean of {number} runs.")
    if has_groups:
        sentences.append("The score of a group is the unweighted mean of its tasks.")
    return sentences


def _intervals(result: Outcome, covers_runs: bool) -> str:
    resamples = int(result.signed["resamples"])
    bootstrap = f"The 95% confidence intervals are based on {resamples:,} bootstrap resamples of the items"
    if covers_runs:
        return f"{bootstrap}, with the variance between runs added to the bootstrap variance."
    return f"{bootstrap}, and do not cover the variation between runs."
