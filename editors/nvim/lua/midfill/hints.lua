--- Passes on what the language's own server knows at the cursor: its names, and the call's signature.
--- Nothing waits for them.
local Slot = require("midfill.request")
local config = require("midfill.config")
local server = require("midfill.server")

local M = {}

local LIMIT_MS = 1500
local WORD = "[%w_$#\128-\255]"
local Kind = vim.lsp.protocol.CompletionItemKind
local NOT_NAMES = { [Kind.Text] = true, [Kind.Keyword] = true, [Kind.Snippet] = true }

local asked = {} ---@type table<string, table?> For each method, the spot that it was last asked at.

--- The text before the word that is being typed, and that word.
---@param before string
local function split_word(before)
  local length = #before:reverse():match("^" .. WORD .. "*")
  return before:sub(1, #before - length), before:sub(#before - length + 1)
end

local function expects_name(head)
  local is_import = vim.list_contains({ "from", "import", "use" }, head:match("^%s*(%a+)%s"))
  return vim.endswith(head, ".")
    or vim.endswith(head, "::")
    or vim.endswith(head, "->")
    or (is_import and head:find("[%s,{(]$") and not head:find("%sas%s+$"))
end

--- The text up to and with the innermost parenthesis that is open.
local function open_call(before)
  local depth = 0
  for at = #before, 1, -1 do
    local character = before:sub(at, at)
    depth = depth + (character == ")" and 1 or character == "(" and -1 or 0)
    if depth < 0 then
      return before:sub(1, at)
    end
  end
end

--- Nil if a list was cut short. Several servers call every list incomplete, but they cut at round numbers.
---@return string[]?
local function names_in(results)
  local names = {}
  for _, result in ipairs(results) do
    local items = result.items or result
    if result.isIncomplete and #items > 0 and #items % 50 == 0 then
      return nil
    end
    for _, item in ipairs(items) do
      local text = type(item.filterText) == "string" and item.filterText or item.label
      table.insert(names, not NOT_NAMES[item.kind] and text:match(WORD .. "+") or nil)
    end
  end
  return #names > 0 and vim.list.unique(names) or nil
end

---@return string?
local function signature_in(results)
  for _, result in ipairs(results) do
    local signatures = result.signatures or {}
    local active = signatures[(tonumber(result.activeSignature) or 0) + 1] or signatures[1]
    if active then
      return active.label
    end
  end
end

--- Asks the buffer's other servers at the end of `head`, once, and calls back with what came in time.
local function gather(method, place, head, callback)
  local spot = head and { place.buf, place.row, head }
  if vim.deep_equal(asked[method], spot) then
    return
  end
  asked[method] = spot
  local clients = vim.tbl_filter(function(client)
    return client.name ~= "midfill"
  end, spot and vim.lsp.get_clients({ bufnr = place.buf, method = method }) or {})
  if #clients == 0 then
    return
  end
  local function params(client)
    local position = Slot.position(client, head, place.row, #head)
    return { textDocument = { uri = vim.uri_from_bufnr(place.buf) }, position = position }
  end
  local results, waiting = {}, {}
  local function finish()
    local late = waiting
    if not late then
      return
    end
    waiting = nil
    for client, id in pairs(late) do
      client:cancel_request(id)
    end
    if asked[method] == spot and vim.api.nvim_buf_is_loaded(place.buf) then
      local line = vim.api.nvim_buf_get_lines(place.buf, place.row, place.row + 1, false)[1] or ""
      if vim.startswith(line, head) and server.client() then
        callback(results, params(server.client()))
      end
      if #results == 0 and next(late) then
        -- A server that was still starting gets another chance at the next key.
        asked[method] = nil
      end
    end
  end
  for _, client in ipairs(clients) do
    -- Scheduled, since a server inside Neovim may answer before `request` returns.
    local on_reply = vim.schedule_wrap(function(_, result)
      if waiting then
        waiting[client] = nil
        table.insert(results, type(result) == "table" and result or nil)
        return not next(waiting) and finish()
      end
    end)
    waiting[client] = select(2, client:request(method, params(client), on_reply, place.buf))
  end
  vim.defer_fn(finish, LIMIT_MS)
end

--- Whether `text`, inserted at `place`, would end the word there as one of `names`.
---@param names string[]
---@param place midfill.Place
---@param text string
function M.agrees(names, place, text)
  local _, typed = split_word(place.line:sub(1, place.col))
  return vim.list_contains(names, typed .. text:match("^" .. WORD .. "*"))
end

--- Follows the cursor in Insert mode.
---@param place midfill.Place
---@param on_names fun(names: string[]) Called once the server has been sent them.
function M.follow(place, on_names)
  if not config.options.language_hints then
    return
  end
  local before = place.line:sub(1, place.col)
  local head = split_word(before)
  gather("textDocument/completion", place, expects_name(head) and head or nil, function(results, params)
    params.names = names_in(results)
    if params.names then
      server.notify("midfill/hints", params)
      on_names(params.names)
    end
  end)
  gather("textDocument/signatureHelp", place, open_call(before), function(results, params)
    params.signature = signature_in(results)
    if params.signature then
      server.notify("midfill/hints", params)
    end
  end)
end

--- After Insert mode, the same spot may hold other code.
function M.forget()
  asked = {}
end

return M
