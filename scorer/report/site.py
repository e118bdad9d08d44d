"""The folder that `leaderboard` writes."""

from __future__ import annotations

import json
from contextlib import AbstractContextManager
from pathlib import Path

from scorer.output import new_folder, write_text
from scorer.report import board_blocks, html, markup
from scorer.scoring.results.scores import Result
from scorer.scoring.results.standings import Leaderboard


def _is_ours(out: Path) -> bool:
    """An earlier leaderboard may be replaced, unless someone has put files of their own among its pages."""
    try:
        board = json.loads((out / "leaderboard.json").read_bytes())
        teams = board["teams"]
        reports = {out / team["report"] for team in teams.values()}
        reports |= {out / report for report in board.get("pages", ())}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
    return set(out.glob("teams/[!.]*")) <= reports


def staged(out: Path) -> AbstractContextManager[Path]:
    return new_folder(out, ours=_is_ours(out))


def write_team(folder: Path, result: Result, path: str) -> None:
    write_text(folder / path, html.submission_page(result, back="../index.html"))


def write_board(folder: Path, board: Leaderboard) -> None:
    write_text(folder / "leaderboard.json", markup.as_json(board))
    write_text(folder / "leaderboard.csv", markup.as_csv(board))
    write_text(folder / "leaderboard.md", markup.markdown(board_blocks.of_board(board), board.signature))
    write_text(folder / "leaderboard.tex", markup.latex(board_blocks.for_a_paper(board), board.signature))
    write_text(folder / "index.html", html.board_page(board))
