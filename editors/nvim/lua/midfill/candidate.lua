--- What is left of a server's item after the user has typed on. Everything shown or inserted is worked
--- out from the buffer as it is at that moment, so an early accept cannot damage the line.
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
---@field kept string The end of that line, which stays after `text`.
---@field imports? midfill.Imports

---@class midfill.Imports Lines above the place, which go in with the end of the candidate.
---@field edits lsp.TextEdit[]
---@field encoding string

---@class midfill.Rest
---@field text string What is still to go in at the cursor.
---@field closers string The end of `text`, which the cursor stays before.
---@field covered integer[] For each byte right of the cursor that `text` replaces, its index in `text`.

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

--- The server's snippets have one tab stop, `$0`, between the suggestion and its closers.
---@param inserted string|lsp.StringValue
---@return string text
---@return string closers
local function read_snippet(inserted)
  local function plain(text)
    return (text:gsub("\r\n?", "\n"))
  end
  if type(inserted) == "string" then
    return plain(inserted), ""
  end
  local text, closers = inserted.value:match("^(.*)%$0(.-)$")
  return plain(text:gsub("\\(.)", "%1")), plain(closers:gsub("\\(.)", "%1"))
end

---@param item lsp.InlineCompletionItem
---@param place midfill.Place
---@param encoding string
---@return midfill.Candidate
function M.from_item(item, place, encoding)
  local stop = vim.str_byteindex(place.line, encoding, item.range["end"].character, false)
  local edits = item.additionalTextEdits
  local text, closers = read_snippet(item.insertText)
  return {
    place = place,
    text = text .. closers,
    closers = closers,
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
  return covered and { text = text, covered = covered, closers = candidate.closers:sub(-#text) } or nil
end

local patterns = {
  -- Up to the end of the next word, or of the line if that comes first.
  word = "^%s*[^%w_\128-\255\n]*[%w_\128-\255]*",
  line = "^\n*[^\n]*",
  all = ".*",
}

---@param rest midfill.Rest
---@param unit "word"|"line"|"all"
---@return midfill.Rest
function M.head(rest, unit)
  local text = rest.text:match(patterns[unit])
  -- The closers come with the last part.
  if #text >= #rest.text - #rest.closers then
    return rest
  end
  local covered = vim.tbl_filter(function(index)
    return index <= #text
  end, rest.covered)
  return { text = text, covered = covered, closers = "" }
end

return M
