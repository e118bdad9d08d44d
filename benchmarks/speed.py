"""Whole processes side by side, on generated submissions. The scorer has validation and intervals on.

Name some parts to run only those. All of them need about 3 GB of temporary disk space.
"""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Sequence
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory

import forms
from process import SCORER, Measured, measure

HERE = Path(__file__).parent
BASELINE = (sys.executable, HERE / "baseline.py")
ROUNDS = 7
LAST_RELEASE = "4a78382"  # the commit of 0.3.0
KINDS = ("tagging", "classification", "regression", "multilabel", "spans", "probabilities", "text", "conllu")
# Each task's runs, what it is held against, and the target.
LIBRARIES = {
    "multilabel": (3, "scikit-learn", 3),
    "conllu": (1, "udtools", 1.5),
    "probabilities": (1, "scikit-learn in a loop", 20),
    "spans": (3, "nervaluate", 1),
}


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
    against("Three hr500k runs", ours, "seqscore", theirs, 2.5)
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


def items(folder: Path) -> None:
    sizes = [generate(folder / str(size), "--items", size) for size in (50_000, 500_000)]
    for task in KINDS:
        commands = [(SCORER, team / task, "--gold", gold, "--task", task) for gold, (team,) in sizes]
        growth(f"From 50,000 to 500,000 items, {task}", *in_turns(*commands, rounds=1))


def intervals(folder: Path) -> None:
    kinds = "classification", "regression"
    gold, (team,) = generate(folder, "--items", 500_000, "--runs", 1, "--kinds", *kinds)
    for task in kinds:
        command = SCORER, team / task, "--gold", gold, "--task", task
        with_them, without = in_turns(command, (*command, "--resamples", 0), rounds=3)
        ratio = with_them.seconds / without.seconds
        print(
            f"500,000 rows, {task}: {with_them.seconds:.2f} s, and {without.seconds:.2f} s with none. "
            f"{ratio:.2f} times as long (target 1.5{'' if ratio <= 1.5 else ', MISSED'})"
        )


def libraries(folder: Path) -> None:
    for task, (runs, library, target) in LIBRARIES.items():
        gold, (team,) = generate(folder / task, "--items", 50_000, "--runs", runs, "--kinds", task)
        ours, theirs = in_turns(
            (SCORER, team / task, "--gold", gold, "--task", task, "--format", "json"),
            (sys.executable, HERE / "libraries.py", *gold.glob(f"{task}.*"), *(team / task).iterdir()),
            rounds=3,
        )
        against(f"{task}, {runs} × 50,000 items", ours, library, theirs, target)
        if not isclose(json.loads(ours.output)["tasks"][task]["score"], float(theirs.output), abs_tol=1e-9):
            sys.exit(f"The {task} score is not that of {library}, {theirs.output}")


def trec(folder: Path) -> None:
    forms.trec(folder, 1000)
    ours, theirs = in_turns(
        (SCORER, folder / "run", "--gold", folder / "gold"),
        (SCORER.with_name("ir_measures"), folder / "gold/t.txt", folder / "run/t.txt", "AP"),
        rounds=3,
    )
    against("A TREC run of 1,000 × 1,000 documents", ours, "ir_measures", theirs, 0.5)


def answers(folder: Path) -> None:
    """Hold answers in text against the last release, which a clone has in its history."""
    gold, (team,) = generate(folder, "--items", 500_000, "--kinds", "text")
    run("git", "-C", HERE.parent, "archive", "--output", folder / "old.zip", LAST_RELEASE, "scorer")
    shutil.unpack_archive(folder / "old.zip", folder / "old")
    start = f"import sys; sys.path.insert(0, {str(folder / 'old')!r}); import scorer.cli; scorer.cli.main()"
    arguments = team / "text", "--gold", gold, "--task", "text"
    ours, theirs = in_turns((SCORER, *arguments), (sys.executable, "-c", start, *arguments), rounds=1)
    against("Answers in text, 3 × 500,000 items", ours, "0.3.0", theirs, 3)


def loop(_: Path) -> None:
    print(run(sys.executable, HERE / "loop.py").output, end="")


def others(_: Path) -> None:
    print(run(sys.executable, HERE / "growth.py").output, end="")


PARTS = {
    part.__name__: part
    for part in (submission, leaderboard, intervals, libraries, trec, answers, loop, teams, items, others)
}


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
