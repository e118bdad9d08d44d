"""The traps of classification and regression files. test_forms.py has the forms that are simply read."""

import json

import pytest
from helpers import CHOICE, NLI, SENTI, codes, labelled, pairs, problem, scored, suite, table

NLI_ROWS, SENTI_ROWS = pairs("table-clean"), pairs("table-nan")
SENTI_ROWS[2][1] = "4.25"
CHOICES = [0, 1, 1, 0, 1, 1, 0, 1, 0, 0]
NLI_LABELS = ["None", "Entailment", "Paraphrase"]


def test_a_row_index_is_not_an_id(tmp_path):
    """The ids are 0 to 3 in another order, so both readings align, and only one is right."""
    gold = labelled(tmp_path, "aabb", ids=[2, 3, 0, 1])
    rows = list(enumerate("aabb"))
    assert scored(tmp_path / "1", {"t.tsv": table(rows, "index\tprediction")}, gold).tasks["t"].score == 1
    assert scored(tmp_path / "2", {"t.tsv": table(rows, "id\tprediction")}, gold).tasks["t"].score == 0
    assert scored(tmp_path / "3", {"t.tsv": table(rows, "")}, gold).tasks["t"].status == "provisional"


def test_row_numbers_called_ids_are_refused_with_the_cause(tmp_path):
    result = scored(tmp_path, {"senti.tsv": table(enumerate(value for _, value in SENTI_ROWS))})
    assert "row numbers from 0" in problem(result, "unknown-id").message


@pytest.mark.parametrize(
    ("name", "content", "code", "line", "words"),
    [
        ("nli.tsv", table(NLI_ROWS[:-2]), "missing-items", 11, "Predict every item"),
        ("nli.tsv", table([*NLI_ROWS, ("p999", "None")]), "unknown-id", 14, "'p999'"),
        ("nli.tsv", table(NLI_ROWS).replace("p101\tNone", "p101\t"), "missing-value", 2, "keep_default_na"),
        (
            "nli.tsv",
            table(NLI_ROWS).replace("Paraphrase", "Parafrase"),
            "unknown-label",
            5,
            "mean 'Paraphrase'",
        ),
        ("nli.tsv", table((key, 1) for key, _ in NLI_ROWS), "unknown-label", 2, "labels.txt"),
        ("nli.tsv", table(NLI_ROWS, "id\tgold"), "ambiguous-columns", 2, "no predictions"),
        ("nli.tsv", "id\tprediction\n", "empty-file", None, "no rows"),
        ("nli.txt", table(zip(CHOICES), ""), "missing-items", 10, "size of choice"),
        ("choice.txt", table(zip([*CHOICES, 1, 1]), ""), "missing-items", 11, "Found 12 rows, expected 10"),
        ("choice.txt", table(((n + 1,) for n in CHOICES), ""), "unknown-label", 2, "counted from one"),
        ("nli.txt", "0.7\n" * 10, "unknown-label", 1, "probability"),
        ("choice.tsv", table(enumerate(["tensor(1)"] * 10)), "unknown-label", 2, ".item()"),
        (
            "choice.csv",
            "id,pred_a,pred_b\n" + "".join(f"{n},0,1\n" for n in range(10)),
            "ambiguous-columns",
            2,
            'column="pred_a"',
        ),
        ("senti.tsv", table(SENTI_ROWS).replace("2.75", "inf"), "not-a-number", 3, "diverged"),
        ("senti.tsv", table(SENTI_ROWS).replace("2.75", "1e300"), "not-a-number", 3, "beyond"),
        ("senti.tsv", table(SENTI_ROWS).replace("2.75", "2_75"), "not-a-number", 3, "'2_75'"),
        ("senti.tsv", table(SENTI_ROWS).replace("2.75", "2,750"), "not-a-number", 3, "mixes"),
        ("senti.csv", table(SENTI_ROWS, "id,pred", ",").replace("2.75", "2,75"), "unreadable", 3, "3 fields"),
        ("senti.csv", 'id,pred\n1,"0.5\n2,1\n', "unreadable", 2, "quote"),
        ("senti.json", "[1,\n2,\n3", "unreadable", 3, "cut off"),
        ("senti.json", "[1,\n2,\nnull,\n4,5,1,2,3]", "missing-value", None, "Item 3"),
        ("senti.json", '{"1": 2, "1": 3}', "duplicate-id", 1, "twice"),
        ("senti.xml", '<a>\n<pair id="1"></a>', "unreadable", 2, "not valid XML"),
        ("senti.xlsx", b"PK\3\4", "unreadable", None, "not an Excel workbook"),
    ],
)
def test_refusals_give_the_place_and_the_cause(tmp_path, name, content, code, line, words):
    result = scored(tmp_path, {name: content})
    found = problem(result, code)
    assert (found.severity, found.file, found.line) == ("error", name, line)
    assert words in found.message
    assert [task.score for task in result.tasks.values()] == [None]


def test_all_problems_come_in_one_pass_with_repeats_folded(tmp_path):
    rows = [(key, "Maybe") for key, _ in NLI_ROWS[:9]] + [NLI_ROWS[0], ("x1", "None")]
    result = scored(tmp_path, {"nli.tsv": table(rows), "senti.tsv": ""})
    assert set(codes(result)) == {
        "unknown-label",
        "duplicate-id",
        "unknown-id",
        "missing-items",
        "empty-file",
    }
    assert problem(result, "unknown-label").count == 9
    assert "(and 8 more)" in problem(result, "unknown-label").message


def test_labels_txt_says_what_numbers_mean(tmp_path):
    order = NLI_LABELS[::-1]
    for at, spelling in enumerate(["{}", "LABEL_{}", "{}.0"]):
        rows = [(key, spelling.format(order.index(label))) for key, label in NLI_ROWS]
        result = scored(
            tmp_path / str(at), {"nli/seed1.tsv": table(rows), "nli/labels.txt": "\n".join(order)}
        )
        assert result.tasks["nli"].score == pytest.approx(NLI)
        assert "labels.txt" in problem(result, "adapted").message


def test_another_tasks_labels_txt_is_not_applied(tmp_path):
    files = {"choice.tsv": table(enumerate(CHOICES)), "labels.txt": "\n".join(NLI_LABELS)}
    assert scored(tmp_path, files).tasks["choice"].score == CHOICE


def test_class_numbers_need_no_list_where_the_task_fixes_their_order(tmp_path):
    gold = labelled(tmp_path, "baab", labels=["b", "a"], numbered=True)
    assert scored(tmp_path, {"t.json": "[0, 1, 1, 1]"}, gold).tasks["t"].score == 0.75


def test_labels_that_look_missing_are_text(tmp_path):
    labels = ["NA", "None", "null", "nan", "#1", "two words"]
    gold = labelled(tmp_path, labels)
    assert scored(tmp_path, {"t.txt": "\n".join(labels)}, gold).tasks["t"].score == 1


def test_ids_that_differ_in_leading_zeros_stay_apart(tmp_path):
    gold = labelled(tmp_path, "abc", ids=["1", "01", "001"])
    rows = [("001", "c"), ("1", "a"), ("01", "b")]
    assert scored(tmp_path, {"t.tsv": table(rows)}, gold).tasks["t"].score == 1


def test_a_blank_line_is_an_abstention_and_shifts_nothing(tmp_path):
    lines = [*map(str, CHOICES)]
    lines[1] = ""
    result = scored(tmp_path, {"choice.txt": "\n".join(lines)})
    assert result.tasks["choice"].score == pytest.approx(CHOICE - 0.1)
    assert problem(result, "abstained").line == 2


def test_texts_match_rows_that_have_no_ids(tmp_path):
    rows = [(n, "ab"[n % 2], f"text {n}") for n in range(6)]
    keys = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy"}
    gold = suite(tmp_path, {"t.tsv": table(rows, "id\tlabel\ttext")}, t=keys)
    result = scored(tmp_path, {"t.tsv": table((row[1:] for row in rows[::-1]), "prediction\ttext")}, gold)
    assert (result.tasks["t"].score, result.tasks["t"].status) == (1, "official")


def test_lenient_counts_missing_and_unknown_labels_as_wrong(tmp_path):
    rows = [(0, "maybe"), *list(enumerate(CHOICES))[2:]]  # both were right
    files = {f"choice/seed{n}.tsv": table(rows) for n in (1, 2, 3)}
    result = scored(tmp_path, files, lenient=True)
    assert result.tasks["choice"].score == pytest.approx(CHOICE - 0.2)
    assert result.tasks["choice"].status == "provisional"
    assert {"unknown-label", "missing-items"} <= set(codes(result, "warning"))


@pytest.mark.parametrize(
    "files",
    [
        {"choice.txt": table(zip(CHOICES[1:]), "")},
        {"senti.tsv": table(SENTI_ROWS[1:])},
        {"senti.tsv": table(SENTI_ROWS).replace("2.75", "nan")},
        {"nli.tsv": table(NLI_ROWS + NLI_ROWS[:1])},
    ],
)
def test_lenient_never_guesses_an_alignment_or_a_number(tmp_path, files):
    assert not scored(tmp_path, files, lenient=True).ok


def test_one_benchich_file_holds_several_tasks(tmp_path):
    entries = [
        {"train": "x", "test": "senti.jsonl (v2)", "predictions": [float(value) for _, value in SENTI_ROWS]},
        {"train": "x", "test": "choice", "predictions": CHOICES},
        {"train": "x", "test": "other", "predictions": [1]},
    ]
    result = scored(tmp_path, {"all.json": json.dumps({"system": "x", "predictions": entries})})
    assert {name: task.score for name, task in result.tasks.items()} == pytest.approx(
        {"senti": SENTI, "choice": CHOICE}
    )
    assert "'other'" in problem(result, "ignored-file").message


def test_two_files_make_one_run_and_each_feeds_two_tasks(tmp_path):
    def gold_file(labels):
        keys = [(f"{part}-{n}", part) for part in ("br", "pt") for n in (1, 2)]
        return table(((*key, label) for key, label in zip(keys, labels, strict=True)), "id\tslice\tlabel")

    def xml(*items):
        return (
            "<c>"
            + "".join(f'<pair id="{n}" entailment="{e}" similarity="{s}"/>' for n, e, s in items)
            + "</c>"
        )

    shared = {"aliases": ["both"]}
    gold = suite(
        tmp_path,
        {"rte.tsv": gold_file("abba"), "sts.tsv": gold_file([1, 2, 3, 4])},
        rte=shared
        | {
            "kind": "classification",
            "gold": "rte.tsv",
            "metric": "accuracy",
            "run_layout": {"label": "entailment"},
        },
        sts=shared
        | {"kind": "regression", "gold": "sts.tsv", "metric": "mae", "run_layout": {"label": "similarity"}},
    )
    files = {"both-br.xml": xml((2, "b", 2), (1, "a", 1)), "both-pt.xml": xml((1, "b", 3), (2, "b", 6))}
    result = scored(tmp_path, files, gold, details=True)
    assert {name: task.score for name, task in result.tasks.items()} == {"rte": 0.75, "sts": 0.5}
    assert result.tasks["rte"].details.slices == {"br": 1, "pt": 0.5}
    assert result.tasks["sts"].runs[0].files == tuple(files)


TWO_COLUMNS = [(0, 1.5, 1.1), (1, 2.5, 2.1), (2, 3.5, 3.1)]  # off by 0.5 and by 0.1 from 1, 2, 3


@pytest.mark.parametrize(
    ("header", "error"),
    [
        ("id,label,system", None),
        ("id,label,seed_1", None),
        ("id,prediction,pred_std", 0.5),
        ("id,true_length,predicted_length", 0.1),
    ],
)
def test_a_column_wins_only_if_no_other_could_be_the_predictions(tmp_path, header, error):
    gold = labelled(tmp_path, [1, 2, 3], metric="mae")
    result = scored(tmp_path, {"t.csv": table(TWO_COLUMNS, header, ",")}, gold)
    assert codes(result) == ([] if error else ["ambiguous-columns"])
    assert result.tasks["t"].score == (error and pytest.approx(error))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("0\n2.5\n3.5\n", "could be a header"),
        (table(TWO_COLUMNS, "id,model,human", ","), "'human'"),
        (table(TWO_COLUMNS, "id,score,pred_std", ","), "'pred_std'"),
        (table(TWO_COLUMNS, "id,label,prediction_time", ","), "'prediction_time'"),
    ],
)
def test_a_doubtful_reading_is_not_silent(tmp_path, content, words):
    result = scored(tmp_path, {"t.csv": content}, labelled(tmp_path, [1, 2, 3], metric="mae"))
    assert words in problem(result, "uncertain-reading").message
    assert result.tasks["t"].status == "provisional"


def test_an_empty_column_of_answers_is_no_reason_to_take_its_neighbour(tmp_path):
    files = {"t.csv": "id,label,length\n0,,1\n1,,2\n2,,4\n"}
    result = scored(tmp_path, files, labelled(tmp_path, [1, 2, 3], metric="mae"))
    assert "'label' is named like an answer" in problem(result, "ambiguous-columns").message


def test_fasttexts_labels_are_read(tmp_path):
    result = scored(tmp_path, {"t.txt": "__label__a\n" * 3 + "__label__b\n"}, labelled(tmp_path, "aabb"))
    assert result.tasks["t"].score == 0.75


def test_gold_labels_that_differ_in_case_get_a_warning(tmp_path):
    result = scored(tmp_path, {"t.txt": "pos\npos\nneg\n"}, labelled(tmp_path, ["pos", "Pos", "neg"]))
    assert "'pos', 'Pos'" in problem(result, "uncertain-reading").message


def test_guessing_the_name_of_a_gold_column_does_not_show_it(tmp_path):
    files = {"t.tsv": table([(n, "ab"[n % 2], f"SECRET {n}") for n in range(4)], "id\tlabel\trationale")}
    gold = suite(tmp_path, files, t={"kind": "classification", "gold": "t.tsv", "metric": "accuracy"})
    for value in ("?", "SECRET 1"):
        guess = table([(n, "a", value) for n in range(4)], "id\tprediction\trationale")
        result = scored(tmp_path, {"t.tsv": guess}, gold)
        assert (result.ok, "SECRET" in repr(result.problems)) == (True, False)
