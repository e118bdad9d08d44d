"""Turning a metric's name and options, from suite.toml or the command line, into a `Metric`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from scorer.base import toml_keys
from scorer.base.problems import listed, quoted, suggestion
from scorer.base.toml_keys import Rule
from scorer.kinds.base import Kind, Pair
from scorer.metrics.base import Metric
from scorer.metrics.combined import Mean, PerSlice
from scorer.metrics.custom import Custom

_FORMS = ("name", "python", "mean")
METRIC = Rule(
    'a name, { name = …, OPTION = … }, { mean = [METRIC, …] } or { python = "FILE.py:FUNCTION" }',
    lambda v: type(v) is str or (type(v) is dict and sum(form in v for form in _FORMS) == 1),
)
METRICS = Rule("a list of metrics", lambda v: type(v) is list and all(map(METRIC.test, v)))
_CALL = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.DOTALL)


class Unbound(ValueError):
    """A metric's name or options are invalid."""


def table_of(spec: str | dict[str, Any]) -> dict[str, Any]:
    """Return the metric as a table. Text may have options, as in `micro_f1(without=["Other"])`."""
    if isinstance(spec, dict):
        return dict(spec)
    if spec.startswith("{"):
        return _inline_table(spec, spec)
    if ".py:" in spec:
        return {"python": spec}
    call = _CALL.fullmatch(spec)
    if not call:
        return {"name": spec}
    name, arguments = call.groups()
    if name == "mean" and "=" not in arguments:
        return {"mean": [part.strip() for part in arguments.split(",")]}
    return {"name": name} | _inline_table("{" + arguments + "}", spec)


def _inline_table(text: str, spec: str) -> dict[str, Any]:
    """Parse a TOML inline table. An error message quotes `spec`, the metric as the user wrote it."""
    try:
        table: dict[str, Any] = tomllib.loads(f"metric = {text}")["metric"]
    except tomllib.TOMLDecodeError:
        example = 'micro_f1(without=["Other"], beta=2)'
        raise Unbound(f"Cannot read the options of {quoted(spec)}. Write them as in {example}.") from None
    return table


def names_in(spec: str | dict[str, Any]) -> list[str]:
    """Return the names of the built-in metrics that this metric consists of."""
    table = table_of(spec)
    if METRICS.test(table.get("mean")):
        return [name for part in table["mean"] for name in names_in(part)]
    return [str(table["name"])] if "name" in table else []


def nearest(name: str, choices: Collection[str]) -> str:
    """Return a "Did you mean" question with the metrics whose names contain one such as `f1` or `auc`."""
    words = set(re.split(r"[\s_-]+", name.casefold())) - {"score"}
    matches = [choice for choice in choices if words and words <= set(choice.split("_"))]
    if not matches:
        return suggestion(name, choices)
    matches.sort(key=lambda choice: choice.count("_"))
    return f" Did you mean {' or '.join(map(quoted, matches[:4]))}?"


def bound(spec: str | dict[str, Any], kind: Kind[Pair]) -> Metric[Pair]:
    options = table_of(spec)
    slice_options = {name: options.pop(name) for name in toml_keys.rules(PerSlice) if name in options}
    if slice_options:
        inner = bound(options, kind)
        return _with_options(PerSlice.of([inner], inner.family, inner.words), slice_options)
    if "mean" in options:
        parts = options.pop("mean")
        if not METRICS.test(parts) or len(parts) < 2:
            raise Unbound("'mean' must be a list of two or more metrics.")
        return _with_options(Mean.of([bound(part, kind) for part in parts], "mean", "mean"), options)
    catalogue = kind.metrics()
    name = str(options.pop("name", "python"))
    metric: Metric[Pair] | None = Custom() if "python" in options else catalogue.get(name)
    if metric is None:
        raise Unbound(
            f"There is no {kind.name} metric {quoted(name)}.{nearest(name, catalogue)} "
            f"Choose from {listed(catalogue, 99)}."
        )
    return _with_options(metric, options)


def _with_options(metric: Metric[Pair], options: dict[str, Any]) -> Metric[Pair]:
    if unknown := [option for option in options if option not in metric.takes]:
        takes = listed(metric.takes) or "none"
        raise Unbound(f"{metric.family} has no option {quoted(unknown[0])}. It takes {takes}.")
    if faults := toml_keys.faults(options, toml_keys.rules(metric)):
        raise Unbound(" ".join(faults))
    return replace(metric, **toml_keys.values(options, metric))
