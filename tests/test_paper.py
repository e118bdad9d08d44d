"""What goes into a paper: LaTeX tables, the paragraph on methods, and figures."""

import re
import subprocess
from shutil import which
from xml.etree import ElementTree

import pytest
from conftest import need
from helpers import DEMO, HOSTILE_NAMES, TEAMS, as_json, cli, labelled, suite, write

LARGE, BASE = TEAMS / "large", TEAMS / "base"


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """The LaTeX of each command. The tables of systems have 60 rows with long names."""
    folder = tmp_path_factory.mktemp("paper")
    gold = labelled(folder, list("ab" * 30))
    names = [f"A rather long name of the team from the university number {n}" for n in range(55)]
    roster = "".join(f"t{n}.name = '{name}'\n" for n, name in enumerate([*names, *HOSTILE_NAMES]))
    runs = {f"teams/t{n}/t.txt": "\n".join("ba" * (n // 4 + 1) + "ab" * (29 - n // 4)) for n in range(60)}
    write(folder, runs | {"roster.toml": roster})
    many = folder / "teams", "--gold", gold, "--teams", folder / "roster.toml"
    commands = {
        "score": [LARGE, "--gold", DEMO, "--details"],
        "compare": ["compare", LARGE, BASE, "--gold", DEMO, "--details"],
        "table": ["table", *many],
        "wide table": ["table", TEAMS, "--gold", DEMO, "--digits", "8"],
        "leaderboard": ["leaderboard", *many, "--out", folder / "site"],
    }
    return {name: cli(*words, "--format", "latex").stdout for name, words in commands.items()}


@pytest.mark.parametrize("layout", ["12pt", "twocolumn"])
def test_the_tables_compile_with_the_packages_that_they_name_and_fit_the_page(outputs, layout, tmp_path):
    need(which("pdflatex"), "pdflatex")
    for name, tables in outputs.items():
        packages = re.findall(r"(?m)^% (\\usepackage.*)", tables)
        lines = [rf"\documentclass[{layout}]{{article}}", *packages, r"\extrafloats{50}", r"\begin{document}"]
        write(tmp_path, {"paper.tex": "\n".join([*lines, tables, r"\end{document}"])})
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1", check=False)
        assert done.returncode == 0, (name, done.stdout[-1000:])
        assert re.findall("Overfull.*|Float too large.*|multiply defined", done.stdout) == [], name


def test_each_table_has_a_caption_without_options_and_a_label_of_its_own(outputs):
    for tables in outputs.values():
        captions = re.findall(r"\\caption.*", tables)
        assert len(captions) == len(set(re.findall(r"\\label.*", tables))) > 0
        assert [caption for caption in captions if re.search(r"-\{\}-|\\_f1", caption)] == []


def test_latex_and_pages_have_the_same_paragraph_on_methods(outputs, tmp_path):
    comments = " ".join(re.findall("(?m)^% (.*)", outputs["compare"]))
    cli("compare", LARGE, BASE, "--gold", DEMO, "--html", tmp_path / "c.html")
    for words in ("macro F1", "the mean of 3 runs", "1,000 bootstrap resamples", "paired t-test", "gold:"):
        assert words in comments
        assert words in (tmp_path / "c.html").read_text("utf-8").partition("<h2>Methods")[2]


def test_the_confusion_matrix_fits_one_column_and_has_the_counts(tmp_path):
    gold = labelled(tmp_path, ["$yes$"] * 17 + ["no"] * 23)
    run = write(tmp_path, {"t.txt": "$yes$\n" * 12 + "no\n" * 28}) / "t.txt"
    cli(run, "--gold", gold, "--svg", tmp_path / "m.svg", "--pdf", tmp_path / "m.pdf")
    figure = ElementTree.parse(tmp_path / "m.svg").getroot()
    assert {"$yes$", "no", "12", "5", "23"} <= {text.text for text in figure.findall(".//{*}text")}
    assert float(figure.get("width").removesuffix("pt")) <= 3.2 * 72
    assert (tmp_path / "m.pdf").read_bytes().startswith(b"%PDF")


def test_a_task_with_nothing_to_draw_says_so(tmp_path):
    write(tmp_path, {"g.txt": "a red fox\nthe dog\n", "r.txt": "a fox\nthe dog\n"})
    done = cli(
        tmp_path / "r.txt", "--gold", tmp_path / "g.txt", "--kind", "text", "--pdf", tmp_path / "m.pdf"
    )
    assert (done.exit_code, "nothing to draw" in done.stderr, (tmp_path / "m.pdf").exists()) == (
        2,
        True,
        False,
    )


def test_task_takes_a_group_and_may_be_repeated(tmp_path):
    tasks = {name: {"kind": "classification", "gold": "g.txt", "metric": "accuracy"} for name in "wxyz"}
    gold = suite(tmp_path, {"g.txt": "a\nb\n"}, extra='[groups.pair]\ntasks = ["w", "x"]', **tasks)
    preds = write(tmp_path / "preds", {f"{name}.txt": "a\na\n" for name in tasks})
    found = as_json(preds, "--gold", gold, "--task", "pair", "--task", "z")
    assert (list(found["tasks"]), found["groups"]["pair"]["score"]) == (["w", "x", "z"], 0.5)


def test_steps_that_double_get_a_log_axis_and_the_bars_are_explained(tmp_path):
    gold = labelled(tmp_path, list("ab" * 10))
    write(
        tmp_path / "runs", {f"s/{step}.txt": "\n".join("ab" * 9 + "ba") for step in (500, 1000, 2000, 4000)}
    )
    cli(
        "table",
        tmp_path / "runs",
        "--gold",
        gold,
        "--pattern",
        "{system}/{step}.txt",
        "--svg",
        tmp_path / "c.svg",
    )
    figure = (tmp_path / "c.svg").read_text("utf-8")
    assert ("step (log scale)" in figure, "bars: 95% intervals" in figure) == (True, True)


@pytest.mark.parametrize("order", [("near", "best"), ("best", "near")])
def test_the_verdict_of_a_margin_reads_the_same_in_either_order(tmp_path, order):
    """They differ on 30 items of 400, of which `best` has 19 right: a gap of 0.02 ± 0.027."""
    gold = labelled(tmp_path, ["a", "b"] * 200)
    wrong = {"best": range(11), "near": range(11, 30)}
    for name, items in wrong.items():
        write(tmp_path, {f"{name}/t.txt": "\n".join("ab"[(n + (n in items)) % 2] for n in range(400))})
    done = cli(
        "compare",
        *(tmp_path / name for name in order),
        "--gold",
        gold,
        "--margin",
        "0.03",
        "--format",
        "markdown",
    )
    assert re.search(r"best is no worse than near \(p (&lt;)?0.00\d\)", done.stdout)
