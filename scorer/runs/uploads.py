"""Which team a file or a folder belongs to, by its name. A team may have uploaded twice."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from unicodedata import normalize

from scorer.base.problems import Refusal, listed
from scorer.runs import archives

# How browsers and desktops name a second file of one name.
_COPY = re.compile(r" ?\(\d{1,3}\)$|(?: -)? copy(?: \d{1,3})?$", re.IGNORECASE)
TEAM_FIELDS = ("{team}", "{system}")


def owner(path: str, patterns: Sequence[str], teams: Collection[str]) -> str | None:
    """Return the team that a path names where a pattern has {team}. Without patterns, use its first part."""
    parts = normalize("NFC", path).split("/")
    for pattern in patterns or ["{team}"]:
        for pattern_part, part in zip(pattern.split("/"), parts, strict=False):
            has_team_field = any(field in pattern_part for field in TEAM_FIELDS)
            if has_team_field and (named := _teams_in(part, pattern_part, teams)):
                return named[0]
    return None


def _teams_in(part: str, pattern_part: str, teams: Collection[str]) -> list[str]:
    """Return the teams that one part of a path could name, with the likeliest first."""
    named = [team for team in _names_of(part) if team in teams]
    is_among_other_words = (archives.without_suffix(pattern_part) or pattern_part) not in TEAM_FIELDS
    if is_among_other_words:
        named += sorted((team for team in teams if _has_word(part, team)), key=len, reverse=True)
    return named


def _names_of(entry: str) -> list[str]:
    """Return the teams whose upload a file or a folder of this name could be."""
    bare = archives.without_suffix(entry) or archives.unopened(entry) or PurePosixPath(entry).stem
    return [entry, bare, _COPY.sub("", entry), _COPY.sub("", bare), entry.removeprefix(".")]


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text))


def original(name: str, names: Collection[str]) -> str:
    """Return a run's name without a copy mark such as (1), if another run has the same bare name."""
    bare = _COPY.sub("", name)
    has_a_twin = bare != name and any(other != name and _COPY.sub("", other) == bare for other in names)
    return bare if has_a_twin else name


def teams_of(names: Collection[str]) -> dict[str, str]:
    """Return the team of each upload's name. Names that differ only by case or a copy mark are one team."""
    uploads = defaultdict(list)
    for name in sorted(names, reverse=True):
        uploads[normalize("NFC", _COPY.sub("", name)).casefold()].append(name)
    team_of: dict[str, str] = {}
    for spellings in uploads.values():
        team = _COPY.sub("", spellings[0]) if len(spellings) > 1 else spellings[0]
        team_of |= dict.fromkeys(spellings, team)
    return team_of


def refusal(uploads: list[str]) -> Refusal | None:
    """Return why a team with these uploads cannot be graded, if it has several."""
    message = f"The team has {len(uploads)} uploads: {listed(uploads)}. Keep the one that counts."
    return Refusal("duplicate-run", message) if len(uploads) > 1 else None
