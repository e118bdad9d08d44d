"""Whatever befalls one team's grading, the board goes on, and says whose it was."""

import multiprocessing
import os
import select
import subprocess
import sys

import pytest
from helpers import ROOT, cli, labelled, problem, write

import scorer
from scorer.scoring import pipeline

TEAMS = {f"{team}/t.txt": "a\nb\n" for team in "abcdefg"}
# A metric that ends its own process, as the system does when memory runs out.
FATAL = """
import os
def share(gold, predicted):
    if "fatal" in predicted:
        os._exit(9)
    return 1.0
"""


def errors(board):
    return {name: [p.code for p in team.problems] for name, team in board.teams.items() if not team.ok}


def test_a_dead_worker_names_its_team_and_the_others_are_graded(tmp_path):
    gold = labelled(tmp_path, "ab", labels=["a", "b", "fatal"])
    config = (gold / "suite.toml").read_text().replace('"accuracy"', '{ python = "m.py:share" }')
    write(gold, {"m.py": FATAL, "suite.toml": config})
    teams = write(tmp_path / "teams", TEAMS | dict.fromkeys(["b/t.txt", "g/t.txt"], "a\nfatal\n"))
    board = scorer.leaderboard(teams, gold, out=tmp_path / "site", jobs=2, allow_code=True, resamples=0)
    assert errors(board) == {"b": ["not-graded"], "g": ["not-graded"]}
    assert sorted(row.team for row in board.tasks["t"]) == list("acdef")
    assert "grading b crashed or was killed" in (tmp_path / "site/teams/b.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("error", "words"), [(KeyError, "a bug in the scorer"), (MemoryError, "Memory ran")])
def test_our_own_failure_is_not_called_a_teams(tmp_path, monkeypatch, error, words):
    score = pipeline.score

    def failing(submission, *rest):
        if submission.name == "c" and submission.members:
            raise error("SECRET")
        return score(submission, *rest)

    monkeypatch.setattr(pipeline, "score", failing)
    monkeypatch.delenv("SCORER_DEBUG")
    board = scorer.leaderboard(write(tmp_path / "teams", TEAMS), labelled(tmp_path, "ab"), resamples=0)
    assert errors(board) == {"c": ["not-graded"]}
    assert words in board.teams["c"].problems[0].message
    assert "SECRET" not in str(board.to_dict())


def test_a_broken_link_is_the_teams_own_fault(tmp_path):
    teams = write(tmp_path / "teams", TEAMS)
    (teams / "z.zip").symlink_to("nowhere")
    done = cli("leaderboard", teams, "--gold", labelled(tmp_path, "ab"), "--out", tmp_path / "site")
    assert done.exit_code == 0
    assert "unreadable" in (tmp_path / "site/teams/z.html").read_text(encoding="utf-8")


def with_a_costly_team(folder, action):
    """The suite's metric does this for team b alone. There are too few teams for a second worker."""
    gold = labelled(folder, "ab", labels=["a", "b", "fatal"])
    config = (gold / "suite.toml").read_text().replace('"accuracy"', '{ python = "m.py:share" }')
    write(gold, {"m.py": FATAL.replace("os._exit(9)", action), "suite.toml": config})
    return write(folder / "teams", {"a/t.txt": "a\nb\n", "b/t.txt": "a\nfatal\n", "c/t.txt": "b\na\n"}), gold


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has both caps")
@pytest.mark.parametrize(
    ("action", "variable", "cap", "words"),
    [
        ("sum(range(10**15))", "SCORER_TEAM_SECONDS", "2", "stopped at the cap of 2 seconds"),
        ("bytearray(600 * 2**20)", "SCORER_TEAM_MIB", "400", "under a cap of 400 MiB"),
    ],
)
def test_a_cap_costs_only_that_team_its_score(tmp_path, monkeypatch, action, variable, cap, words):
    monkeypatch.setenv(variable, cap)
    board = scorer.leaderboard(*with_a_costly_team(tmp_path, action), allow_code=True, resamples=0)
    assert errors(board) == {"b": ["not-graded"]}
    assert words in board.teams["b"].problems[0].message
    assert variable in problem(board, "assumed").message


@pytest.mark.parametrize("cap", ["0", "1.5", "much"])
def test_a_cap_is_a_whole_number(tmp_path, monkeypatch, cap):
    monkeypatch.setenv("SCORER_TEAM_MIB", cap)
    with pytest.raises(scorer.ScorerError, match="SCORER_TEAM_MIB must be a whole number"):
        scorer.leaderboard(write(tmp_path / "teams", TEAMS), labelled(tmp_path, "ab"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs a named pipe")
@pytest.mark.parametrize("busy", ["__import__('time').sleep(500)", "sum(range(10**15))"])
def test_a_worker_ends_with_its_parent(tmp_path, busy):
    """The worker holds a pipe open, which the system closes when it ends."""
    os.mkfifo(pipe := tmp_path / "pipe")
    teams, gold = with_a_costly_team(tmp_path, f"os.open({str(pipe)!r}, os.O_WRONLY); {busy}")
    call = ["leaderboard", teams, "--gold", gold, "--allow-code", "--out", tmp_path / "site"]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "SCORER_TEAM_SECONDS": "60"}
    with (
        subprocess.Popen([sys.executable, "-m", "scorer", *call], env=environment) as parent,
        pipe.open() as end,
    ):
        parent.kill()
        assert select.select([end], [], [], 30)[0] == [end]


def ranked_teams(teams, gold):
    return len(scorer.leaderboard(teams, gold, resamples=0).tasks["t"])


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_board_is_graded_inside_the_callers_own_pool(tmp_path):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(ranked_teams, [write(tmp_path / "teams", TEAMS), labelled(tmp_path, "ab")]) == 7
