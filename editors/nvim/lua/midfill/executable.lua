--- Finds the server's command.
local config = require("midfill.config")

local M = {}

local source = vim.fs.abspath(debug.getinfo(1, "S").source:sub(2))
local clone = vim.fs.normalize(vim.fs.dirname(source) .. "/../../../..")
M.clone = clone

-- An editor started from a desktop often lacks the shell's PATH.
local places = {
  "midfill",
  "~/.local/bin/midfill",
  clone .. "/.venv/bin/midfill",
  clone .. "/.venv/Scripts/midfill",
}

local function locate(name)
  local path = vim.fn.exepath(vim.fs.normalize(name))
  return path ~= "" and path or nil
end

---@return string[]? cmd
---@return string? problem
function M.find()
  local cmd = config.options.cmd
  if cmd then
    local path = locate(cmd[1])
    if not path then
      return nil, ("cannot run %s; correct the `cmd` option"):format(cmd[1])
    end
    return { path, unpack(cmd, 2) }
  end
  for _, place in ipairs(places) do
    local path = locate(place)
    if path then
      return { path, "lsp" }
    end
  end
  -- Short enough for 80 columns, so that it needs no Enter.
  return nil, "`midfill` not found; run :Midfill install"
end

return M
