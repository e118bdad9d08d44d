"""Whatever befalls one team's grading, the board goes on, and says whose it was."""

import pytest
from helpers import cli, labelled, write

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
    assert "graded b alone was killed" in (tmp_path / "site/teams/b.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("error", "words"), [(KeyError, "no fault of the team's"), (MemoryError, "Memory ran")]
)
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
