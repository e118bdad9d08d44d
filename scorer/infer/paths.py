"""The patterns of a submission's paths: which files are for which task, and which of those are its runs."""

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

Span = tuple[int, int]  # of a path's characters
Spans = dict[RunFile, Span | None]  # where each file's path names its run
Reader = Callable[[RunFile], Aligned | None]  # reads a file, or returns None if it does not fit the gold

# What a file of predictions is called, when its name says nothing of the system.
_GENERIC = frozenset([
    "pred", "preds", "predict", "predicted", "prediction", "predictions", "out", "output", "outputs",
    "result", "results", "submission", "test", "answer", "answers", "s", "r", "seed", "run",
    "trial", "rep", "/",
])  # fmt: skip
_SETTINGS = frozenset(
    ["fold", "lr", "bs", "batch", "train", "shot", "shots", "k", "v", "version", "layer", "size", "e"]
)
_INPUTS = frozenset(["test", "gold", "input", "inputs", "data", "reference", "references", "seed", "run"])
_SEED_NAME = re.compile(r"(seed|run|s|r)?\d+")
_SPECIAL = re.compile(r"[{}*\\]([^/]*[{}*\\])?")  # what a pattern cannot spell, within one name
_MOST_RIVALS_READ = 20
_ONLY_SEEDS = "Only seeds are averaged. Hand in one file for each seed, named as in seed1."


@dataclass(frozen=True)
class Where:
    """What is around a submission's files."""

    context: str  # the path above them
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
    """Return each task's files, and all files that are accounted for."""
    names = Names(tasks.values())
    matches = {file: file.task_named(names) for file in files}
    foreign = _of_other_suites(matches, other_suites, log)
    if not any(match and only in (None, *match.tasks) for match in matches.values()):
        matches = _by_default(matches, tasks, only, where)
    by_task = defaultdict(list)
    for file, match in matches.items():
        if match is None and file.entry and file.member not in foreign:
            message = f"The suite has no task for the test set {quoted(file.entry.test)}."
            log.about(file=file.member.file).add("ignored-file", message + names.nearest(file.entry.test))
        if match is None or (file.member in foreign and not file.entry):
            continue
        wanted = [task for task in match.tasks if only in (None, task)]
        for task in wanted:
            by_task[task].append(replace(file, rest=match.rest, tasks=tuple(wanted)))
        if wanted and match.rivals:
            message = (
                f"The file was taken for {listed(match.tasks)}, "
                f"but its path names {listed(match.rivals)} too."
            )
            remedies = [
                {"task": task, "pattern": [_literal(file.member.path)]} for task in (*wanted, *match.rivals)
            ]
            doubt(log.about(wanted[0], file.member.file), f"{message} Name one task in the path.", remedies)
    return by_task, foreign | {file.member for file, match in matches.items() if match or file.entry}


def _by_default(
    matches: dict[RunFile, Match | None], tasks: Mapping[str, Task], only: str | None, where: Where
) -> dict[RunFile, Match | None]:
    """Give files that name no task `only`, the suite's one task, or what the path above them names."""
    is_chosen = bool(only) or where.is_gold_one_file
    if is_chosen or len(tasks) == 1:
        meant = (only,) if only else tuple(tasks)
    elif above := Names(tasks.values()).match(where.context):
        meant = above.tasks
    else:
        return matches
    is_sole = len(matches) == 1 and (where.is_one_file or where.is_gold_one_file)

    def is_free(file: RunFile) -> bool:
        names_another = file.entry is not None or matches[file] is not None
        return not names_another or (is_sole and (is_chosen or file.entry is None))

    return {file: Match(meant, file.rest) if is_free(file) else match for file, match in matches.items()}


def _of_other_suites(
    matches: dict[RunFile, Match | None], suites: Mapping[str, Mapping[str, Task]], log: Log
) -> set[Member]:
    unclaimed = [file for file, match in matches.items() if match is None]
    foreign: set[Member] = set()
    for suite, tasks in suites.items() if len(unclaimed) < len(matches) else ():
        names = Names(tasks.values())
        theirs = {file: match for file in unclaimed if (match := file.task_named(names))}
        if theirs:
            foreign |= {file.member for file in theirs}
            named = listed(dict.fromkeys(task for match in theirs.values() for task in match.tasks), 30)
            message = f"Not scored here: {named} of the suite {suite}."
            here = log.about(file=next(iter(theirs)).member.file)
            here.add("ignored-file", message, count=len(theirs), remedies=[{"suite": suite}])
    return foreign


def doubt_the_split(file: RunFile, log: Log) -> None:
    """Warn of a path that a pattern splits in two ways."""
    message = f"The path was taken for {file.said.words}, but could be {file.said.rival}."
    doubt(
        log.about(file=file.member.file), f"{message} Rename the file, so that the pattern tells them apart."
    )


# Which of one task's files are runs


@dataclass(frozen=True)
class _Inference:
    gold: Gold
    read: Reader
    where: Where
    log: Log

    def remedy(self, patterns: Sequence[str]) -> Remedy:
        """Return the settings that give these patterns for the task."""
        name = self.gold.task.name
        general = [pattern.replace(name, "{task}", 1) for pattern in patterns]
        if self.where.has_one_task:
            return {"pattern": list(patterns)}
        return (
            {"pattern": general}
            if all("{task}" in one for one in general)
            else {"task": name, "pattern": list(patterns)}
        )

    def doubt_seeds(self, spans: Spans, finding: str) -> None:
        shown = listed((file.member.path for file in spans), 3)
        message = (
            f"{shown} were taken for seeds of one system, but may be different models or settings. {finding}"
        )
        alone = [self.remedy([_literal(file.member.path)]) for file in spans]
        doubt(self.log, f"{message}{_ONLY_SEEDS}", [self.remedy(_patterns(spans)), *alone])


def patterns_of(
    files: list[RunFile], gold: Gold, read: Reader, where: Where, log: Log
) -> tuple[list[str], list[RunFile]]:
    """Return the patterns of one task's runs, and the files to which they apply."""
    inference = _Inference(gold, read, where, log)
    by_slice = defaultdict(list)
    for file in _for_the_split(files, inference):
        by_slice[paths.slice_in(file.rest, gold.slices)].append(file)
    chosen: Spans = {}
    for own in by_slice.values():
        own = _without_by_products(own, log)
        spans = _seeds(own, inference) if gold.task.has_seeds else _systems(own)
        by_run = defaultdict(list)
        for file, span in spans.items():
            by_run[file.member.path[slice(*span)] if span else file.entry and file.entry.seed].append(file)
        limits.enforce(len(by_run), limits.RUNS, "runs of one task")
        runs = {file: spans[file] for file in (_one_of(rivals, inference) for rivals in by_run.values())}
        if gold.task.has_seeds and _differ_in_more_than_seeds(runs):
            inference.doubt_seeds(runs, "The paths differ in more than their seeds. ")
        chosen |= runs
    return _patterns(chosen), list(chosen)


def _literal(path: str) -> str:
    return _SPECIAL.sub("*", path)


def _patterns(spans: Spans, field: str = "{run}") -> list[str]:
    """Return the paths with a field in place of each span.

    A longer pattern is more particular, and comes first.
    """
    patterns = (
        _literal(path[: span[0]]) + field + _literal(path[span[1] :]) if span else _literal(path)
        for file, span in spans.items()
        for path in [file.member.path]
    )
    return sorted(dict.fromkeys(patterns), key=lambda pattern: (field in pattern, -len(pattern)))


def _for_the_split(files: list[RunFile], inference: _Inference) -> list[RunFile]:
    """Return the files for the gold's part of the data.

    A path that names another is a doubt if it is alone.
    """
    task = inference.gold.task
    splits = {file: paths.other_split(file.member.stem, file.rest) for file in files}
    if task.split == "dev" or paths.is_dev(str(task.gold)):  # a gold that is called dev may be a test set too
        kept = [file for file, word in splits.items() if word and not word.startswith("train")] or files
        named = {
            file: "test" for file in kept if task.split == "dev" and "test" in file.rest and not splits[file]
        }
    else:
        kept = [file for file in files if not splits[file]] or files
        named = {
            file: word
            for file in kept
            if (word := splits[file]) and paths.is_plainly_not_test(file.member.stem, word)
        }
    for file in files:
        if file not in kept:
            inference.log.pass_over(file.member.file)
    for file, word in named.items():
        # Where the caller named both files, ids or tokens that fit say more than a path.
        run = (
            inference.read(file) if inference.where.is_one_file and inference.where.is_gold_one_file else None
        )
        if run is None or "row order" in run.layout.assumed:
            message = f"The file was taken for the {task.split} set, but its path says {quoted(word)}."
            may_be_dev = word.startswith(("dev", "val")) and not inference.where.is_gold_one_file
            remedies: list[Remedy] = [{"split": "dev"}] if may_be_dev else []
            remedies.append(
                inference.remedy(_patterns({one: paths.seed_span(one.member.stem) for one in kept}))
            )
            doubt(
                inference.log.about(file=file.member.file),
                f"{message} Rename it if it is the right one.",
                remedies,
            )
    return kept


def _own_words(file: RunFile) -> set[str]:
    """Return the words of the file's own name, without those of its task."""
    return set(words(file.member.stem.rpartition("/")[2])) & set(file.rest)


def _is_an_input(file: RunFile) -> bool:
    """Return whether the file is named as the test set is, or as the sample that came with it."""
    own = {word for word in _own_words(file) if not _SEED_NAME.fullmatch(word)}
    return not _is_named_for_predictions(file) and ("sample" in own or (bool(own) and own <= _INPUTS))


def _is_named_for_predictions(file: RunFile) -> bool:
    own = _own_words(file)
    return (
        file.entry is not None or "pred" in file.member.name or ("submission" in own and "sample" not in own)
    )


def _without_by_products(files: list[RunFile], log: Log) -> list[RunFile]:
    """Keep a trainer's final predictions, and drop its checkpoints' and the inputs beside them."""
    unstepped = [file for file in files if paths.step_in(file.member.stem) is None]
    finals = [file for file in unstepped if not _is_an_input(file)]
    finals = finals or [file for file in unstepped if "test" in _own_words(file)]
    ends = {(file.member.folder, paths.seed_in(file.member.stem)) for file in finals}
    with_predictions = {file.member.folder for file in files if _is_named_for_predictions(file)}

    def is_a_by_product(file: RunFile) -> bool:
        if paths.step_in(file.member.stem) is None:
            return _is_an_input(file) and file.member.folder in with_predictions
        parts = file.member.folder.split("/")
        seed = paths.seed_in(file.member.stem)
        return any(("/".join(parts[:depth]), seed) in ends for depth in range(len(parts) + 1))

    kept = []
    for file in files:
        if is_a_by_product(file) and not file.member.refusal:
            log.pass_over(file.member.file)
        else:
            kept.append(file)
    return kept


def _number_at(file: RunFile, span: Span | None) -> Span | None:
    """Return the span of a number without its leading zeros."""
    if span is None:
        return None
    digits = file.member.path[slice(*span)]
    return span[1] - max(len(digits.lstrip("0")), 1), span[1]


def _named_seeds(files: list[RunFile]) -> Spans:
    """Return the files that name their seed, in the path or in the entry of a BENCHić file."""
    spans: Spans = {}
    for file in files:
        if file.entry and file.entry.seed:
            spans[file] = None
        elif span := paths.seed_span(file.member.stem):
            spans[file] = _number_at(file, span)
    return spans


def _seeds(files: list[RunFile], inference: _Inference) -> Spans:
    """Return where each file names its seed. Files with the same seed, or with none, are rivals."""
    log = inference.log
    if seeds := _named_seeds(files):
        for file in [file for file in files if file not in seeds]:
            here = log.about(file=file.member.file)
            if file.member.refusal:
                here.refuse(file.member.refusal)
            else:
                message = "Not used: it names no seed, and this task's other files do. Put one in its name."
                here.add("ignored-file", message)
        return seeds
    trained = dict.fromkeys(file.entry.train for file in files if file.entry)
    if len(trained) > 1:
        message = f"Found predictions of models trained on {listed(trained)}. Hand in one system at a time."
        raise Refusal("duplicate-run", message)
    if len(files) > 1 and len({file.member for file in files}) == 1:
        doubt(
            log,
            "The file's entries were taken for seeds, but may be different systems. Give each its 'seed'.",
        )
        return {_numbered(file, number): None for number, file in enumerate(files, 1)}
    return _bare_numbers(files, inference) or dict.fromkeys(files)


def _numbered(file: RunFile, number: int) -> RunFile:
    return replace(file, entry=file.entry and replace(file.entry, seed=str(number)))


def _differing_number(files: list[RunFile], of_folders: bool) -> tuple[Spans, list[str]] | None:
    """Return the one number in which the paths differ, and the pieces before and after it."""
    pieces = [list(PIECE.finditer(file.member.folder if of_folders else file.member.stem)) for file in files]
    if len(set(map(len, pieces))) > 1:
        return None
    places = [
        at
        for at, column in enumerate(zip(*pieces, strict=True))
        if len({one[0].casefold() for one in column}) > 1
    ]
    if not places or not all(
        len({own[at][0] for at in places}) == 1 and own[places[0]][0].isdecimal() for own in pieces
    ):
        return None
    at = places[0]
    first = [piece[0].casefold() for piece in pieces[0]]
    word_before = [piece for piece in first[:at] if piece != "/"][-1:]
    neighbours = ["".join(word_before), *first[max(at - 1, 0) : at], *first[at + 1 : at + 2]]
    return {
        file: _number_at(file, own[at].span()) for file, own in zip(files, pieces, strict=True)
    }, neighbours


def _bare_numbers(files: list[RunFile], inference: _Inference) -> Spans | None:
    """Return the numbers of paths such as `ner/13.conll` or `ner_s13/test.tsv`, if those may be seeds."""
    if len(files) == 1:
        (file,) = files
        last = re.search(r"(?<![^\W_])[sr]?(\d{1,10})(/[^/]*)?$", file.member.stem)
        is_a_seed = (
            last
            and last[0].partition("/")[0].casefold() in file.rest
            and paths.step_in(file.member.stem) is None
        )
        return {file: _number_at(file, last.span(1))} if last and is_a_seed else None
    task = inference.gold.task
    of_the_task = {piece for name in (task.name, *task.aliases) for piece in paths.pieces(name)}
    for of_folders in (False, True):
        if found := _differing_number(files, of_folders):
            spans, (word_before, *neighbours) = found
            if paths.step_in(f"{word_before}1") or _SETTINGS.intersection([word_before, *neighbours]):
                continue
            if not (_GENERIC | of_the_task).issuperset(neighbours):
                inference.doubt_seeds(spans, "")
            return spans
    return None


def _differ_in_more_than_seeds(runs: Spans) -> bool:
    shapes = set()
    for file, span in runs.items():
        if span and paths.seed_span(file.member.stem):
            seed = file.member.path[slice(*span)]
            pieces = ["", *paths.pieces(file.member.stem)]
            is_seed = [
                piece.isdecimal() and (piece.lstrip("0") == seed.lstrip("0") or before in ("seed", "run"))
                for before, piece in pairwise(pieces)
            ]
            shapes.add(tuple(zip(pieces[1:], is_seed, strict=True)))
    if len(set(map(len, shapes))) > 1:
        return True
    places = zip(*shapes, strict=True)
    return any(
        len({piece for piece, _ in place}) > 1 and not all(is_seed for _, is_seed in place)
        for place in places
    )


def _systems(files: list[RunFile]) -> Spans:
    """Return what sets each path apart, where runs are different systems. That is `primary`, or a number."""
    seeds = _named_seeds(files)
    if len(files) == 1:
        return seeds or dict.fromkeys(files)
    shared = set.intersection(*(set(paths.pieces(file.member.stem)) for file in files))
    apart: Spans = {}
    short: Spans = {}
    for file in files:
        stem = file.member.stem
        own = [
            piece for piece in PIECE.finditer(stem) if piece[0].casefold() not in shared and piece[0] != "/"
        ]
        in_one_name = [piece for piece in own if "/" not in stem[piece.start() : own[-1].end()]]
        apart[file] = (in_one_name[0].start(), own[-1].end()) if own else None
        primary = re.search("primary", stem, re.IGNORECASE) if paths.is_primary(stem) else None
        short[file] = primary.span() if primary else seeds.get(file, apart[file])
    names = {
        file.member.path[slice(*span)].casefold() if span else file.entry for file, span in short.items()
    }
    return short if len(names) == len(files) else apart


def _one_of(files: list[RunFile], inference: _Inference) -> RunFile:
    """Return the likeliest of the files that could be one run.

    Those that do not fit the gold are no rivals.
    """
    if len(files) == 1:
        return files[0]

    def likelihood(file: RunFile) -> tuple[int, ...]:
        is_named = "pred" in file.member.name or file.entry is not None, _is_named_for_predictions(file)
        return (
            file.member.is_read,
            *is_named,
            "test" in _own_words(file),
            paths.step_in(file.member.stem) or 0,
        )

    first, *others = sorted(files, key=likelihood, reverse=True)
    is_tied = likelihood(others[0]) == likelihood(first)
    # A broken file with the best name is the run, and its errors are to be reported.
    runs = {file: inference.read(file) for file in [first, *others][:_MOST_RIVALS_READ]}
    digests = {file: inference.gold.task.kind.digest(run.values) for file, run in runs.items() if run}
    rivals = [
        file for file in others if first in digests and digests.get(file, digests[first]) != digests[first]
    ]
    remedies = [inference.remedy([_literal(file.member.path)]) for file in digests]
    if found := _differing_number(files, of_folders=False):
        remedies[:0] = [inference.remedy(_patterns(found[0], field)) for field in ("{fold}",) if not digests]
    if is_tied:
        paths_of = either(file.member.path for file in files if likelihood(file) == likelihood(first))
        message = f"The run could equally be {paths_of}. {_ONLY_SEEDS}"
        raise Refusal("duplicate-run", message, None, remedies)
    if rivals:
        message = (
            f"The run was taken from {first.member.path}, "
            f"and not {either(file.member.path for file in rivals)}."
        )
        doubt(inference.log.about(file=first.member.file), f"{message} {_ONLY_SEEDS}", remedies)
    for file in others:
        if file.member.refusal:
            inference.log.about(file=file.member.file).refuse(file.member.refusal)
        elif file not in rivals:
            inference.log.pass_over(file.member.file)
    return first
