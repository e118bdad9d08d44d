"""The site that `leaderboard` writes, and which files of an earlier site it may replace."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from scorer.base.output import new_files, write_text
from scorer.base.problems import Problem
from scorer.kinds.base import Task
from scorer.report import board_blocks, html, latex, markup, methods, overview, paper_blocks
from scorer.runs.entrants import SITE_DATA, SITE_PAGES
from scorer.scoring.results.scores import Result
from scorer.scoring.results.standings import Leaderboard, Team

_FILES = (SITE_DATA, "leaderboard.csv", "leaderboard.md", "leaderboard.tex", "index.html")
_PAGE = re.compile(rf"{SITE_PAGES}/[a-z0-9-]+\.html")
# Every file that we write for a site contains the signature, except the CSV, which is known by its header.
_SITE_MARK = re.compile(rb"\bv:[\d.]+\|gold:[0-9a-f]{12}\b|\Atype,name,rank,")


@dataclass(frozen=True)
class Earlier:
    """The site that is already in a folder, with the files that its JSON lists."""

    out: Path
    files: frozenset[str] = frozenset()

    @classmethod
    def at(cls, out: Path) -> Earlier:
        try:
            board = json.loads((out / SITE_DATA).read_bytes())
            listed = [*(team["report"] for team in board["teams"].values()), *board.get("pages", ())]
            pages = list(filter(_PAGE.fullmatch, listed))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return cls(out)
        if not pages:
            return cls(out)
        return cls(out, frozenset(name for name in [*_FILES, *pages] if (out / name).is_file()))

    def wrote(self, name: str) -> bool:
        """Return whether we wrote a file that the JSON does not list, as happens if a build is killed."""
        path = self.out / name
        may_be_ours = name in _FILES or _PAGE.fullmatch(name)
        return bool(may_be_ours and path.is_file() and _SITE_MARK.search(path.read_bytes()))


def _move_order(name: str) -> int:
    """Return the sort key for moving files into the site.

    The teams' pages move before the JSON that lists them, so a build that is killed can always be redone.
    """
    return _FILES.index(name) if name in _FILES else -1


def staged(earlier: Earlier) -> AbstractContextManager[Path]:
    return new_files(earlier.out, earlier.files, earlier.wrote, _move_order)


def _for_a_team(problem: Problem, tasks: Mapping[str, Task]) -> Problem:
    """Add advice on mending the files to a problem whose remedy is a setting, which a team cannot change."""
    settings = {setting for remedy in problem.remedies for setting in remedy}
    if not settings or not problem.task or problem.task not in tasks or problem.severity == "note":
        return problem
    if "pattern" in settings:
        advice = "Hand in one file for each run, and no other predictions."
    else:
        advice = f"Write the file in the template's form: {tasks[problem.task].kind.alignment.file_help}"
    return replace(problem, message=f"{problem.message} {advice}")


def write_team(folder: Path, tasks: Mapping[str, Task], result: Result, path: str) -> None:
    """Write a team's page without its ranks, which are known only once every team is graded."""
    result = replace(result, problems=tuple(_for_a_team(problem, tasks) for problem in result.problems))
    write_text(folder / path, html.submission_page(result, back=f"../index.html#{overview.anchor(path)}"))


def write_board(folder: Path, board: Leaderboard) -> None:
    write_text(folder / SITE_DATA, markup.as_json(board))
    write_text(folder / "leaderboard.csv", markup.as_csv(board))
    write_text(folder / "leaderboard.md", markup.markdown(board_blocks.of_board(board), board.signature))
    write_text(
        folder / "leaderboard.tex",
        latex.document(paper_blocks.of_board(board), methods.paragraph(board), board.signature),
    )
    write_text(folder / "index.html", html.board_page(board))
    places = overview.places(board)
    last_pages = {team.report: team for team in board.teams.values()}
    for page in board.pages:
        team_places = places.get(page, [])
        profile = team_places[0].row if team_places else last_pages.get(page, Team(False, page, (), ""))
        text = (folder / page).read_bytes().decode()
        write_text(folder / page, html.with_standing(text, board, profile, team_places))
