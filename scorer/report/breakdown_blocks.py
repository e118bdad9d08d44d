"""The breakdown of one task's score, as tables: by label, by slice, confusions and examples of errors."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scorer.explain.breakdown import ENTITY_TYPE, Breakdown, Confusion, Example, LabelScore, Mark
from scorer.report.blocks import Block, count, interval, number, without_empty_columns
from scorer.scoring.results.scores import TaskResult

_BRACKETS = {"gold": "⟦⟧", "predicted": "⟨⟩"}
BRACKETS_NOTE = "⟦…⟧ marks a gold span, and ⟨…⟩ a predicted span."
_ROWS_SHOWN = 15  # on an HTML page, which collapses the rest of a long table
_FEW_LABELS = 4  # with no more labels than this, a list of confusions adds nothing to the confusion matrix


@dataclass(frozen=True)
class Piece:
    text: str
    is_marked: bool
    labels: list[str]  # the labels of the marked spans that end with this piece


def title_of(example: Example) -> str:
    """Return an example's label and its kind of error."""
    return ", ".join(dict.fromkeys(filter(None, [example.label, example.kind])))


def _boundaries(text: str, marks: Sequence[Mark]) -> list[int]:
    return sorted({0, len(text), *(offset for mark in marks for offset in (mark.start, mark.end))})


def pieces(example: Example, side: str) -> list[Piece]:
    """Return the text in pieces, split at the marked spans of one side, "gold" or "predicted"."""
    marks = [mark for mark in example.marks if mark.side == side]
    return [
        Piece(
            example.text[start:end],
            any(mark.start <= start < mark.end for mark in marks),
            [mark.label for mark in marks if mark.end == end and mark.label],
        )
        for start, end in pairwise(_boundaries(example.text, marks))
    ]


def _opening(mark: Mark) -> str:
    return _BRACKETS[mark.side][0] + (f"{mark.label}: " if mark.label else "")


def bracketed(example: Example) -> str:
    """Return the text with brackets around the gold and predicted spans, for formats that have no colour."""
    marks = sorted(example.marks, key=lambda mark: (mark.start, -mark.end, mark.side))
    parts = []
    for start, end in pairwise(_boundaries(example.text, marks)):
        parts += [_opening(mark) for mark in marks if mark.start == start]
        parts.append(example.text[start:end])
        parts += [_BRACKETS[mark.side][1] for mark in reversed(marks) if mark.end == end]
    return "".join(parts)


def means_note(task: TaskResult) -> list[str]:
    seeds = len(task.run_scores)
    if seeds > 1:
        return [f"Scores and counts are means over {seeds} seeds."]
    return [f"These figures are for run {task.run}."] if task.run is not None and len(task.runs) > 1 else []


def _labels(noun: str, scores: Mapping[str, LabelScore], details: Breakdown) -> Block:
    """Return a table by label, sorted by points lost if the metric has them, and otherwise by errors."""
    costs = details.costs if details.cost_noun == noun else {}
    by_errors = sorted(scores, key=lambda name: (scores[name].f1 - 1) * scores[name].support)
    rows = []
    for name in dict.fromkeys([*costs, *by_errors]):
        score = scores.get(name, LabelScore(0, 0, 0, 0))
        figures = map(number, (score.precision, score.recall, score.f1))
        rows.append([name, *figures, f"{score.support:,}", number(costs[name]) if name in costs else ""])
    header = [noun, "precision", "recall", "F1", "in gold", "points lost"]
    notes = [_points_note(details)] if costs else []
    return without_empty_columns(Block(f"by {noun}", header, "lrrrrr", rows, notes))


def _points_note(details: Breakdown) -> str:
    if details.withheld:
        return "The points lost add up to the distance from a perfect score if the rare labels are included."
    return "The points lost add up to the distance from a perfect score."


def _points(details: Breakdown) -> Block:
    """Return a table of the points lost. It is empty if a table by label already has them as a column."""
    scores_by_noun = {details.label_noun: details.labels, ENTITY_TYPE: details.entities}
    costs = {} if scores_by_noun.get(details.cost_noun) else details.costs
    rows = [[name, number(cost)] for name, cost in costs.items()]
    return Block("points lost", [details.cost_noun, "points lost"], "lr", rows, [_points_note(details)])


def _confusions(details: Breakdown) -> Block:
    if details.confusion is not None and len(details.confusion.labels) <= _FEW_LABELS:
        return Block()
    rows = [[pair.gold, pair.predicted, count(pair.count)] for pair in details.confusions]
    return Block("commonest confusions", ["gold", "predicted", "count"], "llr", rows)


def slices(task: TaskResult) -> Block:
    details = task.details or Breakdown()
    rows = [
        [name, f"{details.slice_sizes[name]:,}", number(score), interval(details.slice_ci.get(name))]
        for name, score in details.slices.items()
    ]
    header = ["slice", details.slice_noun, task.about.measure, "95% CI"]
    return without_empty_columns(Block("slices", header, "lrrl", rows))


def tables(task: TaskResult) -> list[Block]:
    """Return the tables that explain the official metric, if they have rows."""
    details = task.details
    if details is None:
        return []
    labels = _labels(details.label_noun, details.labels, details)
    entities = _labels(ENTITY_TYPE, details.entities, details)
    outcomes = [[name, count(n)] for name, n in details.entity_errors.items()]
    of_entities = [entities, Block("entities by outcome", ["outcome", "count"], "lr", outcomes)]
    blocks = [] if task.about.of_entities else [labels, _confusions(details)]
    blocks += [*of_entities, _points(details), _labels("feature", details.features, details)]
    blocks = [replace(block, notes=block.notes + means_note(task)) for block in blocks]
    return [block for block in [*blocks, slices(task)] if block.rows]


def matrix(task: TaskResult, details: Breakdown) -> Confusion | None:
    """Return the confusion matrix of what the official metric counts: entities, or else labels."""
    if task.about.of_entities or details.confusion is None:
        return details.entity_confusion
    return details.confusion


def split_rows(block: Block) -> tuple[Block, Block]:
    """Return the rows that a page shows at once, and those that it collapses."""
    shown = _ROWS_SHOWN if len(block.rows) > _ROWS_SHOWN + 3 else len(block.rows)
    return replace(block, rows=block.rows[:shown]), replace(block, rows=block.rows[shown:])


def references(task: TaskResult) -> list[Block]:
    scores = task.about.best_first([*task.references.items(), ("this submission", task.score or 0)])
    rows = [[system, number(score)] for system, score in scores]
    return [Block("published scores", ["system", task.about.measure], "lr", rows)] if task.references else []


def examples_title(task: TaskResult) -> str:
    run = f"seed {task.runs[0].seed}" if task.run is None else f"run {task.run}"
    return f"errors of {run}, with their gold"


def _answers(example: Example) -> list[str]:
    """Return the gold and the prediction, or empty cells if they are already marked in the text."""
    return ["", ""] if example.marks else [example.gold, example.predicted]


def examples(task: TaskResult) -> list[Block]:
    """Return one table of examples, if there are any."""
    if not task.details or not task.details.examples:
        return []
    chosen = task.details.examples
    rows = [[title_of(example), example.item, bracketed(example), *_answers(example)] for example in chosen]
    notes = [task.details.examples_order]
    if any(example.marks for example in chosen):
        notes.append(BRACKETS_NOTE)
    header = ["error", "item", "text", "gold", "predicted"]
    return [without_empty_columns(Block(examples_title(task), header, "lllll", rows, notes))]
