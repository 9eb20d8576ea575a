"""Parse the suites in tests/python/cases, whose README describes their format."""

import ast
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from indexer.languages.python.forms import is_template

FOLDER = Path(__file__).parents[1] / "cases"
FRAMEWORKS = FOLDER / "frameworks"
_SYNTAXES = (
    "calls|decorator|property|operator|with|iteration|raise|delete|reference|indirect|trigger"
)
_MARK = re.compile(rf"({_SYNTAXES}) (\S+) -> ([^|]+)(?:\| (\w+=.+))?")
_COLUMN = re.compile(r"(\w+)=(.+?)(?= \w+=|$)")
_FILE_HEADING = re.compile(r"(.+?)(?: \((partial|skipped)\))?")


@dataclass(frozen=True)
class Mark:
    path: str
    line: int
    syntax: str
    name: str
    targets: set[str]
    columns: dict[str, set[str]]
    is_limit: bool


@dataclass(frozen=True)
class Case:
    name: str
    files: dict[str, str]
    statuses: dict[str, str]  # How each Python file must end.
    marks: list[Mark]


def all_cases():
    return [case for suite in sorted(FOLDER.rglob("*.txt")) for case in read_suite(suite)]


def read_suite(path):
    name = "-".join(path.relative_to(FOLDER).with_suffix("").parts)
    return parse_suite(name, path.read_text(encoding="utf-8"))


def parse_suite(suite, text):
    zoo = {"zoo.py": (FOLDER / "zoo.py").read_text(encoding="utf-8")}
    opening, sections = _split(text, "===")
    _, shared = _split(opening, "---")
    for title, section in sections.items():
        main, others = _split(section, "---")
        name = f"{suite}-{title.replace(' ', '-')}"
        yield _case(name, {**zoo, **shared, "main.py": main, **others})


def _split(text, rule):
    """What stands before the first rule, and the text under each rule by its heading."""
    first, *rest = re.split(rf"^{rule} (.+)\n", text, flags=re.MULTILINE)
    headings = rest[::2]
    if repeated := {heading for heading in headings if headings.count(heading) > 1}:
        raise ValueError(f"These headings stand twice: {sorted(repeated)}")
    return first, dict(zip(headings, rest[1::2], strict=True))


def _case(name, texts_by_heading):
    files, statuses = {}, {}
    for heading, text in texts_by_heading.items():
        path, status = _FILE_HEADING.fullmatch(heading).groups()
        files[path] = text
        if path.endswith((".py", ".pyi")) or is_template(path):
            statuses[path] = status or "indexed"
    marks = [mark for path, text in files.items() for mark in _marks(path, text)]
    if not marks:
        raise ValueError(f"{name} has no mark")
    return Case(name, files, statuses, marks)


def _marks(path, text):
    is_limit = False
    for number, line in enumerate(text.splitlines(), 1):
        is_limit = is_limit or "# Limit:" in line
        for comment in line.replace("#}", "").replace("{# ", "# ").split("# ")[1:]:
            if match := _MARK.fullmatch(comment.strip()):
                syntax, name, listed, columns = match.groups("")
                targets = set(listed.strip().split(", ")) - {"nothing"}
                values = {key: set(value.split("+")) for key, value in _COLUMN.findall(columns)}
                yield Mark(path, number, syntax, name, targets, values, is_limit)
            elif "->" in comment and not comment.startswith("type:"):
                raise ValueError(f"This is no valid mark: {line.strip()}")
        is_limit = is_limit and line.lstrip().startswith(("#", "@"))


def end_of_call(mark, text):
    """Python's own parser finds the call, so that a site which the index lacks is noticed."""
    ends = [
        node.end_col_offset
        for node in _calls(text)
        if node.end_lineno == mark.line
        and mark.name == (getattr(node.func, "attr", None) or getattr(node.func, "id", "*"))
    ]
    assert len(ends) == 1, f"{mark.path}:{mark.line} has {len(ends)} calls of {mark.name}"
    return ends[0]


@lru_cache(1)
def _calls(text):
    # Type parameters are blanked, so that Python 3.11 finds the calls of a newer program.
    text = re.sub(r"(?m)^type (\w+)", r"type_\1", text)
    pattern = r"(?m)^( *(?:class|def) \w+)\[.*?\](?=[(:])"
    tree = ast.parse(re.sub(pattern, lambda match: match[1].ljust(len(match[0])), text))
    return [node for node in ast.walk(tree) if isinstance(node, ast.Call)]


def definitions(text):
    """The qualified name of each function and class, by the line of its name."""
    found, pending = {}, [(ast.parse(text), "")]
    for node, prefix in pending:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            found[node.lineno] = prefix + node.name
            prefix += f"{node.name}."
        pending += ((child, prefix) for child in ast.iter_child_nodes(node))
    return found
