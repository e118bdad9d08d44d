"""A task's tags: how they are spelt, and what each says of an entity."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from scorer.align.items import Items
from scorer.base.arrays import LABEL, Floats, Ints, Values, starts_of
from scorer.base.problems import suggestion
from scorer.fields.base import Spelling
from scorer.fields.labels import NO_ANSWER, Cause, Decoded, LabelField, caseless
from scorer.kinds.tagging import schemes
from scorer.kinds.tagging.schemes import PREFIXES, Scheme, Tagged
from scorer.metrics.matching import Entities
from scorer.read import lists
from scorer.read.cells import Cell, is_number, number_of, text_of

# A token's label is its tag. These fields follow from the tags: its class for the token metrics, its file's
# scheme, and whether it is the first of its entity to break that scheme.
CLASS, SCHEME, ILL_FORMED = "class", "scheme", "ill_formed"
UNTYPED = "entity"
Tag = tuple[str, str]  # its prefix, as one of BIES, and its type
_LETTERS = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_STYLES = [
    re.compile(style, re.DOTALL)
    for style in (
        "(?P<letter>[BIESLUM])[-_](?P<type>.+)",
        "(?P<type>.+)[-_](?P<letter>[BIESLUM])",
        "(?P<letter>[BIESLUM])(?P<type>)",
    )
]
_AS_BIO = {"S-": "B-", "U-": "B-", "E-": "I-", "L-": "I-"}


def _matches(labels: Iterable[str]) -> dict[str, re.Match[str]]:
    """Return the parts of the labels that are in the style which most of them have."""
    labels = list(labels)
    best = max(({m.string: m for m in map(style.fullmatch, labels) if m} for style in _STYLES), key=len)
    opens = any(match["letter"] in "BI" or match["type"] for match in best.values())
    return best if opens else {}


def strays(labels: Sequence[str]) -> list[str]:
    """Return the labels that say nothing of entities."""
    known = _matches(labels)
    return [label for label in labels if label != "O" and label not in known]


def are_mostly_entity_tags(labels: Sequence[str]) -> bool:
    return len(strays(labels)) < len(labels) / 2


def as_bio(labels: Sequence[str]) -> tuple[str, ...]:
    """Return BIOES and BILOU tags as BIO. Any others stay as they are."""
    if not all(label == "O" or (label[:2] in (*_AS_BIO, "B-", "I-") and label[2:]) for label in labels):
        return tuple(labels)
    if not any(label[0] in "BSU" for label in labels):  # IOE
        return tuple(labels)
    return tuple(dict.fromkeys(_AS_BIO.get(label[:2], label[:2]) + label[2:] for label in labels))


def completed(labels: Sequence[str]) -> tuple[str, ...]:
    """Return each type with each prefix, since a type of single tokens may be predicted on several."""
    if strays(labels):
        return tuple(labels)
    parts = _matches(labels)
    types = sorted({tag["type"] for tag in parts.values()})
    examples = {
        tag["letter"]: tag for tag in sorted(parts.values(), key=lambda tag: "BIMELSU".index(tag["letter"]))
    }
    if all(label == "O" or label[:2] in ("B-", "I-") for label in labels):
        return ("O", *(prefix + name for name in types for prefix in ("B-", "I-")))
    spelt = (
        t.string[: t.start("type")] + name + t.string[t.end("type") :]
        for name in types
        for t in examples.values()
    )
    return tuple(dict.fromkeys(["O", *spelt, *labels]))


class TagSet:
    """The classes, then the tags that other schemes have for the same types, and then no answer."""

    def __init__(self, classes: Sequence[str], unprefixed: bool) -> None:
        """Take a label that has no prefix for a type, as IO does, if `unprefixed`."""
        self.classes = tuple(classes)
        meanings: dict[str, Tag] = {
            label: (_LETTERS[match["letter"]], match["type"] or UNTYPED)
            for label, match in _matches(classes).items()
        }
        if unprefixed and strays(classes):
            meanings = {label: ("I", label) for label in classes if label != "O"}
        self.has_entities = len(meanings) + ("O" in classes) == len(classes)
        meanings = meanings if self.has_entities else {}
        self.types = [*dict.fromkeys(name for _, name in meanings.values()), NO_ANSWER]
        self.class_of = {meanings[label]: code for code, label in enumerate(classes) if label in meanings}
        others = self._other_tags()
        self.tags = [*classes, *(f"{prefix}-{name}" for prefix, name in others)]
        self.code_of = self.class_of | {tag: len(classes) + at for at, tag in enumerate(others)}
        self.meanings = [*(meanings.get(label) for label in classes), *others, None]
        self.prefix = np.array([PREFIXES.index(tag[0]) if tag else 0 for tag in self.meanings])
        self.type = np.array([self.types.index(tag[1]) if tag else -1 for tag in self.meanings])
        self.label = np.array([*range(len(classes)), *map(self._folded, others), len(classes)])

    def _other_tags(self) -> list[Tag]:
        used = {prefix for prefix, _ in self.class_of}
        tags = [(prefix, name) for name in self.types[:-1] for prefix in "BIES" if prefix not in used]
        return [tag for tag in tags if used != {"B", "I"} or self._folded(tag) < len(self.classes)]

    def _folded(self, tag: Tag) -> int:
        return self.class_of.get(({"S": "B", "E": "I"}.get(tag[0], tag[0]), tag[1]), len(self.classes))

    def tagged(self, tags: Ints, items: Items) -> Tagged:
        opens_sentence = np.zeros(len(items), bool)
        opens_sentence[items.unit_starts] = True
        at = np.flatnonzero((self.type >= 0).take(tags))
        return Tagged(at, self.prefix[tags[at]], self.type[tags[at]], opens_sentence)

    def unanswered(self, tags: Ints, items: Items) -> Entities:
        """Return each stretch with no valid answer as an entity of its own type, which counts as spurious."""
        at = np.flatnonzero(tags == len(self.tags))
        if not len(at):
            return Entities(at, at, at)
        opens = (np.diff(at, prepend=-2) > 1) | (np.diff(items.unit_of[at], prepend=-1) > 0)
        return Entities(at[opens], at[np.roll(opens, -1)], np.full(opens.sum(), len(self.types) - 1))

    def values(self, tags: Ints, scheme: Scheme, ill_formed: Ints) -> Values:
        """Return all fields of these tags. `ill_formed` are the tokens that break the scheme."""
        breaks_scheme = np.zeros(len(tags), bool)
        breaks_scheme[ill_formed] = True
        schemes_used = np.full(len(tags), schemes.ALL.index(scheme), np.int8)
        return Values({LABEL: tags, CLASS: self.label[tags], SCHEME: schemes_used, ILL_FORMED: breaks_scheme})

    def of_entities(self, entities: Entities, items: Items, scheme: Scheme) -> Values:
        """Return the fields of a run with these entities, with the classes of a gold in this scheme."""
        lengths = entities.last - entities.first + 1
        tokens = np.repeat(entities.first - starts_of(lengths), lengths) + np.arange(lengths.sum())
        owner = np.full(len(items), -1)
        owner[tokens] = np.repeat(np.arange(len(lengths)), lengths)
        inside = np.flatnonzero(owner >= 0)
        prefixes = np.where(np.diff(owner, prepend=-1)[inside] == 0, schemes.INSIDE, schemes.BEGIN)
        codes = np.array(
            [[self.code_of.get((p, name), len(self.tags)) for name in self.types] for p in PREFIXES]
        )
        tags = np.full(len(items), self.tags.index("O") if "O" in self.tags else len(self.tags))
        tags[inside] = codes[prefixes, entities.type[owner[inside]]]
        values = self.values(tags, schemes.IOB2, inside[:0])
        tagged = self.tagged(tags, items)
        values[CLASS][tagged.at] = self.label[codes[tagged.written_in(scheme), tagged.types]]
        return values

    @cached_property
    def class_table(self) -> Ints:
        """The class of each prefix and type."""
        return np.array(
            [[self.class_of.get((p, name), len(self.classes)) for name in self.types] for p in PREFIXES]
        )


def _with_all_prefixes(label_map: Mapping[str, str], tags: TagSet) -> dict[str, str]:
    """Return the map with each entry for an entity type, such as PER to person, under every prefix."""
    of_types = {
        f"{letter}{joint}{spelling}": "O" if meant == "O" else f"{letter}-{meant}"
        for spelling, meant in label_map.items()
        if tags.has_entities and meant in ("O", *tags.types)
        for letter in _LETTERS
        for joint in "-_"
    }
    return of_types | dict(label_map)


class TagField(LabelField):
    """A value is a place among the tag set's tags, in whichever scheme and style the file spells it."""

    def __init__(
        self,
        tags: TagSet,
        spelling: Spelling,
        order: Sequence[str] = (),
        template_scheme: Scheme = schemes.IOB2,
        unprefixed: bool = False,
    ) -> None:
        self.tagset = tags
        self.template_scheme = template_scheme
        self.unprefixed = unprefixed
        self.types = {caseless(name): name for name in tags.types[:-1]}
        super().__init__(
            tags.tags, replace(spelling, label_map=_with_all_prefixes(spelling.label_map, tags)), order
        )
        self.offered = tags.classes

    def respelt(self, folded: str) -> Decoded | None:
        matches = filter(None, (style.fullmatch(folded.upper()) for style in _STYLES))
        tags = [(_LETTERS[match["letter"]], caseless(match["type"]) or UNTYPED) for match in matches]
        if self.unprefixed:
            tags.append(("I", folded))
        for prefix, name in tags:
            if (code := self.tagset.code_of.get((prefix, self.types.get(name, "")))) is not None:
                return Decoded(code)
        return None

    def _numbered(self, cell: Cell) -> Decoded:
        """Read a list of a score for each class as the best one's number."""
        scores = lists.flat(cell) if self.listed and lists.is_list(cell) else None
        if not scores or len(scores) != len(self.listed) or not all(map(is_number, scores)):
            return super()._numbered(cell)
        best = super()._numbered(int(np.argmax(list(map(number_of, scores)))))
        return Decoded(best.code, "Took the class with the highest score.")

    def is_well_formed(self, cell: Cell) -> bool:
        if not self.tagset.has_entities:
            return super().is_well_formed(cell)
        return bool(_STYLES[0].fullmatch(text_of(cell).strip())) and not strays(
            [*self.offered, text_of(cell)]
        )

    def respells(self, name: str, unused: Sequence[str]) -> bool:
        """Compare an entity tag by its type, with the types of which the run has no tag."""
        if not self.tagset.has_entities:
            return super().respells(name, unused)
        used_types = {tag[2:] for tag in self.offered if tag not in unused}
        return super().respells(name[2:], [one for one in self.types.values() if one not in used_types])

    def cause(self, cell: Cell) -> Cause:
        text = text_of(cell)
        if caseless(text) in self.types:
            return " Entity types need B- on their first token and I- on the others.", [{"run_scheme": "IO"}]
        if self.types and _STYLES[0].fullmatch(text.strip()):
            return f"{suggestion(text, self.offered)} Write the task's own types.", [
                {"label_map": ...},
                {"lenient": True},
            ]
        return super().cause(cell)

    def placeholders(self, chance: Floats) -> list[str]:
        """Return tags of which each is O, or a whole entity."""
        alone = {"IOB2": "B", "IOE2": "E", "BIOES": "S"}.get(self.template_scheme.name, "I")
        meanings = zip(self.tagset.tags, self.tagset.meanings, strict=False)
        tags = [tag for tag, meaning in meanings if meaning is None or meaning[0] == alone] or self.offered
        return [tags[int(number * len(tags))] for number in chance.tolist()]
