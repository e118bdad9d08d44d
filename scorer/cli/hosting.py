"""The command that writes a competition."""

from __future__ import annotations

from dataclasses import fields
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import click

from scorer.base.problems import Log
from scorer.cli import display, flags
from scorer.cli.flags import PATH
from scorer.cli.organizing import source_of
from scorer.organize.codabench.competition import RULES, Competition, moment


def _moment(
    closing: bool, _context: click.Context, _option: click.Parameter, text: str | None
) -> datetime | None:
    try:
        return None if text is None else moment(text, closing)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


_opening = partial(_moment, False)
_closing = partial(_moment, True)


@click.command(short_help="Write a Codabench competition.")
@click.option("--out", type=PATH, required=True, metavar="FILE.zip", help="The bundle to write.")
@flags.options("gold", "suite", "allow_code")
@click.option("--title", help="[default: the suite's name]")
@click.option(
    "--docker-image",
    "--image",
    default="codalab/codalab-legacy:py312",
    show_default=True,
    metavar="NAME",
    help="Any image with Python 3.11 or newer and NumPy.",
)
@click.option("--start", callback=_opening, default="2024-01-01", metavar="WHEN", help="[default: open now]")
@click.option(
    "--dev-end",
    callback=_closing,
    metavar="WHEN",
    help="Until then, run a development phase on the dev files.",
)
@click.option("--end", callback=_closing, metavar="WHEN", help="The deadline. [default: never]")
@click.option(
    "--hide-results/--show-results",
    default=None,
    help="With hidden results, the test phase only validates uploads, and you score them afterwards. "
    "[default: hidden if --dev-end is given]",
)
@click.option(
    "--rule",
    type=click.Choice(list(RULES)),
    default="last",
    help="Which of a team's submissions the leaderboard shows. [default: last]",
)
@click.option("--auto-approve", is_flag=True, help="Let participants in without your approval.")
@click.option("--terms", type=PATH, metavar="FILE", help="Your terms of participation, in Markdown.")
@click.option("--strict", is_flag=True, help="Fail a submission that has too few runs.")
@flags.options("allow_leaks")
def bundle(out: Path, **given: Any) -> None:
    """Write a whole Codabench competition, to upload as it is. Keep it private: it may hold the gold.

    WHEN is a date, with an optional time and zone: 2027-03-01, '2027-03-01 AoE',
    '2027-03-01 17:00 Europe/Zagreb' or 2027-03-01T17:00+01:00. Without a time, the whole day is included.
    Without a zone it is UTC.

    \b
    Example:
      score-submission bundle --gold my-task/ --out competition.zip
    """
    from scorer.organize.codabench import bundle as codabench

    competition = Competition(**{field.name: given[field.name] for field in fields(Competition)})
    log = Log()
    codabench.bundle(source_of(given).one(), competition, out, given["allow_leaks"], log)
    display.problems(log.problems)
    is_hidden = competition.phases[-1].hidden
    holds = "It holds no test labels." if is_hidden else "It holds the gold: give it only to the platform."
    display.say(f"Wrote {out}. {holds}")
    for phase in competition.phases:
        display.say(f"{phase.name} phase: {phase.when}.")
    if is_hidden:
        display.say("The hidden phase only checks uploads. Download them, and rank them with `leaderboard`.")
    approval = "" if competition.auto_approve else ", and then approve each participant"
    display.say(f"The competition starts unpublished: publish it on the platform{approval}.")


COMMANDS = (bundle,)
