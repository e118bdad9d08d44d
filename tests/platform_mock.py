"""A stand-in for the platform, which runs a bundle's scoring program within the test's process."""

import json
import shutil
import tempfile
from pathlib import Path

from helpers import cli, tree, write

from scorer.organize.codabench import hosted


def unpacked(folder, gold, *options):
    done = cli("bundle", "--gold", gold, "--out", folder / "b.zip", *options)
    assert done.exit_code == 0, done.stderr
    shutil.unpack_archive(folder / "b.zip", folder / "bundle")
    return folder / "bundle"


def seen(bundle, files, reference="reference_data", **changed):
    """All that a participant can read: the exit status, both streams, and the output folder."""
    competition = json.loads((bundle / "scoring_program/competition.json").read_bytes()) | changed
    with tempfile.TemporaryDirectory() as name:
        app = Path(name)
        (app / "ref").symlink_to(bundle / reference)
        write(app / "res", files)
        return *hosted.run(app, app / "output", competition), tree(app / "output")


def scores_of(bundle, files, **options):
    status, _, problems, output = seen(bundle, files, **options)
    assert status == 0, problems
    return json.loads(output["scores.json"])
