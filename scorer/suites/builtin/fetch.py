"""`gold fetch`: building a built-in suite, whole or not at all."""

from __future__ import annotations

import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path

from scorer.base.output import new_folder, write_text
from scorer.base.problems import ScorerError, listed, quoted
from scorer.kinds.base import Task
from scorer.suites import builtin, parts
from scorer.suites import config as configs
from scorer.suites.builtin import sources
from scorer.suites.builtin.recipe import Job, Recipe
from scorer.suites.folder import Suite

_DOWNLOADS = ".sources"  # the folder inside the gold folder that keeps the verified downloads


@dataclass(frozen=True)
class Request:
    name: str
    gold: Path
    splits: Collection[str] = ()  # the parts to build besides the test set
    local: Path | None = None  # a folder of the pinned files
    supplied: Mapping[str, Path] = field(default_factory=dict)  # the files given as --source NAME=FILE
    options: Mapping[str, str] = field(default_factory=dict)

    @property
    def target(self) -> Path:
        return self.gold if (self.gold / configs.FILE).exists() else self.gold / self.name


@dataclass(frozen=True)
class Fetched:
    suite: Suite
    remarks: list[str]


def _earlier(target: Path, name: str) -> Suite | None:
    """Return what an earlier fetch left in this folder."""
    if not (target / configs.FILE).exists():
        return None
    suite = Suite.open(target)
    if suite.name != name or suite.config.blind or not all(task.build for task in suite.tasks.values()):
        raise ScorerError(f"{target} holds another suite, which would be overwritten. Choose another --gold.")
    return suite


def _recipes(request: Request) -> list[Recipe]:
    """Return the recipes, with those of the test sets first."""
    name = request.name
    if name not in builtin.NAMES:
        raise ScorerError(f"There is no built-in suite {quoted(name)}. Choose from {listed(builtin.NAMES)}.")
    recipes: list[Recipe] = import_module(f"scorer.suites.builtin.{name}").RECIPES
    wanted = [recipe.supplied for recipe in recipes if recipe.supplied]
    if unknown := request.supplied.keys() - set(wanted):
        raise ScorerError(f"{name} takes no --source {quoted(min(unknown))}. It takes {listed(wanted, 20)}.")
    chosen = [r for r in recipes if r.split in ("test", *request.splits) or r.supplied in request.supplied]
    return sorted(chosen, key=lambda recipe: recipe.split != "test")


def _sources(recipe: Recipe, request: Request, watcher: sources.Watcher) -> list[Path]:
    if recipe.supplied in request.supplied:
        return [request.supplied[recipe.supplied]]
    if recipe.supplied:
        where = "" if request.gold == Path("gold") else f" --gold {shlex.quote(str(request.gold))}"
        command = f"score-submission gold fetch {request.name} --source {recipe.supplied}=FILE{where}"
        raise sources.Missing(f"{recipe.how_to_get} Then run: {command}")
    pins = [sources.pinned()[file] for file in recipe.pinned]
    if request.local:
        return [sources.take(pin, request.local) for pin in pins]
    return [sources.download(pin, request.gold / _DOWNLOADS, watcher) for pin in pins]


def _with_parts(task: Task, earlier: Suite | None) -> Task:
    """Return the task with the train and dev parts that were built before."""
    if earlier is None or task.name not in earlier.tasks:
        return task
    kept = [split for split in ("train", "dev") if parts.file_of(earlier, task.name, split)]
    return replace(task, **{split: getattr(earlier.tasks[task.name], split) for split in kept})


def fetch(request: Request, watcher: sources.Watcher) -> Fetched:
    """Build the suite. What came from a user's file stays as it is until that file is given again."""
    recipes = _recipes(request)
    is_ours = _earlier(request.target, request.name) is not None
    config = builtin.definition(request.name)
    remarks: list[str] = []
    with new_folder(request.target, ours=is_ours) as staged:
        # Read the earlier suite again: from here on, any change to its folder stops this build.
        earlier = _earlier(request.target, request.name)
        tasks = {name: _with_parts(task, earlier) for name, task in config.tasks.items()}
        for recipe in recipes:
            if earlier and _can_keep(recipe, request, earlier):
                if recipe.split == "test":
                    tasks |= {name: earlier.tasks[name] for name in recipe.tasks}
                continue
            try:
                files = _sources(recipe, request, watcher)
            except sources.Missing as missing:
                remarks.append(_not_built(recipe, missing))
                continue
            tasks |= _build(recipe, Job(staged, tasks, files, request.options, remarks, recipe.split))
        write_text(staged / configs.FILE, configs.dumps(replace(config, tasks=tasks)))
        _check_gold(staged, recipes)
    suite = Suite.open(request.target)
    return Fetched(suite, _parts_built(suite, request.splits) + remarks)


def _can_keep(recipe: Recipe, request: Request, earlier: Suite) -> bool:
    """Return whether an earlier fetch has built the recipe's files, and they need not be built again."""
    if recipe.supplied in request.supplied:
        return False
    only_adding = bool(request.supplied) and request.local is None  # then nothing is downloaded again
    if not recipe.supplied and not only_adding:
        return False
    return all(parts.file_of(earlier, task, recipe.split) for task in recipe.tasks)


def _not_built(recipe: Recipe, missing: sources.Missing) -> str:
    """Return the remark for a recipe whose source is missing. Raise if that is a pinned test set."""
    if recipe.split == "test" and not recipe.supplied:
        raise missing
    part = "" if recipe.split == "test" else f"the {recipe.split} part of "
    return f"Not built: {part}{', '.join(recipe.tasks)}. {missing}"


def _build(recipe: Recipe, job: Job) -> dict[str, Task]:
    """Write the recipe's files, and return its tasks with the keys that the build adds."""
    found = recipe.build(job)
    tasks = {}
    for name in recipe.tasks:
        keys = found.get(name, {}) if job.split == "test" else {job.split: job.file(name)}
        tasks[name] = job.tasks[name].having(**keys)
    return tasks


def _check_gold(folder: Path, recipes: list[Recipe]) -> None:
    """Read every part that is built, which raises if one is broken."""
    for split in {recipe.split for recipe in recipes}:
        part = parts.of(Suite.open(folder), split)
        for name in part.built:
            part.gold(name)


def _parts_built(suite: Suite, splits: Collection[str]) -> list[str]:
    having = {split: [name for name in suite.tasks if parts.file_of(suite, name, split)] for split in splits}
    return [f"With a {split} part: {', '.join(names)}." for split, names in having.items() if names]
