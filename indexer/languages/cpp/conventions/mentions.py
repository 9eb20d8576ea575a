"""Find the text that may use a function although no site stands for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from indexer.languages.conventions import Chunk, IndexView, Mention, Subject
from indexer.languages.cpp.paths import is_header

# Other files that name C functions: fragments, assembly, generators' input and bindings.
_OTHER_SOURCE = (
    *(".inc", ".def", ".in", ".s", ".S", ".asm", ".ld", ".map", ".y", ".yy", ".l", ".ll", ".re"),
    *(".m", ".mm", ".cu", ".cuh", ".i", ".pyx", ".pxd", ".pxi", ".py", ".rs", ".go"),
)
_WORD = re.compile(r"[^\W\d]\w*")
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define[ \t]+(\w+)\(([^)]*)\)((?:.*\\\n)*.*)", re.MULTILINE)
_PASTED = re.compile(r"\b\w+(?:[\s\\]*##[\s\\]*\w+)+")
_MAX_PLACES = 50  # Of so many, one is surely alive.


def mentions(
    index: IndexView, subjects: Sequence[Subject], modules: list[Chunk]
) -> Iterator[Mention]:
    texts = {
        one.path: index.conventions(one).parsed_text(one.path, index.read(one.path))
        for one in modules
    }
    own: dict[Subject, list[Chunk]] = {}
    for subject in subjects:
        own[subject] = [one for one in index.children(subject.scope) if one.name == subject.name]
    names = {subject.name for subject in subjects}
    places: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for path, text in texts.items():
        for number, line in enumerate(text.split("\n"), 1):
            for name in names.intersection(_WORD.findall(line)):
                places[name].append((path, number))
    elsewhere = {
        name: path
        for path in index.files_ending_in(_OTHER_SOURCE)
        for name in names.intersection(_WORD.findall(index.read(path).decode(errors="replace")))
    }
    pasting = _Pasting(list(texts.values()))
    for subject, chunks in own.items():
        if subject.name in elsewhere:
            yield Mention(subject, f"{elsewhere[subject.name]} spells its name")
        elif macro := pasting.maker(subject.name):
            yield Mention(subject, f"the macro {macro} may paste its name together")
        else:
            yield from _spellings(index, subject, chunks, places[subject.name])


def _spellings(
    index: IndexView, subject: Subject, chunks: list[Chunk], places: list[tuple[str, int]]
) -> Iterator[Mention]:
    """Those outside its own definitions and prototypes."""
    path = subject.scope.path
    if not any(
        one.path == at and one.start_line <= n <= one.end_line for one in chunks for at, n in places
    ):
        yield Mention(subject, "a macro gives it its name")
    spans = [(one.path, one.start_line, one.end_line) for one in chunks]
    spans += (span for one in chunks for span in index.prototypes(one))
    is_private = all("internal" in one.traits for one in chunks) and not is_header(path)
    if is_private and not index.importers(subject.scope):
        places = [(at, line) for at, line in places if at == path or is_header(at)]
    others = [
        (at, line)
        for at, line in places
        if not any(at == inside and first <= line <= last for inside, first, last in spans)
    ]
    for at, line in others[:_MAX_PLACES]:
        place = (at, line) if len(others) <= _MAX_PLACES else None
        yield Mention(subject, f"its name is spelled at {at}:{line}", place)


class _Pasting:
    """The names that macros can make with `##`."""

    def __init__(self, texts: list[str]) -> None:
        self._patterns: dict[str, str] = {}  # Each with its macro.
        joiners = set()  # The macros that paste nothing but their arguments.
        for name, listed, body in (m for t in texts if "##" in t for m in _DEFINE.findall(t)):
            parameters = {*_WORD.findall(listed), "__VA_ARGS__"}
            for parts in (re.findall(r"\w+", one) for one in _PASTED.findall(body)):
                if parameters.issuperset(parts):
                    joiners.add(name)
                else:
                    pattern = "".join(r"\w*" if one in parameters else one for one in parts)
                    self._patterns[pattern] = name
        # What those are given, directly or through other macros, may be the two halves of a name.
        self._pieces: dict[str, str] = {}
        new = joiners
        while new:
            use = re.compile(rf"\b({'|'.join(sorted(new))})\s*\(([^;\n]*)")
            using = [text for text in texts if use.search(text)]
            for name, rest in (found for text in using for found in use.findall(text)):
                self._pieces |= dict.fromkeys(_WORD.findall(rest), name)
            macros = (found for text in using for found in _DEFINE.findall(text))
            new = {name for name, _, body in macros if use.search(body)} - joiners
            joiners = joiners | new

    def maker(self, name: str) -> str | None:
        fitting = (m for pattern, m in self._patterns.items() if re.fullmatch(pattern, name))
        cuts = ((name[:at], name[at:]) for at in range(1, len(name)))
        joined = (self._pieces[a] for a, b in cuts if a in self._pieces and b in self._pieces)
        return next(fitting, None) or next(joined, None)
