"""`--since`: the teams whose score, rank or status differs from that in an earlier leaderboard.json."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from typing import Any

from scorer.base.problems import ScorerError
from scorer.base.toml_keys import is_number
from scorer.scoring.results.base import signature_parts
from scorer.scoring.results.standings import Leaderboard, Move, Placing, Since

Row = tuple[str, str, str, str | None, int | None]  # ("task" or "group", its name, team, run, step)


@dataclass(frozen=True)
class Earlier:
    suite: str
    signature: str
    placings: Mapping[Row, Placing]


def _placings(board: Mapping[str, Any]) -> Iterator[tuple[Row, Placing]]:
    """Yield each row's key and placing. The key has the run only if some team has several rows."""
    for kind in ("group", "task"):
        for name, rows in board[f"{kind}s"].items():
            teams = [(row["team"], row.get("step")) for row in rows]
            has_several_runs = len(set(teams)) < len(teams)
            for row in rows:
                if not all(row[key] is None or is_number(row[key]) for key in ("score", "rank")):
                    raise ValueError("a score or a rank is not a number")
                run = row.get("run") if has_several_runs else None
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
        raise ScorerError(
            f"{path} is not the JSON file of a leaderboard. Give an earlier leaderboard.json."
        ) from None


def _is_same(before: Placing | None, now: Placing | None) -> bool:
    """Return whether two placings agree, ignoring the last digits, which may differ between machines."""
    if before is None or now is None or (before.rank, before.status) != (now.rank, now.status):
        return False
    if before.score is None or now.score is None:
        return before.score == now.score
    return isclose(before.score, now.score, rel_tol=1e-12, abs_tol=1e-12)


def compared(board: Leaderboard, earlier: Earlier) -> Since:
    unrelated = earlier.suite != board.suite and board.tasks.keys().isdisjoint(
        row[1] for row in earlier.placings
    )
    signed_earlier = signature_parts(earlier.signature)
    if unrelated or signed_earlier.get("split") != board.signed.get("split"):
        raise ScorerError("The earlier leaderboard is for another suite or split.")
    now = dict(_placings(board.to_dict()))
    moves = [
        Move(*row, earlier.placings.get(row), now.get(row))
        for row in {**now, **earlier.placings}
        if not _is_same(earlier.placings.get(row), now.get(row))
    ]
    gold_changed = signed_earlier.get("gold") != board.signed.get("gold")
    return Since(earlier.signature, gold_changed, tuple(moves))
