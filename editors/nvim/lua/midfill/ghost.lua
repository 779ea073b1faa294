--- Draws a suggestion, or a short note, at the cursor.
local M = {}

--- Stands for a word that a sketch leaves out. It is only ever drawn.
M.MASK = "░"

local namespace = vim.api.nvim_create_namespace("midfill.ghost")
local drawn_in ---@type integer?

--- Virtual text does not follow the buffer's tab stops.
---@param text string
---@param column integer The screen cells before it.
local function expand_tabs(text, column)
  return (
    text:gsub("([^\t]*)\t", function(run)
      local width = vim.fn.strdisplaywidth(run .. "\t", column)
      column = column + width
      return run .. (" "):rep(width - vim.fn.strdisplaywidth(run))
    end)
  )
end

--- One line as virtual lines. They do not wrap by themselves, and nobody should accept what is cut off.
---@param parts { [1]: string, [2]: string }[] Texts, each with its highlight.
function M.wrapped(parts)
  local window = vim.fn.getwininfo(vim.api.nvim_get_current_win())[1]
  local room, rows, width, column = window.width - window.textoff, { {} }, 0, 0
  for _, part in ipairs(parts) do
    local chunk = { "", part[2] }
    table.insert(rows[#rows], chunk)
    for _, character in ipairs(vim.fn.split(expand_tabs(part[1], column), "\\zs")) do
      local cells = vim.fn.strwidth(character)
      if width + cells > room then
        chunk, width = { "", part[2] }, 0
        table.insert(rows, { chunk })
      end
      chunk[1], width, column = chunk[1] .. character, width + cells, column + cells
    end
  end
  return rows
end

---@param lines string[]
---@param highlight string
function M.virtual_lines(lines, highlight)
  local rows = {}
  for _, line in ipairs(lines) do
    vim.list_extend(rows, M.wrapped({ { line, highlight } }))
  end
  return rows
end

--- How many of the window's rows are under the cursor.
function M.room_below()
  return vim.fn.winheight(0) - vim.fn.winline()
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

--- A mask gets a highlight of its own: in the dim colour of ghost text it can hardly be seen.
local function chunks(text)
  local found = {}
  for _, part in ipairs(vim.split(text, M.MASK, { plain = true })) do
    vim.list_extend(found, { { M.MASK, "MidfillMask" }, { part, "MidfillSuggestion" } })
  end
  return vim.list_slice(found, 2)
end

local function expanded_at(text, place, col)
  return expand_tabs(text, vim.fn.strdisplaywidth(place.line:sub(1, col)))
end

local function inline(text, place, col)
  if text ~= "" then
    local shown = chunks(expanded_at(text, place, col))
    mark(place, col, { virt_text = shown, virt_text_pos = "inline", hl_mode = "combine" })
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

local function draw_note(note, place)
  mark(place, place.col, { virt_text = { { note, "MidfillNote" } }, hl_mode = "combine" })
end

local function draw_block(rest, place)
  local lines = vim.split(rest.text, "\n")
  local below = vim.iter(lines):skip(1):map(chunks):map(M.wrapped):flatten():totable()
  local after = place.line:sub(place.col + 1)
  if after == "" then
    inline(lines[1], place, place.col)
  else
    -- What is right of the cursor will end up on the last line, so it is shown there.
    local first = expanded_at(lines[1], place, place.col)
    local blank = (" "):rep(vim.fn.strdisplaywidth(after) - vim.fn.strdisplaywidth(first))
    local shown = vim.list_extend(chunks(first), { { blank } })
    mark(place, place.col, { virt_text = shown, virt_text_pos = "overlay", hl_mode = "combine" })
    table.insert(below[#below], { after:sub(#rest.covered + 1) })
  end
  mark(place, place.col, { virt_lines = below })
  local hidden = #below - M.room_below()
  if hidden > 0 then
    draw_note(("(%d more below)"):format(hidden), place)
  end
end

local function with_masks(rest)
  local text, covered = rest.text, vim.deepcopy(rest.covered)
  for stop in vim.iter(rest.stops):rev() do
    text = text:sub(1, stop.offset) .. M.MASK .. text:sub(stop.offset + 1)
    for i, index in ipairs(rest.covered) do
      covered[i] = covered[i] + (index > stop.offset and #M.MASK or 0)
    end
  end
  return { text = text, covered = covered }
end

---@param place midfill.Place
---@param rest? midfill.Rest
---@param note? string
function M.draw(place, rest, note)
  M.clear()
  if rest then
    (rest.text:find("\n") and draw_block or draw_line)(with_masks(rest), place)
  end
  if note then
    draw_note(note, place)
  end
end

return M
