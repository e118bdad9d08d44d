"""From the teams' results to a leaderboard."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from scorer.problems import Log, listed
from scorer.scoring.results.scores import GroupResult, Result, TaskResult
from scorer.scoring.results.standings import Standing
from scorer.scoring.stats import ranks
from scorer.scoring.stats.inference import ALPHA
from scorer.scoring.stats.resample import one_thread

LEADERS = 20  # whose pairs a page shows


def _standing(team: str, entry: TaskResult | GroupResult) -> Standing:
    standing = Standing(team=team, status=entry.status, score=entry.score, ci=entry.ci)
    if isinstance(entry, GroupResult) or entry.score is None:
        return standing
    return replace(standing, std=entry.std, scores=tuple(entry.run_scores))


def rank(entries: Mapping[str, TaskResult | GroupResult], strict: bool) -> tuple[Standing, ...]:
    """The ranked teams, best first, and then the others."""
    sign = 1 if next(iter(entries.values())).about.lower_is_better else -1
    rows = [_standing(team, entry) for team, entry in entries.items()]
    rows.sort(key=lambda row: (row.score is None, sign * (row.score or 0), row.team))
    ranked = [row for row in rows if row.status == "official" or (row.status == "provisional" and not strict)]
    places = ranks.shared_ranks([row.score or 0.0 for row in ranked])
    placed = [
        replace(row, rank=place, tied_with_best=place == 1) for row, place in zip(ranked, places, strict=True)
    ]
    estimates = [estimate for row in ranked if (estimate := entries[row.team].evidence.estimate)]
    if estimates and len(estimates) == len(ranked):
        with one_thread():
            p = ranks.adjusted_p(estimates, places)
        leaders = (p[:LEADERS, :LEADERS] * p[:LEADERS, :LEADERS].T).tolist()  # the lower half is all ones
        placed = [
            replace(
                row,
                rank_range=span,
                tied_with_best=bool(p[: places.count(1), at].min() >= ALPHA),
                p_values=tuple(leaders[at]) if at < LEADERS else (),
            )
            for at, (row, span) in enumerate(zip(placed, ranks.rank_ranges(p), strict=True))
        ]
    taken = {row.team for row in ranked}
    return (*placed, *(row for row in rows if row.team not in taken))


def flag_copies(results: Mapping[str, Result], log: Log) -> None:
    """One shared run is enough, whatever its format, name or seed."""
    owners: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for team, result in results.items():
        for name, task in result.tasks.items():
            for digest in task.evidence.digests:
                owners[name, digest][team] = None
    shared: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for (name, _), teams in owners.items():
        if len(teams) > 1:
            shared[tuple(teams)][name] = None
    for copies, tasks in shared.items():
        message = f"The teams {listed(copies, 100)} handed in the same predictions for {listed(tasks, 100)}."
        log.add("identical-teams", message)
