"""Where Codabench would surprise an organizer: scores, dates, rules, terms and phases."""

import json
import re
import shutil

import pandas as pd
import pytest
import yaml
from helpers import cli, codes, labelled, suite, table, tree, write
from platform_mock import scores_of, seen, unpacked
from test_shared_task import hosted

import scorer
from scorer.organize import packs


def manifest(bundle):
    return yaml.safe_load((bundle / "competition.yaml").read_bytes())


@pytest.mark.parametrize(
    ("metric", "largest"), [("r2", "100,000"), ("mse", "10,000"), ("mae", "1,000,000,000")]
)
def test_a_wild_prediction_fails_by_a_limit_that_the_pages_state(tmp_path, metric, largest):
    bundle = unpacked(tmp_path, labelled(tmp_path, [1, 2, 3, 4], metric=metric))
    limit = int(largest.replace(",", ""))
    status, _, problems, output = seen(bundle, {"t.txt": f"1\n{limit + 1}\n3\n4\n"})
    assert (status, "scores.json" in output) == (1, False)
    assert "t.txt:2: error[out-of-range]" in problems
    assert f"beyond ±{largest}." in (bundle / "pages/format.md").read_text(encoding="utf-8")
    assert 1e8 < abs(scores_of(bundle, {"t.txt": f"{-limit}\n" * 4})["t"]) < 9_999_999_999


def test_a_wild_run_spoils_only_itself_where_runs_are_systems(tmp_path):
    bundle = unpacked(tmp_path, labelled(tmp_path, [1, 2], metric="mse", combine="best"))
    assert scores_of(bundle, {"t/run1.txt": "1e7\n2\n", "t/run2.txt": "1\n4\n"}) == {"t": 2}


def test_a_score_that_is_too_large_all_the_same_is_cut(tmp_path):
    bundle = unpacked(tmp_path, labelled(tmp_path, [1e6, 3e6], metric="mse"))
    assert scores_of(bundle, {"t.txt": "0\n0\n"}) == {"t": 9_999_999_999}


@pytest.mark.parametrize(
    ("given", "closes"),
    [
        ("2027-03-01", "2027-03-01 23:59:59"),
        ("2027-03-01 00:00", "2027-03-01 00:00:00"),
        ("2027-03-01 AoE", "2027-03-02 11:59:59"),
        ("2027-03-01T17:00+01:00", "2027-03-01 16:00:00"),
        ("2027-03-01 17:00 UTC-3", "2027-03-01 20:00:00"),
        ("2027-07-01 17:00 Europe/Zagreb", "2027-07-01 15:00:00"),
    ],
)
def test_the_deadline_includes_its_day_and_is_printed(tmp_path, given, closes):
    gold = labelled(tmp_path, "ab")
    (phase,) = manifest(unpacked(tmp_path, gold, "--start", "2027-01-01", "--end", given))["phases"]
    assert (phase["start"], phase["end"]) == ("2027-01-01 00:00:00", closes)
    assert (
        f"to {closes} UTC"
        in cli("bundle", "--gold", gold, "--out", tmp_path / "b.zip", "--end", given).stdout
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--end", "1 March"], "is not YYYY-MM-DD"),
        (["--end", "2027-02-30"], "out of range"),
        (["--end", "2027-03-01 Mars/Olympus"], "no zone"),
        (["--end", "9999-12-31 AoE"], "beyond the calendar"),
        (["--dev-end", "9999-12-31"], "beyond the calendar"),
        (["--end", "2020-01-01"], "must end after it starts"),
        (["--dev-end", "2027-03-01", "--end", "2027-03-01"], "test phase must end after"),
        (["--dev-end", "2027-03-01"], "needs a dev part"),
        (["--terms", "latin.md"], "not UTF-8"),
        (["--terms", "empty.md"], "empty"),
    ],
)
def test_what_the_platform_would_refuse_is_not_bundled(tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(write(tmp_path, {"latin.md": "ação".encode("latin-1"), "empty.md": " \n"}))
    done = cli("bundle", "--gold", labelled(tmp_path, "ab"), "--out", "b.zip", *options)
    assert (done.exit_code, (tmp_path / "b.zip").exists()) == (2, False)
    assert words in done.stderr


@pytest.mark.parametrize(
    ("options", "rule", "words"),
    [([], "Force_Last", "Your last"), (["--rule", "best", "--auto-approve"], "Force_Best", "Your best")],
)
def test_scores_reach_the_board_by_a_rule_that_the_pages_state(tmp_path, options, rule, words):
    bundle = unpacked(tmp_path, labelled(tmp_path, "ab"), *options)
    (board,) = manifest(bundle)["leaderboards"]
    assert (board["submission_rule"], board["hidden"]) == (rule, False)
    assert manifest(bundle)["registration_auto_approve"] == bool(options)
    assert words in (bundle / "pages/evaluation.md").read_text()
    assert "`metadata`, `metadata.yaml` or `metadata/`" in (bundle / "pages/format.md").read_text()


def with_dev(folder, *options):
    """The task `u` has no dev part."""
    files = {"t.tsv": table(enumerate("aabb"), "id\tlabel"), "d.tsv": table(enumerate("abbba"), "id\tlabel")}
    keys = {"kind": "classification", "gold": "t.tsv", "metric": "accuracy"}
    gold = suite(folder, files, extra='[groups.all]\ntasks = ["t", "u"]', t=keys | {"dev": "d.tsv"}, u=keys)
    return unpacked(folder, gold, "--dev-end", "2027-02-28", "--end", "2027-03-07", *options)


def test_a_development_phase_is_scored_on_the_dev_files(tmp_path):
    bundle = with_dev(tmp_path)
    (dev, test), tasks = manifest(bundle)["phases"], manifest(bundle)["tasks"]
    assert (dev["end"], test["start"]) == ("2027-02-28 23:59:59", "2027-03-01 00:00:00")
    assert (dev["tasks"], test["tasks"], dev["hide_output"]) == ([0], [1], False)
    reference, kit = tasks[0]["reference_data"], bundle / dev["starting_kit"]
    assert scores_of(bundle, {"t/dev.txt": "a\nb\nb\nb\nb\n"}, reference=reference) == {"t": 0.8}
    status, text, *_ = seen(bundle, {"t.tsv": (kit / "t/seed1.tsv").read_bytes()}, reference)
    assert (status, "split:dev" in text) == (0, True)
    assert "count for nothing" in (bundle / "pages/evaluation.md").read_text()


def test_a_hidden_test_phase_leaves_the_development_board_in_view(tmp_path):
    bundle = with_dev(tmp_path)
    (board,) = manifest(bundle)["leaderboards"]
    assert manifest(bundle)["phases"][1]["hide_output"] is True
    # The platform answers 400 for a board whose columns are all hidden.
    assert [board["hidden"], *(column["hidden"] for column in board["columns"])] == [False] * 4


def test_a_hidden_phase_writes_no_score_anywhere(tmp_path):
    bundle = with_dev(tmp_path)
    uploads = [dict.fromkeys(["t.txt", "u.txt"], "\n".join(run)) for run in ("aabb", "bbaa", "aaab")]
    first, *others = (seen(bundle, files) for files in uploads)
    status, text, problems, output = first
    assert others == [first] * 2
    assert (status, json.loads(output["scores.json"]), output["scores.txt"]) == (0, {}, b"")
    written = text + problems + b"".join(output.values()).decode()
    assert re.findall(r"\d[.,]\d|%|accuracy", written) == []


def test_a_hidden_phase_still_fails_a_broken_upload(tmp_path):
    status, _, problems, output = seen(with_dev(tmp_path), dict.fromkeys(["t.txt", "u.txt"], "a\nb\n"))
    assert (status, "scores.json" in output) == (1, False)
    assert "missing-items" in problems


def test_a_hidden_bundle_is_the_same_whatever_the_labels(tmp_path):
    first, second = (
        tree(unpacked(tmp_path / truth, labelled(tmp_path / truth, truth), "--hide-results"))
        for truth in ("aabab", "bbbaa")
    )
    assert first == second


def test_detailed_results_quote_nothing_of_the_upload(tmp_path):
    bundle = unpacked(tmp_path, labelled(tmp_path, "abba"))
    for run in ("a\nb\nb\nb\n", "a\nb\nb\nPRIVATE\n"):
        output = seen(bundle, {"t/PRIVATE-model.txt": run})[3]
        assert b"PRIVATE" not in output["detailed_results.html"]


@pytest.mark.parametrize("path", ["metadata", "metadata.yaml", "metadata/notes.txt"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_validate_warns_of_a_name_that_the_platform_keeps(tmp_path, path, is_zipped):
    def warnings(name, extra):
        upload = write(tmp_path / name, {"t.txt": "a\nb\nb\nb\n", extra: "notes: none"})
        upload = shutil.make_archive(upload, "zip", upload) if is_zipped else upload
        return codes(scorer.validate(upload, gold=labelled(tmp_path, "abba")), "warning")

    assert "reserved-name" in warnings("a", path)
    assert "reserved-name" not in warnings("b", f"docs/{path}")


def test_a_workbook_is_scored_in_an_image_without_openpyxl(tmp_path):
    unpacked(tmp_path, labelled(tmp_path, "abba"))
    (tmp_path / "upload").mkdir()
    pd.DataFrame({"id": range(4), "prediction": list("abbb")}).to_excel(
        tmp_path / "upload/t.xlsx", index=False
    )
    done, output = hosted(tmp_path / "b.zip", tmp_path / "upload", tmp_path / "app")
    assert json.loads(output.get("scores.json", "{}")) == {"t": 3 / 4}, done.stderr


def test_a_test_phase_may_show_its_results(tmp_path):
    bundle = with_dev(tmp_path, "--show-results")
    assert not manifest(bundle)["phases"][1]["hide_output"]
    assert "| 0.75" in seen(bundle, dict.fromkeys(["t.txt", "u.txt"], "a\na\na\nb\n"))[1]


def test_a_pack_that_does_not_read_back_is_not_bundled(tmp_path, monkeypatch):
    blind = packs.blind
    monkeypatch.setattr(packs, "blind", lambda *given: blind(*given) | {"t.tsv": "id\n0\n1\n"})
    done = cli("bundle", "--gold", labelled(tmp_path, "aba"), "--out", tmp_path / "b.zip")
    assert (done.exit_code, "reads as 2 items, and its gold as 3" in done.stderr) == (2, True)


def test_an_upload_whose_runs_are_not_called_seeds_is_refused(tmp_path):
    bundle = unpacked(tmp_path, labelled(tmp_path, "ab"))
    status, _, problems, _ = seen(bundle, {"t/run1.txt": "a\nb\n", "t/run2.txt": "a\na\n"})
    assert (status, "name them seed1" in " ".join(problems.split())) == (1, True)
    assert scores_of(bundle, {"t/seed1.txt": "a\nb\n", "t/seed2.txt": "a\na\n"}) == {"t": 3 / 4}
