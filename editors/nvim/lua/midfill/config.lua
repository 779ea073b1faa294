--- The options: their defaults, their checks, and whether a buffer gets automatic suggestions.
local M = {}

--- Sending a larger file, only because it was opened, would stall the editor.
local MAX_BYTES = 5 * 1024 * 1024

---@class midfill.Options
---@field cmd? string[] The server's command line. Without it, `midfill` is looked for.
---@field enabled boolean
---@field filetypes table<string, boolean> "*" stands for those not named.
---@field debounce_ms integer
---@field language_hints boolean
---@field keys table<string, string|false>
---@field settings table<string, any> Passed to the server, which checks them.
local defaults = {
  enabled = true,
  filetypes = {
    ["*"] = true,
    [""] = false,
    gitcommit = false,
    gitrebase = false,
    markdown = false,
    text = false,
  },
  debounce_ms = 40,
  language_hints = true,
  keys = {
    accept = "<Tab>",
    accept_word = "<M-Right>",
    accept_line = "<M-Down>",
    dismiss = "<C-]>",
    next = "<M-]>",
    previous = "<M-[>",
    trigger = "<M-Bslash>",
    refill = "<M-Bslash>",
    all_edits = "<M-a>",
  },
  settings = {},
}

---@type midfill.Options
M.options = vim.deepcopy(defaults)

local function is(kind)
  return function(value)
    return type(value) == kind
  end
end

local function is_command(value)
  return vim.islist(value) and #value > 0 and vim.iter(value):all(is("string"))
end

local function is_duration(value)
  return type(value) == "number" and value >= 0 and value % 1 == 0
end

local function is_map(accepts)
  return function(value)
    if type(value) ~= "table" then
      return false
    end
    for name, entry in pairs(value) do
      if type(name) ~= "string" or not accepts(entry, name) then
        return false
      end
    end
    return true
  end
end

local is_key_map = is_map(function(key, action)
  return defaults.keys[action] and (key == false or (type(key) == "string" and key ~= ""))
end)

local function is_keys(value)
  return value == false or is_key_map(value)
end

local is_settings = is_map(function(value)
  return (pcall(vim.json.encode, value))
end)

local actions = vim.fn.sort(vim.tbl_keys(defaults.keys))
local rules = {
  cmd = { is_command, 'a list such as { "midfill", "lsp" }' },
  enabled = { is("boolean"), "true or false" },
  filetypes = { is_map(is("boolean")), "a table such as { yaml = false }" },
  debounce_ms = { is_duration, "a whole number of at least 0" },
  language_hints = { is("boolean"), "true or false" },
  keys = { is_keys, "false, or a table with a key or false for any of " .. table.concat(actions, ", ") },
  settings = { is_settings, 'a table such as { effort = "fast" }' },
}

--- Replaces the options. If one is wrong, nothing changes.
---@param given any
---@return string? problem
function M.set(given)
  if type(given) ~= "table" then
    return "setup() takes a table"
  end
  for name, value in pairs(given) do
    local rule = rules[name]
    if not rule then
      return ("unknown option %s (the server's go under `settings`)"):format(name)
    elseif not rule[1](value) then
      return ("%s must be %s"):format(name, rule[2])
    end
  end
  M.options = vim.deepcopy(vim.tbl_deep_extend("force", defaults, given))
  M.options.keys = M.options.keys or {}
end

--- Prompts, terminals, file trees and the like are never completed, even by hand.
---@param buf integer
function M.is_editable(buf)
  return vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == "" and vim.bo[buf].modifiable
end

---@param filetype string
function M.allows_filetype(filetype)
  local choice = M.options.filetypes[filetype]
  if choice == nil then
    return M.options.filetypes["*"]
  end
  return choice
end

---@param buf integer
function M.is_automatic(buf)
  return M.options.enabled
    and M.is_editable(buf)
    and M.allows_filetype(vim.bo[buf].filetype)
    and vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) <= MAX_BYTES
end

return M
