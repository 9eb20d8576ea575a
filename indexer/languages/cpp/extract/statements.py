"""Turn statements into nodes: mostly the locals that they declare."""

from indexer.languages.cpp.extract import expressions  # noqa: F401  It registers its handlers.
from indexer.languages.cpp.extract.code import Code, handles
from indexer.languages.cpp.extract.declarators import (
    CLASS_SPECIFIERS,
    base_type,
    declared,
    last_name,
    name_of,
    parameter,
    parameter_nodes,
    type_of,
)
from indexer.languages.cpp.extract.grammar import IN_FUNCTION, Syntax, parse, spelling
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.entries import Entry, Lambda
from indexer.languages.cpp.facts.nodes import UNKNOWN, Initialization, Ref
from indexer.languages.cpp.facts.written import AUTO, Written, named

_ONLY_IN_PROTOTYPES = ("primitive_type", "sized_type_specifier", "struct_specifier")


@handles(
    *("compound_statement", "if_statement", "for_statement", "while_statement", "switch_statement")
)
def _block(code: Code, syntax: Syntax) -> Ref:
    code.enter()
    for child in syntax.named_children:
        code.read(child)
    code.leave()
    return UNKNOWN


@handles("catch_clause", "function_definition")
def _with_parameters(code: Code, syntax: Syntax) -> Ref:
    """A function inside another is a macro's loop, or part of a macro's body."""
    code.enter()
    if syntax.type == "catch_clause":
        read_parameters(code, syntax)
    elif code.is_macro:
        function = declared(syntax.child_by_field_name("declarator"), named(AUTO)).function
        read_parameters(code, function)
    code.read(syntax.child_by_field_name("body"))
    code.leave()
    return UNKNOWN


def read_parameters(code: Code, function: Syntax | None) -> list[Ref]:
    refs = []
    for node in parameter_nodes(function) if function else ():
        name, written = parameter(node)
        if node.type == "optional_parameter_declaration":
            code.read(node.child_by_field_name("default_value"))
        refs.append(code.add(nodes.Local(name, written, "parameter")))
        code.bind(name, refs[-1])
    return refs


@handles("field_initializer")
def _initializer(code: Code, syntax: Syntax) -> Ref:
    name, listed = syntax.named_children[0], syntax.named_children[-1]
    start, end = code.base + last_name(name).start_byte, code.base + syntax.end_byte
    return code.add(nodes.Initializer(name_of(name), code.read_all(listed), start, end))


@handles("return_statement")
def _return(code: Code, syntax: Syntax) -> Ref:
    for value in code.read_all(syntax):
        if code.lambdas:
            code.results.append(value)
        elif value >= 0:
            code.add(nodes.Return(value))
    return UNKNOWN


@handles(*CLASS_SPECIFIERS, "enum_specifier")
def _local_type(code: Code, syntax: Syntax) -> Ref:
    _defined_type(code, syntax)
    return UNKNOWN


def _defined_type(code: Code, specifier: Syntax) -> Written | None:
    if code.is_macro or not specifier.child_by_field_name("body"):
        return None
    code.classes.append((code.base + specifier.start_byte, code.base + specifier.end_byte))
    return code.file.local_type(specifier, code.base, code.entries)


@handles("declaration")
def _declaration(code: Code, syntax: Syntax) -> Ref:
    specifier = syntax.child_by_field_name("type")
    if specifier is None:
        return UNKNOWN
    base = base_type(syntax, _defined_type(code, specifier))
    for declarator in syntax.children_by_field_name("declarator"):
        name, written, function = declared(declarator, base)
        if declarator.type == "array_declarator":
            code.read(declarator.child_by_field_name("size"))
        # In a condition, the value belongs to the declaration itself.
        holder = declarator if declarator.type == "init_declarator" else syntax
        value = holder.child_by_field_name("value")
        if function is None:
            ref = read_variable(code, specifier, written, value, holder)
        elif (arguments := misread_arguments(code, function)) is not None:
            ref = add_local(code, specifier, written, "parentheses", arguments, declarator)
        else:
            continue
        _bind(code, name, ref)
    return UNKNOWN


def read_variable(
    code: Code, specifier: Syntax, written: Written, value: Syntax | None, whole: Syntax
) -> Ref:
    if value is None:
        return add_local(code, specifier, written, "none", [], whole)
    if value.type == "argument_list":
        return add_local(code, specifier, written, "parentheses", code.read_all(value), whole)
    how: Initialization = "braces" if value.type == "initializer_list" else "copy"
    return add_local(code, specifier, written, how, [code.read(value)], whole)


def add_local(
    code: Code,
    specifier: Syntax,
    written: Written,
    how: Initialization,
    arguments: list[Ref],
    whole: Syntax,
) -> Ref:
    start, end = code.base + last_name(specifier).start_byte, code.base + whole.end_byte
    return code.add(nodes.Local("", written, how, arguments, start, end))


def _bind(code: Code, name: Syntax | None, ref: Ref) -> None:
    if name is not None and name.type == "structured_binding_declarator":
        for position, part in enumerate(name.named_children):
            code.bind(spelling(part), code.add(nodes.Binding(ref, position)))
    elif name is not None:
        code.declare(spelling(name), ref)


def misread_arguments(code: Code, function: Syntax) -> list[Ref] | None:
    """The grammar takes `T x(a)` for a function's declaration. None if it really is one."""
    listed = function.child_by_field_name("parameters")
    if code.file.is_c or listed is None or not listed.named_children:
        return None
    for one in listed.named_children:
        first, declarator = one.children[0] if one.children else one, one.named_children[-1:]
        is_named = len(one.named_children) > 1 and declarator[0].type == "identifier"
        is_cast = bool(declarator) and "abstract_" in declarator[0].type
        if is_named or first.type == "type_qualifier":
            return None
        if first.type in _ONLY_IN_PROTOTYPES and not is_cast:
            return None
    base = code.base
    again = parse(b"_" + (listed.text or b""), base + listed.start_byte - 1, IN_FUNCTION, False)
    call = again.nodes[0].named_children if again.nodes and not again.has_error else []
    if not call or call[0].type != "call_expression":
        return None
    code.base = again.base
    arguments = code.read_all(call[0].children[-1])
    code.base = base
    return arguments


@handles("for_range_loop")
def _for_range(code: Code, syntax: Syntax) -> Ref:
    code.enter()
    code.read(syntax.child_by_field_name("initializer"))
    right = syntax.child_by_field_name("right") or syntax
    whole = code.read(right) if right != syntax else UNKNOWN
    start, end = code.base + right.start_byte, code.base + right.end_byte
    name, written, _ = declared(syntax.child_by_field_name("declarator"), base_type(syntax))
    _bind(code, name, code.add(nodes.Local("", written, "element", [whole], start, end)))
    code.read(syntax.child_by_field_name("body"))
    code.leave()
    return UNKNOWN


@handles("lambda_expression")
def _lambda(code: Code, syntax: Syntax) -> Ref:
    code.enter()
    for capture in syntax.named_children[0].named_children:
        if capture.type == "lambda_capture_initializer":
            value = code.read(capture.child_by_field_name("right"))
            local = code.add(nodes.Local("", named(AUTO), "copy", [value]))
            _bind(code, capture.child_by_field_name("left"), local)
    body, function = syntax.child_by_field_name("body"), syntax.child_by_field_name("declarator")
    if code.is_macro or body is None:
        read_parameters(code, function)
        code.read(body)
        code.leave()
        return UNKNOWN
    text, start, end = code.file.text, code.base + syntax.start_byte, code.base + syntax.end_byte
    spec = Lambda(code.lambdas[-1] if code.lambdas else -1)
    signature = text.phrase(start, code.base + body.start_byte)
    code.entries.append(Entry(spec, text.line(start), text.line(end - 1), b"", signature))
    code.lambdas.append(code.lambda_count)
    code.add(nodes.LambdaStart(code.lambda_count))
    code.lambda_count += 1
    outer_results, code.results = code.results, []
    parameters = read_parameters(code, function)
    if function and (last := function.named_children[-1]).type == "trailing_return_type":
        code.results.append(code.add(nodes.Cast(type_of(last.named_children[0]), UNKNOWN)))
    code.read(body)
    result, code.results = next(iter(code.results), UNKNOWN), outer_results
    code.lambdas.pop()
    code.leave()
    return code.add(nodes.LambdaEnd(parameters, result, start, end))


@handles("alias_declaration", "namespace_alias_definition")
def _alias(code: Code, syntax: Syntax) -> Ref:
    name, target = syntax.named_children[0], syntax.named_children[-1]
    written = type_of(target) if target.type == "type_descriptor" else Written(name_of(target))
    return code.add_alias(nodes.LocalAlias(spelling(name), written))


@handles("type_definition")
def _typedef(code: Code, syntax: Syntax) -> Ref:
    specifier = syntax.child_by_field_name("type")
    base = base_type(syntax, specifier and _defined_type(code, specifier))
    for declarator in syntax.children_by_field_name("declarator"):
        name, written, _ = declared(declarator, base, is_entity=False)
        if name:
            code.add_alias(nodes.LocalAlias(spelling(name), written))
    return UNKNOWN


@handles("using_declaration")
def _using(code: Code, syntax: Syntax) -> Ref:
    target = name_of(syntax.named_children[-1])
    name = "" if syntax.children[1].type == "namespace" else target[-1].name
    return code.add_alias(nodes.LocalAlias(name, Written(target), is_type=False))
