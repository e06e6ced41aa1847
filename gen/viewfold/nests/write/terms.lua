-- What a sum of numbers does in any of its loops: it adds up terms, and delivers the sums.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local dots = require("viewfold.nests.write.dots")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local panels = require("viewfold.nests.write.panels")
local rounding = require("viewfold.formula.rounding")
local sites = require("viewfold.nests.write.sites")
local tasks = require("viewfold.nests.tasks")
local values = require("viewfold.nests.write.values")

local terms = {}

--- Loads what all cells along an axis share. The compiler would do so for a plain load, but not for
--- one that branches on its stride.
---@param site NestSite
---@param sum Sum
---@param axis Axis
---@param column Operand the vector's place in the tile
---@return NestSite loaded
---@return IRStatement[]
function terms.load_shared(site, sum, axis, column)
  local computer, statements = values.computer(site, sum.task), {}
  tasks.walk(sum.task, function(node, is_loaded)
    if sum.panels[node] then
      local loading, value = panels.load(site, sum, node, column)
      statements, computer.known[node] = ir.all(statements, loading), value
    end
    if is_loaded and not axes.has(node.axes, axis) then
      computer:named(node)
    end
  end)
  return sites.with(site, { known = computer.known }), ir.all(statements, computer.statements)
end

--- Stores a finished sum, or adds a part of one to its place.
---@param computer Computer
---@param value Expression
---@return IRStatement[]
function terms.deliver(computer, value)
  local site, task = computer.site, computer.task --[[@as NestTask]]
  local place = site.kernel.places[task.output or task.node]
  local spots = computer:locate(graph.spots(task.node))
  if task.output and site.kernel.compiled.weighs then
    value = ir.operation("checked", "vec", { value })
  end
  local statement = (place.carries and access.add or access.store)(site, place, spots, value)
  return ir.all(computer.statements, statement)
end

--- A computer for a term, which has the sums of bytes in it already. The other loads go first: they
--- may branch, and gcc would hold all the products in memory meanwhile.
---@param site NestSite
---@param task NestTask
---@return Computer
function terms.start(site, task)
  local computer = values.computer(site, task, setmetatable({}, { __index = site.known }))
  if not task.inner_dots then
    return computer
  end
  local inner = {}
  tasks.walk(task, function(node, is_loaded)
    inner[#inner + 1] = task.inner_dots[node]
    if is_loaded and not task.inner_dots[node] then
      computer:named(node)
    end
  end)
  for _, sum in ipairs(inner) do
    local statements, value = dots.compute(site, sum)
    computer.statements, computer.known[sum.node] = ir.all(computer.statements, statements), value
  end
  return computer
end

---@param site NestSite
---@param sum Sum
---@param own Expression the accumulator
---@return IRStatement[]
function terms.add(site, sum, own)
  local g, node = site.kernel.compiled.graph, sum.task.node
  local state = g:leaf("state", "number", -1, node)
  local computer = terms.start(site, sum.task)
  computer.known[state] = values.of("vec", own)
  local is_fused = node.fuses and not sum.task.is_loaded(node[1])
  local step = is_fused and rounding.fused(g, node[1], state)
    or g:node("add", "number", state, node[1])
  local value = computer:all({ step })[1].expression
  if site.count == "count" and axes.has(axes.set_of(sum.inner), site.vector) then
    value = ir.runtime("vec_up_to", "count", value, own)
  end
  return ir.all(computer.statements, ir.assign(own, value))
end

return terms
