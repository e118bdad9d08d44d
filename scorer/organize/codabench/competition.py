"""What an organizer chooses for a competition, and the phases that follow from it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time, timedelta, timezone, tzinfo
from pathlib import Path

from scorer.base.problems import ScorerError, quoted

# For each rule, the platform's `submission_rule` and the sentence that explains it to participants.
RULES = {
    "last": ("Force_Last", "Your last scored submission goes on the leaderboard automatically."),
    "best": (
        "Force_Best",
        "Your best submission, judged by the first column, goes on the leaderboard automatically.",
    ),
    "all": ("Force_Latest_Multiple", "Each scored submission goes on the leaderboard automatically."),
    "chosen": ("Add_And_Delete", "No submission is on the leaderboard until you add one yourself."),
}
_MOMENT = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d?)(?::(\d\d))?)? *(\S*)")
_OFFSET = re.compile(r"(?:UTC)?([+-])([01]?\d)(?::?([0-5]\d))?")
_ZONES = {"": UTC, "z": UTC, "utc": UTC, "aoe": timezone(timedelta(hours=-12))}
_SECOND = timedelta(seconds=1)  # the platform wants one phase over before the next starts


def _zone(name: str) -> tzinfo:
    from zoneinfo import ZoneInfo

    if name.lower() in _ZONES:
        return _ZONES[name.lower()]
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(offset if match[1] == "+" else -offset)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"There is no zone {quoted(name)}. Try UTC, AoE, +01:00 or Europe/Zagreb.") from None


def moment(text: str, closing: bool) -> datetime:
    """Parse a time into UTC. A date alone means its first second, or its last second if `closing`."""
    match = _MOMENT.fullmatch(text.strip())
    if not match:
        raise ValueError(f"{quoted(text)} is not YYYY-MM-DD, with or without HH:MM and a zone.")
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    clock = time(23, 59, 59) if closing and match[4] is None else time(hour, minute, second)
    if not MINYEAR < year < MAXYEAR:  # converting to UTC or adding a second could overflow
        raise ValueError(f"{quoted(text)} is beyond the calendar.")
    return datetime.combine(date(year, month, day), clock, _zone(match[7])).astimezone(UTC)


@dataclass(frozen=True)
class Phase:
    name: str
    split: str
    start: datetime
    end: datetime | None
    hidden: bool = False

    @property
    def prefix(self) -> str:
        """The prefix of this phase's folder names in the bundle."""
        return "" if self.split == "test" else f"{self.split}_"

    @property
    def when(self) -> str:
        end = f" to {self.end:%Y-%m-%d %H:%M:%S} UTC" if self.end else ", with no end"
        return f"from {self.start:%Y-%m-%d %H:%M:%S} UTC{end}"


@dataclass(frozen=True, kw_only=True)
class Competition:
    title: str | None
    docker_image: str
    start: datetime
    dev_end: datetime | None
    end: datetime | None
    hide_results: bool | None  # None hides the test results only if there is a development phase
    rule: str
    auto_approve: bool
    terms: Path | None
    strict: bool

    def __post_init__(self) -> None:
        for phase in self.phases:
            if phase.end and phase.end <= phase.start:
                raise ScorerError(
                    f"The {phase.name.lower()} phase must end after it starts, not run {phase.when}."
                )

    @property
    def phases(self) -> list[Phase]:
        """The phases in order. The last one uses the test set."""
        if self.dev_end is None:
            return [Phase("Evaluation", "test", self.start, self.end, bool(self.hide_results))]
        return [
            Phase("Development", "dev", self.start, self.dev_end),
            Phase("Test", "test", self.dev_end + _SECOND, self.end, self.hide_results is not False),
        ]
