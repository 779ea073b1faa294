--- One edit of a `midfill/nextEdit` reply: where it is in its buffer, and whether it still holds there.
---@class midfill.Proposal
---@field sent { text: string, oldText: string, range: lsp.Range, textDocument: table }
--- As the server sent it, perhaps with `cursor` and `remaining`.
---@field encoding string
local Proposal = {}
Proposal.__index = Proposal

---@return midfill.Proposal
function Proposal.new(sent, encoding)
  return setmetatable({ sent = sent, encoding = encoding }, Proposal)
end

--- Its buffer, which is not loaded if the file has never been opened.
---@return integer
function Proposal:buf()
  return vim.uri_to_bufnr(self.sent.textDocument.uri)
end

function Proposal:name()
  return vim.fn.fnamemodify(vim.uri_to_fname(self.sent.textDocument.uri), ":~:.")
end

---@return lsp.TextEdit
function Proposal:edit()
  return { range = vim.deepcopy(self.sent.range), newText = self.sent.text }
end

--- Rows count from 0 and columns are bytes. The end may be one row past the buffer's.
---@param side "start"|"end"
---@return integer row
---@return integer col
function Proposal:point(side)
  local position = self.sent.range[side]
  local line = vim.api.nvim_buf_get_lines(self:buf(), position.line, position.line + 1, false)[1] or ""
  return position.line, vim.str_byteindex(line, self.encoding, position.character, false)
end

--- Whether its buffer, which this loads, has the version and the text that it was made for.
function Proposal:holds()
  local buf, version = self:buf(), self.sent.textDocument.version
  vim.fn.bufload(buf)
  if type(version) == "number" and version ~= vim.lsp.util.buf_versions[buf] then
    return false
  end
  local start_row, start_col = self:point("start")
  local end_row, end_col = self:point("end")
  if end_row > vim.api.nvim_buf_line_count(buf) or not vim.bo[buf].modifiable then
    return false
  end
  local lines = vim.api.nvim_buf_get_lines(buf, start_row, end_row + 1, false)
  local last = end_row - start_row + 1
  lines[last] = (lines[last] or ""):sub(1, end_col)
  return table.concat(lines, "\n"):sub(start_col + 1) == self.sent.oldText:gsub("\r\n?", "\n")
end

return Proposal
