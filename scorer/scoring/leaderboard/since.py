"""`--since`: whose score or rank is not what an earlier leaderboard.json had."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from typing import Any

from scorer.base.problems import ScorerError
from scorer.base.toml_keys import is_number
from scorer.scoring.results.standings import Leaderboard, Move, Placing, Since

Row = tuple[str, str, str, str | None, int | None]  # its table's type and name, its team, run and step


@dataclass(frozen=True)
class Earlier:
    suite: str
    signature: str
    placings: Mapping[Row, Placing]


def _placings(board: Mapping[str, Any]) -> Iterator[tuple[Row, Placing]]:
    """Return the rows by key. The run is part of it only where a team has several rows."""
    for kind in ("group", "task"):
        for name, rows in board[f"{kind}s"].items():
            teams = [(row["team"], row.get("step")) for row in rows]
            several = len(set(teams)) < len(teams)
            for row in rows:
                if not all(row[key] is None or is_number(row[key]) for key in ("score", "rank")):
                    raise ValueError("a score or a rank is no number")
                run = row.get("run") if several else None
                yield (
                    (kind, name, str(row["team"]), run, row.get("step")),
                    Placing(row["score"], row["rank"], str(row["status"])),
                )


def read(path: Path) -> Earlier:
    try:
        board = json.loads(path.read_bytes())
        return Earlier(str(board["suite"]), str(board["signature"]), dict(_placings(board)))
    except OSError as error:
        raise ScorerError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ScorerError(f"{path} is no leaderboard's JSON. Give an earlier leaderboard.json.") from None


def _is_same(before: Placing | None, now: Placing | None) -> bool:
    """Return whether two placings agree, but for last digits that may differ between machines."""
    if before is None or now is None or (before.rank, before.status) != (now.rank, now.status):
        return False
    if before.score is None or now.score is None:
        return before.score == now.score
    return isclose(before.score, now.score, rel_tol=1e-12, abs_tol=1e-12)


def _part(signature: str, name: str) -> str | None:
    return dict(part.partition(":")[::2] for part in signature.split("|")).get(name)


def compared(board: Leaderboard, earlier: Earlier) -> Since:
    unrelated = earlier.suite != board.suite and board.tasks.keys().isdisjoint(
        row[1] for row in earlier.placings
    )
    if unrelated or _part(earlier.signature, "split") != _part(board.signature, "split"):
        raise ScorerError("The earlier leaderboard is of another suite or split.")
    now = dict(_placings(board.to_dict()))
    moves = [
        Move(*row, earlier.placings.get(row), now.get(row))
        for row in {**now, **earlier.placings}
        if not _is_same(earlier.placings.get(row), now.get(row))
    ]
    gold_changed = _part(earlier.signature, "gold") != _part(board.signature, "gold")
    return Since(earlier.signature, gold_changed, tuple(moves))
