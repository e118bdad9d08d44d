"""Named formats, which are the outputs of particular tools. Each module reads a whole file or declines it."""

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

# The readers are tried in this order. Those with the strictest tests for their files come first.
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


def recognised(document: Document, given: Layout, wanted: Wanted) -> tuple[str, Recognised] | None:
    """Return the name of the file's format and the file's items, or None if it is in no named format."""
    if folder := brat.read(document, wanted):
        return brat.NAME, folder
    if not _may_have_a_format(document, given):
        return None
    _refuse_harness(document)
    wanted = replace(wanted, format_is_given=given.format is not None)
    for name in [given.format] if given.format else READERS:
        if content := READERS[name](document, wanted):
            return name, content
    if given.format:
        raise Refusal("unreadable", f"The file is not in the format {given.format} that its layout names.")
    return None


def _may_have_a_format(document: Document, layout: Layout) -> bool:
    """Return whether any of `READERS` should be tried on the file."""
    if layout.format is not None:
        # Under "brat", a single file is read as an ordinary table. TREC files are read by their alignment.
        return layout.format not in (brat.NAME, trec.NAME)
    if layout.fields or layout.start:  # these keys refer to the columns of the raw file
        return False
    # All formats except fastText's consist of records.
    return bool(document.tree) or fasttext.PREFIX in document.text[:1000]


def applied(document: Document, given: Layout, wanted: Wanted, log: Log) -> tuple[Document, Layout]:
    """Convert a file in a named format to plain records and their layout. Other files are left unchanged.

    `given` is the layout that the user or the suite gave.
    """
    in_a_format = recognised(document, given, wanted)
    if in_a_format is None:
        return document, replace(given, format=None) if given.format == brat.NAME else given
    name, content = in_a_format
    if given.format is None:
        log.add(
            "adapted" if wanted.is_run else "assumed",
            f"Read the file in the format {name}.",
            reason="restated",
        )
    keys = content.records[0].keys()
    given = replace(brat.LAYOUT, cluster=given.cluster) if name == brat.NAME else given
    layout = given.filled(format=name, text="text" if "text" in keys else None)
    if content.field and not given.fields:
        layout = layout.filled(**{content.field: content.field})
    return Document("records", tree=Tree(content.records, content.lines)), layout


def _refuse_harness(document: Document) -> None:
    """Refuse a log of lm-evaluation-harness, which holds the gold and free replies but no label."""
    records = records_of(document)
    if records and {"doc_id", "target", "filtered_resps"} <= records[0].keys():
        message = (
            "This is a log of lm-evaluation-harness: 'target' is the gold, and 'filtered_resps' the replies. "
            "Write the label that each reply stands for."
        )
        raise Refusal("ambiguous-columns", message, None, [{"run_layout.label": "filtered_resps"}])
