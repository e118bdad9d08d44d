"""The site's folder: its addresses, what rebuilding replaces, and which teams and suite it is of."""

import csv
import json
import shutil
import subprocess
import sys
from hashlib import sha256

import pytest
import simulated
from helpers import cli, labelled, suite, table, tree, write

import scorer
from scorer.base import output
from scorer.explain.breakdown import Example, Mark
from scorer.report import breakdown_blocks, latex
from scorer.report.blocks import Block
from scorer.report.plots import Point, focused

RUN = "a\nb\na\na\n"
FOREIGN = {"hr500k-train.txt": "x", "parlasent-bcs-train.txt": "x"}


@pytest.fixture
def grade(tmp_path):
    """Adds files to the teams' folder, and grades it."""
    gold = labelled(tmp_path / "gold", "abab").parent

    def graded(files, out="out", **options):
        return scorer.leaderboard(
            write(tmp_path / "in", files), gold, out=tmp_path / out, resamples=0, **options
        )

    return graded


def skipped(board):
    return {problem.file: problem.message for problem in board.problems if problem.code == "ignored-file"}


def test_an_address_follows_from_the_name_alone(grade):
    before = grade({"Скопје/t.txt": RUN, "A b/t.txt": RUN}).teams
    after = grade(
        {f"{name}/t.txt": RUN for name in ["Београд", "a-b", "a_b", "team", "x" * 61, "x" * 62]}
    ).teams
    assert before["Скопје"].report == f"teams/team--{sha256('Скопје'.encode()).hexdigest()[:12]}.html"
    assert all(after[name].report == team.report for name, team in before.items())
    assert (after["a-b"].report, after["team"].report) == ("teams/a-b.html", "teams/team.html")
    assert len({team.report for team in after.values()}) == 8


def test_a_board_on_which_nobody_has_a_task_still_lists_its_teams(grade, tmp_path):
    assert not grade({"a/notes.md": "x"}).ok
    assert '<tr id="team.a">' in (tmp_path / "out/index.html").read_text("utf-8")


def test_a_step_does_not_take_a_teams_address(grade):
    board = grade({"a/5/t.txt": RUN, "a-step-5/5/t.txt": RUN}, pattern="{team}/{step}/{task}.txt")
    assert board.pages == ("teams/a--step-5.html", "teams/a-step-5--step-5.html")


def test_rebuilding_keeps_the_users_files_among_the_pages(grade, tmp_path):
    grade({"a/t.txt": RUN, "b/t.txt": RUN})
    mine = {"teams/.htaccess": b"x", "teams/logos/a.png": b"x", "teams/notes.html": b"x", ".nojekyll": b""}
    out = write(tmp_path / "out", mine | {"teams/copy.html": (tmp_path / "out/teams/a.html").read_bytes()})
    shutil.rmtree(tmp_path / "in/b")
    grade({})
    assert mine.items() <= tree(out).items()
    assert sorted(path.name for path in out.glob("teams/*.html")) == ["a.html", "copy.html", "notes.html"]
    before = tree(out)
    with pytest.raises(scorer.ScorerError, match=r"notes\.html exists and would be overwritten"):
        grade({"notes/t.txt": RUN})
    assert tree(out) == before


def test_an_earlier_sites_list_cannot_name_other_files(grade, tmp_path):
    listed = {"teams": {"a": {"report": "teams/a.html"}, "b": {"report": "../mine.html"}}, "pages": ["CNAME"]}
    write(tmp_path, {"out/leaderboard.json": json.dumps(listed), "out/CNAME": "x", "mine.html": "x"})
    grade({"a/t.txt": RUN, "b/t.txt": RUN})
    assert {"out/CNAME", "mine.html"} <= tree(tmp_path).keys()


@pytest.mark.parametrize("failing", [0, 3, 9])
def test_a_rebuild_that_fails_while_moving_in_changes_nothing(grade, tmp_path, monkeypatch, failing):
    grade({"a/t.txt": RUN})
    before, move, calls = tree(tmp_path / "out"), shutil.move, iter(range(100))

    def unreliable(source, destination):
        if next(calls) == failing:
            raise OSError("no room")
        move(source, destination)

    monkeypatch.setattr(shutil, "move", unreliable)
    with pytest.raises(scorer.ScorerError, match="no room"):
        grade({"b/t.txt": RUN})
    assert tree(tmp_path / "out") == before


@pytest.mark.skipif(sys.platform == "win32", reason="without locks, a staging folder stays for a day")
def test_a_killed_runs_staging_folder_goes_and_a_running_ones_stays(grade, tmp_path):
    grade({"a/t.txt": RUN})
    out = write(tmp_path / "out", {".score-submission-notes/mine.txt": "x"})
    dying = "import os, pathlib, sys, scorer.base.output as o\n"
    dying += "with o.new_folder(pathlib.Path(sys.argv[1])): os._exit(9)"
    assert subprocess.run([sys.executable, "-c", dying, out]).returncode == 9
    assert len(list(out.glob(".score-submission-*"))) == 2
    with output.new_folder(out) as running:
        grade({})
        assert running.is_dir()
    assert [path.name for path in out.glob(".*")] == [".score-submission-notes"]


@pytest.mark.parametrize("out", ["in/a", "in/a/site", "in/a/deep/site"])
def test_the_output_may_not_lie_in_a_teams_folder(grade, tmp_path, out):
    with pytest.raises(scorer.ScorerError, match=r"holds 't\.txt' and so is a team's folder"):
        grade({"a/t.txt": RUN, "b/t.txt": RUN}, out)
    assert list(tree(tmp_path / "in")) == ["a/t.txt", "b/t.txt"]


@pytest.mark.parametrize("out", ["in/site", "in/public/2025"])
def test_the_output_may_lie_beside_the_teams(grade, tmp_path, out):
    write(tmp_path / out, {"CNAME": "x"})
    boards = [grade({"a/t.txt": RUN}, out) for _ in range(2)]
    assert [(list(board.teams), skipped(board)) for board in boards] == [(["a"], {})] * 2


def test_a_team_that_arrives_in_the_output_is_named(grade):
    grade({"a/t.txt": RUN}, "in/site")
    assert "holds 't.txt'" in skipped(grade({"site/t.txt": RUN}, "in/site"))["site"]


def test_pages_are_not_written_among_the_teams(tmp_path):
    with pytest.raises(scorer.ScorerError, match="a folder of its own"):
        scorer.leaderboard(
            write(tmp_path / "teams", {"a/t.txt": RUN}), labelled(tmp_path, "abab"), out=tmp_path
        )


def test_each_entry_that_is_no_team_has_its_remedy(tmp_path):
    files = {"b.rar": "x", "c.7z": "x", "d.tsv": "x", "e.pdf": "x", "f/suite.toml": "", ".NET/t.txt": "x"}
    teams = write(simulated.team(tmp_path / "in/a", 1).parent, files | {".git/HEAD": "x", ".DS_Store": "x"})
    cli("leaderboard", teams, "--gold", simulated.gold(tmp_path / "gold"), "--out", tmp_path / "out")
    lines = (
        (tmp_path / "out/leaderboard.md").read_text("utf-8").partition("## Not graded")[2].split("\n\n")[1]
    )
    found = {line.split()[1]: line for line in lines.splitlines()[2:]}
    remedies = {"b.rar": "as a .zip", "c.7z": "as a .zip", "d.tsv": "in a folder", "e.pdf": "not a team's"}
    remedies |= {"f": "must not have that file", ".NET": "rename it"}
    assert found.keys() == remedies.keys()
    assert all(remedy in found[name] for name, remedy in remedies.items())


def test_a_pattern_accounts_for_each_entry_too(grade, tmp_path):
    (tmp_path / "in/empty").mkdir(parents=True)
    board = grade(
        {"t/a.txt": RUN, "t/b.7z": "x", "c.rar": "x", "other/x.csv": "x"}, pattern="{task}/{team}.txt"
    )
    assert sorted(skipped(board)) == ["c.rar", "empty", "other", "t/b.7z"]


@pytest.mark.parametrize("honest", [["a/t.txt"], ["a/predictions.txt"], ["a/t.txt", "b/t.txt"], []])
def test_one_team_does_not_outvote_a_built_suite(grade, honest):
    board = grade(dict.fromkeys(honest, RUN) | {f"rogue/{name}": text for name, text in FOREIGN.items()})
    assert board.suite == "own"
    assert [row.score for row in board.tasks.get("t", ()) if row.team != "rogue"] == [0.75] * len(honest)


@pytest.mark.parametrize("pattern", [None, "{team}/{task}.txt"])
def test_one_team_does_not_outvote_the_others(grade, tmp_path, pattern):
    keys = {"kind": "classification", "gold": "g.tsv", "metric": "accuracy"}
    suite(tmp_path / "gold", {"g.tsv": table(enumerate("abab"), "id\tlabel")}, "other", one=keys, two=keys)
    files = ["a/t.txt", "rogue/t.txt", "rogue/one.txt", "rogue/two.txt"]
    assert grade(dict.fromkeys(files, RUN), pattern=pattern).suite == "own"


def test_most_teams_can_name_a_suite_that_is_not_built(grade):
    with pytest.raises(scorer.ScorerError, match="gold fetch benchich"):
        grade({"a/hr500k.txt": "x", "b/hr500k.txt": "x", "c/t.txt": RUN})


def test_published_scores_are_exported_best_first(tmp_path):
    teams = simulated.team(tmp_path / "in/a", 1, 2).parent
    scorer.leaderboard(teams, simulated.gold(tmp_path / "gold"), out=tmp_path / "out", resamples=0)
    files = {name.rpartition(".")[2]: data.decode() for name, data in tree(tmp_path / "out").items()}
    best_first = [("newer", 0.2), ("<i>old", 0.5), ("older", 0.9)]
    rows = [row for row in csv.DictReader(files["csv"].splitlines()) if row["type"] == "published"]
    assert [(row["team_name"], float(row["score"])) for row in rows] == best_first
    assert list(json.loads(files["json"])["references"]["size"].items()) == best_first
    assert "| newer | 0.200 |\n| &lt;i&gt;old | 0.500 |\n| older | 0.900 |" in files["md"]
    assert "Published scores &  &  &  \\\\\nnewer & -- & -- & 0.2 \\\\" in files["tex"]
    assert "MAE, lower is better for size" in files["tex"]


def test_a_comparison_tells_its_sides_apart_and_has_both_scores(tmp_path):
    write(tmp_path, {"bert/preds/t.json": "[1, 2, 4]", "xlmr/preds/t.json": "[2, 3, 4]"})
    sides, gold = (
        [tmp_path / "bert/preds", tmp_path / "xlmr/preds"],
        labelled(tmp_path, [1, 2, 3], metric="mae"),
    )
    lines = cli("compare", *sides, "--gold", gold, "--resamples", 0).stdout.splitlines()
    assert lines[0] == "A = bert/preds, B = xlmr/preds, on own"
    assert lines[2].split() == ["t", "0.333", "1.000", "-0.667", "not", "tested"]
    assert "t: MAE, lower is better." in lines


@pytest.mark.parametrize(
    ("form", "marked"),
    [
        ("table", "⟦per: ⟨loc: Ana⟩⟧ voli <b>Split"),
        ("markdown", "⟦per: ⟨loc: Ana⟩⟧ voli &lt;b&gt;Split"),
        ("latex", r"{[}per: $\langle$loc: Ana$\rangle${]} voli \textless{}b\textgreater{}Split"),
    ],
)
def test_examples_are_marked_in_each_format(tmp_path, form, marked):
    preds, gold = simulated.team(tmp_path / "a", 1), simulated.gold(tmp_path / "gold")
    shown = cli(preds, "--gold", gold, "--task", "names", "--details", "--format", form).stdout
    (line,) = (line for line in shown.splitlines() if "per, wrong type" in line)
    assert marked in line


def test_marks_may_overlap():
    marks = [Mark(0, 3, "gold", "x"), Mark(2, 5, "gold", "y"), Mark(2, 7, "predicted", "")]
    example = Example("1", "a b c d e", "", "", marks=marks)
    assert breakdown_blocks.bracketed(example) == "⟦x: a ⟨⟦y: b⟧ c⟧ d⟩ e"
    assert [(p.text, p.is_marked, p.labels) for p in breakdown_blocks.pieces(example, "gold")] == [
        ("a ", True, []),
        ("b", True, ["x"]),
        (" c", True, ["y"]),
        (" d e", False, []),
    ]


@pytest.mark.parametrize(
    ("scores", "off"),
    [
        ([0.8, 0.7], []),
        ([0.8, -289], [-289]),
        ([0.9, 0.7, 0.5, 0.3, 0.1], []),
        ([0.6, 0.5, 0.4, -3, -20, -289], [-3, -20, -289]),
        ([0.0, 0.0], []),
    ],
)
def test_only_far_weaker_scores_are_off_the_scale(scores, off):
    x = focused(map(Point, scores), lower_is_better=False)
    assert [score for score in scores if not x.holds(score)] == off


def test_one_wide_interval_does_not_set_the_scale():
    x = focused([Point(0.8, (0.79, 0.81)), Point(0.75, (0.74, 0.76)), Point(0.7, (-50, 1))], False)
    assert 0.4 < x.low < 0.7


def test_a_long_latex_table_goes_on_in_another():
    text = latex.document([Block("all", ["n"], "r", [[str(n)] for n in range(60)])], "", "")
    assert [part.count(r"\\") - 1 for part in text.split(r"\begin{table}")[1:]] == [32, 28]
    assert r"\caption{all, continued.}" in text
