"""A team's upload, and the address of its page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from unicodedata import normalize

from scorer.base.problems import Refusal
from scorer.fields.base import LABEL_LIST
from scorer.read import standoff
from scorer.read.member import Member
from scorer.runs import archives, files
from scorer.runs.files import Submission
from scorer.runs.pattern import Patterns
from scorer.suites.folder import Suite

SITE_DATA, SITE_PAGES = "leaderboard.json", "teams"  # in the folder that `leaderboard` writes


@dataclass(frozen=True)
class Entrant:
    """A team, or one training step of it."""

    name: str
    path: Path | None = None  # of its folder, archive or file
    members: tuple[Member, ...] = ()  # or else the files on disk that a pattern gave it, archives too
    unmatched: tuple[str, ...] = ()  # the paths of its files that could be runs, and fit no pattern
    refusal: Refusal | None = None
    pattern: tuple[str, ...] = ()
    step: int | None = None
    title: str = ""  # to show
    report: str = ""

    @contextmanager
    def opened(self, suite: Suite) -> Iterator[Submission]:
        if self.refusal:
            yield Submission(self.title, refusal=self.refusal)
        elif self.path is not None:
            with files.opened(self.path) as submission:
                yield replace(submission, name=self.title)
        else:
            with ExitStack() as stack:
                yield Submission(self.title, self._own_files(suite, stack))

    def _own_files(self, suite: Suite, stack: ExitStack) -> list[Member]:
        patterns = Patterns(self.pattern, suite.tasks.values())

        def is_own(member: Member) -> bool:
            said = patterns.match(member.path)
            return (said.team, said.step) == (self.name, self.step) if said else member.name == LABEL_LIST

        inside = (inner for member in self.members for inner in unpacked(member, patterns, stack))
        only_named = (Member(path, 0, bytes) for path in self.unmatched)
        return sorted([*filter(is_own, inside), *only_named], key=lambda member: member.path)


def unpacked(member: Member, patterns: Patterns, stack: ExitStack) -> list[Member]:
    """Return an archive's files as a folder's, whose name has the suffix only if a pattern spells one.

    The archive may wrap them in a further folder, and may itself lie in its team's folder.
    """
    bare = archives.without_suffix(member.path)
    if bare is None or member.disk is None:
        return [member]
    inside = standoff.with_folders(archives.members(member.disk, stack), "predictions")
    has_suffix = any(
        archives.without_suffix(part) for pattern in patterns.texts for part in pattern.split("/")
    )
    folders = filter(None, [member.path if has_suffix else bare, member.folder])
    is_wrapped = len({inner.path.partition("/")[0] for inner in inside}) == 1
    placings = [
        [replace(inner, path=f"{folder}/{inner.path.split('/', skipped)[-1]}") for inner in inside]
        for folder in folders
        for skipped in range(2 if is_wrapped else 1)
    ]
    return next(
        (files for files in placings if any(patterns.match(file.path) for file in files)), placings[0]
    )


def slug(name: str) -> str:
    """Return a file name or an id that follows from the name alone, and that no other name has.

    A plain name is its own slug. Any other gets two hyphens, which no plain name has, and its digest.
    """
    latin = normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = re.sub(r"[^a-z0-9]+", "-", latin)[:60].strip("-") or "team"
    return name if plain == name else f"{plain}--{sha256(name.encode()).hexdigest()[:12]}"


def address(team: str, step: int | None = None) -> str:
    """Return the path of a team's page, from the site's folder."""
    return f"{SITE_PAGES}/{slug(team)}{'' if step is None else f'--step-{step}'}.html"


@dataclass(frozen=True, kw_only=True)
class System(Entrant):
    """A system whose submission is open already, and so is graded in this process."""

    submission: Submission

    @contextmanager
    def opened(self, suite: Suite) -> Iterator[Submission]:
        yield self.submission


def by_step(name: str, submission: Submission, pattern: tuple[str, ...], suite: Suite) -> list[System]:
    """Return one system, unless the pattern finds steps in it."""
    matcher = Patterns(pattern, suite.tasks.values())
    steps = {member.path: said.step for member in submission.members if (said := matcher.match(member.path))}
    entrants = []
    for step in sorted(set(steps.values()), key=lambda step: -1 if step is None else step) or [None]:
        title = name if step is None else f"{name} step {step}"
        members = [member for member in submission.members if steps.get(member.path, step) == step]
        own = replace(submission, name=title, members=members, _counted={})
        entrants.append(
            System(name, pattern=pattern, step=step, title=title, report=address(name, step), submission=own)
        )
    return entrants
