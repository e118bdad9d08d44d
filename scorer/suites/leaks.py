"""Which of a gold's columns may be inputs at all, and whether its slices may be shown.

Scoring needs these answers too, so the checks here are quick. `giveaways.py` tests the remaining columns.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from scorer.base.arrays import LABEL
from scorer.base.problems import ScorerError, listed
from scorer.kinds.base import Gold
from scorer.read.cells import is_number, is_prose, sample
from scorer.read.names import name_words, role
from scorer.suites import leak_test

_ANNOTATION = re.compile(r"an+ot|rater|judge?ment|vote|label|gold|explanation|rationale", re.IGNORECASE)
_BETWEEN_VALUES = re.compile(r"""[\s;,|/\[\]()"']+""")


def _holds_values(cells: Sequence[str], gold: Gold) -> bool:
    """Return whether the cells hold labels, numbers, or JSON objects, which may hold anything."""
    field = gold.fields[LABEL]
    entries = (entry for values in gold.answers.values() for entry in values) if field.is_open else ()
    open_labels = {text for entry in entries for text in (entry if isinstance(entry, tuple) else [entry])}

    def is_value(text: str) -> bool:
        return (text in open_labels if field.is_open else field.accepts(text)) or is_number(text)

    def holds_values(cell: str) -> bool:
        parts = filter(None, _BETWEEN_VALUES.split(cell))
        return cell.startswith(('{"', '[{"')) or is_value(cell) or all(map(is_value, parts))

    sampled = sample([cell for cell in cells if cell])
    return sum(map(holds_values, sampled)) > len(sampled) / 2


def inputs(gold: Gold, siblings: Sequence[Gold]) -> list[str]:
    """Return the columns that may be inputs. `siblings` are the other tasks that read the same file.

    Their packs have the same ids, so a column that one task withholds is withheld by all, except by a task
    that names it as an input.
    """
    if gold.values is None:
        return list(gold.texts)
    safe = [name for name in gold.texts if not any(_is_label_of(other, name) for other in siblings)]
    chosen = gold.task.inputs
    if chosen is None:
        return [name for name in safe if _is_input_by_default(name, gold, siblings)]
    if unknown := [name for name in chosen if name not in safe]:
        raise ScorerError(
            f"The inputs of {gold.task.name} name {listed(unknown)}, but its text columns are {listed(safe)}."
        )
    return list(chosen)


def _is_input_by_default(name: str, gold: Gold, siblings: Sequence[Gold]) -> bool:
    if name in (gold.text_name, _query_name(gold), *gold.id_parts):
        return True
    return not any(withholds(other, name) for other in (gold, *siblings))


def _main_texts(gold: Gold) -> list[str]:
    """Return the column that the layout names as the text, or else those named `text`, or all prose."""
    if gold.text_name:
        return [gold.text_name]
    others = [name for name in gold.texts if not withholds(gold, name)]
    named = [name for name in others if name_words(name) == ["text"]]
    return named or [name for name in others if is_prose(gold.texts[name])]


def main_input(gold: Gold) -> str | None:
    """Return the longest of the columns that could be the text."""
    return max(_main_texts(gold), key=lambda name: sum(map(len, gold.texts[name])), default=None)


def certain_inputs(gold: Gold) -> list[str]:
    """Return the columns from which the labels are meant to be predicted.

    If there are several texts, none of them is certain: even the longest may be an annotator's explanation.
    """
    if gold.task.inputs is not None:
        return list(gold.task.inputs)
    texts = _main_texts(gold)
    only_text = texts[0] if len(texts) == 1 else None
    return [name for name in (only_text, _query_name(gold), *gold.id_parts) if name]


def _query_name(gold: Gold) -> str | None:
    """Return the column of the queries, without which nobody could rank."""
    queries = gold.test_set.queries
    if queries is None:
        return None
    return next((name for name, texts in gold.test_set.texts.items() if texts == queries.tolist()), None)


def _is_label_of(gold: Gold, name: str) -> bool:
    """Return whether the column holds the task's labels, or one label of its sets."""
    if isinstance(gold.layout.label, tuple):
        return name not in (*gold.texts, gold.id_name)
    return name == gold.label_name


def withholds(gold: Gold, name: str) -> bool:
    """Return whether this task, taken alone, keeps that column from its participants."""
    if name not in gold.texts:
        return False
    if (chosen := gold.task.inputs) is not None:
        return name not in chosen
    return name != gold.text_name and _is_an_annotation(name, gold.texts[name], gold)


def withholds_slices(gold: Gold) -> bool:
    """Return whether the slices reveal labels and can be hidden. Slices in separate files cannot be."""
    if gold.values is None or not gold.slices or "" not in gold.task.gold_files:
        return False
    names = gold.slice_names
    return leak_test.by_value([names[item] for item in gold.unit_starts], leak_test.questions(gold)).is_a_leak


def _is_an_annotation(name: str, cells: Sequence[str], gold: Gold) -> bool:
    if role(name) in ("gold", "label", "prediction", "score", "confidence") or _ANNOTATION.search(name):
        return True
    return _holds_values(cells, gold)
