--- :Midfill install: runs the clone's install.py, for a lean environment in the clone.
local executable = require("midfill.executable")
local server = require("midfill.server")
local status = require("midfill.status")

local M = {}

local PYTHONS = { "python3", "python3.14", "python3.13", "python3.12", "python3.11", "python", "py" }
local IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))"

local running ---@type vim.SystemObj?

local function find_python()
  return vim.iter(PYTHONS):map(executable.locate):find(function(path)
    return vim.system({ path, "-I", "-c", IS_RECENT }, { cwd = executable.clone }):wait(10000).code == 0
  end)
end

local function finish(outcome)
  running = nil
  if outcome.code == 0 and outcome.signal == 0 then
    status.notify("installed")
    return server.restart()
  end
  server.resume()
  vim.lsp.log.error("install.py", outcome.stderr)
  local cause = outcome.signal == 0 and vim.trim(outcome.stderr):match("[^\r\n]+$")
  status.fail(("%s See :Midfill log"):format(cause or "The set-up was interrupted."))
end

local function show_step(_, text)
  local step = text and vim.trim(text):match("[^\r\n]+%.%.%.$")
  if step and running then
    status.set_server("loading", step)
    status.notify(step)
  end
end

function M.run()
  if running then
    return status.notify("the set-up is running already")
  end
  -- So that the same failure is told again.
  status.set_server("loading", "installing")
  local script, python = executable.clone .. "/install.py", find_python()
  if not vim.uv.fs_stat(script) then
    return status.fail("install.py is missing: the plugin must be inside a whole clone")
  elseif not python then
    return status.fail("install Python 3.11 or newer, then run :Midfill install again")
  end
  server.suspend()
  running = vim.system(
    { python, "-I", script, "--lean", "--no-link" },
    { cwd = executable.clone, text = true, stdout = vim.schedule_wrap(show_step) },
    vim.schedule_wrap(finish)
  )
end

--- pip is not left behind. The next run finishes the work.
function M.stop()
  if running then
    running:kill("sigterm")
  end
end

return M
