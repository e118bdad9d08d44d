"""What all results share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from math import isfinite
from typing import TYPE_CHECKING, Any

from scorer.base.problems import INTERNAL, Problem, counted

if TYPE_CHECKING:
    import pandas as pd

SCHEMA = 1
CHOICE = ("setting", "dev_score")  # the columns of a sweep
_TASKS_IN_A_REPR = 4


def plain(value: Any) -> Any:
    """Return records, tuples and numbers as JSON has them, with null for NaN."""
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    if is_dataclass(value):
        return {
            f.name: plain(getattr(value, f.name)) for f in fields(value) if not f.metadata.get("internal")
        }
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def signature_parts(signature: str) -> dict[str, str]:
    return dict(part.partition(":")[::2] for part in signature.split("|"))


@dataclass(frozen=True, kw_only=True, repr=False)
class Outcome:
    """`ok` is false where the command line exits with status 1."""

    suite: str
    signature: str
    ok: bool
    problems: tuple[Problem, ...]
    has_a_suite: bool = field(default=True, metadata=INTERNAL)  # without a suite, no score is official

    @property
    def signed(self) -> dict[str, str]:
        """The parts of the signature, by name."""
        return signature_parts(self.signature)

    @property
    def split(self) -> str:
        """The part of the data that was scored: "test" or "dev"."""
        return self.signed.get("split", "test")

    def _summary(self) -> Iterable[str]:
        """Return a few words for each task."""
        return ()

    def __repr__(self) -> str:
        parts = list(self._summary())
        if len(parts) > _TASKS_IN_A_REPR:
            parts = [*parts[:_TASKS_IN_A_REPR], "…"]
        counts = Counter(problem.severity for problem in self.problems if problem.severity != "note")
        parts += [counted(number, severity) for severity, number in counts.items()]
        split = "" if self.split == "test" else f" {self.split}"
        return f"<{type(self).__name__} on {self.suite}{split}: {', '.join(parts)}>"

    def to_dict(self) -> dict[str, Any]:
        as_json = plain(self)
        problems = as_json.pop("problems")  # they go last
        return {"schema": SCHEMA, "split": self.split, **as_json, "problems": problems}


class Tabular(Outcome):
    def _records(self) -> Iterable[dict[str, Any]]:
        """Return a record for each row, with the keys of `_columns`."""
        raise NotImplementedError

    def _columns(self) -> tuple[str, ...]:
        raise NotImplementedError

    def to_frame(self) -> pd.DataFrame:
        """Return the rows and columns of `--format csv`."""
        import pandas as pd

        header, *rows = rows_of(self)
        return pd.DataFrame(rows, columns=header)


def rows_of(table: Tabular) -> list[list[Any]]:
    """Return the header, and then the rows."""
    columns = table._columns()
    rows = [[record.get(column) for column in columns] for record in table._records()]
    split = table.split
    if split == "test":
        return [list(columns), *rows]
    return [[*columns, "split"], *([*row, split] for row in rows)]


def ends(name: str, pair: tuple[float, float] | None) -> dict[str, float | None]:
    """Return the two ends of an interval as the columns NAME_low and NAME_high."""
    return dict(zip((f"{name}_low", f"{name}_high"), pair or (None, None), strict=True))
