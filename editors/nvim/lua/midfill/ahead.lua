--- Tells the server where the cursor rests, so that the model has read the code there before typing starts.
local Slot = require("midfill.request")
local config = require("midfill.config")
local server = require("midfill.server")

local M = {}

local REST_MS = 100

local timer = assert(vim.uv.new_timer())
local told ---@type table?

local function tell()
  local buf, client = vim.api.nvim_get_current_buf(), server.client()
  if
    vim.fn.mode() ~= "n"
    or not client
    or not client.attached_buffers[buf]
    or not config.is_automatic(buf)
  then
    return
  end
  local row, line = vim.fn.line(".") - 1, vim.api.nvim_get_current_line()
  local place = { buf, row, vim.b[buf].changedtick }
  if not vim.deep_equal(place, told) then
    told = place
    client:notify("midfill/cursor", {
      textDocument = { uri = vim.uri_from_bufnr(buf) },
      -- The line's end serves both `A` and `o`.
      position = Slot.position(client, line, row, #line),
    })
  end
end

function M.moved()
  timer:start(REST_MS, 0, vim.schedule_wrap(tell))
end

server.on("ready", function()
  told = nil
  M.moved()
end)

return M
