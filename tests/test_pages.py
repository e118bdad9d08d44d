"""The HTML pages, in headless Chromium."""

import shutil

import pytest
from helpers import DEMO, HOSTILE_NAMES, TEAMS, cli


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in [*HOSTILE_NAMES, "long" * 30]:
        shutil.copytree(TEAMS / "small", folder / "in" / name)
    shutil.copytree(TEAMS / "large", folder / "in/large")
    for command in (
        ["leaderboard", folder / "in", "--out", folder],
        [TEAMS / "large", "--html", folder / "plain.html"],
        [TEAMS / "large", "--html", folder / "details.html", "--details"],
        ["compare", TEAMS / "large", TEAMS / "small", "--html", folder / "compare.html", "--details"],
    ):
        assert cli(*command, "--gold", DEMO).exit_code == 0
    return folder


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


@pytest.mark.parametrize(("media", "width"), [("screen", 1200), ("screen", 360), ("print", 720)])
@pytest.mark.parametrize("name", ["index.html", "details.html", "compare.html", "teams/img-src-x.html"])
def test_a_page_is_self_contained_and_fits(page, site, name, media, width):
    events = []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.goto((site / name).as_uri())
    assert events == [(site / name).as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("img, script").count() == 0
    assert page.locator("svg .ci").first.bounding_box()["width"] > 10


def test_from_the_leaderboard_to_each_team_and_back(page, site):
    page.goto((site / "index.html").as_uri())
    assert page.locator("#ranking-1 .pairs tbody tr").first.locator(".win").count() == 6
    for name in HOSTILE_NAMES:
        page.get_by_role("link", name=name, exact=True).first.click()
        assert page.inner_text("h1") == f"{name} on demo"
        page.get_by_role("link", name="Leaderboard").click()


def test_a_report_has_its_plots_and_shows_gold_only_on_request(page, site):
    for name, revealing in [("plain.html", False), ("teams/large.html", False), ("details.html", True)]:
        page.goto((site / name).as_uri())
        titles = page.locator("h3").all_inner_texts()
        assert {"By label", "Confusion matrix", "Entity errors by kind", "Predicted against gold"} <= set(
            titles
        )
        assert page.locator("svg .seed").count() == 4 * 3
        assert any("with their gold" in title for title in titles) == revealing
        assert bool(page.locator("svg .point").count()) == revealing
