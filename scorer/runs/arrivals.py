"""Finding the teams in a folder: by its entries, or by a pattern over all its paths."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from math import ceil
from pathlib import Path

from scorer.base.output import SCRATCH
from scorer.base.problems import Log, Refusal, ScorerError, quoted
from scorer.fields.base import LABEL_LIST
from scorer.read.member import Member, PathFields, is_bookkeeping, is_hidden
from scorer.runs import archives, files, finding, uploads
from scorer.runs.entrants import SITE_DATA, SITE_PAGES, Entrant, address, title_of, unpacked
from scorer.runs.pattern import Patterns, fields_of, plain
from scorer.suites.config import FILE
from scorer.suites.folder import Suite

_VOTERS = 20  # the number of teams that are sampled to choose the suite
_NOT_A_RUN = re.compile(
    r".*\.(md|rst|pdf|docx?|odt|pptx?|html?|png|jpe?g|py|ipynb|sh|toml|ya?ml|log|rar|7z|bz2|xz|zst|bin|pt)",
    re.DOTALL,
)
_TOOL_ENTRY = re.compile(
    rf"\.(git|github|hg|svn|idea|vscode|venv|cache|ipynb_checkpoints|trash.*|_.*)|__macosx|{re.escape(SCRATCH)}.*",
    re.DOTALL | re.IGNORECASE,
)
_REPACK = "only .zip, .tar and .tar.gz archives are opened. It must be handed in as a .zip, or as a folder."
_NESTED = "it is an archive inside an upload, and was not opened. Its runs must be handed in unpacked."
_SITE_ENTRY = re.compile(rf"leaderboard\.(json|csv|tex)|{SITE_PAGES}|CNAME|robots\.txt")

Votes = Mapping[str, int]  # by team, how many of a suite's tasks its files name, if they name any
# A file on disk, and its path. An archive comes once for each file inside it, with that file's path.
_Listed = tuple[Member, str]
_Matched = tuple[Member, str, PathFields]  # the same, with what the pattern finds in the path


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
        """List the folder, which may also hold the output and the roster.

        No warning ever names a withdrawn team.
        """
        self.path = path
        self.pattern = tuple(map(_with_a_team, patterns))
        self.withdrawn = withdrawn
        self.log = log
        self._listed: dict[Path, list[_Listed]] = {}  # by the suite's root
        if out and _real(path) in (_real(out), _real(out / SITE_PAGES)):
            raise ScorerError("The leaderboard needs a folder of its own. Write it to another folder.")
        self.entries: list[Path] = []
        for entry in self._entries_without(out, roster):
            if not is_hidden(entry.name):
                self.entries.append(entry)
            elif _is_team(entry, single_files=False) and not _TOOL_ENTRY.fullmatch(entry.name):
                self._skip(entry.name, "its name makes it hidden. If it is a team's upload, rename it.")

    def _entries_without(self, out: Path | None, roster: Path | None) -> list[Path]:
        try:
            entries = sorted(self.path.iterdir())
            if roster:
                entries = [entry for entry in entries if _real(entry) != _real(roster)]
            if out:
                entries = [entry for entry in entries if not self._is_output(entry, _real(out))]
        except OSError as error:
            raise ScorerError(
                f"Cannot list {self.path}: {error.strerror}. Give the folder that holds the teams."
            ) from None
        return entries

    def _is_output(self, entry: Path, out: Path) -> bool:
        """Return whether the entry is the output folder or contains it.

        If it seems to hold a team's files too, raise an error, or only warn if it is an earlier leaderboard.
        """
        top = _real(entry)
        if not out.is_relative_to(top):
            return False
        team_files = _team_files_around(out, top)
        if not team_files:
            return True
        name = quoted(files.text_of(team_files[0].name))
        if out != top or not (out / SITE_DATA).is_file():
            raise ScorerError(
                f"The leaderboard would be written into {entry}, which holds {name} and so is a team's "
                "folder. Write it to another folder."
            )
        self._skip(
            entry.name,
            f"the leaderboard is written there, yet it holds {name}. "
            "If it is a team's folder, write the leaderboard to another folder.",
        )
        return True

    def backers(self, suites: list[Suite]) -> dict[Path, set[str]]:
        """Return the root of each suite that has the most votes, with the teams that vote for it.

        A team votes for a suite if its files name any of that suite's tasks, no matter how many.
        """
        votes = {suite: self._votes(suite) for suite in suites}
        if any(suite.built for suite in suites):
            # A suite that is not built competes only if most of the teams, and at least two, vote for it.
            needed = max(2, self._count_voters(votes) // 2 + 1)
            votes = {suite: votes[suite] for suite in votes if suite.built or len(votes[suite]) >= needed}
        support = {suite: _support(votes[suite], votes.values()) for suite in votes}
        best = max(support.values())
        return {suite.root: set(votes[suite]) for suite in votes if support[suite] == best}

    def _count_voters(self, votes: Mapping[Suite, Votes]) -> int:
        if self.pattern:
            return len({team for suite_votes in votes.values() for team in suite_votes})
        return len(self._voters)

    @cached_property
    def _voters(self) -> list[Path]:
        teams = [path for path in self.entries if _is_team(path, single_files=True) and path.exists()]
        step = max(1, ceil(len(teams) / _VOTERS))
        return teams[::step]

    def _votes(self, suite: Suite) -> Votes:
        named: dict[str, set[str]] = defaultdict(set)
        if self.pattern:
            patterns = Patterns(self.pattern, suite.tasks.values())
            for match in filter(None, (patterns.match(path) for _, path in self._paths(suite))):
                named[str(match.team)].update(match.tasks or ())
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
        if not teams:
            raise ScorerError(self._why_no_teams(suite))
        return [
            replace(team, title=title_of(team.name, team.step), report=address(team.name, team.step))
            for team in teams
        ]

    def _why_no_teams(self, suite: Suite) -> str:
        if self.pattern:
            paths = [path for _, path in self._paths(suite)]
            example = f", such as {paths[0]}," if paths else ""
            return f"No path in {self.path}{example} fits the pattern {' or '.join(self.pattern)}."
        message = f"{self.path} holds no teams. Put each team's folder or archive in it, or give a pattern."
        if self.log.problems:
            first = self.log.problems[0]
            message += f" {first.place}: {first.message}"
        return message

    def _skip(self, name: str, why: str) -> None:
        """Warn that a file or a folder is not graded, unless it belongs to a withdrawn team."""
        path = files.text_of(name)
        if not uploads.owner(path, self.pattern, self.withdrawn):
            self.log.about(file=path).add("ignored-file", f"Not graded: {why}")

    def _by_entry(self, suite: Suite, one_task: bool) -> list[Entrant]:
        paths = []
        for path in self.entries:
            if _is_team(path, single_files=one_task) and not (path.is_file() and suite.is_gold(path)):
                paths.append(path)
            else:
                self._skip(path.name, _why_not_a_team(path, suite))
        team_of = uploads.teams_of({files.name_of(path) for path in paths})
        paths_of = defaultdict(list)
        for path in paths:
            paths_of[team_of[files.name_of(path)]].append(path)
        return [_entrant(team, team_paths) for team, team_paths in paths_of.items()]

    def _paths(self, suite: Suite) -> list[_Listed]:
        """Return all files in the folder and in its archives, sorted by path."""
        if suite.root in self._listed:
            return self._listed[suite.root]
        patterns = Patterns(self.pattern, suite.tasks.values())
        paths = []
        for entry in self.entries:
            try:
                members = files.listed(entry)
            except Refusal as refusal:
                self._skip(entry.name, refusal.message)
                continue
            for member in members:
                try:
                    with ExitStack() as stack:
                        paths += [(member, inner.path) for inner in unpacked(member, patterns, stack)]
                except Refusal as refusal:
                    self._skip(member.path, refusal.message)
        return self._listed.setdefault(suite.root, sorted(paths, key=lambda pair: pair[1]))

    def _by_pattern(self, suite: Suite) -> list[Entrant]:
        matched, unmatched, label_lists = self._match_paths(suite)
        if not matched:
            return []
        files_of, entries_of = self._group_by_team(matched, label_lists)
        used = {entry for entries in entries_of.values() for entry in entries}
        unmatched_of = self._report_unmatched_paths(unmatched, entries_of.keys(), used)
        self._report_unused_entries(used)
        return [
            Entrant(
                team,
                members=tuple(files_of[team, step]),
                unmatched=tuple(unmatched_of[team]),
                refusal=uploads.refusal(_uploads_among(entries_of[team])),
                pattern=self.pattern,
                step=step,
            )
            for team, step in sorted(files_of, key=lambda key: (key[0], key[1] or 0))
        ]

    def _match_paths(self, suite: Suite) -> tuple[list[_Matched], list[_Listed], list[Member]]:
        """Return the paths that fit the pattern, the paths that do not, and the labels.txt files."""
        patterns = Patterns(self.pattern, suite.tasks.values())
        matched = []
        unmatched = []
        label_lists = []
        for member, path in self._paths(suite):
            if member.name == LABEL_LIST:
                label_lists.append(member)
            elif match := patterns.match(path):
                matched.append((member, path, match))
            else:
                unmatched.append((member, path))
        return matched, unmatched, label_lists

    def _group_by_team(
        self, matched: list[_Matched], label_lists: list[Member]
    ) -> tuple[dict[tuple[str, int | None], dict[Member, None]], dict[str, dict[str, str]]]:
        """Return the files of each team and training step, and each team's entries in the folder.

        Each entry comes with the way in which it spells the team's name.
        """
        unmatched_uploads = self._unmatched_uploads({_entry_of(member.path) for member, _, _ in matched})
        team_of = uploads.teams_of(
            {*unmatched_uploads.values(), *(str(match.team) for _, _, match in matched)}
        )
        files_of: dict[tuple[str, int | None], dict[Member, None]] = defaultdict(dict)  # ordered sets
        entries_of: dict[str, dict[str, str]] = defaultdict(dict)
        for member, path, match in matched:
            team = team_of[str(match.team)]
            lists_above = [file for file in label_lists if path.startswith(file.path[: -len(LABEL_LIST)])]
            files_of[team, match.step] |= dict.fromkeys([member, *lists_above])
            entries_of[team][_entry_of(member.path)] = str(match.team)
        for entry, name in unmatched_uploads.items():
            if team_of[name] not in entries_of:
                files_of[team_of[name], None] = {}
            entries_of[team_of[name]][entry] = name
        return files_of, entries_of

    def _unmatched_uploads(self, used: set[str]) -> dict[str, str]:
        """Return the folders and archives in which no path fits the pattern, each with its team's name.

        They count as teams only if every pattern starts with the team.
        """
        tops = {_entry_of(pattern) for pattern in self.pattern}
        if not all((archives.without_suffix(top) or top) in uploads.TEAM_FIELDS for top in tops):
            return {}
        known = used | {problem.file for problem in self.log.problems}
        return {
            files.text_of(entry.name): files.name_of(entry)
            for entry in self.entries
            if files.text_of(entry.name) not in known and _is_team(entry, single_files=False)
        }

    def _report_unmatched_paths(
        self, unmatched: list[_Listed], teams: Collection[str], used: set[str]
    ) -> dict[str, list[str]]:
        """Warn of the paths that could be runs but do not fit the pattern, and return them by team."""
        by_team = defaultdict(list)
        for member, path in unmatched:
            is_archive = archives.is_packed(path)
            if not is_archive and not finding.may_hold_predictions(Member(path, 0, bytes)):
                continue
            team = uploads.owner(path, self.pattern, teams)
            if team:
                by_team[team].append(path)
            if member.path == path and archives.unopened(path):
                self._skip(path, _REPACK)
            elif team or _entry_of(member.path) in used:
                self._skip(path, _NESTED if is_archive else finding.UNMATCHED)
        return by_team

    def _report_unused_entries(self, used: set[str]) -> None:
        """Warn of each entry that belongs to no team, and that no other warning mentions."""
        known = used | {_entry_of(problem.file or "") for problem in self.log.problems}
        for entry in self.entries:
            if files.text_of(entry.name) not in known and entry.name != LABEL_LIST:
                why = f"nothing there fits the pattern {self.pattern[0]}."
                if archives.is_packed(entry.name):
                    why += " The pattern is not matched against files inside an archive."
                self._skip(entry.name, why)


def _entry_of(path: str) -> str:
    """Return the first part of a path, which is an entry of the teams' folder."""
    return path.partition("/")[0]


def _team_files_around(out: Path, top: Path) -> list[Path]:
    """Return what could be a team's files in the output folder, and in its parents up to `top`."""
    folders = [folder for folder in (out, *out.parents) if folder.is_relative_to(top)]
    return [
        path
        for folder in filter(Path.is_dir, folders)
        for path in sorted(folder.iterdir())
        if path not in folders and not is_hidden(path.name)
        if _is_team(path, single_files=True) and not _belongs_to_a_site(path, out)
    ]


def _belongs_to_a_site(path: Path, out: Path) -> bool:
    """Return whether the path is part of the leaderboard's site in `out`, or is another such site."""
    return (path.parent == out and bool(_SITE_ENTRY.fullmatch(path.name))) or (path / SITE_DATA).is_file()


def _support(votes: Votes, all_votes: Collection[Votes]) -> tuple[int, int]:
    """Count the teams that vote for a suite, and those of them that name no more tasks of another suite."""
    most = {team: max(other.get(team, 0) for other in all_votes) for team in votes}
    return len(votes), sum(votes[team] == most[team] for team in votes)


def _entrant(team: str, paths: list[Path]) -> Entrant:
    """Return the team that has these uploads. It is refused if it has more than one."""
    path = paths[0]
    refusal = uploads.refusal([files.text_of(upload.name) for upload in paths])
    # The name of a single file is its team's name, so it must not be searched for a task or a seed.
    is_single_file = not path.is_dir() and not archives.without_suffix(path.name)
    return Entrant(team, path, refusal=refusal, pattern=("*",) if is_single_file else ())


def _uploads_among(entries: Mapping[str, str]) -> list[str]:
    """Return a team's entries that are whole uploads if there are several, or else its name's spellings."""
    whole = [entry for entry, name in entries.items() if (archives.without_suffix(entry) or entry) == name]
    return sorted(whole if len(whole) > 1 else set(entries.values()))


def _with_a_team(pattern: str) -> str:
    whole = plain(pattern) if "team" in fields_of(pattern) else f"{{team}}/{plain(pattern)}"
    return f"{whole}/*" if archives.without_suffix(whole) else whole


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _why_not_a_team(path: Path, suite: Suite) -> str:
    """Return why the entry is not graded as a team.

    The site shows this reason, so it is worded for teams as well as for organizers.
    """
    if path.is_dir():
        return f"it holds a {FILE}, so it is treated as a suite. A team's folder must not have that file."
    if not path.is_file():
        return "it is a broken link, or not a regular file. A copy of the team's files is needed."
    if suite.is_gold(path):
        return "it is a gold file, which belongs outside the teams' folder."
    if archives.unopened(path.name):
        return _REPACK
    if _is_team(path, single_files=True):
        return "it is a single file, and there are several tasks. It must be in a folder named for its team."
    return "it is not a team's folder or archive."


def _is_team(path: Path, single_files: bool) -> bool:
    if path.is_dir():
        return not os.path.exists(path / FILE)  # noqa: PTH110 (which never raises)
    name = path.name.casefold()
    is_run = (
        single_files and name != LABEL_LIST and not _NOT_A_RUN.fullmatch(name) and not is_bookkeeping(name)
    )
    return is_run or bool(archives.without_suffix(name))
