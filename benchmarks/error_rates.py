"""How often intervals cover the truth, and how often tests are wrong or right, on simulated systems.

Each setting draws its own random numbers, so it gives the same figures whichever others are run.
"""

import argparse
import re
import zlib
from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator
from worlds import (
    CANDIDATES,
    ITEM,
    RESAMPLES,
    LabelSets,
    Parses,
    Rankers,
    Scores,
    SpanSets,
    World,
    skill_for,
    system,
    true_score,
)

from scorer.base.arrays import Values
from scorer.stats import ranks
from scorer.stats.estimating import estimate
from scorer.stats.inference import ALPHA
from scorer.stats.paired import Gap
from scorer.stats.resample import one_thread

SEED_SPREADS = {"none": 0.0, "small": 0.05, "large": 0.2}  # standard deviations of a run's skill
SKILL = 0.9
ADVANTAGE = 0.15
TEAMS = 30
FAILED_SEED = "a lead of 0.04, and a failed seed in last place"
SETS = (0.4, 0.25, 0.15, 0.1, 0.05)
WORLDS = {
    "accuracy": World("accuracy", (0.5, 0.5)),
    "macro F1": World("macro_f1", (0.5, 0.25, 0.15, 0.1)),
    "entity F1": SpanSets("entity_micro_f1", SETS, population=400_000),
    "Pearson": World("pearson"),
    "accuracy, 10 uneven documents": World("accuracy", (0.5, 0.5), documents=10, uneven=True),
    "macro F1, 10 uneven documents": World("macro_f1", (0.5, 0.25, 0.15, 0.1), documents=10, uneven=True),
    "entity F1, 10 uneven documents": SpanSets("entity_micro_f1", SETS, False, 10, True, population=400_000),
    "Pearson, 10 uneven documents": World("pearson", documents=10, uneven=True),
    "R²": World("r2"),
    "macro F1, a label of 3 items": World("macro_f1", (0.5, 0.25, 0.15, 0.094, 0.006), exact=True),
    "MCC": World("mcc", (0.8, 0.2)),
    "multi-label macro F1": LabelSets("macro_f1", SETS, population=400_000),
    "accuracy, 40 uneven documents": World("accuracy", (0.5, 0.5), documents=40, uneven=True),
    "accuracy, 40 unnamed documents": World("accuracy", (0.5, 0.5), documents=40, named=False),
    "ROC AUC": Scores("roc_auc", (0.7, 0.3), population=400_000),
    "MAP, 50 queries": Scores("map", (0.7, 0.3), population=400_000),
    "LAS, 50 sentences": Parses("las", population=400_000),
}
MAIN = list(WORLDS)[:4]
OF_DOCUMENTS = list(WORLDS)[4:8]
RUNS = [(1, "none"), *product([3], SEED_SPREADS)]


def shares(outcomes: list[tuple[float, ...]], *formats: str) -> list[str]:
    return [f"{value:{form}}" for value, form in zip(np.mean(outcomes, axis=0), formats, strict=True)]


def small_sets(trials: int, rng: Generator, name: str, items: int, score: float) -> list[str]:
    """Measure one run's interval. Its width is held against the plain ±1.96 standard errors."""
    world = WORLDS[name]
    skill = skill_for(world, score)
    truth = true_score(world, skill)
    outcomes = []
    for _ in range(trials):
        gold = world.gold(items, rng)
        if one := system(world, gold, world.effects(gold, ITEM, rng), np.array([skill]), rng):
            low, high = one.interval(gold.task.metric.bounds)
            outcomes.append((low <= truth <= high, high - low, 2 * 1.96 * one.item_variance**0.5))
    covered, width, plain_width = np.array(outcomes).T
    return [f"{covered.mean():.1%}", f"{width.min():.4f}", f"{width.mean() / plain_width.mean():.2f}"]


def seeds(trials: int, rng: Generator, name: str, runs: int, variance: str) -> list[str]:
    """Draw two systems that are equally good and one that is better, on 500 items."""
    world = WORLDS[name]
    spread = SEED_SPREADS[variance]
    truth = true_score(world, SKILL, spread)
    outcomes = []
    for _ in range(trials):
        gold = world.gold(500, rng)
        items = world.effects(gold, ITEM, rng)
        one, twin, better = (
            system(world, gold, items, rng.normal(skill, spread, runs), rng)
            for skill in (SKILL, SKILL, SKILL + ADVANTAGE)
        )
        low, high = one.interval(gold.task.metric.bounds)
        lead = better.value - one.value
        is_found = Gap.between(better, one).p_value() < ALPHA and lead > 0
        outcomes.append((low <= truth <= high, Gap.between(one, twin).p_value() < ALPHA, is_found, lead))
    return shares(outcomes, ".1%", ".1%", ".0%", ".3f")


def few_differences(trials: int, rng: Generator, name: str, items: int, differing: int) -> list[str]:
    """Draw two runs that are alike, but for so many items, on each of which a coin says who is right."""
    world = WORLDS[name]
    outcomes = []
    for _ in range(trials):
        gold = world.gold(items, rng)
        shared = world.run(gold, world.effects(gold, ITEM, rng), SKILL, rng)["label"]
        wrong = world.run(gold, np.full(items, 1.0 if name == "Pearson" else 9.0), 0, rng)["label"]
        chosen = rng.permutation(np.flatnonzero(wrong != gold.truth))[:differing]
        coins = rng.random(len(chosen)) < 0.5
        sides = []
        for is_right in (coins, ~coins):
            run = shared.copy()
            run[chosen] = np.where(is_right, gold.truth[chosen], wrong[chosen])
            sides.append(estimate(gold.task.metric, [gold.paired(Values(label=run))], RESAMPLES, 0))
        outcomes.append((Gap.between(*sides).p_value() < ALPHA,))
    return shares(outcomes, ".1%")


def few_queries(trials: int, rng: Generator, metric: str, queries: int) -> list[str]:
    """Draw two rankers that are equally good, with one run each."""
    world = Rankers(metric, (0.7, 0.3))
    outcomes = []
    for _ in range(trials):
        gold = world.gold(queries * CANDIDATES, rng)
        items = world.effects(gold, ITEM, rng)
        one, twin = (system(world, gold, items, np.array([SKILL / 2]), rng) for _ in range(2))
        outcomes.append((Gap.between(one, twin).p_value() < ALPHA,))
    return shares(outcomes, ".1%")


def equivalence(trials: int, rng: Generator, name: str, items: int, runs: int, variance: str) -> list[str]:
    """Test a margin of 0.04, on systems that are that far apart and on equal ones."""
    world = WORLDS[name]
    spread = SEED_SPREADS[variance]
    score = true_score(world, SKILL, spread)
    worse_skill = skill_for(world, score - 0.04, spread)
    margin = score - true_score(world, worse_skill, spread)
    outcomes = []
    for _ in range(trials):
        gold = world.gold(items, rng)
        effects = world.effects(gold, ITEM, rng)
        one, *others = (
            system(world, gold, effects, rng.normal(skill, spread, runs), rng)
            for skill in (SKILL, worse_skill, SKILL)
        )
        gaps = [Gap.between(one, other) for other in others]
        outcomes.append(tuple(max(gap.p_reaching(margin), gap.p_reaching(-margin)) < ALPHA for gap in gaps))
    return shares(outcomes, ".1%", ".0%")


def boards(trials: int, rng: Generator, field: str, runs: int, variance: str) -> list[str]:
    """Rank 30 teams by accuracy on 1,000 items. Equal teams may have any of the ranks that they share."""
    world = replace(WORLDS["accuracy"], population=100_000)
    spread = SEED_SPREADS[variance]
    spaced = np.linspace(0.86, 0.6, TEAMS - 1)
    scores = {
        "a lead of 0.04": [0.9, *spaced],
        FAILED_SEED: [0.9, *spaced],
        "a lead of 0.04 over a close field": [0.84, *np.linspace(0.8, 0.65, TEAMS - 1)],
        "two equal leaders": [0.9, 0.9, *spaced[:-1]],
        "all equal": [0.8] * TEAMS,
        "steps of 0.001": np.linspace(0.8, 0.771, TEAMS),
    }[field]
    skill_of = {score: skill_for(world, score, spread) for score in set(scores)}
    best_ranks = [1 + sum(other > score for other in scores) for score in scores]
    worst_ranks = [sum(other >= score for other in scores) for score in scores]
    leads = []
    held = np.zeros(TEAMS)
    for _ in range(trials // 2):
        gold = world.gold(1000, rng)
        items = world.effects(gold, ITEM, rng)
        teams = [system(world, gold, items, rng.normal(skill_of[s], spread, runs), rng) for s in scores]
        if field == FAILED_SEED:
            skills = np.append(rng.normal(skill_of[scores[-1]], spread, runs - 1), 0)
            teams[-1] = system(world, gold, items, skills, rng)
        teams = [team.without_seeds() for team in teams]
        order = sorted(range(TEAMS), key=lambda team: -teams[team].value)
        contest = ranks.contest([teams[team] for team in order], list(map(str, order)), [False] * TEAMS)
        is_verified = contest.has_a_verified_lead and contest.ranks[1] > 1
        is_true = worst_ranks[order[0]] == 1
        leads.append((is_verified and is_true, is_verified and not is_true))
        for team, (best, worst) in zip(order, contest.ranges(), strict=True):
            held[team] += best <= worst_ranks[team] and best_ranks[team] <= worst
    return [*shares(leads, ".1%", ".1%"), f"{held.min() / len(leads):.1%}"]


class Part(NamedTuple):
    measure: Callable[..., list[str]]
    header: str
    settings: list[tuple]


SCORES = (0.6, 0.8, 0.95, 0.99)
FIELDS = (
    "a lead of 0.04",
    FAILED_SEED,
    "a lead of 0.04 over a close field",
    "two equal leaders",
    "all equal",
    "steps of 0.001",
)
PARTS = {
    "small": Part(
        small_sets,
        "metric | items | true score | coverage | least width | width, against the plain one",
        [*product(MAIN, (20, 50, 100, 500), SCORES), *product(OF_DOCUMENTS, [500], SCORES)],
    ),
    "few": Part(
        few_differences,
        "metric | items | differing | false wins",
        list(product(MAIN, (50, 500), (4, 6, 8, 11, 16, 25))),
    ),
    "queries": Part(
        few_queries, "metric | queries | false wins", list(product(("map", "ndcg", "mrr"), range(2, 10)))
    ),
    "equivalence": Part(
        equivalence,
        "metric | items | seeds | seed variance | false equivalence | power",
        [(name, items, *runs) for name, items, runs in product(MAIN[:2], (100, 500, 2000), RUNS)],
    ),
    "boards": Part(
        boards,
        "teams | seeds | seed variance | true lead found | false lead | least coverage of a range",
        [(field, *runs) for field, runs in product(FIELDS, RUNS[:3])],
    ),
    "seeds": Part(
        seeds,
        "metric | seeds | seed variance | coverage | false wins | power | for a gap of",
        [(name, *runs) for name, runs in product(WORLDS, RUNS) if name not in OF_DOCUMENTS[1:]],
    ),
}


def row(part: Part, setting: tuple, trials: int) -> str:
    rng = np.random.default_rng(zlib.crc32(repr(setting).encode()))
    with one_thread():
        return f"| {' | '.join([*map(str, setting), *part.measure(trials, rng, *setting)])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=f"of {', '.join(PARTS)}")
    parser.add_argument("--trials", type=int, default=2000, help="for each setting; a board gets half")
    parser.add_argument("--only", default="", metavar="REGEX", help="the settings to run")
    parser.add_argument("--jobs", type=int, default=-1)
    given = parser.parse_args()
    for part in map(PARTS.__getitem__, given.parts):
        print(f"\n| {part.header} |\n{'| --- ' * (part.header.count('|') + 1)}|")
        chosen = [setting for setting in part.settings if re.search(given.only, " ".join(map(str, setting)))]
        rows = (delayed(row)(part, setting, given.trials) for setting in chosen)
        for line in Parallel(given.jobs, return_as="generator")(rows):
            print(line, flush=True)


if __name__ == "__main__":
    main()
