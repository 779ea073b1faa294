--- Whether a completion menu, Neovim's own or a plugin's, has a claim on the keys.
local M = {}

--- Asks a plugin, if it is loaded.
function M.plugin_says(name, question, ...)
  local plugin = package.loaded[name]
  return type(plugin) == "table" and plugin[question] and plugin[question](...)
end

function M.is_plugins_open()
  return M.plugin_says("blink.cmp", "is_visible") or M.plugin_says("cmp", "visible")
end

function M.has_selection()
  return vim.fn.pumvisible() == 1 and vim.fn.complete_info({ "selected" }).selected >= 0
end

--- An open menu would put its own idea of the word back.
function M.close()
  if vim.fn.pumvisible() == 1 then
    vim.fn.complete(vim.fn.col("."), {})
  end
end

return M
