"""Whether a gold that was read without an error looks like gold."""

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
from scorer.read.cells import Cells, bare_number, is_blank, is_mark, is_number, texts_of, whole_number
from scorer.read.document import Document

_MOST_DOUBTS = 20  # of one kind
_FEWEST_TO_VARY = 10  # items
_JOINT = re.compile(r"[\W_]+")
_LINK = re.compile(r"\(\d|\d+[:;)]")  # as in 1:VID and (12)
_TWO_TAGS = re.compile(r"[,|;/ ][BIESLU]-")
_IN_THOUSANDS = re.compile(r"[+-]?(0|[1-9]\d{0,2}(,\d{3})?)")
_NO_SCORE = (-1, -9, -99, -100, -999, -9999)


def review_file(task: Task, document: Document, file: GoldFile, slice_name: str, log: Log) -> None:
    """Doubt what only the cells of one gold file show."""
    items = file.items
    cells = file.cells.get(LABEL, ())
    if slice_name and items.slices.keys() - {slice_name}:
        message = "The slices were taken from the gold's files, but its column of slices says otherwise."
        doubt(log, f"{message} Remove the column, or make the gold one file.")
    if task.kind.name == "text" and file.layout.joined_by is None and not file.layout.format:
        _doubt_joined_references(cells, log)
    elif task.kind.name == "regression":
        doubt_thousands(texts_of(cells), log)
    elif task.kind.name == "spans" and cells:
        texts = items.texts[items.text_name] if items.text_name and task.check_text else None
        filled = [() if is_blank(cell) else cell for cell in cells]
        offsets.review(filled, texts, items.lines, file.layout, "gold_layout", log)
    elif task.kind.name == "tagging" and not task.kind.is_open and cells and not file.layout.format:
        tags = reader.cells_of(task.kind.alignment.table(document, file.layout), file.layout)[LABEL]
        if has_unexplained_blanks(task, document, tags):
            message = "The gold's '_' was taken for no entity, but may be a token that is not annotated."
            doubt(log, message, [{"label_map._": "O"}, {"unlabelled": ["_"]}])


def _doubt_joined_references(cells: Cells, log: Log) -> None:
    for joint in ";|":
        joined = [cell for cell in cells if isinstance(cell, str) and joint in cell]
        if len(joined) > len(cells) / 4:
            message = f"The gold's {quoted(joined[0])} was taken for one answer, but may be several."
            doubt(log, message, [{"gold_layout.joined_by": choice} for choice in (joint, False)])


def doubt_thousands(texts: list[str], log: Log) -> None:
    """Warn where every comma has three digits after it, and no other number is too large to have one."""
    with_a_comma = next((text for text in texts if "," in text and is_number(text)), None)
    if with_a_comma and all(_IN_THOUSANDS.fullmatch(bare_number(text)) for text in texts if is_number(text)):
        message = (
            f"The comma in {quoted(with_a_comma)} was taken for a decimal mark, but may separate thousands."
        )
        doubt(log, f"{message} Write a decimal point, or no comma.")


def review_keys(task: Task, log: Log) -> None:
    """Repeat the doubts that suite.toml itself records."""
    if task.provisional:
        doubt(
            log, "It is unclear how the organizers' gold is to be read. `gold check` tells them what to set."
        )
    for question in task.questions:
        doubt(log, f"{question} Correct the task in suite.toml if need be, and then delete its `questions`.")


def review(gold: Gold, log: Log) -> None:
    """Doubt the labels that were found in the gold, and values that may not be labels at all."""
    task = gold.task
    if task.found_labels:
        _review_labels(gold, log)
    if task.kind.name == "regression":
        _doubt_a_lowest_score(gold, log)
    labels = task.kind.known().labels
    is_told = (labels and not task.found_labels) or task.gold_layout.fields or task.column
    should_vary = len(gold) >= _FEWEST_TO_VARY and (task.kind.needs_labels or gold.truth.dtype == float)
    if should_vary and not is_told and (gold.truth == gold.truth[:1]).all():
        remedies = [
            {"gold_layout.label": name}
            for name, texts in gold.texts.items()
            if 1 < len(set(texts)) < len(texts) / 2
        ]
        message = "Every item of the gold has the same label, so that one value may be a placeholder."
        doubt(log, message, [*remedies, {"labels": ...}])
    if task.ranks_items and task.gold_layout.query is None:
        groupings = [name for name, texts in gold.texts.items() if 1 < len(set(texts)) <= len(texts) / 2]
        if groupings:
            message = (
                "All items were ranked as one query, "
                f"but each value of {quoted(groupings[0])} may be a query."
            )
            doubt(log, message, [{"gold_layout.query": choice} for choice in (*groupings[:3], False)])


def _as_they_are(task: Task) -> Remedy:
    """Return the setting that confirms the labels which were found."""
    return {"labels": task.table()["labels"]}


def doubt_a_mark(mark: str, task: Task, log: Log) -> None:
    message = f"The gold's {quoted(mark)} was taken for a label, but may mark unlabelled items."
    doubt(log, message, [{"unlabelled": [mark]}, _as_they_are(task)])


def _review_labels(gold: Gold, log: Log) -> None:
    task = gold.task
    counts = task.found_labels
    spellings = gold_labels.spellings(counts)
    labels = [same[0] for same in spellings]
    for same in [same for same in spellings if len(same) > 1][:_MOST_DOUBTS]:
        message = f"The gold's {listed(same)} were taken for one label, but may be several."
        doubt(log, message, [_as_they_are(task), {"labels": sorted(filter(None, counts))}])
    _doubt_lookalikes(labels, task, log)
    is_tagging = task.kind.name == "tagging"
    has_entities = is_tagging and tagset.are_mostly_entity_tags(labels)
    # A part of speech may well be a dash or a question mark.
    marks = _marks(labels) if has_entities or not is_tagging else []
    for mark in labels:
        if (mark in marks and counts[mark] < counts.total() / 3) or SPECIAL.fullmatch(mark.casefold()):
            doubt_a_mark(mark, task, log)
    if is_tagging:
        _review_tags(labels, has_entities, task, log)
    if not _doubt_joined_labels(labels, all, " " if is_tagging else None, task, log):
        _review_sets(gold, labels, log)


def _doubt_lookalikes(labels: Sequence[str], task: Task, log: Log) -> None:
    """Warn of `yes` beside `yes.`, or beside the same in full-width letters."""
    alike: dict[str, list[str]] = {}
    for label in labels:
        alike.setdefault(caseless(normalize("NFKC", label)).rstrip("."), []).append(label)
    for first, *others in [same for stem, same in alike.items() if stem and len(same) > 1][:_MOST_DOUBTS]:
        kept = [label for label in task.table()["labels"] if label not in others]
        as_one = {"labels": kept, "label_map": dict.fromkeys(others, first)}
        message = f"The gold's {listed([first, *others])} were taken for several labels, but may be one."
        doubt(log, message, [as_one, _as_they_are(task)])


def _marks(labels: Sequence[str]) -> list[str]:
    """Return those that may mean "no label". A minus beside a plus does not, nor does -1 beside 0 and 1."""
    marks = [label for label in labels if is_mark(label) and not (label[0] == "-" and "+" in labels)]
    numbers = {label: whole_number(label) for label in labels}
    negative = [label for label, number in numbers.items() if number is not None and number < 0]
    if len(negative) == 1 and not set(numbers.values()) <= {-1, 0, 1} and len(labels) > 2:
        marks += negative
    return marks


def _doubt_joined_labels(
    labels: Sequence[str],
    enough: Callable[[Iterable[bool]], bool],
    only_joint: str | None,
    task: Task,
    log: Log,
) -> bool:
    """Warn of a label such as `sport politics`, enough of whose parts are labels too: all, or any."""
    known = set(labels)
    for label in labels:
        joints = [] if is_number(label) else [joint.strip() or " " for joint in _JOINT.findall(label)]
        for joint in [only_joint] if only_joint else joints:
            parts = [part.strip() for part in label.split(joint) if part.strip()]
            if len(parts) > 1 and enough(part in known for part in parts):
                between = "spaces" if joint == " " else quoted(joint)
                message = (
                    f"The gold's {quoted(label)} was taken for one label, "
                    f"but may be labels joined by {between}."
                )
                as_sets = {
                    "kind": "multilabel",
                    "gold_layout.joined_by": joint,
                    "run_layout.joined_by": joint,
                }
                doubt(log, message, [as_sets, {"gold_layout.joined_by": joint}, _as_they_are(task)])
                return True
    return False


def _review_sets(gold: Gold, labels: Sequence[str], log: Log) -> None:
    task = gold.task
    if task.kind.name != "multilabel":
        return
    are_numbers = [is_number(label) for label in task.kind.known().labels]
    if all(len({are_numbers[code] for code in codes}) == 2 for codes in gold.truth):
        message = "The number in each of the gold's lists was taken for a label, but may be a score."
        doubt(log, message, [_as_they_are(task)])
    if max(map(len, gold.truth)) == 1 and task.gold_layout.joined_by is None:
        _doubt_joined_labels(labels, any, " ", task, log)


def _review_tags(tags: list[str], has_entities: bool, task: Task, log: Log) -> None:
    if has_entities:
        for tag in list(filter(_TWO_TAGS.search, tags))[:3]:
            message = (
                f"The gold's {quoted(tag)} was taken for one tag with an odd type, but may be several tags."
            )
            doubt(log, message, [{"unlabelled": [tag]}, {"labels": ..., "label_map": ...}])
        return
    strays = tagset.strays(tags)
    counts = task.found_labels
    are_few = (
        "O" in tags
        and 4 * sum(counts[tag] for tag in strays) < counts.total()
        and len(tags) > len(strays) + 1
    )
    for tag in sorted(tag for tag in strays if are_few or " " in tag)[:1]:
        message = f"The gold's {quoted(tag)} was taken for a tag, but may be part of a line that is no token."
        doubt(log, message, [_as_they_are(task), {"gold_layout.comment": ...}])
    links = sorted(tag for tag in tags if _LINK.match(tag))
    if len(links) > len(tags) / 3:
        message = f"The gold's {quoted(links[0])} was taken for a tag, but may be a number that links tokens."
        doubt(log, f"{message} Such links cannot be scored: write them as B- and I- tags.")


def _doubt_a_lowest_score(gold: Gold, log: Log) -> None:
    """Warn of a lowest value such as -1 that stands apart from the scale of all others."""
    distinct = sorted(set(gold.truth.tolist()))
    lowest = distinct[0]
    stands_apart = len(distinct) > 3 and lowest in _NO_SCORE and distinct[1] >= 0 and distinct[-1] > 1
    if stands_apart and lowest < gold.task.table().get("range", [0])[0]:
        message = f"The gold's {lowest:g} was taken for a score, but may mark unlabelled items."
        doubt(log, message, [{"unlabelled": [f"{lowest:g}"]}, {"range": [lowest, distinct[-1]]}])
