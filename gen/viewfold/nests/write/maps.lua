-- The loops of a value that is computed element by element.

local access = require("viewfold.nests.write.access")
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local sites = require("viewfold.nests.write.sites")
local values = require("viewfold.nests.write.values")

local maps = {}

---@param site NestSite
---@param task NestTask
---@param known table<Node, Value>?
---@return IRStatement[]
---@return Expression
local function compute(site, task, known)
  local computer = values.computer(site, task, known)
  local value = values.stored(site, computer:all({ task.node })[1], task.node.type)
  if task.output and site.kernel.compiled.weighs and not site.kernel.number then
    value = ir.operation("checked", "vec", { value })
  end
  return computer.statements, value
end

---@param site NestSite
---@param task NestTask
---@param value Expression
---@return IRStatement
local function store(site, task, value)
  return access.store(site, site.kernel.places[task.output or task.node], {}, value)
end

--- Computes and stores it where the loops stand.
---@param site NestSite
---@param task NestTask
---@param known table<Node, Value>?
---@return IRStatement[]
function maps.at(site, task, known)
  local statements, value = compute(site, task, known)
  return ir.all(statements, store(site, task, value))
end

--- Computes two vectors before it stores either, so that the compiler may interleave their steps.
---@param site NestSite
---@param task NestTask
---@return IRStatement[]
local function in_pairs(site, task)
  local size, element = ir.runtime("group", 2), ir.item("elements", "u")
  local function take(at)
    local statements, value = compute(at, task)
    return ir.all(statements, ir.assign(element, value))
  end
  local function give(at)
    return store(at, task, element)
  end
  return sites.each_group(site, task.vector, size, function(each)
    return { ir.buffer("vec", "elements", size), each(take), each(give) }
  end, function(at)
    return maps.at(at, task)
  end)
end

--- Along a `dim`, each load branches on its stride, so pairs would only make the loops longer.
---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function maps.write(site, task)
  local open, vector = nests.open_axes(task), task.vector
  local computes = task.node.type == "number" and not task.is_loaded(task.node)
  if vector and computes and not site.kernel.op.single_dim then
    return sites.each(site, sites.in_order(site, open & ~vector.bit), nil, function(inner)
      return in_pairs(inner, task)
    end)
  end
  return sites.each(site, sites.in_order(site, open, vector), vector, function(inner)
    return maps.at(inner, task)
  end)
end

return maps
