"""Of the files that could be one run, those that are: not the dev set's, a checkpoint's or a sample."""

from __future__ import annotations

from scorer.base.choosing import Question, Reading
from scorer.base.problems import PASSED_OVER, Log, quoted
from scorer.runs import naming
from scorer.runs.claims import Claim
from scorer.suites.names import words

PATTERN = "Say which files are runs with --pattern, such as '{task}/seed{run}/predictions.txt'."
_NO_PREDICTIONS = frozenset(
    ["test", "gold", "input", "inputs", "data", "reference", "references", "seed", "run"]
)


def pass_over(claims: list[Claim], log: Log) -> None:
    for claim in claims:
        log.about(file=claim.member.file).add("ignored-file", PASSED_OVER)


def for_the_test_set(claims: list[Claim], gold_is_dev: bool, log: Log) -> list[Claim]:
    splits = {claim: naming.other_split(claim.member.stem, claim.rest) for claim in claims}
    if gold_is_dev:
        return _for_the_dev_set(splits, log)
    if not all(splits.values()):
        pass_over([claim for claim in claims if splits[claim]], log)
        return [claim for claim in claims if not splits[claim]]
    for claim, word in splits.items():
        if word and naming.is_plainly_not_test(claim.member.stem, word):
            question = Question("the file", PATTERN, evidence=f"Its path says {quoted(word)}.")
            question.doubt("for the test set", f"for the {word} set", log.about(file=claim.member.file))
    return claims


def _for_the_dev_set(splits: dict[Claim, str | None], log: Log) -> list[Claim]:
    """Keep the files for a gold that is called dev, which may be a task's test set all the same."""
    named = [claim for claim, word in splits.items() if word and not word.startswith("train")]
    pass_over([claim for claim in splits if named and claim not in named], log)
    return named or list(splits)


def doubt_test_files(claims: list[Claim], log: Log) -> None:
    for claim in claims:
        if "test" in claim.rest and not naming.other_split(claim.member.stem, claim.rest):
            question = Question("the file", PATTERN, evidence="Its path says 'test'.")
            question.doubt("for the dev set", "for the test set", log.about(file=claim.member.file))


def _own_words(claim: Claim) -> set[str]:
    return set(words(claim.member.stem.rpartition("/")[2])) & set(claim.rest)


def _is_input(claim: Claim) -> bool:
    """Return whether the file is the test set, or the sample that came with it."""
    own = {word for word in _own_words(claim) if not word.lstrip("sedrun").isdecimal()}
    return claim.entry is None and ("sample" in own or (bool(own) and own <= _NO_PREDICTIONS))


def _says_predictions(claim: Claim) -> bool:
    return (
        claim.entry is not None
        or "pred" in claim.member.name
        or {"submission"} == _own_words(claim) & {"submission", "sample"}
    )


def without_by_products(claims: list[Claim], log: Log) -> list[Claim]:
    """Keep a trainer's final predictions, and drop its checkpoints' and the inputs beside them."""
    steps = {claim: naming.step_in(claim.member.stem) for claim in claims}
    finals = [
        claim
        for claim in claims
        if steps[claim] is None and (_says_predictions(claim) or not _is_input(claim))
    ]
    finals = finals or [claim for claim in claims if steps[claim] is None and "test" in _own_words(claim)]
    ends = {(claim.folder, naming.seed_in(claim.member.stem)) for claim in finals}
    named = {claim.folder for claim in claims if _says_predictions(claim)}

    def is_by_product(claim: Claim) -> bool:
        if steps[claim] is None:
            return _is_input(claim) and not _says_predictions(claim) and claim.folder in named
        seed = naming.seed_in(claim.member.stem)
        parts = claim.folder.split("/")
        return any(("/".join(parts[:depth]), seed) in ends for depth in range(len(parts) + 1))

    dropped = [claim for claim in claims if is_by_product(claim) and not claim.member.refusal]
    pass_over(dropped, log)
    return [claim for claim in claims if claim not in dropped]


def ranked(claims: list[Claim]) -> list[Reading[Claim]]:
    """Return the files that could each be one run, the likeliest first."""

    def likelihood(claim: Claim) -> tuple[int, ...]:
        own = _own_words(claim)
        plain = (
            "pred" in claim.member.name or claim.entry is not None,
            _says_predictions(claim),
            "test" in own,
        )
        return claim.member.is_read, *plain, naming.step_in(claim.member.stem) or 0

    order = sorted(set(map(likelihood, claims)))
    readings = [Reading(claim, claim.member.path, order.index(likelihood(claim))) for claim in claims]
    return sorted(readings, key=lambda reading: -reading.rank)
