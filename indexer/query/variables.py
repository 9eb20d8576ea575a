"""Variables and fields: which ones a name means, which are one thing, and their uses."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from indexer.query.answers import Variable
from indexer.query.ids import id_list
from indexer.query.names import Names, cuts
from indexer.query.snapshot import DOUBT, Chunk, Snapshot
from indexer.vocabulary import Access, Confidence, VariableKind


class StoredVariable(NamedTuple):
    id: int
    scope: Chunk  # Its module or class.
    kind: VariableKind
    name: str
    qualified_name: str
    line: int

    @property
    def label(self) -> str:
        return f"{self.scope.path}:{self.qualified_name}"


class Use(NamedTuple):
    in_test: bool
    path: str
    line: int
    col: int
    access: Access
    user_id: int
    variable_id: int | None  # None if the receiver is unknown, and only the name fits.
    confidence: Confidence

    @property
    def doubt(self) -> int:
        return DOUBT[self.confidence]


def as_variable(variable: StoredVariable) -> Variable:
    return Variable(variable.qualified_name, variable.kind, variable.scope.path, variable.line)


def variables_where(snapshot: Snapshot, condition: str, *values: object) -> list[StoredVariable]:
    """The variables `v`, in the files `f`, that meet a condition."""
    if not snapshot.has_newer_tables:
        return []
    rows = snapshot.rows(
        f"""
        SELECT v.id, v.scope_id, v.kind, v.name, v.qualified_name, v.line
        FROM variables v JOIN files f ON f.id = v.file_id
        WHERE {condition} ORDER BY f.is_test, f.path, v.line, v.name
        """,
        *values,
    )
    return [StoredVariable(row_id, snapshot.chunk(scope), *rest) for row_id, scope, *rest in rows]


def variables_named(snapshot: Snapshot, text: str, paths: list[str] | None) -> list[StoredVariable]:
    """What a name means, in some files or in all. A subclass's field goes by its base's."""
    for language in snapshot.languages:
        conventions = snapshot.conventions_of(language)
        for owner, name in cuts(conventions.respell(text), conventions.separators):
            named = variables_where(snapshot, "v.name = ? AND f.language = ?", name, language)
            readings = _readings(snapshot, language, named, owner, paths) if named else ()
            if found := next(filter(None, readings), None):
                return _without_heirs(snapshot, found)
    return []


def _readings(
    snapshot: Snapshot,
    language: str,
    named: list[StoredVariable],
    owner: str,
    paths: list[str] | None,
) -> Iterator[list[StoredVariable]]:
    """Those of one name that lie in the `owner`, from the most exact reading to the loosest."""
    names, conventions = Names(snapshot, language), snapshot.conventions_of(language)
    here = [one for one in named if paths is None or one.scope.path in paths]
    if not owner:
        yield [one for one in here if paths is not None and one.kind == "module"]
        yield here
        return
    scopes = {one: conventions.full_name(one.scope) for one in here}
    yield [one for one, scope in scopes.items() if scope == owner]
    yield [one for one in here if one.scope.qualified_name == owner]
    yield [one for one, scope in scopes.items() if names.has_tail(scope, owner)]
    classes = names.definitions(owner) or names.ending_in(owner)
    by_scope = {one.scope.id: one for one in named}
    inherited = (
        [by_scope[one.id] for one in snapshot.hierarchy.lineage(cls) if one.id in by_scope]
        for cls in classes
        if cls.kind == "class" and (paths is None or cls.path in paths)
    )
    yield list(dict.fromkeys(nearest for found in inherited for nearest in found[:1]))
    # A package hands on its modules' names, as `settings` does those of `settings.base`.
    dot = conventions.separators[0]
    in_modules = (one for one in here if one.kind == "module")
    yield [one for one in in_modules if f"{dot}{owner}{dot}" in dot + scopes[one]]


def _without_heirs(snapshot: Snapshot, found: list[StoredVariable]) -> list[StoredVariable]:
    scopes = {one.scope.id for one in found}
    lineage = snapshot.hierarchy.lineage
    roots = [one for one in found if scopes.isdisjoint(cls.id for cls in lineage(one.scope)[1:])]
    return roots or found  # Broken code can inherit in a cycle.


def with_relatives(snapshot: Snapshot, variables: list[StoredVariable]) -> list[StoredVariable]:
    """With those of the same name that an instance of the class, or of a subclass, also has."""
    found = list(variables)
    hierarchy = snapshot.hierarchy
    for variable in variables:
        if variable.kind != "module":
            family = hierarchy.family(variable.scope)
            scopes = id_list({one.id for cls in family for one in hierarchy.lineage(cls)})
            found += variables_where(
                snapshot, f"v.name = ? AND +v.scope_id IN {scopes}", variable.name
            )
    return list(dict.fromkeys(found))


def uses_of(snapshot: Snapshot, variables: Iterable[StoredVariable]) -> list[Use]:
    """One for each place and kind of access, the surest. Guesses by name are among them."""
    variables = list(variables)
    rows = _uses(snapshot, f"u.variable_id IN {id_list(one.id for one in variables)}")
    for name in {one.name for one in variables if one.kind != "module"}:
        rows += _uses(snapshot, "u.variable_id IS NULL AND u.name = ?", name)
    surest: dict[tuple[object, ...], Use] = {}
    for use in sorted(rows, key=lambda use: use.doubt):
        surest.setdefault(use[:5], use)
    return [surest[place] for place in sorted(surest)]


def _uses(snapshot: Snapshot, condition: str, *values: object) -> list[Use]:
    sql = f"""
        SELECT f.is_test, f.path, u.line, u.col, u.access, u.user_id, u.variable_id, u.confidence
        FROM variable_uses u JOIN files f ON f.id = u.file_id WHERE {condition}
    """
    return list(map(Use._make, snapshot.rows(sql, *values)))


def assigned_from(snapshot: Snapshot, use: Use) -> list[StoredVariable]:
    """The variables to which a module's or class's own code assigns what holds this use."""
    user = snapshot.chunk(use.user_id)
    if user.kind not in ("module", "class"):
        return []
    condition = """
        v.scope_id = ?1 AND v.id IN (
            SELECT variable_id FROM variable_uses
            WHERE file_id = ?2 AND user_id = ?1 AND access = 'write'
                AND ?3 BETWEEN line AND end_line
        )
    """
    return variables_where(snapshot, condition, user.id, user.file_id, use.line)
