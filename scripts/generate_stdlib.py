"""Write indexer/languages/python/stdlib/table.tsv from typeshed's standard-library stubs.

Usage: python scripts/generate_stdlib.py [TYPESHED]

TYPESHED is a checkout of typeshed, by default the copy inside mypy. `table.py`, beside the table,
describes the format.
"""

import ast
import json
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from typeshed.annotations import Annotations, is_type_variable
from typeshed.names import Definition, FunctionNode, Scope, Stubs, Target, last_name
from typeshed.signatures import Signatures

from indexer.languages.python.stdlib.table import TABLE
from indexer.languages.python.stdlib.types import UNKNOWN, Type

# A call such as `x.append()` or `x.close()` on an unknown receiver is likely to mean one of these.
EVERYDAY_CLASSES = {
    "builtins": "str bytes bytearray list dict set frozenset tuple int float BaseException",
    "_io": "TextIOWrapper BufferedReader BufferedWriter StringIO BytesIO",
    "_thread": "lock RLock",
    "argparse": "ArgumentParser",
    "asyncio": "Future Task",
    "collections": "Counter OrderedDict defaultdict deque",
    "concurrent.futures": "Executor Future",
    "datetime": "date datetime time timedelta",
    "decimal": "Decimal",
    "hashlib": "HASH",
    "logging": "Logger",
    "pathlib": "Path",
    "queue": "Queue",
    "re": "Match Pattern",
    "socket": "socket",
    "sqlite3": "Connection Cursor",
    "subprocess": "Popen",
    "threading": "Condition Event Lock Thread",
}
PROPERTIES = {"property", "cached_property", "DynamicClassAttribute", "_magic_enum_attr"}
# These have public names, yet people reach them through `os.path`.
BEHIND_OS_PATH = ("genericpath", "ntpath", "posixpath")


def main(typeshed: Path) -> None:
    records = Records(Stubs(typeshed / "stdlib")).all()
    lines = (
        f"{key}\t{json.dumps(records[key], separators=(',', ':'))}\n" for key in sorted(records)
    )
    TABLE.write_bytes("".join(lines).encode())
    shutil.copyfile(typeshed / "LICENSE", TABLE.with_name("LICENSE"))


class Records:
    def __init__(self, stubs: Stubs) -> None:
        self.stubs = stubs
        self.annotations = Annotations(stubs)
        self.signatures = Signatures(self.annotations)
        self.spellings: dict[str, list[str]] = {}

    def all(self) -> dict[str, Any]:
        records: dict[str, Any] = {}
        for name, module in self.stubs.modules.items():
            records[f"m {name}"] = self._items(module, self.stubs.exports(module))
        for name, cls in self.annotations.classes.items():
            records[f"c {name}"] = self._class(cls)
        for canonical, spellings in self.spellings.items():
            public = min(spellings, key=lambda spelling: _awkwardness(spelling, canonical))
            if _awkwardness(public, canonical) < _awkwardness(canonical, canonical):
                records[f"p {canonical}"] = public
        for name, classes in self._everyday_members().items():
            records[f"o {name}"] = sorted(classes)
        return records

    def _class(self, cls: Scope) -> dict[str, Any]:
        ancestors = self.annotations.ancestors(cls.name)
        return {
            "arity": len(self.annotations.parameters(cls.name)),
            "abstract": self._is_abstract(cls),
            "ancestors": [_encode(self.signatures.attribute_type(cls, one)) for one in ancestors],
            "results": list(map(_encode, self.signatures.instances(cls.name))),
            "members": self._items(cls, set(cls.bindings) - {"__slots__", "__match_args__"}),
        }

    def _items(self, scope: Scope, names: set[str]) -> dict[str, list[Any]]:
        items = {}
        for name in sorted(names):
            target = self.stubs.attribute(scope, name)
            if target is None or (isinstance(target, Definition) and is_type_variable(target)):
                continue
            items[name] = self._item(scope, name, target)
            if scope.node is None and items[name][0] in "c=":
                self.spellings.setdefault(target.name, []).append(f"{scope.name}.{name}")
        return items

    def _item(self, scope: Scope, name: str, target: Target) -> list[Any]:
        if isinstance(target, Scope):
            return ["c" if target.node else "m", target.name]
        at_module_level = scope.node is None and target.scope.node is None
        if at_module_level and target.name != f"{scope.name}.{name}":
            return ["=", target.scope.name, target.short_name]
        node = target.nodes[0]
        if not isinstance(node, FunctionNode):
            declared = self._variable_type(target.scope, node)
            return ["v", _encode(self.signatures.attribute_type(target.scope, declared))]
        results = self.signatures.results(target)
        if PROPERTIES.isdisjoint(map(last_name, node.decorator_list)):
            return ["f", *map(_encode, results)]
        return ["v", _encode(results[0])]

    def _variable_type(self, scope: Scope, node: ast.stmt) -> Type:
        if isinstance(node, ast.AnnAssign) and ast.unparse(node.annotation) != "Final":
            return self.annotations.type_of(scope, node.annotation)
        if scope.node and any(name == "enum.Enum" for name, _ in self._lineage(scope)):
            return scope.name, ()
        assert isinstance(node, ast.Assign | ast.AnnAssign)
        is_literal = isinstance(node.value, ast.Constant | ast.UnaryOp)
        return self.annotations.type_of_value(scope, node.value) if is_literal else UNKNOWN

    def _lineage(self, cls: Scope) -> list[Type]:
        return [(cls.name, ()), *self.annotations.ancestors(cls.name)]

    def _members(self, cls: Scope) -> dict[str, Target | None]:
        """Every member, with the nearest definition of each."""
        classes = [self.annotations.classes[name] for name, _ in reversed(self._lineage(cls))]
        return {name: self.stubs.attribute(one, name) for one in classes for name in one.bindings}

    def _is_abstract(self, cls: Scope) -> bool:
        assert cls.node
        return "Protocol" in map(last_name, cls.node.bases) or any(
            "abstractmethod" in map(last_name, node.decorator_list)
            for member in self._members(cls).values()
            if isinstance(member, Definition) and isinstance(node := member.nodes[0], FunctionNode)
        )

    def _everyday_members(self) -> dict[str, set[str]]:
        owners: dict[str, set[str]] = {}
        for module, names in EVERYDAY_CLASSES.items():
            for class_name in names.split():
                cls = self.stubs.attribute(self.stubs.modules[module], class_name)
                assert isinstance(cls, Scope), f"{module}.{class_name} is not a class"
                for name in self._members(cls):
                    if not name.startswith("_"):
                        owners.setdefault(name, set()).add(cls.name)
        return owners


def _awkwardness(spelling: str, canonical: str) -> tuple[bool, bool, bool, bool, bool, int, str]:
    """Lower for the spelling that people use: public, in the defining package, and short."""
    module, _, name = spelling.rpartition(".")
    home, _, own_name = canonical.rpartition(".")
    return (
        "._" in f".{spelling}" or module in (*BEHIND_OS_PATH, "typing_extensions"),
        module.partition(".")[0] != home.partition(".")[0].lstrip("_"),
        name != own_name,
        module != "os.path",
        not f"{home.lstrip('_')}.".startswith(f"{module}."),
        spelling.count("."),
        spelling,
    )


def _encode(declared: Type) -> Any:
    name, arguments = declared
    return [name, *map(_encode, arguments)] if arguments else name


def _bundled_typeshed() -> Path:
    mypy = find_spec("mypy")
    if mypy is None or mypy.origin is None:
        sys.exit("Name a checkout of typeshed, or install mypy, which ships a copy.")
    return Path(mypy.origin).with_name("typeshed")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else _bundled_typeshed())
