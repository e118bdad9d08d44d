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

_MAX_NAME_LENGTH = 32  # if a row's metric names are longer in total, it has no room for precision and recall


def heading(result: Result | Validation) -> str:
    return on_split(
        f"{result.submission} on {result.suite}" if result.suite else result.submission, result.split
    )


def _not_submitted(result: Result | Validation) -> list[str]:
    if not result.not_submitted or not result.tasks:
        return []
    return [f"Not submitted: {', '.join(result.not_submitted)}."]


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
    tasks = dict.fromkeys(
        doubt.task for doubt in doubts(problems) if doubt.task and doubt.task not in invalid
    )
    if not tasks:
        return []
    return [f"Provisional, because the files of {joined(list(tasks))} could be read in another way."]


def _extra_figures(task: TaskResult, task_count: int) -> dict[str, str]:
    """Return the figures beside a task's score, by heading. Precision and recall are added if they fit."""
    others = {title: number(task.metrics[key]) for key, title in task.about.beside.items() if task.metrics}
    has_room = task_count == 1 and len(task.metric) + sum(map(len, others)) <= _MAX_NAME_LENGTH
    if not has_room or task.measures.keys() != {task.metric}:
        return others
    figures = task.measures[task.metric]
    return {"precision": number(figures.precision), "recall": number(figures.recall)} | others


def all_measures(task: TaskResult) -> Block | None:
    """Return the table of all parsing metrics, in percent as is usual in that field."""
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
    """Return the tables of all parsing metrics, by task. Equal tables are given only for the first task."""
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
        sentences.append("Each score is the mean ± the standard deviation over the runs.")
    sentences += coverage_note(tasks)
    sentences += (
        f"For {task.about.measure}, lower is better." for task in tasks if task.about.lower_is_better
    )
    sentences += (task.about.policy for task in tasks if task.about.policy)
    return " ".join(dict.fromkeys(sentences))


def _task_row(name: str, task: TaskResult, extra: list[str], for_a_paper: bool) -> list[str]:
    metric = task.about.measure if for_a_paper else task.metric
    runs = f"{len(task.runs)}/{task.required_runs}" if task.run is None else str(len(task.runs))
    score = mean_and_std(task.score, task.std)
    return [_row_name(name, task.run), metric, score, interval(task.ci), *extra, runs, task.status]


def _group_rows(result: Result, extra_columns: int) -> list[list[str]]:
    blanks = [""] * (extra_columns + 1)  # a group has neither extra figures nor a number of runs
    return [
        [
            _row_name(name, system.run),
            "group",
            number(system.score),
            interval(system.ci),
            *blanks,
            system.status,
        ]
        for name, group in result.groups.items()
        for system in group.systems or [group]
    ]


def _metric_notes(tasks: list[TaskResult]) -> list[str]:
    notes = [task.about.beside_note for task in tasks if task.metrics]
    notes += [f"For {task.metric}, lower is better." for task in tasks if task.about.lower_is_better]
    notes += [task.about.policy for task in tasks]
    return list(dict.fromkeys(filter(None, notes)))


def _summary_notes(result: Result) -> list[str]:
    if not result.tasks and not result.groups:
        return ["Nothing was scored."]
    tasks = list(result.tasks.values())
    notes = _metric_notes(tasks)
    for name, task in result.tasks.items():
        if task.setting:
            notes.append(f"{name}: chose the setting {task.setting}, with {number(task.dev_score)} on dev.")
    return notes + coverage_note(tasks) + doubt_note(result.problems) + _not_submitted(result)


def summary(result: Result, for_a_paper: bool = False) -> Block:
    """Return a row for each task and group. A paper has the metrics' titles in place of their names."""
    tasks = result.tasks
    titles = list(
        dict.fromkeys(title for task in tasks.values() for title in _extra_figures(task, len(tasks)))
    )
    rows = []
    for name, task in tasks.items():
        for system in task.systems or [task]:
            figures = _extra_figures(system, len(tasks))
            rows.append(_task_row(name, system, [figures.get(title, "") for title in titles], for_a_paper))
    block = Block(
        heading(result),
        ["task", "metric", "score", "95% CI", *titles, "runs", "status"],
        "llll" + "r" * len(titles) + "rl",
        rows + _group_rows(result, len(titles)),
        _summary_notes(result),
        rule_before=len(rows),
        caption=_caption(result),
    )
    return without_empty_columns(block)


def runs(task: TaskResult) -> Block:
    """Return each run's scores. For parsing that is only the official metric: `all_measures` has the rest."""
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
    notes = [*doubt_note(result.problems), *_not_submitted(result), verdict]
    return [Block(heading(result), ["task", "runs", "status"], "lrl", rows, notes)]
