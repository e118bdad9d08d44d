"""The list of wrong items, as tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from scorer.base.problems import counted
from scorer.read.cells import shortened
from scorer.report.blocks import Block, all_on_split, without_empty_columns
from scorer.scoring.results.wrong_items import ErrorList, Value, WrongItem

_LONGEST_TEXT, _VALUES_SHOWN = 160, 4


def _shown(value: Value) -> str:
    return (value or "(none)") if isinstance(value, str) else f"{value:.4g}"


def _answers(values: Iterable[Value]) -> str:
    """Return the runs' answers as one text, with the commonest first."""
    counted = Counter(map(_shown, values)).most_common()
    shown = [value if times == 1 else f"{value} ×{times}" for value, times in counted[:_VALUES_SHOWN]]
    return " | ".join([*shown, "…"] if counted[_VALUES_SHOWN:] else shown)


def _block(title: str, rows: Sequence[WrongItem], names: list[str], most: int | None) -> Block:
    """Return a table with a column for each of these submissions, or else one for all."""
    runs = sum(map(len, rows[0].predicted.values())) if rows else 0
    cells = [
        [
            row.item,
            shortened(row.text, _LONGEST_TEXT),
            _shown(row.gold),
            *(
                [_answers(row.predicted[name]) for name in names]
                or [_answers(value for own in row.predicted.values() for value in own)]
            ),
            f"{row.wrong}/{runs}" if runs > 1 and not names else "",
            "" if row.kind == "wrong label" else row.kind,
        ]
        for row in rows[:most]
    ]
    header = ["item", "text", "gold", *(names or ["predicted"]), "wrong", "kind"]
    notes = [f"And {len(rows) - len(cells):,} more."] if len(rows) > len(cells) else []
    return without_empty_columns(Block(title, header, "l" * (len(header) - 2) + "rl", cells, notes))


def of_errors(result: ErrorList, most: int | None = None) -> list[Block]:
    blocks = []
    for task, rows in result.tasks.items():
        if len(result.submissions) == len(result.runs[task]) == 2:
            first, second = names = list(result.submissions)
            kinds = {"fixed": f"{first} fixes", "broken": f"{first} breaks", None: "both are as wrong on"}
            for change, words in kinds.items():
                own = [row for row in rows if row.change == change]
                against = f", against {second}" if change else ""
                blocks.append(
                    _block(f"{task}: {words} {counted(len(own), 'item')}{against}", own, names, most)
                )
        else:
            title = f"{task}: {len(rows):,} of {counted(result.sizes[task], 'item')} wrong in some run"
            blocks.append(_block(title, rows, [], most))
    notes = ["This list shows gold labels. Do not publish it."] if blocks else ["Nothing was listed."]
    if blocks and len(result.submissions) > 2:
        notes.insert(
            0, "Where most runs agree against the gold, the gold may be wrong. Those items come first."
        )
    return [*all_on_split(blocks, result.split), Block(notes=notes)]
