"""The HTML pages, in headless Chromium."""

import shutil
import subprocess

import pytest
import simulated
from conftest import need
from helpers import DEMO, HOSTILE_NAMES, TEAMS, as_json, cli, labelled, suite, table, write
from simulated import LONG_NAME

PAGES = ["index.html", "teams/large.html", "details.html", "compare.html"]
A4 = 680  # pixels between the margins


def run(*commands, gold):
    for command in commands:
        assert (
            cli(
                *command, "--gold", gold, *([] if "--resamples" in command else ["--resamples", 200])
            ).exit_code
            == 0
        )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Of 120 items, `large` gets 6 and 8 wrong in its two runs, and so on."""
    folder = tmp_path_factory.mktemp("site")
    teams, gold = folder / "in", simulated.gold(folder / "gold")
    wrong = {"large": (6, 8), "base": (40, 42), LONG_NAME: (43, 44), "long" * 30: (50, 51), "wild": (60, 61)}
    wrong |= {name: (70 + 2 * n, 71 + 2 * n) for n, name in enumerate(HOSTILE_NAMES)} | {"hasty": (90,)}
    for name, counts in wrong.items():
        simulated.team(teams / name, *counts)
    write(
        teams / "wild/size", {f"run{n}.tsv": table((i, 290 + n + i % 7) for i in range(120)) for n in (1, 2)}
    )
    write(teams, {"damaged.zip": "x", "<u>late.rar": "x"})
    run(
        ["leaderboard", teams, "--out", folder],
        ["leaderboard", teams, "--out", folder / "untested", "--resamples", 0, "--strict"],
        [teams / "base", "--html", folder / "details.html", "--details"],
        ["compare", teams / "large", teams / "base", "--html", folder / "compare.html", "--details"],
        gold=gold,
    )
    return folder


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test if the page asks for anything else or reports an error."""
    contexts, events = [], []

    def opened(path, width=1200, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.is_navigation_request() or events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert events == []


def names(page):
    return page.locator(".overview tbody tr:visible a").all_inner_texts()


def cells(rows):
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))")


def section(page, title):
    return page.locator("section", has=page.locator("h2", has_text=title))


def beyond(page, selector, width):
    return page.locator(selector).evaluate_all(
        "(all, width) => all.filter(e => e.getBoundingClientRect().right > width + 1).map(e => e.innerText)",
        width,
    )


def printed(page, path):
    """The lines of each sheet."""
    need(shutil.which("pdftotext"), "pdftotext")
    page.pdf(path=path, format="A4")
    text = subprocess.run(
        ["pdftotext", "-layout", path, "-"], capture_output=True, check=True
    ).stdout.decode()
    return [
        [" ".join(line.split()) for line in sheet.split("\n") if line.strip()]
        for sheet in text.split("\f")[:-1]
    ]


# All pages


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_users_text_stays_text(visit, site, name):
    page = visit(site / name, 375)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    findings = (
        ".leads li, .overview td:nth-child(2), .standing td, .summary td, .plot td, .duel i, .example dd"
    )
    assert beyond(page, findings, 375) == []
    assert page.locator("svg .ci").first.bounding_box()["width"] > 5
    assert page.locator("img, u, dd b, .name i").count() == 0
    assert page.locator("script").count() == (name == "index.html")


@pytest.mark.parametrize("name", PAGES)
def test_a_page_follows_dark_mode_but_prints_light(visit, site, name):
    page = visit(site / name, color_scheme="dark")

    def brightness():
        colours = page.evaluate("(s = getComputedStyle(document.body), [s.backgroundColor, s.color])")
        return [int(colour[4:].split(",")[1]) for colour in colours]

    paper, ink = brightness()
    assert paper < 50 < 200 < ink
    page.emulate_media(media="print")
    paper, ink = brightness()
    assert ink < 50 < 200 < paper


@pytest.mark.parametrize("name", PAGES)
def test_print_loses_no_column_and_leaves_no_heading_behind(visit, site, name, tmp_path):
    page = visit(site / name, A4)
    page.emulate_media(media="print")
    assert beyond(page, "th, td, .duel i", A4) == []
    headings = {" ".join(text.split()) for text in page.locator("h2, h3, h4, .heading").all_inner_texts()}
    assert [sheet[-1] for sheet in printed(page, tmp_path / "p.pdf") if sheet[-1] in headings] == []


@pytest.mark.parametrize("tasks", [13, 25])
def test_a_wide_table_prints_whole_with_its_header_on_each_sheet(visit, tmp_path, tasks):
    keys = {f"task{n:02}": {"kind": "regression", "gold": "g.tsv", "metric": "r2"} for n in range(tasks)}
    gold = suite(tmp_path, {"g.tsv": table(enumerate([1, 2, 3]), "id\tlabel")}, **keys)
    for n in range(40):
        write(tmp_path / f"in/team{n:02}", {f"{task}.json": f"[1, 2, {4 + n / 10}]" for task in keys})
    run(["leaderboard", tmp_path / "in", "--out", tmp_path / "out", "--resamples", 0], gold=gold)
    page = visit(tmp_path / "out/index.html", A4)
    page.emulate_media(media="print")
    assert beyond(page, ".overview :is(th, td)", A4) == []
    last = next(text for text in map(" ".join, printed(page, tmp_path / "p.pdf")) if "#40" in text)
    assert (last.count("#40"), f"task{tasks - 1}" in last) == (tasks, True)


def test_dev_scores_say_so_on_every_page(visit, tmp_path):
    gold = labelled(tmp_path, "abab", dev="t.tsv")
    teams = write(tmp_path / "in", {"a/t.txt": "a\nb\na\na\n", "b/t.txt": "a\nb\nb\na\n"})
    run(
        ["leaderboard", teams, "--out", tmp_path / "out", "--split", "dev"],
        ["compare", teams / "a", teams / "b", "--html", tmp_path / "out/c.html", "--split", "dev"],
        gold=gold,
    )
    for name in ("index.html", "teams/a.html", "c.html"):
        page = visit(tmp_path / "out" / name)
        assert page.title() == page.inner_text("h1")
        assert page.title().endswith("(dev set)")
        assert page.inner_text(".banner") == "These are scores on the dev set, not on the test set."
    assert all(
        "(dev set)" in (tmp_path / f"out/leaderboard.{end}").read_text("utf-8") for end in ("md", "tex")
    )


# The index


def test_the_index_opens_with_who_leads_and_works_without_a_script(visit, site):
    page = visit(site / "index.html", java_script_enabled=False)
    assert page.locator(".leads a").all_inner_texts() == ["both", "moods", "rude", "size"]
    both, _, rude, _ = page.locator(".leads p").all_inner_texts()
    # topic: 113 of 120. names: the best run has 234 of 240 entities. moods: 174 hits, 9 errors.
    assert both.startswith("large leads with 0.958, and the lead is real")
    assert rude.startswith(
        "large (run 1) leads with 0.950, and the lead is real"
    )  # whatever its own run 2 has
    assert rude.endswith("base (run 1) is next, with 0.667.")
    assert cells(page.locator("#team\\.large")) == [
        ["large", "0.958 #1", "0.942 ± 0.012 #1", "0.975 #1", "0.975 #1", "–", "0.117 ± 0.024 #1"]
    ]
    assert page.locator(".find:visible, button").count() == 0
    links = [link.get_attribute("href") for link in page.locator("header a").all()]
    assert links == [f"leaderboard.{end}" for end in ("csv", "json", "tex", "md")]
    assert all((site / link).is_file() for link in links)


def test_statuses_groups_directions_and_policies_are_explained(visit, site):
    text = visit(site / "index.html").inner_text("#teams")
    for words in [
        "mean of accuracy and entity micro F1",
        "MAE, lower is better",
        "provisional has too few runs",
        "invalid has an error",
        "names: The score is the best run's, picked on the test set",
        "moods: The score is the primary run's",
        "rude: Each run is a system of its own",
    ]:
        assert words in text


def test_sorting_and_finding(visit, site):
    page = visit(site / "index.html")
    page.get_by_role("button", name="Sort by size").press("Enter")
    assert (names(page)[0], names(page)[10]) == ("large", "wild")
    assert page.locator("[aria-sort=ascending] span").all_inner_texts() == ["size"]
    page.get_by_role("button", name="Sort by size").click()
    assert (names(page)[0], names(page)[10], names(page)[-1]) == ("wild", "large", "<u>late.rar")
    page.get_by_role("button", name="Sort by team").click()
    assert names(page).index("base") < names(page).index("damaged") < names(page).index("large")
    for typed, team in [("БЕОГРАДУ", LONG_NAME), ("<img", "<img src=x>"), ("[red]*", "[red]*x*")]:
        page.get_by_label("Find a team").fill(typed)
        assert names(page) == [team, f"{team}, run 1", f"{team}, run 2"]
    assert page.inner_text("output") == "3 of 34"


def test_a_weak_team_does_not_flatten_a_plot_and_published_scores_come_best_first(visit, site):
    size = visit(site / "index.html").locator("#task\\.size")
    dots = [dot.bounding_box()["x"] for dot in size.locator("svg:not(.published) .mean").all()]
    assert len(dots) == 10
    assert max(dots) - min(dots) > size.locator("svg").first.bounding_box()["width"] / 2
    assert "off the scale →" in size.locator("tr", has_text="wild").inner_text()
    published = [" ".join(filter(None, row)) for row in cells(size.locator("tbody.published tr"))]
    assert published == ["Published scores", "newer 0.200", "<i>old 0.500", "older 0.900"]


def test_who_beats_whom_by_touch_and_by_key(visit, site):
    pairs = visit(site / "index.html", 375, has_touch=True).locator("#task\\.moods .pairs")
    pairs.locator("summary").first.tap()
    first, third = pairs.locator("details").nth(0), pairs.locator("details").nth(2)
    assert (first.locator(".win").count(), third.locator(".loss").count()) == (10, 1)
    assert LONG_NAME in third.inner_text()
    assert beyond(pairs, "span, i", 375) == []
    third.locator("i").first.tap()
    assert "Loses to large (p <0.001)." in third.inner_text()
    assert "Beats" not in first.inner_text()
    first.locator("summary").press("Enter")
    assert "Beats base (p <0.001)" in first.inner_text()


def test_every_entry_is_on_the_index(visit, site):
    page = visit(site / "index.html")
    assert page.inner_text("#not-graded li").startswith("<u>late.rar\nOnly .zip")
    assert page.inner_text("#errors li").startswith("damaged\n")


def test_no_test_is_claimed_without_resamples_and_strict_says_why(visit, site):
    index, hasty = (
        visit(site / "untested" / name).inner_text("main") for name in ("index.html", "teams/hasty.html")
    )
    exported = [(site / f"untested/leaderboard.{end}").read_text("utf-8") for end in ("md", "tex")]
    for text in (index, hasty, *exported):
        assert [word for word in ("significant", "Holm", "95", "beats") if f" {word}" in text] == []
    assert "The lead was not tested." in index
    for text in (index, hasty, exported[0]):
        assert "nly official scores are" in text
        assert "Found 1 run of the 2 that an official score needs." in text


def test_tracks_are_ranked_and_sorted_apart(visit, tmp_path):
    right = {"a": 9, "b": 8, "c": 7, "d": 6, "chance": 5, "gone": 4}
    teams = write(
        tmp_path / "in",
        {f"{name}/t.txt": table(enumerate("a" * n + "b" * (10 - n))) for name, n in right.items()},
    )
    roster = 'a.track="open"\nc.track="open"\nb.track="closed"\nd.track="closed"\n'
    roster += "chance.baseline=true\ngone.withdrawn=true"
    write(tmp_path, {"teams.toml": roster})
    gold = labelled(tmp_path, "a" * 10, labels=["a", "b"])
    run(["leaderboard", teams, "--out", tmp_path / "out", "--teams", tmp_path / "teams.toml"], gold=gold)
    page = visit(tmp_path / "out/index.html")
    assert page.locator(".leads b").all_inner_texts() == ["b", "a"]
    page.get_by_role("button", name="Sort by t", exact=True).click()
    assert names(page) == ["d", "b", "c", "a", "chance"]
    page.get_by_label("Find a team").fill("open")
    assert cells(page.locator(".overview tbody tr:visible")) == [
        ["Track open"],
        ["c", "0.700 #2"],
        ["a", "0.900 #1"],
    ]
    assert "Left out after withdrawing: 1 team." in page.inner_text("#teams")
    assert "gone" not in page.inner_text("main")


def test_headers_and_the_track_stay_in_view_and_a_filter_shows_in_print(visit, tmp_path):
    teams = write(tmp_path / "in", {f"team{n:02}.json": f"[1, 2, {3 + n / 100}]" for n in range(1, 23)})
    roster = [f'team{n:02}.track = "open"' for n in range(1, 23)]
    write(tmp_path, {"teams.toml": "\n".join([*roster, 'team07.affiliation = "Łódź"'])})
    gold = labelled(tmp_path, [1, 2, 3], metric="mae")
    run(["leaderboard", teams, "--out", tmp_path / "out", "--teams", tmp_path / "teams.toml"], gold=gold)
    page = visit(tmp_path / "out/index.html", 375)
    page.locator(".frame").evaluate("frame => { frame.scrollIntoView(); frame.scrollTop = 1000 }")
    frame, header, track, first = (
        page.locator(selector).first.bounding_box()
        for selector in (".frame", "thead th", ".heading th", "#team\\.team01")
    )
    assert first["y"] < frame["y"] <= header["y"] < track["y"] <= header["y"] + header["height"]
    page.get_by_label("Find a team").fill("lodz")
    assert names(page) == ["team07"]
    assert "Filtered by “lodz”: 1 of 22 rows are shown." in printed(page, tmp_path / "p.pdf")[0]


def test_the_benchich_table_prints_with_every_column_and_keeps_its_names_on_a_phone(
    visit, data, real_gold, tmp_path
):
    options = ["table", data / "submissions/benchich", "--gold", real_gold, "--resamples", 0, "--digits", 4]
    cli(*options, "--html", tmp_path / "t.html")
    page = visit(tmp_path / "t.html", 375)
    assert page.locator(".on-phone").first.is_visible()
    page.locator(".paper").first.evaluate("table => table.scrollLeft = 2000")
    assert page.locator(".paper td").first.bounding_box()["x"] >= 0
    on_paper = " ".join(line for sheet in printed(page, tmp_path / "t.pdf") for line in sheet)
    result = as_json(*options)
    assert len(result["tasks"]) == 10
    for name, rows in (result["tasks"] | result["groups"]).items():
        assert all(f"{row['score']:.4f}" in on_paper for row in rows if row["score"] is not None), name


def test_an_index_of_a_thousand_teams_stays_small(visit, tmp_path):
    teams = write(tmp_path / "in", {f"team-{n}.json": f"[1, 2, {3 + n / 100}]" for n in range(1, 1001)})
    gold = labelled(tmp_path, [1, 2, 3], metric="mae")
    run(["leaderboard", teams, "--out", tmp_path / "out", "--resamples", 0, "--jobs", 1], gold=gold)
    page = visit(tmp_path / "out/teams/team-987.html")
    page.get_by_role("link", name="987 of 1000").click()
    assert 0 < page.locator("tr:target").bounding_box()["y"] < 780
    assert page.evaluate("document.documentElement.scrollHeight") < 2000
    assert page.locator("*").count() < 10_000
    page.get_by_label("Find a team").fill("team-1000")
    assert names(page) == ["team-1000"]


# A team's page


def test_from_the_index_to_each_team_and_back_to_its_row(visit, site):
    page = visit(site / "index.html")
    for name in [*HOSTILE_NAMES, LONG_NAME, "damaged"]:
        page.locator(".overview a").get_by_text(name, exact=True).click()
        assert page.inner_text("h1") == f"{name} on simulated"
        page.click("nav a")
        assert page.inner_text("tr:target a") == name


def test_a_team_has_its_rank_and_range_in_each_table(visit, site):
    page = visit(site / "teams/large.html")
    assert [[row[0].split()[0], *row[1:3]] for row in cells(page.locator(".standing tbody tr"))] == [
        *([name, "1 of 11", "1"] for name in ("both", "topic", "names", "moods")),
        ["rude", "1 of 21", "1"],
        ["rude", "2 of 21", "2"],
        ["size", "1 of 11", "1"],
    ]
    page.get_by_role("link", name="2 of 21").click()
    assert page.inner_text("tr:target a") == "large, run 2"


def test_labels_by_points_lost_and_what_the_matrix_leaves_out(visit, site):
    topic = section(visit(site / "details.html"), "topic")
    topic.get_by_text("15 more").click()
    by_label = cells(topic.locator("div:has(> h3:text('By label')) tbody tr"))
    costs = [float(row[5]) for row in by_label]
    assert (len(by_label), by_label[0][0], costs) == (30, "topic-00", sorted(costs, reverse=True))
    assert "shows the 25 commonest labels and leaves out the other 5" in topic.inner_text()
    assert "counts are means over 2 seeds" in topic.inner_text()
    confusions = cells(topic.locator("div:has(> h3:text('Commonest confusions')) tbody tr"))
    assert confusions[0][:3] == ["topic-00", "topic-01", "2"]


# Reports


def test_examples_have_their_entities_marked(visit, site):
    page = visit(site / "details.html")
    for summary in page.get_by_text("Some errors of").all():
        summary.click()
    assert section(page, "names").locator(".example").first.locator("dd").all_inner_texts() == [
        "sentence 1 per, wrong type",
        "Ana per voli <b>Split",
        "Ana loc voli <b>Split",
    ]
    assert "silly" in section(page, "rude").locator(".example").first.inner_text()
    assert section(page, "size").locator("strong").first.inner_text() == "too high"
    assert all(section(page, task).locator(".example").count() for task in ("topic", "moods"))


def test_a_report_has_its_plots_and_shows_gold_only_on_request(visit, tmp_path):
    run(
        ["leaderboard", TEAMS, "--out", tmp_path, "--details"],
        [TEAMS / "large", "--html", tmp_path / "plain.html"],
        [TEAMS / "large", "--html", tmp_path / "details.html", "--details"],
        gold=DEMO,
    )
    for name, revealing in [("plain.html", False), ("teams/large.html", False), ("details.html", True)]:
        page = visit(tmp_path / name)
        titles = page.locator("h3").all_inner_texts()
        assert {"By label", "Confusion matrix", "Entities by outcome", "Predicted against gold"} <= set(
            titles
        )
        assert page.locator("svg .seed").count() == 4 * 3
        assert bool(page.locator(".example").count()) == bool(page.locator("svg .point").count()) == revealing


def test_a_comparison_has_both_scores_the_direction_and_a_zero_line(visit, site):
    page = visit(site / "compare.html")
    size = section(page, "MAE")
    assert size.locator("h2").inner_text() == "MAE lower is better"
    assert cells(size.locator("tbody tr"))[0][:4] == ["size", "0.117", "0.683", "-0.567"]
    assert size.locator(".sides span").all_inner_texts() == ["← large is better", "base is better →"]
    assert size.locator("svg .mean").bounding_box()["x"] < size.locator(".zero").bounding_box()["x"]
    assert page.locator(".zero").count() == 6


def test_a_narrow_terminal_breaks_no_word_of_a_heading():
    printed = cli(TEAMS / "large", "--gold", DEMO, "--task", "demo-entailment", env={"COLUMNS": "60"}).stdout
    assert "precision" in printed.split()


def test_routine_warnings_of_two_submissions_stay_apart(tmp_path):
    gold = labelled(tmp_path, [1, 2, 3, 4], metric="mae", range=[0, 5])
    for name, last in (("bert", 6), ("xlmr", 7)):
        write(tmp_path / name, {"t.tsv": table(enumerate([1, 2, 3, last]))})
    printed = cli("errors", tmp_path / "bert", tmp_path / "xlmr", "--gold", gold).stderr
    assert "bert: Found 6" in printed
    assert "xlmr: Found 7" in printed
