"""Find in the source the uses of names and modules that are gone, and so have no edges."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from indexer.languages.edits import Place
from indexer.languages.python.conventions.modules import (
    Import,
    Modules,
    imports_of,
    may_name,
    parts_of,
)

_DOTTED = re.compile(r"[\w.:]+")
_BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "object")  # The last is `patch.object`.
_OWN_NAMESPACE = re.compile(r"\b(globals|vars|locals)\(\)|modules\[__name__\]|\beval\(")


class _Scan:
    """Where a file spells each word."""

    def __init__(self, tree: ast.Module) -> None:
        self.imports: list[Import] = []
        self.names: dict[str, list[int]] = defaultdict(list)
        # By name: the word before it, which is "" if there is none, and the line.
        self.attributes: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self.strings: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self.values: dict[str, list[int]] = defaultdict(list)  # Used whole, not for a member.
        self.doctests: list[tuple[str, int]] = []
        owners: set[ast.AST] = set()
        for node in ast.walk(tree):
            self.imports += imports_of(node)
            match node:
                case ast.Name(name, ast.Load() | ast.Del()) | ast.AugAssign(ast.Name(name)):
                    self.names[name].append(node.lineno)
                case ast.Attribute(owner, name):
                    self.attributes[name].append((_last_word(owner), node.lineno))
                    owners.update([] if name == "__dict__" else [owner])
                case ast.Call(callee, [owner, ast.Constant(), *_]):
                    owners.update([owner] if _last_word(callee) in _BY_NAME else [])
                case ast.Constant(str(text)) if _DOTTED.fullmatch(text):
                    words = re.split("[.:]", text)
                    for before, word in zip(["", *words], words, strict=False):
                        self.strings[word].append((before, node.lineno))
                    self.values[f"'{text}"].append(node.lineno)
                case ast.Constant(str(text)) if ">>>" in text:
                    self.doctests.append((text, node.lineno))
            if isinstance(node, ast.Name | ast.Attribute) and node not in owners:
                self.values[_last_word(node)].append(node.lineno)

    def spellings(self, words: set[str]) -> set[str]:
        """With the aliases under which the file imports them."""
        renamed = (one for one in self.imports if one.whole.rpartition(".")[2] in words)
        return words | {one.alias for one in renamed if one.alias}


def _last_word(node: ast.expr) -> str:
    if isinstance(node, ast.Call):  # As in `import_module("app.rates").TAX`.
        first = getattr(node.args[0], "value", None) if node.args else None
        return first.rpartition(".")[2] if isinstance(first, str) else ""
    return getattr(node, "attr", "") or getattr(node, "id", "")


def _may_hold(text: str, word: str) -> bool:
    """Whether a module may be used whole. It spares the parsing of most files that import one."""
    for match in re.finditer(rf"{re.escape(word)}\b(?!\.(?!__dict__))( as )?", text):
        line = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        if match[1] or ";" in line or not line.lstrip().startswith(("from ", "import ", "#")):
            return True
    return False


class NameUses:
    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._scans: dict[str, _Scan | None] = {}
        self._exporters: dict[str, list[str]] = {}

    def of_name(self, home: str, qualified_name: str, heirs: Collection[str]) -> Iterator[Place]:
        """`heirs` are the names of the subclasses, if it is a member of a class."""
        owner, _, name = qualified_name.rpartition(".")
        homes = [] if owner else self._with_exporters(home)
        owners = {owner.rpartition(".")[2], *heirs} if owner else {parts_of(p)[-1] for p in homes}
        packages = [one for one in homes if one.endswith("__init__.py")]  # `from . import name`
        for path in self._modules.containing(name):
            text = self._modules.texts[path]
            is_near = path == home or path in homes
            is_below = any(path.startswith(p[: -len("__init__.py")]) for p in packages)
            if not (is_near or is_below or any(word in text for word in owners)):
                continue
            if (scan := self._scan(path)) is None:
                yield from self._lines(path, rf"\b{re.escape(name)}\b")
                continue
            words = scan.spellings(owners)
            lines = [line for word, line in scan.attributes.get(name, ()) if word in words]
            # A bare string names it in `patch.object(owner, "name")`, or in `__all__`.
            if path in homes or not words.isdisjoint(scan.names.keys() | scan.attributes.keys()):
                words = words | {""}
            lines += [line for word, line in scan.strings.get(name, ()) if word in words]
            lines += scan.names.get(name, ()) if is_near else ()
            lines += [line for doctest, line in scan.doctests if name in doctest]
            for one in scan.imports:
                if one.name == name and any(may_name(path, one.source, p) for p in homes):
                    lines.append(one.line)
            yield from (Place(path, line) for line in lines)

    def of_module(self, home: str) -> Iterator[Place]:
        """The imports of a module, and the strings that name it or something in it."""
        *above, word = parts_of(home)
        starts = above[-1:] + [""] * self._is_top(home)
        for path in self._modules.containing(word):
            if (scan := self._scan(path)) is None:
                yield from self._lines(path, rf"\b{re.escape(word)}\b")
                continue
            lines = [one.line for one in scan.imports if imports(path, one, home)]
            lines += [line for one, line in scan.strings.get(word, ()) if one in starts]
            lines += [line for one, line in scan.attributes.get(word, ()) if one in above[-1:]]
            lines += self._named_whole(scan, path, home)
            yield from (Place(path, line) for line in lines)

    def of_namespace(self, home: str) -> Iterator[Place]:
        """Where code gets hold of a module itself, and so may read any variable of it."""
        for module in self._with_exporters(home):
            yield from self._lines(module, _OWN_NAMESPACE.pattern)
            word = parts_of(module)[-1]
            for path in self._modules.containing(word):
                if _may_hold(self._modules.texts[path], word) and (scan := self._scan(path)):
                    bound = {o.bound for o in scan.imports if may_name(path, o.whole, module)}
                    plain = (o for o in scan.imports if not o.name and not o.alias)
                    if any(may_name(path, one.module, module) for one in plain):
                        bound = bound - set(parts_of(module)) | {word}
                    lines = [line for name in bound for line in scan.values.get(name, ())]
                    lines += self._named_whole(scan, path, module)
                    yield from (Place(path, line) for line in lines)

    def _named_whole(self, scan: _Scan, path: str, home: str) -> Iterator[int]:
        for key, lines in scan.values.items():
            is_candidate = key.startswith("'") and key.endswith(parts_of(home)[-1])
            if (
                is_candidate
                and may_name(path, key[1:], home)
                and ("." in key or self._is_top(home))
            ):
                yield from lines

    def _is_top(self, home: str) -> bool:
        """Whether a module lies in no package, so that one word names it."""
        return "/".join([*parts_of(home)[:-1], "__init__.py"]) not in self._modules.texts

    def _with_exporters(self, home: str) -> list[str]:
        """A module, and those that take all its names by star imports."""
        if home not in self._exporters:
            found = self._exporters[home] = [home]
            starring = [(path, self._scan(path)) for path in self._modules.containing("import *")]
            for module in found:
                for path, scan in starring:
                    stars = (one for one in (scan.imports if scan else ()) if one.name == "*")
                    if path not in found and any(may_name(path, o.source, module) for o in stars):
                        found.append(path)
        return self._exporters[home]

    def _scan(self, path: str) -> _Scan | None:
        if path not in self._scans:
            tree = self._modules.tree(path)
            self._scans[path] = _Scan(tree) if tree else None
        return self._scans[path]

    def _lines(self, path: str, pattern: str) -> Iterator[Place]:
        text = self._modules.texts.get(path, "")
        for match in re.finditer(pattern, text):
            yield Place(path, text.count("\n", 0, match.start()) + 1)


def imports(importer: str, one: Import, path: str) -> bool:
    """Whether an import can be of a module, or of something in it."""
    return may_name(importer, one.source, path) or may_name(importer, one.whole, path)
