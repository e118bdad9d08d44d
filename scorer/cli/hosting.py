"""The command that writes a competition."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from scorer.cli import display, flags
from scorer.cli.flags import PATH, source_of
from scorer.problems import Log

_DATE = click.DateTime(["%Y-%m-%d", "%Y-%m-%d %H:%M"])


@click.command(short_help="Write a Codabench competition.")
@click.option("--out", type=PATH, required=True, metavar="FILE.zip", help="The bundle to write.")
@flags.gold
@flags.suite
@flags.allow_code
@click.option("--title", help="[default: the suite's name]")
@click.option(
    "--docker-image",
    "--image",
    default="codalab/codalab-legacy:py312",
    show_default=True,
    metavar="NAME",
    help="Any image with Python 3.11 or newer and NumPy.",
)
@click.option(
    "--start", type=_DATE, default="2024-01-01", metavar="DATE", help="YYYY-MM-DD. [default: open now]"
)
@click.option("--end", type=_DATE, metavar="DATE", help="YYYY-MM-DD, or 'YYYY-MM-DD HH:MM'. [default: never]")
@click.option("--terms", type=PATH, metavar="FILE", help="Your terms of participation, in Markdown.")
@click.option("--strict", is_flag=True, help="Fail a submission that has too few runs.")
def bundle(out: Path, start: datetime, end: datetime | None, **given: Any) -> None:
    """Write a whole Codabench competition, to upload as it is. It holds the gold: keep it private.

    \b
    Example:
      score-submission bundle --gold my-task/ --out competition.zip
    """
    from scorer.organizer.codabench import bundle as codabench

    competition = codabench.Competition(
        given["title"], given["docker_image"], start, end, given["terms"], given["strict"]
    )
    codabench.bundle(source_of(given).one(), competition, out, log := Log())
    display.problems(log.problems)
    display.say(f"Wrote {out}. It holds the gold: give it only to the platform.")


COMMANDS = (bundle,)
