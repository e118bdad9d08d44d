"""`gold fetch`: building a built-in suite, whole or not at all."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from scorer.errors import ScorerError
from scorer.output import new_folder, write_text
from scorer.problems import listed, quoted
from scorer.suites import builtin
from scorer.suites import config as configs
from scorer.suites.builtin import sources
from scorer.suites.builtin.recipe import Job, Recipe
from scorer.suites.folder import Suite


@dataclass(frozen=True)
class Fetched:
    suite: Suite
    remarks: list[str]


def _earlier(target: Path, name: str) -> Suite | None:
    """What an earlier fetch left in this folder."""
    if not (target / configs.FILE).exists():
        return None
    suite = Suite.open(target)
    if suite.name != name or suite.config.blind or not all(task.build for task in suite.tasks.values()):
        raise ScorerError(f"{target} holds another suite, which would be overwritten. Choose another --gold.")
    return suite


def fetch(
    name: str,
    gold: Path,
    local: Path | None,
    supplied: Mapping[str, Path],
    options: Mapping[str, str],
    progress: sources.Progress,
) -> Fetched:
    """Tasks from a user's file stay as they were built until that file is given again."""
    if name not in builtin.NAMES:
        raise ScorerError(f"There is no built-in suite {quoted(name)}. Choose from {listed(builtin.NAMES)}.")
    recipes: list[Recipe] = import_module(f"scorer.suites.builtin.{name}").RECIPES
    wanted = [recipe.supplied for recipe in recipes if recipe.supplied]
    for key in supplied.keys() - set(wanted):
        raise ScorerError(
            f"{name} takes no --source {quoted(key)}." + (f" It takes {listed(wanted)}." if wanted else "")
        )
    target = gold if (gold / configs.FILE).exists() else gold / name
    config, earlier, pins = builtin.definition(name), _earlier(target, name), sources.pinned()
    tasks, remarks = dict(config.tasks), list[str]()
    with new_folder(target, ours=earlier is not None) as staged, TemporaryDirectory() as downloads:
        for recipe in recipes:
            built = earlier is not None and set(recipe.tasks) <= set(earlier.built)
            only_adding = bool(supplied) and local is None  # then nothing is downloaded again
            if recipe.supplied in supplied:
                files = [supplied[recipe.supplied]]
            elif earlier and built and (recipe.supplied or only_adding):
                tasks |= {task: earlier.tasks[task] for task in recipe.tasks}
                continue
            elif recipe.supplied:
                how = Suite(target, config).how_to_build(recipe.tasks[0]).partition("Run: ")[2]
                remarks.append(f"Not built: {', '.join(recipe.tasks)}. {recipe.how_to_get} Then run: {how}")
                continue
            elif local:
                files = [sources.take(pins[file], local) for file in recipe.pinned]
            else:
                files = [sources.download(pins[file], Path(downloads), progress) for file in recipe.pinned]
            for task, found in recipe.build(Job(staged, tasks, files, options, remarks)).items():
                tasks[task] = tasks[task].having(**found)
        write_text(staged / configs.FILE, configs.dumps(replace(config, tasks=tasks)))
        new = Suite.open(staged)
        for task in new.built:
            new.gold(task)
    return Fetched(Suite.open(target), remarks)
