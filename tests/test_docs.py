"""The manual's commands are run, and what it shows of their output is compared."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import DEMO, ROOT, TEAMS, cli, write

from scorer.kinds import KINDS
from scorer.problems import CODES
from scorer.suites import config

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(DEMO, tmp_path / "gold/demo")
    shutil.copytree(TEAMS, tmp_path / "examples/teams")
    write(tmp_path, {"Makefile": "demo:\n\t@score-submission demo\n"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for name in ("MAKEFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)


def shell(command):
    return subprocess.run(
        ["sh", "-ec", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    )


def test_the_guides_work_word_for_word_in_one_clone(clone):
    guides = ["README.md", "docs/participants.md", "docs/organizers.md"]
    assert all(blocks(name, "console") for name in guides)
    for language, code in [block for name in guides for block in blocks(name, "sh", "console")]:
        if language == "sh":
            done = shell(code)
            assert done.returncode == 0, done.stdout
        else:
            commands = re.findall(r"^\$ (.*)", code, re.MULTILINE)
            assert "".join(f"$ {command}\n{shell(command).stdout}" for command in commands) == code


def test_the_python_examples_run(clone, capsys):
    exec("".join(code for _, code in blocks("docs/python.md", "python")), {})
    assert capsys.readouterr().out.endswith("large\nofficial\nTrue\n")


def test_the_example_suite_is_valid():
    ((_, toml),) = blocks("docs/suites.md", "toml")
    assert config.parse(toml, "suite.toml").groups == {"overall": ("names", "similarity")}


def test_every_code_key_metric_and_option_is_documented():
    codes = re.findall(r"^\| `([\w-]+)` \|", page("docs/problems.md"), re.MULTILINE)
    assert codes == [code for group in CODES.values() for code in group]
    assert [key for key in config.TASK_KEYS if f"`{key}`" not in page("docs/suites.md")] == []
    assert [
        m for kind in KINDS.values() for m in kind().catalogue() if f"`{m}`" not in page("docs/scores.md")
    ] == []
    manual = "".join(map(page, PAGES))
    for command in ("score", "leaderboard", "bundle", "gold fetch"):
        options = re.findall(r"^  (--[\w-]+)", cli(*command.split(), "--help").stdout, re.MULTILINE)
        assert options
        assert [option for option in options if option not in manual] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    broken = []
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(path)):
        target = path.parent / file if file else path
        headings = re.findall(r"^#+ (.*)", page(target), re.MULTILINE) if anchor else []
        if not target.exists() or (anchor and anchor not in [h.lower().replace(" ", "-") for h in headings]):
            broken.append((file, anchor))
    assert broken == []
