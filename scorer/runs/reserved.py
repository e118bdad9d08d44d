"""The names that Codabench keeps for itself at the root of an upload."""

from scorer.base.problems import Log, quoted
from scorer.runs.files import Submission

NAMES = ("metadata", "metadata.yaml")


def warn(submission: Submission, log: Log) -> None:
    at_the_root = {member.path.partition("/")[0] for member in submission.members}
    for name in sorted(at_the_root.intersection(NAMES)):
        message = f'Codabench fails an upload with {quoted(name)} at its root, as a "bad or empty zip file".'
        log.about(file=name).add("reserved-name", f"{message} Rename it, or leave it out.")
