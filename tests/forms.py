"""The same predictions as each tool would write them. Each function returns file contents by name."""

import csv
import json
from io import BytesIO, StringIO
from xml.sax.saxutils import quoteattr

import numpy as np
import pandas as pd


def _lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def _blocks(sentences, line):
    return "\n".join("".join(line(n, *row) + "\n" for n, row in enumerate(s, 1)) for s in sentences)


def _rescheme(tags, single, last):
    """BIOES or BILOU."""
    ends = [tag != "O" and after != "I" + tag[1:] for tag, after in zip(tags, [*tags[1:], "O"], strict=True)]
    return [
        {"B": single, "I": last}[tag[0]] + tag[1:] if end else tag
        for tag, end in zip(tags, ends, strict=True)
    ]


def _jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def tagging(task, sentences):
    """A sentence is a list of (token, gold, predicted)."""
    tags = [[row[2] for row in s] for s in sentences]
    tokens = [[row[0] for row in s] for s in sentences]
    flat = [tag for sentence in tags for tag in sentence]
    conll = _blocks(sentences, lambda _, token, gold, tag: f"{token}\t{tag}")
    frame = pd.DataFrame(
        [(n, token, tag) for n, s in enumerate(sentences) for token, _, tag in s],
        columns=["sentence_id", "words", "labels"],
    )
    empty = "\t_" * 7
    return {
        "plain.conll": conll,
        "windows.conll": "\ufeff" + conll.replace("\n", "\r\n"),
        "header.tsv": "token\ttag\n" + conll,
        "flair.tsv": _blocks(sentences, lambda _, *row: " ".join(row)),
        "gold-last.tsv": "token\tprediction\tgold\n"
        + _blocks(sentences, lambda _, t, g, p: f"{t}\t{p}\t{g}"),
        "numbered.conll": _blocks(sentences, lambda n, token, _, tag: f"{n}\t{token}\t{tag}"),
        "confidence.conll": _blocks(sentences, lambda _, token, gold, tag: f"{token}\t{tag}\t0.93"),
        "tags.txt": _lines(zip(flat)),
        "tags-in-blocks.txt": _blocks(sentences, lambda _, token, gold, tag: tag),
        "run_ner.txt": _lines(tags, " "),
        "bioes.txt": _lines((_rescheme(s, "S", "E") for s in tags), " "),
        "bilou.json": json.dumps([_rescheme(s, "U", "L") for s in tags], indent=1),
        "classla.conllu": _blocks(sentences, lambda n, t, _, tag: f"{n}\t{t}{empty}\tNER={tag.upper()}"),
        "plus.conllup": "# global.columns = ID FORM RELDI:NE\n"
        + _blocks(sentences, lambda n, token, _, tag: f"{n}\t{token}\t{'*' if tag == 'O' else tag}"),
        "frame.csv": frame.to_csv(index=False),
        "indexed.csv": frame.to_csv(),
        "frame.tsv": frame.to_csv(sep="\t", index=False),
        "excel.csv": frame.to_csv(sep=";", index=False, quoting=csv.QUOTE_ALL),
        "records.json": frame.to_json(orient="records"),
        "sentences.jsonl": _jsonl({"tokens": t, "predictions": p} for t, p in zip(tokens, tags, strict=True)),
        "columns.json": json.dumps({"tokens": tokens, "predictions": tags}),
        "benchich.json": json.dumps(
            {"system": "x", "predictions": [{"test": f"{task} (test)", "predictions": flat}]}
        ),
    }


def _savetxt(values, **options):
    np.savetxt(out := BytesIO(), np.array(values, float), **options)
    return out.getvalue().decode()


def _quoted(rows, separator):
    csv.writer(out := StringIO(), delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return out.getvalue()


def tables(task, ids, gold, values):
    rows = list(zip(ids, values, strict=True))
    frame = pd.DataFrame({"id": ids, "prediction": values})
    forms = {
        "plain.tsv": _lines([("id", "prediction"), *rows]),
        "reversed.tsv": _lines([("Prediction", "ID"), *(row[::-1] for row in rows[::-1])]),
        "no-header.csv": _lines(rows, ","),
        "spaces.txt": _lines(rows, " "),
        "values.txt": _lines(zip(values)),
        "run_glue.txt": _lines([("index", "prediction"), *enumerate(values)]),
        "gold-beside.csv": frame.assign(label=gold, text='a, "b"\nc').to_csv(),
        "series.csv": pd.Series(values).to_csv(),
        "series-no-index.csv": pd.Series(values).to_csv(index=False),
        "excel.csv": "\ufeffRun 1;\r\n;\r\n" + frame.to_csv(sep=";", decimal=",", index=False) + ";\n",
        "one-column-excel.csv": frame[["prediction"]].to_csv(sep=";", decimal=",", index=False),
        "write.table.txt": _quoted([["x"], *((str(n), value) for n, value in enumerate(values, 1))], " "),
        "write.csv.csv": _quoted(
            [["", "id", "pred"], *((str(n), *row) for n, row in enumerate(rows, 1))], ","
        ),
        "superglue.jsonl": _jsonl({"idx": key, "label": value} for key, value in rows),
        "list.json": json.dumps(values),
        "by-id.json": json.dumps(dict(rows[::-1]), indent=2),
        "pairs.json": json.dumps(rows),
        "wrapped.json": json.dumps({"model": "x", "predictions": values}),
        **{f"{o}.json": frame.to_json(orient=o) for o in ("records", "columns", "split", "index", "table")},
        "benchich.json": json.dumps({"predictions": [{"train": None, "test": task, "predictions": values}]}),
        "assin.xml": "<corpus>\n"
        + "".join(f'<pair id="{k}" prediction={quoteattr(str(v))}/>\n' for k, v in rows)
        + "</corpus>",
    }
    if not isinstance(values[0], str):
        forms["savetxt.txt"] = _savetxt(values)
        forms["savetxt-header.txt"] = _savetxt(rows, header="id prediction")
    return forms
