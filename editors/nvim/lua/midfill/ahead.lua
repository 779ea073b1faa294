--- Tells the server where the cursor rests, so that the model has read the code there before typing starts.
local Slot = require("midfill.request")
local config = require("midfill.config")
local server = require("midfill.server")

local M = {}

local REST_MS = 100

local timer = assert(vim.uv.new_timer())
local told ---@type table?

--- In Insert mode this stands for a request, which typing along with a suggestion does not send.
---@param place { buf: integer, row: integer, col: integer, line: string }
function M.tell(place)
  local client = server.client()
  if client and client.attached_buffers[place.buf] and config.is_automatic(place.buf) then
    client:notify("midfill/cursor", {
      textDocument = { uri = vim.uri_from_bufnr(place.buf) },
      position = Slot.position(client, place.line, place.row, place.col),
    })
  end
end

local function tell_resting_place()
  local buf, row, line = vim.api.nvim_get_current_buf(), vim.fn.line(".") - 1, vim.api.nvim_get_current_line()
  local client, place = server.client(), { buf, row, vim.b[buf].changedtick }
  if vim.fn.mode() == "n" and client and client.attached_buffers[buf] and not vim.deep_equal(place, told) then
    told = place
    -- The line's end serves both `A` and `o`.
    M.tell({ buf = buf, row = row, col = #line, line = line })
  end
end

function M.moved()
  timer:start(REST_MS, 0, vim.schedule_wrap(tell_resting_place))
end

server.on("ready", function()
  told = nil
  M.moved()
end)

return M
