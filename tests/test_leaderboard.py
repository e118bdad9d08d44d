"""Grading many teams, and the files that it writes."""

import csv
import json
import shutil
import statistics

import pytest
from helpers import DEMO, HOSTILE_NAMES, TEAMS, cli, labelled, table, tree, write

import scorer


def right(count, seeds=(1, 2)):
    """Runs on 200 items that are all `a`, of which this many are right."""
    return {
        f"t/seed{seed}.txt": table(enumerate("a" * (count - seed) + "b" * (200 - count) + "a" * seed))
        for seed in seeds
    }


@pytest.fixture
def contest(tmp_path):
    teams = {
        "top": right(190),
        "twin": right(190),
        "near": right(189),
        "far": right(100),
        "hasty": right(199, [1]),
    }
    teams |= {"broken": {"t/seed1.txt": "a\n"}, "empty": {"README.md": "x"}}
    for name, files in teams.items():
        write(tmp_path / "teams" / name, files)
    write(tmp_path / "teams", {"damaged.zip": "not a zip", "notes.docx": "x"})
    return tmp_path / "teams", labelled(tmp_path, "a" * 200, labels=["a", "b"], runs=2)


def test_ranks_and_ranges(contest):
    board = scorer.leaderboard(*contest)
    assert [(r.team, r.status, r.score, r.rank, r.rank_range) for r in board.tasks["t"]] == [
        ("hasty", "provisional", 0.995, 1, (1, 1)),
        ("top", "official", 0.95, 2, (2, 4)),
        ("twin", "official", 0.95, 2, (2, 4)),
        ("near", "official", 0.945, 4, (2, 4)),
        ("far", "official", 0.5, 5, (5, 5)),
        ("broken", "invalid", None, None, None),
    ]
    assert [p.message for p in board.problems if p.code == "identical-teams"] == [
        "The teams 'top', 'twin' handed in the same predictions for 't'."
    ]


def test_strict_leaves_a_provisional_team_unranked(contest):
    rows = scorer.leaderboard(*contest, strict=True).tasks["t"]
    assert [(r.team, r.rank, r.tied_with_best) for r in rows[:5]] == [
        ("top", 1, True),
        ("twin", 1, True),
        ("near", 3, True),
        ("far", 4, False),
        ("hasty", None, False),
    ]


def test_broken_teams_are_listed_with_their_reasons(contest, tmp_path):
    done = cli("leaderboard", contest[0], "--gold", contest[1], "--out", tmp_path / "out", "--strict")
    files = {name: data.decode() for name, data in tree(tmp_path / "out").items()}
    assert done.exit_code == 0
    assert len([name for name in files if name.startswith("teams/")]) == 8
    for name in ("index.html", "leaderboard.md", "leaderboard.json"):
        assert all(code in files[name] for code in ("missing-items", "no-predictions", "unreadable"))
    assert len(files["leaderboard.csv"].splitlines()) == 1 + 8
    assert r"top & \textbf{0.950 $\pm$ 0.000} \\" in files["leaderboard.tex"]
    assert r"near & \underline{0.945 $\pm$ 0.000} \\" in files["leaderboard.tex"]


def test_the_lowest_error_ranks_first(tmp_path):
    teams = write(tmp_path / "teams", {"a/t.json": "[3, 4, 5]", "b/t.json": "[1, 2, 4]"})
    board = scorer.leaderboard(teams, labelled(tmp_path, [1, 2, 3], metric="mae"), resamples=0)
    assert [(row.team, row.rank, row.rank_range) for row in board.tasks["t"]] == [
        ("b", 1, None),
        ("a", 2, None),
    ]


def test_one_worker_and_two_write_the_same_bytes(tmp_path):
    done = [cli("leaderboard", TEAMS, "--gold", DEMO, "--out", tmp_path / n, "--jobs", n) for n in "12"]
    assert done[0].stdout == done[1].stdout
    assert tree(tmp_path / "1") == tree(tmp_path / "2")
    (best, *_), alone = (
        json.loads(tree(tmp_path)["2/leaderboard.json"])["groups"]["overall"],
        scorer.score(TEAMS / "large", gold=DEMO),
    )
    assert best["score"] == alone.groups["overall"].score > 0.8


def test_regrading_replaces_its_own_files_and_no_others(contest, tmp_path):
    out = tmp_path / "out"
    scorer.leaderboard(*contest, out=out)
    shutil.rmtree(contest[0] / "far")
    scorer.leaderboard(*contest, out=write(out, {"CNAME": "mine"}))
    assert {"CNAME", "teams/far.html"} & tree(out).keys() == {"CNAME"}
    with pytest.raises(scorer.ScorerError, match="would be overwritten"):
        scorer.leaderboard(*contest, out=write(tmp_path / "site", {"index.html": "mine"}))
    assert tree(tmp_path / "site") == {"index.html": b"mine"}


def test_team_names_stay_text(tmp_path):
    for count, name in enumerate(HOSTILE_NAMES):
        write(tmp_path / "teams" / name, right(150 + count))
    gold = labelled(tmp_path, "a" * 200, labels=["a", "b"])
    done = cli("leaderboard", tmp_path / "teams", "--gold", gold, "--out", tmp_path / "out")
    files = {name: data.decode() for name, data in tree(tmp_path / "out").items()}
    assert all(name in done.stdout for name in HOSTILE_NAMES)
    assert set(json.loads(files["leaderboard.json"])["teams"]) == set(HOSTILE_NAMES)
    in_csv = {row["team"] for row in csv.DictReader(files["leaderboard.csv"].splitlines())}
    assert in_csv == {"'=1+1", *HOSTILE_NAMES} - {"=1+1"}
    for shown in ("| &lt;img src=x&gt; |", r"| a\_b &amp; c\|d |", r"| \[red\]\*x\* |"):
        assert shown in files["leaderboard.md"]
    for shown in (
        r"\textless{}img src=x\textgreater{}",
        r"a\_b \& c\textbar{}d",
        r"\textbackslash{}input\{x\} 5\%",
    ):
        assert f" & {shown} & " in files["leaderboard.tex"]
    assert not any("<img" in text for name, text in files.items() if name.endswith(".html"))


@pytest.mark.parametrize("metric", ["macro_f1", "r2"])
def test_nothing_written_tells_which_item_has_which_label(tmp_path, metric):
    """Two golds that swap the labels of items with the same prediction give the same files."""
    teams = write(tmp_path / "teams", {"a/t.tsv": table(enumerate([0, 0, 1, 1, 2, 2] * 10))})
    written = []
    for name, truth in {"x": [0, 1, 1, 2, 2, 0], "y": [1, 0, 2, 1, 0, 2]}.items():
        out = tmp_path / name / "out"
        gold = labelled(tmp_path / name, truth * 10, metric=metric)
        assert (
            cli("leaderboard", teams, "--gold", gold, "--out", out, "--details", "--resamples", 0).exit_code
            == 0
        )
        signature = json.loads((out / "leaderboard.json").read_bytes())["signature"].split("|")[1].encode()
        written.append({path: data.replace(signature, b"") for path, data in tree(out).items()})
    assert written[0] == written[1]


def test_runs_that_are_not_called_seeds_need_a_policy(tmp_path):
    good, poor = (table(enumerate(run)) for run in ("abab" * 5, "aabb" * 5))
    write(
        tmp_path / "teams",
        {"x/t_run1.tsv": good, "x/t_run2.tsv": poor, "y/t_seed1.tsv": good, "y/t_seed2.tsv": poor},
    )
    call = ["leaderboard", tmp_path / "teams", "--out", tmp_path / "site", "--gold"]
    done = cli(*call, labelled(tmp_path, "abab" * 5))
    assert (done.exit_code, (tmp_path / "site").exists()) == (2, False)
    assert 'combine = "primary"' in done.stderr.splitlines()
    without = scorer.score(tmp_path / "teams/x", gold=labelled(tmp_path, "abab" * 5)).signature
    board = scorer.leaderboard(tmp_path / "teams", labelled(tmp_path, "abab" * 5, combine="mean"))
    assert ([row.score for row in board.tasks["t"]], board.signature) == ([3 / 4, 3 / 4], without)
    shutil.rmtree(tmp_path / "teams/x")
    assert scorer.leaderboard(tmp_path / "teams", labelled(tmp_path, "abab" * 5)).tasks["t"][0].score == 3 / 4


def seeds_with(*counts):
    """A run for each count, with that many of 400 items right. All get the same items wrong first."""
    truth = "ab" * 200
    flipped = truth.translate({97: "b", 98: "a"})
    return {
        f"t/seed{n}.tsv": table(enumerate(truth[:count] + flipped[count:]))
        for n, count in enumerate(counts, 1)
    }


def test_a_failed_seed_far_behind_does_not_blur_the_lead(tmp_path):
    teams = {"first": (392, 393, 391), "second": (360, 362, 361), "last": (300, 301, 2)}
    for name, counts in teams.items():
        write(tmp_path / "teams" / name, seeds_with(*counts))
    gold = labelled(tmp_path, "ab" * 200, runs=3)
    rows = scorer.leaderboard(tmp_path / "teams", gold).tasks["t"]
    assert [(row.rank_range, row.tied_with_best) for row in rows] == [
        ((1, 1), True),
        ((2, 2), False),
        ((3, 3), False),
    ]
    assert rows[2].std == pytest.approx(statistics.stdev(count / 400 for count in teams["last"]))
    alone = scorer.score(tmp_path / "teams/last", gold=gold).tasks["t"].ci
    assert alone[1] - alone[0] > 5 * (rows[2].ci[1] - rows[2].ci[0])


@pytest.mark.parametrize(
    ("counts", "words"), [((360, 362, 361), "would also survive"), ((385, 386, 200), "may not survive")]
)
def test_one_sentence_says_whether_the_lead_would_survive_retraining(tmp_path, counts, words):
    write(tmp_path / "teams/first", seeds_with(392, 393, 391))
    write(tmp_path / "teams/second", seeds_with(*counts))
    done = cli(
        "leaderboard",
        tmp_path / "teams",
        "--gold",
        labelled(tmp_path, "ab" * 200),
        "--out",
        tmp_path / "site",
    )
    assert "the lead is real" in " ".join(done.output.split())
    assert f"the lead over second {words} retraining" in " ".join(done.output.split())


def test_a_late_entry_is_shown_and_not_ranked_and_tables_name_their_metric(tmp_path):
    write(
        tmp_path,
        {
            "teams/a/t.txt": "1\n2\n3\n",
            "teams/b/t.txt": "1\n2\n4\n",
            "teams.toml": "a.late = true\nc.name = 'Gone'",
        },
    )
    gold = labelled(tmp_path, [1, 2, 3], metric="mae")
    board = scorer.leaderboard(
        tmp_path / "teams", gold, roster=tmp_path / "teams.toml", out=tmp_path / "site"
    )
    assert [(row.team, row.rank, row.late) for row in board.tasks["t"]] == [
        ("b", 1, False),
        ("a", None, True),
    ]
    first = next(csv.DictReader((tmp_path / "site/leaderboard.csv").read_text("utf-8").splitlines()))
    assert (first["metric"], first["lower_is_better"]) == ("mae", "True")
    assert '<a href="#not-graded">Gone</a>' in (tmp_path / "site/index.html").read_text("utf-8")


def test_items_that_were_removed_from_the_gold_call_for_surplus(tmp_path):
    write(tmp_path, {f"teams/{team}/t.tsv": table(enumerate("ababaa")) for team in "xy"})
    done = cli(
        "leaderboard", tmp_path / "teams", "--gold", labelled(tmp_path, "abab"), "--out", tmp_path / "site"
    )
    assert "surplus = true" in done.stderr.splitlines()


@pytest.mark.parametrize("lost", ["leaderboard.json", "index.html"])
def test_a_killed_build_does_not_block_the_next(contest, tmp_path, lost):
    scorer.leaderboard(*contest, out=tmp_path / "site")
    whole = tree(tmp_path / "site")
    (tmp_path / "site" / lost).unlink()
    scorer.leaderboard(*contest, out=tmp_path / "site")
    assert tree(tmp_path / "site") == whole
