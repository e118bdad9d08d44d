"""Retrieval, scored against TREC qrels. An item is a query, whose value maps documents to numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import chain, repeat
from typing import Any, Self, cast

import numpy as np

from scorer.align.base import Aligned, Alignment, Expected, GoldFile
from scorer.align.items import Items
from scorer.base.arrays import LABEL, Array, Flags, Floats, Ints, Values
from scorer.base.problems import Log, Refusal, quoted
from scorer.base.toml_keys import key, one_of
from scorer.fields.base import Field, Spelling
from scorer.formats import trec
from scorer.kinds.base import Gold, Kind, Pair, Task
from scorer.metrics import ranking
from scorer.metrics.base import Metric
from scorer.metrics.ranking import Ranked
from scorer.read.cells import Cell, Cells, Record
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.table import Table

Numbers = dict[str, float]  # each document's relevance grade or score, from the highest down


def _best_first(numbers: Numbers) -> Numbers:
    """Return the documents in trec_eval's order: by their scores in single precision, and then by id."""
    with np.errstate(over="ignore"):
        rounded = np.fromiter(numbers.values(), float, len(numbers)).astype(np.float32).tolist()
    return {
        document: numbers[document]
        for _, document in sorted(zip(rounded, numbers, strict=True), reverse=True)
    }


class DocumentsField(Field):
    def accepts(self, cell: Cell) -> bool:
        return isinstance(cell, Record)

    def read(self, cells: Cells, lines: Ints, log: Log) -> Array:
        return np.fromiter(map(_best_first, cast(list[Numbers], cells)), object, len(cells))

    def placeholders(self, chance: Floats) -> list[str]:
        return [f"document{int(number * 1000)}" for number in chance.tolist()]

    @property
    def help(self) -> str:
        return "Documents are ranked by their scores, the highest first."


class Queries(Alignment):
    item = "query"
    suffix = ".txt"
    file_help = "a TREC run, with a line `QUERY Q0 DOCUMENT RANK SCORE NAME` for each retrieved document."
    has_a_fixed_form = True
    form = "value"

    def read_gold(self, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        layout = Layout(format=trec.NAME)
        if blind:
            keys = document.text.split()
            return GoldFile(Items(keys=keys, lines=np.arange(len(keys)) + 1), {}, layout)
        queries = trec.qrels(document)
        items = Items(keys=list(queries), lines=np.array([query.line for query in queries.values()]))
        return GoldFile(items, {LABEL: [Record(query.numbers) for query in queries.values()]}, layout)

    def table(self, document: Document, layout: Layout) -> Table:
        """Return a row for each query of a run."""
        if trec.NAME not in document.tables:
            queries = trec.run(document)
            lines = np.array([query.line for query in queries.values()])
            columns: list[Cells] = [list(queries), [Record(query.numbers) for query in queries.values()]]
            document.tables[trec.NAME] = Table(columns, lines, ["id", "documents"])
        return document.tables[trec.NAME]

    def align(self, document: Document, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
        gold = expected.items
        table = self.table(document, layout)
        row_of = {query: row for row, query in enumerate(table.texts(0))}
        prefix = f"{gold.part_of[1]}-" if gold.part_of else ""
        rows = [row_of.get(query, row_of.get(query.removeprefix(prefix), -1)) for query in gold.keys]
        absent = rows.count(-1)
        if absent == len(gold):
            message = f"The test set has none of these queries. Its first query is {quoted(gold.keys[0])}."
            raise Refusal("unknown-id", message, table.line(0))
        if surplus := len(table) - len(gold) + absent:
            log.add("adapted", f"The test set lacks {surplus:,} of the run's queries, which were skipped.")
        if absent:
            log.add("absent-items", f"The run lacks {absent:,} of the {len(gold):,} queries, which score 0.")
        cells = [*table.columns[1], Record()]  # an absent query has the row -1, and so gets no documents
        lines = np.append(table.lines, 0)[rows]
        values = expected.label.read([cells[row] for row in rows], lines, log)
        return Aligned(Values({LABEL: values}), lines, Layout(format=trec.NAME))

    def write_inputs(self, items: Items) -> str:
        return "".join(f"{query}\n" for query in items.keys)

    def write_run(self, items: Items, predictions: Mapping[str, list[str]], layout: Layout) -> str:
        rows = zip(items.keys, predictions[LABEL], strict=True)
        return "".join(f"{query} Q0 {document} 1 1.0 template\n" for query, document in rows)


class RetrievalPair(Pair):
    baseline_name = "retrieving nothing"

    @cached_property
    def ranked(self) -> Ranked:
        """Each query's retrieved documents in trec_eval's order, followed by the relevant ones it missed."""
        gains: list[float] = []
        scores: list[float] = []
        sizes = []
        for grades, retrieved in zip(self.gold.truth, self.predicted, strict=True):
            # If no relevant document was missed, one with gain 0 is added, so that no query is empty.
            missed = [grade for name, grade in grades.items() if grade > 0 and name not in retrieved] or [0]
            gains += chain(map(grades.get, retrieved, repeat(0)), missed)
            scores += chain(retrieved.values(), repeat(-np.inf, len(missed)))
            sizes.append(len(retrieved) + len(missed))
        query = np.repeat(np.arange(len(sizes)), sizes)
        score = np.array(scores)
        return Ranked(
            query, np.array(gains, float).clip(min=0), score, self.unit_of[query], True, score > -np.inf
        )

    def wrong(self) -> Flags:
        """Return the queries in which a relevant document is missed, or ranked below an irrelevant one."""
        wrong: Flags = _METRICS["map"].of_each_query(self.ranked) < self.perfect.has_relevant_documents
        return wrong

    @cached_property
    def has_relevant_documents(self) -> Flags:
        return np.array([max(grades.values()) > 0 for grades in self.gold.truth])

    def outcomes(self, metric: Metric[Self]) -> Array:
        return _METRICS["ndcg"].of_each_query(self.ranked)

    def baseline(self) -> Values:
        return Values({LABEL: np.full(len(self.gold), {}, object)})


@dataclass(frozen=True, kw_only=True)
class _TrecRanking(ranking.Ranking):
    needs_only_an_order: bool = False
    ties: str = key(one_of("trec", "average"), "trec")

    def best_first(self, ranked: Ranked) -> tuple[Ints, Floats]:
        if self.ties == "average":
            return super().best_first(ranked)
        order = np.arange(len(ranked.query))
        return order, order.astype(float)

    def outcomes(self, pair: ranking.WithRanks) -> Floats:
        return self.of_each_query(pair.ranked).round(12)


_METRICS = ranking.catalogue(needs_scores=False, of_class=_TrecRanking)


class Retrieval(Kind[RetrievalPair]):
    name = "regression"
    alignment = Queries()

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        return {LABEL: DocumentsField()}

    def metrics(self) -> Mapping[str, Metric[RetrievalPair]]:
        return _METRICS

    def usual_metrics(self) -> Sequence[str]:
        return "map", "ndcg", "mrr"

    def pair(self, gold: Gold, run: Values) -> RetrievalPair:
        return RetrievalPair(gold, run)

    def digest(self, run: Values) -> str:
        return sha256("\n".join(map(" ".join, run[LABEL])).encode()).hexdigest()

    def faults(self, task: Task) -> list[str]:
        allowed = Layout(), Layout(format=trec.NAME)
        has_other_keys = task.gold_layout not in allowed or task.run_layout not in allowed
        if has_other_keys or task.label_map or task.unlabelled or task.inputs or task.column:
            return ["A task with TREC files takes no layout key but 'format', and no label or column keys."]
        return []

    def exported(self, gold: Gold, shown: list[str]) -> dict[str, list[Any]]:
        if gold.values is None:
            return {"query": gold.keys}
        by_query = zip(gold.keys, gold.truth, strict=True)
        rows = [(query, *judgement) for query, grades in by_query for judgement in grades.items()]
        return dict(zip(("query", "document", LABEL), map(list, zip(*rows, strict=True)), strict=True))
