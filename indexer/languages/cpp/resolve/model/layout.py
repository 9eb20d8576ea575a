"""Which file an `#include` means."""

import posixpath
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from indexer.languages.interface import Layout, Tree
from indexer.paths import parent

# In angle brackets, these mean the system's header, whatever the workspace has of that name.
_SYSTEM = frozenset({
    "assert", "complex", "ctype", "dirent", "dlfcn", "endian", "errno", "fcntl", "features", "fenv",
    "float", "getopt", "glob", "inttypes", "io", "limits", "link", "locale", "malloc", "math",
    "memory", "netdb", "poll", "pthread", "pwd", "regex", "sched", "search", "semaphore", "setjmp",
    "signal", "stdalign", "stdarg", "stdatomic", "stdbool", "stddef", "stdint", "stdio", "stdlib",
    "string", "strings", "syslog", "termios", "threads", "time", "unistd", "utime", "wchar",
    "wctype", "windows", "arpa", "asm", "linux", "mach", "net", "netinet", "sys",
})  # fmt: skip


def file_name_key(name: str) -> str:
    """Stands for the files that have this name, in any folder."""
    return f"|files named|{name}"


def nearest(paths: Iterable[str], origin: str) -> list[str]:
    """Those that share the most folders with `origin`."""
    folders = origin.split("/")[:-1]
    shared = {
        path: len(list(takewhile(bool, map(str.__eq__, path.split("/")[:-1], folders))))
        for path in paths
    }
    most = max(shared.values(), default=0)
    return [path for path, count in shared.items() if count == most]


class CppLayout(Layout):
    def __init__(self, tree: Tree) -> None:
        self.projects = tree.projects
        self.defines = dict(one.partition("=")[::2] for one in tree.defines)
        self._include_paths = tree.include_paths
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(tree.paths):
            self._by_name.setdefault(posixpath.basename(path), []).append(path)

    def module_name(self, path: str) -> str:
        return path

    def keeps_module_names(self, old: Any) -> bool:
        return True

    def changed_keys(self, old: Any) -> Iterable[str]:
        new, before = self._by_name, old._by_name
        return [file_name_key(n) for n in new.keys() | before.keys() if new.get(n) != before.get(n)]

    def included(self, origin: str, name: str, is_angled: bool) -> list[str]:
        """One file, unless several fit equally. It depends only on the key of the file's name."""
        known = self._by_name.get(posixpath.basename(name), ())
        for folder in self._include_paths if is_angled else (parent(origin), *self._include_paths):
            if (path := posixpath.normpath(posixpath.join(folder, name))) in known:
                return [path]
        if is_angled and name.partition("/")[0].removesuffix(".h") in _SYSTEM:
            return []
        ending = "/" + posixpath.normpath(f"/{name}").lstrip("/")
        return nearest((p for p in known if f"/{p}".endswith(ending) and p != origin), origin)
