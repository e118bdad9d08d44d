"""Our own 80/10/10 splits, where a paper's are not published.

Changing anything here changes the test sets. The tests pin them with fingerprints.
"""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from scorer.base.problems import ScorerError
from scorer.read import writing
from scorer.suites.builtin.recipe import Job

_SEED, _FOLDS = 2024, 10
_TEST, _DEV = 0, 1


def write(job: Job, name: str, strata: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write rows of a label and a text. Test rows are shuffled and renumbered, as sources sort by label."""
    from sklearn.model_selection import StratifiedKFold

    if max(Counter(strata).values(), default=0) < _FOLDS:
        raise ScorerError(f"{job.sources[0]} has too few rows to split: no class has {_FOLDS}.")
    fold_of = np.empty(len(strata), int)
    task = job.tasks[name]
    test = []
    with warnings.catch_warnings(action="ignore"):  # of a class with fewer rows than there are folds
        folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=_SEED).split(fold_of, strata)
        for fold, (_, members) in enumerate(folds):
            fold_of[members] = fold
    with (
        (job.folder / str(task.train)).open("w", encoding="utf-8", newline="") as train,
        (job.folder / str(task.dev)).open("w", encoding="utf-8", newline="") as dev,
    ):
        writers = {"train": writing.row_writer(train), "dev": writing.row_writer(dev)}
        numbers = Counter[str]()
        for writer in writers.values():
            writer(("id", "label", "text"))
        for fold, row in zip(fold_of.tolist(), rows, strict=True):
            if fold == _TEST:
                test.append(row)
            else:
                numbers[part := "dev" if fold == _DEV else "train"] += 1
                writers[part]((f"{part}-{numbers[part]}", *row))
    labels, texts = zip(
        *(test[at] for at in np.random.RandomState(_SEED).permutation(len(test))), strict=True
    )
    job.write(name, writing.tsv({"id": range(1, len(test) + 1), "label": labels, "text": texts}))
