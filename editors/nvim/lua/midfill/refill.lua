--- Has the server write a selection again, and previews its edit until the user accepts or dismisses it.
local Loan = require("midfill.loan")
local Slot = require("midfill.request")
local config = require("midfill.config")
local ghost = require("midfill.ghost")
local insertion = require("midfill.insertion")
local status = require("midfill.status")

local M = {}

local namespace = vim.api.nvim_create_namespace("midfill.refill")
local slot = Slot.new("refill")
local loan = Loan.new("n")

---@type { buf: integer, tick: integer, edits: lsp.TextEdit[]?, encoding: string? }?
local job

--- An edit is for one version of the text.
local function is_stale()
  return not vim.api.nvim_buf_is_loaded(job.buf) or job.tick ~= vim.api.nvim_buf_get_changedtick(job.buf)
end

local function line_at(buf, row)
  return vim.api.nvim_buf_get_lines(buf, row, row + 1, true)[1]
end

---@return boolean dismissed
function M.dismiss()
  local ended = job
  job = nil
  slot:cancel()
  loan:give_back()
  if ended and vim.api.nvim_buf_is_valid(ended.buf) then
    vim.api.nvim_buf_clear_namespace(ended.buf, namespace, 0, -1)
  end
  return ended ~= nil
end

function M.dismiss_if_stale()
  if job and is_stale() then
    M.dismiss()
  end
end

---@return boolean accepted
function M.accept()
  M.dismiss_if_stale()
  local ready = job
  if
    not ready
    or not ready.edits
    or ready.buf ~= vim.api.nvim_get_current_buf()
    or not config.is_editable(0)
  then
    return false
  end
  insertion.when_allowed(function()
    M.dismiss()
    insertion.close_undo_step()
    vim.lsp.util.apply_text_edits(ready.edits, ready.buf, ready.encoding)
    insertion.close_undo_step()
  end)
  return true
end

local function edited(lines, edits, encoding)
  local scratch = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(scratch, 0, -1, true, lines)
  vim.lsp.util.apply_text_edits(vim.deepcopy(edits), scratch, encoding)
  local result = vim.api.nvim_buf_get_lines(scratch, 0, -1, true)
  vim.api.nvim_buf_delete(scratch, { force = true })
  return result
end

--- Shows the edit as a diff in place: old lines marked, new ones under them.
---@return boolean differs
local function preview()
  local old = vim.api.nvim_buf_get_lines(job.buf, 0, -1, true)
  local new = edited(old, job.edits, job.encoding)
  local hunks = vim.text.diff(table.concat(old, "\n") .. "\n", table.concat(new, "\n") .. "\n", {
    result_type = "indices",
  })
  vim.api.nvim_buf_clear_namespace(job.buf, namespace, 0, -1)
  local added_rows, last_line = 0, 0
  for i, hunk in ipairs(hunks) do
    local old_start, old_count, new_start, new_count = unpack(hunk)
    for row = old_start - 1, old_start + old_count - 2 do
      vim.api.nvim_buf_set_extmark(
        job.buf,
        namespace,
        row,
        0,
        { end_col = #old[row + 1], hl_group = "MidfillOld" }
      )
    end
    local added = ghost.virtual_lines(vim.list_slice(new, new_start, new_start + new_count - 1), "MidfillNew")
    if i == #hunks then
      table.insert(added, { { "Enter applies this, Esc discards it", "MidfillNote" } })
    end
    local under = old_start + math.max(old_count - 1, 0) - 1
    vim.api.nvim_buf_set_extmark(job.buf, namespace, math.max(under, 0), 0, {
      virt_lines = added,
      virt_lines_above = under < 0,
    })
    added_rows = added_rows + #added
    last_line = under + 1
  end
  if #hunks > 0 and last_line + added_rows - vim.fn.line(".") > ghost.room_below() then
    vim.cmd.normal({ "zz", bang = true })
  end
  return #hunks > 0
end

local function on_reply(problem, result, client)
  local change = result and result.documentChanges[1]
  if is_stale() then
    problem = "the text changed, so it was not refilled"
  elseif change then
    job.edits, job.encoding = change.edits, client.offset_encoding
    if preview() then
      loan:give_back()
      local keys = config.options.keys
      return loan:take({
        { "<CR>", M.accept },
        { keys.accept, M.accept },
        { "<Esc>", M.dismiss },
      })
    end
  end
  M.dismiss()
  status.notify(problem or (change and "the model would write the same" or "no fill for this selection"))
end

--- Rows count from 0, columns are bytes, and the end is exclusive.
local function refill(start_row, start_col, end_row, end_col)
  M.dismiss()
  local buf = vim.api.nvim_get_current_buf()
  if not config.is_editable(buf) then
    return status.notify("this buffer cannot be refilled")
  end
  local first, last = line_at(buf, start_row), line_at(buf, end_row)
  job = { buf = buf, tick = vim.api.nvim_buf_get_changedtick(buf) }
  vim.api.nvim_buf_set_extmark(buf, namespace, start_row, start_col, {
    end_row = end_row,
    end_col = end_col,
    hl_group = "MidfillSuggestion",
    virt_text = { { "refilling…", "MidfillNote" } },
  })
  loan:take({ { "<Esc>", M.dismiss } })
  slot:send(buf, "workspace/executeCommand", function(client)
    local range = {
      start = Slot.position(client, first, start_row, start_col),
      ["end"] = Slot.position(client, last, end_row, end_col),
    }
    local document = { uri = vim.uri_from_bufnr(buf), version = vim.lsp.util.buf_versions[buf] }
    return { command = "midfill.refill", arguments = { { textDocument = document, range = range } } }
  end, on_reply)
end

--- Refills whole lines, counted from 1. The first keeps its indent.
function M.lines(first, last)
  refill(first - 1, #line_at(0, first - 1):match("^%s*"), last - 1, #line_at(0, last - 1))
end

--- Refills the last Visual selection.
function M.selection()
  local mode, from, to = vim.fn.visualmode(), vim.fn.getpos("'<"), vim.fn.getpos("'>")
  if mode == "V" then
    return M.lines(from[2], to[2])
  elseif mode ~= "v" then
    return status.notify("select characters or lines to refill, not a block")
  end
  -- Unlike the marks, this takes in all of the last character, and heeds 'selection'.
  local region = vim.fn.getregionpos(from, to, { type = "v", eol = true })
  local start, stop = region[1][1], region[#region][2]
  local start_col = math.min(start[3] - 1, #line_at(0, start[2] - 1))
  refill(start[2] - 1, start_col, stop[2] - 1, math.min(stop[3], #line_at(0, stop[2] - 1)))
end

return M
