"""Variables and fields: their uses, their names, and what a change to one affects."""

import pytest
from click.testing import CliRunner

from indexer import AmbiguousSymbolError, UnknownSymbolError, Variable
from indexer.cli import cli
from tests.query.support import commit, indexed, replace

FILES = {
    "shop/__init__.py": "from shop.rates import TAX as VAT\n",
    "shop/rates.py": """
        TAX = 20
        COUNT = 0
        TABLE = {
            "tax": TAX,
        }
        IDLE = [TAX for TAX in range(3)]
        hook = print
        def bump():
            global COUNT, LATE
            COUNT += 1
            LATE = 1
        def shadow(TAX): return TAX
        def close():
            TAX = 1
            return lambda: TAX
    """,
    "shop/more.py": "from shop.rates import *\nCOUNT += 1\nDOUBLE = TABLE\nhook()\n",
    "shop/prices.py": """
        import shop.rates as rates
        from shop import VAT
        from shop.more import DOUBLE
        def gross(net): return net * VAT
        def dotted(): return rates.TAX + rates.LATE
        def local():
            from shop.rates import TAX as tax
            return tax
        def doubled(): return DOUBLE
        def fetched(): return getattr(rates, "TAX")
        def idle(): ...
    """,
    "shop/lamps.py": """
        import dataclasses
        from typing import ClassVar, NamedTuple
        @dataclasses.dataclass
        class Lamp:
            made: ClassVar[int] = 0
            watts: int = 40
            spare = watts
            def dim(self): self.watts -= 1
        class Spot(Lamp):
            def boost(self): self.watts = 100
        class Flood(Lamp):
            watts = 500
        class Heater:
            def reset(self): self.watts = 0
            def __init__(self): self.watts = 2000
            @property
            def heat(self): ...
            @heat.setter
            def heat(self, value): ...
            def warm(self): self.heat = self.heat
        class Point(NamedTuple):
            x: int
        class Plain:
            def __init__(self, size): self.size = size
        class Mixin:
            def show(self): return self.title
        class Page(Mixin):
            title = ""
        def typed(lamp: Lamp): del lamp.watts
        def made(): return Lamp(watts=1)
        def placed(): return Lamp(1)
        def copied(): return dataclasses.replace(made(), watts=2)
        def assigned(): setattr(Spot(), "watts", 3)
        def moved(): return Point(x=1)._replace(x=2)
        def sized(): return Plain(size=1)
        def unknown(thing): return thing.watts
        def other(): return "".watts
    """,
    "tests/test_shop.py": """
        import pytest
        from unittest import mock
        from shop import prices, rates
        def test_gross(): prices.gross(1)
        def test_doubled(): prices.doubled()
        def test_idle(): prices.idle()
        def test_patched(monkeypatch):
            monkeypatch.setattr(rates, "COUNT", 1)
            mock.patch("shop.rates.COUNT")
            mock.patch.object(rates, "COUNT")
    """,
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("lamps"), FILES)


def uses(index, symbol, **options):
    found = index.references(symbol, limit=None, **options).references
    return ", ".join(
        f"{one.path[5:-3] if one.user == '<module>' else one.user} {one.access}"
        + {"certain": "", "probable": "?", "possible": "??"}[one.confidence]
        for one in found
    )


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        (
            "TAX",
            "__init__ import, prices import, gross read, dotted read, local import, local read, "
            "fetched read, rates write, rates read",
        ),
        (
            "rates.COUNT",
            "more read, rates write, bump read, bump write, "
            "test_patched write, test_patched write, test_patched write",
        ),
        ("LATE", "dotted read, bump write"),
        ("hook", "more call, rates write"),
        (
            "Lamp.watts",
            "Lamp write, Lamp read, Lamp.dim read, Lamp.dim write, Spot.boost write, Flood write, "
            "typed delete, made write, placed write?, copied write, assigned write",
        ),
        ("Heater.watts", "Heater.reset write, Heater.__init__ write"),
        ("Point.x", "Point write, moved write, moved write"),
        ("size", "Plain.__init__ write"),
        ("title", "Mixin.show read?, Page write"),
        ("Heater.heat", "Heater.warm write, Heater.warm read"),
        ("gross", "test_gross call"),
        ("Mixin", "lamps read"),
    ],
)
def test_the_uses_of_a_symbol(index, symbol, expected):
    assert uses(index, symbol) == expected


def test_an_unknown_receiver_is_hidden_and_counted(index):
    answer = index.references("Heater.watts")
    assert (answer.hidden.less_confident, answer.complete) == (1, False)
    assert uses(index, "Heater.watts", min_confidence="possible").endswith("unknown read??")
    assert index.references("TAX").complete


def test_filters_and_pages(index):
    answer = index.references("rates.COUNT", tests=False, limit=3)
    assert (answer.total, answer.next_offset, answer.hidden.in_tests) == (4, 3, 3)


def test_a_variable_that_nothing_reads_says_what_still_may(index):
    assert "Outside code" in index.references("IDLE").notices[0]
    assert index.impact("IDLE").lower_bound


def test_a_subclass_shares_a_field_with_its_base_but_not_with_its_sibling(index):
    names = [one.qualified_name for one in index.references("Spot.watts").variables]
    assert names == ["Spot.watts", "Lamp.watts"]
    assert index.references("Heater.watts").variables == (
        Variable("Heater.watts", "instance", "shop/lamps.py", 15),
    )


@pytest.mark.parametrize(
    "spelling",
    ["shop.rates.TAX", "rates.TAX", "shop.TAX", "rates.py:TAX", "shop.rates:TAX", "rates.py:1"],
)
def test_spellings(index, spelling):
    assert index.references(spelling).name == "TAX"


def test_an_inherited_field_goes_by_its_subclass_too(index):
    assert index.references("Spot.spare").name == "Lamp.spare"
    assert index.references("lamps.py:Spot.spare").name == "Lamp.spare"


def test_errors_give_the_next_step(index):
    with pytest.raises(AmbiguousSymbolError) as error:
        index.references("watts")
    assert error.value.choices == ("shop/lamps.py:Lamp.watts", "shop/lamps.py:Heater.watts")
    with pytest.raises(UnknownSymbolError, match=r"Did you mean:\n  shop/rates.py:TABLE"):
        index.references("TABLES")
    with pytest.raises(UnknownSymbolError, match="`indexer references TAX` lists its uses"):
        index.callers("TAX")


def test_a_definition_keeps_its_name(index):
    answer = index.references("made")
    assert answer.symbol.kind == "function"
    assert answer.notices == ("made is also a variable: shop/lamps.py:Lamp.made.",)


def test_the_command_says_what_it_left_out(index):
    shown = CliRunner().invoke(cli, ["references", "Spot.watts", "-C", str(index.root)]).stdout
    assert "the same field of a base or subclass: Lamp.watts." in shown
    assert "Not shown: 1 less sure use (--min-confidence possible)." in shown


def selected(answer):
    return [test.partition("::")[2] for test in answer.affected_tests]


def test_impact_follows_a_constant_through_the_variables_made_from_it(index):
    answer = index.impact("TAX")
    assert answer.changed_variables == (Variable("TAX", "module", "shop/rates.py", 1),)
    assert selected(answer) == ["test_doubled", "test_gross"]
    assert {one.qualified_name: one.through for one in answer.direct_callers}["doubled"] == "DOUBLE"


def test_impact_of_a_field_admits_the_uses_that_it_did_not_follow(index):
    answer = index.impact("Heater.watts")
    assert "1 use of a variable below the minimum confidence" in answer.notices[0]


@pytest.mark.parametrize(
    ("path", "old", "new", "variables", "tests"),
    [
        ("rates", "TAX = 20", "TAX = 21", ["TAX"], ["test_doubled", "test_gross"]),
        ("rates", "hook = print", "TABLE.clear()\nhook = print", ["TABLE"], ["test_doubled"]),
        ("rates", "TAX = 20", "TAX = 20  # Per cent.", [], []),
        ("lamps", "watts = 2000", "watts = 900", ["Heater.watts"], []),
    ],
)
def test_a_diff_starts_from_the_variables_that_changed(tmp_path, path, old, new, variables, tests):
    index = indexed(tmp_path, FILES)
    commit(tmp_path)
    replace(tmp_path, f"shop/{path}.py", old, new)
    answer = index.diff_impact()
    assert [one.qualified_name for one in answer.changed_variables] == variables
    assert set(selected(answer)) - {"test_patched"} == set(tests)


def test_a_variable_keeps_its_id_and_its_edit_resolves_only_its_users(workspace):
    workspace.index(FILES)
    query = "SELECT id, line FROM variables WHERE name = 'title'"
    ((row_id, line),) = workspace.rows(query)
    workspace.replace("shop/lamps.py", "import dataclasses", "NEW = 1\nimport dataclasses")
    assert list(workspace.checked_update().resolved) == ["shop/lamps.py"]
    assert workspace.rows(query) == [(row_id, line + 1)]


def test_a_name_that_may_be_bound_to_something_else_is_no_certain_use(tmp_path):
    unsure = {
        "fallback.py": "try: from ext import X\nexcept ImportError: from c import X",
        "covered.py": "from c import *\nfrom ext import *",
        "defined.py": "if input(): from c import X\nelse:\n    def X(): ...",
        "onward.py": "from fallback import X",
    }
    sure = {
        "covering.py": "from ext import *\nfrom c import *",
        "standard.py": "from c import *\nfrom math import *",
    }
    files = {path: f"{text}\ndef f(): return X" for path, text in (unsure | sure).items()}
    uses = indexed(tmp_path, {"c.py": "X = 1", **files}).references("c.X").references
    reads = {one.path: one.confidence for one in uses if one.access == "read"}
    assert reads == dict.fromkeys(unsure, "probable") | dict.fromkeys(sure, "certain")
