--- The tab stops of a sketch that was accepted, followed with extmarks. `vim.snippet` would indent the
--- text anew, and leave Insert mode.
local ghost = require("midfill.ghost")
local menu = require("midfill.menu")
local overtype = require("midfill.overtype")

local M = {}

local namespace = vim.api.nvim_create_namespace("midfill.sketch")

---@class midfill.Session
---@field buf integer
---@field start integer The extmark at the sketch's start.
---@field stops integer[][] For each stop, an extmark at each of its places. The last is the sketch's end.
---@field current integer
---@field word? string[] What the current stop's places hold.
local session ---@type midfill.Session?

---@return integer row, integer col, integer end_row, integer end_col
local function extent(id)
  local row, col, more =
    unpack(vim.api.nvim_buf_get_extmark_by_id(session.buf, namespace, id, { details = true }))
  return row, col, more.end_row or row, more.end_col or col
end

local function text_of(id)
  local row, col, end_row, end_col = extent(id)
  return vim.api.nvim_buf_get_text(session.buf, row, col, end_row, end_col, {})
end

local function is_before(row, col, other_row, other_col)
  return row < other_row or (row == other_row and col < other_col)
end

function M.is_active()
  return session ~= nil
end

--- Copies what was typed at one place of a linked stop to the others.
local function mirror()
  local places = session.stops[session.current]
  local word = vim.iter(places):map(text_of):find(function(text)
    return not vim.deep_equal(text, session.word)
  end)
  for _, id in ipairs(word and places or {}) do
    if not vim.deep_equal(text_of(id), word) then
      local row, col, end_row, end_col = extent(id)
      vim.api.nvim_buf_set_text(session.buf, row, col, end_row, end_col, word)
    end
  end
  session.word = word or session.word
end

function M.leave()
  if session and vim.api.nvim_buf_is_loaded(session.buf) then
    mirror()
    vim.api.nvim_buf_clear_namespace(session.buf, namespace, 0, -1)
  end
  session = nil
end

--- After a change or a move. A cursor outside the sketch ends it.
function M.follow()
  if not session then
    return
  end
  mirror()
  local row, col = vim.fn.line(".") - 1, vim.fn.col(".") - 1
  local end_row, end_col = extent(session.stops[#session.stops][1])
  if is_before(row, col, extent(session.start)) or is_before(end_row, end_col, row, col) then
    M.leave()
  end
end

--- Only the current stop grows with what is typed at its edges. The others, while empty, show a mask.
local function mark_stops()
  for number, places in ipairs(session.stops) do
    for _, id in ipairs(places) do
      local row, col, end_row, end_col = extent(id)
      local is_current, is_empty = number == session.current, row == end_row and col == end_col
      local is_masked = is_empty and not is_current and number < #session.stops
      vim.api.nvim_buf_set_extmark(session.buf, namespace, row, col, {
        id = id,
        end_row = end_row,
        end_col = end_col,
        right_gravity = not is_current,
        end_right_gravity = is_current or is_empty,
        hl_group = is_current and "MidfillStop" or nil,
        virt_text = is_masked and { { ghost.MASK, "MidfillMask" } } or nil,
        virt_text_pos = "inline",
      })
    end
  end
end

--- Puts the cursor in the current stop.
function M.arrive()
  if not session then
    return
  end
  local places = session.stops[session.current]
  local _, _, row, col = extent(places[1])
  vim.api.nvim_win_set_cursor(0, { row + 1, col })
  if #places == 1 then
    overtype.expect(col)
  end
  local end_row, end_col = extent(session.stops[#session.stops][1])
  if #places == 1 and session.current >= #session.stops - 1 and row == end_row and col == end_col then
    M.leave()
  end
  require("midfill.suggest").ask_here()
end

local function go_to(number)
  session.current, session.word = number, text_of(session.stops[number][1])
  mark_stops()
  -- <Home> starts a new insert, so that neither `.` nor `u` joins the stops' words.
  vim.api.nvim_feedkeys(vim.keycode("<Home><Cmd>lua require('midfill.sketch').arrive()<CR>"), "in", false)
end

---@param by 1|-1
---@return boolean jumped
function M.jump(by)
  if not session or menu.has_selection() or menu.is_plugins_open() then
    return false
  end
  require("midfill.insertion").when_allowed(function()
    menu.close()
    mirror()
    go_to(math.max(session.current + by, 1))
  end)
  return true
end

--- Starts on a sketch that has just been inserted.
---@param rest midfill.Rest
---@param row integer Where it starts, from 0.
---@param col integer
function M.begin(rest, row, col)
  local function mark(offset, options)
    local lines = vim.split(rest.text:sub(1, offset), "\n")
    local its_col = (#lines == 1 and col or 0) + #lines[#lines]
    return vim.api.nvim_buf_set_extmark(0, namespace, row + #lines - 1, its_col, options or {})
  end
  local stops = {}
  for _, stop in ipairs(rest.stops) do
    stops[stop.number] = vim.list_extend(stops[stop.number] or {}, { mark(stop.offset) })
  end
  table.insert(stops, { mark(#rest.text - #rest.closers) })
  session =
    { buf = vim.api.nvim_get_current_buf(), start = mark(0, { right_gravity = false }), stops = stops }
  go_to(1)
end

return M
