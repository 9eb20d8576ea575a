"""How a symbol is called, and what it calls. Each is read only for those that are asked about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Literal, NamedTuple

from indexer.query.dead.uses import Uses
from indexer.query.edges import IS_CALL
from indexer.query.ids import id_list
from indexer.query.snapshot import Snapshot

_EDGES = "resolutions r JOIN call_sites s ON s.id = r.site_id"
_CONSTRUCTS = "s.kind = 'constructor' AND s.syntax = 'call' AND r.reason = 'direct'"


class Place(NamedTuple):
    path: str
    line: int


Callers = Literal["none", "scripts", "others"]  # "scripts" if only their top levels call it.


class Calls:
    """Only the candidates that the question accepts count."""

    def __init__(self, snapshot: Snapshot, uses: Uses) -> None:
        self._snapshot, self._uses = snapshot, uses
        self._accepted = snapshot.accepted_sql()
        self._scripts = {
            m.id for m in uses.modules.values() if snapshot.conventions(m).is_script(m)
        }
        self._chunk_ids: dict[int, list[int]] = defaultdict(list)  # By symbol, with its lambdas'.
        for chunk_id, symbol in uses.symbol_of.items():
            self._chunk_ids[symbol].append(chunk_id)
        self._ever_used = set[int]().union(*uses.used.values())
        self.is_constructed = cache(self._is_constructed)

    def callers(self, symbol: int) -> Callers:
        """Which other symbols call one."""
        if symbol not in self._ever_used:
            return "none"
        if symbol in self._plainly_called:
            return "others"
        found: Callers = "none"
        for caller, _, syntax in self._sites_of(symbol, f"{IS_CALL} AND {self._accepted}"):
            if caller == symbol:
                continue
            if syntax != "call" or caller not in self._scripts:
                return "others"
            found = "scripts"
        return found

    def first_reference(self, symbol: int) -> Place | None:
        """Where another symbol first uses it as a value."""
        if symbol not in self._ever_used:
            return None
        sites = self._sites_of(symbol, f"NOT {IS_CALL} AND {self._accepted}")
        symbols = self._uses.symbols
        places = (Place(symbols[user].path, line) for user, line, _ in sites if user != symbol)
        return min(places, default=None)

    @cached_property
    def _plainly_called(self) -> set[int]:
        """Most of those that others call, found by a look at one call of each, in one query.

        Classes are left out, since their callers are seldom asked for.
        """
        symbol_of, found = self._uses.symbol_of, set()
        sql = f"""
            SELECT c.id, (
                SELECT s.caller_id FROM {_EDGES}
                WHERE r.callee_id = c.id AND {IS_CALL} AND {self._accepted}
            ) FROM chunks c WHERE c.id IN {id_list(self._ever_used)} AND c.kind != 'class'
        """
        for symbol, caller_id in self._snapshot.rows(sql):
            caller = symbol_of.get(caller_id, symbol)
            if caller != symbol and caller not in self._scripts:
                found.add(symbol)
        return found

    @cached_property
    def called_by_script(self) -> set[int]:
        """From its top level."""
        symbol_of, found = self._uses.symbol_of, set()
        callers = id_list(one for script in self._scripts for one in self._chunk_ids[script])
        for caller_id, callee_id, via_id in self._snapshot.rows(
            f"SELECT s.caller_id, r.callee_id, r.via_id FROM {_EDGES}"
            f" WHERE s.caller_id IN {callers} AND s.syntax = 'call' AND {self._accepted}"
        ):
            if callee := symbol_of.get(callee_id):
                found |= {callee, symbol_of.get(via_id, callee)} - {symbol_of[caller_id]}
        return found

    def callees_below(self, roots: Iterable[int]) -> dict[int, set[int]]:
        """What the roots call, and so on downwards, by caller."""
        symbol_of, level = self._uses.symbol_of, set(roots)
        callees: dict[int, set[int]] = {}
        while level:
            callees |= {symbol: set() for symbol in level}
            callers = id_list(one for symbol in level for one in self._chunk_ids[symbol])
            # A guess keeps a function alive, but would make every call tree the whole workspace.
            for caller_id, callee_id in self._snapshot.rows(
                f"SELECT s.caller_id, r.callee_id FROM {_EDGES}"
                f" WHERE s.caller_id IN {callers} AND {IS_CALL} AND {self._accepted}"
                " AND (r.confidence != 'possible' OR r.reason = 'bare_name')"
            ):
                caller = symbol_of[caller_id]
                if (callee := symbol_of.get(callee_id, caller)) != caller:
                    callees[caller].add(callee)
            level = {one for symbol in level for one in callees[symbol] if one not in callees}
        return callees

    def _is_constructed(self, symbol: int) -> bool:
        """Whether a call surely makes an object of a class."""
        return symbol in self._ever_used and any(self._sites_of(symbol, _CONSTRUCTS))

    def _sites_of(self, symbol: int, condition: str) -> Iterator[tuple[int, int, str]]:
        """Each one's caller, line and syntax. They are read as needed."""
        symbol_of = self._uses.symbol_of
        select = f"SELECT s.caller_id, r.callee_id, s.line, s.syntax FROM {_EDGES}"
        for column in "callee_id", "via_id":
            sql = f"{select} WHERE r.{column} = ? AND {condition}"
            for chunk_id in self._chunk_ids[symbol]:
                rows = self._snapshot.connection.execute(sql, (chunk_id,))
                for caller_id, callee_id, line, syntax in rows:
                    if caller_id in symbol_of and callee_id in symbol_of:
                        yield symbol_of[caller_id], line, syntax
