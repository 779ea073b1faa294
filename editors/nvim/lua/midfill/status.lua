--- What the user is told: the state, messages, and counts that stay in this process.
local config = require("midfill.config")

local M = {}

local LATENCIES_KEPT = 200

local server = { state = "off", message = "not started" }
local busy = {} ---@type table<string, true?>
local counts = { shown = 0, accepted = 0 }
local latencies = {} ---@type number[]

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("Midfill: " .. message, level or vim.log.levels.INFO)
end

--- A key as people write it: `Alt-a` for `<M-a>`.
---@param key string
function M.key_name(key)
  return (key:gsub("^<(.*)>$", "%1"):gsub("^[MA]%-", "Alt-"):gsub("^C%-", "Ctrl-"))
end

--- The note beside work that takes long.
---@param doing string
---@param seconds integer
---@param key string|false|nil What cancels it.
function M.progress(doing, seconds, key)
  return ("%s… %d s%s"):format(doing, seconds, key and (", %s cancels"):format(M.key_name(key)) or "")
end

--- Scheduled, since an expression mapping may not redraw.
M.changed = vim.schedule_wrap(function()
  vim.api.nvim_exec_autocmds("User", { pattern = "MidfillStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end)

---@param state "off"|"downloading"|"loading"|"ready"|"error"
---@param message string
function M.set_server(state, message)
  if state == "downloading" and server.state ~= state then
    M.notify("downloading the model")
  end
  server = { state = state, message = message }
  M.changed()
end

--- For the faults that the server cannot report itself. One that lasts is told once.
---@param message string
function M.fail(message)
  if message ~= server.message then
    M.notify(message, vim.log.levels.WARN)
  end
  M.set_server("error", message)
end

---@return { state: string, message: string }
function M.server()
  return server
end

---@param job? string
---@param working boolean
function M.set_working(job, working)
  if job and (busy[job] or false) ~= working then
    busy[job] = working or nil
    M.changed()
  end
end

---@param ms number From the request to its reply.
function M.count_shown(ms)
  latencies[counts.shown % LATENCIES_KEPT + 1] = ms
  counts.shown = counts.shown + 1
end

function M.count_accepted()
  counts.accepted = counts.accepted + 1
end

---@class midfill.Status
---@field state "off"|"downloading"|"loading"|"ready"|"working"|"error" For the current buffer.
---@field message string
---@field shown integer
---@field accepted integer
---@field latency_ms? integer The median of recent suggestions.

---@return midfill.Status
function M.get()
  local state, message = server.state, server.message
  if next(busy) then
    state = state == "ready" and "working" or state
  elseif not config.is_automatic(vim.api.nvim_get_current_buf()) then
    state = "off"
    message = config.options.enabled and "not enabled for this buffer" or "disabled"
  end
  local sorted = vim.list_slice(latencies)
  table.sort(sorted)
  local median = sorted[math.ceil(#sorted / 2)]
  return {
    state = state,
    message = message,
    shown = counts.shown,
    accepted = counts.accepted,
    latency_ms = median and math.floor(median + 0.5),
  }
end

return M
