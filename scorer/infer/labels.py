"""Warnings about gold that was read without an error, but whose values suggest that it was misread."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from unicodedata import normalize

from scorer.align.base import GoldFile
from scorer.base.arrays import LABEL
from scorer.base.problems import Log, Remedy, listed, quoted
from scorer.fields import gold_labels
from scorer.fields.labels import SPECIAL, caseless
from scorer.infer import offsets
from scorer.infer.doubts import doubt
from scorer.kinds.base import Gold, Task
from scorer.kinds.tagging import tagset
from scorer.kinds.tagging.kind import has_unexplained_blanks
from scorer.read import reader
from scorer.read.cells import Cells, bare_number, is_blank, is_number, is_placeholder, texts_of, whole_number
from scorer.read.document import Document
from scorer.read.layout import Layout

_MOST_WARNINGS = 20  # from one check
_FEWEST_TO_VARY = 10  # fewer items may all have the same label by chance
_SEPARATOR = re.compile(r"[\W_]+")
_LINK = re.compile(r"\(\d|\d+[:;)]")  # a number that links tokens, as in 1:VID and (12)
_TWO_TAGS = re.compile(r"[,|;/ ][BIESLU]-")
_MAY_HAVE_THOUSANDS = re.compile(r"[+-]?(0|[1-9]\d{0,2}(,\d{3})?)")
_PLACEHOLDER_SCORES = (-1, -9, -99, -100, -999, -9999)


def review_file(task: Task, document: Document, file: GoldFile, slice_name: str, log: Log) -> None:
    """Warn of possible misreadings that show only in the raw cells of one gold file."""
    cells = file.cells.get(LABEL, ())
    if slice_name and file.items.slices.keys() - {slice_name}:
        message = "Each gold file was read as one slice, but the column of slices names other slices."
        doubt(log, f"{message} Remove the column, or make the gold one file.")
    if not cells:
        return
    if task.kind.name == "text":
        _doubt_joined_references(cells, file.layout, log)
    elif task.kind.name == "regression":
        doubt_thousands(texts_of(cells), log)
    elif task.kind.name == "spans":
        _review_offsets(task, file, log)
    elif task.kind.name == "tagging":
        _doubt_blank_tags(task, document, file.layout, log)


def _doubt_joined_references(cells: Cells, layout: Layout, log: Log) -> None:
    if layout.joined_by is not None or layout.format:
        return
    for separator in ";|":
        joined = [cell for cell in cells if isinstance(cell, str) and separator in cell]
        if len(joined) > len(cells) / 4:
            message = f"The gold's {quoted(joined[0])} was read as one answer, but may be several."
            doubt(log, message, [{"gold_layout.joined_by": choice} for choice in (separator, False)])


def _review_offsets(task: Task, file: GoldFile, log: Log) -> None:
    items = file.items
    texts = items.texts[items.text_name] if items.text_name and task.check_text else None
    cells = [() if is_blank(cell) else cell for cell in file.cells[LABEL]]
    offsets.review(cells, texts, items.lines, file.layout, "gold_layout", log)


def _doubt_blank_tags(task: Task, document: Document, layout: Layout, log: Log) -> None:
    if task.kind.is_open or layout.format:
        return
    tags = reader.cells_of(task.kind.alignment.table(document, layout), layout)[LABEL]
    if has_unexplained_blanks(task, document, tags):
        message = "The gold's '_' was read as 'no entity', but may mark a token that is not annotated."
        doubt(log, message, [{"label_map._": "O"}, {"unlabelled": ["_"]}])


def doubt_thousands(texts: list[str], log: Log) -> None:
    """Warn if every comma has three digits after it, and every number without a comma is below 1,000."""
    with_a_comma = next((text for text in texts if "," in text and is_number(text)), None)
    numbers = (bare_number(text) for text in texts if is_number(text))
    if with_a_comma and all(map(_MAY_HAVE_THOUSANDS.fullmatch, numbers)):
        message = (
            f"The comma in {quoted(with_a_comma)} was read as a decimal mark, but may separate thousands."
        )
        doubt(log, f"{message} Write a decimal point, or no comma.")


def review_keys(task: Task, log: Log) -> None:
    """Repeat the warnings that suite.toml itself records, in `provisional` and `questions`."""
    if task.provisional:
        message = "It is unclear how the organizers' gold is to be read."
        doubt(log, f"{message} They can run `gold check` to see which settings are missing.")
    for question in task.questions:
        doubt(log, f"{question} Correct the task in suite.toml if need be, and then delete its `questions`.")


def review(gold: Gold, log: Log) -> None:
    """Warn of labels that may have been misread, and of values that may not be labels at all."""
    task = gold.task
    if task.found_labels:
        _review_labels(gold, log)
    if task.kind.name == "regression":
        _doubt_a_lowest_score(gold, log)
    has_listed_labels = task.kind.known().labels and not task.found_labels
    if not (has_listed_labels or task.gold_layout.fields or task.column):
        _doubt_a_constant_label(gold, log)
    if task.ranks_items and task.gold_layout.query is None:
        _doubt_a_single_query(gold, log)


def _doubt_a_constant_label(gold: Gold, log: Log) -> None:
    should_vary = len(gold) >= _FEWEST_TO_VARY and (gold.task.kind.needs_labels or gold.truth.dtype == float)
    if should_vary and (gold.truth == gold.truth[:1]).all():
        remedies = [
            {"gold_layout.label": name}
            for name, texts in gold.texts.items()
            if 1 < len(set(texts)) < len(texts) / 2
        ]
        message = "Every item of the gold has the same label, so that one value may be a placeholder."
        doubt(log, message, [*remedies, {"labels": ...}])


def _doubt_a_single_query(gold: Gold, log: Log) -> None:
    """Warn if a column groups the items, as a column of queries would."""
    columns = [name for name, texts in gold.texts.items() if 1 < len(set(texts)) <= len(texts) / 2]
    if columns:
        message = (
            f"All items were ranked as one query, but each value of {quoted(columns[0])} may be a query."
        )
        doubt(log, message, [{"gold_layout.query": choice} for choice in (*columns[:3], False)])


def _confirming_labels(task: Task) -> Remedy:
    """Return the setting that confirms the labels which were found."""
    return {"labels": task.table()["labels"]}


def doubt_a_mark(mark: str, task: Task, log: Log) -> None:
    """Warn that a label such as `?` or `-100` may mean that an item has no label."""
    message = f"The gold's {quoted(mark)} was read as a label, but may mark unlabelled items."
    doubt(log, message, [{"unlabelled": [mark]}, _confirming_labels(task)])


def _review_labels(gold: Gold, log: Log) -> None:
    task = gold.task
    spellings = gold_labels.spellings(task.found_labels)
    labels = [group[0] for group in spellings]
    _doubt_merged_spellings(spellings, task, log)
    _doubt_lookalikes(labels, task, log)
    if task.kind.name == "tagging":
        _review_tags(labels, task, log)
        return
    _doubt_placeholders(labels, _possible_placeholders(labels), task, log)
    has_warned = _doubt_joined_labels(labels, all, None, task, log)
    if task.kind.name == "multilabel" and not has_warned:
        _review_sets(gold, labels, log)


def _doubt_merged_spellings(spellings: Sequence[Sequence[str]], task: Task, log: Log) -> None:
    merged = [group for group in spellings if len(group) > 1]
    for group in merged[:_MOST_WARNINGS]:
        message = f"The gold's {listed(group)} were read as one label, but may be several."
        doubt(log, message, [_confirming_labels(task), {"labels": sorted(filter(None, task.found_labels))}])


def _doubt_lookalikes(labels: Sequence[str], task: Task, log: Log) -> None:
    """Warn of `yes` beside `yes.`, or beside the same word in full-width letters."""
    by_stem: dict[str, list[str]] = {}
    for label in labels:
        by_stem.setdefault(caseless(normalize("NFKC", label)).rstrip("."), []).append(label)
    lookalikes = [group for stem, group in by_stem.items() if stem and len(group) > 1]
    for first, *others in lookalikes[:_MOST_WARNINGS]:
        kept = [label for label in task.table()["labels"] if label not in others]
        as_one = {"labels": kept, "label_map": dict.fromkeys(others, first)}
        message = f"The gold's {listed([first, *others])} were read as several labels, but may be one."
        doubt(log, message, [as_one, _confirming_labels(task)])


def _possible_placeholders(labels: Sequence[str]) -> list[str]:
    """Return the labels that may mean "no label". A minus beside a plus does not, nor -1 beside 0 and 1."""
    marks = [label for label in labels if is_placeholder(label) and not (label[0] == "-" and "+" in labels)]
    numbers = {label: whole_number(label) for label in labels}
    negative = [label for label, number in numbers.items() if number is not None and number < 0]
    is_a_polarity = set(numbers.values()) <= {-1, 0, 1}
    if len(negative) == 1 and len(labels) > 2 and not is_a_polarity:
        marks += negative
    return marks


def _doubt_placeholders(labels: Sequence[str], placeholders: Sequence[str], task: Task, log: Log) -> None:
    """Warn of each possible placeholder that under a third of the items have, and of special tokens."""
    counts = task.found_labels
    for label in labels:
        is_a_rare_placeholder = label in placeholders and counts[label] < counts.total() / 3
        if is_a_rare_placeholder or SPECIAL.fullmatch(label.casefold()):
            doubt_a_mark(label, task, log)


def _doubt_joined_labels(
    labels: Sequence[str],
    all_or_any: Callable[[Iterable[bool]], bool],
    only_separator: str | None,
    task: Task,
    log: Log,
) -> bool:
    """Warn of the first label such as `sport politics`, all or any of whose parts are labels too.

    Return whether there was one.
    """
    known = set(labels)
    for label in labels:
        separators = [only_separator] if only_separator else _separators_in(label)
        for separator in separators:
            parts = [part.strip() for part in label.split(separator) if part.strip()]
            if len(parts) > 1 and all_or_any(part in known for part in parts):
                shown = "spaces" if separator == " " else quoted(separator)
                message = (
                    f"The gold's {quoted(label)} was read as one label, but may be labels joined by {shown}."
                )
                as_joined = {"gold_layout.joined_by": separator}
                as_sets = {"kind": "multilabel", **as_joined, "run_layout.joined_by": separator}
                doubt(log, message, [as_sets, as_joined, _confirming_labels(task)])
                return True
    return False


def _separators_in(label: str) -> list[str]:
    return [] if is_number(label) else [found.strip() or " " for found in _SEPARATOR.findall(label)]


def _review_sets(gold: Gold, labels: Sequence[str], log: Log) -> None:
    task = gold.task
    are_numbers = [is_number(label) for label in task.kind.known().labels]
    all_mix_names_and_numbers = all(len({are_numbers[code] for code in codes}) == 2 for codes in gold.truth)
    if all_mix_names_and_numbers:
        message = "The number in each of the gold's lists was read as a label, but may be a score."
        doubt(log, message, [_confirming_labels(task)])
    if max(map(len, gold.truth)) == 1 and task.gold_layout.joined_by is None:
        _doubt_joined_labels(labels, any, " ", task, log)


def _review_tags(tags: list[str], task: Task, log: Log) -> None:
    if tagset.are_mostly_entity_tags(tags):
        _doubt_placeholders(tags, _possible_placeholders(tags), task, log)
        _doubt_nested_tags(tags, log)
    else:
        _doubt_placeholders(tags, [], task, log)  # a part of speech may well be a dash or a question mark
        _doubt_stray_tags(tags, task, log)
        _doubt_links(tags, log)
    _doubt_joined_labels(tags, all, " ", task, log)


def _doubt_nested_tags(tags: list[str], log: Log) -> None:
    """Warn of a tag such as `B-PER,B-LOC`."""
    nested = [tag for tag in tags if _TWO_TAGS.search(tag)]
    for tag in nested[:3]:
        message = f"The gold's {quoted(tag)} was read as one tag with an odd type, but may be several tags."
        doubt(log, message, [{"unlabelled": [tag]}, {"labels": ..., "label_map": ...}])


def _doubt_stray_tags(tags: list[str], task: Task, log: Log) -> None:
    """Warn of a tag without an entity prefix, if it has a space or if most tokens have entity tags."""
    strays = tagset.strays(tags)
    counts = task.found_labels
    has_entities = "O" in tags and len(tags) > len(strays) + 1
    are_rare = has_entities and sum(counts[tag] for tag in strays) < counts.total() / 4
    if suspects := [tag for tag in strays if are_rare or " " in tag]:
        message = (
            f"The gold's {quoted(min(suspects))} was read as a tag, "
            "but may be part of a comment or another line that holds no token."
        )
        doubt(log, message, [_confirming_labels(task), {"gold_layout.comment": ...}])


def _doubt_links(tags: list[str], log: Log) -> None:
    links = [tag for tag in tags if _LINK.match(tag)]
    if len(links) > len(tags) / 3:
        message = f"The gold's {quoted(min(links))} was read as a tag, but may be a number that links tokens."
        doubt(log, f"{message} Such links cannot be scored: write them as B- and I- tags.")


def _doubt_a_lowest_score(gold: Gold, log: Log) -> None:
    """Warn of a lowest value such as -1 that lies outside the scale of all other values."""
    distinct = sorted(set(gold.truth.tolist()))
    lowest = distinct[0]
    is_outside = len(distinct) > 3 and lowest in _PLACEHOLDER_SCORES and distinct[1] >= 0 and distinct[-1] > 1
    if is_outside and lowest < gold.task.table().get("range", [0])[0]:
        message = f"The gold's {lowest:g} was read as a score, but may mark unlabelled items."
        doubt(log, message, [{"unlabelled": [f"{lowest:g}"]}, {"range": [lowest, distinct[-1]]}])
