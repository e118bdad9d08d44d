"""No team is ranked wrongly without a word: stray files, second uploads, withdrawals and tracks."""

import csv
import io
import zipfile

import pytest
from helpers import as_json, cli, labelled, table, tree, write

import scorer

PATTERN = "{team}/experiment_{run}/answer.csv"


def run(wrong):
    return table(((n, "ab"[(n + (n < wrong)) % 2]) for n in range(40)), "id,prediction", ",")


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def board(tmp_path):
    """Grades these files, and returns what was printed and all files of the site as text."""
    gold = labelled(tmp_path, "ab" * 20, combine="best")

    def graded(files, *options, roster="# nobody"):
        write(tmp_path / "in", {"alpha/experiment_1/answer.csv": run(5)} | files)
        write(tmp_path, {"teams.toml": roster})
        arguments = "leaderboard", tmp_path / "in", "--gold", gold, "--out", tmp_path / "out", *options
        done = cli(*arguments, "--teams", tmp_path / "teams.toml")
        site = {name: data.decode() for name, data in tree(tmp_path / "out").items()}
        return " ".join(done.output.split()), site, as_json(*arguments, "--teams", tmp_path / "teams.toml")

    return graded


@pytest.mark.parametrize("packed", [False, True])
def test_a_file_that_fits_no_pattern_is_named_to_the_team_and_the_organizer(board, packed):
    files = {"experiment_1/answer.csv": run(9), "Experiment2/answer.csv": run(1), "paper.pdf": "x"}
    files = {"beta.zip": zipped(files)} if packed else {f"beta/{name}": text for name, text in files.items()}
    printed, site, _ = board(files, "--pattern", PATTERN)
    assert all(
        "beta/Experiment2/answer.csv" in text
        for text in (printed, site["teams/beta.html"], site["index.html"])
    )
    assert "Experiment2" not in site["teams/alpha.html"]
    assert "paper.pdf" not in printed
    _, _, result = board({}, "--pattern", PATTERN, "--pattern", "{team}/Experiment{run}/answer.csv")
    assert result["tasks"]["t"][0]["team"] == "beta"


@pytest.mark.parametrize("options", [(), ("--pattern", PATTERN)])
@pytest.mark.parametrize("second", ["gone.zip", "gone (1).zip"])
def test_two_uploads_are_one_teams_problem_and_a_withdrawn_team_is_never_named(board, options, second):
    own = {"experiment_1/answer.csv": run(1)}
    files = {
        "gone/experiment_1/answer.csv": run(2),
        "gone/stray.csv": run(3),
        second: zipped(own),
        "gone.rar": "x",
    }
    printed, _, result = board(files, *options)
    assert list(result["teams"]) == ["alpha", "gone"]
    assert [row["team"] for row in result["tasks"]["t"]] == ["alpha"]
    assert "The team has 2 uploads" in printed
    printed, site, result = board({}, *options, roster="gone.withdrawn = true")
    assert [text for text in (printed, *site, *site.values()) if "gone" in text] == []
    assert result["withdrawn"] == 1


@pytest.mark.parametrize("options", [(), ("--pattern", PATTERN)])
def test_an_archive_inside_an_upload_is_said_not_to_be_opened(board, options, tmp_path):
    inner = zipped({"experiment_1/answer.csv": run(1)})
    printed, _, _ = board({"beta.zip": zipped({"inner.zip": inner, "README.md": "x"})}, *options)
    assert "not opened" in printed
    preds = write(tmp_path / "p", {"t.csv": run(1), "more.zip": inner})
    assert "not opened" in scorer.validate(preds, gold=tmp_path / "own").problems[0].message


def test_a_team_in_no_track_comes_last_and_is_named_so(board):
    printed, site, result = board({"beta/t.csv": run(1)}, roster='alpha.track = "open"')
    assert [row["team"] for row in result["tasks"]["t"]] == ["alpha", "beta"]
    assert site["index.html"].index("t, track open") < site["index.html"].index("t, in no track")
    assert "warning[no-track]" in printed


def test_a_broken_upload_keeps_its_profile_and_warnings_use_the_names_shown(board):
    roster = 'alpha = {name = "Alfa", track = "open"}\ncopy = {name = "Cat", track = "open"}\n'
    roster += 'broken = {name = "Beta Lab", track = "open", affiliation = "Łódź"}'
    printed, site, result = board({"broken.zip": "x", "copy/t.csv": run(5)}, roster=roster)
    assert (result["teams"]["broken"]["track"], result["teams"]["broken"]["affiliation"]) == ("open", "Łódź")
    assert all("Łódź" in site[name] for name in ("index.html", "teams/broken.html", "leaderboard.csv"))
    assert "In no track" not in site["index.html"]
    assert "The teams 'Alfa', 'Cat' handed in" in printed


def test_a_teams_page_has_only_remedies_that_the_team_can_apply(board):
    two_columns = table(((n, "ab"[n % 2], "ab"[n % 3 % 2]) for n in range(40)), "id,bert,xlmr", ",")
    printed, site, _ = board(
        {"beta/t.csv": two_columns, "gamma/t.csv": two_columns, "delta/t.csv": two_columns}
    )
    assert "3 of 4 teams have this problem" in printed
    assert "run_layout" not in site["teams/beta.html"]
    assert "Name the column of predictions &#39;prediction&#39;." in site["teams/beta.html"]


def test_a_name_stays_text_in_a_spreadsheet_that_splits_at_semicolons(board):
    _, site, _ = board({}, roster='alpha.name = "a;=1+1; @b"')
    cells = [cell for row in csv.reader(site["leaderboard.csv"].splitlines(), delimiter=";") for cell in row]
    assert len(cells) > 2
    assert [cell for cell in cells if cell.strip().startswith(("=", "@"))] == []


def test_the_latex_has_ranks_and_baselines_and_says_when_it_needs_xelatex(board):
    _, site, _ = board({"chance/t.csv": run(20)}, roster="chance.baseline = true")
    assert "\n1 & alpha & " in site["leaderboard.tex"]
    assert "\n-- & chance (baseline) & 0.500" in site["leaderboard.tex"]
    assert "XeLaTeX" not in site["leaderboard.tex"]
    _, site, _ = board({}, roster='alpha.name = "Београд"')
    assert site["leaderboard.tex"].startswith("% Needs XeLaTeX")


@pytest.mark.parametrize("copy", ["1 (1)", "1 - Copy"])
def test_a_second_upload_of_a_run_is_no_further_run(board, copy):
    files = {"beta_1.csv": run(9), f"beta_{copy}.csv": run(1)}
    printed, _, result = board(files, "--pattern", "{team}_{run}.csv", "--pattern", PATTERN)
    assert [row["team"] for row in result["tasks"]["t"] if row["rank"]] == ["alpha"]
    assert "Keep only one" in printed


def test_an_archive_that_a_flat_pattern_cannot_reach_says_so(board):
    files = {"beta_1.csv": run(9), "eels.zip": zipped({"eels_1.csv": run(1)})}
    printed, _, _ = board(files, "--pattern", "{team}_{run}.csv", roster="beta = {}\neels = {}")
    assert "not matched against files inside an archive" in printed
    assert "'eels', but no upload of that team was graded" in printed
    assert "Did you mean" not in printed
