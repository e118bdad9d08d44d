"""Sorting one task's files into runs. Files are seeds only if their paths differ in nothing else."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from scorer.base import limits
from scorer.base.choosing import Question, Reading
from scorer.base.problems import Log, Refusal, listed
from scorer.kinds.task import Gold
from scorer.read.names import name_words
from scorer.runs import naming, sifting, uploads
from scorer.runs.claims import Claim
from scorer.runs.sifting import PATTERN
from scorer.suites.names import words

Key = TypeVar("Key", bound=Hashable)
RunNames = dict[Claim, str]


@dataclass(frozen=True)
class Slot:
    """The files that could each hold one run, or one slice of it, the likeliest first."""

    part: str | None  # the slice that their names mention
    files: list[Reading[Claim]]
    fold: str | None = None


@dataclass(frozen=True)
class Run:
    seed: str
    slots: list[Slot] = field(default_factory=list)

    @property
    def has_folds(self) -> bool:
        return any(slot.fold for slot in self.slots)


def _grouped(pairs: Iterable[tuple[Key, Claim]]) -> dict[Key, list[Claim]]:
    groups: dict[Key, list[Claim]] = defaultdict(list)
    for name, claim in pairs:
        groups[name].append(claim)
    return groups


def group(claims: list[Claim], gold: Gold, context: str, log: Log) -> list[Run]:
    limits.enforce(len(claims), limits.RUNS * 10, "files for one task")
    told = claims[0].said is not None
    if not told:
        claims = sifting.for_the_test_set(
            claims, gold.task.split == "dev" or naming.is_dev(str(gold.task.gold)), log
        )
        if gold.task.split == "dev":
            sifting.doubt_test_files(claims, log)
    runs: dict[str, Run] = {}
    for (part, fold), of_the_part in _grouped((_piece_of(claim, gold), claim) for claim in claims).items():
        names = (
            _told(of_the_part)
            if told
            else _guessed(sifting.without_by_products(of_the_part, log), gold, context, log)
        )
        for name, rivals in _grouped((name, claim) for claim, name in names.items()).items():
            files = (
                [Reading(claim, claim.member.path) for claim in rivals] if told else sifting.ranked(rivals)
            )
            runs.setdefault(name, Run(name)).slots.append(Slot(part, files, fold))
    limits.enforce(len(runs), limits.RUNS, "runs of one task")
    ordered = sorted(runs.values(), key=lambda run: precedence(run.seed))
    if not told and gold.task.has_seeds:
        _check_seeds(ordered, log)
    return ordered


def _piece_of(claim: Claim, gold: Gold) -> tuple[str | None, str | None]:
    """Return the slice or else the fold that a file's path names."""
    fold = claim.said.fold if claim.said else None
    return None if fold else naming.slice_in(claim.rest, gold.slices), fold


def is_primary(name: str) -> bool:
    """Return whether `primary` is a word of the name, as in `teamPrimary`, and no `non-primary` is."""
    pieces = [piece for word in name_words(name[-200:]) for piece in naming.pieces(word)]
    return any(
        piece == "primary" and before not in ("non", "not") for before, piece in pairwise(["", *pieces])
    )


def precedence(name: str) -> tuple[int, int, str]:
    """Return a run's place in the order: the primary one, those with a number, and the others."""
    numbers = [piece for piece in naming.pieces(name) if piece.isdecimal()]
    return (
        0 if is_primary(name) else 1 if numbers else 2,
        int(numbers[-1][:20]) if numbers else 0,
        name,
    )


def _systems(claims: list[Claim], context: str) -> RunNames:
    """Name every file as a run, by its number or else by what sets its path apart."""
    if len(claims) == 1:
        return {claims[0]: _named_seed(claims[0]) or naming.seed_in(context) or "1"}
    paths = {claim: [piece for piece in naming.pieces(claim.member.stem) if piece != "/"] for claim in claims}
    shared = set.intersection(*map(set, paths.values()))
    apart = {
        claim: "-".join(piece for piece in path if piece not in shared)[-60:] for claim, path in paths.items()
    }
    short = {c: "primary" if is_primary(c.member.stem) else _named_seed(c) or apart[c] or "1" for c in claims}
    if len(set(short.values())) == len(claims):
        return short
    return {claim: apart[claim] or "1" for claim in claims}


def _told(claims: list[Claim]) -> RunNames:
    """Name each run as the pattern says. A second upload, such as `1 (1)` beside `1`, is no further run."""
    names = {
        claim: (claim.said and claim.said.run) or (claim.entry and claim.entry.seed[:20]) or "1"
        for claim in claims
    }
    return {claim: uploads.original(name, names.values()) for claim, name in names.items()}


def _named_seed(claim: Claim) -> str | None:
    return (claim.entry and claim.entry.seed[:20]) or naming.seed_in(claim.member.stem)


def _guessed(claims: list[Claim], gold: Gold, context: str, log: Log) -> RunNames:
    """Name each file's run. Files that get the same name are rivals."""
    trained = dict.fromkeys(claim.entry.train for claim in claims if claim.entry)
    if not gold.task.has_seeds:
        return _systems(claims, context)
    seeds = {claim: seed for claim in claims if (seed := _named_seed(claim))}
    if len(trained) > 1 and not seeds:
        message = f"Found predictions of models trained on {listed(trained)}. Hand in one system at a time."
        raise Refusal("duplicate-run", message)
    if not seeds:
        return _by_numbers(claims, gold, log) or dict.fromkeys(claims, naming.seed_in(context) or "1")
    for claim in [claim for claim in claims if claim not in seeds]:
        here = log.about(file=claim.member.file)
        if claim.member.refusal:
            here.refuse(claim.member.refusal)
        else:
            here.add(
                "ignored-file",
                "Not used: it names no seed, and this task's other files do. Put one in its name.",
            )
    return seeds


def _by_numbers(claims: list[Claim], gold: Gold, log: Log) -> RunNames | None:
    """Name runs by a bare number, as in `ner/13.conll` or `ner_s13/test.tsv`, if that may be a seed."""
    if len(claims) > 1 and len({claim.member for claim in claims}) == 1:  # entries of one BENCHić file
        Question("the file's entries", "Give each its 'seed'.").doubt("seeds", "different systems", log)
        return {claim: str(number) for number, claim in enumerate(claims, 1)}
    if len(claims) == 1:
        last = [
            named
            for part in claims[0].member.stem.split("/")[:-3:-1]
            for named in words(part)[-1:]
            if named in claims[0].rest
        ]
        numbers = [
            n for word in last if (n := word.removeprefix("s").removeprefix("r")).isdecimal() and len(n) <= 10
        ]
        return (
            {claims[0]: str(int(numbers[0]))}
            if numbers and naming.step_in(claims[0].member.stem) is None
            else None
        )
    folders = _grouped((claim.folder, claim) for claim in claims)
    ways = [{claim: claim.member.stem for claim in claims}, {claim: claim.folder for claim in claims}]
    for paths in ways if len(folders) > 1 else ways[:1]:
        if named := _numbered({claim: naming.pieces(path) for claim, path in paths.items()}, gold, log):
            return named
    return None


def _numbered(paths: dict[Claim, list[str]], gold: Gold, log: Log) -> RunNames | None:
    places = naming.differences(list(paths.values()))
    first = next(iter(paths.values()))
    if not places or not all(
        len({pieces[at] for at in places}) == 1 and pieces[places[0]].isdecimal() for pieces in paths.values()
    ):
        return None
    before = [piece for piece in first[: places[0]] if piece != "/"][-1:]
    after = first[places[0] + 1 : places[0] + 2]
    if naming.step_in("".join(before) + "1") or naming.SETTINGS.intersection(before + after):
        return None
    own = {piece for name in (gold.task.name, *gold.task.aliases) for piece in naming.pieces(name)}
    if not (naming.GENERIC | own).issuperset(first[max(places[0] - 1, 0) : places[0]] + after):
        shown = listed((claim.member.path for claim in paths), 3)
        question = Question(f"the numbers in {shown}", PATTERN)
        question.doubt("seeds of one system", "different models or settings", log)
    return {claim: str(int(pieces[places[0]][:20])) for claim, pieces in paths.items()}


def _check_seeds(runs: list[Run], log: Log) -> None:
    """Warn where files that name their seeds may still be of different systems."""
    likeliest = [(slot.part, slot.files[0].value) for run in runs for slot in run.slots]
    for claims in _grouped(likeliest).values():
        named = {
            c: seed
            for c in claims
            if not (c.entry and c.entry.seed) and (seed := naming.seed_in(c.member.stem))
        }
        paths = [naming.pieces(claim.member.stem) for claim in named]
        places = naming.differences(paths)
        only_seeds = places is not None and all(
            path[at].isdecimal()
            and (path[at].lstrip("0") == seed.lstrip("0") or path[at - 1] in ("seed", "run"))
            for path, seed in zip(paths, named.values(), strict=True)
            for at in places
        )
        if not only_seeds:
            shown = listed((claim.member.path for claim in named), 3)
            question = Question(shown, PATTERN, evidence="The paths differ in more than their seeds.")
            question.doubt("seeds of one system", "different models, settings or checkpoints", log)
            return
