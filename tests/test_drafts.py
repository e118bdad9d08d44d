"""`gold init` on ordinary gold that does not say how it is to be read."""

import re
import tomllib

import pytest
from helpers import as_json, cli, table, write
from test_answers import NORMS

TEXTS = [f"This is the text with the number {n}." for n in range(12)]


def rows(header, make):
    return table([(n, text, *make(n)) for n, text in enumerate(TEXTS)], f"id\ttext\t{header}")


@pytest.mark.parametrize(
    ("name", "content", "keys", "comment"),
    [
        (
            "all.tsv",
            rows("label\tsplit", lambda n: ("ab"[n % 2], "test" if n > 5 else "train")),
            {"gold_layout": {"where": {"split": "test"}}},
            'the rows with split = "test"',
        ),
        (
            "all.tsv",
            rows("joy\tfear", lambda n: (n % 2, n % 3 // 2)),
            {"kind": "multilabel", "labels": ["joy", "fear"]},
            'gold_layout.label = "joy"',
        ),
        (
            "all.tsv",
            rows("topic\ttone", lambda n: ("ab"[n % 2], "xyz"[n % 3])),
            {"labels": ["a", "b"]},
            'gold_layout.label = "tone"',
        ),
        (
            "EN_dev.tsv",
            rows("label", lambda n: "ab"[n % 2]),
            {"gold": "EN_dev.tsv", "average_over": "seen"},
            "no test set",
        ),
        ("hr.norm", NORMS, {"kind": "tagging", "labels": "any"}, ""),
    ],
    ids=["a split column", "columns of 0 and 1", "two columns", "a dev file", "normal forms"],
)
def test_the_first_try_gives_a_draft(tmp_path, name, content, keys, comment):
    done = cli("gold", "init", write(tmp_path / "task", {name: content}))
    draft = (tmp_path / "task/suite.toml").read_text("utf-8")
    (task,) = tomllib.loads(draft)["tasks"].values()
    for key, value in keys.items():
        assert task[key] == value or value.items() <= task[key].items()
    assert comment in done.output


def test_a_draft_with_an_open_question_is_not_ready_until_it_is_answered(tmp_path):
    content = rows("end_position\tpolarity\ttone", lambda n: (10 + 7 * n, "ab"[n % 2], "xyz"[n % 3]))
    cli("gold", "init", write(tmp_path, {"t.tsv": content}))
    draft = (tmp_path / "suite.toml").read_text("utf-8")
    task = tomllib.loads(draft)["tasks"]["t"]
    assert (task["kind"], task["gold_layout"]["label"]) == ("classification", "polarity")
    assert as_json("gold", "check", "--gold", tmp_path)["tasks"][0]["state"] == "open question"
    write(tmp_path, {"suite.toml": re.sub(r"questions = \[.*?\n\]\n", "", draft, flags=re.DOTALL)})
    assert as_json("gold", "check", "--gold", tmp_path)["tasks"][0]["state"] == "ready"


def test_documents_are_no_tasks(tmp_path):
    prose = "".join(f"{text}\n" for text in TEXTS)
    write(tmp_path, {"a.txt": prose, "a.ann": "T1\tThing 0 4\tThis\nT2\tThing 5 7\tis\n", "b.txt": prose})
    done = cli("gold", "init", tmp_path)
    assert (done.exit_code, (tmp_path / "suite.toml").exists()) == (2, False)
