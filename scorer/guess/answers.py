"""Which columns of a run hold the predictions, be its items rows or tokens.

Every column is proposed, and every group of columns that has one for each class. The objections below are
the only reasons to rule one out.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scorer.align import texts
from scorer.align.expected import Expected
from scorer.base.arrays import LABEL, SCORE, Ints
from scorer.base.choosing import Objection, Question, Reading
from scorer.base.problems import Log, Refusal, listed, quoted
from scorer.fields.labels import caseless, titled_for
from scorer.guess import names
from scorer.guess.names import Rank
from scorer.read import reader
from scorer.read.cells import Cells, flag_of, is_blank, is_number, number_of, sample, text_of, whole_number
from scorer.read.layout import Column, Layout
from scorer.read.names import name_words, role
from scorer.read.table import Table

REMEDY = "Name the column 'prediction', or say which it is with --column."
_SCORES_REMEDY = "Say which with --set run_layout.score=COLUMN, or in suite.toml."
_SOME, _NEARLY_ALL = 0.2, 0.9  # of a column's cells


@dataclass(frozen=True, eq=False)
class Run:
    """A run's columns, and what they are held against."""

    table: Table
    items: Ints  # that its rows are about
    expected: Expected

    @property
    def has_tokens(self) -> bool:
        return self.expected.items.starts is not None


@dataclass(frozen=True, eq=False)
class Candidate:
    run: Run
    places: tuple[int, ...]
    field: str
    rank: Rank

    @property
    def name(self) -> str:
        return self.run.table.name(self.places[0])

    @property
    def words(self) -> str:
        return f"column{'s' * (len(self.places) > 1)} {self.run.table.titles(self.places)}"

    @property
    def columns(self) -> Column | tuple[Column, ...] | None:
        """Its columns as a layout has them."""
        if self.places[1:]:
            return tuple(place + 1 for place in self.places)
        return reader.name_of(self.places[0], self.run.table)

    @cached_property
    def cells(self) -> Cells:
        table = self.run.table
        return table.gathered(self.places) if self.places[1:] else table.columns[self.places[0]]

    @cached_property
    def share(self) -> float:
        """The share of its cells that could be predictions."""
        return self.run.expected.fields[self.field].share(self.cells, self.run.table.width)

    @property
    def fits(self) -> bool:
        """A column with a telling name and some bad values still fits: they are the fault to report."""
        return self.share > (
            _SOME if self.rank >= Rank.NAMED else 0.5 if self.run.has_tokens else _NEARLY_ALL
        )

    @cached_property
    def varies(self) -> bool:
        return len(set(self.cells)) > 1

    @cached_property
    def is_gold(self) -> bool:
        return (
            self.field == LABEL
            and self.share > _SOME
            and self.run.expected.is_gold(self.cells, self.run.items)
        )

    def outcome(self) -> Hashable:
        field = self.run.expected.fields[self.field]
        try:
            return repr(field.read(self.cells, self.run.table.lines, Log()).tolist())
        except Refusal:
            return self.places

    def restates(self, other: Candidate) -> bool:
        """Return whether it is the same column in other words, as class names are beside class numbers."""
        return _restates(self.cells, other.cells)


def _restates(one: Sequence[Hashable], other: Sequence[Hashable]) -> bool:
    """Return whether each value of one column goes with one of the other, and too often for chance."""
    pairs = len(set(zip(one, other, strict=True)))
    return pairs == len(set(one)) == len(set(other)) <= len(one) / 2


# Proposing


def _holds_fractions(cells: Cells) -> bool:
    some = sample(cells)
    return sum(map(is_number, some)) > _NEARLY_ALL * len(some) and None in map(whole_number, some)


def _holds_scores(place: int, run: Run) -> bool:
    """Return whether a column is better read as scores. Whole numbers alone are labels or class numbers."""
    cells = run.table.columns[place]
    fields = run.expected.fields
    if SCORE in fields and run.expected.needs_scores and run.table.role(place) in ("score", "confidence"):
        return fields[SCORE].share(cells, run.table.width) > 0.5
    if SCORE not in fields or (is_number(cells[0]) and not _holds_fractions(cells)):
        return False
    return fields[SCORE].share(cells, run.table.width) > max(fields[LABEL].share(cells, run.table.width), 0.5)


def _column(place: int, run: Run) -> Candidate:
    field = SCORE if _holds_scores(place, run) else LABEL
    is_numeric = run.expected.fields[field].numeric
    rank = names.rank(run.table.name(place), run.expected, is_numeric) if run.table.names else Rank.UNKNOWN
    if field == SCORE and rank == Rank.NEVER and role(run.table.name(place)) == "confidence":
        rank = Rank.NAMED
    return Candidate(run, (place,), field, rank)


def _groups(free: list[int], run: Run) -> list[Candidate]:
    """Return the groups of columns that are titled for the classes, or else that are as many as those."""
    table = run.table
    expected = run.expected
    if SCORE not in expected.fields or len(expected.label.labels) < 2:
        return []
    groups = []
    for at_free in titled_for([table.name(place) for place in free], expected.label.labels):
        places = tuple(sorted(free[at] for at in at_free))
        first_title = caseless(table.name(free[at_free[0]]))
        around = first_title.replace(caseless(expected.label.labels[0]), " ", 1)
        rank = {"gold": Rank.NEVER, "prediction": Rank.QUALIFIED}.get(role(around), Rank.NAMED)
        has_fractions = any(_holds_fractions(table.columns[place]) for place in places)
        is_a_set = expected.label.holds_several and not has_fractions
        groups.append(Candidate(run, places, LABEL if is_a_set else SCORE, rank))
    unnamed = [place for place in free if table.role(place) not in ("gold", "id", "index")]
    fractions = tuple(place for place in unnamed if _holds_fractions(table.columns[place]))
    if not groups and len(fractions) > 1:
        groups.append(Candidate(run, fractions, SCORE, Rank.UNKNOWN))
    return [group for group in groups if group.field == LABEL or group.share > _SOME]


def candidates(free: list[int], run: Run) -> list[Candidate]:
    groups = _groups(free, run)
    in_a_group = {place for group in groups for place in group.places}
    return groups + [_column(place, run) for place in free if place not in in_a_group]


# Objections


def _has_another_job(one: Candidate, _: Sequence[Candidate]) -> bool:
    """Its name says that it is the gold, an id, a confidence, an input or another task's."""
    is_an_input = name_words(one.name) in map(name_words, one.run.expected.items.texts)
    is_of_conllu = one.run.table.named("misc") is not None and one.rank == Rank.UNKNOWN and not one.fits
    return one.rank == Rank.NEVER or (is_an_input and one.rank < Rank.OWN) or is_of_conllu


def _lacks_the_plain_name(one: Candidate, standing: Sequence[Candidate]) -> bool:
    """Another's name can only mean the predictions."""
    return one.rank < Rank.PLAIN and standing[0].rank == Rank.PLAIN


def _does_not_fit(one: Candidate, _: Sequence[Candidate]) -> bool:
    return not one.fits


def _hardly_fits(one: Candidate, _: Sequence[Candidate]) -> bool:
    return one.share <= _SOME


def _is_scores_beside_labels(one: Candidate, standing: Sequence[Candidate]) -> bool:
    """Labels beside it are the decisions, unless they are the gold's."""
    labels = (other for other in standing if other.field == LABEL and other.rank >= min(one.rank, Rank.NAMED))
    return one.field == SCORE and any(not other.is_gold for other in labels)


def _is_unnamed_beside_the_named(one: Candidate, standing: Sequence[Candidate]) -> bool:
    """Another is named for this task, or as the gold's column is without being its copy."""
    best = standing[0]
    is_declared = best.rank == Rank.OWN and bool(one.run.expected.column)
    is_decisive = best.rank > Rank.OWN or is_declared or (best.rank == Rank.OWN and not best.is_gold)
    return is_decisive and one.rank < (Rank.OWN if one.run.has_tokens else Rank.NAMED)


def _is_a_placeholder(one: Candidate, standing: Sequence[Candidate]) -> bool:
    """It has one value, and another is named better or, among tags, at least varies."""
    best = standing[0]
    if one.varies or one.rank >= Rank.OWN:
        return False
    if one.run.has_tokens:
        return any(other.varies and not other.is_gold for other in standing)
    return one is not best and (
        best.rank >= Rank.OWN or (best.rank == Rank.NAMED and not names.is_an_answer(one.name))
    )


def _predicts_another_task(one: Candidate, standing: Sequence[Candidate]) -> bool:
    """Another has this task's column in its name, as `pred_toxic` has."""
    own = set(name_words(one.run.expected.column or ""))
    named = [other for other in standing if other.rank == Rank.PLAIN and own <= set(name_words(other.name))]
    return bool(own and named) and one not in named


def _is_the_golds_copy(one: Candidate, standing: Sequence[Candidate]) -> bool:
    """It equals the gold, beside one that is plainly an answer and no mere confidence."""
    if one.rank >= Rank.QUALIFIED or len(standing) < 2 or not one.is_gold:
        return False
    least = Rank.UNKNOWN if one.run.has_tokens else Rank.NAMED
    answers = (other for other in standing if other.field == LABEL or not is_number(other.cells[0]))
    return any(other.rank >= least and not other.is_gold for other in answers)


_BY_NAME: list[Objection[Candidate]] = [_has_another_job, _lacks_the_plain_name]
_OBJECTIONS: list[Objection[Candidate]] = [
    *_BY_NAME,
    _hardly_fits,
    _does_not_fit,
    _is_scores_beside_labels,
    _is_unnamed_beside_the_named,
    _is_a_placeholder,
    _predicts_another_task,
    _is_the_golds_copy,
]


# Settling


def _reading(one: Candidate, everything: list[Candidate]) -> Reading[Candidate]:
    """Rank by name. Of unnamed tags the later are likelier, as conlleval has them, and a copy is last."""
    if one.rank < Rank.QUALIFIED and everything[1:] and one.is_gold:
        return Reading(one, f"{one.words}, which equals the gold", one.rank, is_suspect=True)
    by_place = one.run.has_tokens and not one.run.table.names
    return Reading(one, one.words, one.rank + by_place * one.places[0] / one.run.table.width)


def propose(layout: Layout, free: list[int], run: Run, log: Log) -> Layout:
    """Return the layout with the free columns that hold the labels, the scores or both."""
    told = reader.told_place(layout.label, run.table)
    if told is not None and layout.score is None and _holds_scores(told, run):
        return replace(layout, label=None, score=layout.label)
    if layout.label is None and layout.score is None and _is_of_one_output(run):
        return layout.filled(score="score")
    if layout.label is None and layout.score is None:
        chosen = _predictions(free, run, log)
        layout = layout.filled(**{chosen.field: chosen.columns})
        if chosen.field == SCORE and is_number(chosen.cells[0]):
            log.assumptions.add("class order")
        free = [place for place in free if place not in chosen.places]
    elif layout.label is None:
        plain = [one for one in candidates(free, run) if one.rank == Rank.PLAIN and one.field == LABEL]
        layout = layout.filled(label=plain[0].columns if len(plain) == 1 else None)
    if layout.score is None and run.expected.needs_scores:
        scores = [one for one in candidates(free, run) if one.field == SCORE and one.rank > Rank.NEVER]
        if scores:
            question = Question("the scores", _SCORES_REMEDY, run.table.line(0))
            readings = [Reading(one, one.words, one.rank) for one in scores]
            chosen = question.settle(readings, log, [_has_another_job], Candidate.outcome)
            layout = replace(layout, score=chosen.columns)
            if is_number(chosen.cells[0]):
                log.assumptions.add("class order")
    return layout


def _is_of_one_output(run: Run) -> bool:
    """Return whether a pipeline wrote its only label. The better of two labels never scores below 0.5."""
    label, score = run.table.named("label"), run.table.named("score")
    if label is None or score is None or set(run.table.texts(label)) != {"LABEL_0"}:
        return False
    return _holds_scores(score, run) and min(map(number_of, run.table.columns[score])) < 0.5


def _predictions(free: list[int], run: Run, log: Log) -> Candidate:
    question = Question("the predictions", REMEDY, run.table.line(0))
    everything = candidates(free, run)
    named = question.standing([Reading(one, one.words, one.rank) for one in everything], _BY_NAME)
    possible = [reading.value for reading in named if not _is_ruled_out_alone(reading.value)]
    if not any(one.share > _SOME for one in possible):
        return _to_blame(possible, everything, question)
    chosen = question.settle(
        [_reading(one, everything) for one in everything], log, _OBJECTIONS, Candidate.outcome
    )
    _check_unreadable(chosen, possible, question)
    _check_class_numbers(chosen, question)
    _doubt_other_numbering(chosen, everything, question, log)
    expected = run.expected
    if expected.column and expected.column_required and run.table.names and chosen.rank < Rank.NAMED:
        reader.place_of(expected.column, run.table)  # no other stands in for the one that the task declares
    if chosen.rank == Rank.ABOUT and role(chosen.name) != "prediction":
        question.doubt(chosen.words, "something said about them, as its name suggests", log)
    elif chosen.rank < Rank.QUALIFIED:
        _doubt_a_copy(chosen, possible, question, log)
        _doubt_a_changed_column(chosen, everything, question, log)
    if free[1:] and chosen.places[0] != run.table.named(expected.column):
        log.add("adapted", f"Took the predictions from {chosen.words}.")
    if any(
        one.rank > Rank.ABOUT and one.field == LABEL and one.fits and not one.is_gold
        for one in everything
        if one is not chosen
    ):
        log.assumptions.add("choice")
    return chosen


def _is_ruled_out_alone(one: Candidate) -> bool:
    """Return whether it is no answer even where nothing else could be. A bare `score` may be one."""
    is_unfilled = (
        one.run.has_tokens
        and one.rank < Rank.OWN
        and all(is_blank(cell) or cell == "_" for cell in sample(one.cells))
    )
    is_bare = name_words(one.name) in (["score"], ["scores"], [])
    return is_unfilled or (one.rank == Rank.NEVER and not is_bare)


def _to_blame(possible: list[Candidate], everything: list[Candidate], question: Question) -> Candidate:
    """Return the column that was meant to hold the predictions, whose values will say why it does not."""
    if not everything:
        raise question.lost("Found no predictions in the file.")
    run = everything[0].run
    named = [one for one in possible if one.rank >= Rank.NAMED]
    if run.has_tokens:
        if run.table.named("misc") is not None and not named:
            raise Refusal(
                "missing-value", "No token has a tag. Write it in MISC, as NER=B-loc.", question.line
            )
        if tags := [one for one in possible if not _holds_fractions(one.cells)]:
            return max(tags, key=lambda one: (one.rank, one.places))
        message = "Found no column of predicted tags. Write each token, a tab and its tag."
        raise Refusal("missing-value", message, question.line)
    _check_columns_of_labels(everything)
    if named or len(possible) == 1:
        return max(named or possible, key=lambda one: one.rank)
    raise question.lost(f"Found no predictions in {', '.join(one.words for one in everything[:8])}.")


def _check_columns_of_labels(everything: list[Candidate]) -> None:
    """Refuse a file that has a column of 0 and 1 for only some of the labels."""
    run = everything[0].run
    titles = {caseless(one.name) for one in everything if flag_of(one.cells[0]) is not None}
    absent = [label for label in run.expected.label.labels if caseless(label) not in titles]
    if run.expected.label.holds_several and 0 < len(absent) < len(run.expected.label.labels):
        message = f"Found a column for some labels, but not for {listed(absent)}."
        raise Refusal("missing-value", message, run.table.line(0))


def _check_unreadable(chosen: Candidate, possible: list[Candidate], question: Question) -> None:
    """Refuse to take the neighbour of a column that is named like an answer and cannot be read."""
    if chosen.rank >= Rank.QUALIFIED and names.is_an_answer(chosen.name):
        could_be_a_confidence = chosen.field == SCORE or not chosen.varies
        possible = [one for one in possible if could_be_a_confidence and one.rank >= chosen.rank]
    for one in possible:
        is_a_placeholder = not one.varies and chosen.rank >= Rank.NAMED and chosen.field == LABEL
        is_named = one.rank == Rank.OWN or names.is_an_answer(one.name)
        if is_named and one.share <= _SOME and not is_a_placeholder and not one.restates(chosen):
            first = quoted(text_of(one.cells[0]))
            raise question.lost(
                f"Column {quoted(one.name)} is named like an answer, but holds {first}. "
                f"That is no reason to take {chosen.words}, which may be the gold or a remark."
            )


def _check_class_numbers(chosen: Candidate, question: Question) -> None:
    """Refuse to decide by columns such as `logit_0`, which number a model's outputs and name no label."""
    expected = chosen.run.expected
    titles = [name_words(chosen.run.table.name(place)) for place in chosen.places]
    number_outputs = len(titles) > 1 and all(
        len(words) > 1 and words[0].startswith("logit") and words[-1].isdecimal() for words in titles
    )
    if number_outputs and not expected.needs_scores and not expected.knows_class_order:
        raise question.lost(
            f"Found a score for each class in {chosen.words}, but no decision. "
            "Write the best label, or put labels.txt or config.json beside the file for their order."
        )


def _doubt_other_numbering(
    chosen: Candidate, everything: list[Candidate], question: Question, log: Log
) -> None:
    """Warn where another column has the gold's classes under other numbers, which the run may use too."""
    run = chosen.run
    if run.expected.truth is None or chosen.field != LABEL or whole_number(chosen.cells[0]) is None:
        return
    rows = np.flatnonzero(run.items >= 0).tolist()
    truth = run.expected.truth[run.items[rows]].tolist()
    for one in everything:
        if one is chosen or one.field != LABEL or whole_number(one.cells[0]) is None:
            continue
        is_the_gold_renumbered = _restates([one.cells[row] for row in rows], truth) and not one.is_gold
        if is_the_gold_renumbered and one.varies and one.share > _NEARLY_ALL:
            remedy = "Write the labels, or give their order with --set 'run_layout.classes=[…]'."
            replace(question, remedy=remedy).doubt("numbered as the labels are", f"as in {one.words}", log)
            return


def _doubt_a_copy(chosen: Candidate, possible: list[Candidate], question: Question, log: Log) -> None:
    """Warn where the only column that can be read may be the gold, with the real answers beside it."""
    run = chosen.run

    def is_unexplained(one: Candidate) -> bool:
        if one is chosen or one.fits or one.rank != Rank.UNKNOWN or role(one.name) in ("other", "sentence"):
            return False
        if run.has_tokens:  # parts of speech and the like stand before the tags
            return one.varies and one.places > chosen.places and not _holds_fractions(one.cells)
        is_a_text = texts.source_of(run.table.texts(one.places[0]), one.name, run.expected.items)
        return one.varies and not one.restates(chosen) and not is_a_text

    is_declared = chosen.rank == Rank.OWN and run.expected.column
    other = None if is_declared or chosen.field == SCORE else next(filter(is_unexplained, possible), None)
    if other and run.expected.truth is None:
        question.doubt(chosen.words, f"{other.words} beside a copy of the gold", log)
    elif other and chosen.is_gold and run.has_tokens:
        first = quoted(text_of(other.cells[0]))
        raise question.lost(f"{chosen.words.capitalize()} equals the gold, and {other.words} holds {first}.")
    elif other and chosen.is_gold:
        question.doubt(f"{chosen.words}, which equals the gold", other.words, log)


def _doubt_a_changed_column(
    chosen: Candidate, everything: list[Candidate], question: Question, log: Log
) -> None:
    """Warn where the run copies what was taken for the gold's labels, and changes another of its columns."""
    run = chosen.run
    gold_texts = run.expected.items.texts
    rows = np.flatnonzero(run.items >= 0)
    for one in everything if everything[1:] and chosen.is_gold else ():
        theirs = gold_texts.get(one.name, [])
        own = run.table.texts(one.places[0])
        if one is not chosen and theirs and any(own[row] != theirs[run.items[row]] for row in rows):
            remedy = "Say which column is scored with --gold-column, or with gold_layout.label in suite.toml."
            replace(question, remedy=remedy).doubt(f"{chosen.words}, which equals the gold", one.words, log)
            return
