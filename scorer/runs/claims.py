"""Which files hold predictions for which task."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count

from scorer.base.choosing import Question
from scorer.base.problems import PASSED_OVER, UNMATCHED, Log, ScorerError, listed, quoted
from scorer.fields.base import LABEL_LIST, MODEL_CONFIG
from scorer.read import binary
from scorer.runs import archives
from scorer.runs.files import NamedSet, Submission
from scorer.runs.member import TEXT_SUFFIXES, Member
from scorer.runs.pattern import Patterns, Said, any_has, fields_of
from scorer.suites.folder import Suite
from scorer.suites.names import Match, Names, words

# What trainers and people leave beside their predictions.
_BOOKKEEPING = frozenset([
    "all_results.json", "train_results.json", "eval_results.json", "predict_results.json",
    "test_results.json", "trainer_state.json", "training_args.json", "model_args.json", "args.json",
    "hparams.json", "metrics.json", "scores.json", "metadata.json", "tokenizer.json", "vocab.json",
    "special_tokens_map.json", "added_tokens.json",
    "vocab.txt", "merges.txt", "weights.txt", "requirements.txt", "readme.txt", "license.txt", "note.txt",
    "notes.txt", "log.txt",
    "loss.csv", "loss.tsv", "metrics.csv", "metrics.tsv", "training_progress_scores.csv",
    "training_progress_scores.tsv",
    "readme", "license", "makefile", "metadata",
])  # fmt: skip
_BOOKKEEPING_FAMILIES = (
    "*config.json",
    "eval_results*.txt",
    "events.out.*",
    "*nbest_predictions.json",
    "*null_odds.json",
)
NOT_OPENED = (
    "Not used: this archive is inside the submission, and was not opened. Hand in its files unpacked."
)
_HINTS = 50  # each costs a search


@dataclass(frozen=True)
class Claim:
    member: Member
    entry: NamedSet | None
    task: str
    rest: tuple[str, ...]  # the words of the path that are not the task's name
    shared: bool  # other tasks have the same name, so the file must have this one's column
    said: Said | None = None  # by a pattern

    @property
    def folder(self) -> str:
        return self.member.folder


Source = tuple[Member, NamedSet | None]


def is_bookkeeping(name: str) -> bool:
    """Return whether a file of this lower-case name is known to hold no predictions."""
    return name in _BOOKKEEPING or any(fnmatchcase(name, family) for family in _BOOKKEEPING_FAMILIES)


def _may_hold_predictions(member: Member) -> bool:
    known = not member.suffix or member.suffix in (*TEXT_SUFFIXES, *binary.READ, *binary.NOT_READ)
    return known and not is_bookkeeping(member.name) and not archives.is_packed(member.path)


def _with_entries(submission: Submission, members: list[Member]) -> list[Source]:
    unnamed: list[NamedSet | None] = [None]
    return [(member, entry) for member in members for entry in submission.entries(member) or unnamed]


def _candidates(submission: Submission) -> list[Source]:
    members = [
        m for m in submission.members if m.name != LABEL_LIST and (m.refusal or _may_hold_predictions(m))
    ]
    return _with_entries(submission, submission.members[:1] if submission.lone_file else members)


def _match(names: Names, member: Member, entry: NamedSet | None) -> Match | None:
    """Return the file's task. BENCHić's JSON names its own, and its path then says only the seed."""
    in_path = names.match(member.stem)
    if entry is None:
        return in_path
    own = names.match(entry.test.rpartition("/")[2])
    return own and Match(own.tasks, in_path.rest if in_path else tuple(words(member.stem)))


def _said(submission: Submission, pattern: Patterns) -> dict[Member, Said]:
    """Return what the pattern says of each file. For a lone file it may take in the folders above."""
    if submission.lone_file and (disk := submission.members[0].disk):
        of_the_file = pattern.match_the_end(disk.absolute().parts)
        return {submission.members[0]: of_the_file} if of_the_file else {}
    members = [member for member in submission.members if member.name != LABEL_LIST]
    return {member: said for member in members if (said := pattern.match(member.path))}


def tasks_named(submission: Submission, suite: Suite, pattern: Sequence[str] = ()) -> set[str]:
    if any_has(pattern, "task"):
        return {
            task
            for said in _said(submission, Patterns(pattern, suite.tasks.values())).values()
            for task in said.tasks or ()
        }
    names = Names(suite.tasks.values())
    matches = [_match(names, member, entry) for member, entry in _candidates(submission)]
    naming = matches if any(matches) else [names.match(submission.context)]
    return {task for match in naming if match for task in match.tasks}


def _is_gold(member: Member, suite: Suite) -> bool:
    return member.disk is not None and suite.is_gold(member.disk)


def find(
    submission: Submission, suite: Suite, only: str | None, pattern: Sequence[str], log: Log
) -> list[Claim]:
    if pattern:
        require_a_task(pattern, bool(only) or len(suite.tasks) == 1 or suite.lone_file)
        return _by_pattern(submission, suite, only, Patterns(pattern, suite.tasks.values()), log)
    names = Names(suite.tasks.values())
    candidates = _candidates(submission)
    if not submission.lone_file:
        candidates = [(member, entry) for member, entry in candidates if not _is_gold(member, suite)]
    matches = [_match(names, member, entry) for member, entry in candidates]
    foreign = set() if only else _of_other_suites(candidates, matches, suite, log)
    if not any(match and only in (None, *match.tasks) for match in matches):
        matches = _by_default(submission, suite, only, candidates, matches)
    claims = []
    used = set(foreign)
    hint = _hints(names)
    for (member, entry), match in zip(candidates, matches, strict=True):
        if member in foreign and not (entry and match):
            continue
        if match:
            tasks = [task for task in match.tasks if only in (None, task)]
            claims += [
                Claim(member, entry, task, match.rest, len(match.tasks) > 1 and not only) for task in tasks
            ]
            if tasks and match.rivals:
                question = Question("its task", "Name one task in the path, or give --pattern.")
                question.doubt(listed(match.tasks), listed(match.rivals), log.about(tasks[0], member.file))
        elif entry:
            message = f"The suite has no task for the test set {quoted(entry.test)}.{hint(entry.test)}"
            log.about(file=member.file).add("ignored-file", message)
        used |= {member} if match or entry else set()
    _report_unused(submission, suite, hint, used, log)
    return claims


def _by_default(
    submission: Submission,
    suite: Suite,
    only: str | None,
    candidates: list[Source],
    matches: list[Match | None],
) -> list[Match | None]:
    """Give files that name no task `only`, the suite's one task, or what the path above them names."""
    above = Names(suite.tasks.values()).match(submission.context)
    chosen = bool(only) or suite.lone_file
    meant = (
        (only,)
        if only
        else tuple(suite.tasks)
        if chosen or len(suite.tasks) == 1
        else above.tasks
        if above
        else ()
    )
    sole = len(candidates) == 1 and (submission.lone_file or suite.lone_file)
    filled = list(matches)
    for at, (member, entry) in enumerate(candidates if meant else ()):
        names_another = entry is not None or matches[at] is not None
        if not names_another or (sole and (chosen or entry is None)):
            filled[at] = Match(meant, tuple(words(member.stem)))
    return filled


def _of_other_suites(
    candidates: list[Source], matches: list[Match | None], suite: Suite, log: Log
) -> set[Member]:
    unclaimed = [pair for pair, match in zip(candidates, matches, strict=True) if match is None]
    foreign = set[Member]()
    for other in suite.others if unclaimed and len(unclaimed) < len(candidates) else ():
        names = Names(other.tasks.values())
        theirs = [(member, match) for member, entry in unclaimed if (match := _match(names, member, entry))]
        if theirs:
            foreign |= {member for member, _ in theirs}
            tasks = listed(dict.fromkeys(task for _, match in theirs for task in match.tasks), 30)
            message = (
                f"Not scored here: {tasks} of the suite {other.name}. For those, add --suite {other.name}."
            )
            log.about(file=theirs[0][0].file).add("ignored-file", message, count=len(theirs))
    return foreign


def require_a_task(patterns: Sequence[str], one_task: bool) -> None:
    if not one_task and any("task" not in fields_of(pattern) for pattern in patterns):
        raise ScorerError("The suite has several tasks. Put {task} in the pattern, or give --task.")


def _by_pattern(
    submission: Submission, suite: Suite, only: str | None, pattern: Patterns, log: Log
) -> list[Claim]:
    said = {
        member: of_the_path
        for member, of_the_path in _said(submission, pattern).items()
        if submission.lone_file or not (_is_gold(member, suite) or archives.is_packed(member.path))
    }
    for field in ("team", "step"):
        if (
            len(several := sorted({getattr(of_the_path, field) for of_the_path in said.values()} - {None}))
            > 1
        ):
            remedy = f"Write one of them in place of {{{field}}}, or use `leaderboard`."
            raise ScorerError(f"The pattern finds several {field}s: {listed(map(str, several), 5)}. {remedy}")
    claims = []
    names = Names(suite.tasks.values())
    for member, entry in _with_entries(submission, list(said)):
        own = _match(names, member, entry) if entry else None
        tasks = own.tasks if own else said[member].tasks or ((only,) if only else tuple(suite.tasks))
        rest = tuple(words(member.stem))
        shared = len(tasks) > 1 and not only
        claims += [
            Claim(member, entry, task, rest, shared, said[member]) for task in tasks if only in (None, task)
        ]
        for task in tasks if said[member].rival else ():
            question = Question("the path", "Rename the file, or make the pattern tell them apart.")
            question.doubt(said[member].words, said[member].rival, log.about(task, member.file))
    for member in submission.members:
        if member not in said and member not in submission.label_lists:
            log.about(file=member.file).add("ignored-file", why_unmatched(member))
    return claims


def why_unmatched(member: Member) -> str:
    """Return what to say of a file that a pattern passes over. One that could be a run is no routine."""
    if archives.is_packed(member.path):
        return NOT_OPENED
    return UNMATCHED if _may_hold_predictions(member) else PASSED_OVER


def _hints(names: Names) -> Callable[[str], str]:
    """Return a function that suggests a task, for the first few paths only."""
    asked = count()
    return lambda path: names.nearest(path) if next(asked) < _HINTS else ""


def _report_unused(
    submission: Submission, suite: Suite, hint: Callable[[str], str], used: set[Member], log: Log
) -> None:
    for member in submission.members:
        here = log.about(file=member.file)
        if (
            member in used
            or (submission.lone_file and member.name == MODEL_CONFIG)
            or (member.name == LABEL_LIST and not member.refusal)
        ):
            continue
        if refusal := member.refusal or submission.broken.get(member):
            here.refuse(refusal)
        elif _is_gold(member, suite):
            here.add("ignored-file", "Not used: this is the gold itself.")
        elif archives.is_packed(member.path):
            here.add("ignored-file", NOT_OPENED)
        elif _may_hold_predictions(member):
            where = "its path" if member.file else f"the key {quoted(member.path.rpartition('/')[0])}"
            here.add("ignored-file", f"Not used: {where} names no task.{hint(member.stem)}")
        else:
            here.add("ignored-file", PASSED_OVER)
