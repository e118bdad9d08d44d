"""Python's, NumPy's, pandas' and torch's objects as the lists and records of JSON."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any


def plain(value: Any) -> Any:
    """Lists, dicts and scalars in place of frames, series, arrays and tensors."""
    if hasattr(value, "to_numpy") and hasattr(value, "iloc"):
        frame = value.to_frame("prediction") if value.ndim == 1 else value
        cells = frame.astype(object).where(frame.notna(), None)
        index = {str(frame.index.name or ""): frame.index.tolist()}
        return plain(index | {str(name): cells.iloc[:, at].tolist() for at, name in enumerate(frame.columns)})
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [item if type(item) in (str, int, float) else plain(item) for item in value]
    return value
