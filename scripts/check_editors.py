#!/usr/bin/env python3
"""Drive the language server from a real Neovim, set up as docs/editors.md says.

It needs `nvim` 0.12 or later on PATH, and uses the `indexer` beside this Python.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

MANUAL = Path(__file__).parents[1] / "docs" / "editors.md"
SOURCE = """\
class Job:
    def start(self): ...
class Backup(Job):
    def start(self): ...
def launch(job: Job):
    return "🚀", job.start()
def spare(): ...
launch(Backup()), launch(Job())
"""
CALLER = "from jobs import Job, launch\n\n\ndef again():\n    launch(Job())\n"
# Each step calls what a user's key would, and reads the quickfix list that the user would see.
STEPS = """
local seen = {}
local function wait(condition) assert(vim.wait(60000, condition), "timed out") end
local function ask(name, line, col, request, file)
  vim.cmd("cclose | buffer " .. (file or "jobs.py"))
  vim.api.nvim_win_set_cursor(0, { line, col })
  vim.fn.setqflist({}, "f")
  request()
  wait(function() return #vim.fn.getqflist() > 0 end)
  seen[name] = vim.tbl_map(function(one)
    local place = ("%s:%d:%d"):format(vim.fn.bufname(one.bufnr), one.lnum, one.col)
    return place:gsub("^jobs.py:", "") .. " " .. one.text
  end, vim.fn.getqflist())
end
local function lenses()
  local titles = vim.tbl_map(
    function(one) return one.lens.command.title end, vim.lsp.codelens.get({ bufnr = 0 }))
  table.sort(titles)
  return titles
end
vim.cmd("edit jobs.py")
wait(function() return #vim.diagnostic.get(0) > 0 end)
seen.hints = vim.tbl_map(function(one) return one.message end, vim.diagnostic.get(0))
ask("incoming", 4, 9, vim.lsp.buf.incoming_calls)
ask("outgoing", 5, 5, vim.lsp.buf.outgoing_calls)
ask("subtypes", 1, 7, function() vim.lsp.buf.typehierarchy("subtypes") end)
ask("implementations", 6, 24, vim.lsp.buf.implementation)
vim.cmd("cclose | buffer jobs.py")
wait(function() return #lenses() > 0 end)
seen.lenses = lenses()
vim.api.nvim_buf_set_lines(0, 0, 0, true, { "# Not saved.", "" })
ask("incoming, unsaved", 7, 5, vim.lsp.buf.incoming_calls)
vim.cmd("cclose | buffer jobs.py")
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "spare()" })
vim.wait(1000) -- Neovim asks for lenses after an edit. Here it must do so before the save.
vim.cmd("silent write")
vim.wait(10000, function() return #lenses() > 0 and not vim.deep_equal(lenses(), seen.lenses) end)
seen["lenses, saved"] = lenses()
vim.cmd("edit again.py")
wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
ask("outgoing, to another file", 4, 5, vim.lsp.buf.outgoing_calls, "again.py")
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
"""
EXPECTED = {
    "hints": ["spare is unused: nothing calls it or refers to it."],
    "incoming": ["6:24 launch (probable)"],
    "outgoing": ["6:24 Job.start (probable)", "6:24 Backup.start (probable)"],
    "subtypes": ["3:1 Backup jobs.py"],  # Here Neovim goes to the definition, not its name.
    "implementations": ["2:9     def start(self): ...", "4:9     def start(self): ..."],
    "lenses": ["1 caller (probable)", "1 caller (probable)", "2 callers", "no known caller"],
    "incoming, unsaved": ["again.py:5:5 again", "10:1 jobs.py", "10:19 jobs.py"],
    "lenses, saved": ["1 caller", "1 caller (probable)", "1 caller (probable)", "2 callers"],
    "outgoing, to another file": ["again.py:5:5 launch", "again.py:5:12 Job"],
}


def main() -> int:
    settings = "".join(re.findall(r"```lua\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        files = {"jobs.py": SOURCE, "pyproject.toml": "", "init.lua": settings, "steps.lua": STEPS}
        files["again.py"] = CALLER
        for name, text in files.items():
            (root / name).write_text(text, encoding="utf-8")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "XDG_STATE_HOME": scratch}
        command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", "init.lua", "-l", "steps.lua"]
        subprocess.run(command, cwd=root, env=environment, check=True)
        seen = json.loads((root / "seen.json").read_bytes())
    print()
    for name, expected in EXPECTED.items():
        verdict = "ok" if seen[name] == expected else f"expected {expected}"
        print(f"{name}: {seen[name]}  {verdict}")
    return int(seen != EXPECTED)


if __name__ == "__main__":
    sys.exit(main())
