-- Chooses the axis along which a task's vectors lie, and the axes of a sum's register tile.
--
-- A value that does not change along that axis is uniform. A uniform number stands in every slot of
-- a vector, so that it is rounded as it would be anywhere else. A uniform integer has 64 bits, but
-- one in a vector only as many as a number, so a task takes vectors only where those will do.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local linear = require("viewfold.formula.linear")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")

local vectorize = {}

-- An axis with a fixed length below this would leave most of a vector idle.
local SHORTEST = 4

-- A sum whose terms cost more than this is not held up by its loads, and gains nothing by a tile.
local CHEAP_TERM = 12

--- What the choice needs to know.
---@class Surroundings
---@field graph Graph
---@field order Axis[] from the outermost to the innermost
---@field fits fun(node: Node): boolean 32 bits hold an integer in any call of a usual size
---@field last_axis fun(stored: Node|Returned): Axis? that along which its elements are adjacent

---@param g Graph
---@param spots Spot[]
---@param axis Axis
---@return boolean
local function are_linear(g, spots, axis)
  return not tables.any(spots, function(spot)
    return not linear.slope(g, spot.position, axis)
  end)
end

--- The integers that would lie in vectors along an axis. A position is not among them: it is
--- computed for the first slot, and has a slope.
---@param task NestTask
---@param axis Axis
---@return Node[]
function vectorize.narrow_integers(task, axis)
  local narrow, seen = {}, {}
  local function enter(node, is_in_vector)
    node = tasks.resolve(node)
    local varies = axes.has(node.axes, axis)
    narrow[#narrow + 1] = node.type == "integer" and (varies or is_in_vector) and node or nil
    if varies and not seen[node] and not task.is_loaded(node) then
      seen[node] = true
      for index = node.op == "at" and 2 or 1, node.op == "at" and 2 or #node do
        enter(node[index], true)
      end
    end
  end
  local reduces = graph.reduces(task.node) and task.kind ~= "map"
  for index, root in ipairs(tasks.roots(task)) do
    if not reduces or index <= #task.node - #task.node.along.placed then
      enter(root, true)
    end
  end
  local is_position = reduces and operations.by_name[task.node.op].gives == "integer"
  narrow[#narrow + 1] = reduces and task.node.type == "integer" and not is_position and task.node
    or nil
  return narrow
end

---@param around Surroundings
---@param task NestTask
---@param axis Axis
---@return boolean
local function can_take_vectors(around, task, axis)
  local own = task.kind ~= "map" and task.kind ~= "check" and graph.spots(task.node) or {}
  local is_offset = task.window and task.window.offset == axis
  if task.kind == "check" or is_offset or (axis.length or SHORTEST) < SHORTEST then
    return false
  end
  for _, spot in ipairs(task.kind == "fold" and own or {}) do
    if axes.has(spot.position.axes, axis) or not axes.has(task.aligned, axis) then
      return false
    end
  end
  return are_linear(around.graph, own, axis)
    and not tables.any(task.reads, function(read)
      return not are_linear(around.graph, read.spots, axis)
    end)
    and not tables.any(vectorize.narrow_integers(task, axis), function(node)
      return not around.fits(node)
    end)
end

--- What one access makes of vectors along an axis: more for adjacent elements, less for strides.
--- One with more axes is made more often, and counts for more.
---@param around Surroundings
---@param access {source: Node|Returned, spots: Spot[], axes: integer}
---@param axis Axis
---@return number
local function favour(around, access, axis)
  local last = around.last_axis(access.source)
  if not last or not axes.has(access.axes, axis) then
    return 0
  end
  local is_adjacent = last == axis
  for _, spot in ipairs(access.spots) do
    if spot.axis == last then
      is_adjacent = linear.constant_slope(around.graph, spot.position, axis) == 1
    end
  end
  return (is_adjacent and 1 or -1) * 4 ^ axes.count(access.axes)
end

--- A task's reads, and its write.
---@param task NestTask
---@return table[]
local function accesses_of(task)
  local write = { source = task.output or task.node, spots = {}, axes = task.aligned }
  if task.kind == "sum" or task.kind == "fold" then
    write.spots = graph.spots(task.node)
  end
  for _, spot in ipairs(write.spots) do
    write.axes = write.axes | spot.position.axes
  end
  local own = tables.filter(task.reads, function(read)
    return read.axes & ~task.axes == 0
  end)
  return tables.join(own, { write })
end

--- Whether a task reduces an axis that only shifts a position, as j does in x[2 * c + j]. Such an
--- axis is usually short, while each slot along the other has a whole reduction to itself.
---@param task NestTask
---@param axis Axis
---@return boolean
local function is_stencil(task, axis)
  local shifts = false
  for _, read in ipairs(axes.has(task.aligned, axis) and {} or task.reads) do
    if axes.has(read.source.axes, axis) then
      return false
    end
    shifts = shifts
      or tables.any(read.spots, function(spot)
        return axes.has(spot.position.axes, axis) and spot.position.axes & task.aligned ~= 0
      end)
  end
  return shifts
end

--- Whether the slots along an axis would share a factor of the dot products that a task has in it,
--- as the rows of a matrix share a vector. That is then loaded and widened once for them all.
---@param task NestTask
---@param axis Axis
---@return boolean
local function shares_bytes(task, axis)
  return axis ~= axes.LANE
    and axes.has(task.aligned, axis)
    and tables.any(task.reads, function(read)
      return read.axes & ~task.axes ~= 0 and not axes.has(read.axes, axis)
    end)
end

--- The best of some axes for a task's vectors; nil if none will do. A tie goes to the innermost.
---@param around Surroundings
---@param task NestTask
---@param candidates integer
---@return Axis? axis
---@return number score
function vectorize.choose(around, task, candidates)
  local best, best_score = nil, -math.huge
  for _, axis in ipairs(axes.within(around.order, task.axes & candidates)) do
    local score = axes.has(task.aligned, axis) and 0.5 or 0
    for _, access in ipairs(accesses_of(task)) do
      score = score + favour(around, access, axis)
    end
    score = is_stencil(task, axis) and -math.huge or shares_bytes(task, axis) and math.huge or score
    if score >= best_score and can_take_vectors(around, task, axis) then
      best, best_score = axis, score
    end
  end
  return best, best_score
end

-- ---- Register tiles ----

--- The axes of a sum that its accumulators stay in registers for.
---@param task NestTask
---@return integer
function vectorize.inner_axes(task)
  local inner = axes.set_of(task.node.along.over)
  for _, spot in ipairs(graph.spots(task.node)) do
    inner = inner & ~spot.position.axes
  end
  return inner
end

---@param task NestTask
---@return boolean
function vectorize.is_cheap(task)
  local cost = 0
  tasks.walk(task, function(node, is_loaded)
    local is_computed = #node > 0 and not is_loaded and not node.scalar
    cost = cost + (is_computed and operations.by_name[node.op].cost or 0)
  end)
  return cost <= CHEAP_TERM
end

--- The named axes along which a sum reads some of its elements again, as a product of matrices does
--- along its rows and columns. Several positions on such an axis can share each load.
---@param task NestTask
---@return integer
function vectorize.reused_axes(task)
  local reused = 0
  for _, read in ipairs(task.kind == "sum" and vectorize.is_cheap(task) and task.reads or {}) do
    if read.axes & vectorize.inner_axes(task) ~= 0 then
      reused = reused | task.aligned & ~read.axes
    end
  end
  return axes.without_lane(reused)
end

--- If a sum with vectors along an inner axis reuses only one named axis, the lanes can be the
--- other side of its tile. That needs the operand with that axis to be the same in all lanes, as a
--- matrix is when it meets a batch of vectors.
---@param task NestTask
---@param vector Axis?
---@return Node? operand
function vectorize.shared_by_lanes(task, vector)
  local reused = vectorize.reused_axes(task)
  if axes.count(reused) ~= 1 or not vector or not axes.has(vectorize.inner_axes(task), vector) then
    return nil
  end
  local reads = tables.filter(task.reads, function(read)
    return read.axes & reused ~= 0 and axes.has(read.axes, vector)
  end)
  return #reads == 1 and not reads[1].producer and reads[1].source or nil
end

return vectorize
