"""How often the intervals cover the truth, and how often a test finds a winner, on simulated systems.

Each trial draws a new test set and three systems: two that are equally good, and one that is better.
Whether a run gets an item right depends on the item, on the item for that system, on the seed, and on chance.
"""

import argparse
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from joblib import Parallel, delayed
from numpy.random import Generator

from scorer.arrays import Floats, Values
from scorer.kinds import KINDS
from scorer.kinds.task import Gold, Task
from scorer.scoring.stats.inference import ALPHA, Estimate
from scorer.scoring.stats.resample import one_thread, resampled

ITEMS, RESAMPLES, POPULATION = 500, 1000, 2_000_000
SEEDS = (3, 5, 10)
SEED_SPREADS = {"none": 0.0, "small": 0.05, "large": 0.2}  # standard deviations of a run's skill
SKILL, ADVANTAGE = 0.9, 0.15
ITEM, SYSTEM, CHANCE = 0.8, 0.4, 0.2**0.5  # standard deviations, whose squares sum to 1


@dataclass(frozen=True)
class World:
    metric: str
    shares: tuple[float, ...] = ()  # of the labels; regression has none
    exact: bool = False  # every test set has just these shares

    def gold(self, items: int, rng: Generator) -> Gold:
        labels = tuple("abcdef"[: len(self.shares)])
        truth: Values
        if self.exact:
            truth = np.repeat(np.arange(len(labels)), [round(share * items) for share in self.shares])
        else:
            truth = rng.choice(len(labels), items, p=self.shares) if labels else rng.uniform(0, 5, items)
        kind = KINDS["classification"](labels=labels) if labels else KINDS["regression"]()
        task = Task(name="t", kind=kind, metric=kind.catalogue()[self.metric])
        return Gold(task=task, keys=[""] * items, values=truth, lines=np.arange(items))

    def run(self, gold: Gold, lasting: Floats, skill: float, rng: Generator) -> Values:
        """`lasting` is the part of each item's difficulty that all of a system's runs share."""
        difficulty = lasting + rng.normal(0, CHANCE, len(gold))
        if not self.shares:
            return gold.truth + difficulty * 1.4 * np.exp(-skill / 2)
        others = np.where(np.eye(len(self.shares)), 0, self.shares).cumsum(axis=1)
        edges = (others / others[:, -1:])[gold.truth]  # a wrong label is drawn by its frequency
        wrong = (rng.random((len(gold), 1)) > edges).sum(axis=1)
        return np.where(difficulty < skill, gold.truth, wrong)


WORLDS = {
    "accuracy": World("accuracy", (0.5, 0.5)),
    "R²": World("r2"),
    "macro F1": World("macro_f1", (0.5, 0.25, 0.15, 0.1)),
    "macro F1, a label of 3 items": World("macro_f1", (0.5, 0.25, 0.15, 0.094, 0.006), exact=True),
}


def true_score(world: World, spread: float, rng: Generator) -> float:
    """The mean over all seeds, by quadrature, of the score on a very large test set."""
    gold = world.gold(POPULATION, rng)
    kind, (nodes, weights) = gold.task.kind, np.polynomial.hermite_e.hermegauss(7)
    runs = (
        world.run(gold, rng.normal(0, np.hypot(ITEM, SYSTEM), len(gold)), SKILL + spread * node, rng)
        for node in nodes
    )
    return float(np.average([kind.tally(gold, run).score(gold.task.metric) for run in runs], None, weights))


def system(world: World, gold: Gold, items: Floats, skills: Floats, rng: Generator) -> Estimate:
    """By the scorer's own steps."""
    kind, lasting = gold.task.kind, items + rng.normal(0, SYSTEM, ITEMS)
    tallies = [kind.tally(gold, world.run(gold, lasting, skill, rng)) for skill in skills]
    draws = resampled(gold.task.metric, tallies, gold, RESAMPLES, 0)
    estimate = Estimate.of_runs([tally.score(gold.task.metric) for tally in tallies], draws)
    assert estimate is not None
    return estimate


def setting(number: int, name: str, seeds: int, variance: str, trials: int) -> str:
    world, spread, rng = WORLDS[name], SEED_SPREADS[variance], np.random.default_rng(number)
    truth, outcomes = true_score(world, spread, rng), []
    with one_thread():
        for _ in range(trials):
            gold, items = world.gold(ITEMS, rng), rng.normal(0, ITEM, ITEMS)
            one, twin, better = (
                system(world, gold, items, rng.normal(skill, spread, seeds), rng)
                for skill in (SKILL, SKILL, SKILL + ADVANTAGE)
            )
            term, lead = one.seeds[0], better.minus(one)
            plain = replace(one, seeds=np.array([term, term, term * term / (seeds - 1)]))
            covered = [low <= truth <= high for low, high in (one.interval(), plain.interval())]
            found = lead.p_value() < ALPHA and lead.value > 0
            outcomes.append((*covered, one.minus(twin).p_value() < ALPHA, found, lead.value))
    figures = "{:.1%} | {:.1%} | {:.1%} | {:.0%} | {:.3f}".format(*np.mean(outcomes, axis=0))
    return f"| {name} | {seeds} | {variance} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000, help="for each setting")
    trials = parser.parse_args().trials
    print("| metric | seeds | seed variance | coverage | plain formula | false wins | power | for a gap of |")
    print("| --- | --: | --- | --: | --: | --: | --: | --: |")
    settings = enumerate(product(WORLDS, SEEDS, SEED_SPREADS))
    for row in Parallel(-1, return_as="generator")(delayed(setting)(n, *s, trials) for n, s in settings):
        print(row, flush=True)


if __name__ == "__main__":
    main()
