"""The commands that build, check and hand out a suite."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scorer.base.options import Given
from scorer.base.problems import Log, counted
from scorer.cli import display, flags
from scorer.cli.flags import PATH

if TYPE_CHECKING:
    from scorer.suites.folder import Suite
    from scorer.suites.source import GoldSource

_SPLIT = click.Choice(["train", "dev", "test"])


def source_of(given: Given) -> GoldSource:
    from scorer.suites.source import GoldSource

    return GoldSource.of(given)


def _print_tasks(suite: Suite, remarks: list[str], form: str) -> None:
    """Print the tasks of a new suite. Their problems are left for `gold check` to report."""
    from dataclasses import replace

    from scorer.organize import check
    from scorer.report.inventory_blocks import of_inventory

    inventory = replace(check.inventory([suite], Log()), problems=())
    display.result(inventory, of_inventory(inventory), form)
    for remark in remarks:
        display.say(remark, sys.stdout if form == "table" else sys.stderr)


@click.group(short_help="Build, draft, check, export, renumber or blind a suite's gold.")
def gold() -> None:
    """Build, draft, check, export, renumber or blind a suite's gold."""


def _parse_sources(
    _context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, Path]:
    if not all(pair.partition("=")[2] for pair in pairs):
        raise click.BadParameter("Write it as NAME=FILE, such as hatebr=HateBR.csv.")
    return {name: Path(file).expanduser() for name, _, file in (pair.partition("=") for pair in pairs)}


@gold.command(short_help="Build the gold of benchich or pelle.")
@click.argument("name", metavar="SUITE")
@click.option(
    "--gold", type=PATH, help="The folder to build the suite in. [default: $SCORER_GOLD, or ./gold]"
)
@click.option(
    "--from", "local", type=PATH, metavar="DIR", help="Take the source files from here: no download."
)
@click.option(
    "--source",
    multiple=True,
    metavar="NAME=FILE",
    callback=_parse_sources,
    help="A file of your own: hatebr, tcu, or a part of COPA such as copa-hr-dev.",
)
@click.option("--split", "splits", multiple=True, type=_SPLIT, help="Also build this split. May be repeated.")
@click.option(
    "--tcu-label", default="tipo_processo", show_default=True, metavar="COLUMN", help="TCU's label."
)
@click.option("--tcu-text", default="sumario", show_default=True, metavar="COLUMN", help="TCU's text.")
@flags.options("format")
def fetch(
    name: str, splits: tuple[str, ...], local: Path | None, source: dict[str, Path], **given: Any
) -> None:
    """Build the gold of a built-in SUITE, benchich or pelle, from its authors' files.

    \b
    Examples:
      score-submission gold fetch benchich --split train --split dev
      score-submission gold fetch pelle --source hatebr=HateBR.csv
    """
    from scorer.suites.builtin import fetch as fetching
    from scorer.suites.builtin.sources import Watcher

    request = fetching.Request(name, source_of(given).path, splits, local, source, given)
    with display.progress() as update:
        watcher = Watcher(
            lambda file, *sizes: update(f"Fetching {file}", *sizes),
            lambda text: display.say(text, sys.stderr),
        )
        fetched = fetching.fetch(request, watcher)
    _print_tasks(fetched.suite, [f"Built in {fetched.suite.root}.", *fetched.remarks], given["form"])


@gold.command(short_help="Draft suite.toml from gold files.")
@click.argument("folder", metavar="DIR", type=PATH)
@flags.options("kind", "gold_column", "keys", "format")
def init(folder: Path, form: str, **given: Any) -> None:
    """Draft DIR/suite.toml, with a task for each gold file in DIR.

    \b
    Example:
      score-submission gold init my-task/
    """
    from scorer.organize import init as drafting

    suite, remarks = drafting.init(folder, source_of(given).keys)
    check = f"score-submission gold check --gold {shlex.quote(str(folder))}"
    _print_tasks(suite, [*remarks, f"Wrote {folder / 'suite.toml'}. Read it, and then run: {check}"], form)


@gold.command(short_help="List the tasks, and what is wrong with them.")
@flags.options("gold", "suite", "allow_code", "format")
def check(**given: Any) -> None:
    """List each task with its size and fingerprint, and find what would spoil a competition.

    The exit status is 2 if the gold is broken.

    \b
    Example:
      score-submission gold check --gold my-task/
    """
    from scorer.cli.shell import advised
    from scorer.organize import check as checking
    from scorer.report.inventory_blocks import of_inventory

    inventory = advised(lambda tried: checking.check(source_of(tried)), given | {"by_an_organizer": True})
    display.result(inventory, of_inventory(inventory), given["form"])
    sys.exit(0 if inventory.ok else 2)


@gold.command(short_help="Write the data as trainers load it.")
@flags.options("out", "gold", "suite")
@click.option("--task", metavar="NAME", help="Only this task.")
@click.option(
    "--split", "splits", multiple=True, type=_SPLIT, help="A part to write. [default: all that exist]"
)
@click.option(
    "--as", "form", type=click.Choice(["json", "conll", "tsv"]), default="json", help="[default: json]"
)
def export(out: Path, task: str | None, splits: tuple[str, ...], form: str, **given: Any) -> None:
    """Write DIR/TASK/train.json and so on, with labels.txt, for transformers' scripts and datasets.

    The train part is shuffled, the same way each time. From a blind pack, the test part has placeholders
    for labels. In a folder of suites, all are written unless --suite or --task picks one.

    \b
    Example:
      score-submission gold export --task setimes-sr --out data/
    """
    from scorer.organize import export as exporting

    source = source_of(given)
    log = Log()
    files = exporting.files(exporting.suites_of(source, task), task, splits, form, log)
    exporting.write(files, out)
    display.problems(log.problems)
    display.say(f"Wrote {counted(len(files), 'file')} to {out}.")


@gold.command(short_help="Write the participants' pack, without labels.")
@flags.options("out", "gold", "suite", "allow_code", "allow_leaks")
def blind(out: Path, **given: Any) -> None:
    """Write the suite with its test inputs and no label, for participants to predict on and validate with.

    It stops with exit status 2 if anything in the pack would give test labels away.

    \b
    Example:
      score-submission gold blind --gold my-task/ --out pack/
    """
    from scorer.organize import guard, packs

    suite = source_of(given).one().ready(log := Log())
    guard.check(suite, given["allow_leaks"], log)
    packs.write(packs.blind(suite, log), out)
    display.problems(log.problems)
    display.say(f"Wrote the blind pack of {counted(len(suite.tasks), 'task')} to {out}.")


@gold.command(short_help="Write the suite with shuffled rows and new ids.")
@flags.options("out", "gold", "suite")
def renumber(out: Path, **given: Any) -> None:
    """Copy the suite with its test items shuffled and numbered from 1, and write a table of the old ids.

    \b
    Example:
      score-submission gold renumber --gold my-task/ --out my-task-2/
    """
    from scorer.organize import packs
    from scorer.organize import renumber as renumbering

    suite = source_of(given).one().ready(log := Log())
    packs.write(renumbering.renumbered(suite, log), out)
    display.problems(log.problems)
    display.say(f"Wrote {counted(len(suite.tasks), 'task')} to {out}. Use it as the gold from now on.")
    display.say(f"{out / renumbering.TABLE} has the old and the new ids: keep it private.")


@click.command(short_help="Write a valid submission of placeholders.")
@flags.options("out", "gold", "suite", "allow_code", "allow_leaks")
def template(out: Path, **given: Any) -> None:
    """Write a complete submission of random placeholders, to overwrite with predictions.

    \b
    Example:
      score-submission template --gold pack/ --out preds/
    """
    from scorer.organize import guard, packs

    suite = source_of(given).one().ready(log := Log())
    guard.check(suite, given["allow_leaks"], log)
    files = packs.template(suite)
    packs.write(files, out)
    display.problems(log.problems)
    display.say(f"Wrote {counted(len(files), 'file')} of placeholders to {out}.")


COMMANDS = (gold, template)
