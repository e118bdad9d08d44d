"""Simulated tasks in further forms. Each function writes one, and gives the command's arguments."""

import json
import random
from pathlib import Path

import tomli_w

WORDS = ["salt", "Oslo", "knee", "čaša", "took", "left", "Ana", "pain"]


def _task(folder: Path, files: dict[str, str], **keys: object) -> list[object]:
    suite = tomli_w.dumps({"format": 2, "name": "own", "tasks": {"t": keys}})
    for name, text in (files | {"gold/suite.toml": suite}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / "run", "--gold", folder / "gold", "--details", "--format", "json"]


def _spans(words: int, rng: random.Random) -> list[tuple[int, int, str]]:
    """Return spans on about a fifth of so many words of four letters."""
    return [(5 * at, 5 * at + 4, rng.choice("AB")) for at in range(words) if at == 0 or rng.random() < 0.2]


def _brat(folder: Path, documents: int, words: int) -> list[object]:
    rng = random.Random(0)
    files = {}
    for number in range(documents):
        text = " ".join(rng.choice(WORDS).ljust(4, "a") for _ in range(words))
        spans = _spans(words, rng)
        lines = [f"T{at}\t{name} {a} {b}\t{text[a:b]}\n" for at, (a, b, name) in enumerate(spans, 1)]
        files[f"gold/t/d{number}.txt"] = text
        files[f"gold/t/d{number}.ann"] = "".join(lines)
        files[f"run/t/d{number}.ann"] = "".join(line for line in lines if rng.random() < 0.8)
    return _task(folder, files, kind="spans", gold="t", metric="entity_micro_f1")


def brat_documents(folder: Path, count: int) -> list[object]:
    return _brat(folder, count, 200)


def brat_words(folder: Path, count: int) -> list[object]:
    return _brat(folder, 20, count)


def span_rows(folder: Path, count: int) -> list[object]:
    rng = random.Random(0)
    gold = [(number, *span) for number in range(count) for span in _spans(100, rng)]
    files = {
        "gold/t.tsv": "".join(f"d{number}\t{start}\t{end}\n" for number, start, end, _ in gold),
        "run/t.tsv": "".join(
            f"d{number}\t{start + rng.randrange(3)}\t{end}\n" for number, start, end, _ in gold
        ),
    }
    layout = {"header": False, "id": 1, "start": 2, "end": 3}
    metric = {"name": "entity_micro_f1", "match": "proportional"}
    return _task(
        folder, files, kind="spans", gold="t.tsv", metric=metric, gold_layout=layout, run_layout=layout
    )


def trec(folder: Path, count: int) -> list[object]:
    """Each query has 1,000 retrieved documents and 60 judged ones."""
    rng = random.Random(0)
    qrels = []
    run = []
    for query in range(count):
        documents = rng.sample(range(8_000_000), 1050)
        qrels += [f"{query} 0 D{one} {rng.choice([0, 0, 1, 2])}\n" for one in rng.sample(documents, 60)]
        run += [
            f"{query} Q0 D{one} {at} {30 - at / 50:.4f} r\n" for at, one in enumerate(documents[:1000], 1)
        ]
    files = {"gold/t.txt": "".join(qrels), "run/t.txt": "".join(run)}
    return _task(folder, files, kind="regression", gold="t.txt", metric="map")


def _sets(gold: list[list[object]], rng: random.Random) -> dict[str, str]:
    run = [own if rng.random() < 0.8 else rng.choice(gold) for own in gold]
    sides = {"gold/t.jsonl": gold, "run/t.jsonl": run}
    return {
        name: "".join(json.dumps({"id": f"i{at}", "label": own}) + "\n" for at, own in enumerate(sets))
        for name, sets in sides.items()
    }


def triples(folder: Path, count: int) -> list[object]:
    rng = random.Random(0)
    gold = [[[rng.choice(WORDS), rng.randrange(count), "good"] for _ in range(2)] for _ in range(count)]
    return _task(folder, _sets(gold, rng), kind="multilabel", gold="t.jsonl", metric="micro_f1", labels="any")


def hierarchy(folder: Path, count: int) -> list[object]:
    """There are five items for each label, and each parent has three children."""
    rng = random.Random(0)
    gold = [[f"c{label}" for label in rng.sample(range(count), 2)] for _ in range(5 * count)]
    parents = {f"c{label}": [f"c{(label - 1) // 3}"] for label in range(1, count)}
    files = _sets(gold, rng)
    return _task(folder, files, kind="multilabel", gold="t.jsonl", metric="hierarchical_f1", parents=parents)


def answer_words(folder: Path, count: int) -> list[object]:
    rng = random.Random(0)
    sides = {"gold/t.tsv": "id\tlabel\n", "run/t.tsv": "id\tprediction\n"}
    files = {
        name: header + "".join(f"i{at}\t{' '.join(rng.choices(WORDS, k=count))}\n" for at in range(1000))
        for name, header in sides.items()
    }
    return _task(folder, files, kind="text", gold="t.tsv", metric={"name": "token_f1", "normalize": "squad"})
