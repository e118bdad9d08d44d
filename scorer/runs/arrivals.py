"""Finding the teams in a folder: by its entries, or by a pattern over all its paths."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from math import ceil
from pathlib import Path

from scorer.base.output import SCRATCH
from scorer.base.problems import Log, Refusal, ScorerError, quoted
from scorer.fields.base import LABEL_LIST
from scorer.read.member import Member, is_bookkeeping, is_hidden
from scorer.runs import archives, files, finding, uploads
from scorer.runs.entrants import SITE_DATA, SITE_PAGES, Entrant, address, unpacked
from scorer.runs.pattern import Patterns, fields_of, plain
from scorer.suites.config import FILE
from scorer.suites.folder import Suite

_VOTERS = 20  # teams, to pick the suite
_NO_RUN = re.compile(
    r".*\.(md|rst|pdf|docx?|odt|pptx?|html?|png|jpe?g|py|ipynb|sh|toml|ya?ml|log|rar|7z|bz2|xz|zst|bin|pt)",
    re.DOTALL,
)
_OF_TOOLS = re.compile(
    rf"\.(git|github|hg|svn|idea|vscode|venv|cache|ipynb_checkpoints|trash.*|_.*)|__macosx|{re.escape(SCRATCH)}.*",
    re.DOTALL | re.IGNORECASE,
)
_REPACK = "only .zip, .tar and .tar.gz archives are opened. It is needed as a .zip, or as a folder."
_NESTED = "it is an archive inside an upload, and was not opened. Any runs in it are needed unpacked."
_OF_A_SITE = re.compile(rf"leaderboard\.(json|csv|tex)|{SITE_PAGES}|CNAME|robots\.txt")

Votes = Mapping[str, int]  # for each team that names any of a suite's tasks, how many


class Folder:
    """The folder that holds the teams."""

    def __init__(
        self,
        path: Path,
        patterns: tuple[str, ...],
        out: Path | None,
        roster: Path | None,
        withdrawn: Collection[str],
        log: Log,
    ) -> None:
        """List the folder, in which the output and the roster may lie. Withdrawn teams are never named."""
        self.path = path
        self.pattern = tuple(map(_with_a_team, patterns))
        self.withdrawn = withdrawn
        self.log = log
        self._listed: dict[Path, list[tuple[Member, str]]] = {}  # by suite
        if out and _real(path) in (_real(out), _real(out / SITE_PAGES)):
            raise ScorerError("The leaderboard needs a folder of its own. Write it to another folder.")
        try:
            entries = [p for p in sorted(path.iterdir()) if not roster or _real(p) != _real(roster)]
            entries = [p for p in entries if not out or not self._is_output(p, _real(out))]
        except OSError as error:
            raise ScorerError(
                f"Cannot list {path}: {error.strerror}. Give the folder that holds the teams."
            ) from None
        self.entries = [entry for entry in entries if not is_hidden(entry.name)]
        for entry in entries:
            if is_hidden(entry.name) and _is_team(entry, False) and not _OF_TOOLS.fullmatch(entry.name):
                self._pass_over(entry.name, "its name makes it hidden. If it is a team's, rename it.")

    def _is_output(self, entry: Path, out: Path) -> bool:
        """Return whether the entry is there for the output, and say so if it is a team's as well."""
        if not out.is_relative_to(top := _real(entry)):
            return False
        way = [folder for folder in (out, *out.parents) if folder.is_relative_to(top)]
        others = [
            path
            for folder in filter(Path.is_dir, way)
            for path in sorted(folder.iterdir())
            if path not in way and not is_hidden(path.name) and _is_team(path, lone_files=True)
            if not (folder == out and _OF_A_SITE.fullmatch(path.name)) and not (path / SITE_DATA).is_file()
        ]
        if not others:
            return True
        holds = f"holds {quoted(files.text_of(others[0].name))}"
        if out != top or not (out / SITE_DATA).is_file():
            raise ScorerError(
                f"The leaderboard would be written into {entry}, which {holds} and so is a team's folder. "
                "Write it to another folder."
            )
        self._pass_over(
            entry.name,
            f"the leaderboard is written there, yet it {holds}. If it is a team's, write to another folder.",
        )
        return True

    def backers(self, suites: list[Suite]) -> dict[Path, set[str]]:
        """Return the suites that the most teams' files name, by their roots, with those teams.

        A team has one vote, however many tasks it names. A suite that is not built beats one that is only
        with most of the teams, and more than one.
        """
        votes = {suite: self._votes(suite) for suite in suites}
        if any(suite.built for suite in suites):
            teams = (
                {team for of_a_suite in votes.values() for team in of_a_suite}
                if self.pattern
                else self._voters
            )
            needed = max(2, len(teams) // 2 + 1)
            votes = {
                suite: of_a_suite
                for suite, of_a_suite in votes.items()
                if suite.built or len(of_a_suite) >= needed
            }

        def support(of_a_suite: Votes) -> tuple[int, int]:
            """Count a suite's teams, and those of them that name no more tasks of any other suite."""
            most = {team: max(other.get(team, 0) for other in votes.values()) for team in of_a_suite}
            return len(of_a_suite), sum(of_a_suite[team] == most[team] for team in of_a_suite)

        best = max(map(support, votes.values()))
        return {
            suite.root: set(of_a_suite) for suite, of_a_suite in votes.items() if support(of_a_suite) == best
        }

    @cached_property
    def _voters(self) -> list[Path]:
        teams = [path for path in self.entries if _is_team(path, lone_files=True) and path.exists()]
        step = max(1, ceil(len(teams) / _VOTERS))
        return teams[::step]

    def _votes(self, suite: Suite) -> Votes:
        named: dict[str, set[str]] = defaultdict(set)
        if self.pattern:
            pattern = Patterns(self.pattern, suite.tasks.values())
            for said in filter(None, (pattern.match(path) for _, path in self._paths(suite))):
                named[str(said.team)].update(said.tasks or ())
        else:
            for path in self._voters:
                with files.opened(path) as submission:
                    named[path.name] = finding.tasks_named(
                        replace(submission, context=files.name_of(path)), suite
                    )
        return {team: len(tasks) for team, tasks in named.items() if tasks}

    def entrants(self, suite: Suite, one_task: bool) -> list[Entrant]:
        """Return the teams. With `one_task`, a single file is a team as well."""
        teams = self._by_pattern(suite) if self.pattern else self._by_entry(suite, one_task)
        if not teams and self.pattern:
            example = "".join(f", such as {path}," for _, path in self._paths(suite)[:1])
            raise ScorerError(
                f"No path in {self.path}{example} fits the pattern {' or '.join(self.pattern)}."
            )
        if not teams:
            first = "".join(f" {problem.place}: {problem.message}" for problem in self.log.problems[:1])
            raise ScorerError(
                f"{self.path} holds no teams. Put each team's folder or archive in it, or give a pattern."
                + first
            )
        return [replace(one, title=_title(one), report=address(one.name, one.step)) for one in teams]

    def _pass_over(self, name: str, why: str) -> None:
        path = files.text_of(name)
        if not uploads.owner(path, self.pattern, self.withdrawn):
            self.log.about(file=path).add("ignored-file", f"Not graded: {why}")

    def _by_entry(self, suite: Suite, one_task: bool) -> list[Entrant]:
        paths = []
        for path in self.entries:
            if _is_team(path, one_task) and not (path.is_file() and suite.is_gold(path)):
                paths.append(path)
            else:
                self._pass_over(path.name, _why_no_team(path, suite))
        team_of = uploads.teams_of({files.name_of(path) for path in paths})
        paths_of = defaultdict(list)
        for path in paths:
            paths_of[team_of[files.name_of(path)]].append(path)
        teams = []
        for name, (path, *others) in paths_of.items():
            is_lone = not path.is_dir() and not archives.without_suffix(path.name)  # and names only its team
            refusal = uploads.refusal([files.text_of(one.name) for one in (path, *others)])
            teams.append(Entrant(name, path, refusal=refusal, pattern=("*",) if is_lone else ()))
        return teams

    def _paths(self, suite: Suite) -> list[tuple[Member, str]]:
        """Return each file on disk, with its path or with each path inside it."""
        if suite.root in self._listed:
            return self._listed[suite.root]
        patterns = Patterns(self.pattern, suite.tasks.values())
        paths = []
        for entry in self.entries:
            members = []
            with self._reporting(entry.name):
                members = files.listed(entry)
            for member in members:
                with ExitStack() as stack, self._reporting(member.path):
                    paths += [(member, inner.path) for inner in unpacked(member, patterns, stack)]
        return self._listed.setdefault(suite.root, sorted(paths, key=lambda pair: pair[1]))

    @contextmanager
    def _reporting(self, name: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self._pass_over(name, refusal.message)

    def _by_pattern(self, suite: Suite) -> list[Entrant]:
        pattern = Patterns(self.pattern, suite.tasks.values())
        label_lists = [member for member, _ in self._paths(suite) if member.name == LABEL_LIST]
        paths = [
            (member, path, pattern.match(path))
            for member, path in self._paths(suite)
            if member not in label_lists
        ]
        if not any(said for _, _, said in paths):
            return []
        unfit = self._uploads_that_fit_nothing(
            {member.path.partition("/")[0] for member, _, said in paths if said}
        )
        team_of = uploads.teams_of({*unfit.values(), *(str(said.team) for _, _, said in paths if said)})
        files_of: dict[tuple[str, int | None], dict[Member, None]] = defaultdict(dict)
        entries_of: dict[str, dict[str, str]] = defaultdict(dict)  # each with the team's name as it spells it
        for member, path, said in paths:
            if said:
                team = team_of[str(said.team)]
                near = [one for one in label_lists if path.startswith(one.path[: -len(LABEL_LIST)])]
                files_of[team, said.step] |= dict.fromkeys([member, *near])
                entries_of[team][member.path.partition("/")[0]] = str(said.team)
        for entry, name in unfit.items():
            if team_of[name] not in entries_of:
                files_of[team_of[name], None] = {}
            entries_of[team_of[name]][entry] = name
        unmatched = self._account_for(
            [(member, path) for member, path, said in paths if not said], entries_of
        )
        return [
            Entrant(
                team,
                members=tuple(files_of[team, step]),
                unmatched=tuple(unmatched[team]),
                refusal=uploads.refusal(_uploads_among(entries_of[team])),
                pattern=self.pattern,
                step=step,
            )
            for team, step in sorted(files_of, key=lambda key: (key[0], key[1] or 0))
        ]

    def _uploads_that_fit_nothing(self, used: set[str]) -> dict[str, str]:
        """Return the other folders and archives with their teams, if each pattern starts with a team."""
        tops = {pattern.partition("/")[0] for pattern in self.pattern}
        if not all((archives.without_suffix(top) or top) in ("{team}", "{system}") for top in tops):
            return {}
        reported = {problem.file for problem in self.log.problems}
        others = [entry for entry in self.entries if files.text_of(entry.name) not in used | reported]
        return {files.text_of(entry.name): files.name_of(entry) for entry in others if _is_team(entry, False)}

    def _account_for(
        self, unmatched: list[tuple[Member, str]], entries_of: Mapping[str, Collection[str]]
    ) -> dict[str, list[str]]:
        """Report all that the pattern passes over and that could be a run, and return each team's share."""
        used = {entry for entries in entries_of.values() for entry in entries}
        by_team = defaultdict(list)
        for member, path in unmatched:
            could_be_a_run = archives.is_packed(path) or finding.may_hold_predictions(Member(path, 0, bytes))
            team = uploads.owner(path, self.pattern, entries_of)
            if member.path == path and archives.unopened(path):
                self._pass_over(path, _REPACK)
            elif could_be_a_run and (team or member.path.partition("/")[0] in used):
                self._pass_over(path, _NESTED if archives.is_packed(path) else finding.UNMATCHED)
            if team and could_be_a_run:
                by_team[team].append(path)
        known = used | {(problem.file or "").partition("/")[0] for problem in self.log.problems}
        for entry in self.entries:
            if files.text_of(entry.name) not in known and entry.name != LABEL_LIST:
                unpack = " Such files are found only outside an archive." * archives.is_packed(entry.name)
                self._pass_over(entry.name, f"nothing there is named as {self.pattern[0]}.{unpack}")
        return by_team


def _uploads_among(entries: Mapping[str, str]) -> list[str]:
    """Return the whole uploads among one team's entries, or the spellings of its name if it has several."""
    whole = [entry for entry, name in entries.items() if (archives.without_suffix(entry) or entry) == name]
    return sorted(whole if len(whole) > 1 else set(entries.values()))


def _with_a_team(pattern: str) -> str:
    whole = plain(pattern) if "team" in fields_of(pattern) else f"{{team}}/{plain(pattern)}"
    return f"{whole}/*" if archives.without_suffix(whole) else whole


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _why_no_team(path: Path, suite: Suite) -> str:
    """Return why the entry is no team.

    The site shows this, so it speaks to teams as well as to organizers.
    """
    if path.is_dir():
        return f"it holds a {FILE}, so it is taken for gold. A team's folder must not have that file."
    if not path.is_file():
        return "it is a broken link, or no regular file. A copy of the team's files is needed."
    if suite.is_gold(path):
        return "it is a gold file, which belongs outside the teams' folder."
    if archives.unopened(path.name):
        return _REPACK
    if _is_team(path, lone_files=True):
        return (
            "it is a single file, and there are several tasks. It is needed in a folder of its team's name."
        )
    return "it is no team's folder or archive."


def _is_team(path: Path, lone_files: bool) -> bool:
    if path.is_dir():
        return not os.path.exists(path / FILE)  # noqa: PTH110 (which never raises)
    name = path.name.casefold()
    is_run = lone_files and name != LABEL_LIST and not _NO_RUN.fullmatch(name) and not is_bookkeeping(name)
    return is_run or bool(archives.without_suffix(name))


def _title(entrant: Entrant) -> str:
    return entrant.name if entrant.step is None else f"{entrant.name} step {entrant.step}"
