"""A comparison as tables."""

from scorer.report.blocks import Block, interval, number, p_value, without_empty_columns
from scorer.report.score_blocks import coverage_note, doubt_note
from scorer.scoring.results.differences import Comparison, Difference

_LABELS_SHOWN = 15


def _row(name: str, found: Difference) -> list[str]:
    verdict = found.verdict if found.delta is not None else found.status
    return [name, number(found.delta, "+"), interval(found.ci, "+"), p_value(found.p), verdict]


def of_comparison(result: Comparison, details: bool) -> list[Block]:
    named = [*result.tasks.items(), *((f"{name} (group)", group) for name, group in result.groups.items())]
    notes = coverage_note([side.tasks[name] for side in result.sides for name in result.tasks])
    if any(found.p is not None for _, found in named):
        notes.append(
            "A verdict needs p < 0.05, for each row on its own. No clear difference is no proof of a tie."
        )
    if any(found.status == "provisional" for _, found in named):
        notes += doubt_note(result.problems) or ["Some scores are provisional."]
    notes += dict.fromkeys(
        policy for name in result.tasks if (policy := result.sides[0].tasks[name].about.policy)
    )
    if result.not_compared:
        notes.append(f"In only one submission: {', '.join(result.not_compared)}.")
    title, header = (
        f"A = {result.a}, B = {result.b}, on {result.suite}",
        ["task", "A - B", "95% CI", "p", "verdict"],
    )
    rows = [_row(name, found) for name, found in named]
    blocks = [without_empty_columns(Block(title, header, "lrrrl", rows, notes, {}, len(result.tasks)))]
    if details:
        rows = [[name, number(found.a), number(found.b), found.status] for name, found in named]
        blocks.append(
            Block("scores", ["task", "A", "B", "status"], "lrrl", rows, rule_before=len(result.tasks))
        )
        blocks += [block for name in result.tasks for block in _parts(result, name) if block.rows]
    return blocks


def _parts(result: Comparison, name: str) -> list[Block]:
    a, b = (side.tasks[name] for side in result.sides)
    if a.details is None or b.details is None:
        return []
    parts = list(result.tasks[name].labels.items())
    by_label = [d.entities if a.about.of_entities else d.labels for d in (a.details, b.details)]
    rows = [
        [label, *(number(side[label].f1 if label in side else None) for side in by_label), number(part, "+")]
        for label, part in parts[:_LABELS_SHOWN]
    ]
    if parts[_LABELS_SHOWN:]:
        rows.append(["the others", "", "", number(sum(part for _, part in parts[_LABELS_SHOWN:]), "+")])
    slices = [
        [part, number(score), number(b.details.slices[part])] for part, score in a.details.slices.items()
    ]
    return [
        Block(
            f"{name}: labels behind the difference",
            ["label", "F1 of A", "F1 of B", "part of A - B"],
            "lrrr",
            rows,
        ),
        Block(f"{name}: slices", ["slice", "A", "B"], "lrr", slices),
    ]
