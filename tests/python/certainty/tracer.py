"""Run a program, and record which of its definitions each site really reaches.

A site is (path, end line, end column). A definition is (path, first line, name).
"""

import ast
import builtins
import sys
from collections import defaultdict
from contextlib import suppress
from importlib import import_module
from importlib.util import spec_from_loader
from inspect import isgenerator
from itertools import islice
from random import Random

# What `input()` answers in each run, before it answers "" for ever.
OUTCOMES = ["", "1" * 200, *("".join(Random(n).choices("01", k=200)) for n in range(8))]
NEED_THEIR_FRAME = {"super", "globals"}


class Instrumenter(ast.NodeTransformer):
    """Turn `f(x)` into `__traced__(site, f, x)`, and make each class say where it is defined.

    A profiler alone would miss the calls that start no frame, as of a class without `__init__`.
    """

    def __init__(self, path):
        self.path = path

    def visit_Call(self, node):
        self.generic_visit(node)
        if getattr(node.func, "id", "") not in NEED_THEIR_FRAME:
            node.args[:0] = (
                ast.Constant((self.path, node.end_lineno, node.end_col_offset)),
                node.func,
            )
            node.func = ast.Name("__traced__", ast.Load())
        return node

    def visit_ClassDef(self, node):
        self.generic_visit(node)
        place = self.path, [*node.decorator_list, node][0].lineno, node.name
        node.body.append(ast.Assign([ast.Name("__place__", ast.Store())], ast.Constant(place)))
        return node


def definition(code):
    return code.co_filename, code.co_firstlineno, code.co_name


class Trace:
    """The runs of one program. It also serves as the importer of the program's modules."""

    def __init__(self, files):
        self.written = defaultdict(set)  # site: for each call, the definitions that it reached
        self.implicit = defaultdict(set)  # likewise, where a property or operator started one
        self.finished = 0  # runs that no exception stopped
        self._codes, self._operations, self._open_calls = {}, set(), []
        for path, source in files.items():
            tree = ast.parse(source)
            self._operations |= {
                (path, node.lineno, node.end_lineno, node.col_offset, node.end_col_offset)
                for node in ast.walk(tree)
                if isinstance(node, ast.Attribute | ast.Subscript | ast.BinOp)
            }
            tree = ast.fix_missing_locations(Instrumenter(path).visit(tree))
            self._codes[path] = compile(tree, path, "exec")
        for outcomes in OUTCOMES:
            self._run(outcomes)

    def _run(self, outcomes):
        answers = iter(outcomes)
        self._builtins = vars(builtins) | {"__traced__": self._call}
        self._builtins["input"] = lambda: next(answers, "").strip("0")
        names = [path.removesuffix(".py") for path in self._codes]
        profiler = sys.getprofile()
        sys.meta_path.insert(0, self)
        sys.setprofile(self._on_event)
        try:
            with suppress(Exception):  # what ran before it counts all the same
                import_module(names[-1])
                self.finished += 1
        finally:
            sys.setprofile(profiler)
            sys.meta_path.remove(self)
            for name in names:
                sys.modules.pop(name, None)

    def find_spec(self, name, *_):
        return spec_from_loader(name, self) if f"{name}.py" in self._codes else None

    def create_module(self, _spec):
        return None

    def exec_module(self, module):
        module.__builtins__ = self._builtins
        exec(self._codes[f"{module.__name__}.py"], vars(module))

    def _call(self, site, callee, /, *arguments, **keywords):
        reached = set()
        self._open_calls.append(reached)
        try:
            value = callee(*arguments, **keywords)
            if isgenerator(value) and not reached:
                reached.add(definition(value.gi_code))
            if isinstance(callee, type):
                reached |= self._constructors(callee)
        except Exception:
            if reached:  # else the callee may never have started, as with wrong arguments
                self.written[site].add(frozenset(reached))
            raise
        finally:
            self._open_calls.pop()
            # What a wrapper starts counts for its own caller, even if that then raises.
            if sys._getframe(1).f_code.co_name == "wrapper" and self._open_calls:
                self._open_calls[-1] |= reached
        self.written[site].add(frozenset(reached))
        return value

    def _constructors(self, cls):
        methods = [m.__code__ for m in (cls.__init__, cls.__new__) if hasattr(m, "__code__")]
        found = {definition(code) for code in methods if code.co_filename in self._codes}
        return found | ({vars(cls).get("__place__")} - {None})

    def _on_event(self, frame, event, _argument):
        if event != "call" or frame.f_code.co_filename not in self._codes:
            return
        caller = frame.f_back.f_code
        if caller is Trace._call.__code__:
            self._open_calls[-1].add(definition(frame.f_code))
        elif (path := caller.co_filename) in self._codes:
            span = next(islice(caller.co_positions(), frame.f_back.f_lasti // 2, None))
            if (path, *span) in self._operations:
                self.implicit[path, span[1], span[3]].add(frozenset({definition(frame.f_code)}))
