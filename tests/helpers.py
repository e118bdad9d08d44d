"""What the tests share. The suite in tests/cases/gold is model-labelled."""

import inspect
import json
from pathlib import Path

from click.testing import CliRunner

import scorer
from scorer.cli.app import app

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
MINI = CASES / "gold"
DEMO, TEAMS = ROOT / "gold" / "demo", ROOT / "examples" / "teams"

# The scores of these clean cases, from cases.tsv.
NER, NLI, SENTI, CHOICE = 0.686805555556, 0.708791208791, 0.855718085106, 0.8
HOSTILE_NAMES = ["<img src=x>", "=1+1", "a_b & c|d", "[red]*x*", r"\input{x} 5%"]


def cli(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


def as_json(*arguments):
    return json.loads(cli(*arguments, "--format", "json").stdout)


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def tree(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()
    }


def text(case):
    """The one file of a case."""
    (file,) = (CASES / "preds" / case).glob("*/*")
    return file.read_text(encoding="utf-8-sig")


def pairs(case):
    return [line.split("\t") for line in text(case).splitlines()[1:]]


def sentences(conll):
    return [[line.split("\t") for line in block.split("\n")] for block in conll.strip("\n").split("\n\n")]


def table(rows, header="id\tprediction", separator="\t"):
    return "".join([header + "\n"] * bool(header) + [separator.join(map(str, row)) + "\n" for row in rows])


def scored(folder, files, gold=MINI, **options):
    return scorer.score(write(folder / "preds", files), gold=gold, resamples=0, **options)


def codes(result, severity="error"):
    return [problem.code for problem in result.problems if problem.severity == severity]


def problem(result, code):
    (found,) = (problem for problem in result.problems if problem.code == code)
    return found


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(inner)}" for key, inner in value.items()) + "}"
    return json.dumps(value)


def suite(folder, files, name="own", extra="", format=2, **tasks):
    """Each keyword is a task's keys."""
    lines = [f"format = {format}", f"name = {json.dumps(name)}"]
    for task, keys in tasks.items():
        lines += [f"[tasks.{task}]", *(f"{key} = {toml(value)}" for key, value in keys.items())]
    return write(folder / name, files | {"suite.toml": "\n".join([*lines, extra])})


def labelled(folder, truth, ids=None, metric="accuracy", **keys):
    """A suite whose one task, `t`, has this gold."""
    kind = "regression" if metric in ("r2", "pearson", "spearman", "mse", "mae") else "classification"
    gold = table(zip(ids or range(len(truth)), truth, strict=True), "id\tlabel")
    return suite(folder, {"t.tsv": gold}, t={"kind": kind, "gold": "t.tsv", "metric": metric, **keys})


SCORED = []  # for each case of the running property test, whether it got a score


def scoring_at_least(share):
    """Fail a property test in which too few cases were scored, since a refusal is never a wrong score.

    Each release of Hypothesis draws other cases, so leave a margin below the share that you measure.
    """

    def decorated(property_test):
        def test(**fixtures):
            SCORED.clear()
            property_test(**fixtures)
            assert sum(SCORED) >= share * len(SCORED) > 0

        test.__signature__ = inspect.signature(property_test)
        return test

    return decorated


def wilson(p, n, z=1.959964):
    """Wilson's interval with a continuity correction, as in Newcombe 1998, method 4."""
    low = 2 * n * p + z * z - 1 - z * (z * z - 2 - 1 / n + 4 * p * (n * (1 - p) + 1)) ** 0.5
    high = 2 * n * p + z * z + 1 + z * (z * z + 2 - 1 / n + 4 * p * (n * (1 - p) - 1)) ** 0.5
    return low / (2 * (n + z * z)), high / (2 * (n + z * z)) if p < 1 else 1
