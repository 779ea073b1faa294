--- Midfill's public functions: see :help midfill. The modules beside this one are private.
local M = {}

local function suggest()
  return require("midfill.suggest")
end

local function refill()
  return require("midfill.refill")
end

local function next_edit()
  return require("midfill.next_edit")
end

--- Starts Midfill. Calling it again replaces the options at once.
---@param options? table See :help midfill-options.
function M.setup(options)
  if vim.fn.has("nvim-0.12") == 0 then
    return vim.notify("Midfill: needs Neovim 0.12 or newer", vim.log.levels.ERROR)
  end
  local config, server, status =
    require("midfill.config"), require("midfill.server"), require("midfill.status")
  local old = config.options
  local problem = config.set(options or {})
  if problem then
    return status.notify(problem, vim.log.levels.ERROR)
  end
  require("midfill.command").create()
  require("midfill.events").create()
  require("midfill.mappings").create(M)
  if vim.deep_equal(old.cmd, config.options.cmd) and old.enabled == config.options.enabled then
    server.push_settings()
    server.attach_all()
  else
    server.restart()
  end
  next_edit().clear()
  suggest().clear()
  suggest().refresh()
  status.changed()
end

--- Accepts the suggestion, the refill or the next edit that is shown, or goes to a sketch's next stop.
--- Safe in an expression mapping.
---@return boolean accepted
function M.accept()
  return suggest().accept("all")
    or require("midfill.sketch").jump(1)
    or refill().accept()
    or next_edit().accept()
end

---@return boolean accepted
function M.accept_word()
  return suggest().accept("word")
end

---@return boolean accepted
function M.accept_line()
  return suggest().accept("line")
end

---@return boolean dismissed
function M.dismiss()
  local had_suggestion, had_refill = suggest().dismiss(), refill().dismiss()
  return had_suggestion or had_refill or next_edit().dismiss()
end

function M.next()
  if not refill().cycle(1) then
    suggest().cycle(1)
  end
end

function M.previous()
  if not refill().cycle(-1) then
    suggest().cycle(-1)
  end
end

--- Asks for suggestions now, however unsure the model is, and even where automatic ones are off.
function M.trigger()
  suggest().trigger()
end

--- Previews a new fill for the Visual selection, or else for the cursor's line.
function M.refill()
  if vim.fn.mode():find("^[vV\22]") then
    vim.cmd.normal({ "\27", bang = true })
    refill().selection()
  else
    refill().lines(vim.fn.line("."), vim.fn.line("."))
  end
end

--- Previews every edit of the next one's kind.
function M.all_edits()
  require("midfill.all_edits").ask()
end

---@return midfill.Status
function M.status()
  return require("midfill.status").get()
end

---@return string
function M.statusline()
  return "Midfill: " .. M.status().state
end

return M
