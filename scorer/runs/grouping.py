"""Sorting one task's files into runs."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from scorer import limits
from scorer.align.items import Items
from scorer.problems import Log, Refusal, listed
from scorer.runs import naming
from scorer.runs.claims import Claim
from scorer.suites.names import words

_OTHER_SPLITS = frozenset(["dev", "val", "valid", "validation", "train", "eval"])


@dataclass(frozen=True)
class Run:
    """Its files, each with the slice that its name mentions."""

    seed: str
    files: list[tuple[Claim, str | None]]


def _own_words(claim: Claim) -> set[str]:
    return set(words(claim.member.name)) & set(claim.rest)


def _preference(claim: Claim) -> tuple[bool, ...]:
    """In a trainer's folder the predictions have "pred" in their name, and in flair's "test"."""
    own, named = _own_words(claim), claim.entry is not None
    signs = "pred" in claim.member.name, "submission" in own and "sample" not in own, "test" in own
    return claim.is_text, not own & _OTHER_SPLITS, *(named or sign for sign in signs)


def _best(claims: list[Claim], log: Log) -> list[Claim]:
    top = max(map(_preference, claims))
    best = [claim for claim in claims if _preference(claim) == top or claim.member.refusal]
    for claim in claims:
        if claim not in best:
            log.about(file=claim.member.path).add("ignored-file", f"Not used: {best[0].member.path} was.")
    return best


def _folder(claim: Claim) -> str:
    return claim.member.path.rpartition("/")[0]


def group(claims: list[Claim], gold: Items, context: str, log: Log) -> list[Run]:
    runs = _by_seed(claims, gold, context, log)
    splits = {claim: _own_words(claim) & _OTHER_SPLITS for run in runs for claim, _ in run.files}
    for claim, named in splits.items():
        if named and not all(splits.values()):
            message = (
                f"Counted as a run, though its name says {listed(sorted(named))}. Remove it if it is not one."
            )
            log.about(file=claim.member.path).add("uncertain-reading", message)
    return runs


def _by_seed(claims: list[Claim], gold: Items, context: str, log: Log) -> list[Run]:
    limits.enforce(len(claims), limits.RUNS * 10, "files for one task")
    part = {claim: naming.slice_in(claim.rest, gold.slices) for claim in claims}
    seeds = {c: (c.entry and c.entry.seed[:20]) or naming.seed_in(c.member.stem) for c in claims}
    if not any(seeds.values()):
        seeds = {claim: naming.bare_seed(claim.member.stem, claim.rest) for claim in claims}
        slots = {(seed, part[claim]) for claim, seed in seeds.items()}
        if not all(seeds.values()) or len(slots) < len(claims):  # the numbers are something else
            seeds = dict.fromkeys(claims)
    if not any(seeds.values()):
        return _without_seeds(claims, part, naming.seed_in(context) or "1", log)
    rivals: dict[tuple[str, str | None], list[Claim]] = defaultdict(list)
    for claim, seed in seeds.items():
        if seed:
            rivals[seed, part[claim]].append(claim)
        elif claim.member.refusal:
            log.about(file=claim.member.path).refuse(claim.member.refusal)
        else:
            message = "Not used: it names no seed, and this task's other files do. Put one in its name."
            log.about(file=claim.member.path).add("ignored-file", message)
    runs: dict[str, Run] = {}
    for (seed, name), found in sorted(rivals.items(), key=lambda item: (len(item[0][0]), item[0][0])):
        first, *others = _best(found, log)
        runs.setdefault(seed, Run(seed, [])).files.append((first, name))
        for other in others:
            message = f"Seed {seed} is in {first.member.path} already. Keep one file for each seed."
            log.about(file=other.member.path).add("duplicate-run", message)
    limits.enforce(len(runs), limits.RUNS, "runs of one task")
    return list(runs.values())


def _without_seeds(claims: list[Claim], part: dict[Claim, str | None], seed: str, log: Log) -> list[Run]:
    """Each file is a run, but for those that hold different slices of one."""
    rivals: dict[tuple[str, str | None], list[Claim]] = defaultdict(list)
    for claim in claims:
        rivals[_folder(claim), part[claim]].append(claim)
    kept = [claim for found in rivals.values() for claim in _best(found, log)]
    if len({part[claim] for claim in kept}) == len(kept) and (all(map(part.get, kept)) or len(kept) == 1):
        return [Run(seed, [(claim, part[claim]) for claim in kept])]
    trained = dict.fromkeys(claim.entry.train for claim in kept if claim.entry)
    if len(trained) > 1:
        message = f"Found predictions of models trained on {listed(trained)}. Hand in one system at a time."
        raise Refusal("duplicate-run", message)
    runs: dict[tuple[object, ...], Run] = {}
    for claim in kept:
        spelt = "".join(words(part[claim] or ""))
        key = ("".join(claim.rest).replace(spelt, ""),) if spelt else (claim,)
        runs.setdefault(key, Run(str(len(runs) + 1), [])).files.append((claim, part[claim]))
    limits.enforce(len(runs), limits.RUNS, "runs of one task")
    paths = listed((run.files[0][0].member.path for run in runs.values()), 4)
    log.add(
        "uncertain-reading",
        f"No file names a seed, so each was taken for one run: {paths}. Name them seed1, …",
    )
    return list(runs.values())
