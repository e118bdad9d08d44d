"""What people run instead: `libraries.py GOLD RUN...` prints the mean score of label sets or of spans.

scikit-learn scores the sets and nervaluate the spans, with plain reading and no intervals.
"""

import json
import sys
from pathlib import Path
from statistics import mean


def read(path: Path) -> list:
    return [json.loads(line.split("\t")[1]) for line in path.read_text(encoding="utf-8").splitlines()[1:]]


def of_sets(gold: list, runs: list[list]) -> list[float]:
    from sklearn.metrics import f1_score
    from sklearn.preprocessing import MultiLabelBinarizer

    flags = MultiLabelBinarizer().fit(gold)
    truth = flags.transform(gold)
    return [f1_score(truth, flags.transform(run), average="macro") for run in runs]


def of_spans(gold: list, runs: list[list]) -> list[float]:
    from nervaluate import Evaluator

    def records(texts: list) -> list:
        return [[{"start": a, "end": b - 1, "label": name} for a, b, name in spans] for spans in texts]

    truth, types = records(gold), sorted({name for spans in gold for _, _, name in spans})
    return [Evaluator(truth, records(run), types, "dict").evaluate()["overall"]["strict"].f1 for run in runs]


if __name__ == "__main__":
    gold_file, *run_files = map(Path, sys.argv[1:])
    scores = {"multilabel": of_sets, "spans": of_spans}[gold_file.stem]
    print(mean(scores(read(gold_file), list(map(read, run_files)))))
