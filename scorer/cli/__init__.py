"""The command line: the only place that prints or exits. Commands import the rest when they run."""

import gc
import os
from typing import Any


def main(**arguments: Any) -> None:
    # We use one BLAS thread anyway, and NumPy starts faster when it knows that.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports and long lists make many objects, and almost no cycles
    from scorer.cli.app import app

    app(**arguments)
