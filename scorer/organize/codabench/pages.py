"""The pages and the logo of a competition. Nothing in them reveals any item's label."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Mapping

from scorer.base.arrays import LABEL
from scorer.base.problems import counted, printable
from scorer.fields.spans import OFFSETS
from scorer.formats import brat
from scorer.kinds.base import Gold
from scorer.organize.codabench.competition import RULES, Competition
from scorer.organize.packs import has_runs_in_brat, placeholder_files
from scorer.read.layout import Layout
from scorer.report.blocks import Block
from scorer.report.markup import markdown, markdown_text
from scorer.scoring.results.about import POLICIES
from scorer.suites.folder import Suite

_HIDDEN = """\
The test phase is not scored on the platform, and its leaderboard has no scores. The organizers download the
uploads after its end, and publish the results. Its scoring log is hidden too: you see only whether an upload
finished or failed, so check it first, as the format page says."""
TERMS = """\
# Terms

By handing in predictions you agree that:

- your team's name, its scores and its report are shown on the public leaderboard;
- you do not label the test data by hand, or try to find out its labels;
- you use the data only as its own licence allows.
"""


def overview(suite: Suite, title: str) -> str:
    rows = []
    notes = []
    for name, task in suite.tasks.items():
        size = counted(len(suite.gold(name).test_set), task.kind.alignment.item)
        metric = task.metric.title + (" (lower is better)" if task.metric.lower_is_better else "")
        rows.append([name, task.kind.name, size, metric, str(task.runs)])
        if task.description or task.note:
            notes.append(f"{name}: {task.description} {task.note}".strip())
        if task.combine in POLICIES:
            notes.append(f"{name}: {POLICIES[task.combine]}")
        if task.max_runs:
            notes.append(f"{name}: At most {counted(task.max_runs, 'run')}.")
    groups = [
        f"The score of {name} is the mean of {', '.join(tasks)}."
        for name, tasks in suite.config.groups.items()
    ]
    how = "Train on your own machines, and upload your predictions for the test inputs in the public data."
    introduction = Block(title, notes=[*filter(None, [suite.config.description]), how])
    header = ["task", "kind", "test set", "official metric", "runs"]
    return markdown([introduction, Block("Tasks", header, "llrlr", rows, notes + groups)])


def _phases(suite: Suite, competition: Competition) -> str:
    phases = competition.phases
    parts = ["\n".join(f"- {phase.name}: {phase.when}." for phase in phases)]
    if competition.dev_end:
        tasks = markdown_text(", ".join(name for name, task in suite.tasks.items() if task.dev))
        parts.append(
            "In the development phase, upload predictions for the files in `dev/` of the public data "
            f"({tasks}). Those files have their labels, so the phase is for trying out your files and the "
            "platform. Its scores are on the leaderboard, and count for nothing."
        )
    if phases[-1].hidden:
        parts.append(_HIDDEN)
    return "\n\n".join([*parts, RULES[competition.rule][1]])


def evaluation(suite: Suite, competition: Competition) -> str:
    fewer = "fails" if competition.strict else "is ranked too, and its report marks it as provisional"
    return f"""\
# Evaluation

Unless the overview says otherwise, a run is the predictions of one random seed, and a task's score is the
mean of its runs' scores. A submission with fewer runs than the task asks for {fewer}.

A submission must cover every task and every item. It is checked against the public data alone. If it fails,
nothing is scored, and the scoring log (standard error) gives the file, the line and what to fix. If it
passes, but a metric is undefined for its predictions, it gets that metric's worst score.

The detailed results show each score with a 95% interval, which covers the choice of test items and of seeds.
Anyone can open them. Warnings about your files appear only in the scoring log.

## Phases

{_phases(suite, competition)}
"""


def _files_help(gold: Gold) -> str:
    """Return the paths of a task's runs, and how a run's file is laid out."""
    task = gold.task
    suffix = task.kind.alignment.suffix
    if has_runs_in_brat(gold):
        suffix = "/"
        layout = brat.HELP
    elif task.run_layout.written() in (Layout(), Layout(format="trec")):
        layout = task.kind.alignment.file_help
    else:
        layout = "laid out as below."
    paths = " to ".join(dict.fromkeys(f"`{task.name}/seed{seed}{suffix}`" for seed in (1, task.runs)))
    return f"{paths}: {layout}"


def _values_help(gold: Gold) -> str:
    if not has_runs_in_brat(gold) and not gold.task.run_layout.start:
        return markdown_text(gold.fields[LABEL].help)
    types = markdown_text(", ".join(gold.task.kind.known().types))
    return f"{OFFSETS} Types: {types}." if types else OFFSETS


def submission(suite: Suite, largest: Mapping[str, float]) -> str:
    parts = [
        "# Submission format",
        "Upload one zip file with a folder for each task and a file for each run, in UTF-8. "
        "The starting kit is such a submission, with placeholders: overwrite them with your predictions.",
        "The platform fails if the zip has `metadata`, `metadata.yaml` or `metadata/` at its top level. "
        "Hand in text files or Excel workbooks, and not Parquet.",
    ]
    for name in suite.tasks:
        gold = suite.gold(name)
        description = f"{_files_help(gold)} {_values_help(gold)}"
        if name in largest:
            description += f" A run fails if it has a number beyond ±{largest[name]:,.0f}."
        lines = max(placeholder_files(suite, gold)[0].values(), key=len).split("\n")[:4]
        example = "\n".join("    " + "\t".join(map(printable, line.split("\t"))) for line in lines)
        parts += [f"## {markdown_text(name)}", description, example]
    parts += [
        "## Checking before you upload",
        "With score-submission installed, and the public data unpacked as `pack`:",
        "    score-submission validate submission.zip --gold pack",
    ]
    if any(task.dev for task in suite.tasks.values()):
        parts.append("For predictions on the dev set, add `--split dev`.")
    return "\n\n".join(parts) + "\n"


def logo() -> bytes:
    """Return a PNG of three bars."""
    size = 128
    paper = b"\xdc\xeb\xf7"
    ink = b"\x1f\x6f\xb2"
    bars = [(range(20, 44), 64), (range(52, 76), 24), (range(84, 108), 46)]
    pixels = b"".join(
        b"\0"
        + b"".join(ink if any(x in xs and top <= y < 108 for xs, top in bars) else paper for x in range(size))
        for y in range(size)
    )
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(pixels),
        b"IEND",
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
