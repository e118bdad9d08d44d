"""`trainer_metrics` and the usual `compute_metrics` on the same simulated arrays, of 50,000 scored tokens."""

import sys
from math import isclose
from statistics import median
from time import perf_counter

import numpy as np
from generate import TAGS, Entities
from seqeval.metrics import f1_score as entity_f1
from sklearn.metrics import f1_score

import scorer

SENTENCES, WORDS, PIECES, ROUNDS, TARGET = 2000, 25, 48, 7, 5


def usual(evaluated: tuple) -> dict[str, float]:
    logits, label_ids = evaluated
    truth, found = (
        [
            [TAGS[n] for n, own in zip(*pair, strict=True) if own != -100]
            for pair in zip(side, label_ids, strict=True)
        ]
        for side in (label_ids, logits.argmax(-1))
    )
    flat = [[tag for row in side for tag in row] for side in (truth, found)]
    return {
        "macro_f1": f1_score(*flat, labels=sorted(set(flat[0])), average="macro"),
        "entity_micro_f1": entity_f1(truth, found),
    }


def main() -> None:
    rng, label_ids = np.random.default_rng(0), np.full((SENTENCES, PIECES), -100)
    label_ids[:, 1 : WORDS + 1] = Entities(SENTENCES * WORDS, SENTENCES, rng).truth.reshape(-1, WORDS)
    logits = 4 * np.eye(len(TAGS))[label_ids.clip(0)] + rng.normal(size=(SENTENCES, PIECES, len(TAGS)))
    arrays = logits.astype(np.float32), label_ids
    sides = {scorer.trainer_metrics(TAGS, ["macro_f1", "entity_micro_f1"]).__call__: [], usual: []}
    for _ in range(ROUNDS):
        scores = []
        for compute, times in sides.items():
            start = perf_counter()
            scores.append(compute(arrays))
            times.append(perf_counter() - start)
        if not all(isclose(score, scores[1][name], abs_tol=1e-9) for name, score in scores[0].items()):
            sys.exit(f"The scores differ: {scores}")
    ours, theirs = map(median, sides.values())
    print(
        f"trainer_metrics: {ours:.3f} s; seqeval and scikit-learn {theirs:.3f} s. "
        f"{theirs / ours:.1f}× faster (target {TARGET}×{'' if theirs / ours >= TARGET else ', MISSED'})"
    )


if __name__ == "__main__":
    main()
