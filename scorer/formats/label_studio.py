"""Label Studio's full JSON export.

The gold is read from each task's annotation. A run is read from the predictions, if the export has any.
"""

from __future__ import annotations

from typing import Any

from scorer.base.problems import Refusal, listed, quoted
from scorer.formats.base import Recognised, Wanted, lines_of, of_choices, records_of
from scorer.read.document import Document

_ANNOTATION_LAYERS = ("annotations", "completions")
_LAYERS = (*_ANNOTATION_LAYERS, "predictions")
_TYPES = ("labels", "choices", "rating", "number")


def read(document: Document, wanted: Wanted) -> Recognised | None:
    tasks = records_of(document)
    if not tasks or not all(map(_is_task, tasks)):
        return None
    layers = _layers_to_read(tasks, wanted)
    results = [_result(task, layers) for task in tasks]
    type_ = _answer_type(results, wanted)
    records = [_record(task, result, type_) for task, result in zip(tasks, results, strict=True)]
    if type_ == "choices":
        return of_choices(records, lines_of(document), wanted)
    return Recognised(records, "spans" if type_ == "labels" else None, lines_of(document))


def _layers_to_read(tasks: list[dict[str, Any]], wanted: Wanted) -> tuple[str, ...]:
    if not wanted.is_run or not any(task.get("predictions") for task in tasks):
        return _ANNOTATION_LAYERS
    if any(type(entry) is int for task in tasks for entry in task.get("predictions", ())):
        message = "The export lists only the ids of its predictions. Export it with the predictions in full."
        raise Refusal("missing-value", message)
    return ("predictions",)


def _answer_type(results: list[list[dict[str, Any]] | None], wanted: Wanted) -> str:
    """Return the type of the control that gave the answers, such as "choices". There must be only one."""
    regions = [region for result in results for region in result or () if _is_wanted(region, wanted)]
    controls = {(str(region.get("from_name")), region["type"]) for region in regions}
    if len(controls) > 1:
        names = listed(sorted(name for name, _ in controls))
        raise Refusal("ambiguous-columns", f"The export has answers from the controls {names}. Keep one.")
    return str(regions[0]["type"]) if regions else "labels"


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
    record = {"id": task["id"]} if "id" in task else {}
    record |= {key: value for key, value in task["data"].items() if isinstance(value, str | int)}
    record["label"] = None if result is None else _label(result, type_)
    return record


def _label(result: list[dict[str, Any]], type_: str) -> Any:
    """Return an annotation's spans, its choices or its number."""
    values = [region.get("value") for region in result if region.get("type") == type_]
    if type_ == "labels":
        return values
    if values and isinstance(values[0], dict):
        return values[0].get(type_)
    return [] if type_ == "choices" else None
