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

# A file and a folder in the site that `leaderboard` writes.
SITE_DATA = "leaderboard.json"
SITE_PAGES = "teams"


@dataclass(frozen=True)
class Entrant:
    """A team, or one training step of it."""

    name: str
    path: Path | None = None  # its folder, archive or file, if it was found without a pattern
    members: tuple[Member, ...] = ()  # its files and archives on disk, if it was found by a pattern
    unmatched: tuple[str, ...] = ()  # the paths of its files that could be runs, and fit no pattern
    refusal: Refusal | None = None
    pattern: tuple[str, ...] = ()
    step: int | None = None
    title: str = ""  # its name as reports show it, with the step
    report: str = ""  # the path of its page

    @contextmanager
    def opened(self, suite: Suite) -> Iterator[Submission]:
        if self.refusal:
            yield Submission(self.title, refusal=self.refusal)
        elif self.path is not None:
            with files.opened(self.path) as submission:
                yield replace(submission, name=self.title)
        else:
            with ExitStack() as stack:
                yield Submission(self.title, self._files(suite, stack))

    def _files(self, suite: Suite, stack: ExitStack) -> list[Member]:
        patterns = Patterns(self.pattern, suite.tasks.values())

        def belongs_here(member: Member) -> bool:
            match = patterns.match(member.path)
            return (match.team, match.step) == (self.name, self.step) if match else member.name == LABEL_LIST

        inside = (inner for member in self.members for inner in unpacked(member, patterns, stack))
        placeholders = (Member(path, 0, bytes) for path in self.unmatched)  # to be reported, and never read
        return sorted([*filter(belongs_here, inside), *placeholders], key=lambda member: member.path)


def unpacked(member: Member, patterns: Patterns, stack: ExitStack) -> list[Member]:
    """Return an archive's files as if the archive were a folder. Any other file is returned as it is.

    That folder's name keeps the archive's suffix only if a pattern has such a suffix.
    """
    bare = archives.without_suffix(member.path)
    if bare is None or member.disk is None:
        return [member]
    inside = standoff.with_folders(archives.members(member.disk, stack), "predictions")
    has_suffix = any(
        archives.without_suffix(part) for pattern in patterns.texts for part in pattern.split("/")
    )
    placements = _placements(inside, member.path if has_suffix else bare, member.folder)
    for placement in placements:
        if any(patterns.match(file.path) for file in placement):
            return placement
    return placements[0]


def _placements(inside: list[Member], as_folder: str, parent: str) -> list[list[Member]]:
    """Return the ways to give paths to an archive's files, with the most literal way first.

    The archive may wrap its files in one more folder, and may itself lie in its team's folder.
    """
    is_wrapped = len({inner.path.partition("/")[0] for inner in inside}) == 1
    return [
        [replace(inner, path=f"{folder}/{inner.path.split('/', levels_dropped)[-1]}") for inner in inside]
        for folder in filter(None, [as_folder, parent])
        for levels_dropped in ((0, 1) if is_wrapped else (0,))
    ]


def slug(name: str) -> str:
    """Return a file name or an HTML id that depends only on the name, and that no other name gets.

    A plain name is its own slug. Any other name gets two hyphens, which no plain name has, and its hash.
    """
    latin = normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    plain = re.sub(r"[^a-z0-9]+", "-", latin)[:60].strip("-") or "team"
    return name if plain == name else f"{plain}--{sha256(name.encode()).hexdigest()[:12]}"


def address(team: str, step: int | None = None) -> str:
    """Return the path of a team's page, from the site's folder."""
    suffix = "" if step is None else f"--step-{step}"
    return f"{SITE_PAGES}/{slug(team)}{suffix}.html"


def title_of(team: str, step: int | None) -> str:
    return team if step is None else f"{team} step {step}"


@dataclass(frozen=True, kw_only=True)
class System(Entrant):
    """A system whose submission is open already, and so is graded in this process."""

    submission: Submission

    @contextmanager
    def opened(self, suite: Suite) -> Iterator[Submission]:
        yield self.submission


def by_step(name: str, submission: Submission, pattern: tuple[str, ...], suite: Suite) -> list[System]:
    """Return a system for each training step that the pattern finds, or one system if it finds none."""
    matcher = Patterns(pattern, suite.tasks.values())
    steps = {
        member.path: match.step for member in submission.members if (match := matcher.match(member.path))
    }
    entrants = []
    for step in sorted(set(steps.values()), key=lambda step: -1 if step is None else step) or [None]:
        title = title_of(name, step)
        members = [member for member in submission.members if steps.get(member.path, step) == step]
        part = replace(submission, name=title, members=members, _bytes_by_path={})
        entrants.append(
            System(name, pattern=pattern, step=step, title=title, report=address(name, step), submission=part)
        )
    return entrants
