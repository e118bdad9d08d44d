"""Fingerprints, which hash a task's gold, whatever its line ends, and the keys that can change a score."""

import json
from collections.abc import Iterable, Mapping
from hashlib import sha256

from scorer.kinds.base import Task

# Format 1 hashed these keys in this order, set or not. Stored fingerprints depend on it.
_FORMAT_1: dict[str, object] = {
    "kind": None, "metric": None, "runs": 1, "labels": [], "abstain": False, "positive": None,
    "numbered": False, "column": None, "multiword": [],
}  # fmt: skip


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:12]


def of_task(task: Task, files: Iterable[bytes]) -> str:
    keys = task.table(only_scoring=True)
    hashed = [keys.pop(name, unset) for name, unset in _FORMAT_1.items()]
    text = json.dumps([*hashed, keys] if keys else hashed, sort_keys=True)
    return _digest(text.encode() + b"\0".join(data.replace(b"\r\n", b"\n") for data in files))


def of_suite(tasks: Mapping[str, str], groups: Mapping[str, tuple[str, ...]]) -> str:
    return _digest(json.dumps([tasks, groups], sort_keys=True).encode())
