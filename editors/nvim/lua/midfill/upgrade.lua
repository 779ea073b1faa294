--- The larger model that this machine could carry. It is downloaded only if the user chooses it.
local Slot = require("midfill.request")
local config = require("midfill.config")
local server = require("midfill.server")
local status = require("midfill.status")

local M = {}

local slot = Slot.new()

---@type { model: string, title: string }? As the server last said.
M.offered = nil

local function look_up(callback)
  slot:send(vim.api.nvim_get_current_buf(), "midfill/model", vim.empty_dict, function(problem, result)
    M.offered = result and type(result.upgrade) == "table" and result.upgrade or nil
    return callback and callback(problem)
  end)
end

function M.offer()
  look_up(function(problem)
    local upgrade = M.offered
    if not upgrade then
      return status.notify(problem or "there is no larger model for this machine")
    end
    vim.ui.select({ "Use " .. upgrade.title, "Keep this model" }, { prompt = "Midfill" }, function(_, index)
      if index == 1 then
        config.options.settings.model = upgrade.model
        server.push_settings()
        status.notify(('to keep it, give setup() `settings = { model = "%s" }`'):format(upgrade.model))
      end
    end)
  end)
end

server.on("ready", function()
  return server.client().attached_buffers[vim.api.nvim_get_current_buf()] and look_up()
end)

return M
