-- The schedule of a formula for a device. It starts from the tasks of ../nests:
--
--   graph -> tasks -> cycles -> stages -> passes
--
-- A stage is one launch. Each position on its grid is a row, and has a team of work items. A pass
-- is one loop of that team. The folder write/ turns a stage into the loop IR, library.lua makes
-- that a text for the back ends, and files.lua a kernel for the user's own runtime.

local axes = require("viewfold.formula.axes")
local cycles = require("viewfold.nests.cycles")
local graph = require("viewfold.formula.graph")
local nests = require("viewfold.nests")
local operations = require("viewfold.formula.operations")
local passes = require("viewfold.grids.passes")
local reductions = require("viewfold.formula.reductions")
local stages = require("viewfold.grids.stages")
local subscripts = require("viewfold.formula.subscripts")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")
local windows = require("viewfold.formula.windows")

local grids = {}

--- What the caller of the kernels decides.
---@class GridForm
---@field absent integer the axes that no loop has, since they are always of one position
---@field sums fun(result: Result): boolean whether several lanes may share a gradient
---@field placed_by_caller integer the axes whose positions the caller gives to such a gradient

---@class GridTask: NestTask
---@field inner GridTask[] the reductions that it computes for each of its own elements
---@field term Node? what it adds up, if it is a plain sum of numbers
---@field gradient integer? the number of its result, if it also sums over the lanes that share that
---@field follows boolean? an earlier task has given some terms of its result
---@field precedes boolean? a later one gives more

---@class Grid
---@field outputs Returned[]
---@field stages GridStage[]
---@field order Axis[] from the outermost

-- ---- The graph ----

--- One of the moments of some elements, from plain sums. As in the state that they otherwise
--- share, the mean is held relative to the first element.
---@param g Graph
---@param op "origin"|"offset"|"squares"
---@param x Node
---@param over Axis[]
---@return Node
local function moment_by_sums(g, op, x, over)
  local origin, domain = x, { over = over, spots = {} }
  for _, axis in ipairs(over) do
    origin = subscripts.substitute(g, origin, { axis = axis, position = g:literal(0) })
  end
  local shifted = g:apply("sub", x, origin)
  local offset = reductions.apply(g, "mean", shifted, domain)
  local squares =
    reductions.apply(g, "sum", g:apply("square", g:apply("sub", shifted, offset)), domain)
  return ({ origin = origin, offset = offset, squares = squares })[op]
end

--- A norm has its row in registers, where two plain passes are quicker than one with a division
--- for each element. A graph with a recurrence is left alone: rewriting it would change the host's.
---@param g Graph
---@param outputs Returned[]
---@return Returned[]
local function split_moments(g, outputs)
  local roots = tables.pluck(outputs, "node")
  if #tables.pluck(graph.needed(roots), "stands_for") > 0 then
    return outputs
  end
  roots = g:rewrite(roots, function(node, made)
    local along = operations.families[node.op] == "moments" and #node == 1 and node.along
    local is_norm = along
      and not windows.of(g, node)
      and tables.any(outputs, function(output)
        return axes.set_of(along.over) & ~output.axes == 0
      end)
    return along and is_norm and moment_by_sums(g, node.op, made[node[1]], along.over) or nil
  end)
  return tables.map(outputs, function(output, index)
    return setmetatable({ node = roots[index] }, { __index = output })
  end)
end

-- ---- The tasks ----

---@param op Description
---@param form GridForm
---@param outputs Returned[]
---@return GridTask[]
local function find_tasks(op, form, outputs)
  local compiled = op.compiled --[[@as Formula]]
  local function is_shared(output)
    local result = op.results[output.stream - #op.operands + 1]
    return result.gradient_of ~= nil and form.sums(result)
  end
  local function is_direct(output, node)
    local has_index = output.axes & form.placed_by_caller ~= 0
    return is_shared(output) and not has_index and not windows.of(compiled.graph, node)
  end
  local list = tasks.for_device(compiled, outputs, is_direct) --[[@as GridTask[] ]]
  local latest = {}
  for _, task in ipairs(list) do
    task.inner, task.term = {}, task.kind == "sum" and task.node[1] or nil
    task.aligned = task.kind == "check" and task.axes or task.aligned
    if task.output and is_shared(task.output) then
      task.gradient, task.term = task.result, task.term or task.node
      local before = latest[task.output] or {}
      task.follows, before.precedes, latest[task.output] = before.output ~= nil, true, task
    end
  end
  return list
end

--- The reduction whose loop can compute another for each of its elements, so that the other needs
--- no memory. A sum over the lanes alone is no such loop if the elements lie along a lane.
---@param op Description
---@param task GridTask
---@return GridTask?
local function find_outer(op, task)
  local outer = task.readers[1] and task.readers[1].task --[[@as GridTask]]
  local is_sole_reader = not tables.any(task.readers, function(reader)
    return reader.task ~= outer or #reader.read.spots > 0
  end)
  local reduces = outer and (stages.is_plain_reduction(outer) or outer.gradient and op.has_brackets)
  return reduces
      and is_sole_reader
      and stages.is_plain_reduction(task)
      and not (task.cycle or outer.cycle or stages.scatters(outer))
      and task.aligned == outer.axes
      and outer
    or nil
end

---@param task GridTask
---@param outer GridTask
local function move_into(task, outer)
  table.insert(outer.inner, task)
  outer.reads = tables.join(
    task.reads,
    tables.filter(outer.reads, function(read)
      return read.producer ~= task
    end)
  )
  for _, producer in ipairs(tables.pluck(task.reads, "producer")) do
    for _, reader in ipairs(producer.readers) do
      reader.task = reader.task == task and outer or reader.task
    end
  end
end

---@param op Description
---@param form GridForm
---@param list GridTask[]
---@return Unit[]
local function find_units(op, form, list)
  local units = assert(cycles.order(op.compiled.graph, list, error))
  for _, unit in ipairs(units) do
    for _, task in ipairs(unit.tasks) do
      task.cycle = unit.cycle
    end
  end
  units = tables.filter(units, function(unit)
    local task = unit.tasks[1] --[[@as GridTask]]
    local outer = find_outer(op, task)
    if outer then
      move_into(task, outer)
    end
    return not outer
  end)
  for _, task in ipairs(list) do
    local looped = ~(form.absent | (task.gradient and form.placed_by_caller or 0))
    task.axes = task.axes & looped | (task.gradient and stages.REPEAT.bit or 0)
    task.aligned = task.aligned & looped
  end
  return units
end

---@param op Description
---@param form GridForm
---@return Grid
function grids.plan(op, form)
  local g = op.compiled.graph
  local outputs = split_moments(g, op.compiled.outputs)
  local list = find_tasks(op, form, outputs)
  local order = tables.join({ axes.LANE, stages.REPEAT }, nests.order_axes(op, g, list))
  local found = stages.of(find_units(op, form, list), order)
  for _, stage in ipairs(found) do
    passes.add(stage, order)
  end
  return { outputs = outputs, stages = found, order = order }
end

---@param grid Grid
---@return boolean
function grids.checks_positions(grid)
  return tables.any(grid.stages, function(stage)
    return #tables.pluck(stage.tasks, "promise") > 0
  end)
end

return grids
