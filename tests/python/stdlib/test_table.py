"""The standard-library table answers in the terms that the resolver relies on."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from indexer.languages.python import stdlib
from indexer.languages.python.stdlib.table import TABLE, record

REPOSITORY = Path(__file__).parents[3]


def spelled(declared: stdlib.Type) -> str:
    name, arguments = declared
    if name == "|":
        return " | ".join(map(spelled, arguments))
    name = name.removeprefix("builtins.")
    return f"{name}[{', '.join(map(spelled, arguments))}]" if arguments else name


@pytest.mark.parametrize(
    ("dotted", "kind", "canonical", "public"),
    [
        ("os.path", "module", "os.path", "os.path"),
        ("os.path.join", "function", "posixpath.join", "os.path.join"),
        ("os.path.exists", "function", "genericpath.exists", "os.path.exists"),
        ("io.StringIO", "class", "_io.StringIO", "io.StringIO"),
        ("unittest.TestCase", "class", "unittest.case.TestCase", "unittest.TestCase"),
        (
            "unittest.TestCase.run",
            "function",
            "unittest.case.TestCase.run",
            "unittest.TestCase.run",
        ),
        ("asyncio.run", "function", "asyncio.runners.run", "asyncio.run"),
        ("typing.List", "class", "builtins.list", "builtins.list"),
        ("collections.abc.Mapping", "class", "typing.Mapping", "typing.Mapping"),
        ("typing_extensions.Protocol", "class", "typing.Protocol", "typing.Protocol"),
        ("socket.error", "class", "builtins.OSError", "builtins.OSError"),
        ("random.choice", "function", "random.choice", "random.choice"),
        ("sys.stdout", "variable", "sys.stdout", "sys.stdout"),
        ("winreg.OpenKey", "function", "winreg.OpenKey", "winreg.OpenKey"),
        ("distutils.core.setup", "function", "distutils.core.setup", "distutils.core.setup"),
    ],
)
def test_names_follow_re_exports_on_every_platform(dotted, kind, canonical, public):
    entry = stdlib.lookup(dotted)
    assert (entry.kind, entry.name, stdlib.public_name(entry.name)) == (kind, canonical, public)


@pytest.mark.parametrize(
    "dotted", ["", "numpy.array", "os.nothing", "os.getcwd.x", "re.Match.x", "os.sys", "é.\udcff"]
)
def test_unknown_names_have_no_entry(dotted):
    assert stdlib.lookup(dotted) is None


@pytest.mark.parametrize(
    ("dotted", "count", "result"),
    [
        ("builtins.sorted", 1, "list[@0*]"),
        ("builtins.next", 1, "@0*"),
        ("builtins.next", 2, "@0* | @1"),
        ("builtins.max", 1, "@0*"),
        ("builtins.max", 2, "@0 | @1"),
        ("builtins.getattr", 3, "?"),
        ("builtins.list", 0, "list[?]"),
        ("builtins.list", 1, "list[@0*]"),
        ("builtins.tuple", 1, "tuple[@0*, ...]"),
        ("builtins.dict", 1, "dict[@0.key, @0.value]"),
        ("builtins.enumerate", 2, "enumerate[@0*]"),
        ("builtins.zip", 2, "zip[tuple[@0*, @1*]]"),
        ("builtins.map", 2, "map[@0()]"),
        ("builtins.ValueError", 9, "ValueError"),
        ("collections.defaultdict", 1, "collections.defaultdict[?, @0()]"),
        ("collections.OrderedDict", 1, "collections.OrderedDict[@0.key, @0.value]"),
        ("collections.Counter.get", 1, "int | None"),
        ("builtins.dict.get", 2, "$1 | None | @1"),
        ("re.Match.group", 1, "$0"),
        ("os.environ.get", 1, "str | None"),
        ("os.path.dirname", 1, "str | bytes"),
        ("copy.deepcopy", 1, "@0"),
        ("datetime.datetime.now", 0, "Self"),
        ("datetime.datetime.date", 0, "datetime.date"),
        ("asyncio.run", 1, "@0.await"),
        ("asyncio.Queue.get", 0, "typing.Coroutine[?, ?, $0]"),
        ("contextlib.ExitStack.enter_context", 1, "@0.enter"),
        ("typing.Callable.__call__", 0, "$0"),
    ],
)
def test_results(dotted, count, result):
    assert spelled(stdlib.lookup(dotted).result(count)) == result


def test_members_come_through_generic_bases():
    found = stdlib.member("_collections_abc.dict_items", "__iter__")
    assert found.name == "typing.ItemsView.__iter__"
    assert spelled(found.result(0)) == "typing.Iterator[tuple[$0, $1]]"
    assert stdlib.lookup("builtins.dict").arity == 2
    assert stdlib.member("builtins.int", "__init_subclass__").name.startswith("builtins.object.")


def test_properties_are_variables():
    parent = stdlib.member("pathlib.Path", "parent")
    assert (parent.kind, parent.type) == ("variable", ("Self", ()))


def test_ancestors():
    assert stdlib.ancestors("builtins.KeyError") == tuple(
        f"builtins.{cls.__name__}" for cls in KeyError.__mro__
    )
    assert stdlib.ancestors("no.Such") == ()


def test_abstract_classes():
    names = ["typing.Mapping", "typing.IO", "builtins.dict", "_io.StringIO", "no.Such"]
    assert [name for name in names if stdlib.is_abstract(name)] == names[:2]


def test_modules():
    names = ["os", "tomllib", "typing_extensions", "_typeshed", "requests"]
    assert [name for name in names if stdlib.is_module(name)] == names[:2]


def test_everyday_members():
    assert stdlib.owners("popleft") == {"collections.deque"}
    assert {"builtins.dict", "queue.Queue"} <= stdlib.owners("get")
    names = ["append", "acquire", "extract", "__init__"]
    assert [name for name in names if stdlib.is_common_attribute(name)] == names[:2]


def test_every_record_is_found_and_refers_only_to_what_exists():
    def names(declared):
        yield declared[0]
        for argument in declared[1]:
            yield from names(argument)

    mentioned = set()
    for line in TABLE.read_text().splitlines():
        key, encoded = line.split("\t")
        letter, name = key.split(" ")
        assert record(letter, name) == json.loads(encoded)
        if letter in "mc":
            items = record(letter, name)
            for item in items if letter == "m" else items["members"]:
                entry = (
                    stdlib.lookup(f"{name}.{item}") if letter == "m" else stdlib.member(name, item)
                )
                for declared in entry.type, *entry.results:
                    mentioned.update(names(declared))
    classes = {name for name in mentioned if name[0] not in "$@"} - {
        "?",
        "|",
        "...",
        "None",
        "Self",
    }
    assert [name for name in classes if not stdlib.ancestors(name)] == []


def test_generator_reads_branches_aliases_and_type_variables(tmp_path):
    typeshed = tmp_path / "typeshed"
    (typeshed / "stdlib").mkdir(parents=True)
    stubs = {
        "builtins": "class object: ...\nclass int: ...\nclass str: ...",
        "typing": "_T_co = TypeVar('_T_co')\nclass Iterable(Protocol[_T_co]): ...",
        "typing_extensions": "",
        "demo": (
            "from typing import Iterable\n"
            "_T = TypeVar('_T')\n"
            "_Many: TypeAlias = Iterable[_T]\n"
            "def first(items: _Many[_T], /) -> _T: ...\n"
            "if sys.version_info < (3, 12):\n    size: str\n    gone: int\nelse:\n    size: int\n"
        ),
    }
    for name, text in stubs.items():
        (typeshed / "stdlib" / f"{name}.pyi").write_text(text)
    program = (
        "import json, pathlib, sys, generate_stdlib as script\n"
        "script.EVERYDAY_CLASSES.clear()\n"
        "print(json.dumps(script.Records(script.Stubs(pathlib.Path(sys.argv[1]))).all()['m demo']))"
    )
    output = subprocess.check_output(
        [sys.executable, "-c", program, typeshed / "stdlib"], cwd=REPOSITORY / "scripts"
    )
    items = json.loads(output)
    assert items["first"] == ["f", "@0*"]
    assert items["size"] == items["gone"] == ["v", "builtins.int"]
