"""The definitions with a trigger or no caller, and the dead code."""

from collections import Counter
from pathlib import Path
from typing import get_args

from indexer.languages.conventions import Role
from indexer.query.answers import Category, Trigger
from indexer.query.answers.entry_points import EntryPoint, EntryPoints, UnusedConstant
from indexer.query.completeness import rely_on_all_files
from indexer.query.dead import baseline_file
from indexer.query.dead.calls import Calls
from indexer.query.dead.liveness import Liveness
from indexer.query.dead.projects import ProjectKinds
from indexer.query.dead.uses import Uses
from indexer.query.errors import QueryError
from indexer.query.paging import Page
from indexer.query.reach import reach_sizes
from indexer.query.roles import Roles, is_script
from indexer.query.snapshot import Chunk, Snapshot, as_symbol
from indexer.query.triggers import Triggers
from indexer.query.variables import as_variable
from indexer.query.wording import count, some
from indexer.workspace.settings import Settings, load_settings


def entry_points(
    snapshot: Snapshot, category: Category | None, page: Page, baseline: Path | None = None
) -> EntryPoints:
    if category is not None and category not in get_args(Category):
        raise QueryError(f"The category must be one of {', '.join(get_args(Category))}.")
    accepted = baseline_file.read(baseline) if baseline else set()
    settings = load_settings(snapshot.root) if snapshot.root else Settings()
    languages = snapshot.families.surveyed()
    asked = (family for family in snapshot.families.all if not set(family).isdisjoint(languages))
    uses = Uses(snapshot, (name for family in asked for name in family))
    triggers: dict[int, list[Trigger]] = {}
    for row_id, own in Triggers(snapshot).by_definition.items():
        if row_id in uses.symbol_of:
            triggers.setdefault(uses.symbol_of[row_id], []).extend(own)
    projects = ProjectKinds(snapshot, list(uses.modules.values()), settings.project_kind)
    calls = Calls(snapshot, uses)
    judge = Roles(snapshot, uses, calls, projects, settings.entry_points, triggers)
    liveness = Liveness(snapshot, uses, judge)
    roles = _live_roles(snapshot, uses, calls, judge, liveness, triggers)
    roles = {chunk: role for chunk, role in roles.items() if chunk.language in languages}
    findings = {
        node: users
        for node, users in liveness.findings().items()
        if uses.symbols[uses.owner(node) or node].language in languages
    }
    users = {
        node: tuple(sorted(":".join(_name(uses, user)) for user in findings[node]))
        for node in _new(snapshot, uses, list(findings), accepted)
    }
    for node in (one for one in users if one > 0):
        why = _why(users[node], "nothing calls it or refers to it")
        roles[uses.symbols[node]] = Role("unused", why)
    listed = [chunk for chunk in roles if category in (None, roles[chunk].category)]
    roots = [chunk.id for chunk in listed]
    reach = reach_sizes(calls.callees_below(roots), roots)
    # Tests reach the most, and are rarely what a reader is looking for.
    listed.sort(key=lambda chunk: (chunk.is_test, -reach[chunk.id], chunk.order))
    constants = [
        UnusedConstant(
            as_variable(one.variable), _why(users[node], "nothing reads it"), users[node]
        )
        for node, one in uses.constants.items()
        if node in users and category == "unused"
    ]
    totals = Counter(role.category for role in roles.values())
    rely_on_all_files(snapshot)
    return EntryPoints(
        tuple(
            EntryPoint(
                as_symbol(chunk),
                *roles[chunk],
                reach[chunk.id],
                tuple(triggers.get(chunk.id, ())),
                users.get(chunk.id, ()),
            )
            for chunk in page.of(listed)
        ),
        len(listed),
        page.next_offset(listed, constants),
        {name: totals[name] for name in get_args(Category)},
        page.of(constants),
        len(constants),
        len(findings) - len(users),
        tuple(projects.all),
    )


def _live_roles(
    snapshot: Snapshot,
    uses: Uses,
    calls: Calls,
    judge: Roles,
    liveness: Liveness,
    triggers: dict[int, list[Trigger]],
) -> dict[Chunk, Role]:
    roles = {}
    for chunk in (one for one in uses.symbols.values() if one.id in liveness.alive):
        role = judge.listed(chunk, liveness.doubts.get(chunk.id))
        # A definition with a trigger is a way in, even if the workspace calls it too.
        if chunk.id in triggers and not (role and role.category in ("script", "test", "framework")):
            role = Role("framework", f"run as a {triggers[chunk.id][0].kind}")
        if role:
            roles[chunk] = role
    # A script's own `main` stands for it.
    with_main = {chunk.path for chunk in roles if chunk.id in calls.called_by_script}
    return {
        chunk: role
        for chunk, role in roles.items()
        if chunk.path not in with_main or chunk.id in triggers or not is_script(snapshot, chunk)
    }


def _name(uses: Uses, node: int) -> tuple[str, str]:
    if node > 0:
        return uses.symbols[node].path, uses.symbols[node].qualified_name
    variable = uses.constants[node].variable
    return variable.scope.path, variable.qualified_name


def _new(snapshot: Snapshot, uses: Uses, findings: list[int], accepted: set[str]) -> list[int]:
    """The findings that the baseline file does not hold."""
    new, outdated = [], set(accepted)
    for node in findings:
        path, name = _name(uses, node)
        separator = snapshot.conventions(uses.modules[path]).separators[0]
        entries = accepted.intersection(baseline_file.covering(path, name, separator))
        outdated -= entries
        if not entries:
            new.append(node)
    if outdated:
        snapshot.remark(
            f"The baseline file holds {count(len(outdated), 'name')} that would not be listed "
            f"now: {some(sorted(outdated), 3)}. `--write-baseline` brings it up to date."
        )
    return new


def _why(users: tuple[str, ...], otherwise: str) -> str:
    return f"only dead code uses it: {some(users, 3)}" if users else otherwise
