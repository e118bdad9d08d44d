"""The traps of tagging files."""

import pytest
from helpers import MINI, NER, cli, codes, problem, scored, sentences, suite, text, write

import scorer

CLEAN = text("conll-clean")
PREDICTED, GOLD = sentences(CLEAN), sentences((MINI / "ner.conll").read_text(encoding="utf-8"))
TAGS = [[tag for _, tag in sentence] for sentence in PREDICTED]


def lines(tags):
    return "".join(" ".join(sentence) + "\n" for sentence in tags)


def columns(order):
    return "\n".join(
        "".join(order.format(token=t, gold=g, tag=p) + "\n" for (t, g), (_, p) in zip(*pair, strict=True))
        for pair in zip(GOLD, PREDICTED, strict=True)
    )


@pytest.mark.parametrize(
    "order",
    ["{token} {gold} {tag}", "{token} {tag} {gold}", "{token} NN I-NP {gold} {tag}", "{tag}\t{token}"],
)
def test_the_gold_column_is_never_the_one_scored(tmp_path, order):
    assert scored(tmp_path, {"ner.txt": columns(order)}).tasks["ner"].score == pytest.approx(NER)


@pytest.mark.parametrize(
    ("content", "code", "line", "words"),
    [
        (lines(s[:6] for s in TAGS), "token-count", 3, "max_seq_length"),
        (lines([*s, "O"] for s in TAGS), "token-count", 1, "subword"),
        (lines(TAGS[:-1]), "token-count", 4, "Found 4 sentences, expected 5"),
        (lines(TAGS).replace("B-org O", "B-org -100"), "unknown-label", 2, "padding"),
        (CLEAN.replace("živi\tO\n", ""), "token-count", 3, "'u' where 'živi' belongs"),
        (CLEAN.replace("\n\n", "\n", 1), "token-count", 1, "The total number of tokens is right"),
        ("\n\n".join(CLEAN.strip().split("\n\n")[::-1]) + "\n", "token-count", 1, "in another order"),
        (CLEAN.replace("Splitu", "Rijeci"), "token-mismatch", 5, "'Rijeci', expected 'Splitu'"),
        (CLEAN.replace("živi", "Å¾ivi"), "token-mismatch", 3, "another encoding"),
        (CLEAN.replace("O\nu\t", "Ou\t", 1), "unreadable", 3, "ran together"),
        ("1\tAna" + "\t_" * 8 + "\n", "missing-value", 1, "NER=B-loc"),
    ],
)
def test_one_fault_is_one_error_with_its_cause(tmp_path, content, code, line, words):
    result = scored(tmp_path, {"ner.txt": content})
    assert codes(result) == [code]
    assert problem(result, code).line == line
    assert words in problem(result, code).message


def test_messages_do_not_depend_on_gold_labels(tmp_path):
    keys = {"kind": "tagging", "gold": "g.conll", "metric": "macro_f1", "labels": ["O", "B-per", "B-loc"]}
    found = []
    for tag in ("B-per", "B-loc"):
        gold = suite(tmp_path / tag, {"g.conll": f"a\t{tag}\nb\tO\n\nc\t{tag}\n"}, t=keys)
        found.append(scored(tmp_path, {"t/seed1.conll": "a\tX\nb\tO\n\nd\tO\n", "t/seed2.txt": "O\nO"}, gold))
    assert found[0].problems == found[1].problems
    assert set(codes(found[0])) == {"unknown-label", "token-mismatch", "token-count"}


def test_hashtags_that_were_dropped_as_comments_are_named(tmp_path):
    kept = [line for line in text("conll-odd-tokens").split("\n") if not line.startswith("#")]
    assert "comments" in problem(scored(tmp_path, {"tweets.conll": "\n".join(kept)}), "token-count").message


def test_lenient_takes_a_cut_off_tail_for_o(tmp_path):
    cut = scored(tmp_path / "a", {"ner.txt": lines(s[:6] for s in TAGS)}, lenient=True)
    padded = scored(tmp_path / "b", {"ner.txt": lines(s[:6] + ["O"] * len(s[6:]) for s in TAGS)})
    assert cut.tasks["ner"].metrics == padded.tasks["ner"].metrics
    assert cut.tasks["ner"].score < NER
    assert "token-count" in codes(cut, "warning")


@pytest.mark.parametrize(
    "content", [CLEAN.replace("živi\tO\n", ""), lines([*s, "O"] for s in TAGS), lines(TAGS[1:])]
)
def test_lenient_does_not_guess_where_a_token_went(tmp_path, content):
    assert codes(scored(tmp_path, {"ner.txt": content}, lenient=True)) == ["token-count"]


MULTIWORD = "".join(
    f"{number}\t{form}" + "\t_" * 7 + f"\t{misc}\n"
    for number, form, misc in [
        ("1-2", "do", "ner=B-loc"),
        ("1", "de", "_"),
        ("2", "o", "_"),
        ("2.1", "x", "_"),
        ("3", "Rio", "ner=E-loc"),
    ]
)


def test_stanzas_multiword_rows_pass_their_tag_to_their_words(tmp_path):
    keys = {"kind": "tagging", "gold": "g.conll", "metric": "micro_f1"}
    gold = suite(tmp_path, {"g.conll": "de\tB-loc\no\tI-loc\nRio\tI-loc\n"}, t=keys)
    assert scored(tmp_path, {"t.conllu": MULTIWORD}, gold).tasks["t"].score == 1


def test_a_task_may_count_multiword_rows_as_tokens(tmp_path):
    keys = {"kind": "tagging", "gold": "g.conll", "metric": "micro_f1", "multiword": [1]}
    gold = suite(tmp_path, {"g.conll": "do\tO\nde\tO\no\tO\nRio\tB-loc\n"}, t=keys)
    assert scored(tmp_path / "a", {"t.conllu": MULTIWORD}, gold).tasks["t"].metrics["micro_f1"] == 4 / 7
    result = scored(tmp_path / "b", {"t.txt": "O O I-loc"}, gold)
    assert "multiword range rows" in problem(result, "token-count").message


@pytest.mark.parametrize("pair", [lambda token, tag: [token, tag], lambda token, tag: {token: tag}])
def test_pairs_of_token_and_tag_are_read(pair):
    run = [[pair(*row) for row in sentence] for sentence in PREDICTED]
    assert scorer.score({"ner": run}, gold=MINI).tasks["ner"].score == pytest.approx(NER)


def test_lenient_counts_an_unknown_entity_as_seqeval_does(tmp_path):
    gold = write(tmp_path, {"g.conll": "a\tB-PER\nb\tO\nc\tO\n\nd\tB-LOC\n"}) / "g.conll"
    files = {"out.txt": "B-PER B-MISC I-MISC\nO\n"}
    keys = {"labels": ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]}
    assert "lenient=True" in problem(scored(tmp_path, files, gold, keys=keys), "unknown-label").message
    result = scored(tmp_path, files, gold, keys=keys, lenient=True, verify=True)
    assert codes(result) == []
    for mode in ("", "strict_"):  # one of two found is right; PER has F1 1, and LOC and MISC 0
        assert result.tasks["g"].metrics[f"{mode}entity_micro_f1"] == 0.5
        assert result.tasks["g"].metrics[f"{mode}entity_macro_f1"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    "order",
    ["7\t{token}\t{gold}\t-\t-", "7\t{token}\t{gold}\tO", "{gold}\t{token}", "{token} NN B-NP {gold}"],
)
def test_the_golds_columns_are_recognised_by_what_they_hold(tmp_path, order):
    gold = write(tmp_path, {"own/ner.txt": columns(order)}) / "own"
    result = scored(tmp_path, {"out.txt": CLEAN}, gold / "ner.txt", metric="macro_f1")
    assert result.tasks["ner"].score == pytest.approx(NER)
    cli("gold", "init", gold)
    cli("gold", "blind", "--gold", gold, "--out", tmp_path / "pack")
    assert (tmp_path / "pack/ner.conll").read_text(encoding="utf-8") == columns("{token}\t_") + "\n"


@pytest.mark.parametrize(
    ("gold", "words"),
    [
        (columns("{token} {gold} {tag}"), "could be in column 2 or column 3"),
        (columns("{token}\t_"), "Every token has the tag '_'"),
        ("".join(f"{'NV'[n % 2]}\tword{n}\n" for n in range(200)), "more distinct tags"),
    ],
)
def test_gold_whose_tags_cannot_be_identified_is_refused(tmp_path, gold, words):
    with pytest.raises(scorer.ScorerError, match=words):
        scored(tmp_path, {"out.txt": CLEAN}, write(tmp_path, {"g.conll": gold}) / "g.conll")


def test_one_entry_maps_a_type_or_drops_it_under_every_prefix(tmp_path):
    gold = write(tmp_path, {"g.conll": "Ana\tB-person\nIvo\tI-person\nof\tO\nX\tO\n"}) / "g.conll"
    run = {"p.conll": "Ana\tB-PER\nIvo\tE-PER\nof\tO\nX\tS-MISC\n"}
    assert (
        scored(tmp_path, run, gold, keys={"label_map": {"PER": "person", "MISC": "O"}}).tasks["g"].score == 1
    )


def test_with_lenient_each_span_that_cuts_a_token_is_a_wrong_entity(tmp_path):
    gold = write(tmp_path, {"g.conll": "Sylvain\tB-PER\nin\tO\nRiga\tB-LOC\n\nOslo\tB-LOC\n"}) / "g.conll"

    def entity(group, word, start):
        return {
            "entity_group": group,
            "score": 0.9,
            "word": word,
            "start": start,
            "end": start + len(word.lstrip("#")),
        }

    run = [
        [entity("PER", "S", 0), entity("PER", "##ylvain", 1), entity("LOC", "Riga", 11)],
        [entity("LOC", "Oslo", 0)],
    ]
    assert "lenient=True" in problem(scorer.score(run, gold=gold), "invalid-span").message
    (task,) = scorer.score(run, gold=gold, lenient=True, verify=True).tasks.values()
    assert (task.score, task.status) == (pytest.approx(2 * 2 / (4 + 3)), "provisional")
