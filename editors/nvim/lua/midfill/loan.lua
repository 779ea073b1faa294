--- Borrows keys in one buffer while something is shown. At other times they are not mapped at all, so
--- Tab does whatever the user, a snippet or a completion plugin has made of it.
---@class midfill.Loan
---@field private mode string
---@field private buf? integer
---@field private taken { key: string, callback: function, previous: table }[]
local Loan = {}
Loan.__index = Loan

---@param mode string
---@return midfill.Loan
function Loan.new(mode)
  return setmetatable({ mode = mode, taken = {} }, Loan)
end

function Loan:give_back()
  local buf, taken = self.buf, self.taken
  self.buf, self.taken = nil, {}
  if not buf or not vim.api.nvim_buf_is_valid(buf) then
    return
  end
  vim.api.nvim_buf_call(buf, function()
    for entry in vim.iter(taken):rev() do
      -- A mapping that someone has made meanwhile stays.
      if vim.fn.maparg(entry.key, self.mode, false, true).callback == entry.callback then
        vim.keymap.del(self.mode, entry.key, { buffer = buf })
        if entry.previous.buffer == 1 then
          vim.fn.mapset(entry.previous)
        end
      end
    end
  end)
end

--- Takes keys in the current buffer. If an action returns false, its key has its usual effect.
---@param bindings { [1]: string|false|nil, [2]: fun(): boolean }[]
function Loan:take(bindings)
  local buf = vim.api.nvim_get_current_buf()
  if self.buf == buf then
    return
  end
  self:give_back()
  self.buf = buf
  for _, binding in ipairs(bindings) do
    local key, action = binding[1], binding[2]
    if key then
      local function callback()
        if not action() then
          self:give_back()
          vim.api.nvim_feedkeys(vim.keycode(key), "im", false)
        end
      end
      local previous = vim.fn.maparg(key, self.mode, false, true)
      table.insert(self.taken, { key = key, callback = callback, previous = previous })
      vim.keymap.set(self.mode, key, callback, { buffer = buf, nowait = true, desc = "Midfill" })
    end
  end
end

return Loan
