"""Building BENCHić's gold."""

from functools import partial

import numpy as np

from scorer.columns import conllu, reader, writing
from scorer.columns.layout import Layout
from scorer.suites.builtin.recipe import Found, Job, Recipe

_SENTIMENT = ("Negative", "M_Negative", "N_Neutral", "P_Neutral", "M_Positive", "Positive")


def _entities(task: str, job: Job) -> Found:
    """Multiword range rows stay, as `O` tokens: the published scores count them."""
    sheet = conllu.read(job.document().text)
    columns = dict(zip(sheet.names or (), sheet.columns, strict=True))
    job.write(task, writing.conll(columns["form"], columns["ner"], sheet.sentence_starts))
    return {task: {"multiword": tuple(row + 1 for row in sheet.ranges)}}


def _hr500k(job: Job) -> Found:
    """Its sentences come in documents, which are resampled whole."""
    text = job.document().text
    sheet, opening = (
        conllu.read(text),
        [n for n, line in enumerate(text.split("\n"), 1) if line.startswith("# newdoc")],
    )
    documents = np.unique(np.searchsorted(sheet.lines[sheet.sentence_starts], opening)) + 1
    return {"hr500k": _entities("hr500k", job)["hr500k"] | {"documents": tuple(documents.tolist())}}


def _setimes(job: Job) -> Found:
    """The source has the typo `O:` once. The published scores match when it is read as `O`."""
    sheet = reader.read(job.document(), Layout(separator="\t", sentence=1), "token").sheet
    _, tokens, tags = sheet.columns
    job.write(
        "setimes-sr", writing.conll(tokens, [tag.removesuffix(":") for tag in tags], sheet.sentence_starts)
    )
    return {}


def _parlasent(job: Job) -> Found:
    """The gold is `annotator1`, with its six levels, and not `label`, which has three."""
    source = job.columns()
    labels = map(_SENTIMENT.index, source["annotator1"])
    table = {
        "id": source["sentence_id"],
        "label": labels,
        "slice": source["country"],
        "sentence": source["sentence"],
    }
    job.write("parlasent-bcs", writing.tsv(table))
    return {}


def _copa(task: str, job: Job) -> Found:
    source = job.columns()
    kept = ("label", "premise", "question", "choice1", "choice2")
    job.write(task, writing.tsv({"id": source["idx"]} | {name: source[name] for name in kept}))
    return {}


RECIPES = [
    Recipe(("hr500k",), _hr500k, ("hr500k-test.conllu",)),
    Recipe(("reldi-hr",), partial(_entities, "reldi-hr"), ("reldi-normtagner-hr-test.conllu",)),
    Recipe(("setimes-sr",), _setimes, ("set.sr.plus-test.ner",)),
    Recipe(("reldi-sr",), partial(_entities, "reldi-sr"), ("reldi-normtagner-sr-test.conllu",)),
    Recipe(("parlasent-bcs",), _parlasent, ("ParlaSent_BCS_test.jsonl",)),
    *(
        Recipe((f"copa-{language}",), partial(_copa, f"copa-{language}"), (f"test-{language}.jsonl",))
        for language in ("hr", "sr", "sr-lat", "sl", "mk")
    ),
]
