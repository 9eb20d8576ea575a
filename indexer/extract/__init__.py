"""Turn one file's bytes into Facts.

Invariant: nothing here sees a path or a database, and nothing runs the source.
"""

from indexer.extract.source import MAX_FILE_BYTES, UnreadableSource, decode_source, read_source
from indexer.facts.model import Facts
from indexer.facts.recursion import deep_stack

__all__ = ["MAX_FILE_BYTES", "decode_source", "extract"]


def extract(data: bytes) -> Facts:
    """The Facts of a file. One that cannot be read is `skipped`, and says why."""
    from indexer.extract.definitions import ModuleReader
    from indexer.extract.repair import parse, repair

    try:
        text, warning = read_source(data)
        with deep_stack():
            source, tree = parse(text)
            reader = ModuleReader(source)
            facts = None if tree.root_node.has_error else reader.read(tree)
            if facts is None or reader.saw_dangling_line:
                source, tree, damage = repair(text)
                facts = ModuleReader(source).read(tree)
                warning = "; ".join(filter(None, (warning, damage)))
    except UnreadableSource as error:
        return Facts(status="skipped", detail=str(error))
    if warning:
        facts.status, facts.detail = "partial", warning
    return facts
