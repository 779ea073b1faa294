--- Puts accepted text into the buffer, as one undo step.
local menu = require("midfill.menu")
local overtype = require("midfill.overtype")
local sketch = require("midfill.sketch")

local M = {}

local deferred ---@type function?

--- Runs `edit` now or, inside an expression mapping, before the next key. `vim.schedule` would let
--- keys that are already typed go first.
---@param edit function
function M.when_allowed(edit)
  -- Putting nothing fails only while the text is locked.
  if pcall(vim.api.nvim_put, {}, "c", false, false) then
    return edit()
  end
  deferred = edit
  vim.api.nvim_feedkeys(vim.keycode("<Cmd>lua require('midfill.insertion').resume()<CR>"), "in", false)
end

function M.resume()
  local edit = deferred
  deferred = nil
  if edit then
    edit()
  end
end

--- Setting 'undolevels' closes the undo step (:help undo-close-block).
local function close_undo_step()
  vim.go.undolevels = vim.go.undolevels
end

--- Applies a server's edits, in any buffer.
---@param buf integer
---@param edits lsp.TextEdit[]
---@param encoding string
function M.apply(buf, edits, encoding)
  vim.api.nvim_buf_call(buf, close_undo_step)
  vim.lsp.util.apply_text_edits(edits, buf, encoding)
  vim.api.nvim_buf_call(buf, close_undo_step)
end

--- Moves the cursor back over `closers`, which it has just passed.
local function step_inside(closers)
  local lines, row = vim.split(closers, "\n"), vim.fn.line(".")
  if #lines > 1 then
    row = row - #lines + 1
    return vim.api.nvim_win_set_cursor(0, { row, #vim.fn.getline(row) - #lines[1] })
  end
  -- In a sketch, those that follow came with a suggestion too.
  overtype.expect(vim.fn.col(".") - 1 - #closers, not sketch.is_active() and closers or nil)
  -- As keys, so that `.` repeats them.
  vim.api.nvim_feedkeys(vim.keycode("<C-G>U<Left>"):rep(#closers), "in", false)
end

--- Replaces bytes right of the cursor, which ends after the new text.
local function put(text, replaced)
  local row, col = unpack(vim.api.nvim_win_get_cursor(0))
  local lines = vim.split(text, "\n")
  vim.api.nvim_buf_set_text(0, row - 1, col, row - 1, col + replaced, lines)
  vim.api.nvim_win_set_cursor(0, { row + #lines - 1, (#lines == 1 and col or 0) + #lines[#lines] })
end

---@param rest midfill.Rest
---@param imports? midfill.Imports
function M.insert(rest, imports)
  menu.close()
  close_undo_step()
  local row, col = vim.fn.line(".") - 1, vim.fn.col(".") - 1
  -- A paste is not indented, wrapped or auto-closed, and `.` repeats it. It ends at the first covered
  -- character, which `.` would otherwise double.
  local pasted = rest.text:sub(1, (rest.covered[1] or 0) - 1)
  if pasted ~= "" then
    vim.api.nvim_paste(pasted, false, -1)
  end
  -- Covered characters stay, and with them a tab stop that ends before one.
  for i, index in ipairs(rest.covered) do
    vim.fn.cursor(0, vim.fn.col(".") + 1)
    put(rest.text:sub(index + 1, (rest.covered[i + 1] or 0) - 1), 0)
  end
  if (rest.surplus or 0) > 0 then
    put("", rest.surplus)
  end
  if imports then
    vim.lsp.util.apply_text_edits(imports.edits, vim.api.nvim_get_current_buf(), imports.encoding)
  end
  close_undo_step()
  if rest.stops[1] then
    sketch.begin(rest, row, col)
  elseif rest.closers ~= "" then
    step_inside(rest.closers)
  end
end

return M
