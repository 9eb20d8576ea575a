"""The tables of CPython's C API. Each variable that holds one is a scope."""

from __future__ import annotations

from collections.abc import Iterator

from indexer.languages.border import Bound
from indexer.languages.cpp.facts import nodes
from indexer.languages.cpp.facts.nodes import Ref

from ..bodies import flows
from ..bodies.body import Body
from ..bodies.flows import parameter_slot
from ..preprocessor.units import Item
from . import extensions
from .callables import callables
from .reader import Reader

# Each struct's fields in order, as far as they matter. An object's head is not among them.
_FIELDS = {
    struct: fields.split()
    for struct, fields in {
        "PyMethodDef": "ml_name ml_meth",
        "PyGetSetDef": "name get set",
        "PyModuleDef": "m_base m_name m_doc m_size m_methods m_slots",
        "PyModuleDef_Slot": "slot value",
        "PyType_Slot": "slot pfunc",
        "PyType_Spec": "name basicsize itemsize flags slots",
        "PyMappingMethods": "mp_length mp_subscript mp_ass_subscript",
        "PySequenceMethods": "sq_length sq_concat sq_repeat sq_item was_sq_slice sq_ass_item "
        "was_sq_ass_slice sq_contains",
        "PyNumberMethods": "nb_add nb_subtract nb_multiply nb_remainder nb_divmod nb_power "
        "nb_negative nb_positive nb_absolute nb_bool",
        "PyTypeObject": "tp_name tp_basicsize tp_itemsize tp_dealloc tp_vectorcall_offset "
        "tp_getattr tp_setattr tp_as_async tp_repr tp_as_number tp_as_sequence tp_as_mapping "
        "tp_hash tp_call tp_str tp_getattro tp_setattro tp_as_buffer tp_flags tp_doc tp_traverse "
        "tp_clear tp_richcompare tp_weaklistoffset tp_iter tp_iternext tp_methods tp_members "
        "tp_getset tp_base tp_dict tp_descr_get tp_descr_set tp_dictoffset tp_init tp_alloc tp_new",
    }.items()
}
_TABLES = ("m_methods", "m_slots", "slots", "tp_methods", "tp_getset", "tp_as_")  # Their starts.
_SPECIAL_METHODS = {
    **{f"tp_{name}": name for name in ("init", "new", "call", "repr", "str", "hash", "iter")},
    **dict.fromkeys(("mp_length", "sq_length"), "len"),
    **dict.fromkeys(("mp_subscript", "sq_item"), "getitem"),
    **dict.fromkeys(("mp_ass_subscript", "sq_ass_item"), "setitem delitem"),
    **dict.fromkeys(("nb_add", "sq_concat"), "add"),
    **dict.fromkeys(("nb_multiply", "sq_repeat"), "mul"),
    "tp_iternext": "next",
    "tp_richcompare": "eq ne lt le gt ge",
    "sq_contains": "contains",
    "nb_subtract": "sub",
    "nb_true_divide": "truediv",
    "nb_floor_divide": "floordiv",
    "nb_remainder": "mod",
    "nb_power": "pow",
    "nb_negative": "neg",
    "nb_absolute": "abs",
    "nb_bool": "bool",
}
# The functions that make a module or a type, each with the position of its definition.
_MODULE_MAKERS = dict.fromkeys(("PyModule_Create", "PyModule_Create2", "PyModuleDef_Init"), 0)
_TYPE_MAKERS = {
    "PyType_FromSpec": 0,
    "PyType_FromSpecWithBases": 0,
    "PyType_FromModuleAndSpec": 1,
    "PyType_FromMetaclass": 2,
}
_MAKERS = _MODULE_MAKERS | _TYPE_MAKERS
_ADDERS = ("PyModule_AddObject", "PyModule_AddObjectRef", "PyModule_Add")


def _by_own_name(type_scope: str) -> str:
    """The scope that holds only a type, under the name that the type gives itself."""
    return type_scope and f"{type_scope}|named"


class CApi(Reader):
    def __init__(self, body: Body, item: Item) -> None:
        super().__init__(body, item)
        self._module = extensions.file_scope(body.path)
        self._modules: set[str] = set()  # The variables that this code stores a module in.

    def read(self) -> None:
        for ref, node in enumerate(self.body.nodes):
            if type(node) is nodes.Local and len(node.arguments) == 1:
                struct = node.type.name[-1].name
                if struct in _FIELDS and type(self.node(node.arguments[0])) is nodes.Braces:
                    self._table(self._scope(ref), struct, node.arguments[0], node.type.pointers > 0)
                else:
                    self._assign(ref, node.arguments[0])
            elif type(node) is nodes.Operator and node.symbol == "=":
                self._assign(*node.operands)
            elif type(node) is nodes.Call and node.arguments:
                self._call(ref, node.name[-1].name, node.arguments)

    def _bare(self, ref: Ref) -> Ref:
        """Without what only hands an object on: casts, `&`, `wrap(x)`, `x.get()` and locals."""
        while True:
            node, inner = self.node(ref), []
            if type(node) is nodes.Cast:
                inner = [node.operand]
            elif type(node) is nodes.Operator:
                inner = node.operands
            elif type(node) is nodes.MethodCall and not node.arguments:
                inner = [node.receiver]
            elif type(node) is nodes.Call and node.name[-1].name not in _MAKERS:
                inner = node.arguments or []
            elif type(node) is nodes.Local and ref not in self.body.variables:
                inner = node.arguments
            if (
                len(inner) != 1
                or not 0 <= inner[0] < ref
                or type(self.node(inner[0])) is nodes.Braces
            ):
                return ref
            ref = inner[0]

    def _scope(self, ref: Ref) -> str:
        node = self.node(ref := self._bare(ref))
        if type(node) is nodes.Call:
            position = _MAKERS.get(node.name[-1].name)
            given = [] if position is None else (node.arguments or [])[position:]
            return self._scope(given[0]) if given else ""
        self.body.type(ref)  # That finds the variable which it names.
        if variable := self.body.variables.get(ref):
            return flows.slot_of(variable.declaration, variable.owner is not None)
        return self.local_scope(ref) if type(node) is nodes.Local else ""

    def _assign(self, target: Ref, value: Ref) -> None:
        field, made = self.node(target), self.node(self._bare(value))
        maker = made.name[-1].name if type(made) is nodes.Call else ""
        if maker in _MODULE_MAKERS:
            self._modules.add(self._scope(target))
        elif maker in _TYPE_MAKERS:
            self.add_part(self._scope(target), self._scope(value))
            self.add_part(_by_own_name(self._scope(target)), _by_own_name(self._scope(value)))
        elif type(field) is nodes.Member and field.name.startswith("tp_"):
            self._field(self._scope(field.receiver), field.name, value)

    def _call(self, ref: Ref, name: str, arguments: list[Ref]) -> None:
        if name in _MODULE_MAKERS:
            self.add_part(self._module, self._scope(arguments[0]))
        elif name.startswith("PyModule_Add") and len(arguments) > 1:
            # The module is this file's, or the one that its function is handed.
            added = self._scope(arguments[-1])
            for module in (self._module, self._scope(arguments[0])):
                if name in _ADDERS:
                    self.put(module, self.text(arguments[1]), Bound("class", added))
                elif name == "PyModule_AddType":
                    self.add_part(module, _by_own_name(added))
                elif name == "PyModule_AddFunctions":
                    self.add_part(module, added)
        elif self._modules:
            for position, one in enumerate(arguments):
                if self._scope(one) in self._modules:
                    self.hand_over(self._module, ref, position)

    def _table(self, scope: str, struct: str, ref: Ref, is_array: bool) -> None:
        braces = self.node(ref)
        if type(braces) is not nodes.Braces:
            return
        if is_array:
            for one in braces.items:
                self._table(scope, struct, one, False)
            return
        fields = dict(self._fields(struct, braces))
        first, second, third = (
            fields.get(one, nodes.UNKNOWN) for one in (*_FIELDS[struct], "")[:3]
        )
        if struct == "PyMethodDef":
            self.bind(scope, self.text(first), second)
        elif struct == "PyGetSetDef":
            self.bind(scope, self.text(first), second, "getter")
            self.bind(scope, self.text(first), third, "setter")
        elif struct.endswith("_Slot"):
            if type(slot := self.node(first)) is nodes.Named:
                self._field(scope, slot.name[-1].name.removeprefix("Py_"), second)
        else:
            if struct == "PyModuleDef":
                self.add_part(self._module, scope)
            for name, value in fields.items():
                self._field(scope, name, value)

    def _fields(self, struct: str, braces: nodes.Braces) -> Iterator[tuple[str, Ref]]:
        names, at = _FIELDS[struct], 0
        for position, ref in enumerate(braces.items):
            node, name = self.node(ref), braces.fields[position] if braces.fields else ""
            if struct == "PyTypeObject" and not (at or name):
                # The head is a macro that brings its own comma, so `.tp_name` reads as its member.
                if type(node) is nodes.Operator and node.symbol == "=":
                    name, ref = getattr(self.node(node.operands[0]), "name", ""), node.operands[-1]
                elif ref != nodes.STRING and not isinstance(node, nodes.Text | nodes.Named):
                    continue
            at = (names.index(name) if name in names else len(names)) if name else at
            if name or at < len(names):
                yield name or names[at], ref
            at += 1

    def _field(self, scope: str, name: str, value: Ref) -> None:
        if name.startswith(_TABLES):
            self.add_part(scope, self._scope(value))
        elif name == "tp_base":
            self.add_base(scope, self._scope(value))
        elif name in ("tp_name", "name"):
            *modules, own = self.text(value).split(".")
            self.put(_by_own_name(scope), own, Bound("class", scope))
            for module in modules[-1:]:
                self.add_part(extensions.claimed_scope(module), _by_own_name(scope))
        elif name == "mod_exec":
            for function, _ in callables(self.body, value):
                self.add_part(scope, parameter_slot(function, 0))
        for method in _SPECIAL_METHODS.get(name, "").split():
            self.bind(scope, f"__{method}__", value)
