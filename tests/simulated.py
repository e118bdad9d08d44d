"""A small simulated competition, with a task of each kind and each policy for runs."""

import json

from helpers import table, write

ITEMS = 120
TOPICS = [f"topic-{n:02}" for n in range(30)]
LONG_NAME = "Универзитет у Београду, Електротехнички факултет (laboratory for language technology)"
SUITE = """
format = 2
name = "simulated"
tasks.topic = { kind = "classification", gold = "topic.tsv", metric = "accuracy", runs = 2 }
tasks.names = { kind = "tagging", gold = "names.conll", metric = "entity_micro_f1", combine = "best" }
tasks.moods = { kind = "multilabel", gold = "moods.jsonl", metric = "micro_f1", combine = "primary" }
tasks.rude = { kind = "spans", gold = "rude.jsonl", metric = "char_f1", combine = "each" }
groups.both.tasks = ["topic", "names"]

[tasks.size]
kind = "regression"
gold = "size.tsv"
combine = "mean"
metric = "mae"
references = { older = 0.9, newer = 0.2, "<i>old" = 0.5 }
"""


def _lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def answers(wrong, column="prediction"):
    """For each task, a file in which the first `wrong` items are wrong."""
    bad = [n < wrong for n in range(ITEMS)]
    topics = [TOPICS[0 if n % 30 else 1] if no else TOPICS[n % 30] for n, no in enumerate(bad)]
    tags = (f"Ana\t{'B-loc' if no else 'B-per'}\nvoli\tO\n<b>Split\tB-loc\n\n" for no in bad)
    moods = (["sad"] if no else ["calm", "sad"][: 1 + n % 2] for n, no in enumerate(bad))
    spans = ([[0, 3]] if no else [[4, 9]] for no in bad)
    return {
        "topic.tsv": table(enumerate(topics), f"id\t{column}"),
        "names.conll": "".join(tags),
        "moods.jsonl": _lines({"id": n, column: found} for n, found in enumerate(moods)),
        "rude.jsonl": _lines({"id": n, "text": "you silly goose", column: s} for n, s in enumerate(spans)),
        "size.tsv": table(((n, n % 7 + 2 * no) for n, no in enumerate(bad)), f"id\t{column}"),
    }


def team(folder, *wrong):
    """With a run for each number of wrong items."""
    for seed, count in enumerate(wrong, 1):
        write(folder, {name.replace(".", f"/run{seed}."): text for name, text in answers(count).items()})
    return folder


def gold(folder):
    return write(folder, answers(0, "label") | {"suite.toml": SUITE})
