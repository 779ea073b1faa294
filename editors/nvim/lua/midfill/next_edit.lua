--- The edit that follows from the user's last ones: when to ask, what to show, jumping and applying.
local Loan = require("midfill.loan")
local Proposal = require("midfill.proposal")
local Slot = require("midfill.request")
local config = require("midfill.config")
local diff = require("midfill.diff")
local ghost = require("midfill.ghost")
local insertion = require("midfill.insertion")
local menu = require("midfill.menu")
local server = require("midfill.server")
local status = require("midfill.status")

local M = {}

--- Long enough that half a name, between two keys, is not offered at its other uses.
local REST_MS = 300
--- After so many lines that the cursor has rested on, the user is reading, and the model is left idle.
local MAX_RESTS = 5
local MAX_DIAGNOSTICS = 20

local namespace = vim.api.nvim_create_namespace("midfill.next_edit")
local slot = Slot.new()
local loans = { i = Loan.new("i"), n = Loan.new("n") }
local timer = assert(vim.uv.new_timer())

---@type { proposal: midfill.Proposal, buf: integer, version: integer, row: integer }? With where it was asked.
local offer
local asked ---@type table? The buffer and version that the last change left.
local sent_messages = {} ---@type table<string, true> Of the diagnostics in the last request.
local asked_row ---@type integer? Where the cursor was then.
local rests = 0
local landed ---@type table? Where the last jump or edit left the cursor.
local drawn_in ---@type integer?
local ghost_shown = false

local function mode()
  return vim.api.nvim_get_mode().mode:sub(1, 1)
end

local function state()
  local buf = vim.api.nvim_get_current_buf()
  return { buf = buf, version = vim.lsp.util.buf_versions[buf] }
end

local function whereabouts()
  return { state(), vim.api.nvim_win_get_cursor(0) }
end

--- Whether the cursor is where a jump or an edit put it, with nothing typed since.
function M.is_leading()
  return vim.deep_equal(landed, whereabouts())
end

--- In Insert mode, everything else that Tab does comes first.
local function is_tab_claimed()
  if mode() ~= "i" then
    return mode() ~= "n"
  end
  local indenting = vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1):find("^%s*$")
  return ghost_shown
    or (indenting and not M.is_leading())
    or vim.fn.pumvisible() == 1
    or vim.snippet.active({ direction = 1 })
    or menu.is_plugins_open()
    or menu.plugin_says("luasnip", "locally_jumpable", 1)
end

local function current()
  local now = state()
  return offer and offer.buf == now.buf and offer.version == now.version and offer.proposal or nil
end

local function first_row(proposal)
  return math.min(proposal.sent.range.start.line, vim.api.nvim_buf_line_count(0) - 1)
end

local function is_in_sight(row)
  return row + 1 >= vim.fn.line("w0") and row + 1 <= vim.fn.line("w$") and vim.fn.foldclosed(row + 1) == -1
end

local function is_here(proposal)
  return proposal:buf() == offer.buf
end

--- New lines are drawn under the row before them, so they are at that row too.
local function is_at_cursor(proposal)
  local cursor, range = vim.fn.line(".") - 1, proposal.sent.range
  local adds_lines = range.start.character == 0
    and proposal.sent.oldText == ""
    and proposal.sent.text:find("\n$")
  local is_next = first_row(proposal) == cursor or (adds_lines and range.start.line == cursor + 1)
  return is_here(proposal) and is_next and is_in_sight(cursor)
end

local function erase()
  if drawn_in and vim.api.nvim_buf_is_valid(drawn_in) then
    vim.api.nvim_buf_clear_namespace(drawn_in, namespace, 0, -1)
  end
  drawn_in = nil
  loans.i:give_back()
  loans.n:give_back()
end

local function draw_change(proposal)
  local row, from = proposal:point("start")
  local end_row, to = proposal:point("end")
  if row == end_row and not proposal.sent.text:find("[\r\n]") then
    diff.draw_row(offer.buf, namespace, row, from, to, proposal.sent.text)
  else
    diff.draw_lines(offer.buf, namespace, { proposal:edit() }, proposal.encoding)
  end
end

local function draw_note(row, action, remaining)
  local keys = config.options.keys
  local note = ("%s %s"):format(keys.accept and status.key_name(keys.accept) or "Accept", action)
  if type(remaining) == "number" and remaining > 0 then
    local all = keys.all_edits and status.key_name(keys.all_edits) or ":Midfill edits"
    note = ("%s · %d more, %s previews all"):format(note, remaining, all)
  end
  vim.api.nvim_buf_set_extmark(offer.buf, namespace, row, 0, { virt_text = { { note, "MidfillNote" } } })
end

local function preview_all()
  require("midfill").all_edits()
  return true
end

--- Follows the cursor, the mode and the window.
function M.draw()
  erase()
  local proposal, keys = current(), config.options.keys
  if is_tab_claimed() then
    return
  elseif not proposal then
    -- Between one edit and the next, a quick Tab must not put a tab into the code.
    if slot:is_pending() and M.is_leading() then
      loans[mode()]:take({ { keys.accept, M.accept } })
    end
    return
  end
  drawn_in = offer.buf
  local cursor, applies = vim.fn.line(".") - 1, is_at_cursor(proposal)
  local row = applies and cursor or first_row(proposal)
  if is_here(proposal) and is_in_sight(row) then
    draw_change(proposal)
    if row == cursor and ghost.room_below() == 0 and vim.fn.line("w0") <= row then
      -- The new line is drawn under the old.
      vim.fn.winrestview({ topline = vim.fn.line("w0") + 1 })
    end
    draw_note(row, applies and "applies" or "jumps here", proposal.sent.remaining)
  elseif is_in_sight(offer.row) then
    local place = is_here(proposal) and ("line %d"):format(row + 1) or proposal:name()
    draw_note(cursor, ("jumps to an edit in %s"):format(place), proposal.sent.remaining)
  else
    -- The user has gone to read something else.
    return
  end
  -- In Insert mode, Esc is how a change ends, and the edit should still be there after it.
  loans[mode()]:take({
    { keys.accept, M.accept },
    { mode() == "n" and "<Esc>" or keys.dismiss, M.dismiss },
    { keys.all_edits, preview_all },
  })
end

--- Ghost text borrows the same keys, so it says so before it takes them, and after it gives them back.
function M.make_way(shown)
  if ghost_shown ~= shown then
    ghost_shown = shown
    M.draw()
  end
end

function M.clear()
  timer:stop()
  slot:cancel()
  offer, asked_row, rests = nil, nil, 0
  erase()
end

--- The buffer's errors and warnings, the nearest first.
local function diagnostics(encoding)
  local cursor, last = vim.fn.line(".") - 1, vim.fn.line("$") - 1
  local found = vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.WARN } })
  table.sort(found, function(a, b)
    return math.abs(a.lnum - cursor) < math.abs(b.lnum - cursor)
  end)
  local function position(row, col)
    row = math.min(row, last)
    return { line = row, character = vim.str_utfindex(vim.fn.getline(row + 1), encoding, col, false) }
  end
  return vim.tbl_map(function(each)
    local range = { start = position(each.lnum, each.col), ["end"] = position(each.end_lnum, each.end_col) }
    return { range = range, message = each.message, severity = each.severity }
  end, vim.list_slice(found, 1, MAX_DIAGNOSTICS))
end

--- The parameters of `midfill/nextEdit` for the cursor.
---@param client vim.lsp.Client
function M.params(client)
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.textDocument.version = state().version
  params.diagnostics, sent_messages = diagnostics(client.offset_encoding), {}
  for _, diagnostic in ipairs(params.diagnostics) do
    sent_messages[diagnostic.message] = true
  end
  return params
end

local function ask()
  local now = state()
  -- A macro that took an edit would do something else when replayed.
  local may_ask = config.options.settings.nextEdits ~= false
    and config.is_automatic(now.buf)
    and vim.fn.reg_recording() == ""
  if not may_ask or not vim.deep_equal(asked, now) or not server.attach(now.buf) then
    return
  end
  asked_row = vim.fn.line(".")
  slot:send(now.buf, "midfill/nextEdit", M.params, function(_, result, client)
    local proposal = result and result.edits[1] and Proposal.new(result.edits[1], client.offset_encoding)
    if proposal and vim.deep_equal(now, state()) and (proposal:buf() ~= now.buf or proposal:holds()) then
      offer = { proposal = proposal, buf = now.buf, version = now.version, row = vim.fn.line(".") - 1 }
    end
    M.draw()
  end)
end

function M.text_changed()
  if not vim.deep_equal(asked, state()) then
    M.clear()
    asked = state()
    timer:start(mode() == "i" and REST_MS or config.options.debounce_ms, 0, vim.schedule_wrap(ask))
  end
end

local function rested()
  if asked_row and asked_row ~= vim.fn.line(".") and not current() then
    rests = rests + 1
    ask()
  end
end

--- The line that the cursor comes to rest on may be the one to change next.
function M.moved()
  M.draw()
  if asked_row and rests < MAX_RESTS and asked_row ~= vim.fn.line(".") then
    timer:start(REST_MS, 0, vim.schedule_wrap(rested))
  end
end

--- An error that the last change caused may have a fix. What is on offer already stays.
function M.diagnostics_changed(buf)
  if
    not asked
    or asked.buf ~= buf
    or not vim.deep_equal(asked, state())
    or current()
    or timer:is_active()
  then
    return
  end
  for _, diagnostic in ipairs(diagnostics("utf-8")) do
    if not sent_messages[diagnostic.message] then
      return timer:start(config.options.debounce_ms, 0, vim.schedule_wrap(ask))
    end
  end
end

local function land(row, col)
  vim.api.nvim_win_set_cursor(0, { math.min(row + 1, vim.api.nvim_buf_line_count(0)), col })
  asked, landed = state(), whereabouts()
end

local function jump(proposal)
  local buf = proposal:buf()
  vim.cmd.normal({ "m'", bang = true })
  if not is_here(proposal) then
    vim.bo[buf].buflisted = true
    -- As `:hide buffer`, so that unsaved changes are no obstacle.
    vim.cmd.buffer({ buf, mods = { hide = true, keepjumps = true } })
    -- Opening it on the server gives it a version.
    server.attach(buf)
  end
  local row, col = proposal:point("start")
  vim.api.nvim_win_set_cursor(0, { first_row(proposal) + 1, 0 })
  if vim.fn.foldclosed(".") ~= -1 then
    vim.cmd(".foldopen!")
  end
  land(row, col)
  offer = { proposal = proposal, buf = buf, version = state().version, row = row }
end

local function apply(proposal)
  local row, col = proposal:point("start")
  local hole = tonumber(proposal.sent.cursor)
  local lines = vim.split(proposal.sent.text:sub(1, hole or -1):gsub("\r?\n$", ""), "\r?\n")
  M.clear()
  insertion.apply(proposal:buf(), { proposal:edit() }, proposal.encoding)
  land(row + #lines - 1, (#lines == 1 and col or 0) + #lines[#lines])
  if hole then
    -- The user is to type there, so ghost text is welcome.
    landed = nil
  end
  ask()
end

--- Jumps to the edit that is shown, or applies it if the cursor is there.
---@return boolean taken
function M.accept()
  local proposal = drawn_in and current()
  if is_tab_claimed() or not proposal then
    return not is_tab_claimed() and slot:is_pending() and M.is_leading()
  end
  insertion.when_allowed(function()
    if not proposal:holds() then
      M.clear()
      return status.notify("the text changed, so that edit was dropped")
    end
    (is_at_cursor(proposal) and apply or jump)(proposal)
    M.draw()
  end)
  return true
end

---@return boolean dismissed
function M.dismiss()
  local proposal = drawn_in and current()
  if proposal then
    server.notify("midfill/dismiss", {
      textDocument = { uri = vim.uri_from_bufnr(offer.buf) },
      edit = proposal.sent,
    })
    M.clear()
  end
  return proposal ~= nil
end

return M
