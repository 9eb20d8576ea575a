"""Read branches, loops, `try`, `with` and `match`, following what each name can hold."""

from tree_sitter import Node as Syntax

from indexer.languages.python.extract import rebinding
from indexer.languages.python.extract.assignments import assign, assign_commented, iterate
from indexer.languages.python.extract.expressions import first_part, implicit_site
from indexer.languages.python.extract.names import MAYBE_UNBOUND
from indexer.languages.python.extract.operators import narrowing_key, read_condition
from indexer.languages.python.extract.scopes import Bindings, OpenLoop
from indexer.languages.python.extract.statements import import_from_statement
from indexer.languages.python.extract.syntax import parts, span_of
from indexer.languages.python.extract.walk import Walk
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, OPAQUE, Ref


def _branch(walk: Walk, body: Syntax | None, known: Bindings, branches: list[Bindings]) -> None:
    mark = walk.names.begin_branch(known)
    exits = walk.block(body)
    changes = walk.names.end_branch(mark)
    if not exits:
        branches.append(changes)


def if_statement(walk: Walk, syntax: Syntax) -> bool:
    branches: list[Bindings] = []
    known: Bindings = {}
    for clause in (syntax, *syntax.children_by_field_name("alternative")):
        test = clause.child_by_field_name("condition")
        if test is None:
            _branch(walk, clause.child_by_field_name("body"), known, branches)
            break
        if walk.scopes.current is walk.scopes.module and "__main__" in walk.source.text(test):
            walk.scopes.module.scope.traits = ("main",)
        mark = walk.names.begin_branch(known)
        condition = read_condition(walk, test)
        known = walk.names.end_branch(mark)
        before = walk.is_only_for_typing
        walk.is_only_for_typing = before or walk.table.last_name(condition.ref) == "TYPE_CHECKING"
        _branch(
            walk, clause.child_by_field_name("consequence"), known | condition.if_true, branches
        )
        walk.is_only_for_typing = before
        known |= condition.if_false
    else:
        branches.append(known)
    walk.names.merge(branches)
    return not branches


def loop_statement(walk: Walk, syntax: Syntax) -> None:
    body = syntax.child_by_field_name("body")
    target = syntax.child_by_field_name("left")
    element = iterate(walk, syntax) if target else ABSENT
    heads = _loop_heads(walk, syntax)
    mark = walk.names.begin_branch()
    branches: list[Bindings] = []
    if target:
        assign_commented(walk, target, element, syntax.child_by_field_name("right") or target)
    elif test := syntax.child_by_field_name("condition"):
        passed = read_condition(walk, test).if_true
        branches.append(walk.names.changes_since(mark))  # The test also runs when it fails.
        walk.names.bind_all(passed)
    walk.scopes.current.loops.append(OpenLoop(mark, branches))
    exits = walk.block(body)
    walk.scopes.current.loops.pop()
    changes = walk.names.end_branch(mark)
    if not exits:
        branches.append(changes)
    for name, (head, first) in heads.items():
        later = walk.table.choice([branch.get(name, ABSENT) for branch in branches])
        walk.table.nodes[head] = nodes.Loop(first, later)
        walk.names.bind(name, first)
    walk.names.merge([*branches, {}])
    if otherwise := syntax.child_by_field_name("alternative"):
        branches = [{}]
        _branch(walk, otherwise.child_by_field_name("body"), {}, branches)
        walk.names.merge(branches)


def leave_iteration(walk: Walk, _syntax: Syntax) -> bool:
    if loops := walk.scopes.current.loops:
        loops[-1].jumps.append(walk.names.changes_since(loops[-1].mark))
    return True


def _loop_heads(walk: Walk, loop: Syntax) -> dict[str, tuple[Ref, Ref]]:
    """Bind each name that a loop changes to a Loop node. Return it, with the first value."""
    opened, heads = walk.scopes.current, {}
    targets = list(rebinding.bound_in(loop, walk.source.data))
    bound = dict.fromkeys(map(walk.source.name, targets))
    may_delete = opened.runs_in_place  # In a function, a deleted name uncovers no other.
    deleted = {walk.source.name(one) for one in targets if may_delete and rebinding.is_deleted(one)}
    if opened.runs_in_place:
        bound = dict.fromkeys(rebinding.namespace_keys(loop, walk.source.data)) | bound
    for star in rebinding.star_imports(loop, walk.source.data):
        import_from_statement(walk, star)
    for name in bound:
        if name in opened.foreign or name in opened.volatile:
            continue
        first = opened.bindings.get(name, ABSENT)
        if first == ABSENT or name in deleted:
            walk.names.doubt(MAYBE_UNBOUND, name)
        if first == ABSENT or not isinstance(walk.table.nodes[first], nodes.Collection):
            head = walk.table.add_distinct(nodes.Loop(first, ABSENT))
            heads[name] = head, first
            walk.names.bind(name, head)
    return heads


def try_statement(walk: Walk, syntax: Syntax) -> bool:
    start = len(walk.scopes.current.history)
    loops = walk.scopes.current.loops
    jumps = loops[-1].jumps if loops else []
    earlier_jumps = len(jumps)
    mark = walk.names.begin_branch()
    exits = walk.block(syntax.child_by_field_name("body"))
    stops = [walk.names.changes_since(mark), *walk.names.stops_since(start)]
    clauses = parts(syntax)[1:]
    for clause in clauses:
        if clause.type == "else_clause":
            exits = walk.block(clause.child_by_field_name("body")) or exits
    changes = walk.names.end_branch(mark)
    branches = [] if exits else [changes]
    for clause in clauses:
        if clause.type.startswith("except"):
            mark = walk.names.begin_branch()
            # Of several `except*` clauses, more than one may run.
            is_group = clause.child_count > 1 and clause.children[1].type == "*"
            walk.names.merge(walk.names.stops_since(start) if is_group else stops)
            exits = _except_clause(walk, clause)
            changes = walk.names.end_branch(mark)
            if not exits:
                branches.append(changes)
    if not clauses or clauses[-1].type != "finally_clause":
        walk.names.merge(branches or stops)
        return not branches
    # The clause also runs if the code stopped short, which the code after it never sees.
    mark = walk.names.begin_branch()
    walk.names.merge(branches + walk.names.stops_since(start))
    inner, passing = walk.names.begin_branch(), jumps[earlier_jumps:]
    exits = walk.block(clauses[-1].children[-1])
    changes = walk.names.changes_since(inner)
    walk.names.end_branch(mark)
    walk.names.merge(branches or stops)
    walk.names.bind_all(changes)
    for jump in passing:
        jump |= changes
    return exits or not branches


def _except_clause(walk: Walk, clause: Syntax) -> bool:
    *caught, body = parts(clause)
    for child in caught:
        if child.type == "as_pattern":
            assign(
                walk,
                child.children[-1],
                walk.table.add(nodes.Derived("caught", first_part(walk, child))),
            )
        else:
            walk.value(child)
    return walk.block(body)


def with_statement(walk: Walk, syntax: Syntax) -> None:
    is_async = syntax.children[0].type == "async"
    managers = []
    for item in parts(parts(syntax)[0]):
        manager = parts(item)[0]
        while manager.type == "parenthesized_expression" and parts(manager):
            manager = parts(manager)[0]
        ref = first_part(walk, manager) if manager.type == "as_pattern" else walk.value(manager)
        managers.append(ref)
        for method in ("__aenter__", "__aexit__") if is_async else ("__enter__", "__exit__"):
            implicit_site(walk, "with", ref, method, item)
        while manager.type == "conditional_expression":
            manager = manager.children[-1]
        if manager.type == "as_pattern":
            entered = nodes.Derived("async_enter" if is_async else "enter", ref)
            assign_commented(walk, manager.children[-1], walk.table.add(entered), item)
    start, mark = len(walk.scopes.current.history), walk.names.begin_branch()
    exits = walk.block(syntax.child_by_field_name("body"))
    changes = walk.names.end_branch(mark)
    _after_with(walk, walk.table.choice(managers), {} if exits else changes, start)


def _after_with(walk: Walk, manager: Ref, changes: Bindings, start: int) -> None:
    """Go on after the body's end, or after an error at any point that the manager swallows."""
    bindings = walk.scopes.current.bindings
    stopped: dict[str, list[Ref]] = {}
    for name, ref in walk.scopes.current.history[start:]:
        stopped.setdefault(name, [bindings.get(name, ABSENT)]).append(ref)
    walk.names.bind_all(changes)
    for name, values in stopped.items():
        last = bindings.get(name, ABSENT)
        ends = {last, ABSENT, *walk.table.options(last)}
        if others := [ref for ref in values if ref not in ends]:
            interrupted = walk.table.add(nodes.Interrupted(manager, walk.table.choice(others)))
            walk.names.bind(name, walk.table.choice([interrupted, last]))
    for name, values in stopped.items():
        if values[0] == ABSENT and name.isidentifier():
            walk.names.doubt(MAYBE_UNBOUND, name)


def match_statement(walk: Walk, syntax: Syntax) -> None:
    subjects = syntax.children_by_field_name("subject")
    refs = [walk.value(subject) for subject in subjects]
    ref = refs[0] if len(refs) == 1 else walk.table.add(nodes.Display("tuple", tuple(refs)))
    key = narrowing_key(walk, subjects[0], ref) if len(refs) == 1 else None
    branches: list[Bindings] = []
    left_bound: Bindings = {}  # What a case captured stays bound if its guard fails.
    for case in parts(syntax.children[-1]):
        start, mark = len(walk.scopes.current.history), walk.names.begin_branch(left_bound)
        patterns = [child for child in parts(case) if child.type == "case_pattern"]
        if len(patterns) == 1:
            matched = _pattern(walk, patterns[0], ref)
            if key and matched != ref and walk.scopes.current.bindings.get(key, ref) == ref:
                walk.names.bind(key, matched)
        else:
            for index, pattern in enumerate(patterns):
                _pattern(walk, pattern, walk.table.add(nodes.Unpacked(ref, index)))
        if guard := case.child_by_field_name("guard"):
            walk.names.bind_all(read_condition(walk, parts(guard)[0]).if_true)
        known = walk.names.end_branch(mark)
        if guard:
            mark = walk.names.begin_branch(left_bound)
            walk.names.merge(walk.names.stops_since(start))
            left_bound = walk.names.end_branch(mark)
        _branch(walk, case.child_by_field_name("consequence"), known, branches)
    walk.names.merge([left_bound, *branches])


def _pattern(walk: Walk, syntax: Syntax, ref: Ref) -> Ref:
    """Bind what a pattern captures, and return the subject as the pattern narrows it."""
    kind, children = syntax.type, parts(syntax)
    walk.descend()
    if kind == "case_pattern" and children:
        ref = _pattern(walk, children[0], ref)
    elif kind == "identifier" or (kind == "dotted_name" and len(children) == 1):
        walk.names.assign_name(walk.source.name(syntax), ref)
    elif kind == "as_pattern":
        ref = _pattern(walk, children[-1], _pattern(walk, children[0], ref))
    elif kind == "union_pattern" and children:
        ref = walk.table.choice([_pattern(walk, child, ref) for child in children])
    elif kind == "class_pattern":
        first, *rest = parts(children[0])
        named = walk.value(first)
        for part in rest:
            named = walk.table.add(nodes.Attribute(named, walk.source.name(part)))
        ref = walk.table.add(nodes.Narrowed(ref, named, True))
        for child in children[1:]:
            inner = parts(child)
            pair = parts(inner[0]) if inner and inner[0].type == "keyword_pattern" else []
            if len(pair) == 2:
                name = walk.source.name(pair[0])
                read = walk.table.add(nodes.Attribute(ref, name))
                walk.sites.add("read", read, name, span_of(pair[0]), "attribute")
                _pattern(walk, pair[1], read)
            elif not pair:
                _pattern(walk, child, OPAQUE)
    elif kind in ("list_pattern", "tuple_pattern"):
        for index, child in enumerate(children):
            _pattern(walk, child, walk.table.add(nodes.Unpacked(ref, index)))
    elif kind in ("dict_pattern", "splat_pattern"):
        for child in children:
            _pattern(walk, child, OPAQUE)
    walk.nesting -= 1
    return ref
