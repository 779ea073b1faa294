--- Opens buffers on the server, and tells it which projects they belong to.
local anchor = require("midfill.anchor")

local M = {}

local ROOT_MARKERS = {
  { ".git", ".hg" },
  { ".midfillignore", "pyproject.toml", "package.json", "go.mod", "Cargo.toml" },
}

---@param buf integer
---@return lsp.WorkspaceFolder?
function M.folder_of(buf)
  local root = vim.fs.root(buf, ROOT_MARKERS)
  return root and { uri = vim.uri_from_fname(root), name = root }
end

local function announce_folder(client, buf)
  local folder, known = M.folder_of(buf), client.workspace_folders or {}
  local is_known = vim.iter(known):any(function(other)
    return folder and other.uri == folder.uri
  end)
  if folder and not is_known then
    client.workspace_folders = vim.list_extend({ folder }, known)
    client:notify("workspace/didChangeWorkspaceFolders", { event = { added = { folder }, removed = {} } })
  end
end

local function is_unnamed(buf)
  return vim.api.nvim_buf_get_name(buf) == ""
end

---@param buf integer
function M.close(buf)
  for _, client in ipairs(vim.lsp.get_clients({ name = "midfill", bufnr = buf })) do
    vim.lsp.buf_detach_client(buf, client.id)
  end
end

---@param buf integer
function M.close_if_retyped(buf)
  if vim.b[buf].midfill_language ~= vim.bo[buf].filetype then
    M.close(buf)
  end
end

---@param client vim.lsp.Client
---@param buf integer
function M.open(client, buf)
  if client.attached_buffers[buf] then
    return
  end
  if is_unnamed(buf) then
    -- Neovim gives them all one URI, so only one can be open.
    vim.iter(vim.tbl_keys(client.attached_buffers)):filter(is_unnamed):each(M.close)
  end
  announce_folder(client, buf)
  vim.b[buf].midfill_language = vim.bo[buf].filetype
  anchor.hold(buf)
  vim.lsp.buf_attach_client(buf, client.id)
end

return M
