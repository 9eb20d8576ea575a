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
uses = set()  # Each template that ran, and each function that one ran, with the line that did it.
# The functions of Django that work on one tag: the local that has its template, and its token.
_DJANGO_TAGS = {
    "Node.render_annotated": lambda local: (local["self"].origin, local["self"].token),
    "Parser.parse": lambda local: (local["self"].origin, local["token"]),
}


def trace(frame, event, _):
    if event != "call":
        return
    code = frame.f_code
    if template := rendered_by(frame):
        target = name_of(template, "<module>")
        uses.update((*site[:2], target) for site in enter(target, frame, False)[:1])
    elif is_own(frame) and code.co_flags & inspect.CO_OPTIMIZED:  # A function.
        target = name_of(code.co_filename, code.co_qualname)
        sites = enter(target, frame, bool(frame.f_back) and is_own(frame.f_back))
        uses.update((path, line, target) for path, line, _ in sites[:1] if path[-3:] != ".py")
    if code.co_name == "__init__" and code.co_argcount:
        made = type(frame.f_locals.get(code.co_varnames[0]))
        for cls in filter(None, map(class_name, made.__mro__)):
            enter(cls, frame, False)


def is_own(frame):
    """Whether it runs the workspace's Python. Jinja's code bears the name of its template."""
    return frame.f_code.co_filename.startswith(ROOT) and frame.f_code.co_filename.endswith(".py")


def rendered_by(frame):
    """The file of the workspace's template that starts to render in this frame."""
    file = ""
    if frame.f_code.co_qualname == "Template._render" and is_django(frame):
        file = frame.f_locals["self"].origin.name
    elif frame.f_code.co_name == "root" and "__jinja_template__" in frame.f_globals:
        file = frame.f_code.co_filename
    return own_file(file)


def is_django(frame):
    return frame.f_globals.get("__name__") == "django.template.base"


def own_file(name):
    file = os.path.abspath(name)
    return file if file.startswith(ROOT) and os.path.isfile(file) else None


def enter(target, frame, is_direct):
    sites = tuple(filter(None, map(site_of, callers(frame))))
    entries.add((target, is_direct, sites))
    return sites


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
    """The path, line and column at which the running expression ends. A template has no columns."""
    if is_own(frame):
        _, line, _, column = positions(frame.f_code)[frame.f_lasti // 2]
        return frame.f_code.co_filename.removeprefix(ROOT), line, column
    if template := frame.f_globals.get("__jinja_template__"):
        name, line = frame.f_code.co_filename, template.get_corresponding_lineno(frame.f_lineno)
    elif is_django(frame) and frame.f_code.co_qualname in _DJANGO_TAGS:
        origin, token = _DJANGO_TAGS[frame.f_code.co_qualname](frame.f_locals)
        name, line = origin.name, token.lineno
    else:
        return None
    return (file.removeprefix(ROOT), line, None) if (file := own_file(name)) else None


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
    found = {"entries": list(entries), "uses": sorted(uses), "silent": silent_classes()}
    output.write_text(json.dumps(found))
