"""A real Neovim with the plugin, driven by keystrokes."""

import contextlib
import os
import shutil
import time
from pathlib import Path

import pynvim

PLUGIN = Path(__file__).resolve().parents[1]
CURSOR = "‸"
PATIENCE_S = int(os.environ.get("PATIENCE_S", 60))

START = """
vim.opt.runtimepath:append(...)
vim.cmd("filetype plugin indent on")
vim.o.columns, vim.o.swapfile = 120, false
_G.notices = {}
vim.notify = function(message) table.insert(notices, message) end
"""

GHOST = """
local namespace = vim.api.nvim_create_namespace("midfill.ghost")
local first, below = "", ""
local function suggested(chunks)
  local text = ""
  for _, chunk in ipairs(chunks or {}) do
    text = text .. ((chunk[2] == "MidfillSuggestion" or chunk[2] == "MidfillMask") and chunk[1] or "")
  end
  return text
end
for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, namespace, 0, -1, { details = true })) do
  first = first .. suggested(mark[4].virt_text)
  for _, chunks in ipairs(mark[4].virt_lines or {}) do
    below = below .. "\\n" .. suggested(chunks)
  end
end
return first .. below
"""

SCREEN = """
vim.cmd.redraw()
local rows = {}
for row = 1, vim.api.nvim_win_get_height(0) do
  local cells = {}
  for col = 1, vim.o.columns do
    cells[col] = vim.fn.screenstring(row, col)
  end
  rows[row] = table.concat(cells):gsub("%s+$", "")
end
return rows
"""


def until(probe, patience=PATIENCE_S):
    """Waits for `probe()` to be true, and returns its value."""
    deadline = time.monotonic() + patience
    while not (value := probe()):
        assert time.monotonic() < deadline, f"still {value!r} after {patience} s"
        time.sleep(0.02)
    return value


def nvim_command():
    nvim = shutil.which(os.environ.get("MIDFILL_NVIM", "nvim"))
    assert nvim, "Neovim is missing: run editors/nvim/ci.sh, which installs it"
    return nvim


class Editor:
    def __init__(self, folder, plugin=PLUGIN):
        self.folder = folder
        self.path = None
        state = f"let $XDG_STATE_HOME = '{folder / 'state'}'"
        argv = [nvim_command(), "--embed", "--headless", "--clean", "--cmd", state]
        self.nvim = pynvim.attach("child", argv=argv)
        self.nvim.api.set_current_dir(str(folder))
        self.lua(START, str(plugin))

    def close(self):
        """Quits, and fails if Neovim has shown an error."""
        self.keys("<C-\\><C-n>")
        error = self.nvim.vvars["errmsg"]
        with contextlib.suppress(EOFError):
            self.nvim.quit()
        self.nvim.close()
        assert not error, error

    def lua(self, code, *arguments):
        return self.nvim.exec_lua(code, *arguments)

    def setup(self, **options):
        self.lua("require('midfill').setup(...)", options)

    def keys(self, keys):
        """Types, and returns once Neovim has taken the keys in."""
        self.nvim.input(keys)
        self.nvim.eval("0")

    def open(self, text, name="example.py"):
        """Opens a new file, in Insert mode at the cursor's mark if it has one."""
        self.path = self.folder / name
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(text.replace(CURSOR, "").encode())
        self.keys(f"<C-\\><C-n>:edit! {name}<CR>")
        if CURSOR in text:
            *above, before = text.partition(CURSOR)[0].split("\n")
            self.nvim.current.window.cursor = (len(above) + 1, len(before.encode()))
            self.keys("A" if before == self.nvim.current.line else "i")

    def saved(self):
        self.keys("<C-\\><C-n>:write<CR>")
        return self.path.read_bytes().decode()

    def ghost(self):
        return self.lua(GHOST)

    def screen(self):
        return [row for row in self.lua(SCREEN) if row != "~"]

    def shows(self, text):
        return text in "\n".join(self.screen())

    def status(self):
        return self.lua("return require('midfill').status()")

    def state(self):
        return self.status()["state"]

    def notices(self):
        return self.lua("return notices")

    def close_brackets(self):
        """What auto-pair plugins do."""
        self.nvim.command("inoremap <buffer> ( ()<C-G>U<Left>")
        over = "getline('.')[col('.') - 1] == ')' ? '<C-G>U<Right>' : ')'"
        self.nvim.command(f"inoremap <buffer> <expr> ) {over}")
