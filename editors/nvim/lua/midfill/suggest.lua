--- Suggestions in Insert mode: when to ask, what to show, and accepting.
local Loan = require("midfill.loan")
local Slot = require("midfill.request")
local ahead = require("midfill.ahead")
local candidate = require("midfill.candidate")
local config = require("midfill.config")
local ghost = require("midfill.ghost")
local insertion = require("midfill.insertion")
local menu = require("midfill.menu")
local next_edit = require("midfill.next_edit")
local server = require("midfill.server")
local sketch = require("midfill.sketch")
local status = require("midfill.status")

local M = {}

local TriggerKind = vim.lsp.protocol.InlineCompletionTriggerKind

---@class midfill.Offer
---@field candidates midfill.Candidate[]
---@field chosen midfill.Candidate
---@field has_alternatives boolean The server was asked for them.
---@field accepted? boolean It has been counted.
local offer ---@type midfill.Offer?
local seen ---@type midfill.Place? Where the cursor was when last looked at.
local note ---@type string? Shown until the cursor moves.

local slot = Slot.new("suggestion")
local loan = Loan.new("i")
local timer = assert(vim.uv.new_timer())

local function is_inserting()
  return vim.api.nvim_get_mode().mode:sub(1, 1) == "i"
end

--- The candidates that still agree with the buffer, and the index of the chosen one among them.
local function fitting(now)
  local found, index = {}, 1
  for _, each in ipairs(offer and offer.candidates or {}) do
    if candidate.rest(each, now) then
      table.insert(found, each)
      index = each == offer.chosen and #found or index
    end
  end
  return found, index
end

---@return midfill.Rest?
local function visible()
  if offer and is_inserting() and not menu.has_selection() and config.is_editable(0) then
    return candidate.rest(offer.chosen, candidate.here())
  end
end

local function accepting(unit)
  return function()
    return M.accept(unit) or (unit == "all" and sketch.jump(1))
  end
end

local function previous_stop()
  return sketch.jump(-1)
end

--- Which of the alternatives is shown, and the import that would come with it.
local function describe(now)
  local found, index = fitting(now)
  local parts = { #found > 1 and ("(%d/%d)"):format(index, #found) or nil }
  for _, edit in ipairs(offer.chosen.imports and offer.chosen.imports.edits or {}) do
    table.insert(parts, "+ " .. vim.trim(edit.newText):gsub("%s+", " "))
  end
  return #parts > 0 and table.concat(parts, " ") or nil
end

local function give_back_keys()
  if not sketch.is_active() then
    loan:give_back()
    next_edit.make_way(false)
  end
end

local function draw()
  local now, rest = candidate.here(), visible()
  ghost.draw(now, rest, note or (rest and describe(now)))
  local keys = config.options.keys
  local needs_keys = rest or sketch.is_active()
  if not needs_keys and slot:is_pending() and note then
    next_edit.make_way(true)
    return loan:take({ { keys.dismiss, M.dismiss } })
  elseif not needs_keys then
    return give_back_keys()
  end
  next_edit.make_way(true)
  loan:take({
    { keys.accept, accepting("all") },
    { keys.accept_word, accepting("word") },
    { keys.accept_line, accepting("line") },
    { keys.dismiss, M.dismiss },
    { keys.accept == "<Tab>" and (sketch.is_active() or rest.stops[1]) and "<S-Tab>", previous_stop },
  })
end

local function stop_asking()
  timer:stop()
  slot:cancel()
  note = nil
end

function M.clear()
  stop_asking()
  offer, seen = nil, nil
  ghost.clear()
  give_back_keys()
end

local function step(by)
  local found, index = fitting(candidate.here())
  offer.chosen = found[(index - 1 + by) % #found + 1]
  note = #found == 1 and "(no alternative)" or nil
end

--- Adds the candidates that are not on offer yet.
local function extend_offer(candidates, now)
  local known = {}
  local function outcome(each)
    return candidate.rest(each, now).text .. each.kept
  end
  for _, each in ipairs((fitting(now))) do
    known[outcome(each)] = true
  end
  for _, each in ipairs(candidates) do
    if not known[outcome(each)] then
      known[outcome(each)] = true
      table.insert(offer.candidates, each)
    end
  end
  offer.has_alternatives = true
end

---@param kind integer
---@param by? integer Keep what is shown, and move this far through the alternatives.
local function ask(kind, by)
  local place, invoked, sent_at = candidate.here(), kind == TriggerKind.Invoked, vim.uv.hrtime()
  timer:stop()
  seen, note = place, invoked and "…" or nil
  slot:send(place.buf, "textDocument/inlineCompletion", function(client)
    return {
      textDocument = { uri = vim.uri_from_bufnr(place.buf) },
      position = Slot.position(client, place.line, place.row, place.col),
      context = { triggerKind = kind },
      sketches = not sketch.is_active(),
    }
  end, function(problem, result, client)
    if not is_inserting() or not vim.deep_equal(place, candidate.here()) then
      return
    end
    local candidates = {}
    for _, item in ipairs(result and (result.items or result) or {}) do
      local each = candidate.from_item(item, place, client.offset_encoding)
      if candidate.rest(each, place) then
        table.insert(candidates, each)
      end
    end
    loan:give_back()
    note = invoked and #candidates == 0 and not visible() and ("(%s)"):format(problem or "no suggestion")
      or nil
    if by and visible() then
      extend_offer(candidates, place)
      step(by)
    elseif #candidates > 0 then
      offer = { candidates = candidates, chosen = candidates[1], has_alternatives = invoked }
      status.count_shown((vim.uv.hrtime() - sent_at) / 1e6)
    end
    draw()
  end)
  if invoked then
    slot:count_seconds(function(seconds)
      note = status.progress("writing", seconds, config.options.keys.dismiss)
      draw()
    end)
  end
  draw()
end

--- A macro that accepted a suggestion would do something else when replayed.
local function may_ask()
  local buf = vim.api.nvim_get_current_buf()
  return is_inserting()
    and config.is_automatic(buf)
    and vim.fn.reg_recording() == ""
    and not vim.o.paste
    -- Ghost text would take the next Tab from a run of next edits.
    and not next_edit.is_leading()
end

--- The language's own server has ruled out what is shown.
local function ask_again()
  local is_by_hand = offer and offer.has_alternatives
  if not is_by_hand and not slot:is_pending() and not timer:is_active() and may_ask() then
    offer = nil
    ask(TriggerKind.Automatic)
  end
end

local function ask_soon()
  local place = seen
  timer:start(config.options.debounce_ms, 0, function()
    vim.schedule(function()
      -- When a server that is starting becomes ready, `M.refresh` comes back here.
      if seen == place and may_ask() and server.attach(place.buf) then
        ask(TriggerKind.Automatic)
      end
    end)
  end)
end

--- Moving right along a line counts as typing: that is how auto-closed characters are typed over.
local function is_mere_move(from, to)
  local same_text = from.row + from.lines_below == to.row + to.lines_below
    and (from.row ~= to.row or from.line == to.line)
  return from.buf == to.buf and same_text and not (from.row == to.row and to.col > from.col)
end

--- Follows the cursor and the text in Insert mode.
function M.update()
  if not is_inserting() then
    return M.clear()
  end
  sketch.follow()
  local before, now = seen, candidate.here()
  if not vim.deep_equal(before, now) then
    stop_asking()
    seen = now
    if before and is_mere_move(before, now) then
      offer = nil
    else
      local found, index = fitting(now)
      if #found > 0 then
        offer.chosen = found[index]
        ahead.tell(now)
      else
        -- The offer is kept meanwhile: deleting a slip brings it back at once.
        ask_soon()
      end
    end
  end
  draw()
end

--- For a cursor that has been put in a tab stop.
function M.ask_here()
  M.clear()
  M.update()
end

--- Asks again where the cursor is, unless something is shown or on its way.
function M.refresh()
  if not visible() and not slot:is_pending() then
    seen = nil
    M.update()
  end
end

---@param unit "word"|"line"|"all"
---@return boolean accepted
function M.accept(unit)
  local rest = visible()
  if not rest then
    return false
  end
  if not offer.accepted then
    offer.accepted = true
    status.count_accepted()
  end
  insertion.when_allowed(function()
    rest = visible()
    if rest then
      local head = candidate.head(rest, unit)
      local imports = head == rest and offer.chosen.imports or nil
      offer = head ~= rest and offer or nil
      insertion.insert(head, imports)
      if head.closers == "" and not head.stops[1] then
        M.update()
      else
        -- The cursor has yet to step inside, and its move brings the update.
        stop_asking()
        ghost.clear()
      end
    end
  end)
  return true
end

---@return boolean dismissed
function M.dismiss()
  local was_visible, was_awaited = visible() ~= nil, slot:is_pending() and note ~= nil
  if was_visible then
    server.notify("midfill/dismiss", { textDocument = { uri = vim.uri_from_bufnr(0) } })
  end
  local leaves_sketch = sketch.is_active() and not was_visible and not was_awaited
  if leaves_sketch then
    insertion.when_allowed(sketch.leave)
  end
  M.clear()
  seen = is_inserting() and candidate.here() or nil
  return was_visible or was_awaited or leaves_sketch
end

function M.trigger()
  if is_inserting() and config.is_editable(0) then
    ask(TriggerKind.Invoked)
  end
end

---@param by 1|-1
function M.cycle(by)
  if not visible() then
    M.trigger()
  elseif offer.has_alternatives then
    step(by)
    draw()
  else
    ask(TriggerKind.Invoked, by)
  end
end

server.on("ready", M.refresh)
server.on("ask_again", ask_again)

return M
