--- Has the server write a selection again, and previews its edit until the user accepts or dismisses it.
local Loan = require("midfill.loan")
local Slot = require("midfill.request")
local config = require("midfill.config")
local diff = require("midfill.diff")
local ghost = require("midfill.ghost")
local insertion = require("midfill.insertion")
local next_edit = require("midfill.next_edit")
local status = require("midfill.status")

local M = {}

local namespace = vim.api.nvim_create_namespace("midfill.refill")
local slot = Slot.new("refill")
local loan = Loan.new("n")

---@class midfill.Refill
---@field buf integer
---@field tick integer
---@field selection integer[] The arguments of `refill`.
---@field edit? lsp.TextEdit
---@field encoding? string
---@field alternatives? string[]
---@field index? integer Of the alternative in `edit`.
local job ---@type midfill.Refill?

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
    or not ready.edit
    or ready.buf ~= vim.api.nvim_get_current_buf()
    or not config.is_editable(0)
  then
    return false
  end
  insertion.when_allowed(function()
    M.dismiss()
    insertion.apply(ready.buf, { ready.edit }, ready.encoding)
  end)
  return true
end

local function on_key(by)
  return function()
    return M.cycle(by)
  end
end

--- Shows the chosen fill as a diff.
local function show()
  local keys = config.options.keys
  vim.api.nvim_buf_clear_namespace(job.buf, namespace, 0, -1)
  job.edit.newText = job.alternatives[job.index]
  local count = #job.alternatives > 1 and ("(%d/%d) "):format(job.index, #job.alternatives) or ""
  local note = count .. "Enter applies this, Esc discards it"
  local reach = diff.draw_lines(job.buf, namespace, { job.edit }, job.encoding, note) or 0
  if reach - vim.fn.line(".") > ghost.room_below() then
    vim.cmd.normal({ "zz", bang = true })
  end
  loan:give_back()
  loan:take({
    { "<CR>", M.accept },
    { keys.accept, M.accept },
    { "<Esc>", M.dismiss },
    { keys.next, on_key(1) },
    { keys.previous, on_key(-1) },
  })
end

local function ask()
  local buf, start_row, start_col, end_row, end_col = job.buf, unpack(job.selection)
  local function mark(note)
    vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    vim.api.nvim_buf_set_extmark(buf, namespace, start_row, start_col, {
      end_row = end_row,
      end_col = end_col,
      hl_group = "MidfillSuggestion",
      virt_text = { { note, "MidfillNote" } },
    })
  end
  mark("refilling…")
  loan:take({ { "<Esc>", M.dismiss } })
  slot:send(buf, "workspace/executeCommand", function(client)
    local range = {
      start = Slot.position(client, line_at(buf, start_row), start_row, start_col),
      ["end"] = Slot.position(client, line_at(buf, end_row), end_row, end_col),
    }
    local document = { uri = vim.uri_from_bufnr(buf), version = vim.lsp.util.buf_versions[buf] }
    local argument = { textDocument = document, range = range }
    return { command = "midfill.refill", arguments = { argument } }
  end, function(problem, result, client)
    local change = result and result.documentChanges[1]
    if is_stale() then
      problem = "the text changed, so it was not refilled"
    elseif change then
      job.edit, job.encoding = change.edits[1], client.offset_encoding
      job.alternatives, job.index = result.alternatives or { job.edit.newText }, 1
      return show()
    end
    M.dismiss()
    status.notify(problem or "no fill for this selection")
  end)
  slot:count_seconds(function(seconds)
    return is_stale() or mark(status.progress("refilling", seconds, "<Esc>"))
  end)
end

--- Moves through the alternatives.
---@return boolean taken
function M.cycle(by)
  M.dismiss_if_stale()
  if not job or not job.edit then
    return false
  end
  job.index = (job.index - 1 + by) % #job.alternatives + 1
  show()
  return true
end

--- Rows count from 0, columns are bytes, and the end is exclusive.
local function refill(start_row, start_col, end_row, end_col)
  M.dismiss()
  local buf = vim.api.nvim_get_current_buf()
  if not config.is_editable(buf) then
    return status.notify("this buffer cannot be refilled")
  end
  next_edit.clear()
  job = {
    buf = buf,
    tick = vim.api.nvim_buf_get_changedtick(buf),
    selection = { start_row, start_col, end_row, end_col },
  }
  ask()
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
