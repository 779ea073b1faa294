--- Works around a fault in Neovim 0.12: once a buffer is edited while it has no client, its changes are
--- never again sent to any server. A crash would then leave the next server completing old text.
---
--- So each buffer also gets a client that never finishes starting. It has no process, is sent nothing,
--- and `vim.lsp.get_clients()` does not list it, but it keeps Neovim following the buffer.
local M = {}

local function never()
  return false
end

local lsp_config = {
  name = "midfill-anchor",
  cmd = function()
    return { request = never, notify = never, is_closing = never, terminate = never }
  end,
}

---@param buf integer
function M.hold(buf)
  vim.lsp.start(lsp_config, { bufnr = buf })
end

return M
