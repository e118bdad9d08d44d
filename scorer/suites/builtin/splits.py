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

_SEED = 2024
_FOLDS = 10
_TEST_FOLD = 0
_DEV_FOLD = 1


def write(job: Job, name: str, strata: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write rows of a label and a text. Test rows are shuffled and renumbered, as sources sort by label."""
    from sklearn.model_selection import StratifiedKFold

    if max(Counter(strata).values(), default=0) < _FOLDS:
        raise ScorerError(f"{job.sources[0]} has too few rows to split: no class has {_FOLDS}.")
    fold_of = np.empty(len(strata), int)
    task = job.tasks[name]
    test = []
    with warnings.catch_warnings(action="ignore"):  # scikit-learn warns of classes with fewer rows than folds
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
            if fold == _TEST_FOLD:
                test.append(row)
            else:
                part = "dev" if fold == _DEV_FOLD else "train"
                numbers[part] += 1
                writers[part]((f"{part}-{numbers[part]}", *row))
    order = np.random.RandomState(_SEED).permutation(len(test))
    labels, texts = zip(*(test[index] for index in order), strict=True)
    job.write(name, writing.tsv({"id": range(1, len(test) + 1), "label": labels, "text": texts}))
