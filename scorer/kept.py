"""Remembering what has been worked out from a frozen record, for as long as the record lives."""

from collections.abc import Callable, Hashable
from typing import TypeVar, cast

Found = TypeVar("Found")


class Keeper:
    def kept(self, name: Hashable, make: Callable[[], Found]) -> Found:
        store: dict[Hashable, object] = vars(self).setdefault("_kept", {})
        if name not in store:
            store[name] = make()
        return cast(Found, store[name])
