"""Wide and deep programs: answers stay whole where they can, and are never wrongly narrow."""

from textwrap import dedent

import pytest

from indexer.languages.python.resolve.model.limits import MAX_LISTED_LEVELS

WIDTH = 40
KINDS = [f"Kind{number}" for number in range(WIDTH)]


def classes(base):
    body = "    def __init__(self): ...\n    def run(self): ...\n"
    decoys = "class Decoy:\n    def run(self): ...\nclass Root: ...\n"
    return decoys + "".join(f"class {kind}({base}):\n{body}" for kind in KINDS)


def each(template, separator="\n"):
    return separator.join(template.replace("KIND", kind) for kind in KINDS)


def reached(workspace, name):
    query = """
        SELECT callee, confidence FROM call_edges
        WHERE name = ? AND syntax = 'call' AND confidence <> 'possible'
    """
    return dict(workspace.rows(query, name))


WIDE = {
    "table of classes": f"TABLE = {{{each('KIND.__name__: KIND', ', ')}}}\nTABLE[input()]().run()",
    "list of instances": f"for one in [{each('KIND()', ', ')}]:\n    one.run()",
    "appended": f"ALL = []\n{each('ALL.append(KIND())')}\nfor one in ALL:\n    one.run()",
    "returned": f"def make(n):\n{each('    if n: return KIND()')}\nmake(1).run()",
    "passed": f"def use(one):\n    one.run()\n{each('use(KIND())')}",
    "passed in lists": f"def use(many):\n    many[0].run()\n{each('use([KIND()])')}",
    "declared": f"def use(one: {each('KIND', ' | ')}):\n    one.run()",
    "registered": (
        "ALL = {}\ndef add(kind):\n    ALL[kind.__name__] = kind\n"
        f"{each('add(KIND)')}\nALL[input()]().run()"
    ),
}


@pytest.mark.parametrize("base", ["Root", "object"])
@pytest.mark.parametrize("shape", WIDE)
def test_many_classes_are_all_reached(workspace, shape, base):
    workspace.index({"main.py": classes(base) + WIDE[shape]})
    assert reached(workspace, "run") == {f"{kind}.run": "probable" for kind in KINDS}


def test_a_long_table_of_functions_stays_whole(workspace):
    names = [f"step{number}" for number in range(1200)]
    functions = "".join(f"def {name}(): ...\n" for name in names)
    table = ", ".join(f"{name!r}: {name}" for name in names)
    calls = "some = TABLE[input()]\nsome()\nlast = TABLE['step1199']\nlast()\n"
    workspace.index({"main.py": f"{functions}TABLE = {{{table}}}\n{calls}"})
    assert set(reached(workspace, "some")) == set(names)
    assert set(reached(workspace, "last")) == {"step1199"}


PETS = "class Cat:\n    def speak(self): ...\nclass Dog:\n    def speak(self): ...\n"
CHAINS = {
    "returns": ("def f0(): return Cat()", "def fNEXT(): return fTHIS()", "fLAST().speak()"),
    "declared returns": (
        "def f0() -> Cat: ...",
        "def fNEXT() -> Cat: return fTHIS()",
        "fLAST().speak()",
    ),
    "variables": ("v0 = Cat()", "vNEXT = vTHIS", "vLAST.speak()"),
    "parameters": ("def f0(pet): pet.speak()", "def fNEXT(pet): fTHIS(pet)", "fLAST(Cat())"),
    "bases": ("class C0(Cat): ...", "class CNEXT(CTHIS): ...", "CLAST().speak()"),
    "attributes": (
        "class C0:\n    def __init__(self): self.pet = Cat()",
        "class CNEXT:\n    def __init__(self): self.pet = CTHIS().pet",
        "CLAST().pet.speak()",
    ),
}


def chain(shape, length):
    first, link, last = CHAINS[shape]
    links = (link.replace("THIS", str(n)).replace("NEXT", str(n + 1)) for n in range(length))
    return "\n".join((PETS, first, *links, last.replace("LAST", str(length))))


@pytest.mark.parametrize("shape", CHAINS)
def test_a_short_chain_is_followed(workspace, shape):
    workspace.index({"main.py": chain(shape, 4)})
    assert set(reached(workspace, "speak")) == {"Cat.speak"}


@pytest.mark.parametrize("shape", ["declared returns", "variables", "bases"])
def test_a_long_chain_that_needs_no_inference_is_followed(workspace, shape):
    workspace.index({"main.py": chain(shape, 300)})
    assert reached(workspace, "speak") == {"Cat.speak": "certain"}


@pytest.mark.parametrize("shape", ["returns", "parameters", "attributes"])
def test_a_long_chain_of_inferences_is_reported_as_unknown(workspace, shape):
    workspace.index({"main.py": chain(shape, 300)})
    assert reached(workspace, "speak") == {}
    causes = workspace.rows("SELECT unresolved FROM call_sites WHERE name = 'speak'")
    assert causes == [("unknown_receiver",)]


def test_an_alternative_that_is_out_of_reach_prevents_certainty(workspace):
    text = chain("returns", 50).replace("f50().speak()", "(f50() or Dog()).speak()")
    workspace.index({"main.py": text})
    assert reached(workspace, "speak")["Dog.speak"] == "probable"


def test_a_long_chain_of_methods_is_followed(workspace):
    builder = "class Query(Cat):\n    def where(self): return self\n"
    workspace.index({"main.py": f"{PETS}{builder}Query(){'.where()' * 30}.speak()"})
    assert reached(workspace, "speak") == {"Cat.speak": "certain"}


@pytest.mark.parametrize("count", [150, 520], ids=["listed once", "too many to record"])
def test_a_name_is_found_among_very_many_star_imports(workspace, count):
    files = {f"parts/p{n}.py": f"def f{n}(): ...\ndef same(): ...\n" for n in range(count)}
    stars = "".join(f"from parts.p{n} import *\n" for n in range(count))
    workspace.index({**files, "main.py": f"{stars}def use():\n    f7()\n    same()\n"})
    assert workspace.callees("main.py") == {"parts/p7.py:f7", f"parts/p{count - 1}.py:same"}

    workspace.replace("parts/p90.py", "f90", "f7")
    workspace.checked_update()
    assert "parts/p90.py:f7" in workspace.callees("main.py")

    workspace.write("parts/p100.py", "from deep import *\n")
    workspace.update()
    workspace.write("deep.py", "def f7(): ...\n")
    workspace.remove(f"parts/p{count - 1}.py")
    workspace.checked_update()
    assert workspace.callees("main.py") == {"deep.py:f7", f"parts/p{count - 2}.py:same"}

    workspace.restart()
    workspace.write("deep.py", "__all__ = []\ndef f7(): ...\n")
    workspace.checked_update()
    assert "parts/p90.py:f7" in workspace.callees("main.py")


def test_a_literal_selects_one_of_very_many_overloads(workspace):
    overload = '@overload\ndef make(name: Literal["KIND"]) -> KIND: ...'
    text = f"from typing import Literal, overload\n{classes('object')}{each(overload)}\n"
    workspace.index({"main.py": f'{text}def make(name): ...\nmake("Kind7").run()'})
    assert reached(workspace, "run") == {"Kind7.run": "certain"}


def tall_family(levels):
    top = """
        class Root:
            def run(self): ...
            def start(self, name):
                self.run()
                self.extra()
                getattr(self, "on_" + name)()
        class C0(Root):
            def run(self): super().run()
            def again(self): self.run()
    """
    links = "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(levels))
    bottom = f"""
        from family import C{levels}, Root
        class Mixin(Root):
            def run(self): ...
            def extra(self): ...
        class Last(C{levels}, Mixin):
            def on_click(self): ...
        class Stranger:
            def run(self): ...
    """
    return {"family.py": dedent(top) + links, "bottom.py": dedent(bottom)}


@pytest.mark.parametrize("levels", [2, MAX_LISTED_LEVELS - 2, MAX_LISTED_LEVELS + 9])
@pytest.mark.parametrize("stays_warm", [False, True])
def test_descendants_are_found_however_far_below(workspace, levels, stays_warm):
    def callees(caller):
        query = "SELECT callee FROM call_edges WHERE caller = ? AND confidence <> 'possible'"
        return {callee for (callee,) in workspace.rows(query, caller)}

    workspace.restart(stays_warm)
    workspace.index(tall_family(levels))
    workspace.warm_up()
    runs = {"Root.run", "C0.run", "Mixin.run"}
    assert callees("Root.start") == {*runs, "Mixin.extra", "Last.on_click"}
    assert callees("C0.run") == {"Root.run", "Mixin.run"}
    assert callees("C0.again") == {"C0.run"}

    workspace.replace("bottom.py", "class Stranger:", "class Stranger(Last):")
    workspace.checked_update()
    assert callees("C0.again") == {"C0.run", "Stranger.run"}

    workspace.replace("bottom.py", f"(C{levels}, Mixin)", "(Mixin)")
    workspace.checked_update()
    assert callees("C0.again") == {"C0.run"}
    assert callees("C0.run") == {"Root.run"}


@pytest.mark.parametrize("stays_warm", [False, True])
def test_a_chain_that_grows_tall_and_shrinks_keeps_its_answers(workspace, stays_warm):
    top = """
        class C0:
            def go(self): return self.pop()
        class C1(C0): ...
        class X: ...
        class Y(X): ...
        class Near(C0, Y, dict): ...
        class Far(C1, list): ...
    """
    workspace.restart(stays_warm)
    workspace.index({"top.py": top})
    for length in (2, MAX_LISTED_LEVELS + 5, 2):
        links = "".join(f"class C{n + 1}(C{n}): ...\n" for n in range(1, length))
        workspace.warm_up()
        workspace.write("chain.py", f"from top import C1\n{links}")
        workspace.checked_update()
        query = "SELECT outside_name FROM call_sites WHERE name = 'pop'"
        assert workspace.rows(query) == [("builtins.dict.pop",)]


def test_a_cycle_of_bases_is_not_taken_for_an_endless_chain(workspace):
    first = "from b import B\nclass A(B):\n    @classmethod\n    def make(cls): return cls()\n"
    workspace.index({"a.py": first, "b.py": "from a import A\nclass B(A): ...\nclass K(B): ...\n"})
    assert set(reached(workspace, "cls")) == {"A", "B", "K"}


def test_what_is_stored_of_an_inheritance_chain_grows_in_step_with_it(workspace):
    sizes = []
    for length in (200, 400):
        workspace.index({"main.py": chain("bases", length)})
        sizes += workspace.rows("SELECT sum(length(entries)) FROM contributions")[0]
    assert sizes[1] < 2.2 * sizes[0]
