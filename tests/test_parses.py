"""Whole CoNLL-U parses, against the udtools package. All files are simulated.

udtools has moved on from the 2018 script: it also scores enhanced dependencies, and it can pass over a file's
faults. Neither touches the 13 scores here.
"""

import io
import random

import pytest
from helpers import as_json, cli, problem, scored, suite, write
from udtools import udeval

import scorer

METRICS = [
    "Tokens",
    "Sentences",
    "Words",
    "UPOS",
    "XPOS",
    "UFeats",
    "AllTags",
    "Lemmas",
    "UAS",
    "LAS",
    "CLAS",
    "MLAS",
    "BLEX",
]
RELATIONS = ["nsubj", "obj", "nmod:poss", "nmod", "det", "case", "punct"]
FEATURES = ["_", "Case=Nom", "Number=Sing|Case=Nom", "Case=Nom|Number=Sing", "Case=Acc|Style=Rare"]


def cut(rng, whole, share):
    edges = [0, *(at for at in range(1, len(whole)) if rng.random() < share), len(whole)]
    return [whole[start:end] for start, end in zip(edges, edges[1:], strict=False)]  # noqa: RUF007


def parse(rng, tokens):
    """A sentence for each stretch of tokens. Choices follow from a word's form, but for some."""
    lines = []
    for sentence in cut(rng, tokens, 0.2):
        number = 0
        for token in sentence:
            is_multiword = len(token) > 2 and rng.random() < 0.5
            words = rng.choices(["a", "A", "b", "ab"], k=rng.randint(2, 3)) if is_multiword else [token]
            if is_multiword:
                lines.append(f"{number + 1}-{number + len(words)}\t{token}" + "\t_" * 8)
            for word in words:
                number += 1
                own = random.Random(word.lower() if rng.random() < 0.8 else rng.random())
                tags = [own.choice(choices) for choices in (["x", "y", "_"], ["NOUN", "ADP"], "pq", FEATURES)]
                head = max(number - rng.choice([1, 1, 1, 2]), number > 1)
                tree = [int(head), own.choice(RELATIONS) if head else "root"]
                lines.append("\t".join(map(str, [number, word, *tags, *tree, "_", "_"])))
        lines.append("")
    return "\n".join(lines) + "\n"


def pair_of_files(seed):
    rng = random.Random(seed)
    tokens = cut(rng, "".join(rng.choices("ab", k=160)), 0.5)
    own = [piece for group in cut(rng, tokens, 0.85) for piece in cut(rng, "".join(group), 0.08)]
    return parse(rng, tokens), parse(rng, own)


def official(gold, system):
    return udeval.evaluate(*(udeval.load_conllu(io.StringIO(text), "file", {}) for text in (gold, system)))


@pytest.mark.parametrize("seed", range(60))
def test_every_score_is_the_official_scorers(tmp_path, seed):
    gold, system = pair_of_files(seed)
    result = scored(
        tmp_path, {"p.conllu": system}, write(tmp_path, {"g.conllu": gold}) / "g.conllu", verify=True
    )
    task = result.tasks["g"]
    assert (task.metric, task.status) == ("las", "official"), result.problems
    for name, score in [
        (name.lower(), score) for name, score in official(gold, system).items() if name in METRICS
    ]:
        figures = task.measures[name]
        assert (task.metrics[name], figures.precision, figures.recall) == pytest.approx(
            (score.f1, score.precision, score.recall)
        ), name
        assert figures.aligned_accuracy in (None, pytest.approx(score.aligned_accuracy or 0))


def test_the_table_has_all_metrics_with_intervals(tmp_path):
    gold, system = pair_of_files(0)
    write(tmp_path, {"g.conllu": gold, "p.conllu": system})
    rows = {
        line.split()[0]: line.split()
        for line in cli(tmp_path / "p.conllu", "--gold", tmp_path / "g.conllu").stdout.splitlines()
        if line
    }
    for name in METRICS:
        low, high = map(float, rows[name][-1].split("–"))
        assert rows[name][3] == f"{100 * official(gold, system)[name].f1:.2f}"
        assert low <= float(rows[name][3]) <= high


def sentence(*words):
    """Each word is its form, its head and its relation, and then its features if it has any."""
    rows = [
        [n, form, "_", "X", "_", [*features, "_"][0], head, relation, "_", "_"]
        for n, (form, head, relation, *features) in enumerate(map(str.split, words), 1)
    ]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows) + "\n"


GOLD = sentence("Ana 2 nsubj Case=Nom", "sings 0 root") + sentence("It 2 nsubj Case=Nom", "rains 0 root")


@pytest.mark.parametrize(
    ("words", "code", "line", "cause"),
    [
        (["Ana 2 nsubj", "sang 0 root"], "token-mismatch", 2, "'ang"),
        (["Ana 2 nsubj", "sings 1 obj"], "invalid-tree", 1, "cycle"),
        (["Ana 0 root", "sings 0 root"], "invalid-tree", 2, "second root"),
        (["Ana 3 nsubj", "sings 0 root"], "invalid-tree", 1, "beyond"),
        (["Ana x nsubj", "sings 0 root"], "invalid-tree", 1, "'x'"),
        (["Ana _ _", "sings 0 root"], "invalid-tree", 1, "no head"),
    ],
)
def test_a_fault_has_its_line_and_its_cause(tmp_path, words, code, line, cause):
    system = sentence(*words) + sentence("It 2 nsubj", "rains 0 root")
    fault = problem(
        scored(tmp_path, {"p.conllu": system}, write(tmp_path, {"g.conllu": GOLD}) / "g.conllu"), code
    )
    assert (fault.line, cause in fault.message) == (line, True), fault.message


def test_a_file_without_trees_gets_the_other_metrics(tmp_path):
    gold = write(tmp_path, {"g.conllu": GOLD}) / "g.conllu"
    files = {"p.conllu": sentence("Ana _ _ Case=Nom", "sings _ _", "It _ _", "rains _ _")}
    assert "no trees" in problem(scored(tmp_path, files, gold), "missing-value").message
    metrics = scored(tmp_path, files, gold, metric="upos").tasks["g"].metrics
    assert [metrics[name] for name in ("upos", "ufeats", "sentences", "las")] == [1, 0.75, 0, None]


@pytest.mark.parametrize(("metric", "costs"), [("las", {"nsubj": 0.25, "root": 0}), ("ufeats", {"X": 0.5})])
def test_details_say_what_relations_and_tags_lose(tmp_path, metric, costs):
    system = sentence("Ana 2 obj Case=Acc", "sings 0 root") + sentence("It 2 nsubj", "rains 0 root")
    gold = write(tmp_path, {"g.conllu": GOLD}) / "g.conllu"
    details = scored(tmp_path, {"p.conllu": system}, gold, metric=metric, details=True).tasks["g"].details
    assert details.costs == pytest.approx(costs)
    assert ("nsubj" in details.labels, "Case=Nom" in details.features) == (
        metric == "las",
        metric == "ufeats",
    )


def test_a_mean_over_treebanks(tmp_path):
    pairs = {"one": pair_of_files(1), "two": pair_of_files(2)}
    files = {name: f"{name}.conllu" for name in pairs}
    metric = {"name": "las", "per": "slice"}
    gold = suite(
        tmp_path,
        {files[name]: pairs[name][0] for name in pairs},
        t={"kind": "conllu", "gold": files, "metric": metric},
    )
    result = scored(tmp_path, {f"t/{name}.conllu": pairs[name][1] for name in pairs}, gold, verify=True)
    assert result.tasks["t"].score == pytest.approx(
        sum(official(*pair)["LAS"].f1 for pair in pairs.values()) / 2
    )


@pytest.mark.parametrize(("inputs", "name"), [("text", "t.raw.txt"), ("tokens", "t.conllu")])
def test_a_pack_and_its_template_tell_only_what_the_task_gives(tmp_path, inputs, name):
    task = {"kind": "conllu", "gold": "g.conllu", "metric": "las", "inputs": [inputs]}
    gold = suite(tmp_path, {"g.conllu": GOLD.replace("nsubj\t_\t_", "nsubj\t_\tSpaceAfter=No", 1)}, t=task)
    cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack")
    cli("template", "--gold", gold, "--out", tmp_path / "template")
    pack = (tmp_path / "pack" / name).read_text("utf-8")
    assert (
        pack == "Anasings It rains\n"
        if inputs == "text"
        else pack.startswith("1\tAna" + "\t_" * 7 + "\tSpaceAfter=No\n")
    )
    assert "nsubj" not in pack
    metrics = scorer.score(tmp_path / "template", gold=gold).tasks["t"].metrics
    assert [metrics["tokens"], metrics["sentences"]] == pytest.approx(
        [4 / 7, 0] if inputs == "text" else [1, 1]
    )


@pytest.mark.parametrize("label", ["NER=B-per", "Seg=B-seg", "BeginSeg=Yes", "Chunk=B-NP"])
def test_gold_with_a_tasks_labels_in_misc_is_scored_on_those(tmp_path, label):
    gold = GOLD.replace("nsubj\t_\t_", f"nsubj\t_\t{label}")
    write(tmp_path, {"task/g.conllu": gold, "p.conllu": GOLD.replace("nsubj\t_\t_", f"nsubj\t_\t{label}", 1)})
    cli("gold", "init", tmp_path / "task")
    task = as_json(tmp_path / "p.conllu", "--gold", tmp_path / "task")["tasks"]["g"]
    assert task["metrics"]["micro_f1"] == 0.75


WORDS = [
    ("Ana", "PROPN", 2, "nsubj"),
    ("reads", "VERB", 0, "root"),
    ("maps", "NOUN", 2, "obj"),
    (".", "PUNCT", 2, "punct"),
]


def against_one_sentence(folder, changes, metric):
    def sentence(rows):
        lines = (
            f"{n}\t{w}\t{w}\t{tag}\t_\t_\t{head}\t{rel}\t_\t_\n"
            for n, (w, tag, head, rel) in enumerate(rows, 1)
        )
        return "".join(lines) + "\n"

    run = sentence(WORDS)
    for old, new in changes.items():
        run = run.replace(old, new)
    write(folder, {"g.conllu": sentence(WORDS), "p.conllu": run})
    return scorer.score(folder / "p.conllu", gold=folder / "g.conllu", metric=metric, verify=True)


def test_letter_case_does_not_count_in_relations_and_tags(tmp_path):
    task = against_one_sentence(tmp_path, {"root": "ROOT", "NOUN": "noun", "\tobj": "\tobl"}, "las").tasks[
        "g"
    ]
    assert (task.score, task.metrics["upos"], task.metrics["clas"]) == (0.75, 1, pytest.approx(2 / 3))


def test_without_goes_by_the_golds_relation(tmp_path):
    result = against_one_sentence(
        tmp_path, {"2\tpunct": "3\tobj", "2\tobj": "2\tpunct"}, 'las(without=["punct"])'
    )
    assert (result.ok, result.tasks["g"].score) == (True, pytest.approx(2 / 3))
    with pytest.raises(scorer.ScorerError, match="punc"):
        against_one_sentence(tmp_path, {}, 'las(without=["punc"])')


def test_an_empty_column_is_missing_and_not_wrong(tmp_path):
    no_tags = {tag: "_" for _, tag, _, _ in WORDS}
    metrics = against_one_sentence(tmp_path, no_tags, "las").tasks["g"].metrics
    assert (metrics["las"], metrics["upos"], metrics["mlas"], metrics["xpos"]) == (1, None, None, 1)
    assert against_one_sentence(tmp_path, no_tags, "upos").problems[0].code == "missing-value"
