"""The built-in suites. NAME.toml defines one, and NAME.py builds its gold from the authors' files."""

from pathlib import Path

from scorer.kinds.base import Task
from scorer.suites import config

NAMES = ("benchich", "pelle")


def definition(name: str) -> config.Config:
    file = Path(__file__).with_name(f"{name}.toml")
    return config.parse(file.read_text(encoding="utf-8"), file.name)


def has_built(task: Task) -> bool:
    """Return whether the task's gold comes from `gold fetch`."""
    return task.build.startswith(tuple(f"score-submission gold fetch {name}" for name in NAMES))
