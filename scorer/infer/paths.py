"""Inferring from a submission's paths which files are for which task, and which of those are its runs."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from scorer.align.base import Aligned
from scorer.base import limits
from scorer.base.problems import Log, Refusal, Remedy, listed, quoted
from scorer.infer.doubts import doubt, either
from scorer.kinds.base import Gold, Task
from scorer.read import paths
from scorer.read.member import Member, RunFile
from scorer.read.paths import PIECE, Match, Names, words

Span = tuple[int, int]  # a start and an end among a path's characters
Spans = dict[RunFile, Span | None]  # the part of each file's path that names its run
Reader = Callable[[RunFile], Aligned | None]  # reads a file, or returns None if it does not fit the gold

# What a file of predictions is called, when its name says nothing of the system.
_GENERIC = frozenset([
    "pred", "preds", "predict", "predicted", "prediction", "predictions", "out", "output", "outputs",
    "result", "results", "submission", "test", "answer", "answers", "s", "r", "seed", "run",
    "trial", "rep", "/",
])  # fmt: skip
# A number beside one of these words is a setting of the system, and no seed.
_SETTINGS = frozenset(
    ["fold", "lr", "bs", "batch", "train", "shot", "shots", "k", "v", "version", "layer", "size", "e"]
)
# A file whose name has only these words is an input, and holds no predictions.
_INPUTS = frozenset(["test", "gold", "input", "inputs", "data", "reference", "references", "seed", "run"])
_SEED_NAME = re.compile(r"(seed|run|s|r)?\d+")
_LAST_NUMBER = re.compile(r"(?<![^\W_])[sr]?(\d{1,10})(/[^/]*)?$")  # ends the file's or its folder's name
_SPECIAL = re.compile(r"[{}*\\]([^/]*[{}*\\])?")  # a part of a name that a pattern cannot match literally
_MOST_RIVALS_READ = 20
_ONLY_SEEDS = "Only seeds are averaged. Hand in one file for each seed, named as in seed1."


@dataclass(frozen=True)
class Where:
    """Where a submission lies, and whether it and the gold are single files."""

    context: str  # the path above the submission's files
    is_one_file: bool
    is_gold_one_file: bool
    has_one_task: bool = False


# Which task a file is for


def tasks_of(
    files: list[RunFile],
    tasks: Mapping[str, Task],
    other_suites: Mapping[str, Mapping[str, Task]],
    only: str | None,
    where: Where,
    log: Log,
) -> tuple[dict[str, list[RunFile]], set[Member]]:
    """Return each task's files, and all files that need no further warning that they are unused."""
    names = Names(tasks.values())
    matches = {file: file.task_named(names) for file in files}
    foreign = _of_other_suites(matches, other_suites, log)
    if not any(match and only in (None, *match.tasks) for match in matches.values()):
        matches = _with_default_task(matches, tasks, only, where)
    recognised = {file.member for file, match in matches.items() if match or file.entry}
    return _by_task(matches, foreign, names, only, log), foreign | recognised


def _by_task(
    matches: dict[RunFile, Match | None], foreign: set[Member], names: Names, only: str | None, log: Log
) -> dict[str, list[RunFile]]:
    by_task = defaultdict(list)
    for file, match in matches.items():
        is_foreign = file.member in foreign
        if match and (file.entry or not is_foreign):
            assigned = _assigned(file, match, only, log)
            for task in assigned.tasks:
                by_task[task].append(assigned)
        elif file.entry and not is_foreign:
            message = f"The suite has no task for the test set {quoted(file.entry.test)}."
            log.about(file=file.member.file).add("ignored-file", message + names.nearest(file.entry.test))
    return by_task


def _assigned(file: RunFile, match: Match, only: str | None, log: Log) -> RunFile:
    """Return the file with the tasks to score it for, and warn if its path names other tasks too."""
    wanted = [task for task in match.tasks if only in (None, task)]
    if wanted and match.rivals:
        message = (
            f"The file was used for {listed(match.tasks)}, but its path names {listed(match.rivals)} too."
        )
        remedies = [
            {"task": task, "pattern": [_literal(file.member.path)]} for task in (*wanted, *match.rivals)
        ]
        doubt(log.about(wanted[0], file.member.file), f"{message} Name one task in the path.", remedies)
    return replace(file, rest=match.rest, tasks=tuple(wanted))


def _with_default_task(
    matches: dict[RunFile, Match | None], tasks: Mapping[str, Task], only: str | None, where: Where
) -> dict[RunFile, Match | None]:
    """Assign a task to the files whose paths name none.

    It is the task `only`, or the suite's single task, or the task that the path above the submission names.
    """
    is_chosen = bool(only) or where.is_gold_one_file
    if is_chosen or len(tasks) == 1:
        default = (only,) if only else tuple(tasks)
    elif above := Names(tasks.values()).match(where.context):
        default = above.tasks
    else:
        return matches
    is_single = len(matches) == 1 and (where.is_one_file or where.is_gold_one_file)

    def takes_default(file: RunFile) -> bool:
        names_another = file.entry is not None or matches[file] is not None
        return not names_another or (is_single and (is_chosen or file.entry is None))

    return {
        file: Match(default, file.rest) if takes_default(file) else match for file, match in matches.items()
    }


def _of_other_suites(
    matches: dict[RunFile, Match | None], suites: Mapping[str, Mapping[str, Task]], log: Log
) -> set[Member]:
    """Report and return the files that are for another suite, if some files are for this suite."""
    unclaimed = [file for file, match in matches.items() if match is None]
    if len(unclaimed) == len(matches):
        return set()
    foreign: set[Member] = set()
    for suite, tasks in suites.items():
        names = Names(tasks.values())
        if claimed := {file: match for file in unclaimed if (match := file.task_named(names))}:
            foreign.update(file.member for file in claimed)
            _report_other_suite(suite, claimed, log)
    return foreign


def _report_other_suite(suite: str, matches: dict[RunFile, Match], log: Log) -> None:
    tasks = dict.fromkeys(task for match in matches.values() for task in match.tasks)
    message = f"Not scored here: {listed(tasks, 30)} of the suite {suite}."
    file_log = log.about(file=next(iter(matches)).member.file)
    file_log.add("ignored-file", message, count=len(matches), remedies=[{"suite": suite}])


def doubt_an_ambiguous_path(file: RunFile, log: Log) -> None:
    """Warn of a path that a pattern can split into its fields in two ways."""
    message = (
        f"The path was read as {file.path_fields.words}, but could be {file.path_fields.second_match}. "
        "Rename the file, so that the pattern fits it in only one way."
    )
    doubt(log.about(file=file.member.file), message)


# Which of one task's files are runs


@dataclass(frozen=True)
class _Inference:
    gold: Gold
    read: Reader
    where: Where
    log: Log

    def remedy(self, patterns: Sequence[str]) -> Remedy:
        """Return the settings that give these patterns for the task."""
        if self.where.has_one_task:
            return {"pattern": list(patterns)}
        name = self.gold.task.name
        general = [pattern.replace(name, "{task}", 1) for pattern in patterns]
        if all("{task}" in pattern for pattern in general):
            return {"pattern": general}
        return {"task": name, "pattern": list(patterns)}

    def doubt_seeds(self, spans: Spans, reason: str = "") -> None:
        shown = listed((file.member.path for file in spans), 3)
        message = f"{shown} were read as seeds of one system, but may be different models or settings."
        each_alone = [self.remedy([_literal(file.member.path)]) for file in spans]
        doubt(self.log, f"{message} {reason}{_ONLY_SEEDS}", [self.remedy(_patterns(spans)), *each_alone])


def patterns_of(
    files: list[RunFile], gold: Gold, read: Reader, where: Where, log: Log
) -> tuple[list[str], list[RunFile]]:
    """Return the patterns of one task's runs, and the files to which they apply."""
    inference = _Inference(gold, read, where, log)
    by_slice = defaultdict(list)
    for file in _for_the_split(files, inference):
        by_slice[paths.slice_in(file.rest, gold.slices)].append(file)
    chosen: Spans = {}
    for slice_files in by_slice.values():
        chosen |= _runs(_without_by_products(slice_files, log), inference)
    return _patterns(chosen), list(chosen)


def _runs(files: list[RunFile], inference: _Inference) -> Spans:
    """Return one file for each run, with the part of its path that names the run."""
    has_seeds = inference.gold.task.has_seeds
    spans = _seeds(files, inference) if has_seeds else _systems(files)
    by_run = defaultdict(list)
    for file, span in spans.items():
        entry_seed = file.entry.seed if file.entry else None
        name = file.member.path[slice(*span)] if span else entry_seed
        by_run[name].append(file)
    limits.enforce(len(by_run), limits.RUNS, "runs of one task")
    chosen = [_likeliest_file(candidates, inference) for candidates in by_run.values()]
    runs = {file: spans[file] for file in chosen}
    if has_seeds and _differ_in_more_than_seeds(runs):
        inference.doubt_seeds(runs, "The paths differ in more than their seeds. ")
    return runs


def _literal(path: str) -> str:
    """Return the pattern that matches this path, with `*` for the characters that patterns reserve."""
    return _SPECIAL.sub("*", path)


def _patterns(spans: Spans, field: str = "{run}") -> list[str]:
    """Return the paths with a field in place of each span.

    A longer pattern is more specific, and comes first.
    """
    patterns = []
    for file, span in spans.items():
        path = file.member.path
        pattern = _literal(path[: span[0]]) + field + _literal(path[span[1] :]) if span else _literal(path)
        patterns.append(pattern)
    return sorted(dict.fromkeys(patterns), key=lambda pattern: (field in pattern, -len(pattern)))


def _for_the_split(files: list[RunFile], inference: _Inference) -> list[RunFile]:
    """Return the files for the gold's split, test or dev.

    If all paths name another split, the files are kept with a warning.
    """
    task = inference.gold.task
    splits = {file: paths.other_split(file.member.stem, file.rest) for file in files}
    kept = [file for file in files if _fits_the_split(splits[file], task)] or files
    kept_set = set(kept)
    for file in files:
        if file not in kept_set:
            inference.log.skip_file(file.member.file)
    _doubt_other_splits(kept, splits, inference)
    return kept


def _fits_the_split(other_split: str | None, task: Task) -> bool:
    """`other_split` is the word, such as `dev` or `train`, by which a path is not for the test set."""
    if task.split == "dev" or paths.is_dev(str(task.gold)):
        return other_split is not None and not other_split.startswith("train")
    return other_split is None


def _conflicting_split(file: RunFile, other_split: str | None, task: Task) -> str | None:
    """Return the word by which a path clearly names another split than the gold's."""
    if task.split == "dev":
        return "test" if "test" in file.rest and not other_split else None
    if not other_split or paths.is_dev(str(task.gold)):  # a gold that is called dev may serve as the test set
        return None
    return other_split if paths.is_plainly_not_test(file.member.stem, other_split) else None


def _doubt_other_splits(
    files: list[RunFile], splits: dict[RunFile, str | None], inference: _Inference
) -> None:
    task = inference.gold.task
    where = inference.where
    for file in files:
        word = _conflicting_split(file, splits[file], task)
        if not word:
            continue
        # If the caller named both files, ids or tokens that fit the gold outweigh the path.
        run = inference.read(file) if where.is_one_file and where.is_gold_one_file else None
        if run is not None and "row order" not in run.layout.assumed:
            continue
        may_be_dev = word.startswith(("dev", "val")) and not where.is_gold_one_file
        remedies: list[Remedy] = [{"split": "dev"}] if may_be_dev else []
        seeds = {other: paths.seed_span(other.member.stem) for other in files}
        remedies.append(inference.remedy(_patterns(seeds)))
        message = (
            f"The file was used for the {task.split} set, but its path says {quoted(word)}. "
            "Rename it if it is the right file."
        )
        doubt(inference.log.about(file=file.member.file), message, remedies)


def _name_words(file: RunFile) -> set[str]:
    """Return the words of the file's name, without those of its folders and its task."""
    return set(words(file.member.stem.rpartition("/")[2])) & set(file.rest)


def _is_an_input(file: RunFile) -> bool:
    """Return whether the file is named like the test set, or like the sample that came with it."""
    if _is_named_for_predictions(file):
        return False
    name = {word for word in _name_words(file) if not _SEED_NAME.fullmatch(word)}
    return "sample" in name or (bool(name) and name <= _INPUTS)


def _is_named_for_predictions(file: RunFile) -> bool:
    if file.entry is not None or "pred" in file.member.name:
        return True
    name = _name_words(file)
    return "submission" in name and "sample" not in name


def _final_predictions(files: list[RunFile]) -> list[RunFile]:
    """Return the files that are neither a checkpoint's nor inputs, or else those that are named `test`."""
    without_a_step = [file for file in files if paths.step_in(file.member.stem) is None]
    finals = [file for file in without_a_step if not _is_an_input(file)]
    return finals or [file for file in without_a_step if "test" in _name_words(file)]


def _without_by_products(files: list[RunFile], log: Log) -> list[RunFile]:
    """Keep a trainer's final predictions, and drop the checkpoints' predictions and inputs beside them."""
    finished = {(file.member.folder, paths.seed_in(file.member.stem)) for file in _final_predictions(files)}
    folders_with_predictions = {file.member.folder for file in files if _is_named_for_predictions(file)}

    def is_a_by_product(file: RunFile) -> bool:
        if paths.step_in(file.member.stem) is None:
            return _is_an_input(file) and file.member.folder in folders_with_predictions
        # A checkpoint's file gives way to final predictions for its seed, in its folder or one above.
        parts = file.member.folder.split("/")
        seed = paths.seed_in(file.member.stem)
        return any(("/".join(parts[:depth]), seed) in finished for depth in range(len(parts) + 1))

    kept = []
    for file in files:
        if is_a_by_product(file) and not file.member.refusal:
            log.skip_file(file.member.file)
        else:
            kept.append(file)
    return kept


def _without_leading_zeros(file: RunFile, number: Span) -> Span:
    start, end = number
    digits = file.member.path[start:end]
    return end - max(len(digits.lstrip("0")), 1), end


def _named_seeds(files: list[RunFile]) -> Spans:
    """Return the files that name their seed, in the path or in the entry of a BENCHić file."""
    spans: Spans = {}
    for file in files:
        if file.entry and file.entry.seed:
            spans[file] = None
        elif span := paths.seed_span(file.member.stem):
            spans[file] = _without_leading_zeros(file, span)
    return spans


def _seeds(files: list[RunFile], inference: _Inference) -> Spans:
    """Return where each file names its seed. Files with the same seed, or with none, compete for one run."""
    if seeds := _named_seeds(files):
        _report_files_without_seeds(files, seeds, inference.log)
        return seeds
    training_sets = dict.fromkeys(file.entry.train for file in files if file.entry)
    if len(training_sets) > 1:
        message = f"Found predictions of models trained on {listed(training_sets)}."
        raise Refusal("duplicate-run", f"{message} Hand in one system at a time.")
    if len(files) > 1 and len({file.member for file in files}) == 1:
        message = "The file's entries were read as seeds, but may be different systems."
        doubt(inference.log, f"{message} Give each entry its 'seed'.")
        return {_with_seed(file, number): None for number, file in enumerate(files, 1)}
    return _bare_numbers(files, inference) or dict.fromkeys(files)


def _report_files_without_seeds(files: list[RunFile], seeds: Spans, log: Log) -> None:
    for file in files:
        if file in seeds:
            continue
        file_log = log.about(file=file.member.file)
        if file.member.refusal:
            file_log.refuse(file.member.refusal)
        else:
            message = "Not used: it names no seed, and this task's other files do. Put a seed in its name."
            file_log.add("ignored-file", message)


def _with_seed(file: RunFile, seed: int) -> RunFile:
    return replace(file, entry=file.entry and replace(file.entry, seed=str(seed)))


@dataclass(frozen=True)
class _DifferingNumber:
    """The one number in which several paths differ."""

    spans: Spans
    word_before: str  # the nearest word or number before it, even if a slash lies between them
    neighbours: list[str]  # the words or slashes directly before and after it


def _differing_number(files: list[RunFile], in_folders: bool) -> _DifferingNumber | None:
    """Return the number in which the paths differ, or only their folders, if they differ in nothing else."""
    split_paths = [
        list(PIECE.finditer(file.member.folder if in_folders else file.member.stem)) for file in files
    ]
    place = _place_of_differing_number(split_paths)
    if place is None:
        return None
    spans: Spans = {
        file: _without_leading_zeros(file, pieces[place].span())
        for file, pieces in zip(files, split_paths, strict=True)
    }
    first_path = [piece[0].casefold() for piece in split_paths[0]]
    before, after = first_path[:place], first_path[place + 1 :]
    word_before = next((piece for piece in reversed(before) if piece != "/"), "")
    return _DifferingNumber(spans, word_before, before[-1:] + after[:1])


def _place_of_differing_number(split_paths: list[list[re.Match[str]]]) -> int | None:
    """Return which piece of the paths differs. A path may repeat its number, as `3/pred_3` does."""
    if len(set(map(len, split_paths))) > 1:
        return None
    places = []
    for place, pieces in enumerate(zip(*split_paths, strict=True)):
        if len({piece[0].casefold() for piece in pieces}) > 1:
            places.append(place)
    for path in split_paths:
        differing = {path[place][0] for place in places}
        if len(differing) != 1 or not differing.pop().isdecimal():
            return None
    return places[0]


def _bare_numbers(files: list[RunFile], inference: _Inference) -> Spans | None:
    """Return the numbers of paths such as `ner/13.conll` or `ner_s13/test.tsv`, if those may be seeds."""
    if len(files) == 1:
        return {files[0]: _bare_number(files[0])}
    task = inference.gold.task
    task_words = {piece for name in (task.name, *task.aliases) for piece in paths.pieces(name)}
    for in_folders in (False, True):
        number = _differing_number(files, in_folders)
        if number is None or _is_a_step_or_setting(number):
            continue
        if not (_GENERIC | task_words).issuperset(number.neighbours):
            inference.doubt_seeds(number.spans)
        return number.spans
    return None


def _bare_number(file: RunFile) -> Span | None:
    """Return the number that ends a single file's name or folder, unless it is a step or names the task."""
    last = _LAST_NUMBER.search(file.member.stem)
    if last is None or paths.step_in(file.member.stem) is not None:
        return None
    word = last[0].partition("/")[0].casefold()
    return _without_leading_zeros(file, last.span(1)) if word in file.rest else None


def _is_a_step_or_setting(number: _DifferingNumber) -> bool:
    is_a_step = paths.step_in(f"{number.word_before}1") is not None
    return is_a_step or not _SETTINGS.isdisjoint([number.word_before, *number.neighbours])


def _differ_in_more_than_seeds(runs: Spans) -> bool:
    marked_paths = {
        _with_seeds_marked(file, span)
        for file, span in runs.items()
        if span and paths.seed_span(file.member.stem)
    }
    if len(set(map(len, marked_paths))) > 1:
        return True
    for place in zip(*marked_paths, strict=True):
        if len({piece for piece, _ in place}) > 1 and not all(is_seed for _, is_seed in place):
            return True
    return False


def _with_seeds_marked(file: RunFile, span: Span) -> tuple[tuple[str, bool], ...]:
    """Return each piece of the path, and whether it is the seed or another number that follows `run`."""
    seed = file.member.path[slice(*span)].lstrip("0")
    return tuple(
        (piece, piece.isdecimal() and (piece.lstrip("0") == seed or before in ("seed", "run")))
        for before, piece in pairwise(["", *paths.pieces(file.member.stem)])
    )


def _systems(files: list[RunFile]) -> Spans:
    """Return the part of each path that names its run, for a task whose runs are different systems.

    That is `primary` or a run's number if those distinguish the files, and else the words that differ.
    """
    seeds = _named_seeds(files)
    if len(files) == 1:
        return seeds or dict.fromkeys(files)
    shared = set.intersection(*(set(paths.pieces(file.member.stem)) for file in files))
    long = {file: _distinctive_span(file.member.stem, shared) for file in files}
    short = {file: _primary_span(file.member.stem) or seeds.get(file, long[file]) for file in files}
    names = {
        file.member.path[slice(*span)].casefold() if span else file.entry for file, span in short.items()
    }
    return short if len(names) == len(files) else long


def _distinctive_span(path: str, shared: set[str]) -> Span | None:
    """Return the span of the words that not all paths have, in the deepest name that has such words."""
    pieces = [
        piece for piece in PIECE.finditer(path) if piece[0].casefold() not in shared and piece[0] != "/"
    ]
    if not pieces:
        return None
    end = pieces[-1].end()
    start = next(piece.start() for piece in pieces if "/" not in path[piece.start() : end])
    return start, end


def _primary_span(path: str) -> Span | None:
    primary = re.search("primary", path, re.IGNORECASE) if paths.is_primary(path) else None
    return primary.span() if primary else None


def _likelihood(file: RunFile) -> tuple[int, ...]:
    """Return a sort key that is greater the more the file's name suggests final predictions."""
    return (
        file.member.is_read,
        "pred" in file.member.name or file.entry is not None,
        _is_named_for_predictions(file),
        "test" in _name_words(file),
        paths.step_in(file.member.stem) or 0,
    )


def _likeliest_file(files: list[RunFile], inference: _Inference) -> RunFile:
    """Return the likeliest of the files that could be one run, and refuse a tie.

    The file with the best name is chosen even if it is broken, so that its errors are reported.
    """
    if len(files) == 1:
        return files[0]
    ranked = sorted(files, key=_likelihood, reverse=True)
    best, *others = ranked
    runs = {file: inference.read(file) for file in ranked[:_MOST_RIVALS_READ]}
    digests = {file: inference.gold.task.kind.digest(run.values) for file, run in runs.items() if run}
    remedies = [inference.remedy([_literal(file.member.path)]) for file in digests]
    if _likelihood(others[0]) == _likelihood(best):
        tied = either(file.member.path for file in files if _likelihood(file) == _likelihood(best))
        message = f"It is unclear whether {tied} is the run to score. {_ONLY_SEEDS}"
        raise Refusal("duplicate-run", message, None, remedies or _as_folds(files, inference))
    _report_unchosen(best, others, digests, remedies, inference.log)
    return best


def _as_folds(files: list[RunFile], inference: _Inference) -> list[Remedy]:
    """Return the remedy that reads numbered files, none of which fits the whole gold, as its folds."""
    number = _differing_number(files, in_folders=False)
    return [inference.remedy(_patterns(number.spans, "{fold}"))] if number else []


def _report_unchosen(
    best: RunFile, others: list[RunFile], digests: dict[RunFile, str], remedies: list[Remedy], log: Log
) -> None:
    """Warn of the files that fit the gold too but have other predictions, and list the rest as unused."""
    rivals = []
    if best in digests:
        rivals = [file for file in others if file in digests and digests[file] != digests[best]]
    if rivals:
        unused = either(file.member.path for file in rivals)
        message = f"The run was taken from {best.member.path}, and not {unused}. {_ONLY_SEEDS}"
        doubt(log.about(file=best.member.file), message, remedies)
    for file in others:
        if file.member.refusal:
            log.about(file=file.member.file).refuse(file.member.refusal)
        elif file not in rivals:
            log.skip_file(file.member.file)
