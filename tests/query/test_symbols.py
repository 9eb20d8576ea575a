import sys

import pytest

from indexer import AmbiguousSymbolError, QueryError, UnknownSymbolError
from tests.query.support import indexed, place


@pytest.mark.parametrize(
    "symbol",
    [
        "total",
        "Cart.total",
        "shop.cart.Cart.total",
        "cart.Cart.total",
        "shop.Cart.total",  # Through the package's export.
        "GiftCart.total",  # Inherited.
        "shop/cart.py:total",
        "shop/cart.py:Cart.total",
        "shop/cart.py:GiftCart.total",
        "cart.py:total",
        "shop\\cart.py:total",
        "shop.cart:Cart.total",
        "shop/cart.py::Cart::total",
        "shop/cart.py:24",
        "shop/cart.py:24:8",
        "shop/cart.py:23-25:method:Cart.total",
        "shop/cart.py:900-902:method:Cart.total",  # The lines are stale.
        "shop/cart.py:23-25:method:total",  # From a bare-name index.
        " `Cart.total()` ",
    ],
)
def test_every_form_names_the_same_method(shop, symbol):
    assert shop.callers(symbol).symbol.chunk_id == "shop/cart.py:23-25:method:Cart.total"


def test_paths_may_be_absolute_or_relative_to_the_current_folder(shop, monkeypatch):
    monkeypatch.chdir(shop.root / "tests")
    for path in shop.root / "shop" / "jobs.py", "../shop/jobs.py":
        assert shop.callers(f"{path}:run").symbol.path == "shop/jobs.py"


@pytest.mark.parametrize("symbol", ["shop.jobs", "shop/jobs.py", "jobs", "shop/jobs.py:1"])
def test_a_module_is_a_symbol(shop, symbol):
    found = shop.callees(symbol).symbol
    assert (found.path, found.kind) == ("shop/jobs.py", "module")


def test_an_ambiguous_name_lists_choices_that_work(shop):
    with pytest.raises(AmbiguousSymbolError) as raised:
        shop.callers("run")
    assert raised.value.choices == ("shop/jobs.py:run", "shop/service.py:run")
    lines = [[call.line for call in shop.callers(name).calls] for name in raised.value.choices]
    assert lines == [[5], [6]]


@pytest.mark.parametrize(
    ("symbol", "nearest"),
    [
        ("Cart.totl", "shop/cart.py:Cart.total"),
        ("giftcart", "shop/cart.py:GiftCart"),
        ("shop/cart.py:totl", "shop/cart.py:Cart.total"),
        ("shop/cart.py:1-2:method:Cart.totl", "shop/cart.py:Cart.total"),
        ("shop/carts.py:total", "shop/cart.py"),
    ],
)
def test_an_unknown_name_suggests_near_ones(shop, symbol, nearest):
    with pytest.raises(UnknownSymbolError) as raised:
        shop.callers(symbol)
    assert raised.value.choices[0] == nearest


@pytest.mark.parametrize(
    "symbol", ["%", "_", "'; --", "a\0b", "\udcff", ".", ":", "/", "shop/cart.py:9999", "a." * 2000]
)
def test_odd_text_is_an_unknown_symbol(shop, symbol):
    with pytest.raises((UnknownSymbolError, QueryError)):
        shop.callers(symbol)


def test_an_empty_symbol_is_refused(shop):
    with pytest.raises(QueryError, match="empty"):
        shop.callers(" ")


@pytest.mark.parametrize(("symbol", "name"), [("subprocess.run",) * 2, ("len", "builtins.len")])
def test_an_outside_name_has_callers_but_no_source(shop, symbol, name):
    answer = shop.callers(symbol)
    assert (answer.name, answer.symbol, answer.total) == (name, None, 1)
    with pytest.raises(UnknownSymbolError, match="outside the workspace"):
        shop.show(symbol)


def test_names_that_could_be_confused(tmp_path):
    index = indexed(
        tmp_path,
        {
            "one/util.py": "def helper(): ...",
            "two/util.py": "def other(): ...",
            "tools/__init__.py": "",
            "tools/subprocess.py": "def run(): ...",
            "binary.py": "\0",
            "app.py": """
                import json, pickle, subprocess
                from typing import overload

                def outer():
                    def helper(): ...
                    def inner(): ...
                    subprocess.run(json.dumps(1), pickle.dumps(json.loads("1")))

                @overload
                def parse(value: int): ...
                def parse(value): return value
                """,
        },
    )
    assert index.callers("helper").symbol.path == "one/util.py"
    assert index.callers("inner").name == "outer.inner"
    assert index.callers("util.py:other").symbol.path == "two/util.py"
    assert index.callers("subprocess.run").symbol is None
    assert index.callers("loads").name == "json.loads"
    assert index.show("parse").source == "def parse(value): return value"
    assert index.show(place(tmp_path, "app.py", "value: int")).notices
    with pytest.raises(AmbiguousSymbolError, match=r"json\.dumps\s+pickle\.dumps"):
        index.callers("dumps")
    with pytest.raises(AmbiguousSymbolError, match="2 files"):
        index.callers("util.py:1")
    with pytest.raises(UnknownSymbolError, match="skipped"):
        index.callers("binary.py:1")


def test_a_long_list_of_choices_is_cut(tmp_path):
    classes = "".join(f"class C{number}:\n    def run(self): ...\n" for number in range(40))
    with pytest.raises(AmbiguousSymbolError, match="and 15 more"):
        indexed(tmp_path, {"many.py": classes}).callers("run")


def test_an_export_is_found_as_code_writes_it(tmp_path):
    files = {
        "web/__init__.py": "",
        "web/models/__init__.py": "from web.models.fields import Field",
        "web/models/fields.py": "class Field: ...",
        "web/forms.py": "class Field: ...",
    }
    assert indexed(tmp_path, files).show("models.Field").symbol.path == "web/models/fields.py"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no colon in a file's name")
def test_a_path_may_hold_any_separator(tmp_path):
    path = "v:1/a::b#c.py"
    index = indexed(tmp_path, {path: "def run(): ..."})
    for symbol in f"{path}:run", f"{path}::run", f"{path}:1", f"{path}:1-1:function:run":
        assert index.show(symbol).symbol.qualified_name == "run"
    assert index.show(path).symbol.kind == "module"
