--- Previews every edit of the next one's kind as one diff, and applies all of them or none.
local Proposal = require("midfill.proposal")
local Slot = require("midfill.request")
local diff = require("midfill.diff")
local insertion = require("midfill.insertion")
local next_edit = require("midfill.next_edit")
local status = require("midfill.status")

local M = {}

local STALE = "the text changed, so the edits were dropped"

local slot = Slot.new("all edits")

---@param proposals midfill.Proposal[]
---@return { buf: integer, name: string, edits: lsp.TextEdit[] }[]
local function by_file(proposals)
  local files, known = {}, {}
  for _, proposal in ipairs(proposals) do
    local buf = proposal:buf()
    if not known[buf] then
      known[buf] = { buf = buf, name = proposal:name(), edits = {} }
      table.insert(files, known[buf])
    end
    table.insert(known[buf].edits, proposal:edit())
  end
  return files
end

local function all_hold(proposals)
  return vim.iter(proposals):all(Proposal.holds)
end

local function apply(proposals, encoding)
  if not all_hold(proposals) then
    return status.notify(STALE)
  end
  for _, file in ipairs(by_file(proposals)) do
    insertion.apply(file.buf, file.edits, encoding)
  end
end

local function preview(proposals, encoding)
  local lines = {}
  for _, file in ipairs(by_file(proposals)) do
    local old, new = diff.sides(file.buf, file.edits, encoding)
    table.insert(lines, "--- " .. file.name)
    vim.list_extend(lines, vim.split(diff.between(old, new, { ctxlen = 1 }), "\n", { trimempty = true }))
  end
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, lines)
  vim.bo[buf].filetype, vim.bo[buf].bufhidden, vim.bo[buf].modifiable = "diff", "wipe", false
  vim.cmd.stopinsert()
  local height = math.max(math.min(#lines, math.floor(vim.o.lines / 2)), 1)
  local window = vim.api.nvim_open_win(buf, true, { split = "below", win = -1, height = height })
  vim.wo[window].statusline = ("Midfill: Enter applies these %d edits, Esc discards them"):format(#proposals)
  local function close()
    vim.api.nvim_buf_delete(buf, { force = true })
  end
  vim.keymap.set("n", "<Esc>", close, { buffer = buf, nowait = true })
  vim.keymap.set("n", "<CR>", function()
    close()
    apply(proposals, encoding)
  end, { buffer = buf, nowait = true })
end

function M.ask()
  next_edit.clear()
  slot:send(vim.api.nvim_get_current_buf(), "midfill/nextEdit", function(client)
    return vim.tbl_extend("force", next_edit.params(client), { all = true })
  end, function(problem, result, client)
    local proposals = vim.tbl_map(function(sent)
      return Proposal.new(sent, client.offset_encoding)
    end, result and result.edits or {})
    if #proposals == 0 then
      status.notify(problem or "no edit follows from your last ones")
    elseif not all_hold(proposals) then
      status.notify(STALE)
    else
      preview(proposals, client.offset_encoding)
    end
  end)
end

return M
