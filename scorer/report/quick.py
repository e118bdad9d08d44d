"""The quick check of a run against one gold file: how both were read, the metrics, and a table by label."""

from __future__ import annotations

from scorer.report import score_blocks
from scorer.report.blocks import Block, interval, mean_and_std, number, without_empty_columns
from scorer.scoring.results.scores import Result, TaskResult

_MOST_LABELS = 25  # with more labels than this, only the worst are shown
_WORST_LABELS = 15
_MOST_NOTES = 4


def _how_read(name: str, task: TaskResult, result: Result) -> Block:
    """Return the lines that say how the gold and the run were read."""
    notes = dict.fromkeys(
        problem.message
        for problem in result.problems
        if problem.code in ("adapted", "assumed") and problem.task == name and problem.reason != "restated"
    )
    gold, run = task.reading
    rows = [["gold", gold], ["run", run], *(["", note] for note in list(notes)[:_MOST_NOTES])]
    return Block(name if len(result.tasks) > 1 else "", [], "ll", rows)


def _metrics(task: TaskResult) -> Block:
    about = task.about
    ci = f"95% CI {interval(task.ci)}" if task.ci else ""
    rows = [[about.measure, mean_and_std(task.score, task.std), ci]]
    if figures := task.measures.get(task.metric):
        rows += [["  precision", number(figures.precision), ""], ["  recall", number(figures.recall), ""]]
    others = [name for name in about.usual if task.metrics.get(name) is not None]
    rows += [[about.titles[name], number(task.metrics[name]), ""] for name in others]
    notes = [f"For {about.measure}, lower is better."] if about.lower_is_better else []
    return Block("", [], "lll", rows, notes)


def _by_label(task: TaskResult) -> list[Block]:
    """Return the table of precision, recall and F1 for each label or entity type, if the task has any."""
    by_type = task.about.of_entities or not task.tables.labels
    scores = task.tables.entities if by_type else task.tables.labels
    if not scores:
        return []
    shown = list(scores.items())
    notes = []
    if len(scores) > _MOST_LABELS:
        shown = sorted(shown, key=lambda pair: (pair[1].f1, -pair[1].support))[:_WORST_LABELS]
        notes = [f"These are the {_WORST_LABELS} worst of {len(scores):,}. The details list all of them."]
    rows = [
        [label, *map(number, (score.precision, score.recall, score.f1)), f"{score.support:,}"]
        for label, score in shown
    ]
    noun, support = ("type", "entities") if by_type else ("label", "items")
    header = [noun, "precision", "recall", "F1", support]
    return [without_empty_columns(Block("", header, "lrrrr", rows, notes))]


def of_result(result: Result, only_slices: bool = False) -> list[Block]:
    blocks = []
    for name, task in result.tasks.items():
        blocks.append(_how_read(name, task, result))
        if task.score is None:
            continue
        all_measures = score_blocks.all_measures(task)
        blocks.append(all_measures or _metrics(task))
        details_have_labels = task.details is not None and not only_slices
        if not all_measures and not details_have_labels:
            blocks += _by_label(task)
        blocks += score_blocks.details(name, task, only_slices)
    statuses = {task.status for task in result.tasks.values()}
    if statuses <= {"invalid"}:
        blocks.append(Block(notes=["Nothing was scored."]))
    elif "provisional" in statuses:
        blocks.append(Block(notes=["The score is provisional. The warnings say why."]))
    return blocks
