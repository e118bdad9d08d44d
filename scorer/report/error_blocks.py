"""The list of wrong items, as tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from scorer.base.problems import counted
from scorer.read.cells import shortened
from scorer.report.blocks import Block, all_on_split, without_empty_columns
from scorer.scoring.results.wrong_items import ErrorList, Value, WrongItem

_LONGEST_TEXT = 160
_VALUES_SHOWN = 4


def _shown(value: Value) -> str:
    return (value or "(none)") if isinstance(value, str) else f"{value:.4g}"


def _answers(values: Iterable[Value]) -> str:
    """Return the runs' answers as one text, with the commonest first."""
    counts = Counter(map(_shown, values))
    shown = [
        value if times == 1 else f"{value} ×{times}" for value, times in counts.most_common(_VALUES_SHOWN)
    ]
    if len(counts) > _VALUES_SHOWN:
        shown.append("…")
    return " | ".join(shown)


def _cells(row: WrongItem, names: list[str], runs: int) -> list[str]:
    if names:
        answers = [_answers(row.predicted[name]) for name in names]
    else:
        answers = [_answers(chain.from_iterable(row.predicted.values()))]
    wrong = f"{row.wrong}/{runs}" if runs > 1 and not names else ""
    kind = "" if row.kind == "wrong label" else row.kind
    return [row.item, shortened(row.text, _LONGEST_TEXT), _shown(row.gold), *answers, wrong, kind]


def _block(title: str, rows: Sequence[WrongItem], names: list[str], max_rows: int | None) -> Block:
    """Return a table with a column for each submission in `names`. Without names, all share one column."""
    runs = sum(map(len, rows[0].predicted.values())) if rows else 0
    cells = [_cells(row, names, runs) for row in rows[:max_rows]]
    header = ["item", "text", "gold", *(names or ["predicted"]), "wrong", "kind"]
    notes = [f"And {len(rows) - len(cells):,} more."] if len(rows) > len(cells) else []
    return without_empty_columns(Block(title, header, "l" * (len(header) - 2) + "rl", cells, notes))


def _changes(task: str, rows: Sequence[WrongItem], names: list[str], max_rows: int | None) -> list[Block]:
    """Return three tables for two submissions: what the first fixes, what it breaks, and what both miss."""
    first, second = names
    headings = {"fixed": f"{first} fixes", "broken": f"{first} breaks", None: "both are equally wrong on"}
    blocks = []
    for change, heading in headings.items():
        items = [row for row in rows if row.change == change]
        against = f", against {second}" if change else ""
        blocks.append(
            _block(f"{task}: {heading} {counted(len(items), 'item')}{against}", items, names, max_rows)
        )
    return blocks


def of_errors(result: ErrorList, most: int | None = None) -> list[Block]:
    if not result.tasks:
        return [Block(notes=["Nothing was listed."])]
    blocks = []
    for task, rows in result.tasks.items():
        if len(result.submissions) == len(result.runs[task]) == 2:
            blocks += _changes(task, rows, list(result.submissions), most)
        else:
            title = f"{task}: {len(rows):,} of {counted(result.sizes[task], 'item')} wrong in some run"
            blocks.append(_block(title, rows, [], most))
    notes = []
    if len(result.submissions) > 2:
        notes.append("Where most runs agree against the gold, the gold may be wrong. Those items come first.")
    notes.append("This list shows gold labels. Do not publish it.")
    return [*all_on_split(blocks, result.split), Block(notes=notes)]
