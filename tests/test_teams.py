"""Teams as they arrive: run policies, patterns and the roster."""

import zipfile

import pytest
from helpers import as_json, cli, codes, labelled, scored, suite, table, write

import scorer

TRUTH = "ab" * 10


def right(count):
    """A run with this many of the 20 items right."""
    return table(enumerate(TRUTH[:count] + TRUTH[count:].translate({97: "b", 98: "a"})))


def board(folder, files, *options, gold=None, **keys):
    gold, teams = gold or labelled(folder, TRUTH, **keys), write(folder / "teams", files)
    return as_json("leaderboard", teams, "--gold", gold, "--out", folder / "site", *options)


def rows(found, *keys, task="t"):
    return [
        tuple(round(r[k], 9) if type(r[k]) is float else r[k] for k in keys) for r in found["tasks"][task]
    ]


RUNS = {
    "a/run2.tsv": right(12),
    "a/run10.tsv": right(18),
    "b/run1.tsv": right(17),
    "b/primary.tsv": right(14),
}


@pytest.mark.parametrize(
    ("combine", "expected"),
    [
        ("best", [("a", "10", 0.9), ("b", "1", 0.85)]),
        ("primary", [("b", "primary", 0.7), ("a", "2", 0.6)]),
        ("each", [("a", "10", 0.9), ("b", "1", 0.85), ("b", "primary", 0.7), ("a", "2", 0.6)]),
    ],
)
def test_combine(tmp_path, combine, expected):
    found = board(tmp_path, RUNS, combine=combine)
    assert rows(found, "team", "run", "score") == expected
    assert set(rows(found, "status", "std")) == {("official", None)}


def test_a_picked_run_has_its_own_interval_and_says_how_it_was_picked(tmp_path):
    gold = labelled(tmp_path, TRUTH, combine="best")
    several, alone = write(tmp_path, RUNS) / "a", write(tmp_path / "alone", {"t.tsv": right(18)})
    low, high = as_json(several, "--gold", gold)["tasks"]["t"]["ci"]
    assert [low, high] == as_json(alone, "--gold", gold)["tasks"]["t"]["ci"]
    assert "on the test set" in " ".join(cli(several, "--gold", gold).output.split())


def test_the_best_error_is_the_lowest(tmp_path):
    files = {f"run{n}.tsv": table(enumerate([1 + n, 2 + n, 3 + n])) for n in (1, 2)}
    assert (
        scored(tmp_path, files, labelled(tmp_path, [1, 2, 3], metric="mae", combine="best")).tasks["t"].score
        == 1
    )


@pytest.mark.parametrize(
    ("combine", "scores"), [("mean", [None]), ("primary", [None]), ("best", [0.6]), ("each", [0.6, None])]
)
def test_a_broken_run_spoils_only_what_rests_on_it(tmp_path, combine, scores):
    files = {"a/run1.tsv": right(18)[:-5], "a/run2.tsv": right(12)}
    assert [score for (score,) in rows(board(tmp_path, files, combine=combine), "score")] == scores


@pytest.mark.parametrize("combine", ["mean", "best", "primary", "each"])
def test_more_than_max_runs_is_an_error(tmp_path, combine):
    files = {f"run{n}.tsv": right(12 + n) for n in range(3)}
    results = [
        scored(tmp_path, files, labelled(tmp_path, TRUTH, combine=combine, max_runs=n)) for n in (3, 2)
    ]
    assert [(r.tasks["t"].status, len(codes(r))) for r in results] == [("official", 0), ("invalid", 1)]


def test_a_single_file_is_a_team(tmp_path):
    files = {"a": right(18), "b.txt": right(16), "c.v2.tsv": right(14)}
    assert rows(board(tmp_path, files), "team", "score") == [("a", 0.9), ("b", 0.8), ("c.v2", 0.7)]


def test_the_roster(tmp_path):
    roster = """
        a = { name = "Team Á", affiliation = "Split", track = "open" }
        b = { track = "closed" }
        c = { track = "open" }
        d = { baseline = true, track = "open" }
        e = { withdrawn = true }
    """
    files = {f"{team}.tsv": right(count) for team, count in zip("abcde", (18, 16, 14, 19, 20), strict=True)}
    found = board(tmp_path, files, "--teams", write(tmp_path, {"teams.toml": roster}) / "teams.toml")
    assert sorted(rows(found, "team", "name", "affiliation", "track", "rank", "score")) == [
        ("a", "Team Á", "Split", "open", 1, 0.9),
        ("b", "b", None, "closed", 1, 0.8),
        ("c", "c", None, "open", 2, 0.7),
        ("d", "d", None, "open", None, 0.95),
    ]
    assert "e" not in found["teams"]
    for page in ("index.html", "leaderboard.md", "leaderboard.tex", "leaderboard.csv"):
        assert all(word in (tmp_path / "site" / page).read_text("utf-8") for word in ("Team Á", "closed")), (
            page
        )


@pytest.mark.parametrize(
    ("roster", "words"),
    [
        ("[a]\nwithdrawn = 'yes'", "withdrawn"),
        ("[a]\ntrak = 'x'", "track"),
        ("a = 1", "table"),
        ("[a", "teams.toml"),
    ],
)
def test_a_broken_roster(tmp_path, roster, words):
    write(tmp_path, {"teams.toml": roster, "teams/a.tsv": right(18)})
    options = [
        "--gold",
        labelled(tmp_path, TRUTH),
        "--out",
        tmp_path / "site",
        "--teams",
        tmp_path / "teams.toml",
    ]
    done = cli("leaderboard", tmp_path / "teams", *options)
    assert (done.exit_code, words in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("pattern", "files", "expected"),
    [
        (
            "{team}_{task}_{run}.tsv",
            {
                "my_lab_NLI_1.tsv": 12,
                "my_lab_rte_2.tsv": 16,
                "my_lab_hard_nli_1.tsv": 20,
                "x_nli_1.tsv.bak": 20,
            },
            [("my_lab", None, 0.7)],
        ),
        ("{task}/{system} (*).tsv", {"nli/a (final).tsv": 18, "nli/b.tsv": 20}, [("a", None, 0.9)]),
        (
            "{team}/dev/{task}-epoch{run}.tsv",
            {"a/dev/nli-epoch1.tsv": 12, "a/dev/nli-epoch2.tsv": 16},
            [("a", None, 0.7)],
        ),
        (
            "{team}/{task}/seed{run}/checkpoint-{step}/p.tsv",
            {f"a/nli/seed{s}/checkpoint-{n}/p.tsv": n + 2 * s for s in (1, 2) for n in (9, 15)},
            [("a", 15, 0.9), ("a", 9, 0.6)],
        ),
    ],
)
def test_a_pattern_says_what_each_part_of_a_path_is(tmp_path, pattern, files, expected):
    keys = {"kind": "classification", "gold": "g.tsv", "metric": "accuracy", "combine": "mean"}
    files = {name: right(count) for name, count in files.items()}
    gold = suite(
        tmp_path,
        {"g.tsv": table(enumerate(TRUTH), "id\tlabel")},
        nli=keys | {"aliases": ["rte"]},
        hard_nli=keys,
    )
    found = board(tmp_path, files, "--pattern", pattern, gold=gold)
    assert rows(found, "team", "step", "score", task="nli") == expected
    assert set(rows(found, "status", task="nli")) == {("official",)}


def test_two_files_that_a_pattern_calls_one_run_are_an_error(tmp_path):
    files = {"t-old.tsv": right(12), "t-new.tsv": right(18)}
    assert (
        scored(tmp_path, files, labelled(tmp_path, TRUTH), pattern="{task}-*.tsv").tasks["t"].status
        == "invalid"
    )


RUN = table(enumerate("abab"))


def zipped(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


@pytest.mark.parametrize("pattern", [None, "{team}/{task}/seed{run}.tsv"])
def test_uploads_that_differ_in_letter_case_are_one_teams(tmp_path, pattern):
    teams = write(tmp_path / "teams", {"alpha/t/seed1.tsv": RUN, "beta/t/seed1.tsv": RUN})
    zipped(teams / "Alpha.zip", {"t/seed1.tsv": RUN})
    board = scorer.leaderboard(teams, labelled(tmp_path, "abab"), pattern=pattern)
    assert {name: team.ok for name, team in board.teams.items()} == {"alpha": False, "beta": True}


@pytest.mark.parametrize("pattern", [None, "{team}/{task}/seed{run}.tsv"])
def test_a_zipped_folder_is_graded_with_or_without_a_pattern(tmp_path, pattern):
    zipped(tmp_path / "teams/plain.zip", {"t/seed1.tsv": RUN})
    zipped(tmp_path / "teams/wrapped.zip", {"my upload/t/seed1.tsv": RUN})
    zipped(tmp_path / "teams/inside/upload.zip", {"t/seed1.tsv": RUN})
    board = scorer.leaderboard(tmp_path / "teams", labelled(tmp_path, "abab"), pattern=pattern)
    assert {row.team: row.score for row in board.tasks["t"]} == {"inside": 1, "plain": 1, "wrapped": 1}


def test_a_team_that_fits_no_pattern_is_told_a_name_that_would(tmp_path):
    teams = write(tmp_path / "teams", {"alpha/t/seed1.tsv": RUN, "beta/output.tsv": RUN})
    call = {"pattern": "{team}/{task}/seed{run}.*", "out": tmp_path / "site"}
    assert not scorer.leaderboard(teams, labelled(tmp_path, "abab"), **call).teams["beta"].ok
    assert "beta/t/seed1.tsv" in (tmp_path / "site/teams/beta.html").read_text("utf-8")
