-- The fields of `module` that only a module which stands alone heeds.

local diagnostics = require("viewfold.support.diagnostics")
local stock = require("viewfold.load.stock")
local tables = require("viewfold.support.tables")

local standalone = {}

---@class Standalone
---@field tensor string? the C type of the user's tensors
---@field adapter string? the header that converts them
---@field taken table<string, Place> where each stock op is named

---@param found Standalone
---@param given table
---@param blame Blame
local function read_adapter(found, given, blame)
  for _, field in ipairs({ "tensor", "adapter" }) do
    if given[field] and found[field] and given[field] ~= found[field] then
      blame.field(
        field,
        "%s is %s, but was %s",
        field,
        diagnostics.show(given[field]),
        diagnostics.show(found[field])
      )
    end
    found[field] = found[field] or given[field]
  end
end

--- Adds what one declaration of the module says.
---@param found Standalone
---@param declaration Declaration
---@param given table its sound fields
---@param blame Blame
function standalone.read(found, declaration, given, blame)
  read_adapter(found, given, blame)
  if (declaration.fields.tensor == nil) ~= (declaration.fields.adapter == nil) then
    blame.field(given.tensor and "tensor" or "adapter", "tensor and adapter need each other")
  end
  for _, name in ipairs(given.stock or {}) do
    if stock.declarations()[name] then
      found.taken[name] = found.taken[name] or declaration.place
    else
      local nearest = diagnostics.nearest(name, tables.sorted_keys(stock.declarations()))
      local advice = nearest and ('; did you mean "%s"?'):format(nearest) or ""
      blame.text(name, "there is no stock op or view %s%s", diagnostics.show(name), advice)
    end
  end
end

--- The declarations of the stock ops that a module takes.
---@param found Standalone
---@return Declaration[]
function standalone.declarations(found)
  return tables.map(tables.sorted_keys(found.taken), function(name)
    local declaration = tables.snapshot(stock.declarations()[name], 1)
    declaration.taken_at = found.taken[name]
    return declaration
  end)
end

return standalone
