"""Find the text that may use a function although no site stands for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from indexer.languages.conventions import Chunk, IndexView, Mention, Subject
from indexer.languages.cpp.conventions.pasting import WORD, Pasting
from indexer.languages.cpp.paths import is_header

# Other files that name C functions: fragments, assembly, generators' input and bindings.
_OTHER_SOURCE = (
    *(".inc", ".def", ".in", ".s", ".S", ".asm", ".ld", ".map", ".y", ".yy", ".l", ".ll", ".re"),
    *(".m", ".mm", ".cu", ".cuh", ".i", ".pyx", ".pxd", ".pxi", ".py", ".rs", ".go"),
)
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
            for name in names.intersection(WORD.findall(line)):
                places[name].append((path, number))
    elsewhere = {
        name: path
        for path in index.files_ending_in(_OTHER_SOURCE)
        for name in names.intersection(WORD.findall(index.read(path).decode(errors="replace")))
    }
    pasting = index.once(Pasting)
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
