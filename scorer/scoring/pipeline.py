"""Validating or scoring a whole submission."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args

from scorer.base.options import Options
from scorer.base.problems import Log, Problem, Remedy, ScorerError, Status, folded, has_errors, listed, quoted
from scorer.kinds.base import Task
from scorer.kinds.keys import COMBINATIONS
from scorer.read.member import RunFile
from scorer.runs import archives, files, finding, subset
from scorer.runs.checking import CheckedTask, check_task
from scorer.runs.files import Submission
from scorer.runs.pattern import example_of
from scorer.runs.reading import RunReader
from scorer.scoring import reading, slicing, sweep
from scorer.scoring import tasks as task_scoring
from scorer.scoring.results.about import About, Evidence
from scorer.scoring.results.scores import GroupResult, Result, RunCheck, TaskCheck, TaskResult, Validation
from scorer.stats.inference import Estimate, mean
from scorer.stats.resample import one_thread
from scorer.suites.folder import Suite
from scorer.suites.source import only_task, tasks_in
from scorer.version import VERSION


def signature(suite: Suite, options: Options) -> str:
    switches = "".join(f"|{name}" for name in ("lenient", "strict", "subset") if getattr(options, name))
    resampling = f"resamples:{options.resamples}|seed:{options.random_seed}"
    split = "" if suite.split == "test" else f"|split:{suite.split}"
    return f"v:{VERSION}|gold:{suite.fingerprint}{split}|{resampling}{switches}"


def worst(statuses: Iterable[Status]) -> Status:
    return max(statuses, key=get_args(Status).index)


def _shared_fields(
    submission: Submission,
    suite: Suite,
    options: Options,
    log: Log,
    tasks: Mapping[str, TaskCheck | TaskResult],
) -> dict[str, Any]:
    """Return the fields that a validation and a result share."""
    log.problems.extend(note for note in suite.notes if note.task in tasks)
    fails_strict = options.strict and any(task.status == "provisional" for task in tasks.values())
    return {
        "submission": submission.name,
        "suite": suite.name,
        "signature": signature(suite, options),
        "ok": not has_errors(log.problems) and not fails_strict,
        "has_a_suite": not suite.is_single_file,
        "problems": folded(log.problems),
        "not_submitted": tuple(task for task in suite.tasks if task not in tasks and not options.tasks),
    }


def check(submission: Submission, suite: Suite, options: Options, log: Log) -> Iterator[CheckedTask]:
    """Yield the submitted tasks, in the suite's order. `log` gets the problems that belong to no task."""
    if submission.refusal:
        log.about(file=submission.name).refuse(submission.refusal)
        return
    wanted = tasks_in(suite, options.tasks) or suite.tasks
    only = only_task(suite, options.tasks)
    path_log = Log()
    patterns = options.pattern or finding.template_patterns(submission, suite, only)
    if patterns:
        by_task = finding.by_patterns(submission, suite, only, patterns, path_log)
    else:
        by_task = finding.by_names(submission, suite, only, path_log)
    log.problems.extend(_problems_of(None, path_log))
    any_found = False
    for gold in [suite.gold(task) for task in suite.tasks if task in by_task and task in wanted]:
        name = gold.task.name
        reader = RunReader(submission, suite, gold, options.lenient)
        task_log = Log(_problems_of(name, path_log), name)
        if checked := _check_files(reader, by_task[name], bool(patterns), options, task_log):
            any_found = True
            yield checked
    if not any_found:
        _report_nothing_found(submission, suite, only, options, log)


def _problems_of(task: str | None, log: Log) -> list[Problem]:
    return [problem for problem in log.problems if problem.task == task]


def _check_files(
    reader: RunReader, candidates: list[RunFile], has_patterns: bool, options: Options, log: Log
) -> CheckedTask | None:
    """Check the files that were found for one task. Return None if none of them holds a run to score."""
    team = reader.submission.name
    split = reader.suite.split
    run_files = list(filter(reader.is_meant, candidates))
    of_the_split = [file for file in run_files if file.path_fields.split in (None, split)]
    if options.subset and of_the_split:
        reader = subset.reader_of(reader, of_the_split[0], log)
    if any(file.path_fields.setting for file in run_files):
        return sweep.check_best_setting(reader, run_files, options, log)
    if not of_the_split:
        return None
    checked = check_task(reader, of_the_split, has_patterns, log)
    if checked.needs_a_policy and (options.for_leaderboard or options.hosted):
        _refuse_to_average(checked, team, options, log)
    return checked


def _refuse_to_average(checked: CheckedTask, team: str, options: Options, log: Log) -> None:
    task = checked.gold.task.name
    runs = listed((run.name for run in checked.runs), 3)
    if options.hosted:
        message = f"Found the runs {runs}, and only seeds of one system are averaged."
        log.add("too-many-runs", f"{message} Hand in one run, or name them seed1, seed2 and so on.")
        return
    message = (
        f"The team {quoted(team)} has the runs {runs}, which may be different systems, "
        f"and {task} has no key `combine` to say which of them counts."
    )
    raise ScorerError(message, [{"combine": choice} for choice in COMBINATIONS], task)


def _report_nothing_found(
    submission: Submission, suite: Suite, only: str | None, options: Options, log: Log
) -> None:
    task = only or next(iter(suite.tasks))
    remedies: list[Remedy] = []
    if nested := [member.path for member in submission.members if archives.is_packed(member.path)]:
        cause = f"An archive inside it, {listed(nested, 3)}, was not opened. Hand in its files."
    elif options.pattern:
        example = example_of(
            options.pattern[0], submission.name, task, suite.tasks[task].kind.alignment.suffix
        )
        cause = f"No path fits the pattern as a whole. A path that fits would be {example}."
    else:
        cause = (
            f"Put the task in each file's path, as in {task}/seed1{suite.tasks[task].kind.alignment.suffix}."
        )
        remedies = [] if only else [{"task": name} for name in suite.built]
    message = f"Found no predictions for {listed(tasks_in(suite, options.tasks) or suite.tasks, 20)}. {cause}"
    log.add("no-predictions", message, remedies=remedies)


def validate(submission: Submission, suite: Suite, options: Options) -> Validation:
    log = Log()
    tasks = {}
    for checked in check(submission, suite, options, log):
        runs = tuple(RunCheck(run.seed, run.files) for run in checked.runs)
        tasks[checked.gold.task.name] = TaskCheck(checked.status, checked.gold.task.runs, runs)
        log.problems.extend([*checked.problems, *checked.gold_doubts])
    files.warn_of_reserved_names(submission, log)
    return Validation(tasks=tasks, **_shared_fields(submission, suite, options, log, tasks))


def require_labels(suite: Suite) -> None:
    if suite.config.blind:
        raise ScorerError(
            f"{suite.root} is a blind pack: it has no labels, so nothing can be scored against it. "
            "Check your files with `score-submission validate`."
        )


def require_code(tasks: Iterable[Task]) -> None:
    for task in tasks:
        for metric in task.metrics.values():
            if not metric.is_ready:
                message = f"The metric {metric.name} of {task.name} is Python code from the suite's folder."
                raise ScorerError(f"{message} It runs only if you allow that.", [{"allow_code": ...}])


def score(submission: Submission, suite: Suite, options: Options) -> Result:
    require_labels(suite)
    log = Log()
    tasks = {}
    with one_thread():
        for checked in check(submission, suite, options, log):
            name = checked.gold.task.name
            tasks[name] = score_task(checked, suite, options, log)
    if options.slice_by and not any(task.evidence.is_sliced for task in tasks.values()):
        reasons = [problem.message for problem in log.problems if problem.reason == "not sliced"]
        if reasons:
            raise ScorerError("\n".join(reasons))
    return result_of(submission, suite, options, log, tasks)


def score_task(checked: CheckedTask, suite: Suite, options: Options, log: Log) -> TaskResult:
    task = checked.gold.task
    require_code([task])
    slicer = slicing.by(options.slice_by, suite, checked.gold, log) if options.slice_by else None
    by_label = options.by_label or suite.is_single_file
    result = task_scoring.score(checked, replace(options, by_label=by_label), slicer)
    if suite.is_single_file:
        known = suite.gold(task.name).task.kind.known()
        of_gold = reading.describe_gold(checked.gold, known, suite.in_memory is not None)
        of_runs = reading.describe_runs(checked.runs, checked.gold)
        result = replace(result, reading=(of_gold, of_runs))
    log.problems.extend(checked.problems)
    if not options.hosted:
        _, gold_problems = suite.inspect(task.name)
        log.problems.extend([*gold_problems, *checked.gold_doubts])
    for note in filter(None, (result.about.policy, task.note)):
        log.about(task.name).add("protocol", note)
    return result


def result_of(
    submission: Submission, suite: Suite, options: Options, log: Log, tasks: Mapping[str, TaskResult]
) -> Result:
    groups = {}
    for name, members in suite.config.groups.items():
        scored = [tasks[task] for task in members if task in tasks]
        # If only some tasks were asked for, an incomplete group is left out.
        is_shown = len(scored) == len(members) if options.tasks else bool(scored)
        if is_shown:
            groups[name] = _group(members, scored)
    return Result(tasks=tasks, groups=groups, **_shared_fields(submission, suite, options, log, tasks))


def _group(members: tuple[str, ...], tasks: list[TaskResult]) -> GroupResult:
    """Return the group's result. If tasks score each run separately, so does the group, for shared runs."""
    by_run = [{system.run: system for system in task.systems} for task in tasks]
    with_systems = [systems for systems in by_run if systems]
    group_systems = []
    for run in next(iter(with_systems), {}):
        if all(run in systems for systems in with_systems):
            parts = [systems.get(run, task) for systems, task in zip(by_run, tasks, strict=True)]
            group_systems.append(replace(_group_mean(members, parts), run=run))
    return replace(_group_mean(members, tasks), systems=tuple(group_systems))


def _group_mean(members: tuple[str, ...], tasks: list[TaskResult]) -> GroupResult:
    statuses: list[Status] = [task.status for task in tasks]
    if len(tasks) < len(members):
        statuses.append("incomplete")
    about = About.group(members, [task.about for task in tasks])
    group = GroupResult(status=worst(statuses), tasks=members, about=about)
    scores = [task.score for task in tasks if task.score is not None]
    if len(scores) < len(members):
        return group
    evidence = _mean_evidence([task.evidence for task in tasks])
    ci = evidence.estimate.interval(about.bounds) if evidence.estimate else None
    return replace(group, score=mean(scores), ci=ci, evidence=evidence)


def _mean_evidence(parts: list[Evidence]) -> Evidence:
    estimates = [estimate for part in parts if (estimate := part.with_seeds or part.estimate)]
    if len(estimates) < len(parts):
        return Evidence()
    return Evidence.of(Estimate.mean_of(estimates), for_leaderboard=parts[0].with_seeds is not None)
