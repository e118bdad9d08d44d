"""The built-in suites. NAME.toml defines one, and NAME.py builds its gold from the authors' files."""

from pathlib import Path

from scorer.suites import config

NAMES = ("benchich", "pelle")


def definition(name: str) -> config.Config:
    file = Path(__file__).with_name(f"{name}.toml")
    return config.parse(file.read_text(encoding="utf-8"), file.name)
