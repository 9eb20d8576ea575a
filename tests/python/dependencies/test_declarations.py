"""What is made of the declarations in a small environment."""

import sqlite3
from contextlib import closing

import pytest

from indexer import Index

INSTALLED = {
    "kit/__init__.py": """
        from . import tools
        from .boxes import *
        from .boxes import Box as Crate
        from .loop import spin
        try:
            from .bases import Base, Field, Repo
        except ImportError:
            Base = None
    """,
    "kit/loop.py": """
        from kit import spin
        Tree = list["Tree"] | dict[str, "Tree"]
        A = B
        B = A
        class Egg(Hen): ...
        class Hen(Egg, Egg.Yolk): ...
        def tangle(x: A) -> Tree | Egg | B: ...
    """,
    "kit/boxes.py": """
        import typing as t
        from collections.abc import Iterator
        from contextlib import contextmanager
        from typing_extensions import Self
        __all__ = ["Box", "Pair", "make", "pick", "opened", "fetch", "shelf",
                   "later", "vague", "plain"]
        T = t.TypeVar("T")
        Maybe: t.TypeAlias = "list[T] | None"
        class Box(t.Generic[T]):
            def __init__(self, item: T):
                self.item = item
            def same(self) -> Self: ...
            def chained[S](self: S) -> S: ...
            @property
            def all(self) -> Maybe[T]: ...
            def __iter__(self) -> Iterator[T]: ...
            def __getitem__(self, at: int) -> T: ...
            def __enter__(self) -> T: ...
            async def __aenter__(self) -> T: ...
            def __await__(self) -> t.Generator[None, None, T]: ...
            def __call__(self) -> T: ...
        class Pair[A, *Rest](Box[A]):
            def rest(self) -> tuple[*Rest]: ...
        class Shelf:
            def take(self, kind: type[T]) -> T: ...
        shelf = Shelf()
        def make(kind: type[T]) -> "Box[T]": ...
        @t.overload
        def pick(how: t.Literal["first"], a: type[T], b: object) -> T: ...
        @t.overload
        def pick(how: t.Literal["second"], a: object, b: type[T]) -> T: ...
        def pick(how, a, b): ...
        @contextmanager
        def opened(kind: type[T]) -> Iterator[T]: ...
        async def fetch(kind: type[T]) -> T: ...
        def later(kind: type[T]) -> t.Callable[[], T]: ...
        def vague() -> t.Any: ...
        def plain() -> Shelf: ...
    """,
    "kit/bases.py": """
        from typing import Generic, Self, TypeVar, overload
        T = TypeVar("T")
        class Base:
            @classmethod
            def load(cls) -> Self: ...
            def check(self):
                self.prepare()
                return getattr(self, "clean_%s" % 1)
        class Repo(Generic[T]):
            def first(self) -> T: ...
            def __call__(self) -> T: ...
            def __iter__(self) -> "Iterator[T]": ...
        class Field(Generic[T]):
            @overload
            def __get__(self, instance: None, owner) -> Self: ...
            @overload
            def __get__(self, instance: object, owner) -> T: ...
        class Router:
            def route(self, name): return getattr(self, name)()
        def current() -> Base: ...
        from typing import Iterator
    """,
    "kit/tools.py": "def build(kind): ...",
    "kit/tools.pyi": "def build[T](kind: type[T]) -> T: ...",
    "untyped/__init__.py": "def build(kind): ...",
    "untyped-stubs/__init__.pyi": "def build[T](kind: type[T]) -> T: ...",
    "space/part/mod.py": "def build[T](kind: type[T]) -> T: ...",
    "fast.cpython-312-x86_64-linux-gnu.so": "",
    "broken.py": "def build[T](kind: type[T]) -> T: ...\nclass (",
}
MAIN = """\
import broken, fast, kit, untyped
from kit import bases, loop
from space.part.mod import build
class Cat(kit.Base):
    friend: "kit.Field[Dog]"
    def run(self): ...
    @classmethod
    def again(cls): return super().load()
class Dog:
    def run(self): ...
class Dogs(kit.Repo[Dog]): ...
async def use(pair: kit.Pair[Cat, int, Dog]):
    {}
"""


def outcome(workspace, install, line):
    install(INSTALLED)
    assert not workspace.index({"main.py": MAIN.format(line)}).problems
    return sorted(workspace.rows("SELECT callee, confidence FROM call_edges WHERE name = 'run'"))


@pytest.mark.parametrize(
    ("line", "owner"),
    [
        ("kit.Crate(Dog()).item.run()", "Dog"),
        ("kit.make(Dog).same().chained().all[0].run()", "Dog"),
        ("for one in kit.make(Cat): one.run()", "Cat"),
        ("kit.make(Dog)[0].run()", "Dog"),
        ("kit.make(Dog)().run()", "Dog"),
        ("with kit.make(Dog) as one: one.run()", "Dog"),
        ("async with kit.make(Dog) as one: one.run()", "Dog"),
        ("(await kit.make(Dog)).run()", "Dog"),
        ("(await kit.fetch(Dog)).run()", "Dog"),
        ("with kit.opened(Dog) as one: one.run()", "Dog"),
        ("pair.item.run()", "Cat"),
        ("pair.rest()[1].run()", "Dog"),
        ("kit.shelf.take(kind=Dog).run()", "Dog"),
        ("kit.pick('first', Cat, Dog).run()", "Cat"),
        ("kit.pick('second', Cat, Dog).run()", "Dog"),
        ("Cat.load().run()", "Cat"),
        ("Cat.again().run()", "Cat"),
        ("Cat().friend.run()", "Dog"),
        ("kit.later(Dog)().run()", "Dog"),
        ("Dogs()().run()", "Dog"),
        ("Dogs().first().run()", "Dog"),
        ("for one in Dogs(): one.run()", "Dog"),
        ("kit.tools.build(Dog).run()", "Dog"),
        ("untyped.build(Dog).run()", "Dog"),
        ("build(Dog).run()", "Dog"),
    ],
)
def test_a_declared_type_leads_into_the_workspace(workspace, install, line, owner):
    assert outcome(workspace, install, line) == [(f"{owner}.run", "probable")]


@pytest.mark.parametrize(
    "receiver",
    [
        "kit.vague()",
        "bases.current()",  # `Cat` is such a `Base`.
        "fast.build(Dog)",
        "broken.build(Dog)",
        "kit.spin()",
        "loop.tangle(1)",
        "loop.Egg().lay()",
    ],
)
def test_what_declarations_leave_open_is_guessed_at(workspace, install, receiver):
    found = outcome(workspace, install, f"{receiver}.run()")
    assert found == [("Cat.run", "possible"), ("Dog.run", "possible")]


def test_a_third_partys_own_object_gets_no_guess_and_keeps_its_name(workspace, install):
    query = "SELECT outside_name, unresolved FROM call_sites WHERE name = 'run'"
    workspace.index({"main.py": MAIN.format("kit.plain().run()")})
    assert workspace.rows(query) == [("kit.plain().run", "unknown_receiver")]
    install(INSTALLED)
    workspace.checked_update()
    assert workspace.rows(query) == [("kit.plain().run", None)]


def test_a_member_that_no_subclass_overrides_gets_no_guess(workspace, install):
    install(INSTALLED)
    main = """
        from kit import bases
        class Own(bases.Base): ...
        class Unrelated:
            def check(self): ...
        class Mixin:
            def check(self): ...
        bases.current().check()
        print(bases.current().check)
        """
    query = "SELECT DISTINCT callee FROM call_edges WHERE name = 'check' ORDER BY 1"
    workspace.index({"main.py": main})
    assert workspace.rows(query) == []
    workspace.write(
        "more.py", "import kit.bases, main\nclass Both(main.Mixin, kit.bases.Base): ..."
    )
    workspace.checked_update()
    assert ("Mixin.check",) in workspace.rows(query)


def test_the_projects_own_installed_copy_is_no_third_party(workspace, install):
    own = "class Cat:\n    def run(self): ..."
    install({"pets.py": own, "plugin.py": "import pets\ndef adopt() -> pets.Cat: ..."})
    workspace.index({"pets.py": own, "main.py": "import plugin\nplugin.adopt().run()"})
    assert workspace.rows("SELECT callee FROM call_edges WHERE name = 'run'") == [("Cat.run",)]


HOOKS = """
    import absent
    from kit.bases import Base, Router
    class Mixin:
        def check(self): ...
    class Form(Mixin, Base):
        def prepare(self): ...
        def clean_name(self): ...
        def never_called(self): ...
        @absent.validator
        def marked(self): ...
    class Routes(Router):
        def index(self): ...
    class Other(absent.Base):
        def anything(self): ...
"""


def test_only_what_a_base_can_call_is_a_hook(workspace, install):
    install(INSTALLED)
    workspace.index({"main.py": HOOKS})
    query = "SELECT qualified_name, grounds FROM hooks JOIN chunks c ON c.id = method_id"
    assert dict(workspace.rows(query)) == {
        "Mixin.check": "overrides",
        "Form.prepare": "named",
        "Form.clean_name": "named",
        "Routes.index": "unread",
        "Other.anything": "unread",
    }
    index = Index(workspace.root)
    assert index.callers("Form.never_called").complete
    assert "is a hook of kit.bases.Base" in index.callers("Mixin.check").notices[0]
    assert "may be a hook of absent.Base" in index.callers("Other.anything").notices[0]


def test_a_change_reaches_the_users_of_a_class_only_through_a_hook(workspace, install):
    install(INSTALLED)
    test = "from main import Form\ndef test_form(): Form()"
    workspace.index({"main.py": HOOKS, "test_main.py": test})
    index = Index(workspace.root)
    assert index.impact("Form.prepare").affected_tests
    assert index.impact("Form.marked").affected_tests
    assert not index.impact("Form.never_called").affected_tests


def test_an_index_from_before_hooks_stays_cautious(workspace, install):
    install(INSTALLED)
    workspace.index({"main.py": HOOKS})
    workspace.close()
    with closing(sqlite3.connect(workspace.database)) as connection, connection:
        connection.execute("DELETE FROM hooks")
        connection.execute("DELETE FROM properties WHERE name = 'active_environment'")
    answer = Index(workspace.root, auto_update=False).callers("Form.never_called")
    assert "may be a hook of kit.bases.Base" in answer.notices[0]
