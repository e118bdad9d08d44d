"""The command line: the only place that prints or exits. Commands import the rest when they run."""

import gc
import os
from typing import Any

from scorer import tuning


def main(**arguments: Any) -> None:
    # We use one BLAS thread anyway, and NumPy starts faster when it knows that.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    tuning.for_scoring()
    from scorer.cli.app import app

    try:
        app(**arguments)
    finally:
        gc.freeze()  # or leaving would look through all objects for garbage
