"""The script that organizers write: `baseline.py GOLD TEAM...` prints each team's mean scores as JSON.

One process, plain reading, scikit-learn and seqeval, no validation and no intervals.
"""

import json
import sys
import tomllib
from pathlib import Path
from statistics import mean

from seqeval.metrics import f1_score as entity_f1
from sklearn.metrics import accuracy_score, f1_score, r2_score


def read(path: Path) -> list:
    text = path.read_text(encoding="utf-8").strip("\n")
    if path.suffix == ".conll":
        return [[line.split("\t")[1] for line in block.split("\n")] for block in text.split("\n\n")]
    return [float(line.split("\t")[1]) for line in text.split("\n")[1:]]


def metrics(task: dict, gold: list, predicted: list) -> dict[str, float]:
    if task["kind"] != "tagging":
        return {task["metric"]: {"r2": r2_score, "accuracy": accuracy_score}[task["metric"]](gold, predicted)}
    tags = [[tag for sentence in side for tag in sentence] for side in (gold, predicted)]
    return {
        "macro_f1": f1_score(*tags, labels=sorted(set(tags[0])), average="macro"),
        "entity_macro_f1": entity_f1(gold, predicted, average="macro"),
    }


def main() -> None:
    suite, *teams = map(Path, sys.argv[1:])
    tasks = tomllib.loads((suite / "suite.toml").read_text(encoding="utf-8"))["tasks"]
    golds, scores = {name: read(suite / task["gold"]) for name, task in tasks.items()}, {}
    for team in teams:
        scores[team.name] = {}
        for name, task in tasks.items():
            runs = [metrics(task, golds[name], read(path)) for path in (team / name).iterdir()]
            scores[team.name][name] = {metric: mean(run[metric] for run in runs) for metric in runs[0]}
    print(json.dumps(scores))


if __name__ == "__main__":
    main()
