"""The choices that a caller makes. Each is declared here, for the command line and for Python alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Annotated, Any, NamedTuple, Self, TypedDict

from scorer.base.problems import ScorerError, require

Given = Mapping[str, Any]  # the options of a command, or the keywords of a function
RESAMPLES = 1000
_MOST_RESAMPLES = 1_000_000
KINDS = "tagging, classification, regression, multilabel, spans, conllu or text"


class Flag(NamedTuple):
    """How the command line takes a keyword. A flag without a placeholder is a switch."""

    placeholder: str
    help: str
    repeats: bool = False
    default: int | str | None = None


class Reading(TypedDict, total=False):
    """The keywords that say which files are read, and how."""

    suite: Annotated[str | None, Flag("NAME", "The suite, where --gold holds several.")]
    task: Annotated[
        str | Sequence[str] | None,
        Flag(
            "NAME",
            "Only this task or group. With a single task, files that name no task belong to it.",
            repeats=True,
        ),
    ]
    kind: Annotated[str | None, Flag("KIND", f"For one gold file: the kind of task, which is {KINDS}.")]
    metric: Annotated[
        str | dict[str, Any] | list[Any] | None,
        Flag("NAME", 'For one gold file: the official metric, such as micro_f1(without=["O"]).'),
    ]
    positive: Annotated[
        str | int | None, Flag("LABEL", "For one gold file: the positive label of the binary metrics.")
    ]
    report: Annotated[Sequence[Any], Flag("METRIC", "A further metric to show.", repeats=True)]
    allow_code: Annotated[bool, Flag("", "Run the Python metrics in the suite's folder.")]
    split: Annotated[str, Flag("test|dev", "The split to score.", default="test")]
    column: Annotated[
        str | int | None, Flag("COLUMN", "The column of predictions: a name, or a number from 1.")
    ]
    gold_column: Annotated[
        str | int | None, Flag("COLUMN", "The gold's column of labels: a name, or a number from 1.")
    ]
    keys: Mapping[str, Any] | None  # a task's keys; the command line takes each with --set
    pattern: Annotated[
        str | Sequence[str] | None,
        Flag("PATH", "Which files are runs, such as '{task}/seed{run}/pred.txt'.", repeats=True),
    ]
    strict: Annotated[bool, Flag("", "Do not accept a provisional score.")]
    lenient: Annotated[
        bool, Flag("", "Count missing and unknown labels as wrong; the task is then provisional.")
    ]


class Scoring(Reading, total=False):
    """The keywords of every function that computes scores."""

    verify: Annotated[bool, Flag("", "Compute each score again with scikit-learn, seqeval and SciPy.")]
    resamples: Annotated[int, Flag("N", "The number of resamples, or 0 for no intervals.", default=RESAMPLES)]
    random_seed: Annotated[int, Flag("N", "The seed for drawing the resamples.", default=0)]


FLAGS: dict[str, Flag] = {
    keyword: hint.__metadata__[0] for keyword, hint in Scoring.__annotations__.items() if keyword != "keys"
}


def default_of(keyword: str) -> object:
    flag = FLAGS.get(keyword)
    if flag is None:
        return None
    return flag.default if flag.placeholder else False


def task_names(given: Given) -> tuple[str, ...]:
    task = given.get("task") or ()
    names = tuple(task) if isinstance(task, list | tuple) else (task,)
    for name in names:
        require("task", name, str, "a name, or a list of names")
    return tuple(dict.fromkeys(names))


@dataclass(frozen=True, kw_only=True)
class Options:
    """The choices that pass down the pipeline, once the suite is known."""

    tasks: tuple[str, ...] = ()  # the only tasks and groups to score
    strict: bool = False
    lenient: bool = False
    verify: bool = False
    resamples: int = RESAMPLES
    random_seed: int = 0
    pattern: tuple[str, ...] = ()
    details: bool = False  # show everything, including the gold labels of single items
    breakdown: bool = False  # compute the scores by label and slice, for a report
    by_label: bool = False  # compute the tables by label, for the quick check or a figure
    subset: bool = False  # score only the items that the run has
    slice_by: str | None = None  # a column of the gold, "length" or "unseen"
    tests_reported: bool = False  # the metrics of a task's `report` get intervals too
    all_runs: bool = False  # also score the runs that `primary` or `best` does not choose
    for_leaderboard: bool = False  # rank the runs that were handed in, and ignore the variance over seeds
    hosted: bool = False  # participants read the output and must not be helped to probe the gold

    @classmethod
    def of(cls, given: Given) -> Self:
        """Return the options of a command or of a function's arguments."""
        chosen = {field.name: given[field.name] for field in fields(cls) if field.name in given}
        patterns = given.get("pattern") or ()
        chosen["pattern"] = tuple(patterns) if isinstance(patterns, list | tuple) else (patterns,)
        for pattern in chosen["pattern"]:
            require("pattern", pattern, str, "text, or a list of texts")
        chosen["tasks"] = task_names(given)
        return cls(
            breakdown=given.get("html") is not None,
            by_label=bool(given.get("svg") or given.get("pdf")),
            **chosen,
        )

    def __post_init__(self) -> None:
        require("slice_by", self.slice_by, str | None, "a column's name, 'length' or 'unseen'")
        for name in ("resamples", "random_seed"):
            require(name, getattr(self, name), Integral, "a whole number")
        if self.resamples != 0 and not 2 <= self.resamples <= _MOST_RESAMPLES:
            raise ScorerError(f"The number of resamples must be 0, or from 2 to {_MOST_RESAMPLES:,}.")
        if self.random_seed < 0:
            raise ScorerError("The random seed must not be negative.")
