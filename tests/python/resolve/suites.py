"""Parse the suites in tests/python/cases, whose README describes their format."""

import re
from dataclasses import dataclass
from pathlib import Path

from indexer.languages.python.forms import is_template

FOLDER = Path(__file__).parents[1] / "cases"
_SYNTAXES = "calls|decorator|property|operator|with|iteration|raise|delete|reference|indirect"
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


@dataclass(frozen=True)
class Case:
    name: str
    files: dict[str, str]
    statuses: dict[str, str]  # How each Python file must end.
    marks: list[Mark]


def all_cases():
    return [
        case
        for suite in sorted(FOLDER.glob("*.txt"))
        for case in parse_suite(suite.stem, suite.read_text(encoding="utf-8"))
    ]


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
    for number, line in enumerate(text.splitlines(), 1):
        for comment in line.replace("#}", "").replace("{# ", "# ").split("# ")[1:]:
            if match := _MARK.fullmatch(comment.strip()):
                syntax, name, listed, columns = match.groups("")
                targets = set(listed.strip().split(", ")) - {"nothing"}
                values = {key: set(value.split("+")) for key, value in _COLUMN.findall(columns)}
                yield Mark(path, number, syntax, name, targets, values)
            elif "->" in comment and not comment.startswith("type:"):
                raise ValueError(f"This is no valid mark: {line.strip()}")
