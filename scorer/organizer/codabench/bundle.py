"""`bundle`: a whole competition as one zip file. docs/codabench.md has the platform's contract."""

from __future__ import annotations

import re
import shutil
import zipfile
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import yaml

from scorer.errors import ScorerError
from scorer.organizer import packs
from scorer.organizer.codabench import pages, program
from scorer.output import new_file
from scorer.problems import Log
from scorer.scoring.pipeline import require_labels
from scorer.suites.folder import Suite

_COLUMN_WIDTH = 36  # of a key and of a title
_MANIFEST = "competition.yaml"


@dataclass(frozen=True)
class Competition:
    title: str | None
    docker_image: str
    start: datetime
    end: datetime | None
    terms: Path | None
    strict: bool


def _columns(suite: Suite) -> dict[str, tuple[str, str]]:
    """By key, whether it is a group or a task, and its name. The platform ranks by the first."""
    groups = sorted(suite.config.groups, key=lambda name: -len(suite.config.groups[name]))
    columns: dict[str, tuple[str, str]] = {}
    for what, name in [*(("group", name) for name in groups), *(("task", name) for name in suite.tasks)]:
        key = base = re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:_COLUMN_WIDTH]
        number = 1
        while not key or key in columns or (what == "group" and key in suite.tasks):
            number += 1
            key = f"{base[: _COLUMN_WIDTH - 5]}_{number}"
        columns[key] = what, name
    return columns


def _manifest(suite: Suite, competition: Competition, title: str) -> dict[str, Any]:
    columns = []
    for index, (key, (what, name)) in enumerate(_columns(suite).items()):
        task = suite.tasks[suite.config.groups[name][0] if what == "group" else name]
        sorting = "asc" if task.metric.lower_is_better else "desc"
        columns.append(
            {"title": name[:_COLUMN_WIDTH], "key": key, "index": index, "sorting": sorting, "precision": 4}
        )
    dates = {"start": competition.start, "end": competition.end}
    phase = {
        "name": "Evaluation",
        "description": "Upload your predictions for the test set.",
        **{key: f"{date:%Y-%m-%d %H:%M:%S}" for key, date in dates.items() if date},
        "tasks": [0],
        "max_submissions_per_day": 5,
        "max_submissions": 100,
        "execution_time_limit": 600,
        "public_data": "public_data",
        "starting_kit": "starting_kit",
    }
    task_entry = {"index": 0, "name": title, "description": "All tasks of the suite."}
    return {
        "version": 2,
        "title": title,
        "description": suite.config.description or title,
        "image": "logo.png",
        "terms": "pages/terms.md",
        "pages": [
            {"title": page.title(), "file": f"pages/{page}.md"}
            for page in ("overview", "evaluation", "format")
        ],
        "docker_image": competition.docker_image,
        "enable_detailed_results": True,
        "tasks": [task_entry | {"scoring_program": "scoring_program", "reference_data": "reference_data"}],
        "phases": [phase],
        "leaderboards": [{"title": "Results", "key": "results", "columns": columns}],
    }


def _files(suite: Suite, competition: Competition, log: Log) -> packs.Files:
    title = competition.title or suite.name
    if competition.terms and not competition.terms.read_bytes().strip():
        raise ScorerError(f"{competition.terms} is empty, and the platform refuses empty terms.")
    folders = {
        "scoring_program": program.files({"strict": competition.strict, "columns": _columns(suite)}),
        "reference_data": packs.reference(suite),
        "public_data": packs.blind(suite, log),
        "starting_kit": packs.template(suite),
    }
    files: packs.Files = {
        _MANIFEST: yaml.safe_dump(_manifest(suite, competition, title), sort_keys=False),
        "logo.png": pages.logo(),
        "Dockerfile": Path(__file__).with_name("Dockerfile"),
        "pages/terms.md": competition.terms or pages.TERMS,
        "pages/overview.md": pages.overview(suite, title),
        "pages/evaluation.md": pages.evaluation(competition.strict),
        "pages/format.md": pages.submission(suite),
    }
    return files | {
        f"{folder}/{path}": file for folder, found in folders.items() for path, file in found.items()
    }


def _is_bundle(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "scoring_program/competition.json" in archive.namelist()


def bundle(suite: Suite, competition: Competition, out: Path, log: Log) -> None:
    require_labels(suite)
    if out.exists() and not _is_bundle(out):
        raise ScorerError(f"{out} exists and would be overwritten. Choose another name.")
    if competition.end and competition.end <= competition.start:
        raise ScorerError("The competition must end after it starts.")
    suite = suite.ready(log)
    files = _files(replace(suite, config=packs.config_of(suite, dict(suite.tasks))), competition, log)
    with new_file(out) as staged, zipfile.ZipFile(staged, "w") as archive:
        for path, content in files.items():
            info = zipfile.ZipInfo(path)  # dated 1980, so that the same suite gives the same bytes
            info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
            if isinstance(content, Path):
                with content.open("rb") as source, archive.open(info, "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)
            else:
                archive.writestr(info, content)
