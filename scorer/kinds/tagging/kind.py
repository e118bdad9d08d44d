"""The tagging kind. Token metrics take each tag that occurs in the gold for a class, `O` too."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from scorer.align.expected import Aligned
from scorer.align.items import Items
from scorer.base.arrays import LABEL, Values
from scorer.base.choosing import Question, setting
from scorer.base.problems import Log, Refusal, quoted
from scorer.base.toml_keys import PLACES, key, one_of
from scorer.fields import gold_labels
from scorer.fields.base import Field, Spelling, within_line
from scorer.kinds.labelled import Labelled
from scorer.kinds.tagging import schemes, tagset
from scorer.kinds.tagging.pair import TagPair
from scorer.kinds.tagging.schemes import Scheme, Tagged
from scorer.kinds.tagging.tagset import CLASS, ILL_FORMED, SCHEME, TagField, TagSet
from scorer.kinds.tagging.tokens import Tokens
from scorer.kinds.task import Gold, Task
from scorer.metrics import agreement, classes, entities
from scorer.metrics.base import Known, Metric
from scorer.read.cells import Cells, text_of, texts_of, whole_number
from scorer.read.names import name_words

_METRICS: dict[str, Metric[TagPair]] = {
    **classes.catalogue("token ", gold_only=True),
    "accuracy": classes.accuracy("token "),
    **agreement.METRICS,
    **entities.catalogue(),
    **entities.catalogue(strict=True),
}
_USUAL = [
    f"{level}{average}_f1" for level in ("", "entity_", "strict_entity_") for average in ("macro", "micro")
]
_SCHEME_NAME = one_of(*sorted(schemes.BY_NAME))
_BOTH_LEVELS = "NER metrics are over tokens, O included. Entity F1 is seqeval's macro F1."
_LINK = re.compile(r"\(\d|\d+[:;)]")  # as in 1:VID and (12)
_TWO_TAGS = re.compile(r"[,|;/ ][BIESLU]-")


@dataclass(frozen=True, kw_only=True)
class Tagging(Labelled[TagPair]):
    name = "tagging"

    multiword: tuple[int, ...] = key(PLACES, ())
    documents: tuple[int, ...] = key(PLACES, ())
    scheme: str | None = key(_SCHEME_NAME, None)
    run_scheme: str | None = key(_SCHEME_NAME, None)

    keeps_ranges: bool = False  # range rows are tokens, though `multiword` does not say where
    scheme_seen: str | None = None  # the gold's, once that is read

    def fields(self, task: Task, spelling: Spelling) -> Mapping[str, Field]:
        scheme = schemes.BY_NAME.get(self.run_scheme or "") or self._gold_scheme or schemes.IOB2
        if self._counts_as_bio(scheme) and not self.run_scheme:
            scheme = schemes.IOB2
        return {LABEL: TagField(self.tags, spelling, self.order, scheme, self.run_scheme == "IO")}

    @property
    def alignment(self) -> Tokens:
        return Tokens(self.keeps_ranges or bool(self.multiword), self.multiword, self.documents)

    def metrics(self) -> Mapping[str, Metric[TagPair]]:
        return _METRICS

    def pair(self, gold: Gold, run: Values) -> TagPair:
        return TagPair(gold, run, self.tags, self.positive_label)

    @cached_property
    def tags(self) -> TagSet:
        """The tag set. The classes of BIOES and BILOU gold are BIO's, unless the task names its scheme."""
        classes = self.labels if self.scheme else tagset.as_bio(self.labels)
        return TagSet(classes, unprefixed="IO" in (self.scheme, self.scheme_seen))

    @property
    def _of_entities(self) -> bool:
        return bool(self.scheme) or tagset.are_mostly_entity_tags(self.labels)

    @property
    def _gold_scheme(self) -> Scheme | None:
        return schemes.BY_NAME.get(self.scheme or self.scheme_seen or "")

    def _counts_as_bio(self, scheme: Scheme | None) -> bool:
        return scheme is schemes.BIOES and all(prefix in "BI" for prefix, _ in self.tags.class_of)

    def usual_metrics(self) -> Sequence[str]:
        return _USUAL

    def default_metric(self) -> str:
        return "entity_micro_f1" if self._of_entities else "macro_f1"

    def companion(self, official: Metric[TagPair]) -> tuple[str, str, str] | None:
        is_shown = not official.of_entities and self.tags.has_entities
        return ("entity_macro_f1", "entity F1", _BOTH_LEVELS) if is_shown else None

    def gold_values(
        self, task: Task, items: Items, cells: Mapping[str, Cells], log: Log
    ) -> tuple[Task, Values]:
        kind = self
        if not self.labels:
            written = _tags_in(task, items, cells[LABEL], log)
            kind = replace(self, labels=tagset.completed(written if self.scheme else tagset.as_bio(written)))
        if task.metric.of_entities and not kind._of_entities and "O" in kind.labels:
            kind = replace(kind, scheme_seen="IO")
        field = TagField(kind.tags, Spelling(), self.order)
        tags = gold_labels.coded(field, task.label_map, cells[LABEL], items.lines, log)
        if (self.scheme or task.metric.of_entities) and not kind.tags.has_entities:
            stray = tagset.strays(kind.labels)[0]
            message = (
                f"Found {quoted(stray)}, which is no entity tag, so {task.metric.title} does not exist. "
                "Say what it is with `label_map` or `unlabelled`, by --set or in suite.toml, "
                "or choose another metric."
            )
            log.add("broken-gold", message, int(items.lines[(tags == kind.tags.tags.index(stray)).argmax()]))
        tagged = kind.tags.tagged(tags, items)
        scheme = kind._scheme_of_gold(tagged, log)
        values = kind.tags.values(tags, scheme, tagged.ill_formed(scheme))
        return task.having(labels=kind.labels, scheme_seen=scheme.name), values

    def _scheme_of_gold(self, tagged: Tagged, log: Log) -> Scheme:
        scheme = self._gold_scheme or tagged.scheme()
        if not tagged.fits(scheme):
            log.add("broken-gold", f"The gold has prefixes that {self.scheme} does not. Correct `scheme`.")
        elif not self.scheme and scheme is not schemes.IOB2:
            as_bio = " Token metrics take them as BIO, unless `scheme` is set."
            log.add(
                "assumed",
                f"The gold's tags are {scheme.name}.{as_bio if self._counts_as_bio(scheme) else ''}",
            )
        return scheme

    def finish(self, task: Task, items: Items, run: Aligned, log: Log) -> Aligned:
        """Find the run's own scheme, for its entities, and give its tokens the classes of the gold's."""
        tags = run.values[LABEL]
        tagged = self.tags.tagged(tags, items)
        expected = self._gold_scheme or schemes.IOB2
        scheme = schemes.BY_NAME.get(self.run_scheme or "") or tagged.scheme(expected, bool(self.scheme))
        if not tagged.fits(scheme):
            message = f"Found prefixes that {self.run_scheme} does not have. Correct `run_scheme`."
            log.add("unknown-label", message)
        if scheme is not expected:
            log.add("adapted", f"Read the tags as {scheme.name}.")
            self._doubt_the_scheme(task, tagged, scheme, expected, log)
        values = self.tags.values(tags, scheme, tagged.ill_formed(scheme))
        target = schemes.IOB2 if self._counts_as_bio(expected) else expected
        if scheme is target or (self._counts_as_bio(scheme) and target is schemes.IOB2):
            return replace(run, values=values)
        if self.run_scheme or scheme.prefixes != target.prefixes:
            values[CLASS][tagged.at] = self.tags.class_table[tagged.written_in(target), tagged.types]
        elif not task.metric.of_entities:
            remedy = setting(f"run_scheme={scheme.name}", f"run_scheme={target.name}")
            converted = f"converted from {scheme.name} to {target.name}"
            Question("the tags' classes", remedy).doubt("as they are written", converted, log)
        return replace(run, values=values)

    def _doubt_the_scheme(
        self, task: Task, tagged: Tagged, taken: Scheme, expected: Scheme, log: Log
    ) -> None:
        """Warn where a strict metric gets a run with one prefix, which may be a fault and no scheme."""
        is_strict = any(part.family.startswith("strict_") for part in task.metric.simple_parts)
        has_one_prefix = len(np.unique(tagged.prefix)) == 1
        if is_strict and has_one_prefix and not self.run_scheme and tagged.fits(expected):
            remedy = setting(f"run_scheme={taken.name}", f"run_scheme={expected.name}")
            Question("the tags", remedy).doubt(taken.name, f"ill-formed {expected.name}", log)

    def lint(self, task: Task, items: Items, run: Aligned, log: Log) -> None:
        wrong = np.flatnonzero(run.values[ILL_FORMED])
        if not len(wrong):
            return
        scheme = schemes.ALL[run.values[SCHEME][0]]
        tag = quoted(self.tags.tags[run.values[LABEL][wrong[0]]]) + within_line(run.lines, wrong[0])
        fault = (
            "opens an entity without B-" if scheme is schemes.IOB2 else f"cannot stand here in {scheme.name}"
        )
        log.add(
            "invalid-transition", f"{tag} {fault}. Scored as written.", int(run.lines[wrong[0]]), len(wrong)
        )

    def digest(self, run: Values) -> str:
        """Take runs for the same if their classes are, in whichever scheme they are written."""
        return super().digest(Values({CLASS: run[CLASS]}))

    def known(self) -> Known:
        return Known(self.tags.classes, self.tags.types[:-1], self.positive_label)

    def faults(self, task: Task) -> list[str]:
        return super().faults(task) + ([] if task.inputs is None else ["A tagging task has no 'inputs'."])

    def scoring_keys(self) -> dict[str, Any]:
        return super().scoring_keys() | ({"labels": list(self.tags.classes)} if self.labels else {})

    def with_more_labels(self, labels: Collection[str]) -> Self:
        written = (*self.labels, *sorted(labels))
        return replace(self, labels=tagset.completed(written if self.scheme else tagset.as_bio(written)))

    def for_another_part(self) -> Self:
        return replace(self, multiword=(), documents=(), keeps_ranges=self.alignment.keeps_ranges)

    def for_a_pack(self) -> Self:
        """Write down an unusual scheme, since a pack has no tags to tell it by."""
        is_usual = self._gold_scheme in (None, schemes.IOB2) or self._counts_as_bio(self._gold_scheme)
        return replace(self, documents=(), scheme=self.scheme or (None if is_usual else self.scheme_seen))


def _doubt_links(tags: Collection[str], log: Log) -> None:
    """Warn where many tags open with a number and a sign, as those of expressions and mentions do."""
    links = sorted(tag for tag in tags if _LINK.match(tag))
    if len(links) > len(tags) / 3:
        remedy = "Such links cannot be scored: write them as B- and I- tags, or list the tags as `labels`."
        question = Question(f"the gold's {quoted(links[0])}", remedy)
        question.doubt("a tag", "a number that links tokens", log)


def _doubt_text_among_tags(distinct: list[str], cells: Cells, log: Log) -> None:
    """Warn of tags with spaces, and of many odd ones in a gold whose tokens mostly have entity tags."""
    strays = set(tagset.strays(distinct))
    odd = sorted(tag for tag in strays if " " in tag)
    if "O" in distinct and 4 * sum(text_of(cell).strip() in strays for cell in cells) < len(cells):
        odd = sorted(strays) if len(distinct) > len(strays) + 1 else odd
    if odd:
        remedy = setting("gold_layout.comment=MARK", "'labels=[…]'")
        Question(f"the gold's {quoted(odd[0])}", remedy).doubt(
            "a tag", "a part of a line that is no token", log
        )


def _tags_in(task: Task, items: Items, cells: Cells, log: Log) -> tuple[str, ...]:
    """Return the gold's tags, for a task that lists none."""
    distinct = [text.strip() for text in texts_of(list(dict.fromkeys(cells)))]
    of_entities = tagset.are_mostly_entity_tags(distinct)
    if of_entities:
        mapped = {tag: task.label_map[tag] for tag in tagset.strays(distinct) if tag in task.label_map}
        cells = [mapped.get(text_of(cell).strip(), cell) for cell in cells] if mapped else cells
        for tag in list(filter(_TWO_TAGS.search, distinct))[:3]:
            question = Question(f"the gold's {quoted(tag)}", setting("'labels=[…]' and label_map"))
            question.doubt("one tag with an odd type", "several tags", log)
    else:
        _doubt_text_among_tags(distinct, cells, log)
        _doubt_links(distinct, log)
    needs_names = task.metric.of_entities or {"ner", "ne"} & set(name_words(items.label_name or ""))
    if needs_names and None not in map(whole_number, distinct):
        message = (
            "The tags are numbers, and entities need their names. Put labels.txt beside a lone gold file, "
            "or list `labels` in order with `numbered = true`."
        )
        raise Refusal("unknown-label", message, int(items.lines[0]))
    # A part of speech may well be a dash or a question mark.
    return gold_labels.found_in(cells, log, marks=of_entities, joints=" ")  # ADP+DET is one tag
