"""Dead code in the formats that CI systems read. Their paths start at the repository's top."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from indexer.query.answers.entry_points import EntryPoints

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_KINDS = ("function", "method", "class", "constant")
_ADVICE = "Delete it, or put `# indexer: keep` on its first line."


class Finding(NamedTuple):
    path: str
    line: int
    name: str
    kind: str
    why: str

    @property
    def label(self) -> str:
        return f"{self.path}:{self.name}"

    @property
    def message(self) -> str:
        return f"The {self.kind} {self.name} is unused: {self.why}."


def of(answer: EntryPoints) -> list[Finding]:
    symbols = ((one.symbol, one.why) for one in answer.entry_points)
    variables = ((one.variable, one.why) for one in answer.constants)
    return sorted(
        [Finding(s.path, s.start_line, s.qualified_name, s.kind, why) for s, why in symbols]
        + [Finding(v.path, v.line, v.qualified_name, "constant", why) for v, why in variables]
    )


def github_annotations(findings: list[Finding], root: Path) -> Iterator[str]:
    prefix = _prefix(root)
    for one in findings:
        file = _command_text(prefix + one.path).replace(":", "%3A").replace(",", "%2C")
        message = _command_text(f"{one.message} {_ADVICE}")
        yield f"::warning file={file},line={one.line},title=Unused {one.kind}::{message}"


def sarif(findings: list[Finding], root: Path, notes: Sequence[str]) -> dict[str, Any]:
    from importlib.metadata import version

    prefix = _prefix(root)
    rules = [
        {
            "id": f"unused-{kind}",
            "shortDescription": {"text": f"Unused {kind}"},
            "fullDescription": {"text": f"No way into the program leads to this {kind}."},
            "help": {"text": _ADVICE},
        }
        for kind in _KINDS
    ]
    notifications = [{"level": "note", "message": _sarif_message(note)} for note in notes]
    driver = {"name": "indexer", "version": version("callgraph-indexer"), "rules": rules}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_sarif_result(one, prefix) for one in findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding, prefix: str) -> dict[str, Any]:
    file = {"uri": quote(os.fsencode(prefix + finding.path)), "uriBaseId": "%SRCROOT%"}
    location = {
        "physicalLocation": {"artifactLocation": file, "region": {"startLine": finding.line}},
        "logicalLocations": [{"fullyQualifiedName": finding.name}],
    }
    return {
        "ruleId": f"unused-{finding.kind}",
        "level": "warning",
        "message": _sarif_message(finding.message),
        "locations": [location],
        "partialFingerprints": {"symbol/v1": prefix + finding.label},
    }


def _sarif_message(text: str) -> dict[str, str]:
    """Square brackets would make a link, and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", text))}


def _command_text(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _prefix(root: Path) -> str:
    """The way from the top of the repository, if there is one, to the workspace."""
    top = next((one for one in (root, *root.parents) if (one / ".git").exists()), root)
    return "".join(f"{part}/" for part in root.relative_to(top).parts)
