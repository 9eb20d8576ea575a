import pytest

from indexer import AmbiguousSymbolError, QueryError, UnknownSymbolError
from tests.query.support import indexed

ZOO = {
    "zoo.py": """
        import json
        import lib.a
        import lib.b


        class Animal:
            def __init__(self): ...
            def __hide(self): ...
            def feed(self): ...
        class Swimmer(Animal): ...
        class Flyer(Animal):
            def feed(self): ...
        class Duck(Swimmer, Flyer):
            def __init__(self): ...
            def __hide(self): ...
            def feed(self): ...
        class Fish(Swimmer):
            def feed(self): ...
        class Logged:
            def feed(self): ...
        class Pet(Logged, Animal): ...
        class Encoder(json.JSONEncoder):
            def default(self, value): ...
        class One(lib.a.Base): ...
        class Two(lib.b.Base): ...
        def visit(): ...
        """,
    "tests/test_zoo.py": """
        from zoo import Fish

        class Fake(Fish): ...
        def make(base):
            class Odd(base): ...
        """,
}


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("zoo"), ZOO)


def tree(relatives):
    return [
        "-" * (one.depth - 1) + one.name + (f" in {one.mixed_in}" if one.mixed_in else "")
        for one in relatives
    ]


@pytest.mark.parametrize(
    ("symbol", "above", "below"),
    [
        ("Animal", [], ["Swimmer", "-Duck", "-Fish", "--Fake", "Flyer", "Pet"]),
        ("Duck", ["Swimmer", "-Animal", "Flyer"], []),
        ("Encoder", ["json.JSONEncoder"], []),
        ("JSONEncoder", [], ["Encoder"]),
        ("Odd", ["(unknown)"], []),
        ("Animal.feed", [], ["Flyer.feed", "-Duck.feed", "Fish.feed", "Logged.feed in Pet"]),
        ("Duck.feed", ["Flyer.feed", "-Animal.feed"], []),
        ("Logged.feed", ["Animal.feed in Pet"], []),
        ("Duck.__init__", ["Animal.__init__"], []),
        ("Duck.__hide", [], []),
    ],
)
def test_relatives(zoo, symbol, above, below):
    answer = zoo.hierarchy(symbol)
    assert (tree(answer.ancestors), tree(answer.descendants)) == (above, below)


def test_depth_and_pages(zoo):
    answer = zoo.hierarchy("Animal", depth=1, limit=2)
    assert tree(answer.descendants) == ["Swimmer", "Flyer"]
    assert (answer.totals, answer.next_offset) == ({"ancestors": 0, "descendants": 3}, 2)


def test_it_says_what_it_could_not_see(zoo):
    assert "tests/test_zoo.py:5" in zoo.hierarchy("Animal").notices[0]
    assert zoo.hierarchy("Fish", tests=False).notices == (
        "Not shown: 1 in tests (without --no-tests).",
    )
    assert zoo.hierarchy("Flyer", tests=False).complete
    answer = zoo.hierarchy("Encoder.default", tests=False)
    assert answer.notices == ("It may also override a method of json.JSONEncoder.",)


def test_wrong_questions(zoo):
    with pytest.raises(QueryError, match="visit is a function"):
        zoo.hierarchy("visit")
    with pytest.raises(QueryError, match="at least 1"):
        zoo.hierarchy("Animal", depth=0)
    with pytest.raises(UnknownSymbolError, match="Animal"):
        zoo.hierarchy("Animals")
    with pytest.raises(AmbiguousSymbolError, match="2 outside classes"):
        zoo.hierarchy("Base")
