--- :checkhealth midfill
local M = {}

local function check_command()
  local cmd, problem = require("midfill.executable").find()
  if cmd then
    vim.health.ok("Command: " .. table.concat(cmd, " "))
  else
    vim.health.error(problem)
  end
end

local function check_server()
  local status = require("midfill.status")
  local server, counts = status.server(), status.get()
  local report = ({ ready = vim.health.ok, error = vim.health.error })[server.state] or vim.health.info
  report(("Server: %s (%s)"):format(server.state, server.message))
  vim.health.info(("%d suggestions shown, %d accepted"):format(counts.shown, counts.accepted))
  local upgrade = require("midfill.upgrade").offered
  if upgrade then
    vim.health.info(":Midfill upgrade offers " .. upgrade.title)
  end
  vim.health.info("Log: " .. vim.lsp.log.get_filename())
  vim.health.info("`midfill doctor`, in a shell, checks the model and the grammars")
end

local function check_options()
  local options = require("midfill.config").options
  if not options.enabled then
    vim.health.warn("Automatic suggestions are off", "Run :Midfill enable")
  end
  for _, taken in ipairs(require("midfill.mappings").taken) do
    vim.health.warn(
      ("%s was already mapped"):format(taken.key),
      ("Choose another as `keys.%s`"):format(taken.action)
    )
  end
end

function M.check()
  vim.health.start("Midfill")
  if vim.fn.has("nvim-0.12") == 0 then
    return vim.health.error("Midfill needs Neovim 0.12 or newer")
  end
  if vim.fn.exists(":Midfill") ~= 2 then
    vim.health.error("Not set up", 'Call require("midfill").setup()')
  end
  check_command()
  check_server()
  check_options()
end

return M
