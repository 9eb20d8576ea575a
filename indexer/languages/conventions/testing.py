"""Which definitions are tests, and what a test may come to run."""

from collections.abc import Container, Iterable, Sequence, Set
from typing import Literal

from indexer.languages.conventions.liveness import LivenessConventions
from indexer.languages.conventions.rows import Chunk, OutsideEffect, Redirect, RunnerArguments, Test
from indexer.paths import folders_above
from indexer.vocabulary import Runner


class TestingConventions(LivenessConventions):
    # Tests

    def is_test_case(self, chunk: Chunk) -> bool:
        """Whether it is written as a test, wherever it lies."""
        return False

    def is_test_hook(self, chunk: Chunk) -> bool:
        """Whether a runner calls it around tests, because of its name."""
        return False

    def is_fixture(self, chunk: Chunk) -> bool:
        """Whether a runner calls it for the tests that ask for it."""
        return False

    def is_run_by_tests(self, chunk: Chunk) -> bool:
        """Whether it is any of those three."""
        return self.is_test_case(chunk) or self.is_test_hook(chunk) or self.is_fixture(chunk)

    def tests(self) -> Iterable[Test]:
        """All that the workspace's runners collect in this language."""
        return ()

    def native_test_id(self, chunk: Chunk) -> str | None:
        """Its id, if it is a test that no `Runner` runs. `tests` leaves those out."""
        return None

    def tests_served(self, chunk: Chunk) -> Iterable[Chunk]:
        """Those of such tests for which it runs with no call that says so."""
        return ()

    def tests_starting_in(self, chunks: Sequence[Chunk]) -> Iterable[Test]:
        """At least the tests for which a runner calls one of these chunks."""
        return self.tests()

    def runner_arguments(self, runner: Runner, ids: Set[str], whole: Set[str]) -> RunnerArguments:
        """What makes a runner run those of `tests` that have these ids.

        `whole` has the files and folders in which everything is to run, known or not.
        """
        own = [test for test in self.tests() if test.id in ids]
        files = {
            test.path
            for test in own
            if not test.is_sure or not whole.isdisjoint((test.path, *folders_above(test.path)))
        }
        return RunnerArguments(sorted({t.path if t.path in files else t.id for t in own}), [])

    # What a test may come to run

    def imported_first(self, path: str) -> Iterable[str]:
        """The files that importing this one runs first. They need not exist."""
        return ()

    def script_lines(self, module: Chunk) -> Container[int]:
        """The lines of a module that run only if it is started as a program."""
        return ()

    def outside_effect(self, outside_name: str) -> OutsideEffect | None:
        """How a call of outside code may come back into the workspace, with no edge."""
        return None

    def starts_other_program(self, call: str) -> bool:
        """Whether the source of a call shows that its child process is none of the workspace's."""
        return False

    def started_by(self, call: str, modules: Iterable[Chunk]) -> Iterable[Chunk]:
        """Those of the modules that the source of a call names as a child process's program."""
        return ()

    def names_given(self, call: str) -> Iterable[str]:
        """The names that the source of a call gives as strings."""
        return ()

    def fetched_from(self, call: str, lines: Sequence[str]) -> Literal["self", "other"] | None:
        """Whose attribute a call that fetches one reads. None if its file's lines show the name."""
        return "other"

    def redirects(self) -> Iterable[Redirect] | None:
        """All those of the workspace. None if outside code may redirect to any of its routes."""
        return None

    def is_called_from_outside(self, member: Chunk) -> bool:
        """Whether the language, an outside base or a decorator may call it."""
        return bool(self.unseen_caller(member))

    def is_found_by_framework(self, module: Chunk) -> bool:
        """Whether a framework may import it by convention, for any test."""
        return False
