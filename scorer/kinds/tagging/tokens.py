"""The alignment of the kinds whose items are the gold's own tokens."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from scorer.align import tokens
from scorer.align.expected import Aligned, Expected
from scorer.align.items import Items
from scorer.base.arrays import LABEL, Array
from scorer.base.choosing import Question, setting
from scorer.base.problems import Log, Refusal
from scorer.formats import template
from scorer.guess import gold_tokens, run_tokens
from scorer.guess.clues import NO_TAG, GoldClues
from scorer.kinds import clusters
from scorer.kinds.base import Alignment, GoldFile
from scorer.kinds.rows import slices_of
from scorer.kinds.tagging import from_spans
from scorer.kinds.task import Task
from scorer.read import reader, writing
from scorer.read.document import Document
from scorer.read.layout import DOCUMENT, LINE, Layout
from scorer.read.reader import Columns
from scorer.read.table import Table

_AROUND = 12  # tokens that an excerpt has on each side


@dataclass(frozen=True)
class Tokens(Alignment):
    item = "token"
    suffix = ".conll"
    file_help = "a line for each token with the token, a tab and its tag, and a blank line between sentences."

    keeps_ranges: bool  # CoNLL-U range rows are tokens
    multiword: tuple[int, ...]  # the tokens, from 1, that are such rows
    documents: tuple[int, ...]  # the sentences, from 1, that open a document

    def read_gold(self, document: Document, task: Task, clues: GoldClues, log: Log) -> GoldFile:
        told = replace(task.gold_layout, multiword=self.keeps_ranges)
        layout = gold_tokens.propose(document, told, clues, log)
        columns = reader.read(document, layout, "token")
        table = columns.table
        reader.doubt_letter_case(document, layout, "token", log)
        if table.ranges_left_out:
            ranges = f"{table.ranges_left_out:,} multiword range rows (such as 7-8)"
            log.add("assumed", f"The gold's {ranges} are not tokens.")
        if (last := max(self.multiword, default=0)) > len(table):
            log.add("broken-gold", f"'multiword' names token {last:,}, but there are {len(table):,}.")
        cells = columns.cells()
        is_conllu_plus = document.text.startswith("# global.columns")
        is_explained = "_" in (*task.unlabelled, *task.label_map)
        if is_conllu_plus and "_" in cells.get(LABEL, ()) and not is_explained:
            remedy = setting("""'label_map={ _ = "O" }'""", """'unlabelled=["_"]'""")
            Question("the gold's '_'", remedy).doubt("no entity", "a token that is not annotated", log)
            cells[LABEL] = ["O" if tag == "_" else tag for tag in cells[LABEL]]
        items = Items(
            keys=columns.texts(columns.text) or [""] * len(table),
            lines=table.lines,
            starts=table.sentence_starts,
            slices=slices_of(columns.texts(reader.told_place(layout.slice, table)) or []),
            clusters=self._clusters(document, columns),
            has_keys=columns.text is not None,
            label_name=columns.label_name,
            multiword=self.multiword,
            ranges_left_out=table.ranges_left_out,
        )
        return GoldFile(items, cells, layout)

    def _clusters(self, document: Document, columns: Columns) -> Array | None:
        table = columns.table
        cluster = columns.layout.cluster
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

    def first_look(self, document: Document, told: Layout, expected: Expected) -> Table:
        told = replace(told, multiword=self.keeps_ranges)
        return reader.table_of(document, run_tokens.shape(document, told, expected, Log()), "token")

    def align(self, document: Document, told: Layout, expected: Expected, log: Log) -> Aligned | None:
        gold = expected.items
        if told.written() == Layout() and (columns := template.of_tokens(document, gold.keys, gold.lengths)):
            return tokens.align(columns, expected, log)
        if (tagged := from_spans.as_tags(document, told, expected, log)) is not document:
            document = tagged
            told = Layout()
        layout = run_tokens.propose(document, replace(told, multiword=self.keeps_ranges), expected, log)
        reader.doubt_letter_case(document, layout, "token", log)
        run = tokens.align(reader.read(document, layout, "token"), expected, log)
        if run and run.by_position and told.id is None:
            log.assumptions.add("row order")
        return run and replace(run, assumptions=frozenset(log.assumptions))

    def place(self, items: Items, item: int) -> tuple[str, str]:
        return token_in_context(items, item)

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


def around(items: Items, first: int, last: int) -> tuple[int, int, range]:
    """Return the number of these tokens' sentence, its first token, and the tokens to show."""
    sentence = int(items.unit_of[first])
    start = int(items.unit_starts[sentence])
    end = start + int(items.lengths[sentence])
    return sentence + 1, start, range(max(first - _AROUND, start), min(last + 1 + _AROUND, end))


def token_in_context(items: Items, item: int) -> tuple[str, str]:
    """Return what to call a token, and its sentence with the token marked."""
    sentence, start, near = around(items, item, item)
    text = " ".join(f"⟦{items.keys[at]}⟧" if at == item else items.keys[at] for at in near)
    return f"sentence {sentence}, token {item - start + 1}", text if items.has_keys else ""
