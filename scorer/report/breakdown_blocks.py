"""Where one task's score comes from, as tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from scorer.kinds.breakdown import Breakdown, Example, LabelScore
from scorer.report import excerpts
from scorer.report.blocks import ABSENT, Block, count, number, without_empty_columns
from scorer.scoring.results.scores import TaskResult

_FEW_LABELS = 4  # whose matrix says all that a list of confusions would


def means_note(task: TaskResult) -> list[str]:
    seeds = len(task.run_scores)
    if seeds > 1:
        return [f"Scores and counts are means over {seeds} seeds."]
    return [f"These are of run {task.run}."] if task.run is not None and len(task.runs) > 1 else []


def costs(task: TaskResult, key: str) -> dict[str, float]:
    """Those of the "labels" or of the "entities": a score's cost falls on only one of the two."""
    found = task.details or Breakdown()
    if found.entities and (task.about.of_entities or not found.labels):
        return found.costs if key == "entities" else {}
    return found.costs if key == "labels" and found.labels else {}


def _labels(title: str, noun: str, scores: Mapping[str, LabelScore], cost: Mapping[str, float]) -> Block:
    """The costliest first, and then the lowest F1. A label that is only predicted may cost something too."""
    rows = []
    for name in dict.fromkeys([*cost, *sorted(scores, key=lambda name: scores[name].f1)]):
        own = scores.get(name)
        figures = (
            [*map(number, (own.precision, own.recall, own.f1)), f"{own.support:,}"]
            if own
            else [ABSENT] * 3 + ["0"]
        )
        rows.append([name, *figures, number(cost.get(name, 0)) if cost else ""])
    notes = ["The costs add up to the gap to a perfect score."] if cost else []
    header = [noun, "precision", "recall", "F1", "in gold", "cost"]
    return without_empty_columns(Block(title, header, "lrrrrr", rows, notes))


def _confusions(found: Breakdown) -> Block:
    many = found.confusion is None or len(found.confusion.labels) > _FEW_LABELS
    rows = [[pair.gold, pair.predicted, count(pair.count)] for pair in found.confusions if many]
    return Block("commonest confusions", ["gold", "predicted", "count"], "llr", rows)


def tables(task: TaskResult) -> dict[str, Block]:
    """Those that have rows."""
    found = task.details
    if found is None:
        return {}
    outcomes = [[name, count(n)] for name, n in found.entity_errors.items()]
    counted = {
        "labels": _labels("labels", "label", found.labels, costs(task, "labels")),
        "entities": _labels("entity types", "type", found.entities, costs(task, "entities")),
        "confusions": _confusions(found),
        "errors": Block("entities", ["outcome", "count"], "lr", outcomes),
    }
    blocks = {key: replace(block, notes=block.notes + means_note(task)) for key, block in counted.items()}
    slices = [[name, number(score)] for name, score in found.slices.items()]
    blocks["slices"] = Block("slices", ["slice", task.metric], "lr", slices)
    if task.references:
        scores = task.about.best_first([*task.references.items(), ("this submission", task.score or 0)])
        rows = [[system, number(score)] for system, score in scores]
        blocks["references"] = Block("published scores", ["system", task.metric], "lr", rows)
    return {key: block for key, block in blocks.items() if block.rows}


def examples_title(task: TaskResult) -> str:
    run = f"seed {task.runs[0].seed}" if task.run is None else f"run {task.run}"
    return f"errors of {run}, with their gold"


def _answers(example: Example) -> list[str]:
    """Marks have their labels with them."""
    return ["", ""] if example.marks else [example.gold, example.predicted]


def examples(task: TaskResult) -> list[Block]:
    """One table, if there are any. Each group is named in its first row."""
    found = task.details.examples if task.details else []
    rows = [
        ["" if at else title, example.item, excerpts.bracketed(example), *_answers(example)]
        for title, group in excerpts.grouped(found)
        for at, example in enumerate(group)
    ]
    notes = ["The costliest come first.", *([excerpts.BRACKETS_NOTE] if any(e.marks for e in found) else [])]
    header = ["error", "item", "text", "gold", "predicted"]
    return [without_empty_columns(Block(examples_title(task), header, "lllll", rows, notes))] if rows else []
