"""A class's bases and subclasses, and what a method overrides and is overridden by."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from typing import NamedTuple

from indexer.query.answers.structure import Relative, Relatives
from indexer.query.completeness import rely_on_all_files
from indexer.query.errors import AmbiguousSymbolError, QueryError, UnknownSymbolError
from indexer.query.paging import Page
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.symbols import Target, find_symbol
from indexer.query.symbols.written import tidy
from indexer.query.wording import some

Node = Chunk | str  # A definition in the workspace, or an outside name.


class _Branch(NamedTuple):
    node: Node
    depth: int
    mixed_in: str | None = None


def relatives(snapshot: Snapshot, symbol: str, depth: int | None, page: Page) -> Relatives:
    if depth is not None and depth < 1:
        raise QueryError("The depth must be at least 1.")
    target = _find(snapshot, symbol)
    above: list[_Branch] = []
    if not target.chunks:
        sql = "c.id IN (SELECT class_id FROM bases WHERE outside_name = ?)"
        heirs = snapshot.chunks(sql, target.name)
        below = _tree(heirs, _heirs(snapshot, heirs))
    elif target.main.kind == "class":
        classes = [chunk for chunk in target.chunks if chunk.kind == "class"]
        above, below = _of_classes(snapshot, classes)
    elif target.main.kind == "method" and (owner := snapshot.parent(target.main)):
        above, below = _of_method(snapshot, target.main, owner)
    else:
        raise QueryError(
            f"{target.name} is a {target.main.kind}. Only a class or a method has a hierarchy."
        )
    rely_on_all_files(snapshot)
    _note_unknown_bases(snapshot)
    ancestors, descendants = (
        [one for one in tree if depth is None or one.depth <= depth] for tree in (above, below)
    )
    if not snapshot.tests:
        descendants = _without_tests(snapshot, descendants)
    return Relatives(
        target.name,
        target.symbol,
        tuple(map(_as_relative, page.of(ancestors))),
        tuple(map(_as_relative, page.of(descendants))),
        {"ancestors": len(ancestors), "descendants": len(descendants)},
        page.next_offset(ancestors, descendants),
    )


def _find(snapshot: Snapshot, symbol: str) -> Target:
    """An outside class may be named only as a base, and so have no call to be found by."""
    unknown = None
    try:
        if (target := find_symbol(snapshot, symbol)).chunks:
            return target
    except UnknownSymbolError as error:
        unknown = error
    text = tidy(symbol)
    separators = {s for one in snapshot.languages for s in snapshot.conventions_of(one).separators}
    bases = snapshot.column("SELECT DISTINCT outside_name FROM bases WHERE outside_name NOT NULL")
    ends = tuple(separator + text for separator in separators)
    names = [text] if text in bases else sorted(base for base in bases if base.endswith(ends))
    if len(names) > 1:
        heading = f"{text} matches {len(names):,} outside classes. Name one of them:"
        raise AmbiguousSymbolError("\n  ".join([heading, *names]), names)
    if names:
        return Target(names[0], [])
    if unknown:
        raise unknown
    return target


def _of_classes(snapshot: Snapshot, classes: list[Chunk]) -> tuple[list[_Branch], list[_Branch]]:
    def bases(cls: Chunk) -> list[Node]:
        found = snapshot.hierarchy.direct_bases(cls.id)
        return [snapshot.chunk(base) if isinstance(base, int) else base for base in found]

    heirs = _heirs(snapshot, classes)
    above = _tree((base for cls in classes for base in bases(cls)), bases, classes)
    return above, _tree((heir for cls in classes for heir in heirs(cls)), heirs, classes)


def _heirs(snapshot: Snapshot, classes: list[Chunk]) -> Callable[[Chunk], list[Chunk]]:
    """The direct subclasses of any class at or below these."""
    hierarchy = snapshot.hierarchy
    family = {one for cls in classes for one in hierarchy.family(cls)}
    heirs: dict[int | str, list[Chunk]] = defaultdict(list)
    for heir in sorted(family, key=lambda chunk: chunk.order):
        for base in hierarchy.direct_bases(heir.id):
            heirs[base].append(heir)
    return lambda cls: heirs[cls.id]


def _of_method(
    snapshot: Snapshot, method: Chunk, owner: Chunk
) -> tuple[list[_Branch], list[_Branch]]:
    hierarchy, conventions = snapshot.hierarchy, snapshot.conventions(method)

    def namesake(cls: Chunk, *, is_inherited: bool) -> Chunk | None:
        found = [
            one
            for one in snapshot.children(cls)
            if one.kind == "method"
            and conventions.overrides(*((method, one) if is_inherited else (one, method)))
        ]
        return Target(method.name, found).main if found else None

    ancestors, heirs = hierarchy.lineage(owner)[1:], hierarchy.family(owner)[1:]
    methods = {owner: method}  # By class.
    for classes, is_inherited in (ancestors, True), (heirs, False):
        methods |= {c: one for c in classes if (one := namesake(c, is_inherited=is_inherited))}
    overridden: dict[Chunk, list[Chunk]] = {}
    overriding: dict[Chunk, list[Chunk]] = defaultdict(list)
    for cls, own in sorted(methods.items(), key=lambda pair: pair[1].order):
        overridden[own] = [methods[one] for one in _nearest(snapshot, cls, methods)]
        for one in overridden[own]:
            overriding[one].append(own)
    above = _tree(overridden[method], overridden.__getitem__, [method])
    below = _tree(overriding[method], overriding.__getitem__, [method])
    # A class with several bases puts the methods of unrelated classes one above the other.
    related = {owner, *ancestors, *heirs}
    for cls in heirs:
        if len(hierarchy.direct_bases(cls.id)) > 1 and (snapshot.tests or not cls.is_test):
            is_inherited = False
            for other in hierarchy.lineage(cls):
                is_inherited = is_inherited or other == owner
                if other not in related and (mixed := namesake(other, is_inherited=is_inherited)):
                    related.add(other)
                    (above if is_inherited else below).append(_Branch(mixed, 1, cls.qualified_name))
    hook = conventions.hook(method, owner)
    if hook and hook.grounds == "overrides":
        above.append(_Branch(hook.base + conventions.separators[0] + method.name, 1))
    elif outside := list(filter(conventions.has_members, hierarchy.outside_bases(owner))):
        names = [base or "an unknown base" for base in outside]
        snapshot.notice(f"It may also override a method of {some(names, 3)}.")
    return above, below


def _nearest(snapshot: Snapshot, cls: Chunk, among: Container[Chunk]) -> list[Chunk]:
    """Those of its ancestors from which no other of them inherits."""
    nearest: list[Chunk] = []
    farther: set[Chunk] = set()
    for one in snapshot.hierarchy.lineage(cls)[1:]:
        if one in among and one not in farther:
            nearest.append(one)
            farther.update(snapshot.hierarchy.lineage(one)[1:])
    return [one for one in nearest if one not in farther]


def _tree(
    direct: Iterable[Node],
    further: Callable[[Chunk], Iterable[Node]],
    roots: Iterable[Chunk] = (),
) -> list[_Branch]:
    """Each node once, as near to the root as it can stand, before those that it leads to."""
    seen: set[Node] = set(roots)

    def unseen(classes: Iterable[Node]) -> list[Node]:
        new = [cls for cls in dict.fromkeys(classes) if cls not in seen]
        seen.update(new)
        return new

    first = unseen(direct)
    queue, branches = list(first), {}
    for cls in queue:
        branches[cls] = [] if isinstance(cls, str) else unseen(further(cls))
        queue += branches[cls]
    tree, stack = [], [_Branch(cls, 1) for cls in reversed(first)]
    while stack:
        tree.append(branch := stack.pop())
        stack += (_Branch(cls, branch.depth + 1) for cls in reversed(branches[branch.node]))
    return tree


def _without_tests(snapshot: Snapshot, tree: list[_Branch]) -> list[_Branch]:
    """What lies below one that is left out moves up."""
    kept: list[_Branch] = []
    depths: list[int] = []  # In `tree`, of the kept ones that lead to this one.
    for branch in tree:
        while depths and depths[-1] >= branch.depth:
            depths.pop()
        if isinstance(branch.node, str) or not branch.node.is_test:
            depths.append(branch.depth)
            kept.append(branch._replace(depth=len(depths)))
    if len(kept) < len(tree):
        snapshot.notice(f"Not shown: {len(tree) - len(kept):,} in tests (without --no-tests).")
    return kept


def _note_unknown_bases(snapshot: Snapshot) -> None:
    unknown = snapshot.chunks(
        "c.id IN (SELECT class_id FROM bases WHERE base_id IS NULL AND coalesce(outside_name, '')"
        " = '') AND (? OR NOT f.is_test)",
        snapshot.tests,
    )
    if unknown:
        places = some([f"{chunk.path}:{chunk.start_line}" for chunk in unknown], 1)
        snapshot.notice(f"Subclasses may be missing, as a class's base is not known at {places}.")


def _as_relative(branch: _Branch) -> Relative:
    node, depth, mixed_in = branch
    if isinstance(node, str):
        return Relative(node or "(unknown)", None, depth)
    return Relative(node.qualified_name, as_symbol(node), depth, mixed_in)
