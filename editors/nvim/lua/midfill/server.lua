--- The one server that all buffers share, since each would load its own model: start, attach, restart.
local buffers = require("midfill.buffers")
local config = require("midfill.config")
local executable = require("midfill.executable")
local relay = require("midfill.relay")
local status = require("midfill.status")

local M = {}

local RETRY_DELAYS_MS = { 500, 1000, 2000, 4000, 8000 }
local STABLE_AFTER_MS = 60000

local client ---@type vim.lsp.Client?
local started_at = 0
local crashes = 0
--- Set while nothing may start the server: it was stopped, is about to be retried, or was given up.
local hold ---@type table?
local waiting = {} ---@type function[]
local listeners = { ready = {}, gone = {}, ask_again = {} }

--- "ready": the model can answer. "gone": the process has ended or is being replaced. "ask_again": the last
--- suggestion has been ruled out.
---@param event "ready"|"gone"|"ask_again"
---@param listener function
function M.on(event, listener)
  table.insert(listeners[event], listener)
end

local function call_each(callbacks)
  for _, callback in ipairs(callbacks) do
    callback()
  end
end

local function settings()
  local given = vim.deepcopy(config.options.settings)
  -- The server runs in another folder.
  for name, is_path in pairs({ model = "^%.%.?[/\\]", adapter = "[./\\]" }) do
    if type(given[name]) == "string" and given[name]:find(is_path) then
      given[name] = vim.fs.abspath(given[name])
    end
  end
  return next(given) and given or vim.empty_dict()
end

local function retry_or_give_up(cause)
  crashes = (vim.uv.now() - started_at > STABLE_AFTER_MS and 0 or crashes) + 1
  local delay = RETRY_DELAYS_MS[crashes]
  if not delay then
    return status.fail("the server keeps crashing; see :Midfill log, then :Midfill restart")
  end
  status.set_server("loading", ("restarting after %s"):format(cause))
  local this_hold = hold
  vim.defer_fn(function()
    if hold == this_hold then
      hold = nil
      M.attach_all()
    end
  end, delay)
end

local function on_exit(lsp_config, code, signal)
  if not client or client.config ~= lsp_config then
    return
  end
  local was_asked = client._is_stopping or vim.v.exiting ~= vim.NIL
  client, hold, waiting = nil, {}, {}
  call_each(listeners.gone)
  if was_asked then
    status.set_server("off", "stopped; :Midfill restart starts it")
  else
    retry_or_give_up(signal ~= 0 and "signal " .. signal or "exit code " .. code)
  end
end

---@param started vim.lsp.Client
local function on_init(started)
  -- After `:lsp restart`, Neovim has started this one by itself.
  if not client then
    client, hold = started, nil
    status.set_server("loading", "starting")
    M.push_settings()
  end
  if started.server_info and not vim.tbl_get(started.server_capabilities, "experimental", "midfillModel") then
    return vim.schedule(function()
      M.suspend()
      status.fail("the server is older than this plugin; run :Midfill install")
    end)
  end
  -- Keeps the built-in inline completion, which may be on for another server, away from this one.
  started.server_capabilities.inlineCompletionProvider = nil
  -- Buffers are opened on the server after this returns.
  vim.schedule(function()
    M.attach_all()
    local callbacks = waiting
    waiting = {}
    call_each(callbacks)
  end)
end

local function on_status(_, params, context)
  if client and client.id == context.client_id then
    status.set_server(params.state, params.message)
    if params.state == "ready" then
      call_each(listeners.ready)
    end
  end
end

--- The server's messages name Midfill already; Neovim's handler would do so again.
local function on_message(_, params)
  local levels = vim.log.levels
  vim.notify(
    params.message,
    params.type <= vim.lsp.protocol.MessageType.Warning and levels.WARN or levels.INFO
  )
end

local function spawner(cmd)
  return function(dispatchers, lsp_config)
    return vim.lsp.rpc.start(
      cmd,
      vim.tbl_extend("force", dispatchers, {
        on_exit = function(code, signal)
          vim.schedule_wrap(on_exit)(lsp_config, code, signal)
          -- Told of a failure, Neovim would interrupt the user at every retry.
          dispatchers.on_exit(0, 0)
        end,
      }),
      -- Not in the project: nothing there may pass for a program or a model.
      { cwd = executable.clone }
    )
  end
end

local function start(buf)
  local cmd, problem = executable.find()
  if not cmd then
    -- After a failed set-up, the user has already been told more than this.
    return status.server().state ~= "error" and status.fail(problem)
  end
  local folder = buffers.folder_of(buf)
  local id = vim.lsp.start({
    name = "midfill",
    cmd = spawner(cmd),
    workspace_folders = folder and { folder },
    init_options = settings(),
    settings = { midfill = settings() },
    capabilities = {
      experimental = { midfillStatus = true, midfillSnippets = true, midfillRelay = true },
      -- What most servers use: other plugins assume that a buffer's clients agree.
      general = { positionEncodings = { "utf-16" } },
    },
    handlers = {
      ["midfill/status"] = on_status,
      ["window/showMessage"] = on_message,
      ["midfill/relay"] = relay.handle,
      ["midfill/askAgain"] = function()
        call_each(listeners.ask_again)
      end,
    },
    on_init = on_init,
  }, {
    attach = false,
    silent = true,
    reuse_client = function()
      return false
    end,
  })
  client, started_at = id and vim.lsp.get_client_by_id(id), vim.uv.now()
  if client then
    status.set_server("loading", "starting")
  else
    status.fail(("cannot run %s"):format(cmd[1]))
  end
end

--- Starts the server if need be, and opens the buffer on it.
---@param buf integer
---@return vim.lsp.Client? client Nil unless it can take a request about the buffer now.
function M.attach(buf)
  if not client and not hold then
    start(buf)
  end
  if not client or not client.initialized or client:is_stopped() or not config.is_editable(buf) then
    return nil
  end
  buffers.open(client, buf)
  return client
end

--- Like `attach`, but waits for a server that is starting. The callback gets nil if there is none.
---@param buf integer
---@param callback fun(client: vim.lsp.Client?)
function M.when_attached(buf, callback)
  local attached = M.attach(buf)
  if attached or not client or client.initialized then
    return callback(attached)
  end
  table.insert(waiting, function()
    callback(M.attach(buf))
  end)
end

function M.attach_all()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if config.is_automatic(buf) then
      M.attach(buf)
    end
  end
end

--- For notifications that are of no use later: with no server ready, they are dropped.
function M.notify(method, params)
  if client and client.initialized then
    client:notify(method, params)
  end
end

function M.push_settings()
  if client then
    client.settings = { midfill = settings() }
    if client.initialized then
      client:notify("workspace/didChangeConfiguration", { settings = client.settings })
    end
  end
end

--- Ends the server, and starts none until `resume` or `restart`.
function M.suspend()
  local old = client
  client, hold, crashes, waiting = nil, {}, 0, {}
  if old then
    old:stop(true)
  end
  call_each(listeners.gone)
end

function M.resume()
  hold = nil
end

function M.restart()
  M.suspend()
  M.resume()
  status.set_server("off", "not started")
  M.attach_all()
end

---@return vim.lsp.Client?
function M.client()
  return client
end

return M
