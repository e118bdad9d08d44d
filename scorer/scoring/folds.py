"""One run in several files, which together cover the test set exactly once."""

from __future__ import annotations

import numpy as np

from scorer.align import subsets
from scorer.align.expected import Aligned
from scorer.base.arrays import Ints, Values
from scorer.base.problems import Log, Refusal, counted, has_errors
from scorer.runs.grouping import Run
from scorer.scoring.file_check import FileCheck


def joined(files: FileCheck, run: Run, log: Log) -> Aligned | None:
    test_set = files.gold.test_set
    alignment = files.gold.task.kind.alignment
    owner = np.full(len(test_set), -1)
    pieces: list[tuple[Ints, Aligned]] = []
    for at, slot in enumerate(run.slots):
        claim, *rivals = (reading.value for reading in slot.files)
        here = log.about(file=claim.member.file)
        try:
            if rivals:
                message = f"Fold {slot.fold} of run {run.seed} is in {rivals[0].member.path} too."
                raise Refusal("duplicate-run", f"{message} Add {{run}} to the pattern, or keep one file.")
            rows = subsets.held(files.table(claim), test_set, files.gold.task.run_layout, owner < 0)
            if len(twice := rows[owner[rows] >= 0]):
                other = run.slots[owner[twice[0]]].files[0].value.member.path
                message = f"The item {alignment.place(test_set, twice[0])[0]} is in {other} already."
                raise Refusal("duplicate-id", f"{message} Folds must cover the test set exactly once.")
            owner[rows] = at
            if piece := files.aligned_with(claim, rows, here):
                pieces.append((rows, piece))
        except Refusal as refusal:
            here.refuse(refusal)
    if has_errors(log.problems):
        return None
    if len(absent := np.flatnonzero(owner < 0)):
        lacking = f"{counted(len(absent), alignment.item)}, such as {alignment.place(test_set, absent[0])[0]}"
        log.add("missing-items", f"The {counted(len(pieces), 'fold')} of run {run.seed} lack {lacking}.")
        return None
    return _in_order(pieces, files, log)


def _in_order(pieces: list[tuple[Ints, Aligned]], files: FileCheck, log: Log) -> Aligned:
    rows = np.concatenate([rows for rows, _ in pieces])
    order = np.argsort(rows if files.gold.labelled is None else rows[files.gold.labelled[rows]])
    values = Values.joined([piece.values for _, piece in pieces]).take(order)
    lines = np.concatenate([piece.lines for _, piece in pieces])[order]
    return Aligned(values, lines, assumptions=frozenset(log.assumptions))
