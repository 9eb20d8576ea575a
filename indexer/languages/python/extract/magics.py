"""Turn a cell of IPython into Python. The code that remains keeps its lines and columns."""

import re

from indexer.languages.python.extract.tokens import tokens

# Nothing defines this name, so nothing is assumed of what a magic returns.
_RESULT = "__out__"
_MAGIC = re.compile(
    r"""(?P<indent>\s*)
    (?:(?P<target>[\w(\[*][\w.,()\[\]*'" ]*=\s*)(?=[!%]))?
    (?P<command>[!%?].* | [\w.*\[\]]+\?\??\s*$
        # IPython lets the percent sign be left out.
        | (?:pip|conda|mamba|cd|ls|cat|mkdir|run|matplotlib|load_ext)
          [ ]+(?!(?:if|in|is|not|and|or)\b)(?:[\w~$]|\.\.).*)""",
    re.VERBOSE,
)
# The magics that run Python, with their options.
_RUNS_PYTHON = re.compile(
    r"""%%?(?:time(?:\s+--\S+)*
    | timeit(?:\s+-[tcqo]*[nrpv]\s*\w+ | \s+-[tcqo]+\b)*
    | prun(?:\s+-[rq]*[lsTD]\s*\S+ | \s+-[rq]+\b)*
    | capture\b.*)(?:\s+|$)""",
    re.VERBOSE,
)
_PROMPT = re.compile(r"(?:[ ]*\f)?(?P<sign>>>>|\.\.\.)(?: |$)")  # After a blanked margin, if any.


def as_python(cell: list[str]) -> list[str]:
    lines = _without_prompts(_without_margin(cell))
    row = 0
    while row < len(lines):
        magic = _MAGIC.match(lines[row])
        if magic is None:
            row = _end_of_statement(lines, row)
            continue
        indent, target, command = magic["indent"], magic["target"], magic["command"]
        runner = _RUNS_PYTHON.match(command)
        if runner and (code := command[runner.end() :]):
            lines[row] = _in_place_of(runner[0], indent, target) + code
            continue  # The code may be a magic too.
        if command.startswith("%%") and not runner:
            return lines[:row] + [""] * (len(lines) - row)
        if target:
            lines[row] = f"{indent}{target}{_RESULT}  # {command}"
        else:
            is_in_block = indent.rpartition("\f")[2]
            lines[row] = f"{indent}pass  # {command}" if is_in_block else f"# {command}"
        row += 1
        while command.endswith("\\") and row < len(lines):
            command, lines[row] = lines[row], ""
            row += 1
    return lines


def _in_place_of(runner: str, indent: str, target: str | None) -> str:
    width = len(runner.encode())
    if not target:
        return _unindented(width) + indent
    # Only `%time` returns the value of its code.
    value = "" if runner.split()[0] == "%time" else f"{_RESULT};"
    return indent + target + value.ljust(width)


def _unindented(width: int) -> str:
    """Space that is no indentation, since Python counts that from the last form feed."""
    return "\f".rjust(width)


def _without_margin(lines: list[str]) -> list[str]:
    """IPython takes the first line's indentation off every line."""
    first = next((line for line in lines if line.lstrip()[:1] not in ("", "#")), "")
    margin = first.removesuffix(first.lstrip())
    blank = _unindented(len(margin)) if margin else ""
    return [blank + line[len(margin) :] if line.startswith(margin) else line for line in lines]


def _without_prompts(lines: list[str]) -> list[str]:
    """IPython takes all prompts off if the first line has `>>>`, or the second has any prompt."""
    start = next((row for row, line in enumerate(lines) if line.strip()), 0)
    prompts = [_PROMPT.match(line) for line in lines]
    first, second, *_ = *prompts[start : start + 2], None, None
    if not (second or (first and first["sign"] == ">>>")):
        return lines
    return [
        _unindented(prompt.end()) + line[prompt.end() :] if prompt else line
        for line, prompt in zip(lines, prompts, strict=True)
    ]


def _end_of_statement(lines: list[str], row: int) -> int:
    """The row after a statement. A line inside its brackets or strings is no magic."""
    count = 1
    while True:
        text = "\n".join(lines[row : row + count]) + "\n"
        for token in tokens(text):
            if token.text == "\n" and not token.depth:
                return row + text.count("\n", 0, token.start + 1)
        if row + count >= len(lines):
            return len(lines)
        count *= 4
