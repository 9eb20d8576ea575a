"""Why a definition may be alive although nothing in the workspace calls it."""

from collections.abc import Iterable, Sequence

from indexer.languages.conventions.rows import Chunk, Hook, Mention, Role, Subject
from indexer.languages.conventions.source import SourceConventions
from indexer.vocabulary import ProjectKind


class LivenessConventions(SourceConventions):
    why_exported = "exported"
    why_library = "it has no packaging, route, command or launcher"  # If nothing says what it is.
    sees_construction = False  # Whether making an object of a class is always a call site.

    # What runs with no call in the workspace

    def runs_on_import(self, chunk: Chunk) -> bool:
        """Whether another file runs its code just by importing it."""
        return False

    def is_loaded_by_name(self, path: str) -> bool:
        """Whether a file runs when a string names it, so that its users may not be seen."""
        return False

    def is_special(self, chunk: Chunk) -> bool:
        """Whether the language itself calls it, as for an operator."""
        return False

    def is_duck_typed(self, method_name: str) -> bool:
        """Whether outside code calls methods of this name on whatever object it is handed."""
        return False

    def active_decorators(self, chunk: Chunk) -> list[str]:
        """The decorators that may keep a definition, to call it later."""
        return chunk.decorators

    def outside_base_that_calls(self, cls: Chunk, name: str) -> str | None:
        """An outside ancestor, of the class or of a subclass, that is known to call this name."""
        return None

    def opaque_base(self, cls: Chunk) -> str | None:
        """An ancestor whose methods are not known, so that any method could override one."""
        bases = self.index.hierarchy.outside_bases(cls)
        return (bases[0] or "an unknown base") if bases else None

    def hook(self, member: Chunk, cls: Chunk) -> Hook | None:
        """Why an ancestor of the class, or of a subclass that mixes it in, may call a member."""
        bases = map(self.opaque_base, self.index.hierarchy.family(cls))
        return next((Hook(base, "unread") for base in bases if base), None)

    def unseen_caller(self, chunk: Chunk) -> str | None:
        """Why a definition may run with no call in the workspace, as words to follow its name."""
        parent = self.index.parent(chunk)
        if parent and chunk.kind == "method" and (base := self.opaque_base(parent)):
            return f"may be a hook of {base}"
        if decorators := self.active_decorators(chunk):
            return f"is handed to @{decorators[0]}, which may call it"
        return None

    # Entry points

    def is_script(self, module: Chunk) -> bool:
        return "main" in module.traits

    def declared_role(self, chunk: Chunk) -> Role | None:
        """Why it is an entry point, even if the workspace calls it too."""
        return None

    def role(self, chunk: Chunk) -> Role | None:
        """Why it is an entry point, given that nothing calls it."""
        is_main = chunk.kind == "function" and chunk.qualified_name == "main"
        return Role("script", "a program starts here") if is_main else None

    def is_private(self, name: str) -> bool:
        return False

    # Dead code

    def can_be_dead(self, chunk: Chunk) -> bool:
        """Whether enough of its uses are recorded to tell. If not, it lives as its owner does."""
        return True

    def public_role(self, chunk: Chunk) -> Role | None:
        """Why code outside a library may call it, with no row in `exports`."""
        return None

    def doubt(self, chunk: Chunk) -> str | None:
        """Why it may be used although nothing names it."""
        return None

    def packaged_as(self, folder: str) -> tuple[ProjectKind, str] | None:
        """What a folder's packaging says that it is, and why. None if it has none."""
        return None

    def is_launcher(self, module: Chunk) -> bool:
        """Whether it starts an application, as a library's own scripts do not."""
        return False

    def exports(self, path: str, name: str) -> bool:
        """Whether a library's file offers a top-level name, with no row in `exports`."""
        return False

    def only_declares(self, path: str) -> bool:
        """Whether a file describes code that lies elsewhere."""
        return False

    def starts_definition(self, line: str) -> bool:
        """Whether this is the line of a definition's name, and not one of its decorators."""
        return True

    def is_constant(self, name: str) -> bool:
        """Whether a module's variable of this name is dead if nothing reads it."""
        return False

    def is_plain_assignment(self, line: str, name: str) -> bool:
        """Whether the statement that starts on this line is there only to bind the name."""
        return False

    def is_pure(self, outside_name: str) -> bool:
        """Whether a call of it does nothing but make a value."""
        return False

    def is_looked_up(self, method_name: str) -> bool:
        """Whether outside code may call a method of this name that overrides nothing."""
        return self.is_duck_typed(method_name)

    def unseen_finder(self, cls: Chunk) -> str | None:
        """Why a class may be used although no code names it."""
        base = self.opaque_base(cls)
        return f"{base} may find its subclasses" if base else None

    def mentions(self, subjects: Sequence[Subject], modules: list[Chunk]) -> Iterable[Mention]:
        """Where the text of these modules, or of other files, may use the subjects."""
        return ()
