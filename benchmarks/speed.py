"""Whole processes side by side, on generated submissions. The scorer has validation and intervals on.

Name some parts to run only those. All of them need about 3 GB of temporary disk space.
"""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory

from process import SCORER, Measured, measure

HERE = Path(__file__).parent
BASELINE = (sys.executable, HERE / "baseline.py")
ROUNDS = 7
_PAIRS = """
import sys, time
import numpy as np
from scorer.scoring.stats import inference, ranks, resample
rng, teams = np.random.default_rng(0), int(sys.argv[1])
scores = np.sort(rng.uniform(0.7, 0.9, teams))[::-1]
found = [inference.Estimate.of_runs(list(rng.normal(s, 0.005, 3)), rng.normal(s, 0.01, 1000)) for s in scores]
with resample.one_thread():
    start = time.perf_counter()
    ranks.rank_ranges(ranks.adjusted_p(found, range(1, teams + 1)))
print(time.perf_counter() - start)
"""


def run(*command: object) -> Measured:
    found = measure(*command)
    if found.status:
        sys.exit(f"{' '.join(map(str, command))[:200]} failed:\n{found.output}")
    return found


def in_turns(*commands: Sequence[object], rounds: int = ROUNDS) -> list[Measured]:
    """Each command's median round. Taking turns spreads a busy moment over all of them."""
    turns = zip(*([run(*command) for command in commands] for _ in range(rounds)), strict=True)
    return [sorted(times, key=lambda found: found.seconds)[rounds // 2] for times in turns]


def generate(folder: Path, *options: object) -> tuple[Path, list[Path]]:
    run(sys.executable, HERE / "generate.py", folder, *options)
    os.sync()  # or the disk would be written while we measure
    return folder / "gold", sorted((folder / "teams").iterdir())


def against(work: str, ours: Measured, other: str, theirs: Measured, target: float) -> None:
    ratio = theirs.seconds / ours.seconds
    print(
        f"{work}: {ours.seconds:.2f} s and {ours.megabytes:.0f} MB; {other} {theirs.seconds:.2f} s. "
        f"{ratio:.1f}× faster (target {target}×{'' if ratio >= target else ', MISSED'})"
    )


def growth(work: str, small: Measured, large: Measured) -> None:
    print(
        f"{work}: {small.seconds:.1f} to {large.seconds:.1f} s ({large.seconds / small.seconds:.1f}×), "
        f"{small.megabytes:.0f} to {large.megabytes:.0f} MB ({large.megabytes / small.megabytes:.1f}×)"
    )


def submission(folder: Path) -> None:
    gold, (team,) = generate(folder)
    ours, script = in_turns((SCORER, team, "--gold", gold), (*BASELINE, gold, team))
    against("One submission", ours, "the script", script, 5)
    seqscore = (SCORER.with_name("seqscore"), "score", "--labels", "BIO", "--repair-method", "conlleval")
    ours, theirs = in_turns(
        (SCORER, team / "hr500k", "--gold", gold),
        (*seqscore, "--quiet", "--reference", gold / "hr500k.conll", *(team / "hr500k").iterdir()),
    )
    against("Three hr500k runs", ours, "seqscore", theirs, 3)
    (ours,) = in_turns((SCORER, "--help"))
    imported = run(sys.executable, "-X", "importtime", SCORER, "--help").output
    heavy = [name for name in ("numpy", "pandas") if name in imported]
    print(f"--help: {ours.seconds:.2f} s, and imports {' and '.join(heavy) or 'neither NumPy nor pandas'}")


def _board(folder: Path, teams: int) -> Sequence[object]:
    gold, _ = generate(folder, "--teams", teams)
    return SCORER, "leaderboard", folder / "teams", "--gold", gold, "--out", folder / "site"


def leaderboard(folder: Path) -> None:
    board = _board(folder, 100)
    ours, script = in_turns(board, (*BASELINE, folder / "gold", *(folder / "teams").iterdir()), rounds=3)
    against("Leaderboard of 100 teams", ours, "the script", script, 12)
    expected = json.loads(script.output)
    for task, rows in json.loads((folder / "site/leaderboard.json").read_bytes())["tasks"].items():
        for row in rows:
            official = next(iter(expected[row["team"]][task].values()))
            if not isclose(row["score"], official, abs_tol=1e-9):
                sys.exit(f"{row['team']} has {row['score']} on {task}, but {official} by the script.")


def teams(folder: Path) -> None:
    boards = (_board(folder / str(count), count) for count in (100, 1000))
    growth("From 100 to 1,000 teams", *in_turns(*boards, rounds=1))
    for count in (100, 1000):
        seconds = float(run(sys.executable, "-c", _PAIRS, count).output)
        print(f"The {count * (count - 1) // 2:,} pairs of {count:,} teams: {seconds:.3f} s a task or group")


def items(folder: Path) -> None:
    sizes = [generate(folder / str(size), "--items", size) for size in (50_000, 500_000)]
    for task in ("tagging", "classification", "regression", "multilabel", "spans"):
        commands = [(SCORER, team / task, "--gold", gold, "--task", task) for gold, (team,) in sizes]
        growth(f"From 50,000 to 500,000 items, {task}", *in_turns(*commands, rounds=1))


def libraries(folder: Path) -> None:
    gold, (team,) = generate(folder, "--items", 50_000)
    for task, library in (("multilabel", "scikit-learn"), ("spans", "nervaluate")):
        ours, theirs = in_turns(
            (SCORER, team / task, "--gold", gold, "--task", task, "--format", "json"),
            (sys.executable, HERE / "libraries.py", gold / f"{task}.tsv", *(team / task).iterdir()),
            rounds=3,
        )
        against(f"Three {task} runs of 50,000 items", ours, library, theirs, 1)
        if not isclose(json.loads(ours.output)["tasks"][task]["score"], float(theirs.output), abs_tol=1e-9):
            sys.exit(f"The {task} score is not {library}'s, {theirs.output}")


def loop(_: Path) -> None:
    print(run(sys.executable, HERE / "loop.py").output, end="")


def classes(_: Path) -> None:
    print(run(sys.executable, HERE / "growth.py").output, end="")


PARTS = {part.__name__: part for part in (submission, leaderboard, libraries, loop, teams, items, classes)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - PARTS.keys():
        parser.error(f"There is no part {min(unknown)}.")
    sys.stdout.reconfigure(line_buffering=True)
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}")
    for name in names:
        with TemporaryDirectory() as folder:
            PARTS[name](Path(folder))


if __name__ == "__main__":
    main()
