--- What is left of a server's item after the user has typed on. Everything shown or inserted is worked
--- out from the buffer as it is at that moment, so an early accept cannot damage the line.
local CLOSERS = require("midfill.overtype").CLOSERS

local M = {}

---@class midfill.Place A cursor, with enough of its buffer to tell whether either has changed.
---@field buf integer
---@field row integer From 0.
---@field col integer Bytes before the cursor.
---@field line string
---@field lines_below integer

---@class midfill.Candidate
---@field place midfill.Place Where it was offered.
---@field text string What goes in at that place.
---@field closers string The end of `text`, which the cursor stays before.
---@field stops midfill.Stop[] A sketch's, from left to right.
---@field pairs midfill.Pair[] The brackets and quotes that close in `text`, in that order.
---@field kept string The end of that line, which stays after `text`.
---@field imports? midfill.Imports

---@alias midfill.Stop { offset: integer, number: integer }
---@alias midfill.Pair { from: integer, to: integer, closer: string } It is open from one offset to the other.

---@class midfill.Imports Lines above the place, which go in with the end of the candidate.
---@field edits lsp.TextEdit[]
---@field encoding string

---@class midfill.Rest
---@field text string What is still to go in at the cursor.
---@field closers string The end of `text`, which the cursor stays before.
---@field covered integer[] For each byte right of the cursor that `text` replaces, its index in `text`.
---@field stops midfill.Stop[]
---@field pairs? midfill.Pair[]
---@field surplus? integer How many closers after those go, since `text` has closed their pairs.

---@return midfill.Place
function M.here()
  local row, col = unpack(vim.api.nvim_win_get_cursor(0))
  return {
    buf = vim.api.nvim_get_current_buf(),
    row = row - 1,
    col = col,
    line = vim.api.nvim_get_current_line(),
    lines_below = vim.api.nvim_buf_line_count(0) - row,
  }
end

--- The server's snippets have empty tab stops such as `${1}`, and then `$0` before the closers.
---@param inserted string|lsp.StringValue
---@return string text With the closers.
---@return string closers
---@return midfill.Stop[]
local function read_snippet(inserted)
  local source = (inserted.value or inserted):gsub("\r\n?", "\n")
  if type(inserted) == "string" then
    return source, "", {}
  end
  local text, stops, at, cursor = "", {}, 1, nil
  while at <= #source do
    local token = source:match("^\\.", at)
      or source:match("^%${%d+}", at)
      or source:match("^%$0", at)
      or source:match("^.[^\\$]*", at)
    if token == "$0" then
      cursor = #text
    elseif token:find("^%$") then
      table.insert(stops, { offset = #text, number = tonumber(token:match("%d+")) })
    else
      text = text .. token:gsub("^\\", "")
    end
    at = at + #token
  end
  return text, text:sub((cursor or #text) + 1), stops
end

---@param item lsp.InlineCompletionItem
---@param place midfill.Place
---@param encoding string
---@return midfill.Candidate
function M.from_item(item, place, encoding)
  local stop = vim.str_byteindex(place.line, encoding, item.range["end"].character, false)
  local edits = item.additionalTextEdits
  local text, closers, stops = read_snippet(item.insertText)
  return {
    place = place,
    text = text,
    closers = closers,
    stops = stops,
    pairs = vim.tbl_map(function(pair)
      local from, to = vim.str_byteindex(text, "utf-32", pair[1]), vim.str_byteindex(text, "utf-32", pair[2])
      return { from = from, to = to, closer = pair[3] }
    end, item.pairs or {}),
    kept = place.line:sub(stop + 1),
    imports = type(edits) == "table" and #edits > 0 and { edits = edits, encoding = encoding } or nil,
  }
end

--- Where the bytes of `closers` are in `text`, in order. Matched from the right, as the outermost closer is last.
local function embed(closers, text)
  local indices, at = {}, #text
  for i = #closers, 1, -1 do
    while at > 0 and text:byte(at) ~= closers:byte(i) do
      at = at - 1
    end
    if at == 0 then
      return nil
    end
    indices[i], at = at, at - 1
  end
  return indices
end

---@param candidate midfill.Candidate
---@param now midfill.Place
---@return midfill.Rest? rest Nil if the buffer has gone another way, or nothing is left.
function M.rest(candidate, now)
  local was = candidate.place
  if now.buf ~= was.buf or now.row < was.row or now.lines_below ~= was.lines_below then
    return nil
  end
  local before = table.concat(vim.api.nvim_buf_get_text(now.buf, was.row, 0, now.row, now.col, {}), "\n")
  local after = now.line:sub(now.col + 1)
  local goal = was.line:sub(1, was.col) .. candidate.text
  if #before < was.col or not vim.startswith(goal, before) or not vim.endswith(after, candidate.kept) then
    return nil
  end
  -- What lies between the cursor and the kept end was covered by the item, or has been auto-closed since.
  local text, standing = goal:sub(#before + 1), after:sub(1, #after - #candidate.kept)
  local covered = text ~= standing and embed(standing, text)
  local typed = #before - was.col
  if not covered or (candidate.stops[1] and typed > candidate.stops[1].offset) then
    return nil
  end
  return {
    text = text,
    covered = covered,
    closers = candidate.closers:sub(-#text),
    stops = vim.tbl_map(function(stop)
      return { offset = stop.offset - typed, number = stop.number }
    end, candidate.stops),
    pairs = vim.tbl_map(function(pair)
      return { from = pair.from - typed, to = pair.to - typed, closer = pair.closer }
    end, candidate.pairs),
  }
end

local patterns = {
  -- Up to the end of the next word, or of the line if that comes first.
  word = "^%s*[^%w_\128-\255\n]*[%w_\128-\255]*",
  line = "^\n*[^\n]*",
  all = ".*",
}

--- The first `length` bytes of `rest`, with the closers of the pairs that are open there.
---@return midfill.Rest
local function closed_head(rest, length)
  local text, covered, standing, wanted = rest.text:sub(1, length), {}, "", ""
  for _, index in ipairs(rest.covered) do
    if index <= length then
      table.insert(covered, index)
    else
      standing = standing .. rest.text:sub(index, index)
    end
  end
  for _, pair in ipairs(rest.pairs) do
    wanted = wanted .. (pair.from <= length and length <= pair.to and pair.closer or "")
  end
  standing = standing:match(CLOSERS)
  local closers, surplus = "", 0
  if vim.endswith(wanted, standing) then
    closers = wanted:sub(1, #wanted - #standing)
  elseif text:find(standing:sub(1, 1), 1, true) then
    closers, surplus = wanted, #standing
  end
  return {
    text = text .. closers,
    closers = closers,
    covered = covered,
    surplus = surplus,
    stops = {},
  }
end

--- A part ends at a sketch's first stop. From there, only the whole sketch can be taken.
---@param rest midfill.Rest
---@param unit "word"|"line"|"all"
---@return midfill.Rest
function M.head(rest, unit)
  local length = #rest.text:match(patterns[unit])
  local first_stop = rest.stops[1] and rest.stops[1].offset or math.huge
  -- The closers come with the last part.
  local is_last = length >= #rest.text - #rest.closers or rest.text:find(CLOSERS .. "$", length + 1)
  if first_stop == 0 or (is_last and (unit ~= "word" or not rest.stops[1])) then
    return rest
  end
  return closed_head(rest, math.min(length, first_stop))
end

return M
