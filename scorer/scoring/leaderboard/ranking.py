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

LEADERS = 20  # whose pairs a page shows


Row = tuple[Standing, Evidence]


def _rows(entrant: Entrant, entry: TaskResult | GroupResult, profile: Profile) -> Iterator[Row]:
    systems: Sequence[TaskResult | GroupResult] = entry.systems or [entry]
    others = entry.other_runs if isinstance(entry, TaskResult) else ()
    for at, system in enumerate([*systems, *others]):
        row = Standing(
            team=entrant.name,
            name=profile.name or entrant.name,
            run=system.run,
            step=entrant.step,
            affiliation=profile.affiliation,
            track=profile.track,
            baseline=profile.baseline,
            late=profile.late,
            metric=system.metric if isinstance(system, TaskResult) else "mean",
            lower_is_better=system.about.lower_is_better,
            status=system.status,
            score=system.score,
            ci=system.ci,
            report=entrant.report,
            contrastive=at >= len(systems),
            is_one_of_several=bool(entry.systems) or at >= len(systems),
        )
        if isinstance(system, TaskResult):
            row = replace(row, setting=system.setting, dev_score=system.dev_score)
        if isinstance(system, TaskResult) and system.score is not None:
            reported = {name: system.metrics[name] for name in system.about.reported}
            row = replace(row, std=system.std, scores=tuple(system.run_scores), metrics=reported)
        yield row, system.evidence


def rank(
    entries: Sequence[tuple[Entrant, TaskResult | GroupResult]], roster: Roster, strict: bool
) -> tuple[Standing, ...]:
    """Return each track's ranked rows, best first, and then all the others."""
    sign = 1 if entries[0][1].about.lower_is_better else -1
    rows = [row for entrant, entry in entries for row in _rows(entrant, entry, roster.of(entrant.name))]
    rows.sort(key=lambda row: (row[0].score is None, sign * (row[0].score or 0), row[0].team))
    tracks: dict[str, list[Row]] = defaultdict(list)
    unranked = []
    for row, evidence in rows:
        counts = row.status == "official" or (row.status == "provisional" and not strict)
        if counts and not row.is_only_shown:
            tracks[row.track or ""].append((row, evidence))
        else:
            unranked.append(row)
    return (
        *(
            row
            for track in sorted(tracks, key=lambda track: (not track, track))
            for row in _placed(tracks[track])
        ),
        *unranked,
    )


def _placed(best_first: list[Row]) -> list[Standing]:
    places = ranks.shared_ranks([row.score or 0.0 for row, _ in best_first])
    placed = [
        replace(row, rank=place, tied_with_best=place == 1)
        for (row, _), place in zip(best_first, places, strict=True)
    ]
    estimates = [evidence.estimate for _, evidence in best_first if evidence.estimate]
    if len(estimates) < len(placed):
        return placed
    leader, *others = _tested(placed, estimates)
    of_rivals = (evidence for row, evidence in best_first if row.team != leader.team)
    first, second = best_first[0][1].with_seeds, next(of_rivals, Evidence()).with_seeds
    has_seeds = any(len(row.scores) > 1 for row, _ in best_first[:2])
    if first and second and (has_seeds or Gap.between(first, second).seed_share):
        leader = replace(leader, p_with_seeds=Gap.between(first, second).p_value())
    return [leader, *others]


def _tested(placed: list[Standing], estimates: list[Estimate]) -> list[Standing]:
    best_step = {row.team: row.step for row in reversed(placed)}
    is_minor = [row.step != best_step[row.team] for row in placed]
    with one_thread():
        contest = ranks.contest(estimates, [row.team for row in placed], is_minor)
    leaders = contest.p[:LEADERS, :LEADERS].tolist()
    tested = []
    for at, (row, span) in enumerate(zip(placed, contest.ranges(), strict=True)):
        is_close = row.rank != 1 and (span[0] == 1 or contest.contesting[at])
        tested.append(
            replace(
                row,
                rank_range=span,
                tied_with_best=span[0] == 1,
                contests_the_lead=bool(contest.contesting[at]),
                is_close_by_seeds=bool(is_close and _only_seeds_leave_open(estimates, at)),
                p_values=tuple(leaders[at]) if at < LEADERS else (),
            )
        )
    return tested


def _only_seeds_leave_open(best_first: list[Estimate], at: int) -> bool:
    """Return whether the test items alone put a row behind the leader, even by the strictest correction."""
    gap = Gap.between(best_first[0], best_first[at])
    return gap.seed_share > 0 and gap.without_seeds().p_value() * (len(best_first) - 1) < ALPHA


def flag_copies(results: Sequence[tuple[Entrant, Result]], roster: Roster, log: Log) -> None:
    """Warn of teams that share a run. One is enough, whatever its format, name or seed."""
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
