"""`--teams`: the organizers' file of each team's name, affiliation and track."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from scorer.base import toml_keys
from scorer.base.problems import Refusal, ScorerError, quoted
from scorer.base.toml_keys import SWITCH, TEXT, key
from scorer.read.document import decode, read_bytes


@dataclass(frozen=True)
class Profile:
    name: str | None = key(TEXT, None)
    affiliation: str | None = key(TEXT, None)
    track: str | None = key(TEXT, None)
    baseline: bool = key(SWITCH, False)
    late: bool = key(SWITCH, False)
    withdrawn: bool = key(SWITCH, False)


class Roster(dict[str, Profile]):
    """The teams' profiles, keyed by the name that each team has in its path."""

    def of(self, team: str) -> Profile:
        return self.get(normalize("NFC", team), Profile())

    def in_order(self, teams: Iterable[str]) -> tuple[str, ...]:
        """Return the teams in the roster's order, followed by those that it does not list."""
        places = {team: place for place, team in enumerate(self)}
        return tuple(sorted(teams, key=lambda team: places.get(normalize("NFC", team), len(places))))


def read(path: Path | None) -> Roster:
    try:
        tables = {} if path is None else tomllib.loads(decode(read_bytes(path)))
    except (Refusal, tomllib.TOMLDecodeError) as error:
        raise ScorerError(f"{path}: {error}") from None
    faults = []
    for team, table in tables.items():
        if type(table) is dict:
            messages = toml_keys.faults(table, toml_keys.rules(Profile))
        else:
            messages = ["Write a table for each team."]
        faults += [f"{path}: [{quoted(team)[1:-1]}] {message}" for message in messages]
    if faults:
        raise ScorerError("\n".join(faults))
    return Roster({normalize("NFC", team): Profile(**table) for team, table in tables.items()})
