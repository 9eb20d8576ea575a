"""Walk a module: first the code that runs on import, then the body of each function."""

from tree_sitter import Tree

from indexer.graph.rows import ChunkRow
from indexer.languages.python.extract import literals, rebinding
from indexer.languages.python.extract.handlers import EXPRESSIONS, STATEMENTS
from indexer.languages.python.extract.scopes import ScopeTree
from indexer.languages.python.extract.syntax import SourceText, parts
from indexer.languages.python.extract.type_comments import find_type_comments
from indexer.languages.python.extract.walk import Walk
from indexer.languages.python.facts.model import MODULE


def walk_module(data: bytes, tree: Tree) -> Walk:
    root = tree.root_node_with_offset(0, (1, 0))  # So that lines count from 1.
    assert root
    source = SourceText(data)
    lines = data.count(b"\n") + (not data.endswith(b"\n"))
    docstring = literals.docstring(source, parts(root))
    scopes = ScopeTree(source, ChunkRow(MODULE, MODULE, "module", 1, lines, docstring=docstring))
    walk = Walk(root, source, scopes, EXPRESSIONS, STATEMENTS)
    find_type_comments(walk, root)
    volatile = {rebinding.MODULE_BODY: rebinding.patchable_names(data)}
    for start, name in rebinding.volatile_names(root, data):
        volatile.setdefault(start, set()).add(source.name(name))

    scopes.module.volatile = volatile[rebinding.MODULE_BODY]
    walk.block(root)
    while scopes.deferred:
        function, body = scopes.deferred.popleft()
        scopes.current = function
        function.volatile = volatile.get(body.start_byte, ())
        if function.scope.kind == "lambda":
            function.returns.append(walk.value(body))
        else:
            walk.block(body)
        if function.yields:
            function.scope.traits += ("generator",)
    return walk
