import pytest

from indexer import Index, IndexerError, QueryError
from tests.query.support import indexed, place

KINDS = {
    "parts.py": """
        from dataclasses import dataclass
        from typing import Generic, TypeVar

        T = TypeVar("T")

        def traced(function):
            return function

        @traced
        def decorated(
            value,
        ):
            return helper(value)

        def helper(value):
            return deepest(value)

        def deepest(value):
            return value

        class Base:
            def __new__(cls):
                return super().__new__(cls)

            def inherited(self): ...

        class Made(Base):
            def __init__(self): ...
            def __call__(self): ...
            def __del__(self): ...
            def __add__(self, other): ...

            @property
            def size(self): ...

        @dataclass
        class Checked:
            name: str

            def __post_init__(self):
                helper(self.name)

        @dataclass
        class Order(Checked):
            amount: int

        class Box(Generic[T]):
            def __init__(self): ...

        class Plain:
            flag = True

        class Disk:
            def save(self): ...

        class Cloud:
            def save(self): ...

        def upload_report_file(): ...
        """,
    "use.py": """
        import os
        import parts
        from parts import *

        TABLE = {"a": helper, "b": deepest}

        @traced
        def kinds(key, anything):
            made = Made()
            made()
            made.inherited()
            made + 1
            made.size
            del made
            Order("x", 1)
            Box[int]()
            Plain()
            TABLE[key](1)
            parts.decorated(
                "argument",
            )
            os.getcwd()
            disk, cloud = Disk(), Cloud()
            print("é", disk.save(), cloud.save(), anything.vanish())
            helper(deepest(3333))
            anything.uploadReport()
            anything.cloud.save()
            nothing = 1
        """,
}


@pytest.fixture(scope="module")
def kinds(tmp_path_factory) -> Index:
    return indexed(tmp_path_factory.mktemp("kinds"), KINDS)


def names(answer):
    return [definition.symbol.qualified_name for definition in answer.definitions]


CASES = [
    ("Made()", ["Base.__new__", "Made.__init__"]),
    ("made()", ["Made.__call__"]),
    ("made.inherited()", ["Base.inherited"]),
    ("made + 1", ["Made.__add__"]),
    ("made.size", ["Made.size"]),
    ("del made", ["Made.__del__"]),
    ('Order("x", 1)', ["Order", "Checked"]),
    ("Box[int]()", ["Box.__init__"]),
    ("Plain()", ["Plain"]),
    ("TABLE[key](1)", ["deepest", "helper"]),
    ("@traced", ["traced"]),
]


@pytest.mark.parametrize(("call", "expected"), CASES)
def test_each_kind_by_line_and_by_expression(kinds, call, expected):
    by_line = kinds.definition(place(kinds.root, "use.py", call))
    by_expression = kinds.definition(call=call, caller="kinds")
    assert sorted(names(by_line)) == sorted(names(by_expression)) == sorted(expected)
    assert not by_line.guess


def test_the_source_is_complete_with_its_decorators(kinds):
    (found,) = kinds.definition(place(kinds.root, "use.py", '"argument"')).definitions
    assert found.source == "@traced\ndef decorated(\n    value,\n):\n    return helper(value)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("save(), cloud", "Disk.save"),
        ("cloud.save()", "Cloud.save"),  # On the receiver.
        ("helper(deepest", "helper"),
        ("3333", "deepest"),  # On an argument.
    ],
)
def test_a_column_picks_one_call(kinds, text, expected):
    assert names(kinds.definition(place(kinds.root, "use.py", text, col=True))) == [expected]


@pytest.mark.parametrize(
    "call",
    [
        "disk.save()",
        "disk.save",
        "`x = await disk . save(1, key=f(2));`",
        "return disk.save(",
        "if not disk.save():",
    ],
)
def test_a_pasted_call_is_tidied_and_told_from_its_namesake(kinds, call):
    answer = kinds.definition(call=call, caller="kinds")
    assert (names(answer), answer.guess) == (["Disk.save"], False)


def test_a_line_gives_all_its_calls_and_names_the_unresolved(kinds):
    line = place(kinds.root, "use.py", "anything.vanish")
    answer = kinds.definition(line)
    assert (names(answer), answer.outside) == (["Disk.save", "Cloud.save"], ("builtins.print",))
    assert "(vanish)" in answer.notices[0]
    assert names(kinds.definition(line, call="cloud.save()")) == ["Cloud.save"]
    assert kinds.definition(line, limit=1).next_offset == 1


def test_outside_code_gets_no_guess(kinds):
    answer = kinds.definition(call="os.getcwd()", caller="kinds")
    assert (answer.definitions, answer.outside, answer.guess) == ((), ("os.getcwd",), False)


def test_keywords_answer_what_resolution_cannot(kinds):
    answer = kinds.definition(place(kinds.root, "use.py", "uploadReport"))
    assert (names(answer), answer.guess) == (["upload_report_file"], True)
    assert answer.search_terms == ("upload", "report", "anything")


@pytest.mark.parametrize("caller", ["kinds", None])
def test_a_call_that_is_not_written_is_a_guess_ranked_by_its_receiver(kinds, caller):
    answer = kinds.definition(call="self.cloud.save()", caller=caller)
    assert (names(answer), answer.guess) == (["Cloud.save", "Disk.save"], True)


def test_an_unresolved_call_is_a_guess(kinds):
    answer = kinds.definition(call="anything.cloud.save()", caller="kinds")
    assert (sorted(names(answer)), answer.guess) == (["Cloud.save", "Disk.save"], True)


@pytest.mark.parametrize("call", ["anything.vanish()", "((", '" OR *', "1", "\0", "f(" * 500])
def test_nothing_found_is_an_empty_answer(kinds, call):
    answer = kinds.definition(call=call, caller="kinds")
    assert (answer.definitions, answer.guess) == ((), False)


def test_a_line_without_calls_is_an_empty_answer(kinds):
    answer = kinds.definition(place(kinds.root, "use.py", "nothing = 1"))
    assert answer.definitions == ()
    assert "no call" in answer.notices[0]


def test_candidates_below_the_minimum_are_counted(kinds):
    answer = kinds.definition(call="TABLE[key](1)", caller="kinds", min_confidence="certain")
    assert answer.definitions == ()
    assert "2 candidates" in answer.notices[0]


def test_depth_adds_callees_within_the_budget(kinds):
    question = {"call": "parts.decorated()", "caller": "kinds", "depth": 5}
    answer = kinds.definition(**question)
    assert [(d.symbol.qualified_name, d.depth) for d in answer.definitions] == [
        ("decorated", 0),
        ("helper", 1),
        ("deepest", 2),
    ]
    budget = sum(len(definition.source) for definition in answer.definitions[:2])
    tight = kinds.definition(**question, budget=budget)
    assert names(tight) == ["decorated", "helper"]
    assert "parts.py:deepest" in tight.notices[0]
    assert names(kinds.definition(**question, budget=0)) == ["decorated"]


def test_depth_follows_a_generated_constructor_into_post_init(kinds):
    assert names(kinds.definition(call="Order()", caller="kinds", depth=1))[-1] == "helper"


@pytest.mark.parametrize(
    "question",
    [{}, {"location": "kinds"}, {"caller": "kinds"}, {"location": "use.py:1", "caller": "kinds"}],
)
def test_an_incomplete_question_is_refused(kinds, question):
    with pytest.raises(QueryError):
        kinds.definition(**question)


def test_source_is_decoded_as_python_does(tmp_path):
    (tmp_path / "a.py").write_bytes(
        b"# coding: latin-1\r\x0c\rdef caf\xe9():\r    '\xe9'\rcaf\xe9()\r"
    )
    (found,) = Index(tmp_path).definition("a.py:5").definitions
    assert found.source == "def café():\n    'é'"


def test_a_file_that_became_a_link_to_the_outside_is_not_read(tmp_path):
    indexed(tmp_path / "work", {"a.py": "def f(): ...\nf()"})
    (tmp_path / "private.py").write_text("secret")
    (tmp_path / "work/a.py").unlink()
    (tmp_path / "work/a.py").symlink_to(tmp_path / "private.py")
    index = Index(tmp_path / "work", auto_update=False)
    assert index.definition("a.py:2").definitions[0].source is None
    with pytest.raises(IndexerError, match="cannot be read"):
        index.show("f")


def test_show_pages_by_lines(shop):
    page = shop.show("Cart.total", limit=1, offset=1)
    assert (page.source.strip(), page.first_line) == ('"""Sum the prices."""', 24)
    assert (page.total, page.next_offset) == (3, 2)


@pytest.mark.parametrize(
    ("symbol", "kind", "expected"),
    [
        (
            "GiftCart",
            "method",
            ["GiftCart.wrap", "Cart.__init__", "Cart.add", "Cart.total", "Cart.currency"],
        ),
        ("GiftCart", "constructor", ["Cart.__init__"]),
        ("Cart", "property", ["Cart.is_empty"]),
        ("Cart", "staticmethod", ["Cart.currency"]),
        ("Job", "abstract", ["Job.start"]),
        ("Backup", None, ["Backup.start"]),
        ("shop.cart", "class", ["Item", "Cart", "GiftCart"]),
    ],
)
def test_members_by_kind(shop, symbol, kind, expected):
    assert [m.symbol.qualified_name for m in shop.members(symbol, kind=kind).matches] == expected


def test_an_unknown_kind_of_member_is_refused(shop):
    with pytest.raises(QueryError, match="property"):
        shop.members("Cart", kind="field")


def test_members_follow_pythons_order_of_bases(tmp_path):
    source = """
        class Top:
            def go(self): ...
        class Left(Top): ...
        class Right(Top):
            def go(self): ...
        class Bottom(Left, Right): ...
        class Refused(Top, Right): ...
        """
    index = indexed(tmp_path, {"a.py": source})
    assert index.show("Bottom.go").symbol.qualified_name == "Right.go"
    assert index.show("Refused.go").symbol.qualified_name == "Top.go"
