"""Building BENCHić's gold."""

from collections.abc import Iterator
from functools import partial
from itertools import compress

import numpy as np

from scorer.read import conllu, reader, writing
from scorer.read.layout import Layout
from scorer.suites.builtin.recipe import Job, KeysByTask, Recipe
from scorer.suites.parts import SPLITS

_SENTIMENT = ("Negative", "M_Negative", "N_Neutral", "P_Neutral", "M_Positive", "Positive")
_COPA_TEXTS = ("premise", "question", "choice1", "choice2")
_COPA_HANDLES = {"hr": 1404, "sr": 1708, "sr-lat": 1708, "sl": 1380, "mk": 1687}  # at CLARIN.SI


def _entities(task: str, job: Job) -> KeysByTask:
    """Write the tokens and tags. Multiword range rows stay as `O`, since the published scores count them."""
    table = conllu.read(job.document().text)
    columns = {name: table.texts(index) for index, name in enumerate(table.names or ())}
    job.write(task, writing.conll(columns["form"], columns["ner"], table.sentence_starts))
    return {task: {"multiword": tuple(row + 1 for row in table.ranges)}}


def _hr500k(job: Job) -> KeysByTask:
    """Build hr500k, whose sentences come in documents that are resampled whole."""
    text = job.document().text
    table = conllu.read(text)
    newdoc_lines = [number for number, line in enumerate(text.split("\n"), 1) if line.startswith("# newdoc")]
    documents = np.unique(np.searchsorted(table.lines[table.sentence_starts], newdoc_lines)) + 1
    return {"hr500k": _entities("hr500k", job)["hr500k"] | {"documents": tuple(documents.tolist())}}


def _setimes(job: Job) -> KeysByTask:
    """Build SETimes. Its source has the typo `O:` once, which the published scores read as `O`."""
    table = reader.tokens_of(job.document(), Layout(separator="\t", sentence=1))
    tokens = table.texts(1)
    tags = table.texts(2)
    job.write(
        "setimes-sr", writing.conll(tokens, [tag.removesuffix(":") for tag in tags], table.sentence_starts)
    )
    return {}


def _parlasent(job: Job) -> KeysByTask:
    """Build ParlaSent. The gold has six levels, where the source's `label` column has three.

    Train and dev come from one file, whose ids repeat, so their rows get new numbers.
    """
    source = job.columns()
    if job.split == "test":
        ids = source["sentence_id"]
        levels = source["annotator1"]
    else:
        in_split = [(part == "dev") == (job.split == "dev") for part in source["split"]]
        source = {name: list(compress(cells, in_split)) for name, cells in source.items()}
        ids = list(map(str, range(1, sum(in_split) + 1)))
        levels = source["reconciliation"]
    labels = map(_SENTIMENT.index, levels)
    table = {"id": ids, "label": labels, "slice": source["country"], "sentence": source["sentence"]}
    job.write("parlasent-bcs", writing.tsv(table))
    return {}


def _copa(task: str, job: Job) -> KeysByTask:
    source = job.columns(needed=("idx", "label", *_COPA_TEXTS))
    table = {"id": source["idx"]} | {name: source[name] for name in ("label", *_COPA_TEXTS)}
    job.write(task, writing.tsv(table))
    return {}


def _recipes(split: str) -> Iterator[Recipe]:
    recipe = partial(Recipe, split=split)
    yield recipe(("hr500k",), _hr500k, (f"hr500k-{split}.conllu",))
    yield recipe(("setimes-sr",), _setimes, (f"set.sr.plus-{split}.ner",))
    for language in ("hr", "sr"):
        task = f"reldi-{language}"
        yield recipe((task,), partial(_entities, task), (f"reldi-normtagner-{language}-{split}.conllu",))
    yield recipe(
        ("parlasent-bcs",), _parlasent, (f"ParlaSent_BCS{'_test' if split == 'test' else ''}.jsonl",)
    )
    for language, handle in _COPA_HANDLES.items():
        task = f"copa-{language}"
        if split == "test":
            yield recipe((task,), partial(_copa, task), (f"test-{language}.jsonl",))
        else:
            where = f"Its JSON Lines file is at hdl.handle.net/11356/{handle}."
            yield recipe((task,), partial(_copa, task), supplied=f"{task}-{split}", how_to_get=where)


RECIPES = [recipe for split in SPLITS for recipe in _recipes(split)]
