"""An organizer's custom metric: a Python function of two lists, with an element for each row or sentence."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache
from io import StringIO
from math import inf
from numbers import Real
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any, Protocol, Self

import numpy as np

from scorer.base import toml_keys
from scorer.base.arrays import Floats, Ints
from scorer.base.problems import CodeFault, Refusal, ScorerError, quoted
from scorer.base.toml_keys import SWITCH, Rule, key
from scorer.metrics.base import Metric
from scorer.metrics.weights import Weights


class WithElements(Protocol):
    @property
    def elements(self) -> tuple[list[Any], list[Any], Ints]:
        """The gold's and the run's labels in the gold's order, and the unit of each label."""

    @property
    def frames(self) -> tuple[Any, Any, Ints]:
        """The gold's and the run's columns as pandas frames in the gold's order, and each row's unit."""


def _is_function(value: Any) -> bool:
    file, _, name = str(value).rpartition(":")
    path = PurePosixPath(file)
    return (
        type(value) is str
        and name.isidentifier()
        and path.suffix == ".py"
        and not path.is_absolute()
        and ".." not in path.parts
    )


_FUNCTION = Rule('"FILE.py:FUNCTION", with the file in the suite\'s folder', _is_function)
_BOUNDS = Rule(
    "[lowest, highest]",
    lambda v: type(v) is list and len(v) == 2 and all(type(x) in (int, float) for x in v) and v[0] < v[1],
)


@contextmanager
def _running(name: str) -> Iterator[None]:
    """Run the organizer's code, and turn its exceptions into a `CodeFault`.

    What it prints is dropped, since it would corrupt the JSON output and could reveal the gold.
    """
    try:
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            yield
    except Refusal:
        raise
    except (Exception, SystemExit) as error:
        file = name.partition(":")[0]
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == file]
        where = f" on line {lines[-1]}" if lines else ""
        raise CodeFault(
            f"The suite's metric {name} failed{where}: {type(error).__name__}: {error}. "
            "The fault is in the metric, not in a submission. "
            "If the metric is undefined for some data, as can happen in a resample, it must return nan."
        ) from error


@cache
def _loaded(name: str, source: bytes) -> Callable[[Any, Any], Any]:
    """Load the function from bytes, so that nothing is written to the suite's folder or imported from it."""
    file, _, function = name.rpartition(":")
    module = ModuleType(f"suite_metric_{len(sys.modules)}")
    sys.modules[module.__name__] = module
    with _running(name):
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        loaded: Callable[[Any, Any], Any] = getattr(module, function)
    return loaded


@dataclass(frozen=True, kw_only=True)
class Custom(Metric[WithElements]):
    family: str = "python"
    words: str = ""
    takes: tuple[str, ...] = ("python", "lower_is_better", "bounds", "frames")
    is_smooth: bool = True
    source: bytes | None = field(default=None, repr=False)  # the file's code, loaded only with --allow-code

    python: str = key(_FUNCTION, "")
    lower_is_better: bool = key(SWITCH, False)
    bounds: tuple[float, float] = key(_BOUNDS, (-inf, inf))
    frames: bool = key(SWITCH, False)

    def compute(self, pair: WithElements, weights: Weights) -> Floats:
        if self.source is None:
            raise ScorerError(f"{self.python} was not loaded.")
        function = _loaded(self.python, self.source)
        gold, predicted, units = pair.frames if self.frames else pair.elements
        call = _call_with_frames if self.frames else _call_with_lists
        scores = []
        with _running(self.python), np.errstate(all="ignore"):
            for row in weights.rows():
                drawn = np.repeat(np.arange(len(units)), row[units].astype(np.intp)).tolist()
                value = call(function, gold, predicted, drawn)
                if not isinstance(value, Real):
                    raise TypeError(f"it returned {type(value).__name__}, and not a number")
                scores.append(float(value))
        return np.array(scores)

    @property
    def needs_rows(self) -> bool:
        return self.frames

    def reference(self, pair: WithElements) -> None:
        return None

    @property
    def code_file(self) -> str:
        return self.python.rpartition(":")[0]

    def with_code(self, source: bytes) -> Self:
        return replace(self, source=source)

    @property
    def is_ready(self) -> bool:
        return self.source is not None

    @property
    def spec(self) -> dict[str, Any]:
        return toml_keys.table_of(self)

    @property
    def name(self) -> str:
        return self.python

    @property
    def title(self) -> str:
        return self.python


def _call_with_lists(function: Callable[[Any, Any], Any], gold: Any, predicted: Any, drawn: list[int]) -> Any:
    return function([_copied(gold[row]) for row in drawn], [_copied(predicted[row]) for row in drawn])


def _call_with_frames(
    function: Callable[[Any, Any], Any], gold: Any, predicted: Any, drawn: list[int]
) -> Any:
    """Call the function. If it asks for a column that only the gold has, that is the run's fault."""
    try:
        return function(gold.iloc[drawn].reset_index(drop=True), predicted.iloc[drawn].reset_index(drop=True))
    except KeyError as error:
        name = error.args[0] if error.args else None
        if isinstance(name, str) and name in gold and name not in predicted:
            message = f"The task's metric needs the column {quoted(name)}, which the file lacks."
            raise Refusal("missing-value", message) from None
        raise


def _copied(element: Any) -> Any:
    """Return a copy, so that a function which changes its arguments does not affect later calls."""
    return element.copy() if type(element) in (list, set) else element
