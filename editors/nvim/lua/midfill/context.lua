--- :Midfill context: shows what a remote model would be sent for the cursor.
local Slot = require("midfill.request")
local config = require("midfill.config")
local status = require("midfill.status")

local M = {}

local slot = Slot.new("context")

local function open(text)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buf, 0, -1, true, vim.split(text, "\r?\n"))
  vim.bo[buf].bufhidden, vim.bo[buf].modifiable = "wipe", false
  vim.cmd.stopinsert()
  local window = vim.api.nvim_open_win(buf, true, { split = "below", win = -1 })
  vim.wo[window].statusline = "Midfill: the context for the cursor; q closes it"
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buf, nowait = true })
end

function M.show()
  local buf, window = vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_win()
  if not config.is_editable(buf) then
    return status.notify("this buffer is never completed")
  end
  slot:send(buf, "midfill/context", function(client)
    return vim.lsp.util.make_position_params(window, client.offset_encoding)
  end, function(problem, result)
    if result then
      open(result.text)
    else
      status.notify(problem or "the server does not have this buffer")
    end
  end)
end

return M
