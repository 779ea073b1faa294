--- Ties the plugin to the editor's events.
local ahead = require("midfill.ahead")
local buffers = require("midfill.buffers")
local config = require("midfill.config")
local install = require("midfill.install")
local next_edit = require("midfill.next_edit")
local overtype = require("midfill.overtype")
local refill = require("midfill.refill")
local server = require("midfill.server")
local sketch = require("midfill.sketch")
local suggest = require("midfill.suggest")

local M = {}

local HIGHLIGHTS = {
  MidfillSuggestion = "ComplHint",
  MidfillNote = "ComplHintMore",
  MidfillMask = "ComplHintMore",
  MidfillStop = "SnippetTabstop",
  MidfillOld = "DiffDelete",
  MidfillNew = "DiffAdd",
  MidfillChanged = "DiffText",
}

local function link_highlights()
  for name, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
end

--- Scheduled, so that a plugin's buffer has got its 'buftype' by then.
local attach = vim.schedule_wrap(function(buf)
  if config.is_automatic(buf) then
    server.attach(buf)
  end
end)

function M.create()
  local group = vim.api.nvim_create_augroup("midfill", {})
  local function on(events, callback, pattern)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      pattern = pattern,
      -- Returns nothing: a true value would delete the autocommand.
      callback = function(event)
        callback(event.buf)
      end,
    })
  end

  link_highlights()
  on("ColorScheme", link_highlights)

  -- The server knows a buffer by its name and language, so it is opened anew when either changes.
  on("BufFilePre", buffers.close)
  on("FileType", buffers.close_if_retyped)
  on({ "FileType", "BufFilePost" }, attach)

  on({ "TextChangedI", "TextChangedP", "CursorMovedI" }, suggest.update)
  -- Unlike InsertLeave, this also follows CTRL-C. The cursor and the menu settle after these events.
  on("ModeChanged", vim.schedule_wrap(suggest.update), { "i*:*", "*:i*" })
  on({ "CompleteChanged", "CompleteDone" }, vim.schedule_wrap(suggest.update))
  on("ModeChanged", sketch.leave, "i*:[^i]*")
  on({ "BufLeave", "WinLeave" }, sketch.leave)
  on("ModeChanged", suggest.clear, "i*:[^i]*")
  on({ "BufLeave", "WinLeave" }, suggest.clear)

  on("InsertCharPre", overtype.on_key)
  on("ModeChanged", overtype.forget, "i*:[^i]*")

  on({ "TextChanged", "TextChangedI", "TextChangedP" }, next_edit.text_changed)
  on({ "CursorMoved", "CursorMovedI" }, next_edit.moved)
  on("WinScrolled", next_edit.draw)
  on({ "ModeChanged", "CompleteChanged", "CompleteDone" }, vim.schedule_wrap(next_edit.draw))
  on("DiagnosticChanged", next_edit.diagnostics_changed)
  on("BufLeave", next_edit.clear)

  on({ "CursorMoved", "BufEnter" }, ahead.moved)

  on("TextChanged", refill.dismiss_if_stale)
  on({ "InsertEnter", "BufLeave" }, refill.dismiss)

  on("VimLeavePre", install.stop)
end

return M
