"""Simulated test sets and systems, whose true scores are known.

Whether a run gets an item right depends on the item, on the item for that system, on the seed, and on chance.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq

from scorer.base.arrays import Array, Floats, Values, tuples
from scorer.fields import scales
from scorer.kinds import KINDS
from scorer.kinds.base import Gold, Kind, Task
from scorer.kinds.parsing import words
from scorer.kinds.scored import certain
from scorer.stats.estimating import estimate
from scorer.stats.inference import Estimate

GROUP = 10  # the items of a query, and the words of a sentence
CANDIDATES = 100  # the items of a long query
RESAMPLES = 1000
ITEM, SYSTEM, CHANCE = 0.8, 0.4, 0.2**0.5  # standard deviations, whose squares sum to 1
DOCUMENT = 0.5  # the share of the first two variances that the items of a document have in common


@dataclass(frozen=True)
class World:
    metric: str
    shares: tuple[float, ...] = ()  # of the labels; regression has none
    exact: bool = False  # every test set has just these shares
    documents: int = 0  # where items come in documents
    uneven: bool = False  # the documents' sizes are log-normal, and not equal
    named: bool = True  # the gold names its documents
    population: int = 1_000_000  # the items on which the true score is found

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple("abcdef"[: len(self.shares)])

    def kind(self) -> Kind:
        return KINDS["classification"](labels=self.labels) if self.shares else KINDS["regression"]()

    def truth(self, items: int, rng: Generator) -> Array:
        if self.exact:
            return np.repeat(np.arange(len(self.shares)), [round(share * items) for share in self.shares])
        return rng.choice(len(self.shares), items, p=self.shares) if self.shares else rng.uniform(0, 5, items)

    def gold(self, items: int, rng: Generator) -> Gold:
        task = Task(name="t", kind=(kind := self.kind()), metric=kind.metrics()[self.metric])
        gold = Gold(
            task=task, keys=[""] * items, values=Values(label=self.truth(items, rng)), lines=np.arange(items)
        )
        if not self.documents:
            return gold
        sizes = rng.lognormal(0, 0.7, self.documents) if self.uneven else np.ones(self.documents)
        edges = sizes.cumsum() / sizes.sum()
        return replace(gold, clusters=np.searchsorted(edges, (np.arange(items) + 0.5) / items))

    def effects(self, gold: Gold, spread: float, rng: Generator) -> Floats:
        """One for each item, of which a part is its document's."""
        own = rng.normal(0, spread, len(gold))
        if gold.clusters is None:
            return own
        shared = rng.normal(0, spread, self.documents)[gold.clusters]
        return DOCUMENT**0.5 * shared + (1 - DOCUMENT) ** 0.5 * own

    def run(self, gold: Gold, lasting: Floats, skill: float, rng: Generator) -> Values:
        """`lasting` is the part of each item's difficulty that all of a system's runs share."""
        return Values(label=self.answers(gold, lasting + rng.normal(0, CHANCE, len(gold)), skill, rng))

    def answers(self, gold: Gold, difficulty: Floats, skill: float, rng: Generator) -> Array:
        if not self.shares:
            return gold.truth + difficulty * 1.4 * np.exp(-skill / 2)
        others = np.where(np.eye(len(self.shares)), 0, self.shares).cumsum(axis=1)
        edges = (others / others[:, -1:])[gold.truth]  # a wrong label is drawn by its frequency
        wrong = (rng.random((len(gold), 1)) > edges).sum(axis=1)
        return np.where(difficulty < skill, gold.truth, wrong)


class LabelSets(World):
    """An item has each label by its share. Where it is too hard, the answer is a set drawn anew."""

    def kind(self) -> Kind:
        return KINDS["multilabel"](labels=self.labels)

    def value(self, places: list[int]) -> tuple:
        return tuple(places)

    def truth(self, items: int, rng: Generator) -> Array:
        bits = range(len(self.shares))
        values = tuples([self.value([b for b in bits if n >> b & 1]) for n in range(2 ** len(bits))])
        return values[(rng.random((items, len(bits))) < self.shares) @ (1 << np.array(bits))]

    def answers(self, gold: Gold, difficulty: Floats, skill: float, rng: Generator) -> Array:
        return np.where(difficulty < skill, gold.truth, self.truth(len(gold), rng))


class SpanSets(LabelSets):
    """As label sets, with a span for each label. The first two overlap, and the next two differ in type."""

    SPANS = ((0, 5, 0), (0, 9, 0), (12, 20, 1), (12, 20, 2), (30, 34, 1))

    def kind(self) -> Kind:
        return KINDS["spans"](labels=self.labels[:3])

    def value(self, places: list[int]) -> tuple:
        return tuple(self.SPANS[place] for place in places)


class Scores(World):
    """A run's score is on the right side of 0 by as much as its skill exceeds the item's difficulty."""

    def gold(self, items: int, rng: Generator) -> Gold:
        gold = super().gold(items, rng)
        values = Values(gold.answers | certain(np.eye(2)[gold.truth]))
        queries = np.arange(items) // GROUP if self.metric == "map" else None
        return replace(gold, values=values, queries=queries, clusters=queries)

    def kind(self) -> Kind:
        return KINDS["classification"](labels=self.labels, positive="b")

    def effects(self, gold: Gold, spread: float, rng: Generator) -> Floats:
        return rng.normal(0, spread, len(gold))

    def run(self, gold: Gold, lasting: Floats, skill: float, rng: Generator) -> Values:
        logits = (2 * gold.truth - 1) * (skill - lasting - rng.normal(0, CHANCE, len(gold)))
        probability, ranking = scales.probabilities(
            np.stack([0 * logits, logits], axis=1), scales.LOGIT, True
        )
        return Values(label=probability.argmax(axis=1), probability=probability, ranking=ranking)


class Rankers(Scores):
    """Each system suits some queries better than others, so the items of a query are not independent."""

    def gold(self, items: int, rng: Generator) -> Gold:
        gold = World.gold(self, items, rng)
        queries = np.arange(items) // CANDIDATES
        values = Values(gold.answers | certain(np.eye(2)[gold.truth]))
        return replace(gold, values=values, queries=queries, clusters=queries)

    def effects(self, gold: Gold, spread: float, rng: Generator) -> Floats:
        shared = rng.normal(0, spread, gold.cluster_count)[gold.queries]
        return DOCUMENT**0.5 * shared + (1 - DOCUMENT) ** 0.5 * rng.normal(0, spread, len(gold))


class Parses(World):
    """A sentence's words share a part of their difficulty. One that is too hard gets a wrong relation."""

    def kind(self) -> Kind:
        return KINDS["conllu"]()

    def gold(self, items: int, rng: Generator) -> Gold:
        rows = (f"{n}\tw\tw\tX\t_\t_\t{n - 1}\tobj\t_\t_\n" for n in range(1, GROUP + 1))
        sentence = words.values_of(words.read("".join(rows)).cells)
        task = Task(name="t", kind=(kind := self.kind()), metric=kind.metrics()[self.metric])
        values = sentence.take(np.arange(items) % GROUP)
        starts = np.arange(0, items, GROUP)
        return Gold(task=task, keys=["w"] * items, values=values, lines=np.arange(items), starts=starts)

    def effects(self, gold: Gold, spread: float, rng: Generator) -> Floats:
        shared = rng.normal(0, spread, gold.units)[gold.unit_of]
        return DOCUMENT**0.5 * shared + (1 - DOCUMENT) ** 0.5 * rng.normal(0, spread, len(gold))

    def run(self, gold: Gold, lasting: Floats, skill: float, rng: Generator) -> Values:
        is_right = lasting + rng.normal(0, CHANCE, len(gold)) < skill
        return Values(gold.answers | {"label": np.where(is_right, gold.truth, "dep")})


def true_score(world: World, skill: float, spread: float = 0) -> float:
    """Return the mean over all seeds, by quadrature, of the score on a very large test set."""
    rng = np.random.default_rng(0)
    gold = world.gold(world.population, rng)
    nodes, weights = np.polynomial.hermite_e.hermegauss(7 if spread else 1)
    runs = (
        world.run(gold, rng.normal(0, np.hypot(ITEM, SYSTEM), len(gold)), skill + spread * node, rng)
        for node in nodes
    )
    return float(np.average([gold.paired(run).score(gold.task.metric) for run in runs], None, weights))


def skill_for(world: World, score: float, spread: float = 0) -> float:
    """Return the skill whose true score is about this one."""
    smaller = replace(world, population=100_000)
    return brentq(lambda skill: true_score(smaller, skill, spread) - score, -4, 8, xtol=0.002)


def system(world: World, gold: Gold, items: Floats, skills: Floats, rng: Generator) -> Estimate | None:
    """Return a system's estimate, by the scorer's own steps. It has a run for each skill."""
    lasting = items + world.effects(gold, SYSTEM, rng)
    runs = [world.run(gold, lasting, skill, rng) for skill in skills]
    seen = gold if world.named or gold.clusters is None else replace(gold, clusters=None)
    return estimate(gold.task.metric, list(map(seen.paired, runs)), RESAMPLES, 0)
