"""Classes, their ancestors and their members, from the `bases` table."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from indexer.languages.conventions import Chunk
from indexer.query.ids import id_list

if TYPE_CHECKING:
    from indexer.query.snapshot import Snapshot

_BASE = "coalesce(base_id, outside_name, '')"


class Hierarchy:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._bases: dict[int, list[int | str]] = {}
        self._families: dict[int, list[Chunk]] = {}
        self._orders: dict[int, list[int | str]] = {}
        self._outside: dict[int, list[str]] = {}
        self._outside_of_family: dict[int, list[str]] = {}
        self._heirs: dict[int, list[int]] | None = None  # Once all are read.

    def read_all(self) -> None:
        """For a question that will ask about most classes."""
        self._heirs, bases = defaultdict(list), defaultdict(list)
        sql = f"SELECT class_id, {_BASE} FROM bases ORDER BY position"
        for class_id, base in self._snapshot.rows(sql):
            bases[class_id].append(base)
            if isinstance(base, int):
                self._heirs[base].append(class_id)
        self._bases.update((one, list(dict.fromkeys(own))) for one, own in bases.items())

    def lineage(self, cls: Chunk) -> list[Chunk]:
        """The class and its ancestors in the workspace, in the order that members are sought."""
        return [self._snapshot.chunk(item) for item in self._order(cls.id) if isinstance(item, int)]

    def outside_bases(self, cls: Chunk, *, direct: bool = False) -> list[str]:
        """The names of the outside ancestors. A base that is not known at all is ''."""
        if direct:
            return [item for item in self.direct_bases(cls.id) if isinstance(item, str)]
        if cls.id not in self._outside:
            self._outside[cls.id] = [item for item in self._order(cls.id) if isinstance(item, str)]
        return self._outside[cls.id]

    def outside_bases_of_family(self, cls: Chunk) -> list[str]:
        """Those of the class and of everything below it, each once."""
        if cls.id not in self._outside_of_family:
            bases = (base for one in self.family(cls) for base in self.outside_bases(one))
            self._outside_of_family[cls.id] = list(dict.fromkeys(bases))
        return self._outside_of_family[cls.id]

    def members(self, cls: Chunk) -> dict[str, list[Chunk]]:
        """Each member's definitions, from the nearest class that has any."""
        members: dict[str, list[Chunk]] = {}
        is_member = self._snapshot.conventions(cls).is_member
        for ancestor in self.lineage(cls):
            own: dict[str, list[Chunk]] = {}
            for child in self._snapshot.children(ancestor):
                if child.name not in members and is_member(child, ancestor != cls):
                    own.setdefault(child.name, []).append(child)
            members |= own
        return members

    def subclasses(self, *classes: Chunk) -> list[Chunk]:
        if self._heirs is not None:
            heirs = {one for cls in classes for one in self._heirs.get(cls.id, ())}
            return sorted(map(self._snapshot.chunk, heirs), key=lambda chunk: chunk.order)
        ids = id_list(cls.id for cls in classes)
        return self._snapshot.chunks(f"c.id IN (SELECT class_id FROM bases WHERE base_id IN {ids})")

    def family(self, cls: Chunk) -> list[Chunk]:
        """The class and everything below it."""
        if cls.id not in self._families:
            family, level, seen = [cls], [cls], {cls.id}
            while level := [chunk for chunk in self.subclasses(*level) if chunk.id not in seen]:
                seen.update(chunk.id for chunk in level)
                family += level
            self._families[cls.id] = family
        return self._families[cls.id]

    def direct_bases(self, class_id: int) -> list[int | str]:
        """Each one's id or outside name, in order."""
        if self._heirs is not None:
            return self._bases.get(class_id, [])
        if class_id not in self._bases:
            sql = f"SELECT {_BASE} FROM bases WHERE class_id = ? ORDER BY position"
            self._bases[class_id] = list(dict.fromkeys(self._snapshot.column(sql, class_id)))
        return self._bases[class_id]

    def _order(self, class_id: int) -> list[int | str]:
        if known := self._orders.get(class_id):
            return known
        # An explicit stack, as generated code can inherit deeper than the recursion limit.
        stack, entered = [class_id], set()
        while stack:
            current = stack[-1]
            if current in self._orders:
                stack.pop()
                continue
            bases = self.direct_bases(current)
            if current not in entered:
                entered.add(current)
                stack += [base for base in bases if isinstance(base, int) and base not in entered]
                continue
            orders: list[list[int | str]] = [
                self._orders.get(base, [base]) if isinstance(base, int) else [base]
                for base in bases
            ]
            merge = self._snapshot.conventions(self._snapshot.chunk(current)).merge_ancestors
            merged = orders[0] if len(orders) == 1 else merge([*orders, bases])
            self._orders[current] = [current, *(item for item in merged if item != current)]
        return self._orders[class_id]
