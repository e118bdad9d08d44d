"""`gold fetch`, on generated stand-ins for the source files, which a server on loopback hands out."""

import json
import sqlite3
import threading
import time
import tracemalloc
from collections import Counter
from contextlib import closing
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest
from helpers import as_json, cli, problem, tree, write

import scorer
from scorer.suites import builtin
from scorer.suites.builtin import benchich, sources, user_tables

PINNED = sources.pinned()
# HateBR 1.0's classes. The first nine have 10 rows or more.
HATEBR = {"0": 3500, "-1": 2798, "5": 479, "8": 80, "7": 46, "2": 28, "3": 20, "4": 15, "5,8": 11}
HATEBR |= {"3,8": 6, "6": 6, "2,5": 4, "1": 2, "4,6": 2, "9": 1, "5,7": 1, "3,5": 1}


def stand_in(name):
    if name.endswith(".conllu"):
        rows = [
            ("1-2", "nisam", "_"),
            ("1", "ni", "_"),
            ("2", "sam", "NER=O"),
            ("3", "#Ana", "A=b|NER=B-per"),
        ]
        return "# text = x\n" + "".join(f"{n}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for n, form, misc in rows)
    if name.endswith(".ner"):
        return "1\tu\tO:\n1\tNišu\tB-loc\n2\tda\tO\n"
    if name.endswith(".xml"):
        pair = '<pair id="{0}" entailment="{1}" similarity="{0}.5"><t>t{0}</t><h>h{0}</h></pair>'
        return f"<c>{pair.format(1, 'None')}{pair.format(2, 'Entailment')}</c>"
    if name.endswith(".csv"):
        return "id,comentario,label_final\n" + "".join(f"{n},texto {n},{n // 50}\n" for n in range(100))
    if name == "ParlaSent_BCS.jsonl":
        rows = [("train", "Positive"), ("dev", "Negative"), ("dev", "Positive"), ("test", "M_Negative")]
        rows = [
            {"split": part, "reconciliation": level, "country": "HR", "sentence": "s"} for part, level in rows
        ]
        return "".join(json.dumps(row) + "\n" for row in rows)
    rows = [
        {"sentence_id": n + 1, "annotator1": level, "label": "Neutral", "country": "HR", "sentence": "s"}
        if name.startswith("Parla")
        else {"idx": n, "label": n} | dict.fromkeys(("premise", "question", "choice1", "choice2"), "x")
        for n, level in enumerate(["N_Neutral", "M_Positive"])
    ]
    return "".join(json.dumps(row) + "\n" for row in rows)


FILES = {name: stand_in(name).encode() for name in PINNED}


@pytest.fixture(autouse=True)
def faults(monkeypatch):
    """Serves FILES. What is put in the dict, by file name, spoils that file's download."""
    chosen = {"asked": (asked := []), "waits": []}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            data, fault = FILES[self.path[1:]], chosen.get(self.path[1:])
            if fault == "silent":
                return time.sleep(0.5)
            asked.append(self.path[1:])
            if isinstance(fault, list) and fault:
                self.send_response(fault.pop(0))
                self.send_header("Retry-After", "7")
                return self.end_headers()
            self.send_response(404 if fault == "gone" else 200)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return self.wfile.write({"cut": data[:9], "wrong": data[::-1]}.get(str(fault), data))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        pins = {n: sources.Source(n, address + n, len(d), sha256(d).hexdigest()) for n, d in FILES.items()}
        monkeypatch.setattr(sources, "pinned", lambda: pins)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sources, "time", SimpleNamespace(sleep=chosen["waits"].append))
        yield chosen
        server.shutdown()


def test_the_pins_are_the_published_ones(data):
    listed = pd.concat(pd.read_csv(data / f"{name}.tsv", sep="\t") for name in ("sources", "train-and-dev"))
    assert {(s.url, s.sha256) for s in PINNED.values() if not s.blob} == set(
        zip(listed.url, listed.sha256, strict=True)
    )


def test_a_download_builds_every_task_with_its_traps(tmp_path):
    done = cli("gold", "fetch", "benchich", "--gold", tmp_path)
    built = tree(tmp_path / "benchich")
    assert (done.exit_code, done.stdout.count("ready")) == (0, 10)
    assert "Fetching hr500k-test.conllu" in done.stderr
    assert built["reldi-hr.conll"] == b"nisam\tO\nni\tO\nsam\tO\n#Ana\tB-per\n\n"
    assert built["setimes-sr.conll"].decode() == "u\tO\nNišu\tB-loc\n\nda\tO\n\n"
    assert built["parlasent-bcs.tsv"] == b"id\tlabel\tslice\tsentence\n1\t2\tHR\ts\n2\t4\tHR\ts\n"


@pytest.mark.parametrize(
    ("fault", "words"),
    [("cut", "cut off"), ("wrong", "SHA-256"), ("gone", "Not Found"), ("silent", "timed out")],
)
def test_a_failed_download_leaves_only_checked_files(tmp_path, faults, monkeypatch, fault, words):
    monkeypatch.setattr(sources, "TIMEOUT", 0.2 if fault == "silent" else 30)
    faults["hr500k-test.conllu" if fault == "silent" else "test-mk.jsonl"] = fault
    done = cli("gold", "fetch", "benchich", "--gold", tmp_path / "gold")
    assert (done.exit_code, words in done.stderr) == (2, True)
    assert tree(tmp_path).items() <= {f"gold/.sources/{name}": data for name, data in FILES.items()}.items()


def test_a_second_try_downloads_only_what_is_missing_or_spoilt(tmp_path, faults):
    faults["test-mk.jsonl"] = "cut"
    assert cli("gold", "fetch", "benchich", "--gold", tmp_path).exit_code == 2
    del faults["test-mk.jsonl"], faults["asked"][:]
    write(tmp_path, {".sources/test-sl.jsonl": "{}"})
    assert cli("gold", "fetch", "benchich", "--gold", tmp_path).exit_code == 0
    assert faults["asked"] == ["test-sl.jsonl", "test-mk.jsonl"]


@pytest.mark.parametrize(("answers", "status"), [([429, 503, 500], 0), ([502] * 9, 2)])
def test_a_busy_server_is_asked_again_when_it_says(tmp_path, faults, answers, status):
    faults["test-mk.jsonl"] = list(answers)
    done = cli("gold", "fetch", "benchich", "--gold", tmp_path)
    assert (done.exit_code, faults["waits"]) == (status, [7] * min(len(answers), 5))
    assert done.stderr.count("Waiting 7 s") == len(faults["waits"])


def test_a_pin_may_be_a_git_blob_id():
    source = sources.Source("f", "", blob="ce013625030ba8dba906f756967f9e9ca394464a")  # git hash-object
    assert source.fault(b"hello\n") is None
    assert "Git blob id" in source.fault(b"hello")


def test_parts_are_built_where_their_sources_are_and_stay(tmp_path, faults):
    faults["hr500k-train.conllu"] = "gone"
    fetch = ["gold", "fetch", "benchich", "--gold", tmp_path]
    done = cli(*fetch, "--split", "train", "--split", "dev")
    assert done.exit_code == 0
    assert "Not built: the train part of hr500k" in done.stdout
    assert "--source copa-hr-dev=FILE" in done.stdout
    own = write(tmp_path, {"val.jsonl": FILES["test-hr.jsonl"], "other.jsonl": '{"a": 1}'})
    assert "'premise'" in cli(*fetch, "--source", f"copa-hr-dev={own}/other.jsonl").stderr
    assert cli(*fetch, "--source", f"copa-hr-dev={own}/val.jsonl").exit_code == 0
    assert cli(*fetch).exit_code == 0
    assert list(scorer.load(tmp_path, "copa-hr", split="dev").label) == ["0", "1"]
    assert list(scorer.load(tmp_path, "parlasent-bcs", split="train").label) == [5.0, 1.0]
    with pytest.raises(scorer.ScorerError, match="gold fetch benchich --split train"):
        scorer.load(tmp_path, "hr500k", split="train")


def test_an_interrupt_keeps_the_suite_that_was_there(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    cli("gold", "fetch", "benchich", "--gold", tmp_path)
    before = tree(tmp_path)
    monkeypatch.setattr(benchich.writing, "tsv", interrupt)
    assert cli("gold", "fetch", "benchich", "--gold", tmp_path).exit_code == 130
    assert tree(tmp_path) == before


def test_files_from_a_folder_are_checked_too(tmp_path):
    fetch = ["gold", "fetch", "benchich", "--from", write(tmp_path / "in", FILES), "--gold"]
    assert cli(*fetch, tmp_path / "a").exit_code == 0
    write(tmp_path / "in", {"test-sl.jsonl": "{}"})
    assert "SHA-256" in cli(*fetch, tmp_path / "b").stderr
    assert not (tmp_path / "b").exists()


def test_a_users_folder_of_the_same_name_is_not_overwritten(tmp_path):
    write(tmp_path, {"benchich/hr500k.conll": "mine"})
    assert cli("gold", "fetch", "benchich", "--gold", tmp_path).exit_code == 2
    assert tree(tmp_path / "benchich") == {"hr500k.conll": b"mine"}


def test_without_the_users_files_the_rest_is_built(tmp_path):
    done = cli("gold", "fetch", "pelle", "--gold", tmp_path / "gold")
    assert (done.exit_code, done.stdout.count("ready")) == (0, 5)
    assert all(words in done.stdout for words in ("--source hatebr=FILE", "on request", "kaggle.com"))
    done = cli(write(tmp_path / "p", {"tcu.txt": "x"}), "--gold", tmp_path / "gold")
    assert (done.exit_code, "--source tcu=FILE" in done.stderr) == (2, True)


def test_one_export_has_both_suites_and_no_sorted_train_part(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("benchich", "pelle"):
        assert cli("gold", "fetch", name, "--split", "train", "--split", "dev").exit_code == 0
    assert cli("gold", "export", "--out", "data/").exit_code == 0
    assert {"setimes-sr/train.json", "assin-rte/dev.json"} <= tree(tmp_path / "data").keys()
    train = pd.read_json("data/hatebr2-binary/train.json", lines=True)
    assert set(train.label[:10]) == {0, 1}  # the source has 50 of one, and then 50 of the other
    built = parts(tmp_path / "gold", "hatebr2-binary")["train"]
    assert dict(zip(train.sentence, map(str, train.label), strict=True)) == dict(
        zip(built.text, built.label, strict=True)
    )


PELLE = ["assin-rte", "assin-sts", "assin2-rte", "assin2-sts"]
PELLE += ["hatebr-binary", "hatebr-classes", "hatebr-level", "tcu"]


@pytest.mark.parametrize(
    ("system", "published"),
    [
        ("Albertina PT-BR NoBrWaC", [0.8943, 0.8693, 0.9040, 0.8543, None, None, None, None]),
        ("Albertina PT-BR base", [0.8292, 0.8237, 0.8762, None, 0.90, 0.47, 0.45, 0.82]),
        ("BERTimbau large", [0.8613, 0.8532, 0.8891, 0.8495, None, None, None, None]),
        ("XLM-R base", [0.8148, 0.8192, 0.8703, 0.8026, None, None, None, None]),
    ],
)
def test_pelle_has_the_papers_rows(system, published):
    tasks = builtin.definition("pelle").tasks
    assert [tasks[name].references.get(system) for name in PELLE] == published


def parts(gold, task):
    names = {"train": f"train-{task}", "dev": f"dev-{task}", "test": task}
    return {
        part: pd.read_csv(gold / f"pelle/{name}.tsv", sep="\t", dtype=str) for part, name in names.items()
    }


def fingerprints(gold):
    return {task["name"]: task["fingerprint"] for task in as_json("gold", "check", "--gold", gold)["tasks"]}


def test_hatebr(tmp_path):
    levels = [0] * 3500 + [1] * 1281 + [2] * 1440 + [3] * 779
    frame = pd.DataFrame(
        {
            "instagram_comments": [f'comentário "{n}",\nfim' for n in range(7000)],
            "offensive_language": [min(level, 1) for level in levels],
            "offensiveness_levels": levels,
            "hate_speech": list(Counter(HATEBR).elements()),
        }
    )
    frame.to_csv(tmp_path / "h.csv", index=False)
    gold = tmp_path / "gold"
    assert (
        cli("gold", "fetch", "pelle", "--gold", gold, "--source", f"hatebr={tmp_path}/h.csv").exit_code == 0
    )
    binary, level, classes = (parts(gold, f"hatebr-{task}") for task in ("binary", "level", "classes"))
    for split in (binary, level, classes):
        assert [len(part) for part in split.values()] == [5581, 698, 698]
        assert set(pd.concat(split.values()).text) == set(frame.instagram_comments[:6977])
    assert list(binary["test"].text) == list(level["test"].text)
    assert Counter(binary["test"].label) == {"0": 350, "1": 348}
    for label, size in list(HATEBR.items())[:9]:
        assert abs(Counter(classes["test"].label)[label] - size / 10) < 1
    pinned = fingerprints(gold)
    assert [pinned[f"hatebr-{task}"] for task in ("binary", "level", "classes")] == [
        "4b9ee5d59f5d",
        "a51a843cee91",
        "de04739a12a7",
    ]
    assert (
        "another split"
        in problem(scorer.score({"hatebr-binary": [0, 1] * 349}, gold=gold), "protocol").message
    )

    assert cli("gold", "fetch", "pelle", "--gold", gold).exit_code == 0
    assert fingerprints(gold) == pinned
    assert cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack").exit_code == 0
    assert (tmp_path / "pack/dev/hatebr-level.tsv").read_bytes() == (
        gold / "pelle/dev-hatebr-level.tsv"
    ).read_bytes()


def database(path, frame):
    with closing(sqlite3.connect(path)) as connection:
        frame.to_sql("acordaos", connection)
    return path


def test_tcu_from_sqlite_and_from_csv(tmp_path):
    kinds = [f"TIPO {kind}" for kind in range(29) for _ in range(10 * (kind + 1))]
    frame = pd.DataFrame({"tipo_processo": kinds, "sumario": [f"sumário {n}" for n in range(len(kinds))]})
    frame.rename(columns={"sumario": "texto"}).to_csv(tmp_path / "t.csv")
    given = {
        "a": [f"tcu={database(tmp_path / 't.db', frame)}"],
        "b": [f"tcu={tmp_path}/t.csv", "--tcu-text=texto"],
    }
    for name, source in given.items():
        done = cli("gold", "fetch", "pelle", "--gold", tmp_path / name, "--source", *source)
        assert (done.exit_code, "warning: The paper has 35,414" in done.stdout) == (0, True)
        assert Counter(parts(tmp_path / name, "tcu")["test"].label) == {
            f"TIPO {k}": k + 1 for k in range(5, 29)
        }
        assert fingerprints(tmp_path / name)["tcu"] == "2bcd960df10a"
    done = cli("gold", "fetch", "pelle", "--gold", tmp_path / "c", "--source", given["b"][0])
    assert "no column 'sumario'" in done.stderr
    assert not (tmp_path / "c" / "pelle").exists()


def test_sqlite_is_not_loaded_whole(tmp_path):
    path = database(tmp_path / "t.db", pd.DataFrame({"text": ["x" * 20_000] * 1000}))
    tracemalloc.start()
    read = sum(len(text) for (text,) in user_tables.rows(path, "acordaos", ["text"]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert read == 20_000_000
    assert peak < read / 10
