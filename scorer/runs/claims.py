"""Which files hold predictions for which task."""

from __future__ import annotations

import re
from dataclasses import dataclass

from scorer.problems import Log, listed, quoted
from scorer.runs.files import NamedSet, Submission
from scorer.runs.member import LABEL_LIST, TEXT_SUFFIXES, Member
from scorer.suites.folder import Suite
from scorer.suites.names import Match, Names, words

# What trainers and people leave beside their predictions.
_BOOKKEEPING = re.compile(
    r"(\w*config|tokenizer|vocab|special_tokens_map|added_tokens|trainer_state|model_args|training_args"
    r"|(all|train|eval|predict|test)sides|metrics|scores|args|hparams|metadata)\.json"
    r"|(vocab|merges|weights|requirements|eval_results\w*|readme|license|notes?|log)\.txt"
    r"|(loss|training_progress_scores|metrics)\.[ct]sv|readme|license|makefile|metadata|events\.out\..*"
)
# Predictions in a form that is not read, as opposed to models, code and logs.
_BINARY_TABLES = frozenset([
    ".xlsx", ".xls", ".ods", ".npy", ".npz", ".pkl", ".pickle", ".parquet", ".feather", ".arrow", ".rds",
    ".gz",
])  # fmt: skip


@dataclass(frozen=True)
class Claim:
    member: Member
    entry: NamedSet | None
    task: str
    rest: tuple[str, ...]  # the words of the path that are not the task's name
    shared: bool  # other tasks have the same name, so the file must have this one's column

    @property
    def is_text(self) -> bool:
        return self.member.suffix not in _BINARY_TABLES


def _may_hold_predictions(member: Member) -> bool:
    known = not member.suffix or member.suffix in TEXT_SUFFIXES or member.suffix in _BINARY_TABLES
    return known and not _BOOKKEEPING.fullmatch(member.name)


def _candidates(submission: Submission) -> list[tuple[Member, NamedSet | None]]:
    members = [
        m for m in submission.members if m.name != LABEL_LIST and (m.refusal or _may_hold_predictions(m))
    ]
    if submission.lone_file:
        members = submission.members[:1]
    unnamed: list[NamedSet | None] = [None]
    return [(member, entry) for member in members for entry in submission.entries(member) or unnamed]


def _match(names: Names, member: Member, entry: NamedSet | None) -> Match | None:
    """BENCHić's JSON names its own tasks, and its path then says only the seed."""
    in_path = names.match(member.stem)
    if entry is None:
        return in_path
    own = names.match(entry.test.rpartition("/")[2])
    return own and Match(own.tasks, in_path.rest if in_path else tuple(words(member.stem)))


def tasks_named(submission: Submission, suite: Suite) -> set[str]:
    names = Names(suite.tasks.values())
    matches = [_match(names, member, entry) for member, entry in _candidates(submission)]
    found = matches if any(matches) else [names.match(submission.context)]
    return {task for match in found if match for task in match.tasks}


def _is_gold(member: Member, suite: Suite) -> bool:
    return member.disk is not None and suite.is_gold(member.disk)


def find(submission: Submission, suite: Suite, only: str | None, log: Log) -> list[Claim]:
    """Files that name no task are taken for `only`, or for what the path above them names, if none does."""
    names, candidates = Names(suite.tasks.values()), _candidates(submission)
    if not submission.lone_file:
        candidates = [(member, entry) for member, entry in candidates if not _is_gold(member, suite)]
    matches = [_match(names, member, entry) for member, entry in candidates]
    if not any(match and only in (None, *match.tasks) for match in matches):
        above = names.match(submission.context)
        meant = (only,) if only else tuple(suite.tasks) if suite.lone_file else above.tasks if above else ()
        sole = len(candidates) == 1 and (submission.lone_file or suite.lone_file)
        for at, (member, entry) in enumerate(candidates):
            if meant and (sole if entry or matches[at] else True) and (only or suite.lone_file or not entry):
                matches[at] = Match(meant, tuple(words(member.stem)))
    claims, used = [], set()
    for (member, entry), match in zip(candidates, matches, strict=True):
        if match:
            used.add(member)
            tasks = [task for task in match.tasks if only in (None, task)]
            claims += [
                Claim(member, entry, task, match.rest, len(match.tasks) > 1 and not only) for task in tasks
            ]
            if tasks and match.rivals:
                message = (
                    f"The path also names {listed(match.rivals)}, but was read as {listed(match.tasks)}."
                )
                log.about(tasks[0], member.file).add("uncertain-reading", f"{message} Name one task in it.")
        elif entry:
            used.add(member)
            message = (
                f"The suite has no task for the test set {quoted(entry.test)}.{names.nearest(entry.test)}"
            )
            log.about(file=member.file).add("ignored-file", message)
    _report_unused(submission, suite, names, used, log)
    return claims


def _report_unused(submission: Submission, suite: Suite, names: Names, used: set[Member], log: Log) -> None:
    hints = 50  # each costs a search
    for member in submission.members:
        here = log.about(file=member.file)
        if member in used or (member.name == LABEL_LIST and not member.refusal):
            continue
        if member.refusal:
            here.refuse(member.refusal)
        elif _is_gold(member, suite):
            here.add("ignored-file", "Not used: this is the gold itself.")
        elif _may_hold_predictions(member):
            hint = names.nearest(member.stem) if (hints := hints - 1) > 0 else ""
            where = "its path" if member.file else f"the key {quoted(member.path.rpartition('/')[0])}"
            here.add("ignored-file", f"Not used: {where} names no task.{hint}")
        else:
            here.add("ignored-file", "Not used: by its name, it holds no predictions.")
