"""Problems for a team's page. A participant can change the files, but none of the organizers' options."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

from scorer.base.problems import Problem
from scorer.kinds.task import Task

_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z]|--)")
_OPTION = re.compile(
    r"(?<![\w'-])--(set|column|pattern|kind|positive|metric|task|suite|lenient|gold-column)\b"
)
_ALTERNATIVE = re.compile(r", (?:or|and) (?=[^,]*$)|, or ")
_OF_PATHS = ("duplicate-run", "no-predictions", "ignored-file")


def without_options(message: str) -> str:
    """Return the message without each sentence, or last part of one, that names an option."""
    kept = []
    for sentence in _SENTENCE_END.split(message):
        option = _OPTION.search(sentence)
        if option is None:
            kept.append(sentence)
        elif cuts := list(_ALTERNATIVE.finditer(sentence, 0, option.start())):
            kept.append(f"{sentence[: cuts[-1].start()]}.")
    return " ".join(kept)


def for_a_participant(problem: Problem, tasks: Mapping[str, Task]) -> Problem:
    message = without_options(problem.message)
    task = tasks.get(problem.task or "")
    if message == problem.message or task is None or problem.severity == "note":
        return replace(problem, message=message or problem.message)
    if problem.code in _OF_PATHS:
        remedy = "Hand in one file for each run, and no other predictions."
    else:
        remedy = f"Write the file in the template's form: {task.kind.alignment.file_help}"
    return replace(problem, message=f"{message} {remedy}")
