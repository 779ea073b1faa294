--- A slot for one request at a time. A reply that was superseded or cancelled never reaches its caller.
local server = require("midfill.server")
local status = require("midfill.status")

---@class midfill.Slot
---@field private name? string
---@field private pending? { client?: vim.lsp.Client, id?: integer, finish: function }
local Slot = {}
Slot.__index = Slot

---@param name? string Without one, the status does not show its work.
---@return midfill.Slot
function Slot.new(name)
  local self = setmetatable({ name = name }, Slot)
  -- Neovim never calls back for the requests of a server that has exited.
  server.on("gone", function()
    if self.pending then
      self.pending.finish("the server stopped")
    end
  end)
  return self
end

--- The position of a byte in a line, in the units that the server counts.
---@param client vim.lsp.Client
---@param line string
---@param row integer From 0.
---@param col integer Bytes before it.
---@return lsp.Position
function Slot.position(client, line, row, col)
  return { line = row, character = vim.str_utfindex(line, client.offset_encoding, col, false) }
end

function Slot:is_pending()
  return self.pending ~= nil
end

--- Calls back each second, for as long as the request that was just sent is unanswered.
---@param on_second fun(seconds: integer)
function Slot:count_seconds(on_second)
  local pending = self.pending
  local function after(seconds)
    vim.defer_fn(function()
      if pending and self.pending == pending then
        on_second(seconds)
        after(seconds + 1)
      end
    end, 1000)
  end
  after(1)
end

function Slot:cancel()
  local pending = self.pending
  self.pending = nil
  status.set_working(self.name, false)
  if pending and pending.id and pending.client.requests[pending.id] and not pending.client:is_stopped() then
    pending.client:cancel_request(pending.id)
  end
end

---@param buf integer
---@param method string
---@param params fun(client: vim.lsp.Client): table
---@param on_reply fun(problem: string?, result: any, client: vim.lsp.Client?)
function Slot:send(buf, method, params, on_reply)
  self:cancel()
  local pending = {}
  self.pending = pending
  status.set_working(self.name, true)

  function pending.finish(problem, result)
    if self.pending == pending then
      self.pending = nil
      status.set_working(self.name, false)
      on_reply(problem, result, pending.client)
    end
  end

  server.when_attached(buf, function(client)
    if self.pending ~= pending then
      return
    elseif not client then
      return pending.finish(status.server().message)
    end
    pending.client = client
    local _, id = client:request(method, params(client), function(err, result)
      pending.finish(err and err.message, result)
    end, buf)
    pending.id = id
  end)
end

return Slot
