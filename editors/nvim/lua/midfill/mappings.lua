--- The <Plug> mappings, and the default keys that work while nothing is shown.
local config = require("midfill.config")

local M = {}

local MODES = {
  accept = { "i", "n" },
  accept_word = "i",
  accept_line = "i",
  dismiss = { "i", "n" },
  next = { "i", "n" },
  previous = { "i", "n" },
  trigger = "i",
  refill = { "x", "n" },
  all_edits = { "i", "n" },
}
local STANDING = { next = "i", previous = "i", trigger = "i", refill = "x" }

local mapped = {} ---@type { mode: string, key: string, plug: string }[]

--- The keys that were left alone, because the user has mapped them.
M.taken = {} ---@type { action: string, key: string }[]

local function plug(action)
  return ("<Plug>(midfill-%s)"):format((action:gsub("_", "-")))
end

---@param actions table<string, function>
function M.create(actions)
  for action, modes in pairs(MODES) do
    vim.keymap.set(modes, plug(action), actions[action], { desc = "Midfill: " .. action })
  end
  for _, old in ipairs(mapped) do
    if vim.fn.maparg(old.key, old.mode) == old.plug then
      vim.keymap.del(old.mode, old.key)
    end
  end
  mapped, M.taken = {}, {}
  for action, mode in pairs(STANDING) do
    local key = config.options.keys[action]
    if key and vim.fn.maparg(key, mode) == "" then
      vim.keymap.set(mode, key, plug(action), { desc = "Midfill: " .. action })
      table.insert(mapped, { mode = mode, key = key, plug = plug(action) })
    elseif key then
      table.insert(M.taken, { action = action, key = key })
    end
  end
end

return M
