--- Puts accepted text into the buffer, as one undo step.
local overtype = require("midfill.overtype")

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
  overtype.expect(closers)
  -- As keys, so that `.` repeats them.
  vim.api.nvim_feedkeys(vim.keycode("<C-G>U<Left>"):rep(#closers), "in", false)
end

---@param rest midfill.Rest
---@param imports? midfill.Imports
function M.insert(rest, imports)
  if vim.fn.pumvisible() == 1 then
    -- An open menu would put its own idea of the word back.
    vim.fn.complete(vim.fn.col("."), {})
  end
  close_undo_step()
  -- A paste is not indented, wrapped or auto-closed, and `.` repeats it. It ends at the first covered
  -- character, which `.` would otherwise double.
  local pasted = rest.text:sub(1, (rest.covered[1] or #rest.text + 1) - 1)
  if pasted ~= "" then
    vim.api.nvim_paste(pasted, false, -1)
  end
  if #rest.covered > 0 then
    local row, col = unpack(vim.api.nvim_win_get_cursor(0))
    local lines = vim.split(rest.text:sub(#pasted + 1), "\n")
    vim.api.nvim_buf_set_text(0, row - 1, col, row - 1, col + #rest.covered, lines)
    vim.api.nvim_win_set_cursor(0, { row + #lines - 1, (#lines == 1 and col or 0) + #lines[#lines] })
  end
  if imports then
    vim.lsp.util.apply_text_edits(imports.edits, vim.api.nvim_get_current_buf(), imports.encoding)
  end
  close_undo_step()
  if rest.closers ~= "" then
    step_inside(rest.closers)
  end
end

return M
