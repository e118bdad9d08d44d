"""The entry point of a bundle's scoring program, which has neither click nor rich."""

import json
import sys
from pathlib import Path

from scorer.organize.codabench import hosted


def main() -> None:
    start, given, output = map(Path, sys.argv)
    competition = json.loads(start.with_name("competition.json").read_bytes())
    status, results, problems = hosted.run(given, output, competition)
    sys.stdout.buffer.write(results.encode())
    sys.stderr.buffer.write(problems.encode())
    sys.exit(status)
