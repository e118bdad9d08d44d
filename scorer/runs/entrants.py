"""Finding the teams in a folder: by its entries, or by a pattern over all its paths."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

from scorer.align.labels import LABEL_LIST
from scorer.errors import ScorerError
from scorer.problems import Log, Refusal
from scorer.runs import archives, claims, files
from scorer.runs.files import Submission
from scorer.runs.member import Member, is_hidden
from scorer.runs.pattern import Pattern, fields_of
from scorer.suites.config import FILE
from scorer.suites.folder import Suite

_VOTERS = 20  # teams, to pick the suite
_NO_RUN = re.compile(
    r".*\.(md|rst|pdf|docx?|odt|pptx?|html?|png|jpe?g|py|ipynb|sh|toml|ya?ml|log|rar|7z|bz2|xz|zst|bin|pt)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Entrant:
    """A team, or one training step of it."""

    name: str
    path: Path | None = None  # of its folder, archive or file
    members: tuple[Member, ...] = ()  # or else the files on disk that a pattern gave it, archives too
    pattern: str | None = None
    step: int | None = None
    title: str = ""  # to show
    report: str = ""

    @contextmanager
    def opened(self, suite: Suite) -> Iterator[Submission]:
        if self.path is not None:
            with files.opened(self.path) as submission:
                yield replace(submission, name=self.title)
            return
        pattern = Pattern(self.pattern or "", suite.tasks.values())

        def is_own(member: Member) -> bool:
            said = pattern.match(member.path)
            return (said.team, said.step) == (self.name, self.step) if said else member.name == LABEL_LIST

        with ExitStack() as stack:
            found = (inner for member in self.members for inner in _unpacked(member, pattern.text, stack))
            yield Submission(self.title, sorted(filter(is_own, found), key=lambda member: member.path))


def _unpacked(member: Member, pattern: str, stack: ExitStack) -> list[Member]:
    """To a pattern, an archive is a folder: with its suffix if the pattern spells one, and else without."""
    bare = archives.without_suffix(member.path)
    if bare is None or member.disk is None:
        return [member]
    prefix = member.path if any(map(archives.without_suffix, pattern.split("/"))) else bare
    return [replace(inner, path=f"{prefix}/{inner.path}") for inner in archives.members(member.disk, stack)]


class Folder:
    """The one that holds the teams."""

    def __init__(self, path: Path, pattern: str | None, ours: list[Path], log: Log) -> None:
        """`ours` are the output and the other files of the call, which may lie in it."""
        self.path, self.pattern, self.log = path, pattern, log
        if pattern:
            self.pattern = pattern if "team" in fields_of(pattern) else f"{{team}}/{pattern}"
            self.pattern += "/*" if archives.without_suffix(pattern) else ""
        skipped = {own.resolve() for own in ours}
        if path.resolve() in skipped:
            raise ScorerError("The leaderboard needs a folder of its own. Choose another --out.")
        try:
            self.entries = sorted(
                p for p in path.iterdir() if not is_hidden(p.name) and p.resolve() not in skipped
            )
        except OSError as error:
            raise ScorerError(
                f"Cannot list {path}: {error.strerror}. Give the folder that holds the teams."
            ) from None

    def tasks_named(self, suite: Suite) -> set[str]:
        if self.pattern:
            pattern = Pattern(self.pattern, suite.tasks.values())
            return {
                task for _, path in self._paths if (said := pattern.match(path)) for task in said.tasks or ()
            }
        named: set[str] = set()
        teams = [path for path in self.entries if _is_team(path, lone_files=True)]
        for path in teams[:: -(-len(teams) // _VOTERS) or 1]:
            if path.exists():
                with files.opened(path) as submission:
                    named |= claims.tasks_named(replace(submission, context=files.name_of(path)), suite)
        return named

    def entrants(self, suite: Suite, one_task: bool) -> list[Entrant]:
        """With `one_task`, a single file is a team as well."""
        found = self._by_pattern(suite, self.pattern) if self.pattern else self._by_entry(suite, one_task)
        if not found and self.pattern:
            example = f", such as {self._paths[0][1]}," if self._paths else ""
            raise ScorerError(f"No path in {self.path}{example} fits the pattern {self.pattern}.")
        if not found:
            raise ScorerError(
                f"{self.path} holds no teams. Put each team's folder or archive in it, or give --pattern."
            )
        return _with_reports(found)

    def _pass_over(self, name: str, why: str) -> None:
        self.log.about(file=files.text_of(name)).add("ignored-file", f"Not graded: {why}")

    def _by_entry(self, suite: Suite, one_task: bool) -> list[Entrant]:
        paths = []
        for path in self.entries:
            if _is_team(path, one_task) and not (path.is_file() and suite.is_gold(path)):
                paths.append(path)
            else:
                self._pass_over(path.name, "it is no team's folder or archive.")
        stems, found = Counter(map(files.name_of, paths)), []
        for path in paths:
            name = files.name_of(path) if stems[files.name_of(path)] == 1 else files.text_of(path.name)
            lone = not path.is_dir() and not archives.without_suffix(
                path.name
            )  # whose name says only its team
            found.append(Entrant(name, path, pattern="*" if lone else None))
        return found

    @cached_property
    def _paths(self) -> list[tuple[Member, str]]:
        """Each file on disk, with its path or with each path inside it."""
        found = []
        for entry in self.entries:
            members = []
            with self._reporting(entry.name):
                members = files.listed(entry)
            for member in members:
                with ExitStack() as stack, self._reporting(member.path):
                    found += [(member, inner.path) for inner in _unpacked(member, self.pattern or "", stack)]
        return sorted(found, key=lambda pair: pair[1])

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self._pass_over(name, refusal.message)

    def _by_pattern(self, suite: Suite, text: str) -> list[Entrant]:
        pattern = Pattern(text, suite.tasks.values())
        teams: dict[tuple[str, int | None], dict[Member, None]] = defaultdict(dict)
        label_lists, used = [member for member, _ in self._paths if member.name == LABEL_LIST], set()
        for member, path in self._paths:
            if (said := pattern.match(path)) and member.name != LABEL_LIST:
                near = [found for found in label_lists if path.startswith(found.path[: -len(LABEL_LIST)])]
                teams[str(said.team), said.step] |= dict.fromkeys([member, *near])
                used.add(member.path.partition("/")[0])
        for name in dict.fromkeys(member.path.partition("/")[0] for member, _ in self._paths):
            if name not in used and name != LABEL_LIST:
                self._pass_over(name, "the pattern fits nothing there.")
        ordered = sorted(teams.items(), key=lambda item: (item[0][0], item[0][1] or 0))
        return [
            Entrant(name, members=tuple(members), pattern=text, step=step)
            for (name, step), members in ordered
        ]


def _is_team(path: Path, lone_files: bool) -> bool:
    if path.is_dir():
        return not os.path.exists(path / FILE)  # noqa: PTH110 (which never raises)
    name = path.name.casefold()
    is_run = (
        lone_files and name != LABEL_LIST and not _NO_RUN.fullmatch(name) and not claims.is_bookkeeping(name)
    )
    return is_run or bool(archives.without_suffix(name))


def _with_reports(entrants: list[Entrant]) -> list[Entrant]:
    slugs, found = set(), []
    for entrant in entrants:
        name = entrant.name if entrant.step is None else f"{entrant.name} step {entrant.step}"
        plain = normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        slug = first = re.sub(r"[^a-z0-9]+", "-", plain).strip("-")[:60] or "team"
        while slug in slugs:
            slug = f"{first}-{int(slug[len(first) + 1 :] or 1) + 1}"
        slugs.add(slug)
        found.append(replace(entrant, title=name, report=f"teams/{slug}.html"))
    return found
