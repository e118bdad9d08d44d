"""The quick check of a run against one gold file: how both were read, the metrics, and a table by label."""

from __future__ import annotations

from collections.abc import Mapping

from scorer.base.problems import Problem
from scorer.explain.breakdown import LabelScore
from scorer.report import score_blocks
from scorer.report.blocks import Block, interval, mean_and_std, number, without_empty_columns
from scorer.scoring.results.scores import Result, TaskResult

_MOST_LABELS = 25
_WORST_LABELS = 15
_MOST_REMARKS = 4


def is_a_remark(problem: Problem) -> bool:
    """Return whether it is a note on the reading, which the quick check shows at its top."""
    return problem.code in ("adapted", "assumed")


def _reading(name: str, task: TaskResult, result: Result) -> Block:
    notes = (
        one for one in result.problems if is_a_remark(one) and one.task == name and one.reason != "restated"
    )
    remarks = list(dict.fromkeys(note.message for note in notes))[:_MOST_REMARKS]
    rows = [
        *map(list, zip(("gold", "run"), task.reading, strict=True)),
        *(["", remark] for remark in remarks),
    ]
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


def _by_label(noun: str, scores: Mapping[str, LabelScore]) -> Block:
    shown = list(scores)
    notes = []
    if len(shown) > _MOST_LABELS:
        shown = sorted(scores, key=lambda label: (scores[label].f1, -scores[label].support))[:_WORST_LABELS]
        notes = [f"These are the {_WORST_LABELS} worst of {len(scores):,}. The details have all."]
    rows = [
        [label, *map(number, (one.precision, one.recall, one.f1)), f"{one.support:,}"]
        for label in shown
        for one in [scores[label]]
    ]
    header = [noun, "precision", "recall", "F1", "entities" if noun == "type" else "items"]
    return without_empty_columns(Block("", header, "lrrrr", rows, notes))


def of_result(result: Result, only_slices: bool = False) -> list[Block]:
    blocks = []
    for name, task in result.tasks.items():
        blocks.append(_reading(name, task, result))
        if task.score is None:
            continue
        all_measures = score_blocks.all_measures(task)
        blocks.append(all_measures or _metrics(task))
        has_them_below = task.details is not None and not only_slices
        by_type = task.about.of_entities or not task.tables.labels
        scores = task.tables.entities if by_type else task.tables.labels
        if scores and not all_measures and not has_them_below:
            blocks.append(_by_label("type" if by_type else "label", scores))
        blocks += score_blocks.details(name, task, only_slices)
    statuses = {task.status for task in result.tasks.values()}
    if statuses <= {"invalid"}:
        blocks.append(Block(notes=["Nothing was scored."]))
    elif "provisional" in statuses:
        blocks.append(Block(notes=["The score is provisional. The warnings say why."]))
    return blocks
