--- The :Midfill command.
local all_edits = require("midfill.all_edits")
local config = require("midfill.config")
local context = require("midfill.context")
local install = require("midfill.install")
local next_edit = require("midfill.next_edit")
local refill = require("midfill.refill")
local server = require("midfill.server")
local status = require("midfill.status")
local suggest = require("midfill.suggest")
local upgrade = require("midfill.upgrade")

local M = {}

local SETTINGS = {
  "adapter",
  "contextTokens",
  "deadlineMs",
  "device",
  "effort",
  "exclude",
  "minConfidence",
  "model",
  "nextEdits",
  "threads",
  "unloadMinutes",
}

---@param enabled boolean? Nil toggles.
---@param filetype string? "%" is the current buffer's.
local function switch(enabled, filetype)
  local options = config.options
  filetype = filetype == "%" and vim.bo.filetype or filetype
  if enabled == nil then
    enabled = not (filetype and config.allows_filetype(filetype) or not filetype and options.enabled)
  end
  if filetype then
    options.filetypes[filetype] = enabled
  else
    options.enabled = enabled
  end
  local scope = filetype and " for " .. (filetype == "" and "files of no type" or filetype) or ""
  local caveat = enabled and not options.enabled and ", after :Midfill enable" or ""
  status.notify((enabled and "on" or "off") .. scope .. caveat)
  if enabled or filetype then
    server.attach_all()
  else
    -- Nothing is left to start it for, so this frees the model's memory.
    server.restart()
  end
  next_edit.clear()
  suggest.clear()
  suggest.refresh()
  status.changed()
end

local subcommands = {}

function subcommands.status()
  local now = status.get()
  local latency = now.latency_ms and (", median %d ms"):format(now.latency_ms) or ""
  local counts = ("%d shown, %d accepted%s"):format(now.shown, now.accepted, latency)
  local larger = upgrade.offered and ("\n:Midfill upgrade offers %s"):format(upgrade.offered.title) or ""
  status.notify(("%s (%s)\n%s%s"):format(now.state, now.message, counts, larger))
end

function subcommands.enable(words)
  switch(true, words[1])
end

function subcommands.disable(words)
  switch(false, words[1])
end

function subcommands.toggle(words)
  switch(nil, words[1])
end

function subcommands.set(words)
  local name, text = words[1], table.concat(words, " ", 2)
  if not vim.list_contains(SETTINGS, name) then
    return status.notify("set takes one of " .. table.concat(SETTINGS, ", "), vim.log.levels.WARN)
  end
  local is_json, value = pcall(vim.json.decode, text)
  if not is_json then
    value = text ~= "" and text or nil
  end
  config.options.settings[name] = value
  server.push_settings()
  next_edit.clear()
end

function subcommands.refill(_, command)
  -- A command is told only its lines; the history tells `'<,'>` from the same lines given by number.
  local is_selection = command.range == 2
    and command.line1 == vim.fn.line("'<")
    and command.line2 == vim.fn.line("'>")
    and vim.startswith(vim.fn.histget(":"), "'<,'>")
  if is_selection then
    refill.selection()
  else
    refill.lines(command.line1, command.line2)
  end
end

function subcommands.edits()
  all_edits.ask()
end

function subcommands.context()
  context.show()
end

function subcommands.install()
  install.run()
end

function subcommands.upgrade()
  upgrade.offer()
end

function subcommands.restart()
  server.restart()
end

function subcommands.log()
  vim.cmd.split({ vim.lsp.log.get_filename(), magic = { file = false } })
  vim.cmd("$")
end

local names = vim.fn.sort(vim.tbl_keys(subcommands))

local function run(command)
  local subcommand = subcommands[command.fargs[1] or "status"]
  if not subcommand then
    return status.notify("expected one of " .. table.concat(names, ", "), vim.log.levels.WARN)
  end
  subcommand(vim.list_slice(command.fargs, 2), command)
end

local function complete(lead, line, cursor)
  local words = vim.split(line:sub(1, cursor):match("Mi%a*%s+(.*)") or "", "%s+")
  local choices = {}
  if #words == 1 then
    choices = names
  elseif #words == 2 and words[1] == "set" then
    choices = SETTINGS
  elseif #words == 2 and vim.list_contains({ "enable", "disable", "toggle" }, words[1]) then
    choices = vim.fn.getcompletion("", "filetype")
  end
  return vim.tbl_filter(function(choice)
    return vim.startswith(choice, lead)
  end, choices)
end

function M.create()
  vim.api.nvim_create_user_command(
    "Midfill",
    run,
    { nargs = "*", range = true, complete = complete, desc = "Midfill" }
  )
end

return M
