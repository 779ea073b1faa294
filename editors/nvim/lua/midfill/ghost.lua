--- Draws a suggestion, or a short note, at the cursor.
local M = {}

local namespace = vim.api.nvim_create_namespace("midfill.ghost")
local drawn_in ---@type integer?

--- Virtual text does not follow the buffer's tab stops.
---@param text string
---@param column integer The screen cells before it.
function M.expand_tabs(text, column)
  return (
    text:gsub("([^\t]*)\t", function(run)
      local width = vim.fn.strdisplaywidth(run .. "\t", column)
      column = column + width
      return run .. (" "):rep(width - vim.fn.strdisplaywidth(run))
    end)
  )
end

function M.clear()
  if drawn_in and vim.api.nvim_buf_is_valid(drawn_in) then
    vim.api.nvim_buf_clear_namespace(drawn_in, namespace, 0, -1)
  end
  drawn_in = nil
end

local function mark(place, col, options)
  drawn_in = place.buf
  vim.api.nvim_buf_set_extmark(place.buf, namespace, place.row, col, options)
end

local function chunk(text, place, col)
  return { M.expand_tabs(text, vim.fn.strdisplaywidth(place.line:sub(1, col))), "MidfillSuggestion" }
end

local function inline(text, place, col)
  if text ~= "" then
    mark(
      place,
      col,
      { virt_text = { chunk(text, place, col) }, virt_text_pos = "inline", hl_mode = "combine" }
    )
  end
end

--- Covered characters stay as they are, with the new text around them.
local function draw_line(rest, place)
  local from = 1
  for i, index in ipairs(rest.covered) do
    inline(rest.text:sub(from, index - 1), place, place.col + i - 1)
    from = index + 1
  end
  inline(rest.text:sub(from), place, place.col + #rest.covered)
end

local function draw_block(rest, place)
  local lines = vim.split(rest.text, "\n")
  local below = {}
  for i = 2, #lines do
    below[i - 1] = { chunk(lines[i], place, 0) }
  end
  local after = place.line:sub(place.col + 1)
  if after == "" then
    inline(lines[1], place, place.col)
  else
    -- What is right of the cursor will end up on the last line, so it is shown there.
    local first = chunk(lines[1], place, place.col)
    local blank = (" "):rep(vim.fn.strdisplaywidth(after) - vim.fn.strdisplaywidth(first[1]))
    mark(
      place,
      place.col,
      { virt_text = { first, { blank } }, virt_text_pos = "overlay", hl_mode = "combine" }
    )
    table.insert(below[#below], { after:sub(#rest.covered + 1) })
  end
  mark(place, place.col, { virt_lines = below })
end

---@param place midfill.Place
---@param rest? midfill.Rest
---@param note? string
function M.draw(place, rest, note)
  M.clear()
  if rest then
    (rest.text:find("\n") and draw_block or draw_line)(rest, place)
  end
  if note then
    mark(place, place.col, { virt_text = { { note, "MidfillNote" } }, hl_mode = "combine" })
  end
end

return M
