"""From the teams' results to a leaderboard."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from scorer.base.problems import Log, listed
from scorer.runs.entrants import Entrant
from scorer.scoring.leaderboard.roster import Profile, Roster
from scorer.scoring.results.about import Evidence
from scorer.scoring.results.scores import GroupResult, Result, TaskResult
from scorer.scoring.results.standings import Standing
from scorer.stats import ranks
from scorer.stats.inference import ALPHA, Estimate
from scorer.stats.paired import Gap
from scorer.stats.resample import one_thread

LEADERS = 20  # a page shows the pairwise tests among this many of the best rows


Row = tuple[Standing, Evidence]


def _rows(entrant: Entrant, entry: TaskResult | GroupResult, profile: Profile) -> Iterator[Row]:
    """Yield a row for each of a team's systems, and then for each of its contrastive runs."""
    systems: Sequence[TaskResult | GroupResult] = entry.systems or [entry]
    others = entry.other_runs if isinstance(entry, TaskResult) else ()
    for index, system in enumerate([*systems, *others]):
        is_contrastive = index >= len(systems)
        row = Standing(
            team=entrant.name,
            name=profile.name or entrant.name,
            run=system.run,
            step=entrant.step,
            affiliation=profile.affiliation,
            track=profile.track,
            baseline=profile.baseline,
            late=profile.late,
            metric="mean",
            lower_is_better=system.about.lower_is_better,
            status=system.status,
            score=system.score,
            ci=system.ci,
            report=entrant.report,
            contrastive=is_contrastive,
            is_one_of_several=bool(entry.systems) or is_contrastive,
        )
        if isinstance(system, TaskResult):
            row = replace(row, metric=system.metric, setting=system.setting, dev_score=system.dev_score)
            if system.score is not None:
                reported = {name: system.metrics[name] for name in system.about.reported}
                row = replace(row, std=system.std, scores=tuple(system.run_scores), metrics=reported)
        yield row, system.evidence


def rank(
    entries: Sequence[tuple[Entrant, TaskResult | GroupResult]], roster: Roster, strict: bool
) -> tuple[Standing, ...]:
    """Return each track's ranked rows, best first, and then the unranked rows."""
    sign = 1 if entries[0][1].about.lower_is_better else -1
    rows = [row for entrant, entry in entries for row in _rows(entrant, entry, roster.of(entrant.name))]
    rows.sort(key=lambda row: (row[0].score is None, sign * (row[0].score or 0), row[0].team))
    ranked_statuses = ("official",) if strict else ("official", "provisional")
    tracks: dict[str, list[Row]] = defaultdict(list)
    unranked = []
    for row, evidence in rows:
        if row.status in ranked_statuses and not row.is_unranked:
            tracks[row.track or ""].append((row, evidence))
        else:
            unranked.append(row)
    ranked = []
    for track in sorted(tracks, key=lambda track: (not track, track)):
        ranked += _with_ranks(tracks[track])
    return (*ranked, *unranked)


def _with_ranks(best_first: list[Row]) -> list[Standing]:
    """Return one track's rows with their ranks, and with significance tests if all rows have estimates."""
    places = ranks.shared_ranks([row.score or 0.0 for row, _ in best_first])
    ranked = [
        replace(row, rank=place, tied_with_best=place == 1)
        for (row, _), place in zip(best_first, places, strict=True)
    ]
    estimates = [evidence.estimate for _, evidence in best_first if evidence.estimate]
    if len(estimates) < len(ranked):
        return ranked
    leader, *others = _with_tests(ranked, estimates)
    return [replace(leader, p_with_seeds=_p_with_seeds(best_first)), *others]


def _p_with_seeds(best_first: list[Row]) -> float | None:
    """Return the p-value of the leader against the best other team, counting the variance of the seeds."""
    leader, leader_evidence = best_first[0]
    rival_evidence = next((evidence for row, evidence in best_first if row.team != leader.team), Evidence())
    if not leader_evidence.with_seeds or not rival_evidence.with_seeds:
        return None
    gap = Gap.between(leader_evidence.with_seeds, rival_evidence.with_seeds)
    has_seeds = any(len(row.scores) > 1 for row, _ in best_first[:2])
    return gap.p_value() if has_seeds or gap.seed_share else None


def _with_tests(ranked: list[Standing], estimates: list[Estimate]) -> list[Standing]:
    best_step = {row.team: row.step for row in reversed(ranked)}
    is_minor = [row.step != best_step[row.team] for row in ranked]
    with one_thread():
        contest = ranks.contest(estimates, [row.team for row in ranked], is_minor)
    p_among_leaders = contest.p[:LEADERS, :LEADERS].tolist()
    tested = []
    for index, (row, rank_range) in enumerate(zip(ranked, contest.ranges(), strict=True)):
        is_close = row.rank != 1 and (rank_range[0] == 1 or contest.contesting[index])
        tested.append(
            replace(
                row,
                rank_range=rank_range,
                tied_with_best=rank_range[0] == 1,
                contests_the_lead=bool(contest.contesting[index]),
                is_close_by_seeds=bool(is_close and _is_close_only_by_seeds(estimates, index)),
                p_values=tuple(p_among_leaders[index]) if index < LEADERS else (),
            )
        )
    return tested


def _is_close_only_by_seeds(best_first: list[Estimate], index: int) -> bool:
    """Return whether a row would be clearly behind the leader without the seeds' variance (by Bonferroni)."""
    gap = Gap.between(best_first[0], best_first[index])
    return gap.seed_share > 0 and gap.without_seeds().p_value() * (len(best_first) - 1) < ALPHA


def flag_copies(results: Sequence[tuple[Entrant, Result]], roster: Roster, log: Log) -> None:
    """Warn of teams with identical predictions. One shared run is enough, whatever its format or name."""
    owners: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for entrant, result in results:
        for name, task in result.tasks.items():
            for digest in task.evidence.digests:
                owners[name, digest][entrant.name] = None
    shared: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    for (name, _), teams in owners.items():
        if len(teams) > 1:
            shared[tuple(teams)][name] = None
    for copies, tasks in shared.items():
        names = [roster.of(team).name or team for team in copies]
        message = f"The teams {listed(names, 100)} handed in the same predictions for {listed(tasks, 100)}."
        log.add("identical-teams", message)
