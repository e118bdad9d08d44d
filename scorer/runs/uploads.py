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
_TEAM = ("{team}", "{system}")


def owner(path: str, patterns: Sequence[str], teams: Collection[str]) -> str | None:
    """Return the team that a path names, where a pattern has the team or else in its first part."""
    parts = normalize("NFC", path).split("/")
    for pattern in patterns or _TEAM[:1]:
        for wanted, part in zip(pattern.split("/"), parts, strict=False):
            if not any(field in wanted for field in _TEAM):
                continue
            named = [team for team in _names_of(part) if team in teams]
            if (archives.without_suffix(wanted) or wanted) not in _TEAM:  # the team is a word among others
                named += sorted((team for team in teams if _has_word(part, team)), key=len, reverse=True)
            if named:
                return named[0]
    return None


def _names_of(entry: str) -> list[str]:
    """Return the teams whose upload a file or a folder of this name could be."""
    bare = archives.without_suffix(entry) or archives.unopened(entry) or PurePosixPath(entry).stem
    return [entry, bare, _COPY.sub("", entry), _COPY.sub("", bare), entry.removeprefix(".")]


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text))


def original(name: str, names: Collection[str]) -> str:
    """Return a run's name without a mark such as (1), if another has the same name."""
    bare = _COPY.sub("", name)
    has_a_twin = bare != name and any(other != name and _COPY.sub("", other) == bare for other in names)
    return bare if has_a_twin else name


def teams_of(names: Collection[str]) -> dict[str, str]:
    """Return the team of each upload's name. Those that differ in letter case or by a mark are one team's."""
    uploads = defaultdict(list)
    for name in sorted(names, reverse=True):
        uploads[normalize("NFC", _COPY.sub("", name)).casefold()].append(name)
    return {name: _COPY.sub("", own[0]) if len(own) > 1 else name for own in uploads.values() for name in own}


def refusal(uploads: list[str]) -> Refusal | None:
    """Return why a team with these uploads cannot be graded, if it has several."""
    message = f"The team has {len(uploads)} uploads: {listed(uploads)}. Keep the one that counts."
    return Refusal("duplicate-run", message) if uploads[1:] else None
