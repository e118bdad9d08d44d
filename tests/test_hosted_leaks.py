"""What a participant can learn of the gold. All data here is simulated."""

import random

import pytest
from helpers import SCORED, cli, codes, scoring_at_least, suite, table, tree, write
from hypothesis import example, given, settings
from hypothesis import strategies as st
from platform_mock import scores_of, seen, unpacked

import scorer

SIZE = 24
IDS = [f"i{n}" for n in range(SIZE)]
TEXTS = [f"the text of item number {n}" for n in range(SIZE)]
SECRETS = [f"{n}a;{n * 7}b" for n in range(SIZE)]
VALUES = {
    "mood": ["up", "down"],
    "size": ["1", "2.5", "4"],
    "rank": ["1", "2", "3"],
    "topics": ['["a"]', '["a", "b"]', "[]"],
    "marks": ["[]", "[[0, 3]]", "[[4, 8]]"],
    "own": ["up", "down"],
    "names": ["O", "B-PER", "B-LOC"],
}
SUITE = """
format = 2
name = "all"
[tasks.mood]
kind = "classification"
gold = "both.tsv"
gold_layout = { label = "mood" }
metric = "macro_f1"
unlabelled = ["?"]
[tasks.size]
kind = "regression"
gold = "./both.tsv"
gold_layout = { label = "size" }
metric = "r2"
combine = "best"
[tasks.rank]
kind = "regression"
gold = "rank.tsv"
metric = "pearson"
unlabelled = ["?"]
combine = "primary"
[tasks.topics]
kind = "multilabel"
gold = { x = "x.tsv", y = "y.tsv" }
metric = "micro_f1"
combine = "each"
[tasks.marks]
kind = "spans"
gold = "marks.tsv"
metric = "char_f1"
[tasks.own]
kind = "classification"
gold = "own.tsv"
metric = { python = "own.py:precision", bounds = [0, 1] }
[tasks.names]
kind = "tagging"
gold = "names.conll"
metric = "entity_micro_f1"
[groups.some]
tasks = ["mood", "rank", "own"]
"""
# It fails on a run that has no hit.
METRIC = """
def precision(gold, predicted):
    hits = sum(g == p == "up" for g, p in zip(gold, predicted))
    return 1 / (predicted.count("up") / hits)
"""


def gold_files(seed):
    """The same items and texts, with the labels and the withheld column in this seed's order."""
    rng = random.Random(seed)

    def dealt(values):
        return rng.sample([values[n % len(values)] for n in range(SIZE)], SIZE)

    def plain(values):
        return list(zip(IDS, dealt(values), TEXTS, strict=True))

    both = zip(IDS, dealt([*VALUES["mood"], "?"]), dealt(VALUES["size"]), TEXTS, dealt(SECRETS), strict=True)
    topics, header = plain(VALUES["topics"]), "id\tlabel\ttext"
    return {
        "suite.toml": SUITE,
        "own.py": METRIC,
        "both.tsv": table(both, "id\tmood\tsize\ttext\tannotator_scores"),
        "rank.tsv": table(plain([*VALUES["rank"], "?"]), header),
        "x.tsv": table(topics[:12], header),
        "y.tsv": table(topics[12:], header),
        "marks.tsv": table(plain(VALUES["marks"]), header),
        "own.tsv": table(plain(VALUES["own"]), header),
        "names.conll": table(zip(IDS, dealt(VALUES["names"]), strict=True), ""),
    }


@pytest.fixture(scope="module")
def bundles(tmp_path_factory):
    folders = [tmp_path_factory.mktemp("shuffled") for _ in range(3)]
    return [unpacked(folder, write(folder / "gold", gold_files(n))) for n, folder in enumerate(folders)]


def labels_of(task, seed=0):
    files = gold_files(seed)
    names = {
        "mood": ["both.tsv"],
        "size": ["both.tsv"],
        "topics": ["x.tsv", "y.tsv"],
        "names": ["names.conll"],
    }
    lines = [line for name in names.get(task, [f"{task}.tsv"]) for line in files[name].splitlines()]
    return [line.split("\t")[1 + (task == "size")] for line in lines if not line.startswith("id\t")]


def run_of(task, values, ids=IDS):
    return table(zip(ids, values, strict=False), "" if task == "names" else "id\tprediction")


def guesses(task):
    return random.Random(task).choices(VALUES[task], k=SIZE)


HONEST = {f"{task}/seed1.tsv": run_of(task, guesses(task)) for task in VALUES}


@st.composite
def runs(draw, task):
    """Probes: the first gold itself or any values, with one cell changed, in forms that lean on the gold."""
    anything = st.lists(st.sampled_from(VALUES[task]), min_size=SIZE, max_size=SIZE)
    values = list(draw(st.one_of(st.just(labels_of(task)), st.just(VALUES[task][:1] * SIZE), anything)))
    row = draw(st.integers(0, SIZE - 1))
    values[row] = draw(st.sampled_from([*VALUES[task], "", "?", "1e7", "5e5", "[[0, 999]]"]))
    others = [IDS[:row] + IDS[row + 1 :], IDS[: row + 1], IDS[::-1]]
    forms = [
        run_of(task, values),
        run_of(task, values, draw(st.sampled_from(others))),
        table(zip(values), ""),
        table(zip(values[:18]), ""),
        table(zip(IDS, labels_of(task), values, strict=True), "id\tfirst\tsecond"),
        table(zip(IDS, labels_of(task), TEXTS[::-1], strict=True), "id\tlabel\tnotes"),
        table([(SECRETS[row], values[0])], "annotator_scores\tprediction"),
        table(zip(SECRETS, values, strict=True), "annotator_scores\tprediction"),
        table(zip(IDS, values, [SECRETS[row]] * SIZE, strict=True), "id\tprediction\tannotator_scores"),
        "",
    ]
    return draw(st.sampled_from(forms))


@st.composite
def uploads(draw):
    files = dict(HONEST)
    for task in draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=3)):
        files[f"{task}/seed{draw(st.integers(1, 2))}.tsv"] = draw(runs(task))
    return files


@scoring_at_least(0.1)
@settings(max_examples=60)
@given(uploads(), st.booleans())
@example(HONEST | {"mood/seed2.tsv": run_of("mood", ["up"] * SIZE), "names/seed1.tsv": ""}, False)
@example(HONEST | {"own/seed1.tsv": run_of("own", ["up"] + ["down"] * SIZE)}, False)
def test_no_refusal_depends_on_a_label_or_a_withheld_column(bundles, files, strict):
    first, *others = (seen(bundle, files, strict=strict) for bundle in bundles)
    assert first[0] in (0, 1)
    SCORED.append(first[0] == 0)
    assert [other[0] for other in others] == [first[0]] * 2
    assert first[0] == 0 or others == [first] * 2


def test_hosted_scores_of_every_kind_equal_the_local_ones(bundles, tmp_path):
    files = HONEST | {"size/seed2.tsv": "", "size/seed3.tsv": run_of("size", labels_of("size"))}
    local = scorer.score(
        write(tmp_path, files), gold=bundles[0].parent / "gold", allow_code=True, resamples=0
    )
    expected = {name: found.score for name, found in (local.tasks | local.groups).items()}
    assert scores_of(bundles[0], files) == expected
    assert expected["size"] == 1


def test_a_metric_that_fails_on_the_labels_gives_its_worst_score_and_no_free_try(bundles):
    never_right = ["down" if label == "up" else "up" for label in labels_of("own")]
    flat_where_scored = ["2" if label == "?" else "1" for label in labels_of("rank")]
    files = {"own/seed1.tsv": run_of("own", never_right), "rank/seed1.tsv": run_of("rank", flat_where_scored)}
    scores = scores_of(bundles[0], HONEST | files)
    assert (scores["own"], scores["rank"], scores["some"]) == (0, -1, pytest.approx(-1 / 3))


def test_bundling_says_that_it_copies_code(bundles, tmp_path):
    done = cli("bundle", "--gold", bundles[0].parent / "gold", "--out", tmp_path / "b.zip")
    assert "The bundle holds 'own.py'" in done.stderr


@pytest.mark.parametrize(
    "run",
    [
        table([(SECRETS[3], "up")], "annotator_scores\tprediction"),
        table([(secret, "up") for secret in [*SECRETS[:3], "other"]], "annotator_scores\tprediction"),
        table([(key, "up", SECRETS[3]) for key in IDS], "id\tprediction\tannotator_scores"),
    ],
    ids=["as ids", "with an unknown id", "as texts"],
)
def test_a_team_page_quotes_no_withheld_column(tmp_path, run):
    gold, teams = write(tmp_path / "gold", gold_files(0)), write(tmp_path / "teams", {"a/mood.tsv": run})
    cli("leaderboard", teams, "--gold", gold, "--out", tmp_path / "site", "--allow-code", "--lenient")
    site = b"".join(tree(tmp_path / "site").values()).decode()
    assert "mood" in site
    assert [secret for secret in SECRETS if secret in site and secret not in run] == []


def test_no_message_names_a_withheld_slice_or_its_members(tmp_path):
    rows = [(f"i{n}", "ab"[n % 3 == 0], ["most", "rest"][n % 3 == 0]) for n in range(30)]
    keys = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy"}
    gold = suite(tmp_path, {"t.tsv": table(rows, "id\tlabel\tslice")}, t=keys)
    named = scorer.score(write(tmp_path / "a", {"t-rest.tsv": table([("i0", "a")])}), gold=gold)
    sized = scorer.score(write(tmp_path / "b", {"t.txt": "a\n" * 10}), gold=gold)
    assert codes(named) == codes(sized) == ["missing-items"]
    assert "Found 1 of 30 items, but not the id 'i1'" in named.problems[0].message
    assert "rest" not in sized.problems[0].message


def pack_of_two(folder, second="t.tsv", **keys):
    """The column `source` and the slices tell task a's label, and nothing of b's."""
    drawn = enumerate(random.Random(0).sample(range(42), 42))
    rows = [(n, "xy"[k % 2], "pqr"[k % 3], f"text {n}", "uv"[k % 2], "st"[k % 2]) for n, k in drawn]
    files = dict.fromkeys(["t.tsv", "copy.tsv"], table(rows, "id\tone\ttwo\ttext\tsource\tslice"))
    shared = {"kind": "classification", "metric": "accuracy"}
    a, b = {"gold": "t.tsv", "column": "one"}, {"gold": second, "column": "two"}
    gold = suite(folder, files, a=shared | a, b=shared | b | keys)
    done = cli("gold", "blind", "--gold", gold, "--out", folder / "pack")
    return [(folder / f"pack/{task}.tsv").read_text().split("\n")[0] for task in "ab"], done.stderr


@pytest.mark.parametrize("second", ["t.tsv", "./t.tsv", "copy.tsv"])
def test_what_one_task_withholds_no_task_over_the_same_file_shows(tmp_path, second):
    assert pack_of_two(tmp_path, second)[0] == ["id\ttext"] * 2


def test_a_column_that_a_task_asks_for_is_shown_with_a_warning(tmp_path):
    headers, problems = pack_of_two(tmp_path, inputs=["text", "source"])
    assert headers == ["id\ttext", "id\ttext\tsource"]
    assert "The pack has 'source', which a withholds" in problems
