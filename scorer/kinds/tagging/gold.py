"""Reading a tagging task's gold: its tokens, its tags and their scheme."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from scorer.align.items import Items
from scorer.align.values import whole_number
from scorer.arrays import Ints
from scorer.columns import reader
from scorer.columns.document import Document
from scorer.columns.layout import DOCUMENT
from scorer.columns.reader import Columns
from scorer.columns.roles import name_words
from scorer.guess import gold_tokens
from scorer.guess.clues import GoldClues
from scorer.kinds import gold_labels
from scorer.kinds.base import GoldFile
from scorer.kinds.rows import clusters_of
from scorer.kinds.tagging import tagset
from scorer.kinds.task import Task
from scorer.problems import Log, Refusal, quoted
from scorer.readings import Question, setting

_NEW_DOCUMENT = re.compile(r"-DOCSTART-|#\s*(newdoc\b|begin document|[\w:.-]*doc(ument)?[_ -]?id\s*=)")
_TWO_TAGS = re.compile(r"[,|;/ ][BIESLU]-")


def file_of(
    document: Document,
    task: Task,
    clues: GoldClues,
    multiword: tuple[int, ...],
    documents: tuple[int, ...],
    log: Log,
) -> GoldFile:
    layout = gold_tokens.propose(document, task.gold_layout, clues, log)
    columns = reader.read(document, layout, "token")
    sheet, tags, tokens = columns.sheet, columns.labels, columns.cells(columns.text)
    if sheet.ranges_left_out:
        log.add(
            "assumed",
            f"The gold's {sheet.ranges_left_out:,} multiword range rows (such as 7-8) are not tokens.",
        )
    if max(multiword, default=0) > len(sheet):
        log.add("broken-gold", f"'multiword' names token {max(multiword):,}, but there are {len(sheet):,}.")
    if (
        document.text.startswith("# global.columns")
        and "_" in tags
        and "_" not in (*task.unlabelled, *task.label_map)
    ):
        remedy = setting("""'label_map={ _ = "O" }'""", """'unlabelled=["_"]'""")
        Question("the gold's '_'", remedy).doubt("no entity", "a token that is not annotated", log)
        tags = ["O" if tag == "_" else tag for tag in tags]
    items = Items(
        keys=list(tokens or [""] * len(sheet)),
        lines=sheet.lines,
        starts=sheet.sentence_starts,
        clusters=_clusters(document, columns, documents),
        has_keys=tokens is not None,
        label_name=columns.name(columns.label),
        multiword=multiword,
        ranges_left_out=sheet.ranges_left_out,
    )
    return GoldFile(items, list(tags), layout)


def _clusters(document: Document, columns: Columns, documents: tuple[int, ...]) -> Ints | None:
    """`documents` are the sentences, from 1, that open one."""
    sheet, cluster = columns.sheet, columns.layout.cluster
    if cluster is None and documents:
        if max(documents) > len(sheet.sentence_starts):
            raise Refusal(
                "broken-gold", f"'documents' names sentence {max(documents):,}, which the gold does not have."
            )
        return np.searchsorted(sheet.sentence_starts[np.sort(documents) - 1], np.arange(len(sheet)), "right")
    if cluster != DOCUMENT or sheet.named(DOCUMENT) is not None:
        return clusters_of(columns)
    opening = [
        number for number, line in enumerate(document.text.split("\n"), 1) if _NEW_DOCUMENT.match(line)
    ]
    if not opening:
        raise Refusal(
            "broken-gold", "The gold marks no documents, by -DOCSTART-, `# newdoc` or `# document_id = `."
        )
    return np.searchsorted(opening, sheet.lines)


def labels_in(task: Task, items: Items, cells: Sequence[str], log: Log) -> tuple[str, ...]:
    """For a task that lists none."""
    distinct = [cell.strip() for cell in dict.fromkeys(cells)]
    of_entities = tagset.are_mostly_entity_tags(distinct)
    mapped = {tag for tag in tagset.strays(distinct) if of_entities and tag in task.label_map}
    if mapped:
        cells = [task.label_map[cell.strip()] if cell.strip() in mapped else cell for cell in cells]
    named_for_entities = task.metric.of_entities or {"ner", "ne"} & set(name_words(items.label_name or ""))
    if named_for_entities and all(whole_number(tag) is not None for tag in distinct) and not task.format_1:
        message = (
            "The tags are numbers, and entities need their names. Put labels.txt beside a lone gold file, "
        )
        raise Refusal(
            "unknown-label",
            f"{message}or list `labels` in order with `numbered = true`.",
            int(items.lines[0]),
        )
    for tag in [tag for tag in distinct if of_entities and _TWO_TAGS.search(tag)][:3]:
        question = Question(f"the gold's {quoted(tag)}", setting("'labels=[…]' and label_map"))
        question.doubt("one tag with an odd type", "several tags", log)
    # A part of speech may well be a dash or a question mark.
    return gold_labels.found_in(cells, log, marks=of_entities)
