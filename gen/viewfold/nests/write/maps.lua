-- The loops of a value that is computed element by element.

local access = require("viewfold.nests.write.access")
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local sites = require("viewfold.nests.write.sites")
local tasks = require("viewfold.nests.tasks")
local tiles = require("viewfold.nests.write.tiles")
local values = require("viewfold.nests.write.values")
local vectorize = require("viewfold.nests.vectorize")

local maps = {}

---@param site NestSite
---@param task NestTask
---@param known table<Node, Value>?
---@return IRStatement[]
---@return Expression
local function compute(site, task, known)
  local computer = values.computer(site, task, known)
  local value = values.stored(site, computer:all({ task.node })[1], task.node.type)
  if task.output and site.kernel.compiled.weighs and not site.kernel.is_on_pointers then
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

--- The subscripted numbers that a task's arithmetic takes, as opposed to other subscripts.
---@param site NestSite
---@param task NestTask
---@return Node[]
local function subscripted_numbers(site, task)
  local found, seen, parked = {}, {}, site.kernel.parked and site.kernel.parked.node
  local function enter(node)
    node = tasks.resolve(node)
    if not (seen[node] or node == parked or task.is_loaded(node)) then
      seen[node] = true
      found[#found + 1] = node.op == "at" and node.type == "number" and node or nil
      for _, argument in ipairs(node.op == "at" and {} or node) do
        enter(argument)
      end
    end
  end
  enter(task.node)
  return found
end

--- Reads those for all cells of a costly value. The reads branch, and the compiler interleaves no
--- steps across a branch.
---@param site NestSite
---@param task NestTask
---@param sides Side[]
---@return IRStatement[]
---@return table<Node, string> buffers
local function read_ahead(site, task, sides)
  local writer, statements, buffers = site.kernel.writer, {}, {}
  for _, node in ipairs(vectorize.is_cheap(task) and {} or subscripted_numbers(site, task)) do
    local buffer = writer:claim(writer:name_of(node) .. "_cells")
    local reading = tiles.each_cell(site, sides, function(at_cell, cell)
      local computer = values.computer(at_cell, task)
      local value = computer:all({ node })[1].expression
      return ir.all(computer.statements, ir.assign(ir.item(buffer, cell), value))
    end)
    statements = ir.all(statements, ir.buffer("vec", buffer, tiles.count_cells(sides)), reading)
    buffers[node] = buffer
  end
  return statements, buffers
end

--- Computes all cells of a tile before it stores any, so that the compiler may interleave their
--- steps.
---@param site NestSite
---@param task NestTask
---@param sides Side[]
---@return IRStatement[]
local function write_tile(site, task, sides)
  if #sides == 0 then
    return maps.at(site, task)
  end
  local reading, buffers = read_ahead(site, task, sides)
  return ir.all(
    reading,
    ir.buffer("vec", "elements", tiles.count_cells(sides)),
    tiles.each_cell(site, sides, function(at_cell, cell)
      local known = {}
      for node, buffer in pairs(buffers) do
        known[node] = values.of("vec", ir.item(buffer, cell))
      end
      local statements, value = compute(at_cell, task, known)
      return ir.all(statements, ir.assign(ir.item("elements", cell), value))
    end),
    tiles.each_cell(site, sides, function(at_cell, cell)
      return { store(at_cell, task, ir.item("elements", cell)) }
    end)
  )
end

--- Along a `dim`, each load branches on its stride, so pairs would only make the loops longer. The
--- state of a recurrence usually has short rows, so a costly step takes two of them.
---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function maps.write(site, task)
  local vector, sizes = task.vector, {}
  local list = sites.in_order(site, nests.open_axes(task), vector)
  local computes = task.node.type == "number" and not task.is_loaded(task.node)
  if vector and computes and not site.kernel.op.single_dim then
    sizes[vector] = 2
    if list[2] and task.cycle and not vectorize.is_cheap(task) then
      sizes[list[#list - 1]] = 2
    end
  end
  return tiles.each(site, { task = task, sizes = sizes }, list, {}, function(at_tile, sides)
    return write_tile(at_tile, task, sides)
  end)
end

return maps
