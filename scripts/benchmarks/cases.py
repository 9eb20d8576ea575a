"""Generated workspaces of the shapes on which an indexer's cost can outgrow its input."""

from collections.abc import Callable

Sources = dict[str, str]


def long_module(lines: int) -> Sources:
    functions = (
        f"def f{n}(value):\n    box = Box()\n    box.put(value)\n    return f{n // 2}(box)\n\n"
        for n in range(lines // 5)
    )
    return {"long.py": "class Box:\n    def put(self, item): ...\n" + "".join(functions)}


def wide_hierarchy(subclasses: int) -> Sources:
    base = (
        "class Base:\n    def run(self): ...\n    def start(self):\n        self.run()\n"
        "def drive(job: Base):\n    job.run()\n"
    )
    return {"base.py": base} | {
        f"jobs/job{n}.py": (
            f"from base import Base, drive\nclass Job{n}(Base):\n"
            f"    def run(self):\n        super().run()\ndrive(Job{n}())\nJob{n}().start()\n"
        )
        for n in range(subclasses)
    }


def dispatch_table(entries: int) -> Sources:
    handlers = "".join(f"def on{n}(event):\n    return event.name()\n" for n in range(entries))
    table = "".join(f"    'e{n}': on{n},\n" for n in range(entries))
    dispatch = "def dispatch(key, event):\n    return TABLE[key](event)\n"
    return {"table.py": f"{handlers}TABLE = {{\n{table}}}\n{dispatch}"}


def import_chain(depth: int) -> Sources:
    return {"m0.py": "def origin(): ...\n"} | {
        f"m{n}.py": f"from m{n - 1} import origin\norigin()\n" for n in range(1, depth)
    }


def star_import_chain(depth: int) -> Sources:
    return {"m0.py": "def f0(): ...\n"} | {
        f"m{n}.py": f"from m{n - 1} import *\ndef f{n}():\n    print(f0(), f{n - 1}())\n"
        for n in range(1, depth)
    }


def inheritance_chain(depth: int) -> Sources:
    return {"c0.py": "class C0:\n    def origin(self): ...\n"} | {
        f"c{n}.py": (
            f"from c{n - 1} import C{n - 1}\nclass C{n}(C{n - 1}):\n"
            f"    def step{n}(self):\n        self.origin()\nC{n}().step{n}()\n"
        )
        for n in range(1, depth)
    }


# By the name that selects it, each case's title, generator and full size.
CASES: dict[str, tuple[str, Callable[[int], Sources], int]] = {
    "module": ("50,000-line module", long_module, 50_000),
    "subclasses": ("2,000 subclasses of one base", wide_hierarchy, 2_000),
    "table": ("5,000-entry dispatch table", dispatch_table, 5_000),
    "imports": ("1,000-deep import chain", import_chain, 1_000),
    "stars": ("1,000-deep `import *` chain", star_import_chain, 1_000),
    "inheritance": ("1,000-deep inheritance chain", inheritance_chain, 1_000),
}
