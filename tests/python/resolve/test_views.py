"""An edit changes the keys of what it changes, and no others."""

from typing import get_args

import pytest
from msgspec.structs import replace

from indexer.incremental.shapes import Comparison
from indexer.languages.python.extract import extract
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.model import Header, Parameter
from indexer.languages.python.resolve.model import views

# By the field that differs: a source with `<<old|new>>` in it, and the key that must change.
EDITS = {
    "Header.kind": ("<<def f(): pass|class f: pass>>", ":f|header"),
    "Header.parent": ("class A:\n    <<pass\nclass A:\n    |>>def f(): 1", ":A.f|header"),
    "Header.traits": ("<<|async >>def f(): 1", ":f|header"),
    "Header.decorators": ("@<<a|b>>\ndef f(): 1", ":f|header"),
    "Header.type_parameters": ("class A[<<T|U>>]: pass", ":A|header"),
    "Header.parameters": ("def f(<<|a>>): 1", ":f|header"),
    "Header.annotation": ("def f() -> <<A|B>>: 1", ":f|header"),
    "Header.overloads": ("@<<overload|other>>\ndef f(): 1\ndef f(): 1", ":f#1|header"),
    "Header.accessors": (
        "class A:\n    @property\n    def f(a): 1\n    @f.<<setter|deleter>>\n    def f(a): 1",
        ":A.f|header",
    ),
    "Header.is_placeholder": ("def f(): <<...|1>>", ":f|header"),
    "Header.bases": ("class A(<<B|C>>): pass", ":A|header"),
    "Header.metaclass": ("class A(metaclass=<<B|C>>): pass", ":A|header"),
    "Header.fields": ("class A:\n    <<a: B; b: B|b: B; a: B>>", ":A|header"),
    "Parameter.name": ("def f(<<a|b>>): 1", ":f|header"),
    "Parameter.kind": ("def f(<<|*>>a): 1", ":f|header"),
    "Parameter.annotation": ("def f(a: <<A|B>>): 1", ":f|header"),
    "Parameter.default": ("def f(a=<<A|B>>): 1", ":f|header"),
    "Body.returns": ("def f(): return <<A|B>>", ":f|body"),
    "Body.yields": ("def f(): yield <<A|B>>", ":f|body"),
    "Binding.member": ("a = <<A|B>>", ":<module>|name|a"),
    "Binding.assigned": ("class A:\n    def f(self): self.a = <<B|C>>", ":A|name|a"),
    "Binding.is_variable": ("<<from b import a|from b import a as c; a = c>>", ":<module>|name|a"),
    "Exports.stars": ("from <<a|b>> import *", "|exports"),
    "Exports.listed": ("__all__ = ['<<a|b>>']", "|exports"),
    "Exports.has_more": ("__all__ = ['a']<<| + more>>", "|exports"),
    "Exports.has_conditional_star": ("<<|if a:\n    >>from a import *", "|exports"),
    "names by their start": ("<<visit_a|other>> = 1", ":<module>|names|visi"),
    "names by their end": ("<<a_hook|other>> = 1", ":<module>|names|*hook"),
    "all names": ("<<a|b>> = 1", ":<module>|names|*"),
}


def changed(template):
    before, _, rest = template.partition("<<")
    options, _, after = rest.rpartition(">>")
    old, new = (extract(f"{before}{one}{after}\n".encode()).facts for one in options.split("|"))
    return {key.removeprefix("a.py") for key in views.changed_keys("a.py", old, new)}


@pytest.mark.parametrize("field", EDITS)
def test_an_edit_of_a_field_changes_its_key(field):
    template, key = EDITS[field]
    assert key in changed(template)


def test_every_field_has_such_an_edit():
    types = Header, Parameter, views.Body, views.Binding, views.Exports
    fields = {f"{one.__name__}.{name}" for one in types for name in one.__struct_fields__}
    assert fields == {name for name in EDITS if "." in name}


@pytest.mark.parametrize(
    "template",
    [
        "<<|# A comment.\n\n>>def f(a: A = b) -> C: return d(a)",
        "def f(a):\n    <<|log(a, 'new', [1]); >>return g(a)\nclass A(B): c = d()",
        "class A:\n    def f(self):\n        '<<One|Two>>.'\n        self.a = B()",
    ],
)
def test_an_idle_edit_changes_only_the_key_of_the_whole_file(template):
    assert changed(template) == {"|file"}


def test_a_header_holds_nothing_of_the_body():
    scope = extract(b"def f(): return 1").facts.scopes["f"]
    assert type(views.HEADER.read("a.py:f", scope)[1]) is Header


@pytest.mark.parametrize("node", get_args(nodes.Node), ids=lambda node: node.__name__)
def test_every_field_of_a_node_is_compared(node):
    table = [nodes.Text("a"), nodes.Text("b")]
    options = {
        **dict.fromkeys(
            ("arguments", "options", "items", "keys", "names", "libraries", "parts"), ((0,), (1,))
        ),
        **dict.fromkeys(("keywords", "added"), (((0, 0),), ((0, 1),))),
    }
    fields = {name: options.get(name, (0, 1)) for name in node.__struct_fields__}
    first = node(*[old for old, _ in fields.values()])
    comparison = Comparison(table, table)
    assert comparison.are_alike(first, first)
    for name, (_, new) in fields.items():
        assert not comparison.are_alike(first, replace(first, **{name: new})), name
