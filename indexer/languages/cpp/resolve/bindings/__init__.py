"""Find the names under which Python can call native functions, for `languages/border.py`."""

from __future__ import annotations

import re

from indexer.languages.cpp.facts.nodes import encode_nodes

from ..bodies.body import Body
from ..preprocessor.units import Item
from .c_api import CApi
from .pybind import Pybind

# Nearly all code binds nothing, and a search of its encoded nodes tells that at once.
_PYBIND_WORDS = re.compile(re.escape(encode_nodes("def")) + rb"|def_|class_|module")
_C_API_WORDS = re.compile(rb"Py(?:Module|Type|[A-Za-z]+(?:Def|Methods))|tp_")


def contribute(body: Body, item: Item) -> None:
    """Call it when the body has run."""
    entry = item.entry
    if not body.is_c and (_PYBIND_WORDS.search(entry.code) or "_MODULE" in entry.signature):
        Pybind(body, item).read()
    if _C_API_WORDS.search(entry.code):
        CApi(body, item).read()
