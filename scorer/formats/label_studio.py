"""Label Studio's full JSON export. Gold is a task's annotation, and a run its prediction if it has any."""

from __future__ import annotations

from typing import Any

from scorer.base.problems import Refusal, listed, quoted
from scorer.formats.base import Recognised, Wanted, lines_of, of_choices, records_of
from scorer.read.document import Document

_LAYERS = ("annotations", "completions", "predictions")
_TYPES = ("labels", "choices", "rating", "number")


def read(document: Document, wanted: Wanted) -> Recognised | None:
    tasks = records_of(document)
    if not tasks or not all(map(_is_task, tasks)):
        return None
    has_predictions = wanted.is_run and any(task.get("predictions") for task in tasks)
    if has_predictions and any(type(entry) is int for task in tasks for entry in task.get("predictions", ())):
        message = "The export lists only the ids of its predictions. Export it with the predictions in full."
        raise Refusal("missing-value", message)
    layers = ("predictions",) if has_predictions else _LAYERS[:2]
    results = [_result(task, layers) for task in tasks]
    regions = [region for result in results for region in result or () if _is_wanted(region, wanted)]
    controls = {(str(region.get("from_name")), region["type"]) for region in regions}
    if len(controls) > 1:
        names = listed(sorted(name for name, _ in controls))
        raise Refusal("ambiguous-columns", f"The export has the answers {names}. Export one of them.")
    type_ = regions[0]["type"] if regions else "labels"
    records = [_record(task, result, type_) for task, result in zip(tasks, results, strict=True)]
    if type_ == "choices":
        return of_choices(records, lines_of(document), wanted)
    return Recognised(records, "spans" if type_ == "labels" else None, lines_of(document))


def _is_task(record: dict[str, Any]) -> bool:
    layers = {name: record[name] for name in _LAYERS if name in record}
    are_lists = all(
        isinstance(entries, list)
        and all(_has_result(entry) or (name == "predictions" and type(entry) is int) for entry in entries)
        for name, entries in layers.items()
    )
    return isinstance(record.get("data"), dict) and bool(layers) and are_lists


def _has_result(entry: Any) -> bool:
    result = entry.get("result") if isinstance(entry, dict) else None
    return isinstance(result, list) and all(isinstance(region, dict) for region in result)


def _is_wanted(region: dict[str, Any], wanted: Wanted) -> bool:
    if region.get("type") not in _TYPES or not isinstance(region.get("value"), dict):
        return False
    return wanted.kind is None or wanted.spans == (region["type"] == "labels")


def _result(task: dict[str, Any], layers: tuple[str, ...]) -> list[dict[str, Any]] | None:
    """Return the regions of the task's one annotation, or None if nobody has finished any."""
    entries = [entry for layer in layers for entry in task.get(layer, ())]
    results = [
        entry["result"] for entry in entries if not entry.get("was_cancelled") and not entry.get("skipped")
    ]
    if len({tuple(sorted(str(region.get("value")) for region in result)) for result in results}) > 1:
        message = (
            f"Task {quoted(str(task.get('id')))} has several {layers[0]} that differ. Keep one for each."
        )
        raise Refusal("duplicate-id", message)
    return results[0] if results else None


def _record(task: dict[str, Any], result: list[dict[str, Any]] | None, type_: str) -> dict[str, Any]:
    values = [region.get("value") for region in result or () if region.get("type") == type_]
    label: Any = values if type_ == "labels" else [] if type_ == "choices" else None
    if type_ != "labels" and values and isinstance(values[0], dict):
        label = values[0].get(type_)
    record = {key: value for key, value in task["data"].items() if isinstance(value, str | int)}
    return (
        ({"id": task["id"]} if "id" in task else {}) | record | {"label": None if result is None else label}
    )
