"""The logs of lm-evaluation-harness, which hold the gold and free replies, but no predicted label."""

from scorer.base.problems import Refusal
from scorer.formats.base import records_of
from scorer.read.document import Document


def refuse(document: Document) -> None:
    if any({"doc_id", "target", "filtered_resps"} <= record.keys() for record in records_of(document)[:1]):
        message = (
            "This is a log of lm-evaluation-harness: 'target' is the gold, and 'filtered_resps' the replies. "
            "Write the label that each reply stands for, or say which column it is with --column."
        )
        raise Refusal("ambiguous-columns", message)
