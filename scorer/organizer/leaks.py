"""What, in a gold table, could give its labels away."""

from __future__ import annotations

import re

import numpy as np

from scorer.align.values import is_number
from scorer.columns.roles import name_words, role
from scorer.columns.sheet import sample
from scorer.errors import ScorerError
from scorer.kinds.task import Gold
from scorer.problems import listed
from scorer.suites.folder import Suite

_ANNOTATION = re.compile(r"an+ot|rater|judge?ment|vote|label|gold|explanation|rationale", re.IGNORECASE)
_BETWEEN_VALUES = re.compile(r"""[\s;,|/\[\]()"']+""")
_COINCIDENCES = 10  # so many repeats with the same label are not chance


def tells_label(cells: list[str], gold: Gold) -> bool:
    """Whether knowing an item's cell settles its label, or rules some labels out."""
    return _decides_label(cells, gold) or _narrows_label(cells, gold)


def _decides_label(cells: list[str], gold: Gold) -> bool:
    """Few distinct values, each with one label."""
    distinct = len(set(cells))
    repeats = len(cells) - distinct >= max(_COINCIDENCES, len(cells) / 2)
    return repeats and distinct > 1 and len(set(zip(cells, gold.truth.tolist(), strict=True))) == distinct


def _narrows_label(cells: list[str], gold: Gold) -> bool:
    """A coarser form of the label, such as its band or its superclass."""
    names, groups = np.unique(np.array(cells, dtype=object), return_inverse=True)
    if not 1 < len(names) <= min(len(cells) - _COINCIDENCES, len(cells) / 2):
        return False
    if gold.task.kind.known().labels:
        labels = len(np.unique(gold.truth))
        return labels <= len(cells) / 2 and len(np.unique(gold.truth * len(names) + groups)) == labels
    return int(np.count_nonzero(np.diff(groups[np.lexsort((groups, gold.truth))]))) == len(names) - 1


def _holds_values(cells: list[str], gold: Gold) -> bool:
    """Labels or numbers, one or several in a cell, or JSON objects, which may hold anything."""
    coder = gold.task.kind.coder((), False)

    def is_value(text: str) -> bool:
        return coder.accepts(text) or is_number(text)

    def tells(cell: str) -> bool:
        parts = filter(None, _BETWEEN_VALUES.split(cell))
        return cell.startswith(('{"', '[{"')) or is_value(cell) or all(map(is_value, parts))

    some = sample([cell for cell in cells if cell])
    return sum(map(tells, some)) > len(some) / 2


def inputs(suite: Suite, gold: Gold) -> tuple[dict[str, list[str]], list[str]]:
    """The columns that participants get, and the names of the others. A task's `inputs` settles it."""
    task = gold.task
    siblings = [
        other for other in suite.tasks.values() if other.gold == task.gold and other.name != task.name
    ]
    labels_of_others = [name_words(other.column or "label") for other in siblings]
    safe = {name: cells for name, cells in gold.texts.items() if name_words(name) not in labels_of_others}
    chosen = task.kind.shown_columns()
    if chosen is None:
        kept = {
            name: cells
            for name, cells in safe.items()
            if role(name) not in ("gold", "label", "prediction", "score", "confidence")
            and not _ANNOTATION.search(name)
            and not (_holds_values(cells, gold) or tells_label(cells, gold))
        }
    elif unknown := [name for name in chosen if name not in safe]:
        raise ScorerError(
            f"The inputs of {task.name} name {listed(unknown)}, but its text columns are {listed(safe)}."
        )
    else:
        kept = {name: safe[name] for name in chosen}
    return kept, [name for name in gold.texts if name not in kept]


def is_sorted_by_label(gold: Gold) -> bool:
    """In the order of its rows, or of its ids."""
    truth = gold.truth
    by_id = truth[sorted(range(len(gold)), key=lambda row: gold.keys[row].zfill(12))]
    distinct = len(np.unique(truth))
    if gold.starts is not None or distinct == 1 or len(gold) < 2 * _COINCIDENCES:
        return False
    steps = [np.diff(values) for values in (truth, by_id)]
    in_blocks = distinct <= len(gold) / 4 and any(np.count_nonzero(step) == distinct - 1 for step in steps)
    return in_blocks or any((step >= 0).all() or (step <= 0).all() for step in steps)
