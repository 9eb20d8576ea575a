"""The projects in `projects/`, one for each mechanism of resolution, and the edits they allow.

A line `--- path` opens a file. `<<a|b>>` is a place to edit: it starts as `a`, and may become `b`.
A file that holds only `absent` does not exist. Each edit changes the calls of some other file.
"""

import re
from pathlib import Path

_PLACE = re.compile(r"<<(.*?)>>", re.DOTALL)


class Template:
    def __init__(self, text):
        parts = _PLACE.split(text)
        self._fixed = parts[::2]
        self.places = [place.split("|") for place in parts[1::2]]

    def edits(self):
        """Each choice that differs from the first in one place."""
        return [
            {place: option}
            for place, options in enumerate(self.places)
            for option in range(1, len(options))
        ]

    def render(self, choice=None):
        """The file's text, or None. A choice maps places to options."""
        chosen = (options[(choice or {}).get(at, 0)] for at, options in enumerate(self.places))
        text = "".join(map("".join, zip(self._fixed, (*chosen, ""), strict=True)))
        return None if text.strip() == "absent" else text


def _load(path):
    _, *parts = re.split(r"^--- (.+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[::2], map(Template, parts[1::2]), strict=True))


def _projects(pattern):
    return {path.stem: _load(path) for path in sorted(Path(__file__).parent.glob(pattern))}


PROJECTS, CPP_PROJECTS = _projects("projects/*.txt"), _projects("projects/cpp/*.txt")


def put(workspace, path, text):
    if text is not None:
        workspace.write(path, text)
    elif (workspace.root / path).exists():
        workspace.remove(path)


def lay_out(workspace, names):
    """Write the first version of some projects into one workspace, and return their templates."""
    known = PROJECTS | CPP_PROJECTS
    templates = {path: template for name in names for path, template in known[name].items()}
    for path, template in templates.items():
        put(workspace, path, template.render())
    return templates
