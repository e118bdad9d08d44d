import os

import pytest
from helpers import ROOT, cli
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ.pop("SCORER_GOLD", None)
os.environ["SCORER_DEBUG"] = "1"  # an internal error must fail a test, not become exit status 2


def need(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def data():
    """The real gold and submissions, which are no part of the project."""
    folder = ROOT.parent / "shared" / "data"
    need(folder.is_dir(), "../shared/data")
    return folder


@pytest.fixture(scope="session")
def real_gold(data, tmp_path_factory):
    gold = tmp_path_factory.mktemp("gold")
    for suite in ("benchich", "pelle"):
        assert cli("gold", "fetch", suite, "--from", data / "sources", "--gold", gold).exit_code == 0
    return gold


@pytest.fixture(scope="session")
def browser():
    from shutil import which

    from playwright.sync_api import sync_playwright

    chromium = which("chromium") or which("chromium-browser") or which("google-chrome")
    need(chromium, "Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
