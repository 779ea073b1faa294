--- Typing a closer that came with a suggestion moves over it, so that it is not doubled.
local M = {}

--- A pattern for the closers that a text begins with.
M.CLOSERS = "^[%)%]}\"'`]*"

local OPENERS = { [")"] = "(", ["]"] = "[", ["}"] = "{" }

--- `tail` is the cursor's line from the closers on; `inside` is where the text between the pair begins.
---@type { buf: integer, row: integer, closers: string, tail: string, inside: integer }?
local expected

---@param inside integer The column of the cursor's line at which the closers begin.
---@param closers? string By default, all that stand there.
function M.expect(inside, closers)
  local tail = vim.api.nvim_get_current_line():sub(inside + 1)
  expected = {
    buf = vim.api.nvim_get_current_buf(),
    row = vim.fn.line("."),
    closers = closers or tail:match(M.CLOSERS),
    tail = tail,
    inside = inside,
  }
end

function M.forget()
  expected = nil
end

--- Whether `closer` would be escaped, or would close a bracket that was opened in `typed`.
local function belongs_to(typed, closer)
  local opener = OPENERS[closer]
  if not opener then
    return #typed:match("\\*$") % 2 == 1
  end
  return typed:gsub("%b" .. opener .. closer, ""):find(opener, 1, true) ~= nil
end

--- For InsertCharPre.
function M.on_key()
  local row, col = unpack(vim.api.nvim_win_get_cursor(0))
  if not expected or expected.buf ~= vim.api.nvim_get_current_buf() or expected.row ~= row then
    return
  end
  local line, key = vim.api.nvim_get_current_line(), vim.v.char
  -- An auto-pair plugin may have moved over some of them.
  local passed = #expected.tail - (#line - col)
  local is_next = passed >= 0 and expected.closers:sub(passed + 1, passed + 1) == key
  if is_next and vim.endswith(line, expected.tail:sub(passed + 1)) then
    if not belongs_to(line:sub(expected.inside + 1, col), key) then
      vim.v.char = ""
      vim.api.nvim_feedkeys(vim.keycode("<C-G>U<Right>"), "in", false)
    end
  end
end

return M
