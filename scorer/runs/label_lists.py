"""The labels.txt and config.json files of a submission, which say what class numbers mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from scorer.base import limits
from scorer.base.problems import Refusal
from scorer.fields.base import LABEL_LIST, MODEL_CONFIG
from scorer.read.document import decode, json_values, with_plain_line_ends
from scorer.runs.member import Member


class LabelLists:
    """Each is read once, however many runs and tasks lie below it."""

    def __init__(self, members: Iterable[Member], read: Callable[[Member], bytes]) -> None:
        self._read = read
        self._at = {(m.folder, m.name): m for m in members if m.name in (LABEL_LIST, MODEL_CONFIG)}
        self._texts: dict[Member, str | Refusal] = {}

    def __contains__(self, member: Member) -> bool:
        return (member.folder, member.name) in self._at

    def of(self, run: Member) -> tuple[Member, ...]:
        """Return the nearest labels.txt at or above the file, and then the config.json beside it."""
        parts = run.folder.split("/")
        lists = (self._at.get(("/".join(parts[:depth]), LABEL_LIST)) for depth in range(len(parts), -1, -1))
        nearest = next((member for member in lists if member not in (None, run)), None)
        config = self._at.get((run.folder, MODEL_CONFIG))
        return tuple(member for member in (nearest, config) if member is not None and member != run)

    def lines(self, member: Member, most: int) -> list[str]:
        """Return a class for each line. Beyond `most`, the last holds all the rest."""
        if member not in self._texts:
            self._texts[member] = self._text(member)
        text = self._texts[member]
        if isinstance(text, Refusal):
            raise Refusal(text.code, f"{member.path}: {text.message}")
        return text.split("\n", most) if text else []

    def _text(self, member: Member) -> str | Refusal:
        if member.name == MODEL_CONFIG:
            return "\n".join(name.replace("\n", " ") for name in self._id2label(member))
        try:
            return with_plain_line_ends(decode(self._read(member))).rstrip()
        except Refusal as refusal:
            return refusal

    def _id2label(self, config: Member) -> list[str]:
        """Return a model's labels in order, and none for any other file of that name."""
        try:
            limits.enforce(config.size, limits.CONFIG_BYTES, "bytes")
            names = json_values(with_plain_line_ends(decode(self._read(config))))[0][0]["id2label"]
            return [str(names[str(number)]) for number in range(len(names))]
        except (Refusal, LookupError, TypeError):
            return []
