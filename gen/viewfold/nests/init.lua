-- The schedule of a formula with named axes, subscripts or recurrences. Each phase is a module:
--
--   graph -> tasks (with keep) -> dots -> cycles -> fuse -> storage -> vectorize -> slides
--
-- The folder write/ turns the result into loops, and outline.lua tells it in words.

local axes = require("viewfold.formula.axes")
local cycles = require("viewfold.nests.cycles")
local dots = require("viewfold.nests.dots")
local fuse = require("viewfold.nests.fuse")
local integers = require("viewfold.formula.integers")
local operations = require("viewfold.formula.operations")
local slides = require("viewfold.nests.slides")
local storage = require("viewfold.nests.storage")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")
local vectorize = require("viewfold.nests.vectorize")

local nests = {}

-- An integer may lie in a vector if 32 bits hold it for lengths and parameters up to this. Where
-- they then do not, the call goes to the kernel of 64 bits.
local USUAL_LIMIT = 2 ^ 16

local MAX_TASKS = 512

--- One function of a kernel.
---@class NestProgram
---@field tasks NestTask[]
---@field items (NestLoop|NestTask)[]
---@field order Axis[] from the outermost to the innermost
---@field storage table<NestTask, Storage>

---@class Nests
---@field along NestProgram
---@field across NestProgram? with its vectors across the lanes, for a dim that is not innermost
---@field check NestProgram? of the positions that have no else
---@field split Axis? threads may each take a part of it
---@field loose table<Node, boolean> the operands that may have any strides, and 16 bits
---@field narrow table<Node, boolean> the integers that lie in vectors

--- The named axes, from those that tensors have first to those that they have last, or that are
--- reduced. A tensor with more axes counts for more.
---@param op Description
---@param g Graph
---@param list NestTask[]
---@return Axis[]
function nests.order_axes(op, g, list)
  local depths, reductions =
    {}, tables.filter(list, function(task)
      return task.axes ~= task.aligned
    end)
  for _, axis in ipairs(g.axes) do
    local total, weights = 0, 1e-9
    for _, brackets in ipairs(tables.pluck(tables.join(op.operands, op.results), "brackets")) do
      for index, own in ipairs(brackets.axes) do
        local weight = own == axis and 4 ^ #brackets.axes or 0
        total, weights = total + weight / (1 + #brackets.axes - index), weights + weight
      end
    end
    local reducing = tables.filter(reductions, function(task)
      return axes.has(task.axes & ~task.aligned, axis)
    end)
    depths[axis] = (axis == axes.INDEX and 1 or total / weights) + #reducing / (1 + 4 * #reductions)
  end
  for _, axis in ipairs(g.axes) do
    depths[axis] = axis.window and depths[axis.window.axis] or depths[axis]
  end
  local order = tables.join(g.axes)
  table.sort(order, function(a, b)
    return depths[a] < depths[b] or depths[a] == depths[b] and a.number < b.number
  end)
  return order
end

--- The last axis of each operand and result, or the lanes for vectors across them.
---@param op Description
---@param compiled Formula
---@param is_across boolean
---@return table<Node|Returned, Axis>
local function last_axes(op, compiled, is_across)
  local items, last = tables.join(op.operands, op.results), {}
  for index, tensor in ipairs(tables.join(compiled.operands, compiled.outputs)) do
    local own = axes.of_tensor(items[index], tensor.axes)
    local loose = items[index].optional and -1 or op.strided[items[index].name] or 0
    local is_adjacent = not (compiled.is_one_item and own[1] and axes.has(loose, own[#own]))
    last[tensor] = is_across and axes.LANE or is_adjacent and own[#own] or nil
  end
  return last
end

--- The axes that no shared loop takes one position at a time.
---@param task NestTask
---@return integer
function nests.open_axes(task)
  local open = task.axes
  for _, loop in ipairs(task.path) do
    open = open & (loop.block and -1 or ~loop.axis.bit)
  end
  return open
end

---@param op Description
---@param compiled Formula
---@param units Unit[]
---@param list NestTask[]
---@param is_across boolean
---@return NestProgram
local function arrange(op, compiled, units, list, is_across)
  local g, last, wants = compiled.graph, last_axes(op, compiled, is_across), {}
  local named, lane = nests.order_axes(op, g, list), compiled.is_one_item and {} or { axes.LANE }
  local order = is_across and tables.join(named, lane) or tables.join(lane, named)
  local candidates = is_across and -1 or ~axes.LANE.bit
  ---@type Surroundings
  local around = {
    graph = g,
    order = order,
    fits = integers.fit_test(tables.pluck(list, "node"), USUAL_LIMIT),
    last_axis = function(stored)
      return last[stored]
    end,
  }
  for _, task in ipairs(list) do
    for _, node in ipairs(task.stores) do
      last[node] = table.remove(axes.within(order, node.axes & candidates))
    end
  end
  for _, task in ipairs(list) do
    local axis, score = vectorize.choose(around, task, candidates)
    wants[task] = score > 1 and axis or nil
  end
  local program = { tasks = list, order = order, storage = {} }
  local fusion = { order = named, wants = wants, is_one_item = compiled.is_one_item }
  program.items = fuse.all(fusion, units, is_across)
  for _, task in ipairs(list) do
    program.storage[task] = #task.stores > 0 and storage.of(task, order, is_across) or nil
    for _, node in ipairs(task.stores) do
      local extents = program.storage[task].extents
      last[node] = extents[1] and extents[#extents].axis
    end
  end
  for _, task in ipairs(list) do
    task.vector = not task.dot
        and vectorize.choose(around, task, candidates & nests.open_axes(task))
      or nil
  end
  program.items = slides.join(program, program.items)
  return program
end

---@param op Description
---@param compiled Formula
---@param list NestTask[]
---@param is_across boolean
---@param complain Complain
---@return NestProgram?
local function make_program(op, compiled, list, is_across, complain)
  if #list > MAX_TASKS then
    return complain(1, "it needs %d nests of loops, but the limit is %d", #list, MAX_TASKS)
  end
  if compiled.is_one_item or not op.single_dim then
    list = dots.find(list, last_axes(op, compiled, is_across))
  end
  local units = cycles.order(compiled.graph, list, complain)
  return units and arrange(op, compiled, units, list, is_across)
end

--- The outermost axis of which each part of the results needs only the same part of every buffer.
---@param compiled Formula
---@param program NestProgram
---@return Axis?
local function find_split(compiled, program)
  local free = ~axes.LANE.bit
  for _, output in ipairs(compiled.outputs) do
    free = free & output.axes
  end
  for _, task in ipairs(program.tasks) do
    local written = task.output and task.output.axes or task.node.axes
    free = free & ~((task.axes | written) & ~task.aligned)
    free = free & ~(task.window and task.window.axis.bit or 0)
    for _, read in ipairs(task.reads) do
      free = free & ~(read.producer and axes.set_of(tables.pluck(read.spots, "axis")) or 0)
    end
  end
  return tables.filter(axes.within(program.order, free), function(axis)
    return not axis.length
  end)[1]
end

--- The operands that the engine need not copy to the kernel's dtype and strides: those that are
--- read only beside dot products of bytes, where a branch on the dtype at each load costs little.
--- The scales of a quantised matrix are such, and a copy would read all of the matrix once more.
---@param program NestProgram
---@return table<Node, boolean>
local function find_loose(program)
  local loose = {}
  for _, task in ipairs(program.tasks) do
    for _, read in ipairs(task.reads) do
      local source = read.source
      local is_whole = source.op == "operand" and #read.spots == 0 and read.axes == task.axes
      local suits = is_whole and task.inner_dots and task.vector and source.type == "number"
      loose[source] = loose[source] ~= false and suits or false
    end
  end
  return loose
end

---@param planned Nests
---@return NestTask[]
local function all_tasks(planned)
  local none = { tasks = {} }
  return tables.join(
    planned.along.tasks,
    (planned.across or none).tasks,
    (planned.check or none).tasks
  )
end

---@param op Description
---@param compiled Formula
---@param complain Complain
---@return Nests? planned nil after a mistake
function nests.plan(op, compiled, complain)
  local along = make_program(op, compiled, tasks.for_results(op, compiled), false, complain)
  if not along then
    return nil
  end
  local planned = { along = along, split = find_split(compiled, along), narrow = {} }
  planned.loose = #compiled.promises == 0 and find_loose(along) or {}
  if not compiled.is_one_item and (op.dim_offset or op.word == "pointwise") then
    planned.across = make_program(op, compiled, tasks.for_results(op, compiled), true, complain)
  end
  local checks = tasks.for_promises(compiled)
  planned.check = checks[1] and make_program(op, compiled, checks, false, complain)
  for _, task in ipairs(all_tasks(planned)) do
    for _, node in ipairs(task.vector and vectorize.narrow_integers(task, task.vector) or {}) do
      planned.narrow[node] = true
    end
  end
  return planned
end

--- The products of lengths that a kernel of 32 bits cannot take beyond its limit. One is the count
--- of a reduction that counts its elements in vectors. The other is the square of a window that is
--- summed, since the error of its compensated sum grows with that, or that counts in its numbers.
---@param planned Nests
---@return Axis[][]
local function counted_axes(planned)
  return tables.map(all_tasks(planned), function(task)
    local node = task.node
    local is_moments = operations.families[node.op] == operations.families.squares
    if task.window and (node.op == "sum" and node.type == "number" or is_moments) then
      return { task.window.offset, task.window.offset }
    end
    local counts = task.kind == "fold" or task.kind == "window"
    return counts and task.vector and node.along.over
  end)
end

--- The lengths, and the products of lengths, that go into some exact integers or into a count in
--- vectors. Those that the description fixes at a usual size are left out.
---@param compiled Formula
---@param sources Node[] all that those integers are made of
---@return Axis[][]
function nests.exact_axes(compiled, sources)
  local lists = counted_axes(compiled.nests)
  for _, node in ipairs(sources) do
    local over = node.along and node.along.over
      or (node.op == "n" or node.op == "index") and { node.value }
    for _, axis in ipairs(over or {}) do
      lists[#lists + 1] = { axis }
    end
  end
  return tables.filter(tables.unique(lists, axes.spell), function(list)
    return axes.most_positions(list) > USUAL_LIMIT
  end)
end

return nests
