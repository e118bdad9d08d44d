"""What the keys of a task in suite.toml may hold."""

import re

from scorer.base import limits, toml_keys
from scorer.base.toml_keys import TEXTS, Rule

NAME = re.compile(r"[^\W_][\w .+-]{0,99}")  # a task's or a slice's name, which also names a folder or file
ANY = "any"  # the value of `labels` that makes every value a valid label
COMBINATIONS = ("mean", "best", "primary", "each")
RUNS = Rule(f"a whole number from 1 to {limits.RUNS}", lambda v: type(v) is int and 1 <= v <= limits.RUNS)
SCORES = Rule("a table of scores", lambda v: type(v) is dict and all(map(toml_keys.is_number, v.values())))
FILES = Rule(
    'a file, or a table of files by slice, such as { a = "a.txt" }',
    lambda v: (
        type(v) is str
        or (type(v) is dict and bool(v) and all(NAME.fullmatch(k) and type(f) is str for k, f in v.items()))
    ),
)
SPELLINGS = Rule(
    'a table of spellings and their labels, such as { PT_PT = "pt-PT" }',
    lambda v: type(v) is dict and all(toml_keys.is_label(x) or toml_keys.is_number(x) for x in v.values()),
    lambda v: {spelling: str(label) for spelling, label in v.items()},
)
HEADING = Rule(
    'a list with a column title, optionally after a group title, such as ["ASSIN", "RTE"]',
    lambda v: TEXTS.test(v) and len(v) in (1, 2),
    tuple,
)
MARKS = Rule(
    'a list of gold values, such as ["-1"] or [""]',
    toml_keys.list_of(lambda v: type(v) is str or toml_keys.is_number(v)),
    lambda v: tuple(str(mark).strip() for mark in v),
)
PREDICTION = Rule(
    "a prediction or a score, such as 0.5",
    lambda v: all(
        type(part) in (str, bool) or toml_keys.is_number(part) for part in (v if type(v) is list else [v])
    ),
)
PARENTS = Rule(
    'a table of labels and their parents, such as { tennis = ["sport"] }',
    lambda v: type(v) is dict and all(map(toml_keys.list_of(toml_keys.is_label), v.values())),
    lambda v: {child: tuple(map(str, parents)) for child, parents in v.items()},
)
