--- `midfill/relay`: puts the server's question to the buffer's other language servers.
local config = require("midfill.config")

local M = {}

--- The place of the question, in the units that another server counts.
local function place_for(other, asker, buf, params)
  local row = params.position.line
  local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
  local col = vim.str_byteindex(line, asker.offset_encoding, params.position.character, false)
  local character = vim.str_utfindex(line, other.offset_encoding, col, false)
  return { textDocument = params.textDocument, position = { line = row, character = character } }
end

--- Answers with the results that come in time, or with null if all are late. Neovim runs it in a coroutine.
---@param params { method: string, textDocument: table, position: lsp.Position, timeoutMs: integer }
---@param context lsp.HandlerContext
function M.handle(_, params, context)
  local asker = vim.lsp.get_client_by_id(context.client_id)
  local buf = vim.iter(vim.tbl_keys(asker and asker.attached_buffers or {})):find(function(each)
    return vim.uri_from_bufnr(each) == params.textDocument.uri
  end)
  if not buf or not config.options.language_hints then
    return {}
  end
  local thread, results, waiting, is_over = coroutine.running(), {}, {}, false
  local function finish()
    if not is_over then
      is_over = true
      coroutine.resume(thread)
    end
  end
  for _, other in ipairs(vim.lsp.get_clients({ bufnr = buf, method = params.method })) do
    -- Scheduled, since a server inside Neovim may answer before `request` returns.
    local on_reply = vim.schedule_wrap(function(_, result)
      waiting[other] = nil
      table.insert(results, type(result) == "table" and result or nil)
      return not next(waiting) and finish()
    end)
    if other ~= asker then
      waiting[other] =
        select(2, other:request(params.method, place_for(other, asker, buf, params), on_reply, buf))
    end
  end
  if next(waiting) then
    vim.defer_fn(finish, params.timeoutMs)
    coroutine.yield()
  end
  for late, id in pairs(waiting) do
    late:cancel_request(id)
  end
  return #results == 0 and next(waiting) and vim.NIL or results
end

return M
