"""Read operators and conditions, with what `isinstance` proves in each branch."""

from tree_sitter import Node as Syntax

from indexer.languages.python.extract import literals
from indexer.languages.python.extract.builder import Bindings, parts
from indexer.languages.python.extract.dispatch import HANDLERS
from indexer.languages.python.extract.expressions import ExpressionReader
from indexer.languages.python.extract.grammar import by_kind
from indexer.languages.python.facts import nodes
from indexer.languages.python.facts.nodes import ABSENT, Ref

BINARY = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow",
    "@": "matmul", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
}  # fmt: skip
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_UNARY = {"-": "__neg__", "+": "__pos__", "~": "__invert__"}

# A condition's value, what holds if it is true, and what holds if it is false.
Outcome = tuple[Ref, Bindings, Bindings]


class OperatorReader(ExpressionReader):
    def binary(self, syntax: Syntax) -> Ref:
        children = [child for child in syntax.children if not child.is_extra]
        left, right = self.operand(children[0]), self.value(children[-1])
        return self.combine(children[1].type, left, right, syntax)

    def combine(self, operator: str, left: Ref, right: Ref, syntax: Syntax) -> Ref:
        first, second = self.nodes[left], self.nodes[right]
        if operator == "%" and self._is_string(first):
            items = second.items if isinstance(second, nodes.Display) else (right,)
            for item in items:
                self.implicit("operator", item, "__str__", syntax)
            if isinstance(first, nodes.Text) and "%s" in str(first.value):
                return self.add(literals.template(str(first.value), "%", "%s"))
            return self.constant("str")
        if operator == "+" and (self._is_string(first) or self._is_string(second)):
            self.implicit("operator", left, "__add__", syntax, right)
            return self.add(literals.with_ends(_ends(first)[0], _ends(second)[1]))
        word = BINARY.get(operator, "or")
        self.implicit("operator", left, f"__{word}__", syntax, right)
        self.implicit("operator", right, f"__r{word}__", syntax, left)
        return self.add(nodes.Binary(f"__{word}__", left, right))

    @staticmethod
    def _is_string(node: nodes.Node) -> bool:
        if type(node) is nodes.Text:
            return isinstance(node.value, str)
        return type(node) is nodes.Template or (type(node) is nodes.Constant and node.type == "str")

    def unary(self, syntax: Syntax) -> Ref:
        ref = self.value(syntax.children[-1])
        if self.source.startswith(b"*", syntax.start_byte):
            return ref  # A respelled star, which `item` or `comprehension` unpacks.
        node = self.nodes[ref]
        method = _UNARY.get(syntax.children[0].type, "__pos__")
        if isinstance(node, nodes.Text) and isinstance(node.value, int) and method == "__neg__":
            return self.add(nodes.Text(-node.value))
        self.implicit("operator", ref, method, syntax)
        return self.add(nodes.Binary(method, ref, ref))

    def comparison(self, syntax: Syntax) -> Ref:
        return self._compare(syntax)[0]

    def _compare(self, syntax: Syntax) -> tuple[Ref, list[Ref]]:
        """The result, and the operands."""
        left, operator = ABSENT, ""
        operands: list[Ref] = []
        for child in syntax.children:
            if not child.is_named:
                operator = child.type
            elif not child.is_extra:
                right = self.value(child) if len(operands) < 2 else self.skippable(child)
                if operator in ("in", "not in"):
                    self.implicit("operator", right, "__contains__", syntax, left)
                elif word := _COMPARISONS.get(operator):
                    self.implicit("operator", left, f"__{word}__", syntax, right)
                    self.implicit("operator", right, f"__{_MIRRORED[word]}__", syntax, left)
                left = right
                operands.append(right)
        return self.constant("bool"), operands

    def logical(self, syntax: Syntax) -> Ref:
        return self.condition(syntax, is_tested=False)[0]

    def conditional(self, syntax: Syntax) -> Ref:
        first, test, second = parts(syntax)[:3]
        # The grammar reads `x := a if b else c` as `(x := a) if b else c`.
        walrus = first if first.type == "named_expression" else None
        _, passed, failed = self.condition(test)
        options = []
        for branch, known in ((parts(walrus)[-1] if walrus else first, passed), (second, failed)):
            mark = self.begin_branch(known)
            # In `with a if b else c as d` it likewise binds `as` to `c`.
            options.append(self.value(parts(branch)[0] if branch.type == "as_pattern" else branch))
            self._keep_assignments(self.end_branch(mark), known)
        ref = self.choice(options)
        if walrus:
            self.assign_name(self.name(walrus.children[0]), ref)
        return ref

    def skippable(self, syntax: Syntax) -> Ref:
        """Read an expression that may not be evaluated."""
        mark = self.begin_branch()
        ref = self.value(syntax)
        self._keep_assignments(self.end_branch(mark), {})
        return ref

    def _keep_assignments(self, changes: Bindings, known: Bindings) -> None:
        assigned = {key: ref for key, ref in changes.items() if known.get(key) != ref}
        if assigned:
            self.merge([assigned, {}])

    def walrus(self, syntax: Syntax) -> Ref:
        ref = self.field(syntax, "value")
        self.assign_name(self.name(syntax.children[0]), ref)
        return ref

    def condition(self, syntax: Syntax, *, is_tested: bool = True) -> Outcome:
        kind = syntax.type
        self.descend()
        if kind == "parenthesized_expression" and parts(syntax):
            outcome = self.condition(parts(syntax)[0], is_tested=is_tested)
        elif kind == "not_operator":
            _, failed, passed = self.condition(syntax.children[-1])
            outcome = self.constant("bool"), passed, failed
        elif kind == "comparison_operator" and self.source.startswith(b"type(", syntax.start_byte):
            outcome = self._type_test(syntax)
        elif kind == "boolean_operator":
            outcome = self._and_or(syntax, is_tested)
        else:
            ref = self.value(syntax)
            if is_tested and kind != "call":
                self.implicit("operator", ref, "__bool__", syntax)
            outcome = self._class_test(ref, syntax) if kind == "call" else (ref, {}, {})
        self.nesting -= 1
        return outcome

    def _and_or(self, syntax: Syntax, is_tested: bool) -> Outcome:
        children = [child for child in syntax.children if not child.is_extra]
        is_and = children[1].type == "and"
        left, passed, failed = self.condition(children[0])
        known = passed if is_and else failed
        mark = self.begin_branch(known)
        right, also_passed, also_failed = self.condition(children[-1], is_tested=is_tested)
        changes = self.end_branch(mark)
        self._keep_assignments(changes, known)
        # What the left operand proved of a name ends where the right one assigns to it.
        known = {key: changes[key] for key in known}
        if is_and:
            return right, known | also_passed, {}
        either = {
            k: self.choice([v, also_passed[k]]) for k, v in passed.items() if k in also_passed
        }
        return self.choice([left, right]), either, known | also_failed

    def _type_test(self, syntax: Syntax) -> Outcome:
        """`type(x) is C` proves what `isinstance` does, but its failure proves nothing."""
        ref, operands = self._compare(syntax)
        first, call = syntax.children[0], self.nodes[operands[0]]
        if (
            len(operands) == 2
            and type(call) is nodes.Call
            and self.called_name(operands[0]) == "type"
        ):
            given = parts(first.children[-1])
            key = self.narrowing_key(given[0], call.arguments[0]) if call.arguments else None
            known = (
                {key: self.add(nodes.Narrowed(call.arguments[0], operands[1], True))} if key else {}
            )
            operator = syntax.children[1].type
            if operator in ("is", "==", "in"):
                return ref, known, {}
            if operator in ("is not", "!=", "not in"):
                return ref, {}, known
        return ref, {}, {}

    def _class_test(self, ref: Ref, syntax: Syntax) -> Outcome:
        call = self.nodes[ref]
        if not isinstance(call, nodes.Call) or len(call.arguments) != 2:
            return ref, {}, {}
        name = self.text(syntax.children[0])
        if name not in ("isinstance", "issubclass"):
            return ref, {}, {}
        subject, classes = call.arguments
        key = self.narrowing_key(parts(syntax.children[-1])[0], subject)
        if key is None:
            return ref, {}, {}
        passed = self.add(nodes.Narrowed(subject, classes, True, name == "issubclass"))
        failed = self.add(nodes.Narrowed(subject, classes, False, name == "issubclass"))
        return ref, {key: passed}, {key: failed}

    def narrowing_key(self, syntax: Syntax, ref: Ref) -> str | None:
        if syntax.type in ("identifier", "named_expression"):
            return self.name(syntax if syntax.type == "identifier" else syntax.children[0])
        node = self.nodes[ref]
        while isinstance(node, nodes.Narrowed):
            ref = node.value
            node = self.nodes[ref]
        if syntax.type == "attribute" and isinstance(node, nodes.Attribute):
            return self.attribute_key(ref, self.text(syntax))
        return None


def _ends(node: nodes.Node) -> tuple[str, str]:
    if isinstance(node, nodes.Template):
        return node.prefix, node.suffix
    return (str(node.value), str(node.value)) if isinstance(node, nodes.Text) else ("", "")


HANDLERS |= by_kind(
    {
        "binary_operator": OperatorReader.binary,
        "boolean_operator": OperatorReader.logical,
        "comparison_operator": OperatorReader.comparison,
        "conditional_expression": OperatorReader.conditional,
        "named_expression": OperatorReader.walrus,
        "not_operator": OperatorReader.logical,
        "unary_operator": OperatorReader.unary,
        "union_type": OperatorReader.binary,
    }
)
