"""`table`, its curves, `errors`, `--since`, and results in a notebook. All predictions here are simulated."""

import csv
import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import DEMO, HOSTILE_NAMES, TEAMS, as_json, cli, labelled, suite, table, write

import scorer
from scorer.report import curves

TRUTH = list("ab" * 50)
STEPS = "{system}/{task}/seed{run}/checkpoint-{step}/p.tsv"


def run(wrong, truth=TRUTH):
    """With these items wrong."""
    return table((n, "ab".replace(label, "") if n in wrong else label) for n, label in enumerate(truth))


@pytest.fixture
def gold(tmp_path):
    keys = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy"}
    extra = (
        '[tasks.y.references]\nold = 0.5\n[tasks.x.references]\nold = 0.75\n[groups.both]\ntasks = ["x", "y"]'
    )
    tasks = {"x": keys | {"heading": ["Set", "X"]}, "y": keys | {"heading": ["Set", "Y"]}}
    return suite(tmp_path, {"t.tsv": table(enumerate(TRUTH), "id\tlabel")}, extra=extra, **tasks)


@pytest.fixture
def systems(tmp_path):
    wrong = {
        "good": [range(10), range(12)],
        "near": [range(3, 15), range(3, 17)],
        "poor": [range(40), range(44)],
    }
    files = {
        f"{name}/{task}/seed{seed}.tsv": run(own)
        for name, runs in wrong.items()
        for seed, own in enumerate(runs)
        for task in "xy"
    }
    return write(tmp_path / "systems", files)


def test_the_table_in_latex(gold, systems, tmp_path):
    roster = write(tmp_path, {"r.toml": '[poor]\nname = "Small & old"\n[good]'}) / "r.toml"
    lines = cli("table", systems, "--gold", gold, "--format", "latex", "--percent", "--teams", roster).stdout
    assert lines[lines.index(r"\toprule") : lines.index(r"\bottomrule")].splitlines()[1:] == [
        r"\multicolumn{1}{c}{} & \multicolumn{2}{c}{Set} & \multicolumn{1}{c}{} \\",
        r"\cmidrule(lr){2-3}",
        r"system & X & Y & mean \\",
        r"\midrule",
        r"Small \& old & 58.0 $\pm$ 2.8 & 58.0 $\pm$ 2.8 & 58.0 \\",
        r"good & \textbf{89.0 $\pm$ 1.4} & \textbf{89.0 $\pm$ 1.4} & \textbf{89.0} \\",
        r"near & \underline{87.0 $\pm$ 1.4} & \underline{87.0 $\pm$ 1.4} & \underline{87.0} \\",
        r"\midrule",
        r"Published scores &  &  &  \\",
        r"old & 75 & 50 & 62 \\",
    ]


def test_the_table_in_the_other_formats(gold, systems):
    options = ["table", systems, "--gold", gold, "--digits", "4"]
    assert "| good | **0.8900 ± 0.0141** |" in cli(*options, "--format", "markdown").stdout
    assert re.search(r"near +0.8700 ± 0.0141~", cli(*options).stdout)
    assert "Published" not in cli(*options, "--no-published").stdout
    assert as_json(*options) == json.loads(json.dumps(scorer.table(systems, gold).to_dict()))
    assert "task,x,1,1,2,good,good,,,False,,,0.89," in cli(*options, "--format", "csv").stdout
    assert cli(*options[:-1], "-1").exit_code == 2


def test_a_wide_table_is_cut_for_the_terminal_and_no_figure_is():
    printed = cli("table", TEAMS, "--gold", DEMO, "--digits", "12").stdout
    assert max(map(len, printed.splitlines())) <= 80
    for rows in scorer.leaderboard(TEAMS, DEMO).tasks.values():
        assert all(f"{row.score:.12f}" in printed for row in rows)


def test_another_metric_is_named_and_has_no_published_rows(gold, systems):
    result = scorer.table({"p": systems / "poor"}, gold, metric="mcc")
    assert result.tasks["x"][0].score == pytest.approx((0.2 + 0.12) / 2)  # 2 × accuracy − 1, when balanced
    assert "accuracy" not in result.to_markdown()
    assert "MCC is not the suite's own metric" in result.to_markdown()
    assert "Published" not in result.to_latex()
    with pytest.raises(scorer.ScorerError, match="No task of own"):
        scorer.table(systems, gold, metric="pearson")


def test_named_systems_keep_their_order_and_may_be_in_memory(gold, systems):
    result = scorer.table({"z": systems / "poor", "a": {"x": TRUTH}, "broken": {"x": ["a"]}}, gold)
    assert re.findall(r"^\| (\w+) \| (\S+)", result.to_markdown(), re.MULTILINE)[1:4] == [
        ("z", "0.580"),
        ("a", "**1.000**"),
        ("broken", "–"),
    ]
    assert "broken has errors" in result.to_markdown()


def test_the_pelle_papers_table(data, real_gold):
    options = ["--gold", real_gold, "--digits", "4", "--format", "latex"]
    printed = cli("table", data / "submissions" / "pelle", *options).stdout
    assert r"& \multicolumn{2}{c}{ASSIN} & \multicolumn{2}{c}{ASSIN 2} &" in printed
    assert r"system & RTE & STS & RTE & STS & mean \\" in printed
    assert r"Albertina PT-BR large & 0.8959 & 0.8746 & 0.9152 & 0.8680 & 0.8884 \\" in printed


@pytest.fixture
def checkpoints(tmp_path):
    files = {
        f"{name}/x/seed{seed}/checkpoint-{step}/p.tsv": run(range(seed, wrong + seed))
        for name in ("one", "<b>&two")
        for step, wrong in {1000: 10, 200: 30, 30: 45}.items()
        for seed in (1, 2)
    }
    return write(tmp_path / "runs", files)


def test_steps_have_rows_in_order_and_curves(gold, checkpoints, tmp_path):
    done = cli("table", checkpoints, "--gold", gold, "--pattern", STEPS, "--html", tmp_path / "t.html")
    assert re.findall(r"one +(\d+) +(\S+)", done.stdout) == [
        ("30", "0.550"),
        ("200", "0.700"),
        ("1000", "0.900"),
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["own", "runs", "t.html"]
    assert "data:image/svg+xml" in (tmp_path / "t.html").read_text(encoding="utf-8")
    named = scorer.table({"one": checkpoints / "one"}, gold, pattern=STEPS.partition("/")[2])
    assert {row.step: row.score for row in named.tasks["x"]} == pytest.approx({30: 0.55, 200: 0.7, 1000: 0.9})


def test_the_figure_is_written_as_svg_and_pdf_and_is_the_same_each_time(gold, checkpoints, systems, tmp_path):
    written = []
    for _ in range(2):
        files = "--svg", tmp_path / "c.svg", "--pdf", tmp_path / "c.pdf"
        cli("table", checkpoints, "--gold", gold, "--pattern", STEPS, *files)
        written.append([(tmp_path / name).read_bytes() for name in ("c.svg", "c.pdf")])
    assert written[0] == written[1]
    assert written[0][1].startswith(b"%PDF")
    assert b"/Type3" not in written[0][1]
    assert "<b>&two" in "".join(ElementTree.fromstring(written[0][0]).itertext())
    assert "{step}" in cli("table", systems, "--gold", gold, "--svg", tmp_path / "c.svg").stderr


def test_the_figure_has_level_lines_gaps_and_an_axis_in_percent(gold, checkpoints):
    shutil.rmtree(checkpoints / "one/x/seed1/checkpoint-200")
    shutil.rmtree(checkpoints / "one/x/seed2/checkpoint-200")
    write(checkpoints, {"_plain $x$/x/p.tsv": run(range(40)), "late/x/seed1/checkpoint-3000/p.tsv": run([1])})
    figure = curves.figure(
        scorer.table(checkpoints, gold, pattern=[STEPS, "{system}/{task}/p.tsv"], percent=True)
    )
    (axes,) = figure.axes
    heights = [[round(y, 6) for y in np.nan_to_num(line.get_ydata(), nan=-1)] for line in axes.lines]
    assert all(line in heights for line in ([55, 70, 90], [55, -1, 90], [60, 60], [75, 75]))
    assert (axes.get_xscale(), axes.get_ylabel()) == ("log", "accuracy (%)")
    (legend,) = figure.legends
    names = [text.get_text().strip() for text in legend.get_texts()]
    assert names == ["<b>&two", "late", "one", "_plain $x$", "old (published)", "bars: 95% intervals"]
    assert len({line.get_marker() for line in legend.get_lines()[:3]}) == 3


def test_two_systems_of_one_name_are_an_error(gold, systems, tmp_path):
    roster = write(tmp_path, {"r.toml": 'poor.name = "good"'}) / "r.toml"
    with pytest.raises(scorer.ScorerError, match="Two systems are named 'good'"):
        scorer.table(systems, gold, roster=roster)


def test_a_caption_says_what_bold_compares_and_why_a_cell_has_a_dagger(tmp_path):
    gold = labelled(tmp_path, TRUTH, runs=3, references={"old": 0.99})
    caption = scorer.table({"one": [*TRUTH[:-1], "a"]}, gold).to_markdown()
    assert "Published scores are not compared." in caption
    assert "† marks a provisional score, from fewer runs than the task asks for." in caption


def test_errors_are_all_listed_with_those_first_where_runs_agree(gold, systems):
    rows = as_json("errors", systems / "poor", "--gold", gold, "--task", "x")["tasks"]["x"]
    assert [(row["item"], row["wrong"]) for row in rows] == [(str(n), 2 if n < 40 else 1) for n in range(44)]
    assert (rows[-1]["gold"], rows[-1]["predicted"]) == ("b", {"poor": ["b", "a"]})
    printed = cli("errors", systems / "poor", "--gold", gold, "--format", "csv").stdout
    assert len(list(csv.DictReader(printed.splitlines()))) == 88
    pattern = "{team}/{task}/seed{run}.tsv"
    assert scorer.errors(systems, gold=gold, pattern=pattern).submissions == ("good", "near", "poor")


def test_what_one_system_fixes_and_breaks(gold, systems):
    result = scorer.errors([systems / "good", str(systems / "near")], gold=gold)
    changes = {
        change: {int(r.item) for r in result.tasks["x"] if r.change == change}
        for change in ("fixed", "broken")
    }
    assert changes == {"fixed": set(range(10, 17)), "broken": {0, 1, 2}}
    printed = cli("errors", systems / "good", systems / "near", "--gold", gold).stdout
    assert "good fixes 7 items" in printed
    assert "good breaks 3 items" in printed


def test_entity_errors_have_their_kind_and_a_label_filters():
    truth = [["B-per", "I-per", "O"], ["B-loc", "O", "B-org"], ["O", "B-loc"]]
    found = [["B-per", "O", "O"], ["B-org", "O", "O"], ["B-per", "I-loc"]]
    assert [(row.item, row.kind) for row in scorer.errors(found, gold=truth).tasks["gold"]] == [
        ("sentence 1, token 2", "wrong boundary"),
        ("sentence 2, token 1", "wrong type"),
        ("sentence 2, token 3", "missed"),
        ("sentence 3, token 1", "spurious"),
        ("sentence 3, token 2", "wrong prefix"),
    ]
    assert [row.gold for row in scorer.errors(found, gold=truth, label="ORG").tasks["gold"]] == [
        "B-loc",
        "B-org",
    ]
    with pytest.raises(scorer.ScorerError, match="no label 'misc'"):
        scorer.errors(found, gold=truth, label="misc")


def test_numbers_come_by_the_size_of_their_error():
    rows = scorer.errors([1.5, 2.0, 1.0], gold=[1.0, 2.0, 3.0], metric="mae").tasks["gold"]
    assert [(row.item, row.kind) for row in rows] == [("2", "too low"), ("0", "too high")]


def test_a_broken_run_is_reported_and_the_others_are_listed(gold, systems):
    write(systems, {"good/x/seed0.tsv": "id\tprediction\n0\ta\n"})
    result = scorer.errors(systems / "good", gold=gold, task="x")
    assert (result.ok, len(result.tasks["x"]), result.runs) == (False, 12, {"x": {"good": ("1",)}})


@pytest.mark.parametrize("seed", range(3))
def test_wrong_gold_labels_come_first(tmp_path, seed):
    random = np.random.default_rng(seed)
    truth, spoilt = random.integers(0, 3, 1000), random.choice(1000, 20, replace=False)
    gold = labelled(tmp_path, (truth + np.isin(np.arange(1000), spoilt)) % 3)
    for team in range(10):
        guesses = (truth + (random.random(1000) > 0.8) * random.integers(1, 3, 1000)) % 3
        write(tmp_path, {f"teams/{team}/t.tsv": table(enumerate(guesses))})
    rows = as_json("errors", *(tmp_path / "teams").iterdir(), "--gold", gold)["tasks"]["t"]
    assert len({int(row["item"]) for row in rows[:20]} & set(spoilt)) >= 18


def test_since_names_whom_a_correction_moved(tmp_path):
    gold = labelled(tmp_path, TRUTH)
    teams = write(
        tmp_path / "teams", {"a/t.tsv": run({5}), "b/t.tsv": run({0, 1}), "gone/t.tsv": run(range(50))}
    )
    board = ["leaderboard", teams, "--gold", gold, "--out", tmp_path / "site"]
    since = ["--since", tmp_path / "site" / "leaderboard.json"]
    cli(*board)
    assert "No score or rank has moved." in cli(*board, *since).stdout
    old = write(tmp_path, {"old.json": since[1].read_bytes()}) / "old.json"
    labelled(tmp_path, ["b", "a", *TRUTH[2:]])
    (teams / "gone").rename(teams / "new")
    found = as_json(*board, *since)["since"]
    assert found["gold_changed"]
    assert [
        (move["team"], *(side and (side["score"], side["rank"]) for side in (move["before"], move["now"])))
        for move in found["moves"]
    ] == [
        ("b", (0.98, 2), (1, 1)),
        ("a", (0.99, 1), (0.97, 2)),
        ("new", None, (0.52, 3)),
        ("gone", (0.5, 3), None),
    ]
    assert re.search(r"b +0.980 to 1.000 +2 to 1", cli(*board, "--since", old).stdout)
    assert "gone" not in since[1].read_text()
    assert "not the JSON file of a leaderboard" in cli(*board, "--since", gold / "t.tsv").stderr
    assert (
        "another suite" in cli("leaderboard", TEAMS, "--gold", DEMO, "--out", tmp_path / "x", *since).stderr
    )


def test_results_draw_as_tables_and_have_a_short_repr(gold, systems):
    good, poor = systems / "good", systems / "poor"
    results = [
        scorer.score(good, gold=gold, details=True),
        scorer.validate(good, gold=gold),
        scorer.compare(good, poor, gold=gold),
        scorer.leaderboard(systems, gold),
        scorer.table(dict.fromkeys(HOSTILE_NAMES, good), gold),
        scorer.errors(dict(zip(HOSTILE_NAMES, [good, poor], strict=False)), gold=gold),
    ]
    assert repr(results[0]) == "<Result on own: x 0.890 official, y 0.890 official>"
    for result in results:
        drawn = result._repr_html_()
        assert ("<table>" in drawn, "<img" in drawn, "<style" in drawn) == (True, False, False)
        assert len(repr(result)) < 80
