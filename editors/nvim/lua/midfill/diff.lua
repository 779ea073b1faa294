--- Draws edits in place, as a diff: what goes is marked, and what comes is shown under it.
local ghost = require("midfill.ghost")

local M = {}

--- Some colour schemes give DiffDelete no background, and its colour alone is easily missed.
local OLD = { "MidfillOld", "@markup.strikethrough" }

---@param buf integer
---@param edits lsp.TextEdit[]
---@param encoding string
---@return string[] old The buffer's lines.
---@return string[] new What the edits would make of them.
function M.sides(buf, edits, encoding)
  local old, scratch = vim.api.nvim_buf_get_lines(buf, 0, -1, true), vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(scratch, 0, -1, true, old)
  vim.lsp.util.apply_text_edits(vim.deepcopy(edits), scratch, encoding)
  local new = vim.api.nvim_buf_get_lines(scratch, 0, -1, true)
  vim.api.nvim_buf_delete(scratch, { force = true })
  return old, new
end

---@param old string[]
---@param new string[]
---@param options table As for `vim.text.diff`.
function M.between(old, new, options)
  return vim.text.diff(table.concat(old, "\n") .. "\n", table.concat(new, "\n") .. "\n", options)
end

--- Marks whole old lines, and shows the new ones under them.
---@param buf integer
---@param namespace integer
---@param edits lsp.TextEdit[]
---@param encoding string
---@param note? string A last line.
---@return integer? reach The line down to which it takes up the window. Nil if nothing would change.
function M.draw_lines(buf, namespace, edits, encoding, note)
  local old, new = M.sides(buf, edits, encoding)
  local hunks = M.between(old, new, { result_type = "indices" })
  local added_rows, last_line = 0, 0
  for i, hunk in ipairs(hunks) do
    local old_start, old_count, new_start, new_count = unpack(hunk)
    for row = old_start - 1, old_start + old_count - 2 do
      vim.api.nvim_buf_set_extmark(buf, namespace, row, 0, { end_col = #old[row + 1], hl_group = OLD })
    end
    local added = ghost.virtual_lines(vim.list_slice(new, new_start, new_start + new_count - 1), "MidfillNew")
    if note and i == #hunks then
      table.insert(added, { { note, "MidfillNote" } })
    end
    local under = old_start + math.max(old_count - 1, 0) - 1
    vim.api.nvim_buf_set_extmark(buf, namespace, math.max(under, 0), 0, {
      virt_lines = added,
      virt_lines_above = under < 0,
    })
    added_rows = added_rows + #added
    last_line = under + 1
  end
  return #hunks > 0 and last_line + added_rows or nil
end

--- Marks the bytes `from` to `to` of a row, and shows the row as `text` would leave it on a line under it.
function M.draw_row(buf, namespace, row, from, to, text)
  local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, true)[1]
  local parts = {
    { line:sub(1, from), "MidfillNew" },
    { text, "MidfillChanged" },
    { line:sub(to + 1), "MidfillNew" },
  }
  vim.api.nvim_buf_set_extmark(buf, namespace, row, from, {
    end_col = to,
    hl_group = OLD,
    virt_lines = ghost.wrapped(parts),
  })
end

return M
