"""Which column of a table holds the predictions."""

from scorer.align.expected import Expected
from scorer.align.values import NUMBER, Coder
from scorer.columns.roles import name_words
from scorer.columns.sheet import Sheet, sample
from scorer.problems import Log, Refusal

_RENAME = "Name the one that holds the predictions 'prediction'."
# As in pred_std: what is written about a prediction, unless it is what the task predicts.
_ABOUT = frozenset([
    "std", "stdev", "sd", "var", "variance", "err", "error", "residual", "diff", "loss", "entropy",
    "uncertainty", "correct", "ok", "match", "time", "ms", "seconds", "latency", "len", "length",
])  # fmt: skip


def _candidates(sheet: Sheet, key: int | None, expected: Expected) -> list[int]:
    named, own = sheet.having("prediction"), sheet.named(expected.column)
    if plain := [c for c in named if sheet.names and _ABOUT.isdisjoint(name_words(sheet.names[c]))]:
        return plain
    if own is not None:
        return [*named, own]
    possible = (
        sheet.having("label", "unknown", "score")
        if expected.coder.numeric
        else sheet.having("label", "unknown")
    )
    # A column such as `model` or `seed_1` may describe the run, or hold its predictions.
    rivals = [
        c
        for c in sheet.having("other")
        if len(set(sheet.columns[c])) > 1 and expected.coder.share(sheet.columns[c]) > 0.9
    ]
    taken = {key, *(sheet.named(title) for title in expected.items.texts)}
    found = [c for c in possible + rivals if c not in taken]
    return named + found or [c for c in sheet.having("score", "other") if c not in taken and not possible]


def value_column(sheet: Sheet, key: int | None, expected: Expected, log: Log) -> int:
    """A column named as a prediction wins, one named as gold never, and otherwise only one may fit."""
    if len(sheet.columns) == 1 and sheet.role(0) not in ("id", "gold"):
        return 0
    candidates = _candidates(sheet, key, expected)
    fitting = [c for c in candidates if expected.coder.share(sheet.columns[c]) > 0.2]
    if len(fitting) > 1 and expected.column and sheet.names:
        fitting = [c for c in fitting if expected.column.casefold() in name_words(sheet.names[c])] or fitting
    chosen = fitting or [c for c in candidates if sheet.role(c) != "unknown"] or candidates
    if not chosen or any(sheet.columns[c] != sheet.columns[chosen[0]] for c in chosen):
        raise Refusal(
            "ambiguous-columns", _no_single_column(sheet, key, chosen, expected.coder), sheet.line(0)
        )
    took = f"Took the predictions from column {sheet.titles(chosen[:1])}"
    passed_over = [c for c in candidates if sheet.role(c) in ("label", "prediction")]
    if passed_over and sheet.role(chosen[0]) in ("unknown", "other") and passed_over[0] not in chosen:
        message = f"{took}, since {sheet.titles(passed_over[:1])} holds none. {_RENAME}"
        log.add("uncertain-reading", message, sheet.line(0))
    elif len(sheet.columns) > 1 + (key is not None) and chosen[0] != sheet.named(expected.column):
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
