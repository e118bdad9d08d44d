"""A task's breakdown: the tables and the mistakes that fit its kind and its official metric."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from scorer.explain import of_parses, plotted, points, tables
from scorer.explain.breakdown import SMALLEST_SHOWN, Breakdown, LabelScore
from scorer.explain.mistakes import Mistakes
from scorer.explain.of_entities import EntityMistakes, SpanMistakes, TagMistakes
from scorer.explain.of_labels import (
    ClassMistakes,
    FormMistakes,
    MemberMistakes,
    OverlapMistakes,
    ScoreMistakes,
    SetMistakes,
)
from scorer.explain.of_parses import ParseMistakes
from scorer.explain.of_values import AnswerMistakes, NumberMistakes, QueryMistakes
from scorer.fields.labels import NO_ANSWER
from scorer.fields.scores import SCALE_IS_UNKNOWN
from scorer.kinds.base import Pair
from scorer.kinds.class_pair import ClassPair
from scorer.kinds.entity_pair import EntityPair
from scorer.kinds.multilabel import SetPair
from scorer.kinds.open_labels import OpenTokenPair
from scorer.kinds.open_sets import OpenSetPair
from scorer.kinds.parsing.pair import ParsePair
from scorer.kinds.regression import NumberPair
from scorer.kinds.scored import ScoredPair
from scorer.kinds.span_pair import SpanPair
from scorer.kinds.tagging.pair import TagPair
from scorer.kinds.text import AnswerPair
from scorer.metrics.entities import OverEntities
from scorer.metrics.hierarchy import Hierarchical
from scorer.metrics.overlap import Overlap
from scorer.metrics.ranking import Ranking
from scorer.metrics.scores import OfScores

_DIGITS = 12  # costs that agree to this many decimals count as equal
_MISTAKES: dict[type[Pair], type[Mistakes[Any]]] = {  # a subclass must come before its base class
    TagPair: TagMistakes,
    OpenTokenPair: FormMistakes,
    ClassPair: ClassMistakes,
    SetPair: SetMistakes,
    OpenSetPair: MemberMistakes,
    SpanPair: SpanMistakes,
    NumberPair: NumberMistakes,
    AnswerPair: AnswerMistakes,
    ParsePair: ParseMistakes,
    Pair: Mistakes,
}


def _is_a_ranking(pair: Pair) -> bool:
    return isinstance(pair.gold.task.metric.simple_parts[0], Ranking)


def mistakes_of(pair: Pair) -> Mistakes[Any]:
    """Return the run's wrong labels, entities, answers or queries."""
    if _is_a_ranking(pair):
        return QueryMistakes(pair)
    if isinstance(pair, TagPair) and pair.has_entities:
        return EntityMistakes(pair)
    return next(mistakes for kind, mistakes in _MISTAKES.items() if isinstance(pair, kind))(pair)


def _mistakes_for_examples(pair: Pair) -> Mistakes[Any]:
    """Return the mistakes from which the examples are taken, which are those that the metric counts."""
    metric = pair.gold.task.metric.simple_parts[0]
    if isinstance(pair, ScoredPair) and isinstance(metric, OfScores):
        return ScoreMistakes(pair)
    if isinstance(metric, Overlap):
        return OverlapMistakes(mistakes_of(pair), metric)
    if isinstance(pair, TagPair) and not metric.of_entities:
        return TagMistakes(pair)
    return mistakes_of(pair)


def breakdown(pairs: Sequence[Pair], reveal: bool) -> Breakdown:
    """Return the runs' breakdown. With `reveal`, it includes parts that reveal single gold labels."""
    whole = _with_points(tables_of(pairs, reveal), pairs, reveal)
    if isinstance(pairs[0], ParsePair):
        whole = _with_features(whole, pairs)
    if not reveal:
        return _without_rare_labels(whole)
    mistakes = _mistakes_for_examples(pairs[0])
    return replace(whole, examples=mistakes.examples(whole.costs), examples_order=mistakes.order)


def tables_of(pairs: Sequence[Any], reveal: bool) -> Breakdown:
    """Return the tables and plots, without the points lost, a parse's features and the examples."""
    first = pairs[0]
    if _is_a_ranking(first):
        return Breakdown()
    if isinstance(first, NumberPair):
        return plotted.against_the_gold(pairs, reveal)
    if isinstance(first, ParsePair):
        return Breakdown(
            labels=tables.mean_scores(list(map(of_parses.label_scores, pairs))),
            label_noun=of_parses.NOUNS[of_parses.aspect_of(first.word_metric)],
        )
    if isinstance(first, ScoredPair) and all(pair.has_scores for pair in pairs):
        return _of_scores(pairs, reveal)
    whole = _of_labels(pairs, reveal)
    if isinstance(first, EntityPair) and first.has_entities:
        return _with_entities(whole, pairs, reveal)
    return whole


def _of_labels(pairs: Sequence[Any], reveal: bool) -> Breakdown:
    first = pairs[0]
    whole = Breakdown()
    if isinstance(first, ClassPair | SetPair) and not isinstance(first, OpenTokenPair):
        is_hierarchical = isinstance(first.gold.task.metric.simple_parts[0], Hierarchical)
        counts = [pair.counts_with_ancestors if is_hierarchical else pair.classes for pair in pairs]
        whole = Breakdown(tables.mean_scores(list(map(tables.label_scores, counts))))
    if not isinstance(first, ClassPair):
        return whole
    cells = list(map(tables.class_cells, pairs))
    matrix = None if first.gold.task.kind.is_open else tables.matrix(cells, first.names, reveal)
    return replace(whole, confusion=matrix, confusions=tables.confusions(cells, reveal))


def _of_scores(pairs: Sequence[ScoredPair], reveal: bool) -> Breakdown:
    if pairs[0].gold.task.metric.simple_parts[0].needs_soft_labels:
        return Breakdown()  # all tables and plots are about hard labels, which this metric ignores
    curves = plotted.precision_recall(pairs, reveal)
    if any(SCALE_IS_UNKNOWN in pair.run for pair in pairs):
        return Breakdown(precision_recall=curves)
    whole = _of_labels(pairs, reveal)
    return replace(whole, precision_recall=curves, reliability=plotted.reliability(pairs, reveal))


def _with_entities(whole: Breakdown, pairs: Sequence[Any], reveal: bool) -> Breakdown:
    """Add the tables by entity type. Entities match as they do under the official metric."""
    parts = pairs[0].gold.task.metric.simple_parts
    metric = next((part for part in parts if isinstance(part, OverEntities)), None)
    runs = [metric.counts(pair) if metric else pair.entity_counts() for pair in pairs]
    scores = [tables.label_scores(counts, with_predicted=True) for counts in runs if counts]
    cells = list(map(tables.entity_cells, pairs))
    return replace(
        whole,
        entities=tables.mean_scores(scores),
        entity_errors=tables.entity_errors(pairs),
        entity_confusion=tables.matrix(cells, [*pairs[0].types, tables.NO_ENTITY], reveal),
    )


def _with_features(whole: Breakdown, pairs: Sequence[Any]) -> Breakdown:
    """Add the table by morphological feature. It is slow to count, and the quick check does not show it."""
    return replace(whole, features=tables.mean_scores(list(map(of_parses.feature_scores, pairs))))


def _with_points(whole: Breakdown, pairs: Sequence[Pair], reveal: bool) -> Breakdown:
    """Add the points lost, and each label's own score."""
    f1s = _f1_by_label(whole, pairs[0].gold.task.metric.of_entities)
    costs = points.of_runs(pairs)
    if costs is None:
        return replace(whole, label_values=f1s)
    shown = [key for key in costs.lost if reveal or costs.sizes[key] >= SMALLEST_SHOWN]
    shown.sort(key=lambda key: -round(costs.lost[key], _DIGITS))
    return replace(
        whole,
        costs={key: costs.lost[key] for key in shown},
        cost_noun=costs.noun,
        label_measure=costs.measure or "F1",
        label_values=dict(costs.values) or f1s,
    )


def _f1_by_label(whole: Breakdown, of_entities: bool) -> dict[str, float]:
    scores = whole.entities if of_entities or not whole.labels else whole.labels
    return {label: score.f1 for label, score in scores.items()}


def _without_rare_labels(whole: Breakdown) -> Breakdown:
    """Return the breakdown without labels so rare that their scores would reveal single gold labels."""

    def common(scores: dict[str, LabelScore]) -> dict[str, LabelScore]:
        return {name: score for name, score in scores.items() if score.support >= SMALLEST_SHOWN}

    labels = common(whole.labels)
    entities = common(whole.entities)
    shown = {*labels, *entities, *whole.costs, NO_ANSWER}
    confusions = [
        cell for cell in whole.confusions if not whole.labels or {cell.gold, cell.predicted} <= shown
    ]
    return replace(
        whole,
        labels=labels,
        entities=entities,
        features=common(whole.features),
        confusions=confusions,
        entity_errors=whole.entity_errors if entities else {},
        label_values={label: value for label, value in whole.label_values.items() if label in shown},
        withheld=len(whole.labels) + len(whole.entities) - len(labels) - len(entities),
    )
