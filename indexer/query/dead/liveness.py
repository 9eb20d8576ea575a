"""Tell what is alive: all that a way in leads to, or that anything leaves room to doubt.

The top level of every module is alive, since any may be imported or run. Each further step costs
more than the one before it, and looks only at what is still left.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from indexer.languages.conventions import Role, Subject
from indexer.query.causes import NAME_IS_UNRESOLVED
from indexer.query.dead.uses import Uses
from indexer.query.roles import Roles
from indexer.query.snapshot import Snapshot

_UNRESOLVED = f"SELECT DISTINCT caller_id, line, name FROM call_sites s WHERE {NAME_IS_UNRESOLVED}"


class Liveness:
    def __init__(self, snapshot: Snapshot, uses: Uses, roles: Roles) -> None:
        self._snapshot, self._uses, self._roles = snapshot, uses, roles
        self.alive: set[int] = set()
        self.doubts: dict[int, Role] = {}  # Why each is alive that only a doubt keeps so.
        # By a node: those that are in doubt once it is alive, and why.
        self._suspected: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self._members: dict[int, list[int]] = defaultdict(list)
        self._nodes = [*uses.symbols, *uses.constants]
        for node in self._nodes:
            if (owner := uses.owner(node)) is not None:
                self._members[owner].append(node)
        self._unasked: list[int] = []  # Members of what is alive, which may have a role.
        self._pending: list[tuple[int, str]] = []  # Those that are in doubt already.
        self._spread(module.id for module in uses.modules.values())
        self._spread(n for n in self._left() if n > 0 and roles.is_root(uses.symbols[n]))
        self._settle()
        self._spread(roles.collected([uses.symbols[n] for n in self._left() if n > 0]))
        self._settle()
        self._suspect_names()
        self._suspect_mentions()
        self._doubt()

    def findings(self) -> dict[int, list[int]]:
        """What is dead and lies in nothing dead, each with the other such that use it."""
        users: dict[int, set[int]] = {}
        outermost: dict[int, int] = {}
        for node in self._left():
            top = node
            while (owner := self._uses.owner(top)) is not None and owner not in self.alive:
                top = owner
            outermost[node], users[top] = top, set()
        for node, top in outermost.items():
            for used in outermost.keys() & self._uses.used.get(node, ()):
                users[outermost[used]].add(top)
        return {node: list(found - {node}) for node, found in users.items()}

    def _left(self) -> list[int]:
        return [node for node in self._nodes if node not in self.alive]

    def _spread(self, nodes: Iterable[int]) -> list[int]:
        """Make these alive, with what they use and what they lie in. Gives all that were not."""
        uses, level, found = self._uses, set(nodes), list[int]()
        while level := level - self.alive:
            self.alive |= level
            found += level
            owners = set(filter(None, map(uses.owner, level)))
            level = owners.union(*(uses.used.get(node, ()) for node in level))
        self._unasked += (member for node in found for member in self._members.get(node, ()))
        return found

    def _settle(self) -> list[int]:
        """Add the members that are there for outside code, now that their owners are alive."""
        found = []
        while self._unasked:
            asked = [node for node in self._unasked if node not in self.alive]
            self._unasked = []
            roles = {node: role for node in asked if (role := self._roles.if_owner_is_alive(node))}
            doubted = {n: role.why for n, role in roles.items() if role.category == "uncertain"}
            self._pending += doubted.items()
            found += self._spread(roles.keys() - doubted.keys())
        return found

    def _doubt(self) -> None:
        """A level at a time, so that no reason depends on the order of the ids."""
        revived = list(self.alive)
        while revived:
            self._pending += (one for node in revived for one in self._suspected.pop(node, ()))
            level = {
                node: Role("uncertain", why)
                for node, why in sorted(self._pending, reverse=True)
                if node not in self.alive
            }
            self._pending = []
            self.doubts |= level
            revived = self._spread(level) + self._settle()

    def _suspect_names(self) -> None:
        uses, named = self._uses, defaultdict(list)
        for chunk in (uses.symbols[node] for node in self._left() if node > 0):
            named[chunk.name].append(chunk.id)
            for other, why in self._roles.namesakes(chunk):
                if other.id in uses.symbol_of:
                    self._suspected[uses.symbol_of[other.id]].append((chunk.id, why))
        for caller_id, line, name in self._snapshot.rows(_UNRESOLVED) if named else ():
            if name in named and caller_id in uses.symbol_of:
                suspects = self._suspected[uses.user(caller_id, line, runs=True)]
                suspects += [(node, "unresolved calls bear its name") for node in named[name]]

    def _suspect_mentions(self) -> None:
        uses, subjects, conventions_of = self._uses, defaultdict(list), self._snapshot.conventions
        for node in self._left():
            scope = uses.symbols[uses.owner(node) or node]
            own = uses.symbols.get(node)
            name = own.name if own else uses.constants[node].variable.name
            may_be_public = self._roles.may_be_public(scope, name)
            subject = Subject(node, name, own.kind if own else "constant", scope, may_be_public)
            subjects[conventions_of(scope)].append(subject)
        user_at = cache(uses.user_at)  # One word can mention many namesakes.
        for conventions, left in subjects.items():
            modules = [one for one in uses.modules.values() if conventions_of(one) is conventions]
            for mention in conventions.mentions(left, modules):
                # A mention that is not in code has no user that could be dead.
                user = user_at(*mention.place) if mention.place else modules[0].id
                self._suspected[user].append((mention.subject.node, mention.why))
                if user < 0 and mention.subject.node != user:
                    self._pending.append((user, "it names code, as a setting does"))
