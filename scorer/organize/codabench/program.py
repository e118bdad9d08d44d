"""The files of the scoring program: our code, and the pure Python libraries that it needs beside NumPy."""

from __future__ import annotations

import json
from importlib import metadata, util
from pathlib import Path
from typing import Any

from scorer.organize.packs import Files

_LIBRARIES = {
    "conllu": "conllu",
    "et_xmlfile": "et_xmlfile",
    "jinja2": "Jinja2",
    "markupsafe": "MarkupSafe",
    "openpyxl": "openpyxl",
    "threadpoolctl": "threadpoolctl",
}
_NOT_NEEDED = ("demo_gold", "demo_teams")
_COMMAND = "command: python3 $program/score.py $input $output\n"
_START = '''\
"""Starts the scorer that is in this folder."""

import sys

if sys.version_info < (3, 11):
    sys.exit("The scorer needs Python 3.11 or newer. Organizers: choose another Docker image.")

from scorer.cli.hosted import main

main()
'''


def _sources(name: str, root: Path) -> Files:
    paths = (path for path in sorted(root.rglob("*")) if path.suffix in (".py", ".html", ".css", ".toml"))
    return {f"{name}/{path.relative_to(root).as_posix()}": path for path in paths}


def files(competition: dict[str, Any]) -> Files:
    package = _sources("scorer", Path(__file__).parents[2])
    sources = {path: file for path, file in package.items() if path.split("/")[1] not in _NOT_NEEDED}
    for module, distribution in _LIBRARIES.items():
        origin = Path(str(getattr(util.find_spec(module), "origin", "")))
        sources |= _sources(module, origin.parent) if origin.name == "__init__.py" else {origin.name: origin}
        licences = [file for file in metadata.files(distribution) or () if "licen" in file.name.lower()]
        sources |= {f"licences/{distribution}-{file.name}": file.read_binary() for file in licences}
    return sources | {
        "score.py": _START,
        "competition.json": json.dumps(competition, indent=2) + "\n",
        "metadata.yaml": _COMMAND,
        "metadata": _COMMAND,  # for the older CodaLab
    }
