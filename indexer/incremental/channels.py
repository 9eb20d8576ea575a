"""How a file tells others what they cannot learn by following their own imports.

A file puts items under a channel's keys in one round, and any file reads them from the next on.
"""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import Any, Generic, NewType, TypeVar, get_args

from msgspec import Struct, msgpack

from indexer.incremental.memo import Memo, growing
from indexer.paths import join

T = TypeVar("T", bound=Hashable)

# A key's text and an item. Only `Key.put` makes one, so the item has its channel's type.
Contribution = NewType("Contribution", tuple[str, Hashable])

encode_item = msgpack.Encoder().encode

_names: set[str] = set()


class Channel(Generic[T]):
    """Declared as `Channel[ItemType](name)`. Its keys belong to a file or a definition.

    A growing channel may gain items after it was first read. Any other must be complete by then,
    unless the memo forgets its answers in between.
    """

    def __init__(self, name: str, *, is_growing: bool = False) -> None:
        if name in _names:
            raise ValueError(f"Two channels are named {name!r}. Give one of them another name.")
        _names.add(name)
        self.name = name
        self.read = growing(self._items) if is_growing else self._read_once

    def at(self, place: str, name: str = "") -> Key[T]:
        return Key(self, f"{place}|{self.name}|{name}")

    def _read_once(self, memo: Memo, key: str) -> tuple[T, ...]:
        memo.record(key)
        return self._items(memo, key)

    def peek(self, memo: Memo, key: str) -> tuple[T, ...]:
        """The index keeps no such read: the caller needs a key that changes when it matters."""
        memo.record_privately(key)
        return self._items(memo, key)

    def _items(self, memo: Memo, key: str) -> tuple[T, ...]:
        encoded = memo.items_at(key)
        if not encoded:
            return ()
        known, decode = memo.decoded.setdefault(self.name, {}), self._decoder.decode
        return tuple([known.get(one) or known.setdefault(one, decode(one)) for one in encoded])

    def decode(self, encoded: bytes) -> T:
        item: T = self._decoder.decode(encoded)
        return item

    @cached_property
    def _decoder(self) -> msgpack.Decoder[Any]:
        return msgpack.Decoder(get_args(vars(self)["__orig_class__"])[0])


class FolderChannel(Channel[T]):
    """A channel whose keys belong to a folder, such as a project's. The root is ""."""

    def at(self, place: str, name: str = "") -> Key[T]:
        return Key(self, join(place, f"|{self.name}|{name}"))


class Key(Struct, Generic[T], frozen=True, gc=False):
    channel: Channel[T]
    text: str

    def put(self, item: T) -> Contribution:
        return Contribution((self.text, item))

    def read(self, memo: Memo) -> tuple[T, ...]:
        """What all files put here in earlier rounds, each once and in a repeatable order."""
        return self.channel.read(memo, self.text)
