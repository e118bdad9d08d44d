"""Aligning a table with the rows of a classification or regression task."""

from unicodedata import normalize

import numpy as np

from scorer.align import keys
from scorer.align.values import NUMBER, Aligned, Coder
from scorer.formats.names import name_words, words
from scorer.formats.sheet import Sheet, sample
from scorer.problems import Log, Refusal, quoted
from scorer.task import Gold, Ints

_RENAME = "Name the one that holds the predictions 'prediction'."
# As in pred_std: what is written about a prediction, unless it is what the task predicts.
_ABOUT = frozenset([
    "std", "stdev", "sd", "var", "variance", "err", "error", "residual", "diff", "loss", "entropy",
    "uncertainty", "correct", "ok", "match", "time", "ms", "seconds", "latency", "len", "length",
])  # fmt: skip


def _candidates(sheet: Sheet, key: int | None, gold: Gold, coder: Coder) -> list[int]:
    named, own = sheet.having("prediction"), sheet.named(gold.task.column)
    if plain := [c for c in named if sheet.names and _ABOUT.isdisjoint(name_words(sheet.names[c]))]:
        return plain
    if own is not None:
        return [*named, own]
    possible = (
        sheet.having("label", "unknown", "score") if coder.numeric else sheet.having("label", "unknown")
    )
    # A column such as `model` or `seed_1` may describe the run, or hold its predictions.
    rivals = [
        c
        for c in sheet.having("other")
        if len(set(sheet.columns[c])) > 1 and coder.share(sheet.columns[c]) > 0.9
    ]
    taken = {key, *(sheet.named(title) for title in gold.texts)}
    found = [c for c in possible + rivals if c not in taken]
    return named + found or [c for c in sheet.having("score", "other") if c not in taken and not possible]


def value_column(sheet: Sheet, key: int | None, gold: Gold, coder: Coder, log: Log) -> int:
    """A column named as a prediction wins, one named as gold never, and otherwise only one may fit."""
    if len(sheet.columns) == 1 and sheet.role(0) not in ("id", "gold"):
        return 0
    candidates = _candidates(sheet, key, gold, coder)
    fitting = [c for c in candidates if coder.share(sheet.columns[c]) > 0.2]
    if len(fitting) > 1 and gold.task.column and sheet.names:
        fitting = [c for c in fitting if gold.task.column.casefold() in name_words(sheet.names[c])] or fitting
    chosen = fitting or [c for c in candidates if sheet.role(c) != "unknown"] or candidates
    if not chosen or any(sheet.columns[c] != sheet.columns[chosen[0]] for c in chosen):
        raise Refusal("ambiguous-columns", _no_single_column(sheet, key, chosen, coder), sheet.line(0))
    took = f"Took the predictions from column {sheet.titles(chosen[:1])}"
    passed_over = [c for c in candidates if sheet.role(c) in ("label", "prediction")]
    if passed_over and sheet.role(chosen[0]) in ("unknown", "other") and passed_over[0] not in chosen:
        message = f"{took}, since {sheet.titles(passed_over[:1])} holds none. {_RENAME}"
        log.add("uncertain-reading", message, sheet.line(0))
    elif len(sheet.columns) > 1 + (key is not None) and chosen[0] != sheet.named(gold.task.column):
        log.add("adapted", f"{took}.")
    return chosen[0]


def _no_single_column(sheet: Sheet, key: int | None, chosen: list[int], coder: Coder) -> str:
    others = chosen or [c for c in range(len(sheet.columns)) if c != key and sheet.role(c) != "id"]
    numbers = others and all(NUMBER.fullmatch(cell) for c in others for cell in sample(sheet.columns[c]))
    if numbers and not coder.numeric and not all(coder.share(sheet.columns[c]) > 0.9 for c in others):
        return (
            f"Found a score for each class in {sheet.titles(others)}, but no decision. "
            "Write the label with the highest score in a column named 'prediction'."
        )
    if chosen:
        return f"Columns {sheet.titles(chosen)} could each hold the predictions. {_RENAME}"
    return f"Found no predictions among the columns {sheet.titles(range(len(sheet.columns)))}. {_RENAME}"


def _loose(text: str) -> str:
    return "".join(words(normalize("NFKC", text)))


def _tells_items_apart(texts: list[str]) -> bool:
    """Not a column of categories or numbers, which may be another task's labels and must not be quoted."""
    some = sample(texts)
    return len(set(some)) > len(some) / 2 and not all(NUMBER.fullmatch(text) for text in some if text)


def _same_texts(sheet: Sheet, items: Ints, gold: Gold, skip: set[int | None], log: Log) -> bool:
    """Texts that come along show whether the rows are the items that we take them for."""
    whole = gold.part_of[0] if gold.part_of else gold
    others = sorted(set(range(len(sheet.columns))) - skip)
    telling = {title: texts for title, texts in gold.texts.items() if others and _tells_items_apart(texts)}
    for column in others:
        cells = sheet.columns[column]
        for title, texts in telling.items():
            same_name = sheet.named(title) == column
            if not same_name and len(set(sample(cells)) & set(texts)) <= len(sample(cells)) / 2:
                continue
            differ = [
                row
                for row, item in enumerate(items.tolist())
                if cells[row] != texts[item] and _loose(cells[row]) != _loose(texts[item])
            ]
            known = set(map(_loose, whole.texts[title])) - {""} if differ else set()
            moved = [row for row in differ if _loose(cells[row]) in known]
            if not moved and not (same_name and len(differ) > len(cells) / 2):
                continue
            row = (moved or differ)[0]
            message = f"Found the text {quoted(cells[row])}"
            if not moved:  # the gold's text is not quoted: it may be a column that participants never got
                message += ", which is no item's. Check that this is the test set."
                log.add("uncertain-reading", message, sheet.line(row))
            elif same_name or not _fits_another(cells, items, gold):
                message += f", expected {quoted(texts[items[row]])}."
                message += " That is another item's text: keep the test set's order and ids."
                log.add("token-mismatch", message, sheet.line(row), len(moved))
                return False
    return True


def _fits_another(cells: list[str], items: Ints, gold: Gold) -> bool:
    return any(cells == [texts[item] for item in items.tolist()] for texts in gold.texts.values())


def align(sheet: Sheet, gold: Gold, coder: Coder, size_hint: str, log: Log) -> Aligned | None:
    key = keys.key_column(sheet, gold)
    column = value_column(sheet, key, gold, coder, log)
    values = coder.code(sheet.columns[column], sheet.lines, log)
    found = keys.join(sheet, key, gold, log)
    if not keys.check(found, sheet, gold, size_hint, coder.blank is not None, log):
        return None
    if not _same_texts(sheet, found.items, gold, {key, column}, log):
        return None
    placed, lines = np.full(len(gold), coder.blank or 0, values.dtype), np.zeros(len(gold), np.intp)
    placed[found.items], lines[found.items] = values, sheet.lines
    return Aligned(placed, lines, found.by_position)
