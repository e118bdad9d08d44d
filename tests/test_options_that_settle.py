"""A doubt shows wherever the score does, an option settles it, and what is given is never second-guessed."""

import tomllib

import pytest
from helpers import as_json, cli, labelled, table, write

TRUTH, FIRST, SECOND = "abab" * 6, "abaa" * 6, "aabb" * 6  # which get 3/4 and 1/2
GOLD, RUN = table(enumerate(TRUTH), "id\tlabel"), table(enumerate(FIRST))


def columns(header, *values, separator="\t"):
    return table(zip(*values, strict=True), header, separator)


IDS, BACKWARDS = range(24), range(23, -1, -1)
TWO_RUNS = columns("id\tbert\txlmr", IDS, FIRST, SECOND)
TWO_GOLDS = columns("id\tana\tivo", IDS, TRUTH, SECOND)
BITS = [[int(label == "b") for label in side] for side in (TRUTH, FIRST, SECOND)]


def outcome(folder, gold, run, *options):
    write(folder, {"g.txt": gold, "p.txt": run})
    arguments = [folder / "p.txt", "--gold", folder / "g.txt", "--metric", "accuracy", *options]
    if (done := cli(*arguments)).exit_code:
        return "refused", None, " ".join(done.output.split())
    (task,) = as_json(*arguments)["tasks"].values()
    return task["status"], task["score"], " ".join(done.output.split())


@pytest.mark.parametrize(
    ("gold", "run", "options", "score"),
    [
        (GOLD, TWO_RUNS, "--column bert", 3 / 4),
        (GOLD, TWO_RUNS, "--column 3", 1 / 2),
        (GOLD, TWO_RUNS, "--column -2", 3 / 4),
        (TWO_GOLDS, RUN, "--gold-column ana", 3 / 4),
        (TWO_GOLDS, RUN, "--gold-column 3", 1 / 4),
        # The gold's own column came along with the predictions.
        (GOLD.replace("label", "mood"), columns("id\tmood\tbert", IDS, TRUTH, FIRST), "--column bert", 3 / 4),
        # A line of the gold could be one number.
        (
            columns("", BITS[0], BITS[2], separator=","),
            columns("", BITS[1]),
            "--set gold_layout.separator=, --gold-column 1",
            3 / 4,
        ),
        # A record's two fields of 0 and 1 need not be a set of labels.
        (
            "".join(f'{{"toxic": {a}, "is_reply": {b}}}\n' for a, b in zip(*BITS[::2], strict=True)),
            columns("", BITS[1]),
            "--gold-column toxic",
            3 / 4,
        ),
        (GOLD.replace("\ta", "\ta.", 1), RUN, """--set labels=["a","b"] --set label_map={"a."="a"}""", 3 / 4),
    ],
    ids=range(9),
)
def test_the_option_that_a_doubt_names_settles_it(tmp_path, gold, run, options, score):
    status, _, said = outcome(tmp_path, gold, run)
    assert status != "official"
    assert options.removeprefix("--set ").replace("=", " ").split()[0] in said
    assert outcome(tmp_path, gold, run, *options.split())[:2] == ("official", score)


@pytest.mark.parametrize(
    ("gold", "run"),
    [
        (columns("toxic\tscore", BITS[0], [0.5, 0.9] * 12), columns("", BITS[1])),
        (columns("qid\tlabel", BACKWARDS, TRUTH[::-1]), RUN),
    ],
    ids=["the column of the run's type", "the column with the run's ids"],
)
def test_the_run_tells_how_the_gold_is_read(tmp_path, gold, run):
    assert outcome(tmp_path, gold, run)[:2] == ("official", 3 / 4)


@pytest.mark.parametrize(
    ("gold", "run", "options", "score"),
    [
        (GOLD, RUN.replace("\ta", "\tA!"), ['label_map={ "A!" = "a" }'], 3 / 4),
        (GOLD.replace("\tb", "\t?", 6), RUN, ['unlabelled=["?"]'], 15 / 18),
        (GOLD, columns("id\tprediction", BACKWARDS, FIRST), ["run_layout.id=false"], 3 / 4),
        (GOLD, "a\nb\n" + columns("", FIRST), ["run_layout.skip=2", "run_layout.header=false"], 3 / 4),
        (
            GOLD,
            "% a\n" + columns("", IDS, FIRST, separator=":"),
            ["run_layout.separator=:", "run_layout.comment=%"],
            3 / 4,
        ),
        (
            columns("split\tlabel", ["train"] * 24 + ["test"] * 24, SECOND + TRUTH),
            RUN,
            ['gold_layout.where={ split = "test" }'],
            3 / 4,
        ),
    ],
    ids=range(6),
)
def test_set(tmp_path, gold, run, options, score):
    assert outcome(tmp_path, gold, run, *(f"--set={option}" for option in options))[:2] == ("official", score)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--column predictoin", "no column 'predictoin'"),
        ("--column 3", "no column 3"),
        ("--column=--99", "no column '--99'"),
        ("--set run_layout.skip=99", "only empty rows"),
        ("--set gold_layout.skip=99", "only empty rows"),
        ("--gold-column gold", "no column 'gold'"),
        ("--set run_layout.id=key", "no column 'key'"),
        ("--set run_layout.header=false", "expected"),
        ("--set run_layout.heder=false", "header"),
        ("--set run_layout.skip=many", "whole number"),
        ("--set run_layout", "KEY=VALUE"),
    ],
)
def test_what_is_given_and_does_not_fit_is_an_error(tmp_path, options, words):
    status, _, said = outcome(tmp_path, GOLD, RUN, *options.split())
    assert (status, words in said) == ("refused", True), said


@pytest.mark.parametrize(
    ("gold", "options", "layout"),
    [
        (GOLD, [], {"separator": "\t", "header": True, "id": "id", "label": "label"}),
        (
            columns("", TRUTH, IDS, separator=","),
            [],
            {"separator": ",", "header": False, "id": 2, "label": 1},
        ),
        (
            "Test set\n\n" + columns("id;mood", IDS, TRUTH, separator=";"),
            [],
            {"separator": ";", "skip": 2, "header": True, "id": "id", "label": "mood"},
        ),
        (
            TWO_GOLDS,
            ["--gold-column", "ana"],
            {"separator": "\t", "header": True, "id": "id", "label": "ana"},
        ),
    ],
    ids=range(4),
)
def test_gold_init_writes_down_the_layout(tmp_path, gold, options, layout):
    write(tmp_path, {"own/t.txt": gold, "p.tsv": RUN})
    assert cli("gold", "init", tmp_path / "own", *options).exit_code == 0
    assert (
        tomllib.loads((tmp_path / "own/suite.toml").read_text("utf-8"))["tasks"]["t"]["gold_layout"] == layout
    )
    task = as_json(tmp_path / "p.tsv", "--gold", tmp_path / "own")["tasks"]["t"]
    assert (task["status"], task["metrics"]["accuracy"]) == ("official", 3 / 4)


def test_gold_init_does_not_settle_a_doubt_by_writing_it_down(tmp_path):
    write(tmp_path, {"own/t.tsv": columns("id\tlabel\tgold", IDS, TRUTH, SECOND), "p.tsv": RUN})
    assert "could be in column 'gold'" in cli("gold", "init", tmp_path / "own").output
    assert as_json(tmp_path / "p.tsv", "--gold", tmp_path / "own")["tasks"]["t"]["status"] == "provisional"


@pytest.mark.parametrize("doubted", [True, False])
def test_a_doubt_shows_in_every_format(tmp_path, monkeypatch, doubted):
    run = columns("id\toutput\tother", IDS, FIRST, SECOND) if doubted else RUN
    monkeypatch.chdir(write(tmp_path, {"teams/a/t.tsv": run, "teams/b/t.tsv": table(enumerate(SECOND))}))
    labelled(tmp_path, TRUTH)
    shown = {
        (command, form): cli(*command.split(), "--gold", "own", "--format", form).stdout
        for command in (
            "score teams/a --html a.html",
            "validate teams/a",
            "compare teams/a teams/b --html ab.html",
            "leaderboard teams --out site",
        )
        for form in ("table", "json", "markdown", "csv", "latex")
    }
    for page in ("a.html", "ab.html", "site/index.html", *tmp_path.glob("site/leaderboard.*")):
        shown[page] = (tmp_path / page).read_text("utf-8").rpartition("</style>")[2]
    assert [where for where, text in shown.items() if ("provisional" in text.lower()) != doubted] == []
    assert cli("teams/a", "--gold", "own", "--strict").exit_code == doubted
