"""Follow a change outwards, to everything that can run the changed code.

Missing a test is worse than naming one too many, so this follows more than calls: a function used
as a value, a decorator to what it decorates, a nested definition to the function that holds it,
a base to its subclasses, a method that outside code calls to the users of its class, and a variable
to its uses and to the variables that are computed from it.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from indexer.query.answers import Trigger
from indexer.query.edges import Edge, touches_hidden_test
from indexer.query.impact.hops import Hop, hop_from, hops_into
from indexer.query.snapshot import DOUBT, Chunk, Snapshot
from indexer.query.triggers import Triggers, unknown_requests
from indexer.query.variables import StoredVariable, Use, assigned_from, uses_of, with_relatives

_WIDE = 500  # Past this many chunks, one query for all costs less than one for each.


class Arrival(NamedTuple):
    """How a change gets to a chunk."""

    chunk: Chunk
    line: int
    through: str
    doubt: int  # Of the weakest hop so far.
    depth: int
    is_wrapper: bool = False  # A nested function that calls the changed code as a parameter.
    is_by_reference: bool = False  # Some hop so far only uses a function as a value.

    @property
    def doubt_of_running(self) -> int:
        return max(self.doubt, DOUBT["probable"]) if self.is_by_reference else self.doubt


class Spread:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._hierarchy = snapshot.hierarchy
        self._wrappers: set[int] = set()  # Reached so far only as wrappers.
        self._finished: set[int] = set()  # Their sites need not be read.
        self._triggers = Triggers(snapshot)
        self._is_fake = cache(self._read_is_fake)
        self._route: Arrival | None = None  # The first that is reached.
        self.triggers: dict[tuple[Chunk, Trigger], int] = {}  # Each with its doubt.
        self.arrivals: dict[int, Arrival] = {}
        self.followed: set[int] = set()  # The ids of sites.
        self.less_confident: list[Hop] = []
        self.less_confident_uses: list[Use] = []
        self.is_cut_short = False

    def run(
        self,
        changed: Iterable[Chunk],
        sites: list[Edge],
        name: str,
        depth: int | None,
        variables: Iterable[StoredVariable] = (),
    ) -> None:
        """Start from what changed, and from sites that use something called `name`."""
        level = self._arrive(Arrival(chunk, chunk.start_line, "", 0, 0) for chunk in changed)
        steps = [step for s in sites for step in self._users(hop_from(s), name or s.name, 0, 1)]
        steps += self._variable_users(variables)
        distance = 1
        while level or steps:
            steps += self._steps(level, distance)
            if depth is not None and distance > depth:
                self.is_cut_short = any(step.chunk.id not in self.arrivals for step in steps)
                return
            level, steps = self._arrive(steps), []
            distance += 1

    def _arrive(self, steps: Iterable[Arrival]) -> list[Arrival]:
        fresh = []
        for step in sorted(
            steps, key=lambda step: (step.is_wrapper, step.doubt, step.is_by_reference)
        ):
            row_id = step.chunk.id
            if row_id in self.arrivals and (step.is_wrapper or row_id not in self._wrappers):
                continue
            if step.chunk.is_test and not self._snapshot.tests:
                continue
            (self._wrappers.add if step.is_wrapper else self._wrappers.discard)(row_id)
            self.arrivals.setdefault(row_id, step)
            fresh.append(step)
            for definition, trigger in self._triggers.running(step.chunk, step.through):
                self.triggers.setdefault((definition, trigger), step.doubt_of_running)
                if trigger.kind in ("route", "hook") and self._route is None:
                    self._route = step
        return fresh

    def _steps(self, level: list[Arrival], depth: int) -> Iterator[Arrival]:
        yield from self._callers(level, depth)
        if self._route in level:
            yield from self._requests(self._route, depth)
        if self._snapshot.min_confidence == "certain":
            return  # No call is seen on the steps that follow, so they are at best probable.
        for arrival in level:
            held, doubt = arrival.chunk, max(arrival.doubt, DOUBT["probable"])
            for chunk in () if arrival.is_wrapper else self._holders(held):
                line = chunk.start_line if chunk.kind == "class" else held.start_line
                yield Arrival(chunk, line, held.qualified_name, doubt, depth)

    def _callers(self, level: list[Arrival], depth: int) -> Iterator[Arrival]:
        snapshot, names = self._snapshot, dict[int, str]()
        by_id = {arrival.chunk.id: arrival for arrival in level}
        for hop in self._hops_into(level):
            if touches_hidden_test(snapshot, hop):
                continue
            if not hop.is_sure:
                self.less_confident.append(hop)
                continue
            source = by_id.get(hop.callee_id or 0) or by_id[hop.via_id or 0]
            if source.is_wrapper and not hop.is_call:
                continue
            # What a test defines for itself runs in that test, not for every other caller of
            # the library code that calls it back.
            chunk = source.chunk
            if not hop.in_test and chunk.is_test and snapshot.maker(chunk):
                continue
            name = names.get(chunk.id) or names.setdefault(chunk.id, self._name_of(chunk))
            doubt = max(source.doubt, hop.doubt)
            yield from self._users(hop, name, doubt, depth, source.is_by_reference)

    def _hops_into(self, level: list[Arrival]) -> list[Hop]:
        snapshot, finished = self._snapshot, self._finished
        if len(self.arrivals) > _WIDE:
            snapshot.read_all_chunks()
            finished.update(one.chunk.id for one in level if self._is_finished(one))
        # To name them all in a query pays only if it would have many rows.
        not_from = sorted(finished) if len(level) > _WIDE else ()
        hops = hops_into(snapshot, sorted(one.chunk.id for one in level), not_from)
        if len({hop.caller_id for hop in hops}) > _WIDE:
            snapshot.read_all_chunks()
        return [hop for hop in hops if hop.caller_id not in finished]

    def _name_of(self, chunk: Chunk) -> str:
        host = self._snapshot.host(chunk)
        is_file = self._snapshot.conventions(host).is_loaded_by_name(host.path)
        return host.path if is_file else host.qualified_name

    def _is_finished(self, arrival: Arrival) -> bool:
        """Whether no site in its chunk can lead anywhere new, as one in an inner header could."""
        chunk = arrival.chunk
        return not (arrival.is_wrapper or chunk.kind == "lambda" or self._snapshot.children(chunk))

    def _requests(self, route: Arrival, depth: int) -> Iterator[Arrival]:
        """A request whose URL is not known may be one for the affected route."""
        doubt = max(route.doubt, DOUBT["probable"])
        for site in unknown_requests(self._snapshot):
            if touches_hidden_test(self._snapshot, site):
                continue
            if self._snapshot.min_confidence == "certain":
                self.less_confident.append(hop_from(site))
            else:
                yield from self._users(hop_from(site), route.chunk.qualified_name, doubt, depth)

    def _variable_users(self, changed: Iterable[StoredVariable]) -> Iterator[Arrival]:
        """The writers of a changed variable may have to change too, unlike a computed one's."""
        snapshot = self._snapshot
        pending = [(variable, 0, True) for variable in changed]
        seen = {variable.id for variable, _, _ in pending}
        for variable, doubt, is_changed in pending:
            relatives = with_relatives(snapshot, [variable])
            declaring = {one.scope.id: self._is_read_unseen(one) for one in relatives}
            for use in uses_of(snapshot, relatives):
                is_write = use.access in ("write", "delete")
                if use.access == "import" or (use.in_test and not snapshot.tests):
                    continue
                if is_write and not (is_changed and declaring.get(use.user_id, True)):
                    continue
                if is_write and use.user_id in declaring:
                    use = use._replace(confidence="probable")  # It stands for an unseen read.
                if not snapshot.accepts(use.confidence, None):
                    self.less_confident_uses.append(use)
                    continue
                weakest = max(doubt, use.doubt)
                for computed in () if is_write else assigned_from(snapshot, use):
                    if computed.id not in seen:
                        seen.add(computed.id)
                        pending.append((computed, weakest, False))
                yield from self._variable_user(use, variable.qualified_name, weakest)

    def _is_read_unseen(self, variable: StoredVariable) -> bool:
        """Whether outside code or a generated method may read it for any user of its class."""
        cls = variable.scope
        conventions = self._snapshot.conventions(cls)
        return cls.kind == "class" and bool(cls.decorators or conventions.opaque_base(cls))

    def _variable_user(self, use: Use, through: str, doubt: int) -> Iterator[Arrival]:
        user = self._snapshot.chunk(use.user_id)
        scope = self._snapshot.host(user)
        header = self._snapshot.header_at(scope, use.line)
        yield Arrival(header or scope, use.line, through, doubt, 1)
        if user.kind == "lambda":
            yield Arrival(user, use.line, through, doubt, 1)

    def _users(
        self, site: Hop, through: str, doubt: int, depth: int, is_by_reference: bool = False
    ) -> Iterator[Arrival]:
        self.followed.add(site.site_id)
        caller = self._snapshot.chunk(site.caller_id)
        scope = self._snapshot.host(caller)
        user = self._snapshot.header_at(scope, site.line) or scope
        way, is_by_reference = (
            (site.line, through, doubt, depth),
            is_by_reference or not site.is_call,
        )
        if user.id not in self.arrivals or user.id in self._wrappers:
            yield Arrival(user, *way, self._wraps(caller, site), is_by_reference)
        if caller.kind == "lambda":
            yield Arrival(caller, *way, is_by_reference=is_by_reference)

    def _wraps(self, caller: Chunk, site: Hop) -> bool:
        """Whether a nested function calls what was passed in, as a decorator's wrapper does.

        Whoever passed it in is reached by its own use of the changed code. Going on to the function
        that makes the wrapper would reach everything else that it decorates.
        """
        is_function = site.calls_parameter and caller.kind == "function"
        return bool(is_function and self._snapshot.maker(caller))

    def _holders(self, chunk: Chunk) -> Iterator[Chunk]:
        """What can run a chunk without a site that says so."""
        if chunk.kind == "class":
            yield from self._hierarchy.subclasses(chunk)
        yield from self._snapshot.conventions(chunk).tests_served(chunk)
        parent = self._snapshot.parent(chunk)
        if parent is None or chunk.kind == "lambda":
            return
        if maker := self._snapshot.maker(chunk):
            yield maker
        if parent.kind == "class" and self._runs_for_any_instance(parent, chunk):
            yield parent
        if parent.kind == "module" and chunk.is_test and self._is_registered(chunk):
            yield parent

    def _runs_for_any_instance(self, cls: Chunk, member: Chunk) -> bool:
        conventions = self._snapshot.conventions(member)
        if (
            conventions.is_called_as_class(member)
            or conventions.is_test_case(member)
            or conventions.is_test_hook(member)
            or self._triggers.is_handler(member)  # Its own routes say which requests run it.
        ):
            return False
        return bool(
            conventions.is_special(member)
            or self._is_fake(cls)
            or conventions.outside_base_that_calls(cls, member.name)
            or (conventions.hook(member, cls) and self._has_opaque_heir(cls))
        )

    def _read_is_fake(self, cls: Chunk) -> bool:
        """Production code's calls of a test's fake are only possible, and so are not followed."""
        if not cls.is_test:
            return False
        is_test_case, hierarchy = self._snapshot.conventions(cls).is_test_case, self._hierarchy
        for heir in hierarchy.family(cls):
            # As a rule it has tests of its own, which spares a look at all that it inherits.
            own = {one.name: one for one in self._snapshot.children(heir)}
            if any(map(is_test_case, own.values())):
                return False
            if any(is_test_case(named[-1]) for named in hierarchy.members(heir).values()):
                return False
        return True

    def _has_opaque_heir(self, cls: Chunk) -> bool:
        """A subclass may mix the class's methods in."""
        opaque_base = self._snapshot.conventions(cls).opaque_base
        return any(not one.is_test and opaque_base(one) for one in self._hierarchy.family(cls))

    def _is_registered(self, chunk: Chunk) -> bool:
        """Whether a test file hands the function to a framework, as a route or a command."""
        conventions = self._snapshot.conventions(chunk)
        is_decorated = chunk.kind == "function" and bool(chunk.decorators)
        return is_decorated and not (
            conventions.is_test_case(chunk) or conventions.is_fixture(chunk)
        )
