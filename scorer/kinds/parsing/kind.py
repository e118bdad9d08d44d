"""The kind `conllu`, and how its files are aligned: by the characters of their text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, cycle, zip_longest
from typing import Any

import numpy as np

from scorer.align import clusters
from scorer.align.base import Aligned, Alignment, Expected, GoldFile
from scorer.align.items import Items
from scorer.base.arrays import LABEL, Floats, Values, starts_of
from scorer.base.problems import Log, Refusal, listed, quoted
from scorer.fields.base import Field, Spelling
from scorer.fields.texts import TextField
from scorer.kinds.base import Gold, Kind, Task
from scorer.kinds.parsing import words
from scorer.kinds.parsing.pair import ParsePair
from scorer.kinds.parsing.words import (
    EMPTY,
    FORM,
    HAS_TREE,
    OPENS_SENTENCE,
    PARAGRAPH,
    TOKEN,
    UPOS,
    without_spaces,
)
from scorer.metrics.base import Metric
from scorer.metrics.parsing import METRICS, OfParses
from scorer.read import conllu, document
from scorer.read.cells import Cells
from scorer.read.document import Document
from scorer.read.layout import Layout
from scorer.read.table import Table

# The two kinds of input that participants may get. For both, an item holds its piece of the running text.
RAW_TEXT = "text"
TOKENS = "tokens"
_PLACEHOLDER_TAGS = ("NOUN", "VERB", "ADJ", "ADV", "PRON", "ADP")
_EXCERPT_LENGTH = 20  # how many characters a message shows from where two texts differ


class _WordField(TextField):
    @property
    def help(self) -> str:
        return "You may split the text into tokens and sentences in any way, but not change its characters."

    def placeholders(self, chance: Floats) -> list[str]:
        return [_PLACEHOLDER_TAGS[int(number * len(_PLACEHOLDER_TAGS))] for number in chance.tolist()]


def _running_text(items: Items) -> list[str]:
    return items.texts[TOKENS if TOKENS in items.texts else RAW_TEXT]


def _characters(items: Items) -> str:
    return without_spaces("".join(_running_text(items)))


def _of_raw_text(raw: str) -> Items:
    """Split the text at spaces and into paragraphs, so that the items do not reveal the gold's tokens."""
    paragraphs = [chunks for paragraph in raw.split(PARAGRAPH) if (chunks := paragraph.split())]
    if not paragraphs:
        raise Refusal("empty-file", "The file has no text.")
    pieces = []
    for first, *others in paragraphs:
        pieces += [PARAGRAPH + first, *(" " + chunk for chunk in others)]
    return Items(
        keys=[piece.strip() for piece in pieces],
        lines=np.zeros(len(pieces), np.intp),
        starts=starts_of(list(map(len, paragraphs))),
        texts={RAW_TEXT: pieces},
        text_name=RAW_TEXT,
    )


def _token_ends(pieces: list[str]) -> dict[int, int]:
    """Map the index of each token's first word to the index after its last word.

    A token's text is stored on its first word, so a word without text continues a multiword token.
    """
    starts = [index for index, piece in enumerate(pieces) if piece]
    return dict(zip(starts, [*starts[1:], len(pieces)], strict=True))


def _word_line(number: int, form: str, tag: str | None, misc: str) -> str:
    """Return a CoNLL-U line. With a tag, it has a placeholder parse in which the head is the word before."""
    if tag is None:
        annotation = [EMPTY] * 6
    else:
        annotation = [form, tag, tag, "Number=Sing", str(number - 1), "dep" if number > 1 else "root"]
    return "\t".join([str(number), form, *annotation, EMPTY, misc])


def _as_conllu(items: Items, tags: Sequence[str] = ()) -> str:
    """Return the items' tokens and words as CoNLL-U, with a placeholder parse if there are tags."""
    pieces = _running_text(items)
    token_ends = _token_ends(pieces)
    numbers = (np.arange(len(items)) - items.unit_starts[items.unit_of] + 1).tolist()
    lines = []
    for index, (number, form, tag) in enumerate(zip(numbers, items.keys, cycle(tags or [None]))):
        if index > 0 and number == 1:
            lines.append("")
        misc = EMPTY
        if index in token_ends:
            end = token_ends[index]
            token = pieces[index].strip()
            if end < len(pieces) and not pieces[end][0].isspace():
                misc = "SpaceAfter=No"
            if end > index + 1 or token != form.strip():  # the token needs a range line of its own
                lines.append("\t".join([f"{number}-{number + end - index - 1}", token, *[EMPTY] * 7, misc]))
                misc = EMPTY
        lines.append(_word_line(number, form, tag, misc))
    return "\n".join(lines) + "\n\n"


def _report_mismatch(parse: words.Words, wanted: str, log: Log) -> None:
    """Report the first character at which the parse differs from the text of the test set."""
    given = "".join(parse.cells[TOKEN])
    offset = next(index for index, pair in enumerate(zip_longest(given, wanted)) if pair[0] != pair[1])

    def excerpt(text: str) -> str:
        return f"has {quoted(text[offset : offset + _EXCERPT_LENGTH])}" if offset < len(text) else "ends"

    message = (
        f"The text differs from the test set's: here the file {excerpt(given)}, "
        f"and the test set {excerpt(wanted)}. "
        "Tokens may be split in any way, but only spaces may be added or left out."
    )
    word = int(np.searchsorted(list(accumulate(map(len, parse.cells[TOKEN]))), offset, "right"))
    log.add("token-mismatch", message, parse.lines[min(word, len(parse.lines) - 1)])


class Characters(Alignment):
    """The items are the gold's words. A run keeps its own words, and its pair matches the two."""

    item = "word"
    suffix = ".conllu"
    file_help = "CoNLL-U, with ten columns for each word and a blank line after each sentence."

    has_a_fixed_form = True
    form = "token"

    def read_gold(self, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        if blind and not conllu.recognises(document.text):
            return GoldFile(_of_raw_text(document.text), {}, Layout())
        parse = words.read(document.text)
        text_name = TOKENS if blind else RAW_TEXT
        lines = np.array(parse.lines)
        cluster = layout.cluster
        items = Items(
            keys=parse.cells[FORM],
            lines=lines,
            starts=np.flatnonzero(parse.cells[OPENS_SENTENCE]),
            clusters=None if cluster is False else clusters.by_marks(document, lines, cluster),
            texts={text_name: parse.running_text},
            text_name=text_name,
        )
        return GoldFile(items, parse.cells, layout)

    def table(self, document: Document, layout: Layout) -> Table:
        parse = words.read(document.text)
        starts = np.flatnonzero(parse.cells[OPENS_SENTENCE])
        return Table([parse.cells[FORM]], np.array(parse.lines), starts=starts)

    def align(self, document: Document, layout: Layout, expected: Expected, log: Log) -> Aligned | None:
        if document.tree:
            raise Refusal("unreadable", "A parse is a CoNLL-U file, and not lists or records.")
        parse = words.read(document.text)
        wanted = _characters(expected.items)
        if "".join(parse.cells[TOKEN]) != wanted:
            _report_mismatch(parse, wanted, log)
            return None
        edges = [0, *accumulate(map(len, parse.cells[TOKEN]))]
        for name, rows in expected.items.slices.items():
            start = len(without_spaces("".join(_running_text(expected.items)[: rows[0]])))
            if start not in edges:
                message = f"This token crosses into the slice {quoted(name)}. End it where that slice starts."
                log.add("token-mismatch", message, parse.lines[int(np.searchsorted(edges, start)) - 1])
        return Aligned(words.values_of(parse.cells), np.array(parse.lines))

    def pack_suffix(self, items: Items) -> str:
        return self.suffix if TOKENS in items.texts else document.RAW_TEXT

    def write_inputs(self, items: Items) -> str:
        return _as_conllu(items) if TOKENS in items.texts else "".join(items.texts[RAW_TEXT]).strip() + "\n"

    def have_the_same_items(self, pack: Items, gold: Items) -> bool:
        return _characters(pack) == _characters(gold)

    def write_run(self, items: Items, predictions: Mapping[str, list[str]], layout: Layout) -> str:
        public = items if TOKENS in items.texts else _of_raw_text(self.write_inputs(items))
        return _as_conllu(public, predictions[LABEL])


def _parse_metrics(metrics: Iterable[Metric[Any]]) -> list[OfParses]:
    return [part for metric in metrics for part in metric.simple_parts if isinstance(part, OfParses)]


def _needs_trees(task: Task) -> bool:
    return any(part.needs_trees for part in _parse_metrics([task.metric]))


@dataclass(frozen=True, kw_only=True)
class Conllu(Kind[ParsePair]):
    name = "conllu"
    alignment = Characters()
    is_open = True
    has_a_table_of_metrics = True

    # These come from the gold. A blind pack does not reveal whether the gold fills the optional columns.
    relations: tuple[str, ...] = ()
    parts_of_speech: tuple[str, ...] = ()
    unfilled: frozenset[str] = frozenset(["xpos", "features"])

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        return {LABEL: _WordField(spelling)}

    def metrics(self) -> Mapping[str, Metric[ParsePair]]:
        return METRICS

    def pair(self, gold: Gold, run: Values) -> ParsePair:
        return ParsePair(gold, run)

    def drafted_metrics(self, gold: Gold) -> list[Any]:
        return ["las" if gold.answers[HAS_TREE].all() else "upos"]

    def read_gold(self, task: Task, document: Document, layout: Layout, blind: bool, log: Log) -> GoldFile:
        file = super().read_gold(task, document, layout, blind, log)
        if task.inputs != (TOKENS,):
            return file
        return replace(
            file, items=replace(file.items, texts={TOKENS: _running_text(file.items)}, text_name=TOKENS)
        )

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        values = words.values_of(dict(cells))
        if _needs_trees(task) and not values[HAS_TREE].all():
            log.add(
                "broken-gold",
                f"The gold has no trees, which {task.metric.title} needs. Choose another metric.",
            )
        relations = {relation.lower() for relation in set(values[LABEL])}
        for metric in _parse_metrics(task.metrics.values()):
            if metric.without and relations.isdisjoint(relation.lower() for relation in metric.without):
                log.add("broken-gold", f"No word of the gold has the relation {listed(metric.without)}.")
        task = task.having(
            relations=tuple(sorted(set(values[LABEL]))),
            parts_of_speech=tuple(sorted(set(values[UPOS]))),
            unfilled=frozenset(words.unfilled(values)),
        )
        return task, values

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """Spell relations and parts of speech in the gold's letter case. spaCy writes ROOT for root."""
        values = Values(run.values)
        for field, spellings in ((LABEL, self.relations), (UPOS, self.parts_of_speech)):
            gold_spelling_of = {spelling.lower(): spelling for spelling in spellings}
            unknown = sorted(set(values[field]).difference(spellings))
            respelt = {
                tag: gold_spelling_of[tag.lower()] for tag in unknown if tag.lower() in gold_spelling_of
            }
            if respelt:
                log.add("adapted", f"Read {listed(respelt)} without regard to letter case.")
                values[field] = np.array([respelt.get(tag, tag) for tag in values[field].tolist()], object)
        return replace(run, values=values)

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        if _needs_trees(task) and not run.values[HAS_TREE].all():
            message = f"The file has no trees, which {task.metric.title} needs. Fill in HEAD and DEPREL."
            log.add("missing-value", message, int(run.lines[0]), remedies=[{"metric": "upos"}])
            return
        compared = {column for metric in _parse_metrics([task.metric]) for column in metric.compares}
        if missing := sorted(compared & (words.unfilled(run.values) - self.unfilled)):
            message = f"Every word has _ as its {missing[0]}, which {task.metric.title} needs. Fill it in."
            log.add("missing-value", message, int(run.lines[0]))

    def faults(self, task: Task) -> list[str]:
        faults = []
        if task.inputs not in (None, (RAW_TEXT,), (TOKENS,)):
            faults.append(f"""The 'inputs' of a conllu task are ["{RAW_TEXT}"] or ["{TOKENS}"].""")
        layouts = replace(task.gold_layout, cluster=None), task.run_layout
        has_table_keys = task.column or task.label_map or task.unlabelled or task.missing is not None
        if has_table_keys or task.needs_rows or any(layout != Layout() for layout in layouts):
            faults.append(
                "A conllu task takes no keys for columns, labels or layout, except gold_layout.cluster. "
                "To score one column, make it a tagging task."
            )
        return faults

    def exported(self, gold: Gold, shown: list[str]) -> dict[str, list[Any]]:
        """Return a row for each sentence, with a list for each field."""
        columns: dict[str, list[Any]] = {
            "id": list(range(1, gold.units + 1)),
            "tokens": gold.by_unit(gold.keys),
        }
        if gold.values:
            for title in ("lemma", "upos", "xpos", "feats", "head", "deprel"):
                columns[title] = [[word[title] for word in sentence] for sentence in gold.perfect.plain]
        return columns
