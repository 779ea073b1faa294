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

local is_windows = vim.fn.has("win32") == 1

local function is_absolute(path)
  return vim.fn.isabsolutepath(path) == 1
end

--- A program's full path, from its name or its full path. The current folder may be a stranger's
--- repository, so `exepath` never gets a bare name: it heeds relative entries of PATH, and on Windows
--- looks in the current folder first.
---@param name string
---@return string?
function M.locate(name)
  local paths = { vim.fs.normalize(name) }
  if not name:find("[/\\]") then
    paths = vim.tbl_map(function(folder)
      return vim.fs.joinpath(folder, name)
    end, vim.split(vim.env.PATH or "", is_windows and ";" or ":", { trimempty = true }))
  end
  return vim.iter(paths):filter(is_absolute):map(vim.fn.exepath):find(function(path)
    return path ~= ""
  end)
end

---@return string[]? cmd
---@return string? problem
function M.find()
  local cmd = config.options.cmd
  if cmd then
    local path = M.locate(cmd[1])
    if not path then
      return nil, ("cannot run %s; give `cmd` a full path"):format(cmd[1])
    end
    return { path, unpack(cmd, 2) }
  end
  for _, place in ipairs(places) do
    local path = M.locate(place)
    if path then
      return { path, "lsp" }
    end
  end
  -- Short enough for 80 columns, so that it needs no Enter.
  return nil, "`midfill` not found; run :Midfill install"
end

return M
