"""Where a task's score comes from. Figures are means over the runs; examples are from the first."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from scorer.base.problems import INTERNAL

# A count below this could reveal the gold label of a single item.
SMALLEST_SHOWN = 5
Side = Literal["gold", "predicted"]
ENTITY_TYPE = "entity type"


@dataclass(frozen=True)
class LabelScore:
    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Confusion:
    """A row for each gold label and a column for each predicted one. None is a count too small to show."""

    labels: Sequence[str]
    cells: list[list[float | None]]
    left_out: int = 0  # how many of the rarest labels did not fit in the matrix


@dataclass(frozen=True)
class Confused:
    gold: str
    predicted: str
    count: float


@dataclass(frozen=True)
class Band:
    """Items with a similar gold value, and what was predicted for them."""

    items: int
    gold: float
    predicted: float
    spread: float


@dataclass(frozen=True)
class Mark:
    """A highlighted span of an example's text."""

    start: int
    end: int
    side: Side
    label: str


@dataclass(frozen=True)
class Example:
    item: str
    text: str
    gold: str
    predicted: str
    label: str = ""  # the label that it is counted against, if any
    kind: str = ""
    marks: list[Mark] = field(default_factory=list)


@dataclass(frozen=True)
class Breakdown:
    labels: dict[str, LabelScore] = field(default_factory=dict)
    entities: dict[str, LabelScore] = field(default_factory=dict)
    entity_errors: dict[str, float] = field(default_factory=dict)
    slices: dict[str, float | None] = field(default_factory=dict)
    slice_ci: dict[str, tuple[float, float] | None] = field(default_factory=dict)
    slice_sizes: dict[str, int] = field(default_factory=dict)
    confusion: Confusion | None = None
    entity_confusion: Confusion | None = None
    bands: list[Band] = field(default_factory=list)
    points: list[tuple[float, float]] = field(default_factory=list)  # gold, predicted
    examples: list[Example] = field(default_factory=list)  # the worst first
    costs: dict[str, float] = field(default_factory=dict)  # the points lost, largest first
    confusions: list[Confused] = field(default_factory=list)  # the commonest confusions
    features: dict[str, LabelScore] = field(default_factory=dict)  # a parse's morphological features
    precision_recall: dict[str, list[tuple[float, float]]] = field(default_factory=dict)  # recall, precision
    reliability: list[Band] = field(default_factory=list)  # the bins of a reliability diagram
    withheld: int = 0  # how many labels are hidden because their scores would reveal single gold labels
    # The rest is for reports, and is not in the JSON.
    label_noun: str = field(default="label", metadata=INTERNAL)  # what the keys of `labels` are
    cost_noun: str = field(default="", metadata=INTERNAL)  # what the keys of `costs` are
    slice_noun: str = field(default="items", metadata=INTERNAL)  # what `slice_sizes` counts
    label_measure: str = field(default="F1", metadata=INTERNAL)  # what `label_values` are
    label_values: dict[str, float] = field(default_factory=dict, metadata=INTERNAL)
    examples_order: str = field(default="", metadata=INTERNAL)  # a sentence on how the examples are sorted
