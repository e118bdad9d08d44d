"""How CPU time grows with a simulated task's classes, slices, documents and text length.

Each job is made ten times larger. The items grow with the classes and slices, five to each.
The start of the process is measured apart and taken off, so that it
hides no growth. The exit status is 1 if a time grows more than twice as fast as its job.
"""

import random
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import forms
from process import SCORER, measure

ITEMS_EACH, FACTOR, NOISE, ROUNDS = 5, 10, 2, 2
Job = Callable[[Path, int], list[object]]  # writes one of this size, and gives the command's arguments


def _write(folder: Path, header: str, gold: list[str], predicted: list[str], keys: str = "") -> list[object]:
    (folder / "gold").mkdir()
    suite = (
        'format = 2\nname = "own"\n[tasks.t]\nkind = "classification"\ngold = "t.tsv"\nmetric = "macro_f1"\n'
    )
    (folder / "gold/suite.toml").write_text(suite + keys)
    for name, titles, rows in (("gold/t.tsv", header, gold), ("t.tsv", "prediction", predicted)):
        (folder / name).write_text(
            f"id\t{titles}\n" + "".join(f"i{n}\t{row}\n" for n, row in enumerate(rows))
        )
    return [folder / "t.tsv", "--gold", folder / "gold", "--details", "--format", "json"]


def _classes(count: int, size: int) -> tuple[list[int], list[int]]:
    """The gold, and a run that is right on four items of five."""
    rng = random.Random(0)
    gold = rng.sample([n % count for n in range(size)], size)
    return gold, [label if rng.random() < 0.8 else rng.randrange(count) for label in gold]


def slices(folder: Path, count: int) -> list[object]:
    gold, run = _classes(3, count * ITEMS_EACH)
    rows = [f"c{label}\ts{n % count}" for n, label in enumerate(gold)]
    return _write(folder, "label\tslice", rows, [f"c{label}" for label in run])


def numbered(folder: Path, count: int) -> list[object]:
    gold, run = _classes(count, count * ITEMS_EACH)
    keys = f"numbered = true\nlabels = {[f'c{label}' for label in range(count)]}\n"
    return _write(folder, "label", [f"c{label}" for label in gold], list(map(str, run)), keys)


def numeric(folder: Path, count: int) -> list[object]:
    gold, run = _classes(count, count * ITEMS_EACH)
    return _write(folder, "label", list(map(str, gold)), [f"LABEL_{label}" for label in run])


def checked(folder: Path, count: int) -> list[object]:
    """One class is common, so that all the others are rare."""
    gold, _ = _classes(count, count * ITEMS_EACH)
    _write(folder, "label", [f"c{label}" for label in [*gold, 0]], [])
    return ["gold", "check", "--gold", folder / "gold"]


JOBS: dict[str, tuple[Job, int]] = {
    "slices": (slices, 800),
    "numbered classes": (numbered, 2_000),
    "numeric classes": (numeric, 2_000),
    "classes, `gold check`": (checked, 2_000),
    "labels in a hierarchy": (forms.hierarchy, 1_000),
    "sets of triples": (forms.triples, 10_000),
    "TREC queries": (forms.trec, 100),
    "documents with a row for each span": (forms.span_rows, 500),
    "BRAT documents": (forms.brat_documents, 300),
    "words in each of 20 BRAT documents": (forms.brat_words, 3_000),
    "words in each of 1,000 answers": (forms.answer_words, 200),
}


def _seconds(job: Job, count: int) -> float:
    with TemporaryDirectory() as folder:
        arguments = job(Path(folder), count)
        rounds = [measure(SCORER, *arguments) for _ in range(ROUNDS)]
    if rounds[0].status:
        sys.exit(rounds[0].output)
    return min(found.cpu_seconds for found in rounds)


def main() -> None:
    print("| job | CPU seconds | growth | growth without the start |\n| --- | --- | --: | --: |")
    ratios = []
    for title, (job, count) in JOBS.items():
        start, small, large = (_seconds(job, size) for size in (3, count, count * FACTOR))
        ratios.append((large - start) / max(small - start, start / 10))
        cells = f"{small:.2f} to {large:.2f} | {large / small:.1f}× | {ratios[-1]:.1f}×"
        print(f"| {count:,} to {count * FACTOR:,} {title} | {cells} |", flush=True)
    sys.exit(max(ratios) > NOISE * FACTOR)


if __name__ == "__main__":
    main()
