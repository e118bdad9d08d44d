"""Building the gold of the PeLLE evaluation."""

import re
from collections import Counter
from functools import partial
from pathlib import Path

from scorer.base.problems import ScorerError, quoted
from scorer.read import writing
from scorer.suites.builtin import splits, user_tables
from scorer.suites.builtin.recipe import Job, KeysByTask, Recipe
from scorer.suites.parts import SPLITS

_HATEBR_COLUMNS = ("instagram_comments", "offensive_language", "offensiveness_levels", "hate_speech")
_HATEBR_ROWS = 7000
_HATEBR_SMALLEST_CLASS = 10
# The paper's figures for TCU.
_TCU_DOCUMENTS = 35_414
_TCU_CLASSES = 24
_TCU_ALL_CLASSES = 29


def _assin(name: str, variants: tuple[str, ...], job: Job) -> KeysByTask:
    """Build ASSIN. Both variants number their pairs from 1, so an id begins with the variant."""
    sources = [job.columns(source) for source in range(len(job.sources))]
    joined = {column: [cell for source in sources for cell in source[column]] for column in sources[0]}
    ids = joined["id"]
    slices = {}
    if variants:
        slices["slice"] = [
            variant for variant, source in zip(variants, sources, strict=True) for _ in source["id"]
        ]
        ids = [f"{variant}-{number}" for variant, number in zip(slices["slice"], ids, strict=True)]
    for task in (f"{name}-rte", f"{name}-sts"):
        labels = joined[str(job.tasks[task].column)]
        job.write(
            task, writing.tsv({"id": ids, "label": labels, **slices, "t": joined["t"], "h": joined["h"]})
        )
    return {}


def _hatebr_rows(path: Path) -> list[dict[str, str]]:
    """Return each comment's text and its label for each of the three tasks."""
    rows = []
    for number, (text, *cells) in enumerate(user_tables.rows(path, "", _HATEBR_COLUMNS), 1):
        binary, level, codes = (cell.strip().removesuffix(".0") for cell in cells)
        combination = sorted(re.split(r"[,. ]+", codes))
        valid = all(re.fullmatch(r"-1|\d", code) for code in combination)
        if binary not in ("0", "1") or level not in ("0", "1", "2", "3") or not valid:
            raise ScorerError(
                f"{path}: row {number:,} has {quoted(' | '.join(cells))}. Expected 0 or 1, "
                "a level from 0 to 3, and hate speech codes such as -1 or 5,8."
            )
        rows.append({"text": text, "binary": binary, "level": level, "classes": ",".join(combination)})
    return rows


def _hatebr(job: Job) -> KeysByTask:
    rows = _hatebr_rows(job.sources[0])
    if len(rows) != _HATEBR_ROWS:
        job.remarks.append(f"{job.sources[0]} has {len(rows):,} rows, where HateBR 1.0 has {_HATEBR_ROWS:,}.")
    sizes = Counter(row["classes"] for row in rows)
    rows = [row for row in rows if sizes[row["classes"]] >= _HATEBR_SMALLEST_CLASS]
    for label, stratum in (("binary", "binary"), ("level", "binary"), ("classes", "classes")):
        strata = [row[stratum] for row in rows]
        splits.write(job, f"hatebr-{label}", strata, ((row[label], row["text"]) for row in rows))
    return {"hatebr-classes": {"labels": tuple(sorted({row["classes"] for row in rows}))}}


def _hatebr2(job: Job) -> KeysByTask:
    rows = list(user_tables.rows(job.sources[0], "", ("label_final", "comentario")))
    splits.write(job, "hatebr2-binary", [row[0] for row in rows], rows)
    return {}


def _tcu(job: Job) -> KeysByTask:
    """Build TCU in two passes over the source, so that only its labels are held in memory."""
    source = partial(
        user_tables.rows, job.sources[0], "acordaos", (job.options["tcu_label"], job.options["tcu_text"])
    )

    def cleaned(label: str, text: str) -> str:
        return " ".join(label.split()) if text.strip() else ""

    labels = [cleaned(*row) for row in source()]
    sizes = Counter(filter(None, labels))
    kept = set(sorted(sizes, key=lambda label: (-sizes[label], label))[:_TCU_CLASSES])
    rows = ((cleaned(label, text), text) for label, text in source() if cleaned(label, text) in kept)
    splits.write(job, "tcu", [label for label in labels if label in kept], rows)
    documents = sum(sizes[label] for label in kept)
    job.remarks.append(
        f"tcu: kept {documents:,} of {len(labels):,} documents, "
        f"those with a text and in the {len(kept)} largest of {len(sizes)} classes."
    )
    if len(sizes) != _TCU_ALL_CLASSES or _TCU_DOCUMENTS not in (documents, sizes.total(), len(labels)):
        job.remarks.append(
            f"warning: The paper has {_TCU_DOCUMENTS:,} TCU documents, and keeps {_TCU_CLASSES} of "
            f"{_TCU_ALL_CLASSES} classes. This is other data, so scores cannot be compared with the paper's. "
            "Check --tcu-label and --tcu-text."
        )
    return {"tcu": {"labels": tuple(sorted(kept))}}


RECIPES = [
    *(
        Recipe(
            ("assin-rte", "assin-sts"),
            partial(_assin, "assin", ("ptbr", "ptpt")),
            (f"assin-ptbr-{split}.xml", f"assin-ptpt-{split}.xml"),
            split=split,
        )
        for split in SPLITS
    ),
    *(
        Recipe(
            ("assin2-rte", "assin2-sts"), partial(_assin, "assin2", ()), (f"assin2-{file}.xml",), split=split
        )
        for split, file in {"train": "train-only", "dev": "dev", "test": "test"}.items()
    ),
    Recipe(
        ("hatebr-binary", "hatebr-classes", "hatebr-level"),
        _hatebr,
        supplied="hatebr",
        how_to_get="HateBR 1.0 is given out on request by its author (github.com/franciellevargas/HateBR).",
    ),
    Recipe(
        ("tcu",),
        _tcu,
        supplied="tcu",
        how_to_get="The SQLite file is at kaggle.com/datasets/ferraz/acordaos-tcu; a CSV export works too.",
    ),
    Recipe(("hatebr2-binary",), _hatebr2, ("HateBR.csv",)),
]
