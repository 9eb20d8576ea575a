"""Read a function's head into its Spec, and its body into nodes."""

import re

from msgspec.structs import replace

from indexer.languages.cpp.extract.code import Code
from indexer.languages.cpp.extract.declarators import (
    Declared,
    is_constrained,
    name_of,
    parameter,
    parameter_nodes,
    type_of,
)
from indexer.languages.cpp.extract.grammar import Syntax
from indexer.languages.cpp.extract.statements import read_parameters
from indexer.languages.cpp.facts.entries import Function, Template, Trait
from indexer.languages.cpp.facts.written import Written, named

BODIES = ("compound_statement", "try_statement", "field_initializer_list")

_DELETED = re.compile(rb"=\s*delete\b")  # The grammar knows it only in a class.
_SIZED = re.compile(rb"\[\s*\d+\s*\]")
_BY_KIND: dict[str, Trait] = {
    "virtual": "virtual",
    "virtual_specifier": "virtual",
    "explicit_function_specifier": "explicit",
    "default_method_clause": "defaulted",
    "pure_virtual_clause": "pure",
    "number_literal": "pure",
    "compound_statement": "defined",
    "try_statement": "defined",
    "requires_clause": "constrained",
}


def function_spec(
    syntax: Syntax, found: Declared, class_name: str, template: Template, head: bytes
) -> Function:
    """`syntax` is the whole declaration, and `head` its text before any body."""
    assert found.name and found.function
    *qualifier, last = name_of(found.name)
    result, traits = found.type, set[Trait]()
    for child in syntax.children:
        kind = child.type
        if kind in _BY_KIND:
            traits.add(_BY_KIND[kind])
        elif kind == "storage_class_specifier" and child.text == b"static":
            traits.add("static")
    for child in found.function.named_children:
        kind = child.type
        if kind in _BY_KIND:
            traits.add(_BY_KIND[kind])
        elif kind == "type_qualifier" and child.text == b"const":
            traits.add("const")
        elif kind == "ref_qualifier" and child.text == b"&&":
            traits.add("rvalue")
        elif kind == "trailing_return_type" and child.named_children:
            result = type_of(child.named_children[0])
        elif kind == "parameter_list" and (child.text or b"").rstrip(b") \n").endswith(b"..."):
            traits.add("variadic")
    nodes = parameter_nodes(found.function)
    fixed = [node for node in nodes if node.type != "variadic_parameter_declaration"]
    if len(fixed) < len(nodes):
        traits.add("variadic")
    if last.name.startswith("~"):
        traits.add("destructor")
    elif last.name == (qualifier[-1].name if qualifier else class_name):
        # `void log::log()` is a function. With a word for a type, that word is more likely a macro.
        specifier = syntax.child_by_field_name("type")
        is_typed = specifier and (specifier.type != "type_identifier" or result.pointers)
        traits.update(() if qualifier and is_typed else ["constructor"])
    elif last.name.startswith("operator ") and not syntax.child_by_field_name("type"):
        traits.add("conversion")
    if "defaulted" in traits:
        traits.add("defined")
    if _DELETED.search(head):
        traits.add("deleted")
    if is_constrained(head, template):
        traits.add("constrained")
    return Function(
        last.name,
        None if traits & {"constructor", "destructor"} else result,
        tuple(map(_parameter_type, fixed)),
        sum(node.type != "optional_parameter_declaration" for node in fixed),
        tuple(sorted(traits)),
        tuple(qualifier),
        template,
        last.arguments,
    )


def _parameter_type(node: Syntax) -> Written:
    written = parameter(node).type
    # Types keep no bounds. With a name of its own, `T (&a)[3]` is an exact match for nothing.
    is_sized = written.pointers and written.reference and _SIZED.search(node.text or b"")
    return replace(named("[]"), is_const=True, reference="&") if is_sized else written


def read_function(code: Code, syntax: Syntax, function: Syntax, spec: Function) -> None:
    """A declaration has code only in its default arguments."""
    if "defined" in spec.traits:
        read_parameters(code, function)
        for child in syntax.named_children:
            if child.type in BODIES:
                code.read(child)
    elif spec.required < len(spec.parameters):
        for node in parameter_nodes(function):
            code.read(node.child_by_field_name("default_value"))
