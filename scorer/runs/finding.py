"""Finding a submission's files for each task, which only patterns do.

The patterns are the caller's, or the template's, or else inferred.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from scorer.base import limits
from scorer.base.problems import Log, ScorerError, listed, quoted
from scorer.fields.base import LABEL_LIST, MODEL_CONFIG
from scorer.read import binary
from scorer.read.member import TEXT_SUFFIXES, Member, NamedSet, RunFile, Said, is_bookkeeping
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
_MOST_HINTS = 50  # each costs a search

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
    """Return all that could hold predictions."""
    members = [
        one
        for one in submission.members
        if one.name != LABEL_LIST and (one.refusal or may_hold_predictions(one))
    ]
    return _files(submission, submission.members[:1] if submission.lone_file else members)


def _said(submission: Submission, patterns: Patterns) -> dict[Member, Said]:
    """Return what the patterns say of each file. For a lone file they may take in the folders above."""
    if submission.lone_file and (disk := submission.members[0].disk):
        said = patterns.match_the_end(disk.absolute().parts)
        return {submission.members[0]: said} if said else {}
    members = [member for member in submission.members if member.name != LABEL_LIST]
    return {member: said for member in members if (said := patterns.match(member.path))}


def tasks_named(submission: Submission, suite: Suite, patterns: Sequence[str] = ()) -> set[str]:
    if any_has(patterns, "task"):
        said = _said(submission, Patterns(patterns, suite.tasks.values()))
        return {task for one in said.values() for task in one.tasks or ()}
    names = Names(suite.tasks.values())
    matches = [file.task_named(names) for file in candidates(submission)]
    naming = matches if any(matches) else [names.match(submission.context)]
    return {task for match in naming if match for task in match.tasks}


def _is_gold(member: Member, suite: Suite) -> bool:
    return member.disk is not None and suite.is_gold(member.disk)


def require_a_task(patterns: Sequence[str], one_task: bool) -> None:
    if not one_task and any("task" not in fields_of(pattern) for pattern in patterns):
        raise ScorerError(
            "The suite has several tasks. Put {task} in the pattern, or name one task.", [{"task": ...}]
        )


def template_patterns(submission: Submission, suite: Suite, only: str | None) -> Sequence[str]:
    """Return the patterns of the template's paths, if they fit every file and leave nothing to infer."""
    has_one_task = bool(only) or len(suite.tasks) == 1
    files = candidates(submission)
    if len(files) != len(submission.members) or any(file.entry or file.member.refusal for file in files):
        return ()
    if submission.lone_file and has_one_task and not any(map(str.isdecimal, files[0].member.stem)):
        return () if other_split(files[0].member.stem, files[0].rest) or suite.split != "test" else ["*"]
    patterns = [*_TEMPLATES, *(["seed{run}.*"] if has_one_task else [])]
    said = _said(submission, Patterns(patterns, suite.tasks.values()))
    runs = {(one.tasks, one.run) for one in said.values()}
    has_plain_seeds = all(run is None or (run.isdecimal() and run == str(int(run))) for _, run in runs)
    is_alone = all(run or sum(other == tasks for other, _ in runs) == 1 for tasks, run in runs)
    is_plain = all(not file.member.suffix or file.member.stem.count(".") == 0 for file in files)
    is_wanted = all(only in (None, *(tasks or [only])) for tasks, _ in runs)
    fits = len(runs) == len(files) and has_plain_seeds and is_alone and is_plain and is_wanted
    return patterns if fits and not any(_is_gold(file.member, suite) for file in files) else ()


def by_patterns(
    submission: Submission, suite: Suite, only: str | None, patterns: Sequence[str], log: Log
) -> ByTask:
    """Return the files that fit these patterns, which are for the whole submission."""
    require_a_task(patterns, bool(only) or len(suite.tasks) == 1 or suite.lone_file)
    said = {
        member: of_the_path
        for member, of_the_path in _said(submission, Patterns(patterns, suite.tasks.values())).items()
        if submission.lone_file or not (_is_gold(member, suite) or archives.is_packed(member.path))
    }
    for field in ("team", "step"):
        several = sorted({getattr(of_the_path, field) for of_the_path in said.values()} - {None})
        if len(several) > 1:
            remedy = f"Write one of them in place of {{{field}}}, or use `leaderboard`."
            raise ScorerError(f"The pattern finds several {field}s: {listed(map(str, several), 5)}. {remedy}")
    names = Names(suite.tasks.values())
    by_task: ByTask = defaultdict(list)
    for file in _files(submission, list(said)):
        own = said[file.member]
        named = file.task_named(names) if file.entry else None
        tasks = named.tasks if named else own.tasks or ((only,) if only else tuple(suite.tasks))
        for task in [task for task in tasks if only in (None, task)]:
            by_task[task].append(replace(file, tasks=(task,) if only else tasks, said=own))
    for member in submission.members:
        if member not in said and member not in submission.label_lists:
            report_unmatched(member, log)
    return by_task


def report_unmatched(member: Member, log: Log) -> None:
    if archives.is_packed(member.path):
        log.about(file=member.file).add("ignored-file", _NOT_OPENED)
    elif may_hold_predictions(member):
        log.about(file=member.file).add("ignored-file", f"Not used: {UNMATCHED}", reason="unmatched")
    else:
        log.pass_over(member.file)


def by_names(submission: Submission, suite: Suite, only: str | None, log: Log) -> ByTask:
    """Return the files that may be for each task. `with_inferred_patterns` then finds the runs among them."""
    from scorer.infer import paths

    files = candidates(submission)
    if not submission.lone_file:
        files = [file for file in files if not _is_gold(file.member, suite)]
    where = paths.Where(submission.context, submission.lone_file, suite.lone_file)
    others = {} if only else {config.name: config.tasks for config in suite.others}
    by_task, used = paths.tasks_of(files, suite.tasks, others, only, where, log)
    names = Names(suite.tasks.values())
    unused = [member for member in submission.members if member not in used]
    for number, member in enumerate(unused):
        here = log.about(file=member.file)
        if (submission.lone_file and member.name == MODEL_CONFIG) or (
            member.name == LABEL_LIST and not member.refusal
        ):
            continue
        if refusal := member.refusal or submission.broken.get(member):
            here.refuse(refusal)
        elif _is_gold(member, suite):
            here.add("ignored-file", "Not used: this is the gold itself.")
        elif may_hold_predictions(member):
            place = "its path" if member.file else f"the key {quoted(member.folder)}"
            hint = names.nearest(member.stem) if number < _MOST_HINTS else ""
            here.add("ignored-file", f"Not used: {place} names no task.{hint}")
        else:
            report_unmatched(member, log)
    return by_task


def with_inferred_patterns(files: list[RunFile], reader: RunReader, log: Log) -> list[RunFile]:
    """Return those of one task's files that are runs, with what the inferred patterns say of each."""
    from scorer.infer import paths

    submission = reader.submission
    where = paths.Where(
        submission.context, submission.lone_file, reader.suite.lone_file, len(reader.suite.tasks) == 1
    )
    texts, kept = paths.patterns_of(files, reader.gold, reader.tried, where, log)
    patterns = Patterns(texts, ())
    return [replace(file, said=said) for file in kept if (said := patterns.match(file.member.path))]


def grouped(files: list[RunFile], default: str) -> Mapping[str, list[RunFile]]:
    """Return the files of each run. A second upload, such as `1 (1)` beside `1`, is no further run."""
    names = [file.said.run or (file.entry and file.entry.seed[:20]) or default for file in files]
    runs = defaultdict(list)
    for name, file in zip(names, files, strict=True):
        runs[uploads.original(name, names)].append(file)
    limits.enforce(len(runs), limits.RUNS, "runs of one task")
    return {name: runs[name] for name in sorted(runs, key=precedence)}
