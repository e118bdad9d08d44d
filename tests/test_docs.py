"""The manual's commands are run, and what it shows of their output is compared."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest
from helpers import DEMO, ROOT, TEAMS, write

from scorer.base import toml_keys
from scorer.base.problems import CODES
from scorer.cli.app import app
from scorer.kinds import KINDS, WITH_ANY_LABELS
from scorer.read.layout import Layout
from scorer.scoring.leaderboard.roster import Profile
from scorer.suites import config
from scorer.version import VERSION

PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
GUIDES = ["README.md", "docs/participants.md", "docs/researchers.md", "docs/organizers.md"]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path / "gold/demo")
    shutil.copytree(TEAMS, tmp_path / "examples/teams")
    shutil.copy(ROOT / "examples/simulate_sweep.py", tmp_path / "examples")
    write(tmp_path, {"Makefile": "demo:\n\t@score-submission demo\n"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)  # whichever checkout is installed
    for name in ("MAKEFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)


def shell(command):
    return subprocess.run(
        ["sh", "-ec", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def test_the_commands_work_word_for_word_in_one_clone(clone):
    assert all(blocks(name, "console") for name in GUIDES)
    for language, code in [block for name in PAGES for block in blocks(name, "sh", "console")]:
        if language == "sh":
            done = shell(code)
            assert done.returncode == 0, done.stdout
        else:
            commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", code, re.MULTILINE)
            assert "".join(f"$ {command}\n{shell(command).stdout}" for command in commands) == code


def test_the_python_examples_run(clone, capsys):
    exec("".join(code for _, code in blocks("docs/python.md", "python")), {})
    printed = capsys.readouterr().out
    assert "\nlarge\n" in printed
    assert "\nprovisional\nTrue\ngold  in memory: 3 items, 2 classes\n" in printed
    exec("".join(code for _, code in blocks("README.md", "python")), {})
    assert "{'macro_f1': 0.733" in capsys.readouterr().out


def test_the_training_loop_prints_what_its_comment_says(capsys):
    ((_, code),) = blocks("docs/researchers.md", "python")
    exec(code, {})
    assert code.endswith(f"# {capsys.readouterr().out}")


def test_the_example_suite_is_valid():
    ((_, toml),) = blocks("docs/suites.md", "toml")
    assert config.parse(toml, "suite.toml").groups == {"overall": ("names", "similarity")}


def test_the_organizers_guide_has_a_suite_of_each_kind():
    assert set(re.findall(r'^kind = "(\w+)"', page("docs/organizers.md"), re.MULTILINE)) == set(KINDS)


def defined(name):
    """The names in the first column of a page's tables."""
    cells = re.findall(r"^\| (.*?) \|", page(name), re.MULTILINE)
    return [word for cell in cells for word in re.findall(r"`([\w-]+)", cell)]


def test_every_code_is_listed_in_order():
    assert defined("docs/problems.md") == [code for group in CODES.values() for code in group]


def test_every_key_is_defined_once():
    assert sorted(defined("docs/suites.md")) == sorted([*config.task_keys(), *toml_keys.rules(Layout)])
    assert [key for key in toml_keys.rules(Profile) if f"{key} = " not in page("docs/organizers.md")] == []


def test_every_metric_and_its_options_are_defined_once():
    metrics = [
        metric
        for kind in (*KINDS.values(), *WITH_ANY_LABELS.values())
        for metric in kind().metrics().values()
    ]
    names = [*{metric.family for metric in metrics}, *{name for metric in metrics for name in metric.takes}]
    assert [name for name in names if defined("docs/scores.md").count(name) != names.count(name)] == []


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


@pytest.mark.parametrize(("name", "command"), [pytest.param(*pair, id=pair[0]) for pair in commands(app)])
def test_every_command_and_option_is_documented(name, command):
    assert f"`{name}" in page("docs/commands.md")
    words = set(re.findall(r"--[\w-]+", "".join(map(page, PAGES))))
    options = [option.opts[0] for option in command.params if isinstance(option, click.Option)]
    assert [option for option in options if option not in words] == []


def test_signatures_name_this_release():
    assert set(re.findall(r"\bv:([\d.]+)\|", "".join(map(page, PAGES)))) == {VERSION}


def anchor_of(heading):
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(path)):
        target = path.parent / file if file else path
        headings = re.findall(r"^#+ (.*)", page(target), re.MULTILINE) if anchor else []
        if not target.exists() or (anchor and anchor not in map(anchor_of, headings)):
            broken.append((file, anchor))
    assert broken == []
