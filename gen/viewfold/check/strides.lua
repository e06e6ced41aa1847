-- The field strides: the axes along which a kernel of the target plain takes a tensor's stride.

local axes = require("viewfold.formula.axes")
local diagnostics = require("viewfold.support.diagnostics")
local tables = require("viewfold.support.tables")

local strides = {}

---@param item Param|Result
---@param names string[]
---@param blame Blame
---@return integer
local function set_of(item, names, blame)
  local own = item.brackets and item.brackets.axes or item.per_lane and {} or { axes.INDEX }
  local set = 0
  for _, name in ipairs(names) do
    local axis = axes.find(own, name)
    if not axis then
      local problem = "in strides, %s has no axis %s; it has %s"
      local listed = own[1] and axes.spell(own) or "none"
      blame.field("strides", problem, item.name, diagnostics.show(name), listed)
    end
    set = set | (axis and axis.bit or 0)
  end
  return set
end

---@param op Description
---@param blame Blame
---@return table<string, integer> sets of axes, by the name of their tensor
function strides.read(op, blame)
  local given, items, sets = op.whole and op.given.strides or {}, {}, {}
  for _, item in ipairs(tables.join(op.operands, op.results)) do
    items[item.name] = item
  end
  for _, name in ipairs(tables.sorted_keys(given)) do
    if items[name] then
      sets[name] = set_of(items[name], given[name], blame)
    else
      local advice = diagnostics.suggest(tostring(name), tables.sorted_keys(items))
      blame.field("strides", "in strides, %s is no tensor; %s", diagnostics.show(name), advice)
    end
  end
  return sets
end

return strides
