"""Named formats. Each is one tool's output, in a module that recognises a whole file or declines it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from scorer.base.problems import Log, Refusal
from scorer.formats import (
    brat,
    doccano,
    fasttext,
    gliner,
    label_studio,
    pipeline,
    prodigy,
    spacy,
    squad,
    trec,
)
from scorer.formats.base import Recognised, Wanted, records_of
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.records import Tree

# The formats that are the most particular about their files come first.
READERS: dict[str, Callable[[Document, Wanted], Recognised | None]] = {
    "label-studio": label_studio.read,
    "prodigy": prodigy.read,
    "doccano": doccano.read,
    "gliner": gliner.read,
    "squad": squad.read,
    "zero-shot": pipeline.read_zero_shot,
    "pipeline": pipeline.read,
    "spacy": spacy.read,
    "fasttext": fasttext.read,
}


def recognised(document: Document, told: Layout, wanted: Wanted) -> tuple[str, Recognised] | None:
    """Return the file's format and its items. A layout that names a field's column is about the raw file."""
    if folder := brat.read(document, wanted):
        return brat.NAME, folder
    if told.format in (brat.NAME, trec.NAME):
        return None  # a single file is then read as any other, and TREC's by its own alignment
    if told.format is None and (told.fields or told.start):
        return None
    if told.format is None and not document.tree and fasttext.PREFIX not in document.text[:1000]:
        return None  # all other formats are records
    _refuse_harness(document)
    wanted = replace(wanted, is_told=told.format is not None)
    for name in [told.format] if told.format else READERS:
        if content := READERS[name](document, wanted):
            return name, content
    if told.format:
        raise Refusal("unreadable", f"The file is not in the format {told.format} that its layout names.")
    return None


def applied(document: Document, told: Layout, wanted: Wanted, log: Log) -> tuple[Document, Layout]:
    """Return a file in a named format as plain records, with their layout. Any other stays as it is."""
    in_a_format = recognised(document, told, wanted)
    if in_a_format is None:
        return document, replace(told, format=None) if told.format == brat.NAME else told
    name, content = in_a_format
    if told.format is None:
        log.add(
            "adapted" if wanted.is_run else "assumed",
            f"Read the file in the format {name}.",
            reason="restated",
        )
    keys = content.records[0].keys()
    told = replace(brat.LAYOUT, cluster=told.cluster) if name == brat.NAME else told
    layout = told.filled(format=name, text="text" if "text" in keys else None)
    if content.field and not told.fields:
        layout = layout.filled(**{content.field: content.field})
    return Document("records", tree=Tree(content.records, content.lines)), layout


def _refuse_harness(document: Document) -> None:
    """Refuse a log of lm-evaluation-harness, which holds the gold and free replies but no label."""
    if any({"doc_id", "target", "filtered_resps"} <= record.keys() for record in records_of(document)[:1]):
        message = (
            "This is a log of lm-evaluation-harness: 'target' is the gold, and 'filtered_resps' the replies. "
            "Write the label that each reply stands for."
        )
        raise Refusal("ambiguous-columns", message, None, [{"run_layout.label": "filtered_resps"}])
