"""The alignment of the kinds whose items are the gold's own tokens."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from scorer.align import clusters, from_spans, token_order
from scorer.align.base import Aligned, Alignment, Expected, GoldFile
from scorer.align.items import Items, slices_of
from scorer.base.arrays import LABEL, Array, Values
from scorer.base.problems import Log, Refusal
from scorer.read import reader, writing
from scorer.read.document import Document
from scorer.read.layout import DOCUMENT, LINE, Column, Form, Layout
from scorer.read.table import Table

NO_TAG = "_"


@dataclass(frozen=True)
class Tokens(Alignment):
    item = "token"
    suffix = ".conll"
    file_help = "a line for each token with the token, a tab and its tag, and a blank line between sentences."

    keeps_ranges: bool  # CoNLL-U range rows are tokens
    multiword: tuple[int, ...]  # the tokens, from 1, that are such rows
    documents: tuple[int, ...]  # the sentences, from 1, that open a document

    form: Form = "token"

    def table(self, document: Document, layout: Layout) -> Table:
        return reader.tokens_of(document, replace(layout, multiword=self.keeps_ranges))

    def read_gold(self, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        table = self.table(document, layout)
        if table.ranges_left_out:
            ranges = f"{table.ranges_left_out:,} multiword range rows (such as 7-8)"
            log.add("assumed", f"The gold's {ranges} are not tokens.")
        if (last := max(self.multiword, default=0)) > len(table):
            log.add("broken-gold", f"'multiword' names token {last:,}, but there are {len(table):,}.")
        tokens, tags, slices = map(table.single, (layout.text, layout.label, layout.slice))
        items = Items(
            keys=[""] * len(table) if tokens is None else table.texts(tokens),
            lines=table.lines,
            starts=table.sentence_starts,
            slices={} if slices is None else slices_of(table.texts(slices)),
            clusters=self._clusters(document, table, layout.cluster),
            has_keys=tokens is not None,
            label_name=table.header_of(tags),
            multiword=self.multiword,
            ranges_left_out=table.ranges_left_out,
        )
        return GoldFile(items, reader.cells_of(table, layout), replace(layout, multiword=self.keeps_ranges))

    def _clusters(self, document: Document, table: Table, cluster: Column | None) -> Array | None:
        if cluster is None and self.documents:
            if (last := max(self.documents)) > len(table.sentence_starts):
                message = f"'documents' names sentence {last:,}, which the gold does not have."
                raise Refusal("broken-gold", message)
            first_tokens = table.sentence_starts[np.sort(self.documents) - 1]
            return np.searchsorted(first_tokens, np.arange(len(table)), "right")
        if cluster is None:
            named = clusters.in_a_column(table)
            return clusters.by_marks(document, table.lines, cluster) if named is None else named
        if cluster == DOCUMENT and table.named(DOCUMENT) is None:
            return clusters.by_marks(document, table.lines, cluster)
        return clusters.groups(table, cluster, "cluster")

    def align(self, document: Document, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
        if not layout.has_spans:
            return token_order.align(self.table(document, layout), layout, expected, log)
        is_lenient = expected.label.blank is not None
        tags, misfits = from_spans.as_tags(document, layout, expected.items, is_lenient, log)
        run = token_order.align(tags, replace(layout, label=1, text=None), expected, log)
        if run is None or not misfits.any():
            return run
        return replace(run, values=Values(run.values | {from_spans.MISFITS: misfits}))

    def write_inputs(self, items: Items) -> str:
        return writing.conll(_words(items), [NO_TAG] * len(items), items.unit_starts.tolist())

    def write_run(self, items: Items, predictions: Mapping[str, list[str]], layout: Layout) -> str:
        if layout.sentence == LINE:
            lines = list(map(" ".join, items.by_unit(predictions[LABEL])))
            return writing.by_layout(layout.filled(header=bool(layout.names)), {"label": lines}, {})
        usual = {"text": _words(items), LABEL: predictions[LABEL]}
        sentences = list(map(str, items.unit_of.tolist()))
        return writing.by_layout(layout, usual, {"sentence": sentences}, items.unit_starts.tolist())


def _words(items: Items) -> list[str]:
    return items.keys if items.has_keys else [NO_TAG] * len(items)
