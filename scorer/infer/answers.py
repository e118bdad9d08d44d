"""Choosing the columns of a run that hold its answers, which are predicted labels or scores.

A column's values must be valid for the task. Among such columns, the name decides.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NoReturn

import numpy as np

from scorer.align.base import Expected
from scorer.base.arrays import LABEL, SCORE, Ints
from scorer.base.problems import Log, Refusal, Remedy, listed, quoted
from scorer.fields.labels import caseless, titled_for
from scorer.infer.columns import Column, called, titled
from scorer.infer.doubts import doubt, either, narrowed
from scorer.kinds.base import Task
from scorer.read.cells import Cells, is_number, number_of
from scorer.read.layout import Layout
from scorer.read.names import name_words, role
from scorer.read.table import Table

# Shares of a column's cells.
_SOME = 0.2
_NEARLY_ALL = 0.9

_RENAME_ADVICE = "Name the column of predictions 'prediction'."
_NEVER_ANSWER_ROLES = ("gold", "id", "index")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_METADATA_WORDS = _words(
    "std stdev sd sigma var variance spread err error residual diff loss entropy margin uncertainty "
    "correct ok match matches hit acc accuracy em time ms seconds latency len length rank"
)
_ANSWER_WORDS = _words(
    "answer answers output outputs response responses completion generation generated resps reply"
)
_SYSTEM_AND_SPAN_WORDS = _words("model system seed run spans entities ents")
_SCORE_WORDS = _words("score scores logit logits")
# These add nothing to a name: 'final_pred_label' means the same as 'pred'.
_FILLER_WORDS = _words(
    "label labels class tag tags ner y value id ids name model final our my answer span spans entities text"
)


class Rank(IntEnum):
    """How strongly a column's name suggests that it holds the predictions."""

    NEVER = 0  # the gold, an id, a confidence, or another task's column
    METADATA = 1  # such as pred_std or correct
    UNKNOWN = 2
    GENERIC = 3  # such as label, output or response
    TASK_NAME = 4  # the task's `column`, or the name of the gold's column of labels
    QUALIFIED_PRED = 5  # such as bert_pred
    PLAIN_PRED = 6  # such as prediction or pred_label


def rank_of(name: str, task: Task, expected: Expected, is_numeric: bool = False) -> Rank:
    """Return the rank of a column's name. `is_numeric` says that the column would be read as numbers."""
    words = name_words(name)
    if task.column_name and words == name_words(task.column_name):
        return Rank.TASK_NAME
    task_names = [name_words(title) for title in (task.column_name, expected.items.label_name) if title]
    other_tasks = list(map(name_words, expected.other_columns))
    if role(name) == "prediction":
        return _rank_of_a_prediction(words, task_names, other_tasks, is_numeric)
    if role(name) in _NEVER_ANSWER_ROLES or words in other_tasks:
        return Rank.NEVER
    if words in task_names and words != ["label"]:
        return Rank.TASK_NAME
    return _rank_by_common_words(name, is_numeric)


def _rank_of_a_prediction(
    words: list[str], task_names: list[list[str]], other_tasks: list[list[str]], is_numeric: bool
) -> Rank:
    """Rank a name that contains a word such as 'pred' by its remaining words."""
    qualifiers = {word for word in words if role(word) != "prediction"}.difference(_FILLER_WORDS, *task_names)
    if is_numeric:
        qualifiers -= _SCORE_WORDS
    if any(qualifiers.issuperset(other) for other in other_tasks):
        return Rank.NEVER
    if not qualifiers:
        return Rank.PLAIN_PRED
    return Rank.QUALIFIED_PRED if qualifiers.isdisjoint(_METADATA_WORDS | _SCORE_WORDS) else Rank.METADATA


def _rank_by_common_words(name: str, is_numeric: bool) -> Rank:
    """Rank a name that refers neither to predictions nor to a task."""
    words = set(name_words(name))
    if role(name) in ("score", "confidence"):
        return Rank.GENERIC if is_numeric and words & _SCORE_WORDS else Rank.NEVER
    if words & _METADATA_WORDS:
        return Rank.METADATA
    if role(name) == "label" or words & (_ANSWER_WORDS | _SYSTEM_AND_SPAN_WORDS):
        return Rank.GENERIC
    return Rank.UNKNOWN


@dataclass(frozen=True, eq=False)
class RunTable:
    """A run's table, together with what the task expects of it."""

    table: Table
    items: Ints  # the gold item of each row, or -1 for a row that has none
    task: Task
    expected: Expected

    @property
    def has_tokens(self) -> bool:
        return self.expected.items.starts is not None

    @property
    def is_conllu(self) -> bool:
        return self.table.named("misc") is not None

    @property
    def first_line(self) -> int:
        return self.table.line(0)

    def valid_share(self, field: str, cells: Cells) -> float:
        """Return the share of these cells that the field accepts."""
        return self.expected.fields[field].share(cells, self.table.width)


@dataclass(frozen=True, eq=False)
class Candidate:
    """A possible source of a run's answers: one column, or a group with a column for each class."""

    run: RunTable
    columns: tuple[Column, ...]
    field: str  # LABEL or SCORE
    rank: Rank

    @property
    def first(self) -> Column:
        return self.columns[0]

    @property
    def title(self) -> str:
        return titled(self.columns)

    @property
    def remedy(self) -> Remedy:
        return {f"run_layout.{self.field}": called(self.columns)}

    @cached_property
    def cells(self) -> Cells:
        if len(self.columns) == 1:
            return self.first.cells
        return self.run.table.gathered([column.place for column in self.columns])

    @cached_property
    def valid_share(self) -> float:
        return self.run.valid_share(self.field, self.cells)

    @property
    def fits(self) -> bool:
        """Whether enough of its values are valid.

        A well-named column needs only a few, because its invalid values should be reported as errors.
        """
        if self.rank >= Rank.GENERIC:
            return self.valid_share > _SOME
        return self.valid_share > (0.5 if self.run.has_tokens else _NEARLY_ALL)

    @property
    def varies(self) -> bool:
        return any(column.varies for column in self.columns)

    @property
    def is_named_like_an_answer(self) -> bool:
        words = self.first.words
        has_answer_word = self.first.role in ("prediction", "label") or not _ANSWER_WORDS.isdisjoint(words)
        return has_answer_word and (_METADATA_WORDS | _SCORE_WORDS).isdisjoint(words) and words != ["x"]

    @cached_property
    def is_the_gold(self) -> bool:
        """Whether it covers at least half of the scored items, and has the gold label for each of them."""
        expected = self.run.expected
        if self.field != LABEL or self.valid_share <= _SOME or expected.truth is None:
            return False
        items = self.run.items
        rows = np.flatnonzero((items >= 0) & expected.scored(items))
        scored_items = len(expected.items) if expected.labelled is None else expected.labelled.sum()
        if 2 * len(rows) < scored_items:
            return False
        try:
            labels = expected.label.read([self.cells[row] for row in rows.tolist()], rows, Log())
        except Refusal:
            return False
        return bool((labels == expected.truth[items[rows]]).all())

    @property
    def has_labels_other_than_gold(self) -> bool:
        return self.field == LABEL and not self.is_the_gold

    @property
    def is_probably_a_gold_copy(self) -> bool:
        """Whether it is identical to the gold, and its name does not say that it is a prediction."""
        return self.rank < Rank.QUALIFIED_PRED and self.is_the_gold

    def outcome(self) -> Hashable:
        """Return a value that is equal for candidates with the same predictions."""
        field = self.run.expected.fields[self.field]
        try:
            return repr(field.read(self.cells, self.run.table.lines, Log()).tolist())
        except Refusal:
            return self.columns


def with_answers(layout: Layout, columns: list[Column], run: RunTable, log: Log) -> Layout:
    """Return the layout with its labels, its scores or both, chosen from these columns."""
    given = run.table.single(layout.label)
    if given is not None and layout.score is None and _holds_scores(Column(run.table, given), run):
        return replace(layout, label=None, score=layout.label)
    if layout.label and (layout.score or not run.task.needs_scores):
        return layout
    candidates = _candidates(columns, run)
    if not layout.fields:
        layout = _with_predictions(layout, candidates, len(columns), run, log)
    elif layout.label is None:
        layout = _with_labels_beside_scores(layout, candidates)
    return _with_scores(layout, candidates, log) if run.task.needs_scores else layout


def _with_predictions(
    layout: Layout, candidates: list[Candidate], column_count: int, run: RunTable, log: Log
) -> Layout:
    """Fill in the labels or the scores where neither was given, and record whether there was a choice."""
    chosen = _single_label_pipeline_scores(candidates) or _predictions(candidates, run, log)
    layout = layout.filled(**{chosen.field: called(chosen.columns)})
    if column_count > len(chosen.columns) and chosen.first.place != run.table.named(run.task.column_name):
        log.add("adapted", f"Took the predictions from {chosen.title}.", reason="restated")
    rivals = (other for other in candidates if other is not chosen and other.rank > Rank.METADATA)
    if any(rival.fits and rival.has_labels_other_than_gold for rival in rivals):
        return layout.assuming("column")
    return layout


def _with_labels_beside_scores(layout: Layout, candidates: list[Candidate]) -> Layout:
    """Where only the scores were given, take labels too if exactly one column is named like 'prediction'."""
    labels = [other for other in candidates if other.rank == Rank.PLAIN_PRED and other.field == LABEL]
    return replace(layout, label=called(labels[0].columns)) if len(labels) == 1 else layout


def _with_scores(layout: Layout, candidates: list[Candidate], log: Log) -> Layout:
    scores = [other for other in candidates if other.field == SCORE and other.rank > Rank.NEVER]
    if layout.score is None and scores:
        return replace(layout, score=called(_best(scores, "scores", log).columns))
    return layout


def could_be_answers(column: Column, run: RunTable) -> bool:
    if column.role == "prediction":
        return True
    fits = any(not _is_ruled_out(candidate) and candidate.fits for candidate in _candidates([column], run))
    return fits or column.holds_flags or column.type == "decimal"


# Listing the candidates


def _candidates(columns: list[Column], run: RunTable) -> list[Candidate]:
    groups = _groups(columns, run)
    grouped = {column for group in groups for column in group.columns}
    ungrouped = [column for column in columns if column not in grouped]
    return groups + [_single_column(column, run, is_only_column=len(columns) == 1) for column in ungrouped]


def _single_column(column: Column, run: RunTable, is_only_column: bool) -> Candidate:
    field = SCORE if _holds_scores(column, run) else LABEL
    is_numeric = run.expected.fields[field].numeric
    rank = rank_of(column.name, run.task, run.expected, is_numeric) if run.table.names else Rank.UNKNOWN
    if field == SCORE and column.role == "confidence":
        rank = max(rank, Rank.GENERIC)
    elif is_only_column and column.words == name_words(run.expected.items.label_name or ""):
        rank = max(rank, Rank.TASK_NAME)
    return Candidate(run, (column,), field, rank)


def _holds_scores(column: Column, run: RunTable) -> bool:
    """Return whether a column is better read as scores than as labels.

    Whole numbers are labels or class numbers, unless the task needs scores and the name suggests them.
    """
    if SCORE not in run.expected.fields:
        return False
    if run.task.needs_scores and column.role in ("score", "confidence"):
        return run.valid_share(SCORE, column.cells) > 0.5
    if column.type == "whole":
        return False
    return run.valid_share(SCORE, column.cells) > max(run.valid_share(LABEL, column.cells), 0.5)


def _groups(columns: list[Column], run: RunTable) -> list[Candidate]:
    """Return the groups with a column for each class: by the columns' names, or else all decimal columns."""
    if SCORE not in run.expected.fields or len(run.expected.label.labels) < 2:
        return []
    groups = _groups_named_for_classes(columns, run) or _group_of_decimals(columns, run)
    return [group for group in groups if group.field == LABEL or group.valid_share > _SOME]


def _groups_named_for_classes(columns: list[Column], run: RunTable) -> list[Candidate]:
    """Return groups such as 'p_cat' and 'p_dog', ranked by what their names contain besides the label."""
    labels = run.expected.label.labels
    groups = []
    for places in titled_for([column.name for column in columns], labels):
        members = tuple(columns[place] for place in sorted(places))
        affix = caseless(columns[places[0]].name).replace(caseless(labels[0]), " ", 1)
        rank = {"gold": Rank.NEVER, "prediction": Rank.QUALIFIED_PRED}.get(role(affix), Rank.GENERIC)
        is_a_set = run.expected.label.holds_several and all(column.type != "decimal" for column in members)
        groups.append(Candidate(run, members, LABEL if is_a_set else SCORE, rank))
    return groups


def _group_of_decimals(columns: list[Column], run: RunTable) -> list[Candidate]:
    decimals = [
        column for column in columns if column.role not in _NEVER_ANSWER_ROLES and column.type == "decimal"
    ]
    return [Candidate(run, tuple(decimals), SCORE, Rank.UNKNOWN)] if len(decimals) > 1 else []


# Choosing among the candidates


def _single_label_pipeline_scores(candidates: list[Candidate]) -> Candidate | None:
    """Return the column 'score' of a transformers pipeline whose model has only one label, LABEL_0.

    A score below 0.5 reveals such a model, because the likelier of two labels never scores that low.
    """
    by_name = {candidate.first.name: candidate for candidate in candidates}
    label, score = by_name.get("label"), by_name.get("score")
    if label is None or score is None or set(label.first.counts) != {"LABEL_0"} or score.field != SCORE:
        return None
    return score if min(map(number_of, score.cells)) < 0.5 else None


def _predictions(candidates: list[Candidate], run: RunTable, log: Log) -> Candidate:
    possible = _possible(candidates)
    readable = [candidate for candidate in possible if candidate.valid_share > _SOME]
    readable = narrowed(readable, lambda candidate: candidate.fits)
    if not readable:
        return _intended_tags(possible, run) if run.has_tokens else _intended(possible, candidates, run)
    chosen = _best(_likeliest(readable, run), "predictions", log)
    _check_choice(chosen, possible, log)
    _doubt_other_numbering(chosen, candidates, log)
    if run.task.column_name and run.task.runs_need_column and run.table.names and chosen.rank < Rank.GENERIC:
        run.table.place(run.task.column_name)  # raises if the column that the task declares is missing
    return chosen


def _possible(candidates: list[Candidate]) -> list[Candidate]:
    """Return the candidates worth trying. If some are named like 'prediction', no others are tried."""
    remaining = [
        candidate
        for candidate in candidates
        if not _is_ruled_out(candidate) and not _is_a_confidence(candidate, candidates)
    ]
    remaining = narrowed(remaining, lambda candidate: candidate.rank > Rank.NEVER)
    return narrowed(remaining, lambda candidate: candidate.rank == Rank.PLAIN_PRED)


def _is_ruled_out(candidate: Candidate) -> bool:
    """Return whether a candidate cannot be the answers, even if there is no other."""
    run = candidate.run
    if run.has_tokens and candidate.rank < Rank.TASK_NAME and set(candidate.first.counts) <= {"", "_"}:
        return True
    if run.is_conllu and candidate.rank == Rank.UNKNOWN and not candidate.fits:
        return True
    # A column that has no name, or is named just 'score', may be the answers as a last resort.
    return candidate.rank == Rank.NEVER and candidate.first.words not in (["score"], ["scores"], [])


def _is_a_confidence(candidate: Candidate, candidates: list[Candidate]) -> bool:
    """Return whether a candidate is a pipeline's confidence: one score from 0.5 to 1, beside a label."""
    is_one_score = candidate.field == SCORE and len(candidate.columns) == 1
    if not is_one_score or candidate.first.words not in (["score"], ["confidence"]):
        return False
    has_labels = any(other.field == LABEL and other.is_named_like_an_answer for other in candidates)
    return has_labels and all(0.5 <= number_of(cell) <= 1 for cell in candidate.cells)


def _likeliest(readable: list[Candidate], run: RunTable) -> list[Candidate]:
    """Narrow down the readable candidates by their names and their values."""
    if len(readable) == 1:
        return readable
    remaining = _prefer_labels_to_scores(readable)
    answers = list(filter(_looks_like_real_answers, remaining))
    has_a_clear_name = any(map(_is_clearly_named, remaining))
    if has_a_clear_name:
        lowest = Rank.TASK_NAME if run.has_tokens else Rank.GENERIC
        remaining = narrowed(remaining, lambda candidate: candidate.rank >= lowest)
    if has_a_clear_name or (run.has_tokens and any(answer.varies for answer in answers)):
        # A constant column is then a placeholder, unless its name says otherwise.
        remaining = narrowed(remaining, lambda other: other.varies or other.rank >= Rank.TASK_NAME)
    remaining = narrowed(remaining, _is_a_prediction_for_this_task)
    return _without_gold_copies(remaining, answers, run)


def _prefer_labels_to_scores(candidates: list[Candidate]) -> list[Candidate]:
    """Drop the scores where there are predicted labels too, unless only the scores are well named."""
    ranks = [candidate.rank for candidate in candidates if candidate.has_labels_other_than_gold]
    if not ranks:
        return candidates
    best_rank = max(ranks)
    return [
        other for other in candidates if other.field == LABEL or best_rank < min(other.rank, Rank.GENERIC)
    ]


def _looks_like_real_answers(candidate: Candidate) -> bool:
    """Return whether a candidate is neither identical to the gold nor just one score for each item."""
    is_one_score = candidate.field == SCORE and is_number(candidate.cells[0])
    return not is_one_score and not candidate.is_the_gold


def _is_clearly_named(candidate: Candidate) -> bool:
    """Return whether a candidate is named as a prediction, or for this task.

    The name of the gold's column counts only if the values are not a copy of the gold.
    """
    if candidate.rank == Rank.TASK_NAME:
        return bool(candidate.run.task.column) or candidate.has_labels_other_than_gold
    return candidate.rank > Rank.TASK_NAME


def _is_a_prediction_for_this_task(candidate: Candidate) -> bool:
    """Return whether a candidate is named like 'pred_toxic', where the task's column is 'toxic'."""
    task_words = set(name_words(candidate.run.task.column_name or ""))
    return bool(task_words) and candidate.rank == Rank.PLAIN_PRED and task_words <= set(candidate.first.words)


def _without_gold_copies(
    candidates: list[Candidate], answers: list[Candidate], run: RunTable
) -> list[Candidate]:
    """Drop the probable copies of the gold, if one of `answers` is named well enough to take their place."""
    lowest = Rank.UNKNOWN if run.has_tokens else Rank.GENERIC
    if any(answer.rank >= lowest for answer in answers):
        return narrowed(candidates, lambda candidate: not candidate.is_probably_a_gold_copy)
    return candidates


def _likelihood(candidate: Candidate) -> tuple[bool, int, int]:
    """Return a key that sorts candidates by their rank, with copies of the gold lowest.

    Among columns of tags without a header, a later one is likelier, as in conlleval's input.
    """
    run = candidate.run
    place = candidate.first.place if run.has_tokens and not run.table.names else 0
    return not candidate.is_probably_a_gold_copy, candidate.rank, place


def _best(candidates: list[Candidate], noun: str, log: Log) -> Candidate:
    """Return the likeliest candidate. Warn if another has different values, or refuse if they are tied."""
    if len(candidates) == 1:
        return candidates[0]
    by_outcome: dict[Hashable, Candidate] = {}
    for candidate in sorted(candidates, key=_likelihood, reverse=True):
        by_outcome.setdefault(candidate.outcome(), candidate)
    best, *others = by_outcome.values()
    if not others:
        return best
    remedies = [candidate.remedy for candidate in (best, *others)]
    if _likelihood(others[0]) == _likelihood(best):
        titles = either(candidate.title for candidate in (best, *others))
        message = f"The {noun} could be in {titles}. {_RENAME_ADVICE}"
        raise Refusal("ambiguous-columns", message, best.run.first_line, remedies)
    titles = either(
        other.title + (", which equals the gold" if other.is_the_gold else "") for other in others
    )
    message = f"The {noun} were taken from {best.title}, but could be in {titles}. {_RENAME_ADVICE}"
    doubt(log, message, remedies, best.run.first_line)
    return best


# Where no candidate is readable


def _intended(possible: list[Candidate], candidates: list[Candidate], run: RunTable) -> Candidate:
    """Return the column that was meant to hold the predictions, so that its invalid values get reported."""
    if run.expected.label.holds_several:
        _refuse_missing_label_columns(candidates, run)
    best = max(possible, key=lambda candidate: candidate.rank, default=None)
    if best and (best.rank >= Rank.GENERIC or len(possible) == 1):
        return best
    where = either(candidate.title for candidate in candidates) or "the file"
    remedies = [candidate.remedy for candidate in candidates if candidate.fits and not candidate.is_the_gold]
    message = f"Found no predictions in {where}. {_RENAME_ADVICE}"
    raise Refusal("ambiguous-columns", message, run.first_line, remedies)


def _intended_tags(possible: list[Candidate], run: RunTable) -> Candidate:
    """Return the column that was meant to hold the tags, so that its invalid values get reported."""
    if run.is_conllu and all(candidate.rank < Rank.GENERIC for candidate in possible):
        raise Refusal("missing-value", "No token has a tag. Write it in MISC, as NER=B-loc.", run.first_line)
    tags = [candidate for candidate in possible if candidate.first.type != "decimal"]
    if not tags:
        message = "Found no column of predicted tags. Write each token, a tab and its tag."
        raise Refusal("missing-value", message, run.first_line)
    return max(tags, key=lambda candidate: (candidate.rank, candidate.first.place))


def _refuse_missing_label_columns(candidates: list[Candidate], run: RunTable) -> None:
    """Refuse a multi-label run that has a column of 0 and 1 for only some of the labels."""
    labels = run.expected.label.labels
    names = {caseless(candidate.first.name) for candidate in candidates if candidate.first.holds_flags}
    missing = [label for label in labels if caseless(label) not in names]
    if 0 < len(missing) < len(labels):
        message = f"Found a column for some labels, but not for {listed(missing)}."
        raise Refusal("missing-value", message, run.first_line)


# Checking the choice


def _check_choice(chosen: Candidate, possible: list[Candidate], log: Log) -> None:
    """Refuse or warn if a column may have been chosen only because the real answers cannot be read."""
    unreadable = [
        other
        for other in possible
        if other is not chosen and not other.fits and not _is_a_relabelling(other.cells, chosen.cells)
    ]
    for other in unreadable:
        if _should_be_the_answers(other, chosen):
            _refuse_unreadable_answers(other, chosen)
    if chosen.rank == Rank.METADATA and chosen.first.role != "prediction":
        message = f"The predictions were taken from {chosen.title}, but its name suggests metadata."
        doubt(log, f"{message} {_RENAME_ADVICE}", [chosen.remedy], chosen.run.first_line)
    if unexplained := _unexplained_column(chosen, unreadable):
        _doubt_a_gold_copy(chosen, unexplained, log)


def _is_a_relabelling(first: Sequence[Hashable], second: Sequence[Hashable]) -> bool:
    """Return whether two columns have repeating values that map one to one, like class names and numbers."""
    distinct_pairs = len(set(zip(first, second, strict=True)))
    return distinct_pairs == len(set(first)) == len(set(second)) <= len(first) / 2


def _should_be_the_answers(unreadable: Candidate, chosen: Candidate) -> bool:
    """Return whether an unreadable column is named so well that the chosen one must not replace it."""
    if unreadable.rank != Rank.TASK_NAME and not unreadable.is_named_like_an_answer:
        return False
    is_a_placeholder = not unreadable.varies and chosen.rank >= Rank.GENERIC and chosen.field == LABEL
    if is_a_placeholder:
        return False
    if chosen.rank < Rank.QUALIFIED_PRED or not chosen.is_named_like_an_answer:
        return True
    may_be_a_confidence = chosen.field == SCORE or not chosen.varies
    return may_be_a_confidence and unreadable.rank >= chosen.rank


def _refuse_unreadable_answers(unreadable: Candidate, chosen: Candidate) -> NoReturn:
    message = (
        f"Column {quoted(unreadable.first.name)} is named like an answer, "
        f"but holds {quoted(unreadable.first.texts[0])}. "
        f"The scorer does not fall back on {chosen.title}, which may hold the gold or a comment. "
        f"{_RENAME_ADVICE}"
    )
    remedies = [unreadable.remedy] if chosen.is_the_gold else [unreadable.remedy, chosen.remedy]
    raise Refusal("ambiguous-columns", message, chosen.run.first_line, remedies)


def _unexplained_column(chosen: Candidate, unreadable: list[Candidate]) -> Candidate | None:
    """Return an unreadable column of unknown purpose, unless the chosen one is clearly the run's output."""
    is_declared = chosen.rank == Rank.TASK_NAME and chosen.run.task.column
    if chosen.rank >= Rank.QUALIFIED_PRED or is_declared or chosen.field == SCORE:
        return None
    return next((other for other in unreadable if _may_hold_the_real_answers(other, chosen)), None)


def _may_hold_the_real_answers(other: Candidate, chosen: Candidate) -> bool:
    if other.rank != Rank.UNKNOWN or other.first.role in ("other", "sentence") or not other.varies:
        return False
    if chosen.run.has_tokens:  # columns before the chosen tags hold parts of speech and the like
        return other.first.place > chosen.first.place and other.first.type != "decimal"
    return True


def _doubt_a_gold_copy(chosen: Candidate, unexplained: Candidate, log: Log) -> None:
    """Warn that the chosen column may be the gold, with the real answers in the unexplained one."""
    run = chosen.run
    if run.expected.truth is None:
        message = f"The predictions were taken from {chosen.title}, which may be a copy of the gold."
    elif chosen.is_the_gold:
        title = chosen.title[0].upper() + chosen.title[1:]
        message = f"{title} is identical to the gold, so it is probably not your predictions."
    else:
        return
    message += (
        f" The real predictions may be in {unexplained.title}, but it has invalid values, "
        f"and starts with {quoted(unexplained.first.texts[0])}. {_RENAME_ADVICE}"
    )
    if run.has_tokens and chosen.is_the_gold:
        raise Refusal("ambiguous-columns", message, run.first_line, [unexplained.remedy])
    doubt(log, message, [unexplained.remedy], run.first_line)


def _has_integer_labels(candidate: Candidate) -> bool:
    return candidate.field == LABEL and candidate.first.type == "whole"


def _doubt_other_numbering(chosen: Candidate, candidates: list[Candidate], log: Log) -> None:
    """Warn if another column is the gold with renumbered classes, since the run may use those numbers."""
    run = chosen.run
    if run.expected.truth is None or not _has_integer_labels(chosen):
        return
    rows = np.flatnonzero(run.items >= 0).tolist()
    truth = run.expected.truth[run.items[rows]].tolist()
    for other in filter(_has_integer_labels, candidates):
        if other is chosen or other.valid_share <= _NEARLY_ALL or not other.varies:
            continue
        if _is_a_relabelling([other.cells[row] for row in rows], truth) and not other.is_the_gold:
            message = (
                f"The values in {other.title} are the gold's classes, numbered differently. "
                "The predictions may use that numbering too. Write the labels instead of class numbers."
            )
            doubt(log, message, [{"run_layout.classes": ...}], run.first_line)
            return
