"""Which of a run's columns hold its answers: those that fit the gold's, with their names as evidence."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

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

_SOME = 0.2  # of a column's cells
_NEARLY_ALL = 0.9
_NAME_IT = "Name the column of predictions 'prediction'."


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ABOUT_ANSWERS = _words(
    "std stdev sd sigma var variance spread err error residual diff loss entropy margin uncertainty "
    "correct ok "
    "match matches hit acc accuracy em time ms seconds latency len length rank"
)
_ANSWERS = _words(
    "answer answers output outputs response responses completion generation generated resps reply"
)
_SYSTEMS_AND_LISTS = _words("model system seed run spans entities ents")
_NUMBERS = _words("score scores logit logits")
_HARMLESS = _words(
    "label labels class tag tags ner y value id ids name model final our my answer span spans entities text"
)


class Rank(IntEnum):
    """How strongly a column's name says that it holds the predictions."""

    NEVER = 0  # the gold, an id, a confidence, or another task's column
    ABOUT = 1  # pred_std, correct
    UNKNOWN = 2
    NAMED = 3  # label, output, response
    OWN = 4  # the task's `column`, or the name of the gold's column
    QUALIFIED = 5  # bert_pred
    PLAIN = 6  # prediction, pred_label


def rank_of(name: str, task: Task, expected: Expected, is_numeric: bool = False) -> Rank:
    """Return what a name says of a column, which may be read as numbers or not."""
    words = name_words(name)
    own = [name_words(title) for title in (task.column_name, expected.items.label_name) if title]
    of_other_tasks = [name_words(column) for column in expected.other_columns]
    if task.column_name and words == own[0]:
        return Rank.OWN
    if role(name) == "prediction":
        rest = {word for word in words if role(word) != "prediction"}
        rest = rest.difference(_HARMLESS, *own, _NUMBERS if is_numeric else ())
        if any(rest.issuperset(other) for other in of_other_tasks):
            return Rank.NEVER
        if not rest:
            return Rank.PLAIN
        return Rank.QUALIFIED if rest.isdisjoint(_ABOUT_ANSWERS | _NUMBERS) else Rank.ABOUT
    if role(name) in ("gold", "id", "index") or words in of_other_tasks:
        return Rank.NEVER
    if words in own and words != ["label"]:
        return Rank.OWN
    if role(name) in ("score", "confidence"):
        return Rank.NAMED if is_numeric and not _NUMBERS.isdisjoint(words) else Rank.NEVER
    if not _ABOUT_ANSWERS.isdisjoint(words):
        return Rank.ABOUT
    is_named = role(name) == "label" or not (_ANSWERS | _SYSTEMS_AND_LISTS).isdisjoint(words)
    return Rank.NAMED if is_named else Rank.UNKNOWN


@dataclass(frozen=True, eq=False)
class RunTable:
    """A run's table, and what it is held against."""

    table: Table
    items: Ints  # that its rows are about
    task: Task
    expected: Expected

    @property
    def has_tokens(self) -> bool:
        return self.expected.items.starts is not None

    def share(self, field: str, cells: Cells) -> float:
        """Return the share of these cells that the field accepts."""
        return self.expected.fields[field].share(cells, self.table.width)


@dataclass(frozen=True, eq=False)
class Candidate:
    """One column, or a column for each class."""

    run: RunTable
    columns: tuple[Column, ...]
    field: str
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
    def share(self) -> float:
        return self.run.share(self.field, self.cells)

    @property
    def fits(self) -> bool:
        """A column with a telling name and some bad values still fits: they are the fault to report."""
        return self.share > (
            _SOME if self.rank >= Rank.NAMED else 0.5 if self.run.has_tokens else _NEARLY_ALL
        )

    @property
    def varies(self) -> bool:
        return any(column.varies for column in self.columns)

    @property
    def is_named_like_an_answer(self) -> bool:
        words = self.first.words
        is_named = self.first.role in ("prediction", "label") or not _ANSWERS.isdisjoint(words)
        return is_named and (_ABOUT_ANSWERS | _NUMBERS).isdisjoint(words) and words != ["x"]

    @cached_property
    def is_the_gold(self) -> bool:
        """Whether it has the gold's own label for each of most items."""
        expected = self.run.expected
        items = self.run.items
        rows = np.flatnonzero((items >= 0) & expected.scored(items))
        scored_items = len(expected.items) if expected.labelled is None else expected.labelled.sum()
        if (
            self.field != LABEL
            or self.share <= _SOME
            or expected.truth is None
            or 2 * len(rows) < scored_items
        ):
            return False
        try:
            labels = expected.label.read([self.cells[row] for row in rows.tolist()], rows, Log())
        except Refusal:
            return False
        return bool((labels == expected.truth[items[rows]]).all())

    def outcome(self) -> Hashable:
        """Return a value that is equal for candidates which predict the same."""
        try:
            return repr(
                self.run.expected.fields[self.field].read(self.cells, self.run.table.lines, Log()).tolist()
            )
        except Refusal:
            return self.columns


def _restates(one: Sequence[Hashable], other: Sequence[Hashable]) -> bool:
    """Return whether each value of one column goes with one of the other, as class names and numbers do."""
    return len(set(zip(one, other, strict=True))) == len(set(one)) == len(set(other)) <= len(one) / 2


def holds_scores(column: Column, run: RunTable) -> bool:
    """Return whether a column is better read as scores. Whole numbers alone are labels or class numbers."""
    if SCORE not in run.expected.fields:
        return False
    if run.task.needs_scores and column.role in ("score", "confidence"):
        return run.share(SCORE, column.cells) > 0.5
    return column.type != "whole" and run.share(SCORE, column.cells) > max(
        run.share(LABEL, column.cells), 0.5
    )


def could_be_answers(column: Column, run: RunTable) -> bool:
    return (
        column.role == "prediction"
        or any(not _is_ruled_out(one) and one.fits for one in _candidates([column], run))
        or (column.holds_flags or column.type == "decimal")
    )


def _candidates(columns: list[Column], run: RunTable) -> list[Candidate]:
    candidates = _groups(columns, run)
    grouped = {column for group in candidates for column in group.columns}
    for column in columns:
        if column in grouped:
            continue
        field = SCORE if holds_scores(column, run) else LABEL
        is_numeric = run.expected.fields[field].numeric
        rank = rank_of(column.name, run.task, run.expected, is_numeric) if run.table.names else Rank.UNKNOWN
        if field == SCORE and column.role == "confidence":
            rank = max(rank, Rank.NAMED)
        elif len(columns) == 1 and column.words == name_words(run.expected.items.label_name or "-"):
            rank = max(rank, Rank.OWN)
        candidates.append(Candidate(run, (column,), field, rank))
    return candidates


def _groups(columns: list[Column], run: RunTable) -> list[Candidate]:
    """Return the groups of columns that are titled for the classes, or else that are as many as those."""
    labels = run.expected.label.labels
    if SCORE not in run.expected.fields or len(labels) < 2:
        return []
    groups = []
    for places in titled_for([column.name for column in columns], labels):
        members = tuple(columns[at] for at in sorted(places))
        around = caseless(columns[places[0]].name).replace(caseless(labels[0]), " ", 1)
        rank = {"gold": Rank.NEVER, "prediction": Rank.QUALIFIED}.get(role(around), Rank.NAMED)
        is_a_set = run.expected.label.holds_several and all(column.type != "decimal" for column in members)
        groups.append(Candidate(run, members, LABEL if is_a_set else SCORE, rank))
    if not groups:
        decimals = [
            one for one in columns if one.role not in ("gold", "id", "index") and one.type == "decimal"
        ]
        groups = [Candidate(run, tuple(decimals), SCORE, Rank.UNKNOWN)] if len(decimals) > 1 else []
    return [group for group in groups if group.field == LABEL or group.share > _SOME]


def with_answers(layout: Layout, columns: list[Column], run: RunTable, log: Log) -> Layout:
    """Return the layout with those of these columns that hold the labels, the scores or both."""
    told = run.table.single(layout.label)
    if told is not None and layout.score is None and holds_scores(Column(run.table, told), run):
        return replace(layout, label=None, score=layout.label)
    if layout.label and (layout.score or not run.task.needs_scores):
        return layout
    candidates = _candidates(columns, run)
    if not layout.fields:
        chosen = _only_output(candidates) or _predictions(candidates, run, log)
        layout = layout.filled(**{chosen.field: called(chosen.columns)})
        candidates.remove(chosen)
        if len(columns) > len(chosen.columns) and chosen.first.place != run.table.named(run.task.column_name):
            log.add("adapted", f"Took the predictions from {chosen.title}.", reason="restated")
        rivals = (one for one in candidates if one.rank > Rank.ABOUT and one.field == LABEL and one.fits)
        if any(not one.is_the_gold for one in rivals):
            layout = layout.assuming("column")
    elif layout.label is None:
        plain = [one for one in candidates if one.rank == Rank.PLAIN and one.field == LABEL]
        layout = layout.filled(label=called(plain[0].columns) if len(plain) == 1 else None)
    scores = [one for one in candidates if one.field == SCORE and one.rank > Rank.NEVER]
    if layout.score is None and run.task.needs_scores and scores:
        layout = replace(layout, score=called(_best(scores, "scores", log).columns))
    return layout


def _only_output(candidates: list[Candidate]) -> Candidate | None:
    """Return a pipeline's scores, if its model has one label. The better of two never scores below 0.5."""
    by_name = {one.first.name: one for one in candidates}
    label, score = by_name.get("label"), by_name.get("score")
    if label is None or score is None or set(label.first.counts) != {"LABEL_0"} or score.field != SCORE:
        return None
    return score if min(map(number_of, score.cells)) < 0.5 else None


def _predictions(candidates: list[Candidate], run: RunTable, log: Log) -> Candidate:
    possible = [one for one in candidates if not _is_ruled_out(one) and not _is_a_confidence(one, candidates)]
    possible = narrowed(possible, lambda one: one.rank > Rank.NEVER, lambda one: one.rank == Rank.PLAIN)
    readable = narrowed((one for one in possible if one.share > _SOME), lambda one: one.fits)
    if not readable:
        return _to_blame(possible, candidates, run)
    remaining = _likeliest(readable, run) if len(readable) > 1 else readable
    chosen = _best(remaining, "predictions", log)
    _check_neighbours(chosen, possible, log)
    _doubt_other_numbering(chosen, candidates, log)
    if run.task.column_name and run.task.runs_need_column and run.table.names and chosen.rank < Rank.NAMED:
        run.table.place(run.task.column_name)  # no other column stands in for the one that the task declares
    return chosen


def _likeliest(readable: list[Candidate], run: RunTable) -> list[Candidate]:
    """Return those of several readable candidates that their names and values do not speak against."""
    # Scores beside labels are not the decisions, unless those labels are the gold's.
    labels = [one for one in readable if one.field == LABEL and not one.is_the_gold]
    best_label = max((one.rank for one in labels), default=-1)
    readable = narrowed(readable, lambda one: one.field == LABEL or best_label < min(one.rank, Rank.NAMED))

    own = [one for one in readable if one.rank == Rank.OWN and (run.task.column or one in labels)]
    is_one_named = bool(own) or any(one.rank > Rank.OWN for one in readable)
    lone_scores = [one for one in readable if one.field == SCORE and is_number(one.cells[0])]
    answers = [one for one in readable if not one.is_the_gold and one not in lone_scores]
    has_an_answer = any(one.rank >= (Rank.UNKNOWN if run.has_tokens else Rank.NAMED) for one in answers)
    constants_are_placeholders = is_one_named or (run.has_tokens and any(one.varies for one in answers))
    task_words = set(name_words(run.task.column_name or ""))
    return narrowed(
        readable,
        lambda one: not is_one_named or one.rank >= (Rank.OWN if run.has_tokens else Rank.NAMED),
        lambda one: one.varies or one.rank >= Rank.OWN or not constants_are_placeholders,
        lambda one: task_words and one.rank == Rank.PLAIN and task_words <= set(one.first.words),
        lambda one: one.rank >= Rank.QUALIFIED or not (has_an_answer and one.is_the_gold),
    )


def _is_a_confidence(one: Candidate, candidates: list[Candidate]) -> bool:
    """Return whether it is a lone score beside labels, and never below 0.5, as a pipeline's is."""
    has_labels = any(other.field == LABEL and other.is_named_like_an_answer for other in candidates)
    is_lone = one.field == SCORE and one.first.words in (["score"], ["confidence"]) and len(one.columns) == 1
    return is_lone and has_labels and all(0.5 <= number_of(cell) <= 1 for cell in one.cells)


def _is_ruled_out(one: Candidate) -> bool:
    """Return whether it is no answer even where nothing else could be. A bare `score` may be one."""
    run = one.run
    is_unfilled = run.has_tokens and one.rank < Rank.OWN and set(one.first.counts) <= {"", "_"}
    is_of_conllu = run.table.named("misc") is not None and one.rank == Rank.UNKNOWN and not one.fits
    is_bare = one.first.words in (["score"], ["scores"], [])
    return is_unfilled or is_of_conllu or (one.rank == Rank.NEVER and not is_bare)


def _best(candidates: list[Candidate], what: str, log: Log) -> Candidate:
    """Return the best-named candidate.

    Another that predicts something else is a doubt, or an error if it ties.
    """
    if len(candidates) == 1:
        return candidates[0]
    run = candidates[0].run

    def likelihood(one: Candidate) -> tuple[bool, int, int]:
        """A copy of the gold is least likely.

        Of unnamed tags the later are likelier, as conlleval has them.
        """
        place = one.first.place if run.has_tokens and not run.table.names else 0
        return one.rank >= Rank.QUALIFIED or not one.is_the_gold, one.rank, place

    by_outcome: dict[Hashable, Candidate] = {}
    for one in sorted(candidates, key=likelihood, reverse=True):
        by_outcome.setdefault(one.outcome(), one)
    best, *others = by_outcome.values()
    remedies = [one.remedy for one in (best, *others)]
    if others and likelihood(others[0]) == likelihood(best):
        message = f"The {what} could be in {either(one.title for one in (best, *others))}. {_NAME_IT}"
        raise Refusal("ambiguous-columns", message, run.table.line(0), remedies)
    if others:
        titles = (one.title + (", which equals the gold" if one.is_the_gold else "") for one in others)
        message = f"The {what} were taken from {best.title}, but could be in {either(titles)}. {_NAME_IT}"
        doubt(log, message, remedies, run.table.line(0))
    return best


def _to_blame(possible: list[Candidate], candidates: list[Candidate], run: RunTable) -> Candidate:
    """Return the column that was meant to hold the predictions, whose values will say why it does not."""
    line = run.table.line(0)
    named = [one for one in possible if one.rank >= Rank.NAMED]
    if run.has_tokens:
        if run.table.named("misc") is not None and not named:
            raise Refusal("missing-value", "No token has a tag. Write it in MISC, as NER=B-loc.", line)
        if tags := [one for one in possible if one.first.type != "decimal"]:
            return max(tags, key=lambda one: (one.rank, one.first.place))
        message = "Found no column of predicted tags. Write each token, a tab and its tag."
        raise Refusal("missing-value", message, line)
    labels = run.expected.label.labels
    titles = {caseless(one.first.name) for one in candidates if one.first.holds_flags}
    absent = [label for label in labels if caseless(label) not in titles]
    if run.expected.label.holds_several and 0 < len(absent) < len(labels):
        raise Refusal("missing-value", f"Found a column for some labels, but not for {listed(absent)}.", line)
    if named or len(possible) == 1:
        return max(named or possible, key=lambda one: one.rank)
    where = either(one.title for one in candidates) or "the file"
    remedies = [one.remedy for one in candidates if one.fits and not one.is_the_gold]
    raise Refusal("ambiguous-columns", f"Found no predictions in {where}. {_NAME_IT}", line, remedies)


def _check_neighbours(chosen: Candidate, possible: list[Candidate], log: Log) -> None:
    """Refuse or doubt a choice that was made only because the real answers beside it cannot be read."""
    run = chosen.run
    line = run.table.line(0)
    unreadable = [
        one
        for one in possible
        if one is not chosen and not one.fits and not _restates(one.cells, chosen.cells)
    ]
    is_plainly_named = chosen.rank >= Rank.QUALIFIED and chosen.is_named_like_an_answer
    may_be_a_confidence = chosen.field == SCORE or not chosen.varies
    for one in unreadable:
        is_a_placeholder = not one.varies and chosen.rank >= Rank.NAMED and chosen.field == LABEL
        is_outranked = is_plainly_named and not (may_be_a_confidence and one.rank >= chosen.rank)
        if (
            (one.rank == Rank.OWN or one.is_named_like_an_answer)
            and not is_a_placeholder
            and not is_outranked
        ):
            message = (
                f"Column {quoted(one.first.name)} is named like an answer, "
                f"but holds {quoted(one.first.texts[0])}. "
                f"That is no reason to take {chosen.title}, which may be the gold or a remark. {_NAME_IT}"
            )
            remedies = [one.remedy, *([] if chosen.is_the_gold else [chosen.remedy])]
            raise Refusal("ambiguous-columns", message, line, remedies)
    if chosen.rank == Rank.ABOUT and chosen.first.role != "prediction":
        message = f"The predictions were taken from {chosen.title}, whose name suggests something else."
        doubt(log, f"{message} {_NAME_IT}", [chosen.remedy], line)
    is_declared = chosen.rank == Rank.OWN and run.task.column
    if chosen.rank >= Rank.QUALIFIED or is_declared or chosen.field == SCORE:
        return
    for one in unreadable:
        # Parts of speech and the like stand before the tags.
        may_be_tags = one.first.place > chosen.first.place and one.first.type != "decimal"
        is_unexplained = (
            one.rank == Rank.UNKNOWN and one.first.role not in ("other", "sentence") and one.varies
        )
        if not is_unexplained or (run.has_tokens and not may_be_tags):
            continue
        if run.expected.truth is None:
            message = f"The predictions were taken from {chosen.title}, which may be a copy of the gold."
        elif chosen.is_the_gold:
            message = (
                f"{chosen.title.capitalize()} is identical to the gold, "
                "so it is probably not your predictions."
            )
        else:
            return
        message += f" The {one.title} holds {quoted(one.first.texts[0])}. {_NAME_IT}"
        if run.has_tokens and chosen.is_the_gold:
            raise Refusal("ambiguous-columns", message, line, [one.remedy])
        doubt(log, message, [one.remedy], line)
        return


def _doubt_other_numbering(chosen: Candidate, candidates: list[Candidate], log: Log) -> None:
    """Warn where another column has the gold's classes under other numbers, which the run may use too."""
    run = chosen.run
    if run.expected.truth is None or chosen.field != LABEL or chosen.first.type != "whole":
        return
    rows = np.flatnonzero(run.items >= 0).tolist()
    truth = run.expected.truth[run.items[rows]].tolist()
    for one in candidates:
        if one is chosen or one.field != LABEL or one.first.type != "whole" or one.share <= _NEARLY_ALL:
            continue
        if one.varies and _restates([one.cells[row] for row in rows], truth) and not one.is_the_gold:
            message = (
                f"The {one.title} has the gold's classes under other numbers, "
                "which the predictions may use too."
            )
            doubt(
                log,
                f"{message} Write the labels themselves.",
                [{"run_layout.classes": ...}],
                run.table.line(0),
            )
            return
