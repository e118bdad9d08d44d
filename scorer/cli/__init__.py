"""The command line: the only place that prints or exits. Commands import the rest when they run."""

import gc
import os
import sys
from io import TextIOWrapper
from typing import Any


def main(**arguments: Any) -> None:
    # Starting BLAS's threads takes longer than they save on matrices of this size.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Reading a file makes millions of objects and no cycles, so looking for cycles is wasted time.
    gc.set_threshold(200_000)
    # Redirected output would otherwise be in a legacy code page on Windows.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")

    from scorer.cli.app import app

    try:
        app(**arguments)
    finally:
        gc.freeze()  # so that Python does not go through all objects once more when it exits
