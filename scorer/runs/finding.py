"""Finding a submission's files for each task.

Runs are always found by patterns, which come from the caller, from the template or else from inference.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from scorer.base import limits
from scorer.base.problems import Log, ScorerError, listed, quoted
from scorer.fields.base import LABEL_LIST, MODEL_CONFIG
from scorer.read import binary
from scorer.read.member import TEXT_SUFFIXES, Member, NamedSet, PathFields, RunFile, is_bookkeeping
from scorer.read.paths import Names, other_split, precedence, words
from scorer.runs import archives, uploads
from scorer.runs.files import Submission
from scorer.runs.pattern import Patterns, any_has, fields_of
from scorer.runs.reading import RunReader
from scorer.suites.folder import Suite

_TEMPLATES = ("{task}/seed{run}.*", "{task}/seed{run}", "{task}.*")
_NOT_OPENED = (
    "Not used: this archive is inside the submission, and was not opened. Hand in its files unpacked."
)
UNMATCHED = "it could be a run, but its path does not fit the pattern. If it is one, rename it."
_MOST_HINTS = 50  # suggestions of a similar task name, each of which costs a search

ByTask = dict[str, list[RunFile]]


def may_hold_predictions(member: Member) -> bool:
    is_known = not member.suffix or member.suffix in (*TEXT_SUFFIXES, *binary.READ, *binary.NOT_READ)
    return is_known and not is_bookkeeping(member.name) and not archives.is_packed(member.path)


def _files(submission: Submission, members: Sequence[Member]) -> list[RunFile]:
    """Return each file, or each test set that it names."""
    unnamed: list[NamedSet | None] = [None]
    return [
        RunFile(member, entry, tuple(words(member.stem)))
        for member in members
        for entry in submission.entries(member) or unnamed
    ]


def candidates(submission: Submission) -> list[RunFile]:
    """Return the files that could hold predictions."""
    if submission.is_single_file:  # any further members are the label lists beside it
        return _files(submission, submission.members[:1])
    members = [
        member
        for member in submission.members
        if member.name != LABEL_LIST and (member.refusal or may_hold_predictions(member))
    ]
    return _files(submission, members)


def _matches(submission: Submission, suite: Suite, texts: Sequence[str]) -> dict[Member, PathFields]:
    """Return what the patterns find in each path. For a single file, they may cover its folders too."""
    patterns = Patterns(texts, suite.tasks.values())
    if submission.is_single_file and (disk := submission.members[0].disk):
        match = patterns.match_the_end(disk.absolute().parts)
        return {submission.members[0]: match} if match else {}
    members = [member for member in submission.members if member.name != LABEL_LIST]
    return {member: match for member in members if (match := patterns.match(member.path))}


def tasks_named(submission: Submission, suite: Suite, patterns: Sequence[str] = ()) -> set[str]:
    if any_has(patterns, "task"):
        return {
            task for match in _matches(submission, suite, patterns).values() for task in match.tasks or ()
        }
    names = Names(suite.tasks.values())
    matches = [file.task_named(names) for file in candidates(submission)]
    if not any(matches):
        matches = [names.match(submission.context)]
    return {task for match in matches if match for task in match.tasks}


def _is_gold(member: Member, suite: Suite) -> bool:
    return member.disk is not None and suite.is_gold(member.disk)


def require_a_task(patterns: Sequence[str], one_task: bool) -> None:
    if not one_task and any("task" not in fields_of(pattern) for pattern in patterns):
        raise ScorerError(
            "The suite has several tasks. Put {task} in the pattern, or name one task.", [{"task": ...}]
        )


def template_patterns(submission: Submission, suite: Suite, only: str | None) -> Sequence[str]:
    """Return the patterns of the template's paths, if they fit every file and leave nothing to infer."""
    files = candidates(submission)
    if not _are_all_ordinary(files, submission):
        return ()
    patterns = list(_TEMPLATES)
    if only or len(suite.tasks) == 1:
        # A single file with no digit in its name names no seed.
        if submission.is_single_file and not any(map(str.isdecimal, files[0].member.stem)):
            is_for_test = suite.split == "test" and not other_split(files[0].member.stem, files[0].rest)
            return ["*"] if is_for_test else ()
        patterns.append("seed{run}.*")
    matches = _matches(submission, suite, patterns)
    return patterns if _fit_the_template(files, matches.values(), suite, only) else ()


def _are_all_ordinary(files: list[RunFile], submission: Submission) -> bool:
    """Return whether every member could hold predictions, can be read, and is not a BENCHić file."""
    if len(files) != len(submission.members):
        return False
    return not any(file.entry or file.member.refusal for file in files)


def _fit_the_template(
    files: list[RunFile], matches: Collection[PathFields], suite: Suite, only: str | None
) -> bool:
    """Return whether each file is a different run of a wanted task, and is named as in the template."""
    if len({(match.tasks, match.run) for match in matches}) != len(files) or not _have_plain_seeds(matches):
        return False
    if only is not None and any(match.tasks and only not in match.tasks for match in matches):
        return False
    return not any(_has_an_extra_dot(file.member) or _is_gold(file.member, suite) for file in files)


def _have_plain_seeds(matches: Collection[PathFields]) -> bool:
    """Return whether each run's seed is a number without leading zeros. A task's only run needs no seed."""
    runs_per_task = Counter(match.tasks for match in matches)
    for match in matches:
        if match.run is None:
            if runs_per_task[match.tasks] > 1:
                return False
        elif not match.run.isdecimal() or match.run != str(int(match.run)):
            return False
    return True


def _has_an_extra_dot(member: Member) -> bool:
    return bool(member.suffix) and "." in member.stem


def by_patterns(
    submission: Submission, suite: Suite, only: str | None, patterns: Sequence[str], log: Log
) -> ByTask:
    """Return each task's files by these patterns, and report the files that do not fit them."""
    require_a_task(patterns, bool(only) or len(suite.tasks) == 1 or suite.is_single_file)
    matches = {
        member: match
        for member, match in _matches(submission, suite, patterns).items()
        if submission.is_single_file or not (_is_gold(member, suite) or archives.is_packed(member.path))
    }
    _require_one_team_and_step(matches.values())
    by_task = _files_by_task(submission, matches, suite, only)
    for member in submission.members:
        if member not in matches and member not in submission.label_lists:
            _report_unmatched(member, log)
    return by_task


def _require_one_team_and_step(matches: Collection[PathFields]) -> None:
    for field in ("team", "step"):
        values = sorted({getattr(match, field) for match in matches} - {None})
        if len(values) > 1:
            remedy = f"Write one of them in place of {{{field}}}, or use `leaderboard`."
            raise ScorerError(f"The pattern finds several {field}s: {listed(map(str, values), 5)}. {remedy}")


def _files_by_task(
    submission: Submission, matches: Mapping[Member, PathFields], suite: Suite, only: str | None
) -> ByTask:
    """Give each file to the tasks that its content names, or else its path, or else to all wanted tasks."""
    names = Names(suite.tasks.values())
    wanted = (only,) if only else tuple(suite.tasks)
    by_task: ByTask = defaultdict(list)
    for file in _files(submission, list(matches)):
        match = matches[file.member]
        named = file.task_named(names) if file.entry else None
        tasks = named.tasks if named else match.tasks or wanted
        for task in tasks:
            if only in (None, task):
                by_task[task].append(replace(file, tasks=(task,) if only else tasks, path_fields=match))
    return by_task


def _report_unmatched(member: Member, log: Log) -> None:
    if archives.is_packed(member.path):
        log.about(file=member.file).add("ignored-file", _NOT_OPENED)
    elif may_hold_predictions(member):
        log.about(file=member.file).add("ignored-file", f"Not used: {UNMATCHED}", reason="unmatched")
    else:
        log.skip_file(member.file)


def by_names(submission: Submission, suite: Suite, only: str | None, log: Log) -> ByTask:
    """Return the files that may be for each task. `with_inferred_patterns` then finds the runs among them."""
    from scorer.infer import paths

    files = candidates(submission)
    if not submission.is_single_file:
        files = [file for file in files if not _is_gold(file.member, suite)]
    where = paths.Where(submission.context, submission.is_single_file, suite.is_single_file)
    others = {} if only else {config.name: config.tasks for config in suite.others}
    by_task, used = paths.tasks_of(files, suite.tasks, others, only, where, log)
    _report_unused([member for member in submission.members if member not in used], submission, suite, log)
    return by_task


def _report_unused(unused: list[Member], submission: Submission, suite: Suite, log: Log) -> None:
    """Say of each of these files why it was given to no task."""
    names = Names(suite.tasks.values())
    for number, member in enumerate(unused):
        if _is_label_list(member, submission):
            continue
        file_log = log.about(file=member.file)
        if refusal := member.refusal or submission.broken.get(member):
            file_log.refuse(refusal)
        elif _is_gold(member, suite):
            file_log.add("ignored-file", "Not used: this is the gold itself.")
        elif may_hold_predictions(member):
            place = "its path" if member.file else f"the key {quoted(member.folder)}"
            hint = names.nearest(member.stem) if number < _MOST_HINTS else ""
            file_log.add("ignored-file", f"Not used: {place} names no task.{hint}")
        else:
            _report_unmatched(member, log)


def _is_label_list(member: Member, submission: Submission) -> bool:
    if member.name == MODEL_CONFIG:
        return submission.is_single_file
    return member.name == LABEL_LIST and not member.refusal


def with_inferred_patterns(files: list[RunFile], reader: RunReader, log: Log) -> list[RunFile]:
    """Return those of one task's files that are runs, with what the inferred patterns find in each path."""
    from scorer.infer import paths

    submission = reader.submission
    where = paths.Where(
        submission.context,
        submission.is_single_file,
        reader.suite.is_single_file,
        len(reader.suite.tasks) == 1,
    )
    texts, kept = paths.patterns_of(files, reader.gold, reader.tried, where, log)
    patterns = Patterns(texts, ())
    return [replace(file, path_fields=match) for file in kept if (match := patterns.match(file.member.path))]


def grouped(files: list[RunFile], default: str) -> Mapping[str, list[RunFile]]:
    """Return the files of each run. A second upload, such as `1 (1)` beside `1`, is the same run."""
    names = [file.path_fields.run or (file.entry and file.entry.seed[:20]) or default for file in files]
    runs = defaultdict(list)
    for name, file in zip(names, files, strict=True):
        runs[uploads.original(name, names)].append(file)
    limits.enforce(len(runs), limits.RUNS, "runs of one task")
    return {name: runs[name] for name in sorted(runs, key=precedence)}
