"""Where one task's score comes from, as tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from scorer.kinds.breakdown import Breakdown, Example, LabelScore, Mark
from scorer.report.blocks import ABSENT, Block, count, interval, number, without_empty_columns
from scorer.scoring.results.scores import TaskResult

_BRACKETS = {"gold": "⟦⟧", "predicted": "⟨⟩"}
BRACKETS_NOTE = "⟦…⟧ is the gold's, and ⟨…⟩ is predicted."


@dataclass(frozen=True)
class Piece:
    text: str
    is_marked: bool
    labels: list[str]  # of the marks that end with it


def grouped(examples: Sequence[Example]) -> list[tuple[str, list[Example]]]:
    """Return the examples in their own order, under a title of their label and kind."""
    groups = groupby(examples, lambda example: (example.label, example.kind))
    return [(", ".join(filter(None, key)), list(group)) for key, group in groups]


def _cuts(text: str, marks: Sequence[Mark]) -> list[int]:
    return sorted({0, len(text), *(at for mark in marks for at in (mark.start, mark.end))})


def pieces(example: Example, side: str) -> list[Piece]:
    """Return the text, cut wherever one of this side's marks starts or ends."""
    marks = [mark for mark in example.marks if mark.side == side]
    return [
        Piece(
            example.text[start:end],
            any(mark.start <= start < mark.end for mark in marks),
            [mark.label for mark in marks if mark.end == end and mark.label],
        )
        for start, end in pairwise(_cuts(example.text, marks))
    ]


def _opening(mark: Mark) -> str:
    return _BRACKETS[mark.side][0] + (f"{mark.label}: " if mark.label else "")


def bracketed(example: Example) -> str:
    """Return the text with both sides' marks, for formats that have no colour."""
    marks = sorted(example.marks, key=lambda mark: (mark.start, -mark.end, mark.side))
    parts = []
    for start, end in pairwise(_cuts(example.text, marks)):
        parts += [_opening(mark) for mark in marks if mark.start == start]
        parts.append(example.text[start:end])
        parts += [_BRACKETS[mark.side][1] for mark in reversed(marks) if mark.end == end]
    return "".join(parts)


COST_NOTE = "A cost is what the score gains if those errors are put right. Costs need not add up."
_FEW_LABELS = 4  # whose matrix says all that a list of confusions would


def means_note(task: TaskResult) -> list[str]:
    seeds = len(task.run_scores)
    if seeds > 1:
        return [f"Scores and counts are means over {seeds} seeds."]
    return [f"These are of run {task.run}."] if task.run is not None and len(task.runs) > 1 else []


def costs(task: TaskResult, key: str) -> dict[str, float]:
    """Return the costs for one table, such as "labels". A score's cost falls on only one of them."""
    details = task.details or Breakdown()
    if details.entities and (task.about.of_entities or not details.labels):
        return details.costs if key == "entities" else {}
    are_of_labels = not details.costs.keys().isdisjoint(details.labels)
    return details.costs if key == ("labels" if are_of_labels else "costs") else {}


def _labels(title: str, noun: str, scores: Mapping[str, LabelScore], cost: Mapping[str, float]) -> Block:
    """Return a table with the costliest first, and then the lowest F1. A mere prediction may cost too."""
    rows = []
    for name in dict.fromkeys([*cost, *sorted(scores, key=lambda name: scores[name].f1)]):
        own = scores.get(name)
        figures = (
            [*map(number, (own.precision, own.recall, own.f1)), f"{own.support:,}"] if own else [ABSENT] * 4
        )
        rows.append([name, *figures, number(cost.get(name, 0)) if cost else ""])
    notes = [COST_NOTE] if cost else []
    header = [noun, "precision", "recall", "F1", "in gold", "cost"]
    return without_empty_columns(Block(title, header, "lrrrrr", rows, notes))


def _features(scores: Mapping[str, LabelScore]) -> Block:
    """Return a table with the feature that the most words lack first."""
    block = _labels("features", "feature", scores, {})
    missed = {name: (1 - score.recall) * score.support for name, score in scores.items()}
    rows = sorted(([*row, count(missed[row[0]])] for row in block.rows), key=lambda row: -missed[row[0]])
    return replace(block, header=[*block.header, "missed"], align=f"{block.align}r", rows=rows)


def _confusions(details: Breakdown) -> Block:
    many = details.confusion is None or len(details.confusion.labels) > _FEW_LABELS
    rows = [[pair.gold, pair.predicted, count(pair.count)] for pair in details.confusions if many]
    return Block("commonest confusions", ["gold", "predicted", "count"], "llr", rows)


def slices(task: TaskResult) -> Block:
    details = task.details or Breakdown()
    rows = [
        [name, number(score), interval(details.slice_ci.get(name))] for name, score in details.slices.items()
    ]
    return without_empty_columns(Block("slices", ["slice", task.metric, "95% CI"], "lrl", rows))


def tables(task: TaskResult) -> dict[str, Block]:
    """Return the task's tables that have rows, by key."""
    details = task.details
    if details is None:
        return {}
    outcomes = [[name, count(n)] for name, n in details.entity_errors.items()]
    counted = {
        "labels": _labels("labels", "label", details.labels, costs(task, "labels")),
        "entities": _labels("entity types", "type", details.entities, costs(task, "entities")),
        "costs": Block(
            "costs",
            ["error in", "cost"],
            "lr",
            [[name, number(cost)] for name, cost in costs(task, "costs").items()],
            [COST_NOTE],
        ),
        "features": _features(details.features),
        "confusions": _confusions(details),
        "errors": Block("entities", ["outcome", "count"], "lr", outcomes),
    }
    blocks = {key: replace(block, notes=block.notes + means_note(task)) for key, block in counted.items()}
    blocks["slices"] = slices(task)
    if task.references:
        scores = task.about.best_first([*task.references.items(), ("this submission", task.score or 0)])
        rows = [[system, number(score)] for system, score in scores]
        blocks["references"] = Block("published scores", ["system", task.metric], "lr", rows)
    return {key: block for key, block in blocks.items() if block.rows}


def examples_title(task: TaskResult) -> str:
    run = f"seed {task.runs[0].seed}" if task.run is None else f"run {task.run}"
    return f"errors of {run}, with their gold"


def _answers(example: Example) -> list[str]:
    """Return the gold and the prediction, unless the marks have them."""
    return ["", ""] if example.marks else [example.gold, example.predicted]


def examples(task: TaskResult) -> list[Block]:
    """Return one table of examples, if there are any. Each group is named in its first row."""
    chosen = task.details.examples if task.details else []
    rows = [
        ["" if at else title, example.item, bracketed(example), *_answers(example)]
        for title, group in grouped(chosen)
        for at, example in enumerate(group)
    ]
    notes = ["The costliest come first.", *([BRACKETS_NOTE] if any(e.marks for e in chosen) else [])]
    header = ["error", "item", "text", "gold", "predicted"]
    return [without_empty_columns(Block(examples_title(task), header, "lllll", rows, notes))] if rows else []
