"""Run the `main.py` of the current folder, and write down which of its definitions ran, and where.

It runs in the environment of the real libraries, so it imports nothing of this project.
"""

import gc
import inspect
import json
import os
import sys
import threading
from functools import cache
from pathlib import Path

ROOT = os.getcwd() + os.sep
entries = set()


def trace(frame, event, _):
    if event != "call":
        return
    code = frame.f_code
    if code.co_filename.startswith(ROOT) and code.co_flags & inspect.CO_OPTIMIZED:  # A function.
        is_direct = bool(frame.f_back) and frame.f_back.f_code.co_filename.startswith(ROOT)
        enter(name_of(code.co_filename, code.co_qualname), frame, is_direct)
    if code.co_name == "__init__" and code.co_argcount:
        made = type(frame.f_locals.get(code.co_varnames[0]))
        for cls in filter(None, map(class_name, made.__mro__)):
            enter(cls, frame, False)


def enter(target, frame, is_direct):
    sites = (site_of(one) for one in callers(frame) if one.f_code.co_filename.startswith(ROOT))
    entries.add((target, is_direct, tuple(sites)))


def callers(frame):
    """Innermost first. A worker thread or a greenlet runs on behalf of what waits for it."""
    tops = [frame.f_back]
    if (greenlet := sys.modules.get("greenlet")) and hasattr(greenlet, "getcurrent"):
        tops.append(getattr(greenlet.getcurrent().parent, "gr_frame", None))
    if threading.current_thread() is not threading.main_thread():
        tops.append(sys._current_frames()[threading.main_thread().ident])
    for one in tops:
        while one:
            yield one
            one = one.f_back


def site_of(frame):
    """The path, line and column at which the running expression ends."""
    _, line, _, column = positions(frame.f_code)[frame.f_lasti // 2]
    return frame.f_code.co_filename.removeprefix(ROOT), line, column


@cache
def positions(code):
    return list(code.co_positions())


def name_of(file, qualified_name):
    return f"{file.removeprefix(ROOT)}:{qualified_name.replace('<locals>.', '')}"


def class_name(cls):
    module = sys.modules.get(str(vars(cls).get("__module__")))
    file = getattr(module, "__dict__", {}).get("__file__") or ""
    return name_of(file, cls.__qualname__) if file.startswith(ROOT) else None


def silent_classes():
    """Those whose objects are made without any Python code running."""
    classes = (one for one in gc.get_objects() if issubclass(type(one), type) and class_name(one))
    return [class_name(one) for one in classes if not inspect.isfunction(one.__init__)]


if __name__ == "__main__":
    output = Path(sys.argv.pop())
    sys.path[0] = ROOT.rstrip(os.sep)
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__file__ = sys.argv[0] = f"{ROOT}main.py"
    program = compile(Path(main.__file__).read_bytes(), main.__file__, "exec")
    threading.setprofile(trace)
    sys.setprofile(trace)
    try:
        exec(program, vars(main))
    finally:
        sys.setprofile(None)
    output.write_text(json.dumps({"entries": list(entries), "silent": silent_classes()}))
