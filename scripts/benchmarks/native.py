"""The sources, the floor and the edits of the benchmark for C and C++."""

import random
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.tools import connect
from indexer.languages.cpp.paths import SUFFIXES, is_header
from indexer.workspace import default_database


def native_files(root: Path) -> list[Path]:
    return sorted(one for one in root.rglob("*") if one.name.endswith(SUFFIXES) and one.is_file())


def copy_native(source: Path, target: Path) -> Path:
    for path in native_files(source):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return target


def native_floor(root: Path) -> float:
    """Time one thread that reads and parses every file with tree-sitter-cpp."""
    import tree_sitter
    import tree_sitter_cpp

    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
    paths = native_files(root)
    start = time.perf_counter()
    for path in paths:
        parser.parse(path.read_bytes())
    return time.perf_counter() - start


def body_edits(root: Path, chance: random.Random) -> Iterator[tuple[str, bytes]]:
    """The source files in a random order, each with one more call at the end of some function."""
    query = """
        SELECT path, end_line FROM chunks JOIN files ON files.id = file_id
        WHERE kind IN ('function', 'method') AND end_line > start_line ORDER BY 1, 2
    """
    ends: dict[str, list[int]] = {}
    with closing(connect(default_database(root))) as connection:
        for path, line in connection.execute(query):
            if not is_header(path):
                ends.setdefault(path, []).append(line - 1)
    for path in chance.sample(list(ends), len(ends)):
        lines = (root / path).read_bytes().splitlines(keepends=True)
        if closed := [end for end in ends[path] if lines[end].strip() == b"}"]:
            lines.insert(chance.choice(closed), b'  puts("edited");\n')
            yield path, b"".join(lines)
