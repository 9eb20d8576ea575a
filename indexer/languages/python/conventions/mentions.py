"""Find uses of a name that leave no call site: in strings, attributes, templates and settings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import translate
from functools import cache
from itertools import chain, pairwise

from indexer.incremental.channels import encode_item
from indexer.languages.conventions import Chunk, IndexView, Mention, Subject
from indexer.languages.python.conventions.api import ALL
from indexer.languages.python.conventions.introspection import listed_methods
from indexer.languages.python.forms import is_template
from indexer.languages.python.resolve.frameworks.templates import engines
from indexer.languages.python.resolve.model.channels import FRAMEWORKS
from indexer.paths import join

# A string that is one name, such as "save", "app.views.index", "app.cli:main" or "app:create(1)".
_NAME_IN_STRING = re.compile(r"""["']((?:[\w.]*[.:])?(\w+))(?:["']|\(.*\)\s*["'])""")
# A name that is completed at run time: "visit_" + kind, "get_%s_display", f"on_{event}".
_GAP = r"""(?:%s|\{[^{}"'\n]*\})"""
_BUILT_NAME = re.compile(rf"""(\+ *)?["'](?:[\w.]*[.:])?((?:\w|{_GAP})++)["']( *\+)?""")
_BUILDS = re.compile(r"(?:\+|%s|\{).*")  # To the end of a line that may hold such a name.
_LOOKS_UP = (
    "getattr", "hasattr", "methodcaller", "attrgetter", "import_string", "__dict__", "vars(",
)  # fmt: skip
_ATTRIBUTE_READ = re.compile(r"\.(?<=[\w)\]]\.)(\w++)(?!\(|\s*=[^=])")
_TEMPLATE_TAG = re.compile(r"\{[{%][^{}]*[}%]\}")
_NO_USE = re.compile(r"\s*(#|from [\w.]+ import |import )")  # The start of a line.
# These offer all that is public of an object.
_SERVING = ("Fire(", "register(", "register_instance(", "quickstart(")
_SERVED = re.compile(rf"(?:{'|'.join(map(re.escape, _SERVING))})\s*(\w+)\(")
_DOCTEST = re.compile(r">>> .*(?:\n\s*\.\.\. .*)*")
_OWN_NAMES = re.compile(
    r"(?:globals|locals|vars)\(\)(?!\[[\"'])|modules\[__name__\]|eval\(|Fire\(\)"
)
_LOADS = re.compile(
    r"(?:import_module|__import__|_from_file_location)\(\s*(?![\"'][\w.]+[\"']\s*[,)])"
)
_SCANS = re.compile(r"(?:getmembers|\bvars|\bdir)\(\w|\.__dict__|getattr\([^,]+,\s*(?![\s\"'])")
# A program that reads such a file looks for names that it alone knows.
_SETTINGS = re.compile(r"(^|[/_.])(settings|conf|config|dodo|fabfile)(\.py$|/|_\w+\.py$)")
_RUN_BY_TOOL = re.compile(r"(^|/)((.*[._])?conf|gunicorn\w*|dodo|fabfile)\.py$")
_SETTINGS_SUFFIXES = (
    *(".cfg", ".conf", ".ini", ".json", ".service", ".sh", ".tf", ".toml", ".yaml", ".yml"),
    *(".zcml", "Dockerfile", "Makefile", "Procfile"),
)
# These name code without using it: a baseline file, a SARIF log, and a saved list of entry points.
_REPORTS = (
    (r'"version":\s*\d', r'"unused":\s*\['),
    (r'"version":\s*"2\.1\.0"', r'"runs":\s*\[', r'"driver":'),
    (r'"entry_points":\s*\[', r'"by_category":'),
)


def mentions(
    index: IndexView, subjects: Sequence[Subject], texts: dict[Chunk, str]
) -> Iterator[Mention]:
    """`texts` holds the source of every module."""
    named: dict[str, list[Subject]] = defaultdict(list)
    top_level: dict[Chunk, list[Subject]] = defaultdict(list)
    for one in subjects:
        named[one.name].append(one)
        if one.scope.kind == "module":
            top_level[one.scope].append(one)
    scan = _Scan(named, top_level)
    methods = [one for one in subjects if one.kind == "method"]
    for module, text in texts.items():
        yield from scan.of(module, text)
        yield from listed_methods(index, module, text, methods)
    for name, path in _template_attributes(index):
        yield from (Mention(one, f"{_READ} at {path}") for one in named.get(name, ()))
    yield from _in_settings_files(index, named, top_level)
    yield from _in_docs(index, subjects)
    by_path = {module.path: text for module, text in texts.items()}
    loaders = (m.path for m, text in texts.items() if not m.is_test and _finds_plugins(text))
    loader = next(loaders, None)
    for module, own in top_level.items():
        yield from _of_whole_module(module, own, index.importers(module), by_path, loader)


_READ = "an attribute of its name is read"


class _Scan:
    def __init__(self, named: dict[str, list[Subject]], top_level: dict[Chunk, list[Subject]]):
        self._named = named
        self._by_module = {module.module: own for module, own in top_level.items()}
        self._subjects = [one for own in named.values() for one in own]
        self._fitting = cache(self._find_fitting)

    def of(self, module: Chunk, text: str) -> Iterator[Mention]:
        if "__all__" in text:  # It makes an API, if there is any, and uses nothing.
            text = ALL.sub(lambda match: "\n" * match[0].count("\n"), text)
        line, counted = 1, 0  # The line at a position, from which the next is counted.
        for position, one, why in chain(self._named_in(text), self._built_in(text)):
            line += text.count("\n", counted, position) - text.count("\n", position, counted)
            counted = position
            if not _NO_USE.match(text, text.rfind("\n", 0, position) + 1):
                yield Mention(one, f"{why} at {module.path}:{line}", (module.path, line))

    def _named_in(self, text: str) -> Iterator[tuple[int, Subject, str]]:
        named = self._named
        for match in _NAME_IN_STRING.finditer(text):
            whole, name = match.groups()
            for one in named.get(name, ()):
                yield match.start(), one, "named in a string"
            # Verbs of a protocol are often dispatched as `getattr(self, verb.lower())`.
            for one in named.get(name.lower(), ()) if name.isupper() else ():
                if one.kind == "method":
                    yield match.start(), one, "named in capitals in a string"
            for one in self._by_module.get(whole, ()) if "." in whole else ():
                if one.kind == "constant":
                    yield match.start(), one, "its module is named in a string"
        for match in _ATTRIBUTE_READ.finditer(text):
            for one in named.get(match[1], ()):
                is_file_name = text.startswith(("'", '"'), match.end())
                if one.scope.kind == "class" or (one.scope.kind == "module" and not is_file_name):
                    yield match.start(), one, _READ
        for match in _DOCTEST.finditer(text):
            for word in named.keys() & re.findall(r"\w+", match[0]):
                yield from ((match.start(), one, "named in a doctest") for one in named[word])
        for match in _SERVED.finditer(text) if any(word in text for word in _SERVING) else ():
            for one in self._subjects:
                if one.kind == "method" and one.scope.name == match[1] and one.name[0] != "_":
                    yield match.start(), one, "its class is handed over"

    def _built_in(self, text: str) -> Iterator[tuple[int, Subject, str]]:
        if not any(word in text for word in _LOOKS_UP):
            return
        for hint in _BUILDS.finditer(text):
            start = text.rfind("\n", 0, hint.start()) + 1
            for match in _BUILT_NAME.finditer(text, start, hint.end()):
                before, name, after = match.groups()
                if name.isidentifier() and not (before or after):
                    continue
                pattern = "*" * bool(before) + re.sub(_GAP, "*", name) + "*" * bool(after)
                for one in self._fitting(pattern):
                    yield match.start(), one, f"names like {pattern} are built"

    def _find_fitting(self, pattern: str) -> list[Subject]:
        if "*" not in pattern or len(pattern.strip("*_")) < 2:
            return []
        fits = filter(re.compile(translate(pattern)).match, self._named)
        # A function's own functions have no name to be looked up by.
        found = (one for name in fits for one in self._named[name])
        return [one for one in found if one.scope.kind in ("module", "class")]


def _finds_plugins(text: str) -> bool:
    loads = any(name in text for name in ("import_module", "__import__", "_from_file_location"))
    return loads and bool(_LOADS.search(text) and _SCANS.search(text))


def _of_whole_module(
    module: Chunk,
    subjects: list[Subject],
    importers: list[str],
    texts: dict[str, str],
    loader: str | None,
) -> Iterator[Mention]:
    """Code that has a module, and not only names from it, can come by all that it holds."""
    path, text = module.path, texts[module.path]
    public = [one for one in subjects if not one.name.startswith("_")]
    if match := _OWN_NAMES.search(text):
        number = text.count("\n", 0, match.start()) + 1
        why = f"its module looks its own names up at {path}:{number}"
        yield from (Mention(one, why) for one in subjects)
    if _RUN_BY_TOOL.search(path):
        yield from (Mention(one, "a tool may read this file") for one in public)
    is_data = not importers and not re.search(r"(?m)^\s*(async def|def|class) ", text)
    if _SETTINGS.search(path) or (is_data and "main" not in module.traits):
        why = "its module may be read as settings"
        yield from (Mention(one, why) for one in public if one.kind == "constant")
    if loader and not importers and not module.is_test:
        yield from (Mention(one, f"{loader} may load its module and search it") for one in public)
    for importer in (one for one in importers if public and one in texts):
        if line := _line_handing_over(module.module.rpartition(".")[2], texts[importer]):
            why = f"its module is handed over at {importer}:{line}"
            yield from (Mention(one, why, (importer, line)) for one in public)


def _line_handing_over(module_name: str, text: str) -> int | None:
    """Where a module is a call's first argument, and no string names the one thing wanted."""
    imported = " ".join(re.findall(r"import (\([^()]*\)|.*)", text))
    aliases = re.findall(rf"\b{re.escape(module_name)}\b(?: as (\w+))?", imported)
    if not aliases:
        return None
    value = rf"(?:\w+\.)*(?:{'|'.join(re.escape(one or module_name) for one in aliases)})"
    rest = r"""\s*(?:\)|,(?!\s*["']\w+["']\s*[,)]))"""
    match = re.search(rf"\((?<=\w\()\s*(?:\w+=)?{value}{rest}", text)
    if not match and "__dict__" in text:
        match = re.search(rf"\b{value}\.__dict__", text)
    return text.count("\n", 0, match.start()) + 1 if match else None


def _in_docs(index: IndexView, subjects: Sequence[Subject]) -> Iterator[Mention]:
    """What a library documents is part of its API, and a doctest may run anything."""
    offered = [one for one in subjects if one.may_be_public]
    for path in index.files_ending_in((".md", ".rst", ".txt", ".doctest")):
        text = index.read(path).decode(errors="replace")
        if run := set(re.findall(r"\w+", " ".join(_DOCTEST.findall(text)))):
            why = f"named in a doctest in {path}"
            yield from (Mention(one, why) for one in subjects if one.name in run)
        is_history = re.search(r"(?i)change|history|news|release", path)
        if offered and path.endswith((".md", ".rst")) and not is_history:
            names = set(re.findall(r"[`.](\w+)", text) + re.findall(r"\b(\w+)\(", text))
            names.update(re.findall(r"\w+", " ".join(re.findall(r"(?:import|::) (.*)", text))))
            # These directives document all that a module or a class holds.
            wholes = set(re.findall(r"(?:auto(?:module|class)(?:::|\})|:::) +([\w.]+)", text))
            classes = {one.rpartition(".")[2] for one in wholes}
            for one in offered:
                if one.name in names or one.scope.module in wholes or one.scope.name in classes:
                    yield Mention(one, f"documented in {path}")


def _in_settings_files(
    index: IndexView, named: dict[str, list[Subject]], top_level: dict[Chunk, list[Subject]]
) -> Iterator[Mention]:
    """Deployments and logging name what they run as `module.name` or `module:name`."""
    by_file = {module.path: own for module, own in top_level.items() if not index.importers(module)}
    for path in index.files_ending_in(_SETTINGS_SUFFIXES):
        text = index.read(path).decode(errors="replace")
        if _is_report(text):
            continue
        for dotted in set(re.findall(r"\b\w+(?:(?:\.|::?)\w+)+", text)):
            words = re.split(r"\W+", dotted)
            for owner, name in pairwise(words):
                for one in named.get(name, ()):
                    if owner in (one.scope.name, *one.scope.module.split(".")):
                        yield Mention(one, f"named in {path}")
        # A tool that is given a file calls the functions whose names it knows.
        for file in by_file.keys() & re.findall(r"(?m)(?<=[-:] )[\w/]+\.py$", text):
            public = (one for one in by_file[file] if not one.name.startswith("_"))
            yield from (Mention(one, f"its file is named in {path}") for one in public)


def _is_report(text: str) -> bool:
    """It need not be valid JSON, since a merge may have left it broken."""
    return text.lstrip().startswith("{") and any(
        all(re.search(mark, text) for mark in marks) for marks in _REPORTS
    )


def _template_attributes(index: IndexView) -> Iterator[tuple[str, str]]:
    """The attributes that templates read, each with its path, where no sites stand for them."""
    has_engine = encode_item(engines.ANY) in index.contributed(FRAMEWORKS.at("").text)
    for folder in index.folders():
        for path in index.files_below(join(folder, "templates")):
            if has_engine and is_template(path):
                continue
            tags = _TEMPLATE_TAG.findall(index.read(path).decode(errors="replace"))
            for attribute in re.findall(r"\.(\w+)", " ".join(tags)):
                yield attribute, path
