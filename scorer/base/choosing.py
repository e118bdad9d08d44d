"""The one place where a reading is chosen, for gold and runs, columns and files: a guess is never official.

told    Whoever has been told asks no question. What does not fit is then an error.
sure    Every other reading is ruled out, or gives the same values. Being less likely rules nothing out.
unsure  One is likeliest. It is taken, with a warning that makes the score provisional.
lost    Several are as likely, or none fits. That is an error.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from scorer.base.problems import Log, Problem, Refusal

DOUBT = "uncertain-reading"
Value = TypeVar("Value")
_NAMED = 6


@dataclass(frozen=True)
class Reading(Generic[Value]):
    value: Value
    words: str  # such as "column 'score'"
    rank: float = 0  # the higher, the likelier
    is_suspect: bool = False  # it is less likely than any that is not


# A reason against a reading. It gets the reading's value, and those of all that are still standing.
Objection = Callable[[Value, Sequence[Value]], bool]


@dataclass(frozen=True)
class Question:
    what: str  # such as "the predictions"
    remedy: str  # names the option that settles it
    line: int | None = None
    code: str = "ambiguous-columns"  # of the error
    evidence: str = ""

    @staticmethod
    def standing(
        readings: Sequence[Reading[Value]], objections: Sequence[Objection[Value]]
    ) -> list[Reading[Value]]:
        """Return those that no objection rules out, by rank. One that would leave none is passed over."""
        ranked = sorted(readings, key=lambda reading: -reading.rank)
        for rules_out in objections:
            if ranked[1:]:
                values = [reading.value for reading in ranked]
                ranked = [reading for reading in ranked if not rules_out(reading.value, values)] or ranked
        return ranked

    def settle(
        self,
        readings: Sequence[Reading[Value]],
        log: Log,
        objections: Sequence[Objection[Value]] = (),
        outcome: Callable[[Value], Hashable] | None = None,
    ) -> Value:
        """Choose among all proposed readings.

        The objections rule some out, and those with the same `outcome` are one. More than one that remains is
        a doubt, or an error if none is the likeliest.
        """
        ranked = self.standing(readings, objections)
        if not ranked:
            raise self.lost(f"Found nothing that could be {self.what}.")
        ranked.sort(key=lambda reading: reading.is_suspect)
        if outcome and ranked[1:]:
            likeliest: dict[Hashable, Reading[Value]] = {}
            for reading in ranked:
                likeliest.setdefault(outcome(reading.value), reading)
            ranked = list(likeliest.values())
        if ranked[1:] and (ranked[1].rank, ranked[1].is_suspect) == (ranked[0].rank, ranked[0].is_suspect):
            raise self.lost(f"{self.what[0].upper()}{self.what[1:]} could equally be {_either(ranked)}.")
        if ranked[1:]:
            self.doubt(ranked[0].words, _either(ranked[1:]), log)
        return ranked[0].value

    def doubt(self, taken: str, other: str, log: Log) -> None:
        """Warn that the likelier of two answers was taken."""
        log.add(DOUBT, self._said(f"Took {self.what} to be {taken}, and not {other}."), self.line)

    def lost(self, finding: str) -> Refusal:
        return Refusal(self.code, self._said(finding), self.line)

    def _said(self, finding: str) -> str:
        return " ".join(filter(None, [self.evidence, finding, self.remedy]))


def _either(readings: Sequence[Reading[Value]]) -> str:
    rest = f" or {len(readings) - _NAMED:,} more" if readings[_NAMED:] else ""
    return " or ".join(reading.words for reading in readings[:_NAMED]) + rest


def setting(*choices: str) -> str:
    """Return the remedy, for keys that --set and suite.toml both take."""
    return f"Say which with {' or '.join(f'--set {choice}' for choice in choices)}, or in suite.toml."


def doubts(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.code == DOUBT]
