"""One submission's result, or its validation, as tables."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from scorer.base.problems import Problem, doubts
from scorer.report import breakdown_blocks
from scorer.report.blocks import (
    Block,
    all_on_split,
    interval,
    mean_and_std,
    number,
    on_split,
    without_empty_columns,
)
from scorer.scoring.results.about import joined
from scorer.scoring.results.scores import Result, TaskResult, Validation

_ROOM = 32  # characters of the metrics' names, beside which a row has room for two more figures


def heading(result: Result | Validation) -> str:
    return on_split(
        f"{result.submission} on {result.suite}" if result.suite else result.submission, result.split
    )


def _not_submitted(result: Result | Validation) -> list[str]:
    return (
        [f"Not submitted: {', '.join(result.not_submitted)}."]
        if result.not_submitted and result.tasks
        else []
    )


def coverage_note(tasks: list[TaskResult]) -> list[str]:
    """Return a note on what the intervals cover."""
    runs = [len(task.run_scores) for task in tasks if task.ci]
    if not runs:
        return []
    if any(task.evidence.with_seeds for task in tasks):
        return ["On a leaderboard, an interval covers the choice of test items, and not that of seeds."]
    if max(runs) == 1:
        return ["With one run, an interval covers the test set only, not the choice of seed."]
    single = " With one run, they cover the test set only." if min(runs) == 1 else ""
    return [f"Intervals cover the choice of test items and of seeds.{single}"]


def _row_name(name: str, run: str | None) -> str:
    return name if run is None else f"{name}, run {run}"


def doubt_note(problems: Sequence[Problem]) -> list[str]:
    invalid = {problem.task for problem in problems if problem.severity == "error"}
    tasks = list(dict.fromkeys(one.task for one in doubts(problems) if one.task and one.task not in invalid))
    return (
        [f"Provisional, because the files of {joined(tasks)} could be read in another way."] if tasks else []
    )


def _beside(task: TaskResult, among: int) -> dict[str, str]:
    """Return the other figures of a task's row. Precision and recall are there if they have room."""
    others = {title: number(task.metrics[key]) for key, title in task.about.beside.items() if task.metrics}
    has_room = among == 1 and len(task.metric) + sum(map(len, others)) <= _ROOM
    if not has_room or task.measures.keys() != {task.metric}:
        return others
    figures = task.measures[task.metric]
    return {"precision": number(figures.precision), "recall": number(figures.recall)} | others


def all_measures(task: TaskResult) -> Block | None:
    """Return the table that a parser's field prints, in percent as it does."""
    if len(task.measures) < 2:
        return None

    def percent(value: float | None) -> str:
        return number(None if value is None else 100 * value, digits=2)

    rows = [
        [
            task.about.titles[name],
            *map(percent, (figures.precision, figures.recall, task.metrics[name], figures.aligned_accuracy)),
            "–".join(map(percent, figures.ci or ())),
        ]
        for name, figures in task.measures.items()
    ]
    header = ["metric", "precision", "recall", "F1", "aligned accuracy", "95% CI of F1"]
    return without_empty_columns(Block("all metrics, in percent", header, "lrrrrl", rows))


def measure_tables(result: Result) -> dict[str, Block]:
    """Return the tables of all metrics, by task. Tasks that score the same parse share the first one's."""
    tables: dict[str, Block] = {}
    for name, task in result.tasks.items():
        table = all_measures(task)
        if table and table not in tables.values():
            tables[name] = table
    return tables


def _caption(result: Result) -> str:
    tasks = [task for task in result.tasks.values() if task.score is not None]
    sentences = [f"Scores of {heading(result)}."]
    if any(task.std is not None for task in tasks):
        sentences.append("Each is the mean ± the standard deviation over the runs.")
    sentences += coverage_note(tasks)
    sentences += (
        f"For {task.about.measure}, lower is better." for task in tasks if task.about.lower_is_better
    )
    sentences += (task.about.policy for task in tasks if task.about.policy)
    return " ".join(dict.fromkeys(sentences))


def summary(result: Result, for_a_paper: bool = False) -> Block:
    """Return a row for each task and group. A paper has the metrics' titles in place of their names."""
    tasks = list(result.tasks.values())
    beside = list(dict.fromkeys(title for task in tasks for title in _beside(task, len(tasks))))
    rows = []
    for name, task in [
        (name, one) for name, whole in result.tasks.items() for one in whole.systems or [whole]
    ]:
        others = _beside(task, len(tasks))
        runs = f"{len(task.runs)}/{task.required_runs}" if task.run is None else str(len(task.runs))
        figures = [
            mean_and_std(task.score, task.std),
            interval(task.ci),
            *(others.get(title, "") for title in beside),
        ]
        metric = task.about.measure if for_a_paper else task.metric
        rows.append([_row_name(name, task.run), metric, *figures, runs, task.status])
    rule = len(rows)
    rows += [
        [_row_name(name, g.run), "group", number(g.score), interval(g.ci), *[""] * len(beside), "", g.status]
        for name, whole in result.groups.items()
        for g in whole.systems or [whole]
    ]
    notes = list(dict.fromkeys(t.about.beside_note for t in tasks if t.about.beside_note and t.metrics))
    notes += dict.fromkeys(
        f"For {task.metric}, lower is better." for task in tasks if task.about.lower_is_better
    )
    notes += dict.fromkeys(task.about.policy for task in tasks if task.about.policy)
    notes += [
        f"{name}: chose the setting {task.setting}, with {number(task.dev_score)} on dev."
        for name, task in result.tasks.items()
        if task.setting
    ]
    notes += (
        coverage_note(tasks) + doubt_note(result.problems) + _not_submitted(result)
        if rows
        else ["Nothing was scored."]
    )
    header = ["task", "metric", "score", "95% CI", *beside, "runs", "status"]
    title = heading(result)
    align = "llll" + "r" * len(beside) + "rl"
    return without_empty_columns(Block(title, header, align, rows, notes, {}, rule, caption=_caption(result)))


def runs(task: TaskResult) -> Block:
    """Return each run's scores. A parse has its other metrics in a table of their own."""
    metrics = [task.metric] if len(task.measures) > 1 else list(task.metrics)
    rows = [[run.seed, *(number(run.metrics.get(name)) for name in metrics)] for run in task.runs]
    if len(rows) > 1 and task.run is None:
        rows.append(["mean", *(number(task.metrics[name]) for name in metrics)])
    header = ["seed" if task.run is None else "run", *(task.about.titles[name] for name in metrics)]
    return without_empty_columns(
        Block("runs", header, "l" + "r" * len(metrics), rows, rule_before=len(task.runs))
    )


def details(name: str, task: TaskResult, only_slices: bool) -> list[Block]:
    if not task.details:
        return []
    if only_slices:
        parts = [breakdown_blocks.slices(task)] if task.details.slices else []
    else:
        parts = [runs(task), *breakdown_blocks.tables(task), *breakdown_blocks.references(task)]
        parts += breakdown_blocks.examples(task)
    return [replace(part, title=f"{name}: {part.title}") for part in parts]


def of_result(result: Result, only_slices: bool = False, for_a_paper: bool = False) -> list[Block]:
    blocks = []
    tables = measure_tables(result)
    for name, task in result.tasks.items():
        if (task.details or len(result.tasks) == 1) and (measures := tables.get(name)):
            blocks.append(replace(measures, title=f"{name}: {measures.title}"))
        blocks += details(name, task, only_slices)
    return [summary(result, for_a_paper), *all_on_split(blocks, result.split)]


def of_validation(result: Validation) -> list[Block]:
    rows = [
        [name, f"{len(task.runs)}/{task.required_runs}", task.status] for name, task in result.tasks.items()
    ]
    verdict = "The files are valid." if result.ok else "The submission does not pass."
    title = heading(result)
    return [
        Block(
            title,
            ["task", "runs", "status"],
            "lrl",
            rows,
            [*doubt_note(result.problems), *_not_submitted(result), verdict],
        )
    ]
