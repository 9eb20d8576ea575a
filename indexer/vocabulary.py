"""The words that the index's columns hold. Users' SQL depends on each of them."""

from typing import Literal

Confidence = Literal["certain", "probable", "possible"]
ReasonName = Literal[
    "direct",
    "interface_implementation",
    "collection_member",
    "argument_flow",
    "function_reference",
    "heuristic_match",
    "framework",
    "bare_name",
]
Evidence = Literal[
    "scope",
    "import",
    "self",
    "super",
    "annotation",
    "assignment",
    "attribute",
    "return",
    "argument",
    "fixture",
    "name",
]
Syntax = Literal[
    "call",
    "decorator",
    "property",
    "operator",
    "with",
    "iteration",
    "raise",
    "delete",
    "reference",
    "indirect",  # A call of a framework, which goes on to run this: a test's request, a template.
]
CallKind = Literal[
    "simple_function",
    "namespaced_function",
    "member_method",
    "static_method",
    "call_operator",
    "constructor",
    "destructor",
    "template_function",
    "function_pointer",
    "macro",
    "unknown",
]
ChunkKind = Literal["module", "class", "function", "method", "lambda", "namespace", "macro"]
FileStatus = Literal["indexed", "partial", "skipped", "legacy"]

# Why a call has no certain or probable candidate, although it is not known to run outside code.
Cause = Literal[
    "unknown_receiver",  # x.f(), and nothing says what x is.
    "unknown_callee",  # f(), and nothing says what f holds.
    "missing_attribute",  # x is known, and has no f.
    "missing_name",  # f is not defined, or its workspace module lacks it.
    "unknown_route",  # A test's request, and nothing says which route its URL leads to.
    "unknown_redirect",  # A test's request that follows redirects, to routes that are not listed.
    "bare_name",  # An old index recorded only the name.
]

# Where a variable is first assigned: in a module, in a class's body or to `cls.x`, or to `self.x`.
VariableKind = Literal["module", "class", "instance"]
Access = Literal["read", "write", "delete", "call", "import"]

# Where a reference stands, if that does not hand the definition on: `x: Cart`, or `Cart.empty()`.
Position = Literal["annotation", "receiver"]

TriggerKind = Literal["route", "command", "task", "signal", "hook", "migration", "plugin"]

# Why a third party's base class can call a method.
HookGrounds = Literal[
    "overrides",  # It has a member of that name.
    "named",  # Its code names the method, or builds such names.
    "unread",  # It is not installed, or its source does not tell.
]

# What a definition is besides its kind. `chunks.traits` holds these, separated by spaces.
Trait = Literal[
    "abstract",
    "async",
    "classmethod",
    "constructor",  # Only where the name does not say so.
    "declaration",  # A function whose definition is not in the workspace.
    "destructor",
    "expanded",  # A macro defines it. Its lines are those of the macro's use.
    "generated_init",  # A dataclass, attrs class or NamedTuple.
    "generator",
    "internal",  # Other files cannot link to it: it is `static`, or in an anonymous namespace.
    "main",  # A module with an `if __name__ == "__main__"` block.
    "overload",
    "property",
    "staticmethod",
    "template",
    "test",  # A block such as `TEST(A, B) { ... }`.
    "virtual",
]

Runner = Literal["pytest", "django", "unittest"]

# When an import runs: as its own module is imported, when its function is called, or never.
ImportTime = Literal["on_import", "later", "typing"]

# Only a library has a public API, which code outside the workspace may use.
ProjectKind = Literal["application", "library"]
