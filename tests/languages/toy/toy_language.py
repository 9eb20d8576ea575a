"""A language for the tests, loaded through INDEXER_LANGUAGES. It overrides no convention.

use lib/net.toy     // A call means a definition here, else in a file that this one uses,
class Server        // else any of that name in the workspace.
  def Handle        // Its qualified name is Server::Handle.
    log#line()
"""

import re

from msgspec import Struct

from indexer.graph.rows import Candidate, ChunkRow, Outcome, Resolved, SymbolId
from indexer.graph.sites import pack
from indexer.incremental.channels import FolderChannel, encode_item
from indexer.incremental.memo import Memo, recorded
from indexer.incremental.reads import Reads
from indexer.languages.interface import Analysis, Extraction, Language, Layout

DEFINERS = FolderChannel[str]("toy definers")  # At the root, by qualified name: the paths.


class Facts(Struct):
    uses: list[str] = []
    names: list[str] = []
    calls: list[tuple[str, str, int, int]] = []  # Caller, callee, line and where the callee ends.


class Files(Layout):
    def __init__(self, projects):
        self.projects = projects

    def module_name(self, path):
        return path.removesuffix(".toy").replace("/", ".")

    def changed_keys(self, old):
        return ()


@recorded
def defines(resolver, path, name):
    return f"{path}|{name}", name in (resolver.facts(path) or Facts()).names


class Resolver(Memo):
    def __init__(self, layout, inputs):
        super().__init__(Reads(layout.projects.of), inputs.contributed, max_depth=1)
        self.facts = inputs.facts

    def run_round(self, number, paths):
        for path in paths:
            names = (self.facts(path) or Facts()).names
            yield path, {DEFINERS.at("", name).text: [encode_item(path)] for name in names}

    def finish(self, number, paths):
        self.advance(number)
        for path in paths:
            facts, sites, outcomes = self.facts(path) or Facts(), {}, []
            for caller, name, line, end in facts.calls:
                outcome = self.outcome([path, *facts.uses], name)
                site = pack((len(outcomes), line, end - len(outcome.name), line, end + 2))
                sites[SymbolId(path, caller)] = sites.get(SymbolId(path, caller), b"") + site
                outcomes.append((outcome,))
            yield Resolved(path, sites, outcomes, self.reads.packed(self.take()))

    def outcome(self, visible, name):
        near = [path for path in visible if defines(self, path, name)][:1]
        confidence = "certain" if near else "probable"
        candidates = tuple(
            Candidate(SymbolId(path, name), confidence, "direct", "scope", 1.0)
            for path in near or DEFINERS.at("", name).read(self)
        )
        cause = None if candidates else "missing_name"
        return Outcome(name.split("::")[-1], "call", "simple_function", candidates, None, cause)


class ToyAnalysis(Analysis):
    facts_type = Facts
    resolver = Resolver

    def extract(self, data, form):
        lines = data.decode().splitlines()
        facts, chunks = Facts(), [ChunkRow("(file)", "(file)", "module", 1, len(lines) or 1)]
        enclosing = [0]  # The position of the chunk at each level of indentation.
        for number, line in enumerate(lines, 1):
            if not (match := re.match(r"( *)(?:(use|class|def) (\S+)|(\S+)\(\))", line)):
                continue
            indent, keyword, name, callee = match.groups()
            del enclosing[len(indent) // 2 + 1 :]
            outer = chunks[enclosing[-1]]
            for position in enclosing[1:]:
                chunks[position].end_line = number
            if callee:
                facts.calls.append((outer.qualified_name, callee, number, match.end(4)))
            elif keyword == "use":
                facts.uses.append(name)
            else:
                facts.names.append(f"{outer.qualified_name}::{name}" if indent else name)
                kind = "class" if keyword == "class" else "method" if indent else "function"
                chunks.append(ChunkRow(facts.names[-1], name, kind, number, number, enclosing[-1]))
                enclosing.append(len(chunks) - 1)
        return Extraction(facts, chunks)

    def changed_keys(self, path, old, new):
        return [f"{path}|{name}" for name in {*(old or Facts()).names} ^ {*(new or Facts()).names}]

    def layout(self, tree):
        return Files(tree.projects)


class Toy(Language):
    name = "toy"
    rounds = 1

    def claims(self, path):
        return path.endswith(".toy")

    def analysis(self):
        return ToyAnalysis()


LANGUAGE = Toy()
