"""The command's root, which turns every failure into a message and an exit status."""

from __future__ import annotations

import os
import signal
import sys
import threading
from typing import Any

import click

from scorer.base.problems import ScorerError, printable, suggestion
from scorer.cli import hosting, organizing, research, scoring
from scorer.version import VERSION


class _Root(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """`score` is the command when none is named."""
        if args and args[0] not in (*self.commands, "-h", "--help", "--version"):
            hint = "" if os.path.lexists(args[0]) else suggestion(args[0], self.commands)
            if hint and args[0].isalpha():
                raise click.UsageError(f"There is no command, file or folder {args[0]}.{hint}", ctx)
            args = ["score", *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        if threading.current_thread() is threading.main_thread():  # so that half-written outputs are removed
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(130)
        except (ScorerError, OSError) as error:
            message = str(error)
        except Exception as error:
            if os.environ.get("SCORER_DEBUG"):
                raise
            message = f"Internal error: {error!r}. Please report it; SCORER_DEBUG=1 shows where it happened."
        click.echo("error: " + "\n".join(map(printable, message.split("\n"))), err=True)
        sys.exit(2)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="score-submission", message="%(prog)s %(version)s")
def app() -> None:
    """Validate predictions for an NLP benchmark, and score them against its gold.

    \b
    Examples:
      score-submission demo                      score the example that is built in
      score-submission gold fetch benchich       build a benchmark's gold in ./gold
      score-submission preds/                    score preds/TASK/seed1.conll, ...
      score-submission out.txt --gold test.conll score one file against another
      score-submission leaderboard teams/ --out site/

    Exit status: 0 scored, 1 the submission has errors, 2 bad arguments or broken gold.
    """


for command in (*scoring.COMMANDS, *research.COMMANDS, *organizing.COMMANDS, *hosting.COMMANDS):
    app.add_command(command)
