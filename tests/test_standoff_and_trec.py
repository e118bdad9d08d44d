"""BRAT folders, rows of spans, TREC's files, sets of any values and hierarchies. All data is invented."""

import json
import random
import shutil
from statistics import fmean

import pytest
import pytrec_eval
from helpers import as_json, cli, codes, problem, scored, suite, table, tree, write
from platform_mock import scores_of, unpacked

import scorer

DOCUMENTS = [f"d{n}" for n in range(120)]
TEXT = "Ana hurt her left and right knee in Oslo, on day {}.\n"
GOLD_ANN = "T1\tPER 0 3\tAna\nT2\tBODY 13 17;28 32\tleft knee\nT3\tLOC 36 40\tOslo\nR1\tIn Arg1:T1 Arg2:T3\n"
RUN_ANN = "T1\tPER 0 3\tAna\nT2\tBODY 13 32\tleft and right knee\n"
BRAT = {f"t/{name}.txt": TEXT.format(name) for name in DOCUMENTS} | {
    f"t/{d}.ann": GOLD_ANN for d in DOCUMENTS
}
ROWS = {"header": False, "id": 1, "start": 2, "end": 3, "type": 4}
PARENTS = {"tennis": ["sport"], "chess": ["sport", "game"]}


def records(value):
    return "".join(json.dumps({"id": name, "label": value}) + "\n" for name in DOCUMENTS)


# Each has the task's keys, its gold, a run, and the run's score by hand.
FORMS = {
    "brat": (
        {"kind": "spans", "gold": "t", "metric": "entity_micro_f1"},
        BRAT,
        {f"t/{name}.ann": RUN_ANN for name in DOCUMENTS},
        2 * 1 / (3 + 2),
    ),
    "rows": (
        {
            "kind": "spans",
            "gold": "t.tsv",
            "metric": {"name": "entity_micro_f1", "match": "proportional"},
            "gold_layout": ROWS,
            "run_layout": ROWS,
        },
        {"t.tsv": table([(d, *span) for d in DOCUMENTS for span in ((0, 10, "A"), (20, 30, "B"))], "")},
        {"t.tsv": table([(d, *span) for d in DOCUMENTS for span in ((5, 12, "A"), (10, 15, "A"))], "")},
        2 * (1 / 2) * (1 / 4) / (1 / 2 + 1 / 4),
    ),
    "trec": (
        {"kind": "regression", "gold": "t.txt", "metric": "map"},
        {"t.txt": "".join(f"{query} 0 a 1\n{query} 0 b 0\n{query} 0 c 2\n" for query in DOCUMENTS)},
        {"t.txt": "".join(f"{query} Q0 x 1 0.9 r\n{query} Q0 a 2 0.5 r\n" for query in DOCUMENTS)},
        (1 / 2 + 0) / 2,
    ),
    "triples": (
        {"kind": "multilabel", "gold": "t.jsonl", "metric": "micro_f1", "labels": "any"},
        {"t.jsonl": records([["soup", 1, {"mood": "bad", "sure": True}], ["tea", 2, None]])},
        {"t.jsonl": records([["soup", 1.0, {"sure": True, "mood": "bad"}], ["tea", "2", None], []])},
        2 * 1 / (2 + 3),
    ),
    "hierarchy": (
        {
            "kind": "multilabel",
            "gold": "t.jsonl",
            "metric": "hierarchical_f1",
            "labels": ["chess"],
            "parents": PARENTS,
        },
        {"t.jsonl": records(["chess"])},
        {"t.jsonl": records(["tennis", "game"])},
        2 * 2 / (3 + 3),
    ),
}


@pytest.fixture(params=FORMS)
def form(request, tmp_path):
    keys, files, run, score = FORMS[request.param]
    gold = suite(tmp_path, files, t=keys | {"gold_layout": keys.get("gold_layout", {})})
    return gold, run, pytest.approx(score)


def test_a_run_is_scored_verified_and_explained(form, tmp_path):
    gold, run, score = form
    preds = write(tmp_path / "preds", run)
    result = scorer.score(preds, gold=gold, verify=True, details=True)
    task = result.tasks["t"]
    assert (codes(result), task.status, task.score) == ([], "official", score)
    assert task.ci[0] <= task.score <= task.ci[1]
    assert task.details.examples
    assert len(scorer.errors(preds, gold=gold).tasks["t"]) == len(DOCUMENTS)
    assert cli(preds, "--gold", gold, "--details", "--html", tmp_path / "r.html").exit_code == 0
    assert cli("gold", "export", "--gold", gold, "--out", tmp_path / "data").exit_code == 0


def test_a_pack_validates_a_run_and_gives_a_template_that_is_scored(form, tmp_path):
    gold, run, score = form
    pack = tmp_path / "pack"
    assert cli("gold", "blind", "--gold", gold, "--out", pack).exit_code == 0
    assert scorer.validate(write(tmp_path / "preds", run), gold=pack).tasks["t"].status == "official"
    assert cli("template", "--gold", pack, "--out", tmp_path / "template").exit_code == 0
    found = scorer.compare(tmp_path / "preds", tmp_path / "template", gold=gold, details=True).tasks["t"]
    assert (found.a, found.status, found.p is not None) == (score, "official", True)


@pytest.mark.parametrize("pattern", [None, "{team}/{task}*"])
def test_folders_and_archives_are_ranked(form, tmp_path, pattern):
    gold, run, score = form
    teams = tmp_path / "teams"
    shutil.make_archive(teams / "packed", "zip", write(teams / "plain", run))
    board = scorer.leaderboard(teams, gold, out=tmp_path / "site", pattern=pattern, jobs=2)
    assert {row.team: (row.score, row.status) for row in board.tasks["t"]} == dict.fromkeys(
        ["packed", "plain"], (score, "official")
    )


def test_a_bundle_scores_an_upload(form, tmp_path):
    gold, run, score = form
    assert scores_of(unpacked(tmp_path, gold), run) == {"t": score}


@pytest.mark.parametrize(("name", "inside"), [("brat", "."), ("brat", "t"), ("trec", "."), ("triples", ".")])
def test_gold_init_drafts_the_task(name, inside, tmp_path):
    _, files, run, score = FORMS[name]
    gold = write(tmp_path / "gold", files) / inside
    assert cli("gold", "init", gold).exit_code == 0
    assert scored(tmp_path, run, gold).score == pytest.approx(score)


def test_a_brat_pack_has_the_texts_and_no_annotation(tmp_path):
    gold = suite(tmp_path, BRAT, t=FORMS["brat"][0])
    cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack")
    texts = {path: data for path, data in tree(gold).items() if path.endswith(".txt")}
    assert tree(tmp_path / "pack") | {"suite.toml": b""} == texts | {"suite.toml": b""}


def test_a_renumbered_brat_gold_keeps_the_pieces_of_its_spans(tmp_path):
    gold = suite(tmp_path, BRAT, t=FORMS["brat"][0])
    assert cli("gold", "renumber", "--gold", gold, "--out", tmp_path / "new").exit_code == 0
    run = {f"t/{number}.ann": GOLD_ANN for number in range(1, 121)}
    assert scored(tmp_path, run, tmp_path / "new").tasks["t"].score == 1


def test_brat_offsets_count_a_byte_order_mark_and_carriage_returns(tmp_path):
    annotations = {"a.ann": "T1\tLOC 7 11\tOslo\r\n", "b.ann": ""}
    gold = write(tmp_path / "gold", annotations | {"a.txt": "\ufeffHi\r\n\r\nOslo", "b.txt": "None."})
    result = scorer.score(write(tmp_path / "run", annotations), gold=gold, verify=True)
    assert (result.score, result.tasks["gold"].status) == (1, "official")


@pytest.mark.parametrize(
    ("name", "file", "line", "code", "place"),
    [
        ("brat", "t/d3.ann", "T3 LOC 36 40 Oslo", "unreadable", "t/d3.ann:3"),
        ("brat", "t/d3.ann", "T3\tLOC 36 400\tOslo", "invalid-span", "t/d3.ann:3"),
        ("brat", "t/d3.ann", "T3\tCITY 36 40\tOslo", "unknown-label", "t/d3.ann:3"),
        ("brat", "t/other.ann", "", "unknown-id", "t/other.ann:1"),
        ("rows", "t.tsv", "other\t1\t2\tA", "unknown-id", "t.tsv:241"),
        ("rows", "t.tsv", "d3\t9\t2\tA", "invalid-span", "t.tsv:241"),
        ("trec", "t.txt", "d3 Q0 a 3 0.1 r", "duplicate-id", "t.txt:241"),
        ("trec", "t.txt", "d3 Q0 y 3 nan r", "not-a-number", "t.txt:241"),
        ("trec", "t.txt", "d3 y 0.1", "unreadable", "t.txt:241"),
    ],
)
def test_a_fault_in_a_run_is_located(tmp_path, name, file, line, code, place):
    keys, files, run, _ = FORMS[name]
    result = scored(tmp_path, run | {file: f"{run.get(file, '')}{line}\n"}, suite(tmp_path, files, t=keys))
    assert (codes(result), problem(result, code).place) == ([code], place)


@pytest.mark.parametrize("line", ["T4 LOC 1 2", "T4\tLOC 36 400\tOslo"])
@pytest.mark.parametrize("has_a_suite", [True, False])
def test_a_fault_in_a_brat_gold_is_located(tmp_path, line, has_a_suite):
    gold = suite(tmp_path, BRAT | {"t/d3.ann": GOLD_ANN + line}, t=FORMS["brat"][0])
    with pytest.raises(scorer.ScorerError, match=r"d3\.ann:5"):
        scored(tmp_path, FORMS["brat"][2], gold if has_a_suite else gold / "t")


def test_a_cycle_of_parents_is_named(tmp_path):
    keys, files, run, _ = FORMS["hierarchy"]
    gold = suite(tmp_path, files, t=keys | {"parents": PARENTS | {"game": ["chess"]}})
    with pytest.raises(scorer.ScorerError, match=r"(?s)suite\.toml.*'chess' → 'game' → 'chess'"):
        scored(tmp_path, run, gold)


def test_a_hierarchy_over_single_classes():
    """One item shares `sport` of 3 and 2 labels, and the other all of its 2."""
    result = scorer.score(
        ["tennis", "tennis"],
        gold=["chess", "tennis"],
        metric="hierarchical_f1",
        keys={"parents": PARENTS},
        verify=True,
    )
    assert (result.ok, result.score) == (True, pytest.approx(2 * 3 / (5 + 4)))


def test_the_keys_of_a_span_may_have_any_name(tmp_path):
    spans = [{"from": 0, "to": 3, "what": "PER", "label": "unused"}, {"from": 5, "to": 9, "what": "LOC"}]
    layout = {"label": "label", "start": "from", "end": "to", "type": "what"}
    keys = {"kind": "spans", "gold": "t.jsonl", "metric": "entity_micro_f1"}
    gold = suite(
        tmp_path, {"t.jsonl": records(spans)}, t=keys | {"gold_layout": layout, "run_layout": layout}
    )
    task = scored(tmp_path, {"t.jsonl": records(spans[:1])}, gold, details=True).tasks["t"]
    assert (task.score, sorted(task.details.entities)) == (pytest.approx(2 / 3), ["LOC", "PER"])
    cli("template", "--gold", gold, "--out", tmp_path / "template")
    assert scorer.validate(tmp_path / "template", gold=gold).ok


def test_a_python_metric_gets_the_members_with_their_types(tmp_path):
    keys, files, run, _ = FORMS["triples"]
    code = (
        "def sure(gold, predicted):\n    return sum(m[1] for m in gold[0] if m[2] and m[2]['sure'] is True)\n"
    )
    gold = suite(tmp_path, files | {"m.py": code}, t=keys | {"metric": {"python": "m.py:sure"}})
    assert scored(tmp_path, run, gold, allow_code=True).tasks["t"].score == 1


def test_proportional_credit_of_tags_counts_tokens():
    result = scorer.score(
        [["B-X", "O", "O"]],
        gold=[["B-X", "I-X", "O"]],
        metric='entity_micro_recall(match="proportional")',
        verify=True,
    )
    assert (result.ok, result.score) == (True, 0.5)


@pytest.mark.parametrize("seed", range(4))
def test_trec_scores_equal_those_of_pytrec_eval(tmp_path, seed):
    """The runs have ties, unjudged documents and queries, and lack a query."""
    rng = random.Random(seed)
    names = [f"D{n}" for n in range(40)]
    qrels = {
        f"q{n}": {d: rng.choice([-1, 0, 0, 1, 2, 3]) for d in rng.sample(names, rng.randint(1, 12))}
        for n in range(15)
    }
    run = {
        f"q{n}": {d: round(rng.gauss(0, 1), seed) for d in rng.sample(names, rng.randint(1, 30))}
        for n in range(1, 17)
    }
    judged = [f"{query}\t0\t{d}\t{grade}\n" for query, own in qrels.items() for d, grade in own.items()]
    retrieved = [
        f"{query} Q0 {d} 0 {score} my run\n" for query, own in run.items() for d, score in own.items()
    ]
    rng.shuffle(retrieved)
    write(tmp_path, {"g.txt": "".join(judged), "r.txt": "".join(retrieved)})
    measures = {
        "map": "map",
        "ndcg": "ndcg",
        "mrr": "recip_rank",
        "ndcg(k=10)": "ndcg_cut_10",
        "map(k=5)": "map_cut_5",
        "precision_at(k=20)": "P_20",
    }
    by_query = pytrec_eval.RelevanceEvaluator(qrels, set(measures.values())).evaluate(run)
    reported = [word for name in [*measures, 'mrr(ties="average")'] for word in ("--report", name)]
    result = as_json(tmp_path / "r.txt", "--gold", tmp_path / "g.txt", "--verify", *reported)
    task = result["tasks"]["g"]
    assert (task["metric"], task["status"]) == ("map", "official")
    assert "absent-items" in [found["code"] for found in result["problems"]]
    for name, measure in measures.items():
        expected = fmean(by_query[query][measure] if query in run else 0 for query in qrels)
        assert task["metrics"][name] == pytest.approx(expected, abs=1e-12)
