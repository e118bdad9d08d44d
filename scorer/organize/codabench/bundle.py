"""`bundle`: a whole competition as one zip file. docs/codabench.md has the platform's contract."""

from __future__ import annotations

import json
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml

from scorer.base.output import new_file
from scorer.base.problems import Log, Refusal, ScorerError, listed
from scorer.organize import guard, packs
from scorer.organize.codabench import admission, hosted, pages, program
from scorer.organize.codabench.competition import RULES, Competition, Phase
from scorer.read.document import decode
from scorer.scoring.pipeline import require_labels
from scorer.suites import parts
from scorer.suites.folder import Suite

_COLUMN_WIDTH = 36  # the most characters that the platform allows in a column's key or title
_MANIFEST = "competition.yaml"


def _columns(suite: Suite) -> dict[str, tuple[str, str]]:
    """Return the leaderboard's columns, as key: ("group" or "task", name). The first decides the ranks."""
    groups = sorted(suite.config.groups, key=lambda name: -len(suite.config.groups[name]))
    columns: dict[str, tuple[str, str]] = {}
    for scope, name in [*(("group", name) for name in groups), *(("task", name) for name in suite.tasks)]:
        key = base = re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:_COLUMN_WIDTH]
        number = 1
        while not key or key in columns or (scope == "group" and key in suite.tasks):
            number += 1
            key = f"{base[: _COLUMN_WIDTH - 5]}_{number}"
        columns[key] = scope, name
    return columns


def _task(index: int, phase: Phase, title: str) -> dict[str, Any]:
    return {
        "index": index,
        "name": f"{title}: {phase.name}",
        "description": "All tasks of the suite.",
        "scoring_program": "scoring_program",
        "reference_data": f"{phase.prefix}reference_data",
    }


def _phase(index: int, phase: Phase) -> dict[str, Any]:
    """Return a phase's entry in the manifest.

    Times are strings in UTC, because the platform drops time zones, and the time of day of a YAML timestamp.
    """
    moments = {"start": phase.start, "end": phase.end}
    return {
        "index": index,
        "name": phase.name,
        "description": f"Upload your predictions for the {phase.split} set.",
        **{key: f"{moment:%Y-%m-%d %H:%M:%S}" for key, moment in moments.items() if moment},
        "tasks": [index],
        "max_submissions_per_day": 5,
        "max_submissions": 100,
        "execution_time_limit": 600,
        "hide_output": phase.hidden,
        "public_data": "public_data",
        "starting_kit": f"{phase.prefix}starting_kit",
    }


def _leaderboard(suite: Suite, competition: Competition) -> dict[str, Any]:
    """Return the leaderboard of all phases. It is never hidden: a hidden phase posts no scores to it."""
    columns = []
    for index, (key, (scope, name)) in enumerate(_columns(suite).items()):
        task = suite.tasks[suite.config.groups[name][0] if scope == "group" else name]
        sorting = "asc" if task.metric.lower_is_better else "desc"
        column = {"title": name[:_COLUMN_WIDTH], "key": key, "index": index, "sorting": sorting}
        columns.append(column | {"precision": 4, "hidden": False})
    rule = RULES[competition.rule][0]
    return {
        "title": "Results",
        "key": "results",
        "submission_rule": rule,
        "hidden": False,
        "columns": columns,
    }


def _manifest(suite: Suite, competition: Competition, title: str) -> dict[str, Any]:
    phases = competition.phases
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
        "registration_auto_approve": competition.auto_approve,
        "tasks": [_task(index, phase, title) for index, phase in enumerate(phases)],
        "phases": [_phase(index, phase) for index, phase in enumerate(phases)],
        "leaderboards": [_leaderboard(suite, competition)],
    }


def _terms(file: Path | None) -> str:
    try:
        return decode(file.read_bytes()) if file else pages.TERMS
    except Refusal as refusal:
        cause = "It is empty." if refusal.code == "empty-file" else refusal.message
        raise ScorerError(f"The platform would refuse the terms in {file}. {cause}") from None


def _dev_part(suite: Suite, log: Log) -> Suite:
    if not any(task.dev for task in suite.tasks.values()):
        raise ScorerError(
            "A development phase needs a dev part. Name each task's file as `dev` in suite.toml."
        )
    part = parts.of(suite, "dev").ready(Log())
    if absent := [name for name in suite.tasks if name not in part.tasks]:
        message = f"The development phase leaves out {listed(absent)}, for lack of a `dev` file."
        log.add("not-built", f"{message} Their columns, and those of their groups, stay empty in that phase.")
    return part


def _pack(suite: Suite, folder: Path, log: Log) -> tuple[packs.Files, Suite]:
    """Return the pack after checking that it reads back, since a faulty pack would fail every upload."""
    files = packs.blind(suite, log)
    packs.write(files | packs.code(suite), folder)
    packs.require_same_items(written := Suite.open(folder), suite)
    return files, written


def _under(folder: str, files: packs.Files) -> packs.Files:
    return {f"{folder}/{path}": file for path, file in files.items()}


def _phase_files(phase: Phase, part: Suite, reference: packs.Files, log: Log) -> packs.Files:
    settings = {
        "split": phase.split,
        "hidden": phase.hidden,
        "largest": admission.largest_predictions(part, log),
    }
    reference = reference | {hosted.PHASE: json.dumps(settings, indent=2) + "\n"}
    kit = packs.template(part)
    return _under(f"{phase.prefix}reference_data", reference) | _under(f"{phase.prefix}starting_kit", kit)


def _files(suite: Suite, competition: Competition, scratch: Path, log: Log) -> packs.Files:
    title = competition.title or suite.name
    terms = _terms(competition.terms)
    *earlier, test = competition.phases
    pack, written = _pack(suite, scratch / "pack", log)
    files = _under("public_data", pack)
    files |= _under(
        "scoring_program", program.files({"strict": competition.strict, "columns": _columns(suite)})
    )
    gold = {} if test.hidden else packs.reference(suite)
    files |= _phase_files(test, suite, gold | _under(hosted.PACK, pack), log)
    for phase in earlier:  # a development phase needs only the pack and the code of custom metrics
        files |= _phase_files(phase, _dev_part(written, log).with_code(), pack | packs.code(suite), log)
    if (code := packs.code(suite)) and not all(phase.hidden for phase in competition.phases):
        log.add("protocol", f"The bundle holds {listed(code)}, and the platform will run that code.")
    return {
        _MANIFEST: yaml.safe_dump(_manifest(suite, competition, title), sort_keys=False),
        "logo.png": pages.logo(),
        "Dockerfile": Path(__file__).with_name("Dockerfile"),
        "pages/terms.md": terms,
        "pages/overview.md": pages.overview(suite, title),
        "pages/evaluation.md": pages.evaluation(suite, competition),
        "pages/format.md": pages.submission(suite, admission.largest_predictions(suite, Log())),
        **files,
    }


def _is_bundle(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "scoring_program/competition.json" in archive.namelist()


def bundle(suite: Suite, competition: Competition, out: Path, allow_leaks: bool, log: Log) -> None:
    require_labels(suite)
    if out.exists() and not _is_bundle(out):
        raise ScorerError(f"{out} exists and would be overwritten. Choose another name.")
    suite = suite.ready(log)
    guard.check(suite, allow_leaks, log)
    suite = replace(suite, config=packs.config_of(suite, dict(suite.tasks)))
    with TemporaryDirectory() as scratch:
        files = _files(suite, competition, Path(scratch), log)
    with new_file(out) as staged, zipfile.ZipFile(staged, "w") as archive:
        for path, content in files.items():
            info = zipfile.ZipInfo(path)  # dated 1980, so that the same suite gives the same bytes
            info.compress_type = zipfile.ZIP_DEFLATED
            info.external_attr = 0o100644 << 16
            if isinstance(content, Path):
                with content.open("rb") as source, archive.open(info, "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)
            else:
                archive.writestr(info, content)
