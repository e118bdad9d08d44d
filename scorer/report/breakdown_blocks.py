"""Where one task's score comes from, as tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scorer.explain.breakdown import ENTITY_TYPE, Breakdown, Confusion, Example, LabelScore, Mark
from scorer.report.blocks import Block, count, interval, number, without_empty_columns
from scorer.scoring.results.scores import TaskResult

_BRACKETS = {"gold": "⟦⟧", "predicted": "⟨⟩"}
BRACKETS_NOTE = "⟦…⟧ is the gold's, and ⟨…⟩ is predicted."


@dataclass(frozen=True)
class Piece:
    text: str
    is_marked: bool
    labels: list[str]  # of the marks that end with it


def title_of(example: Example) -> str:
    """Return an example's label and its kind of error."""
    return ", ".join(dict.fromkeys(filter(None, [example.label, example.kind])))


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


_MOST_ON_A_PAGE = 15  # labels
_FEW_LABELS = 4  # whose matrix says all that a list of confusions would


def means_note(task: TaskResult) -> list[str]:
    seeds = len(task.run_scores)
    if seeds > 1:
        return [f"Scores and counts are means over {seeds} seeds."]
    return [f"These are of run {task.run}."] if task.run is not None and len(task.runs) > 1 else []


def _labels(noun: str, scores: Mapping[str, LabelScore], details: Breakdown) -> Block:
    """Return a table with the labels that lose the most points first, or else those with the most errors."""
    costs = details.costs if details.cost_noun == noun else {}
    by_errors = sorted(scores, key=lambda name: (scores[name].f1 - 1) * scores[name].support)
    rows = []
    for name in dict.fromkeys([*costs, *by_errors]):
        own = scores.get(name, LabelScore(0, 0, 0, 0))
        figures = map(number, (own.precision, own.recall, own.f1))
        rows.append([name, *figures, f"{own.support:,}", number(costs[name]) if name in costs else ""])
    header = [noun, "precision", "recall", "F1", "in gold", "points lost"]
    notes = [_points_note(details)] if costs else []
    return without_empty_columns(Block(f"by {noun}", header, "lrrrrr", rows, notes))


def _points_note(details: Breakdown) -> str:
    if details.withheld:
        return "With those of the rare labels, the points lost add up to the distance from a perfect score."
    return "The points lost add up to the distance from a perfect score."


def _points(details: Breakdown) -> Block:
    """Return the points lost, if they belong to no table by label."""
    nouns = {details.label_noun: details.labels, ENTITY_TYPE: details.entities}
    costs = {} if nouns.get(details.cost_noun) else details.costs
    rows = [[name, number(cost)] for name, cost in costs.items()]
    return Block("points lost", [details.cost_noun, "points lost"], "lr", rows, [_points_note(details)])


def _confusions(details: Breakdown) -> Block:
    many = details.confusion is None or len(details.confusion.labels) > _FEW_LABELS
    rows = [[pair.gold, pair.predicted, count(pair.count)] for pair in details.confusions if many]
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


def cut(block: Block) -> tuple[Block, Block]:
    """Return the rows that a page shows at once, and those that it folds away."""
    most = _MOST_ON_A_PAGE if len(block.rows) > _MOST_ON_A_PAGE + 3 else len(block.rows)
    return replace(block, rows=block.rows[:most]), replace(block, rows=block.rows[most:])


def references(task: TaskResult) -> list[Block]:
    scores = task.about.best_first([*task.references.items(), ("this submission", task.score or 0)])
    rows = [[system, number(score)] for system, score in scores]
    return [Block("published scores", ["system", task.about.measure], "lr", rows)] if task.references else []


def examples_title(task: TaskResult) -> str:
    run = f"seed {task.runs[0].seed}" if task.run is None else f"run {task.run}"
    return f"errors of {run}, with their gold"


def _answers(example: Example) -> list[str]:
    """Return the gold and the prediction, unless the marks have them."""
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
