-- A lane's kernel takes no scratch, and so computes an element again in each pass. But the last
-- sum can park a costly value in the result, where the pass that writes the result finds it. That
-- is how softmax computes each exp once.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local keep = require("viewfold.nests.keep")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")

local parking = {}

-- The cost, in vector instructions, from which a value is worth a store and a load.
local WORTH_PARKING = 8

--- Whether a task would still read a tensor of the result's shape if it were given a value. That
--- tensor may be the result itself, and so be overwritten by then.
---@param task NestTask
---@param given Node
---@return boolean
local function reads_beside(task, given)
  local needed = graph.needed(tasks.roots(task), function(node)
    return node == given or task.is_loaded(node)
  end)
  return tables.any(needed, function(node)
    return node.op == "operand" and axes.without_lane(node.axes) ~= 0
  end)
end

--- The costly value that is made last, of those that two tasks both compute for each element.
---@param from NestTask
---@param to NestTask
---@return Node?
local function shared_value(from, to)
  local computed, costs, found = {}, keep.costs(graph.needed({ to.node })), nil
  tasks.walk(from, function(node, is_loaded)
    computed[node] = not is_loaded and node.type == "number" and axes.without_lane(node.axes) ~= 0
  end)
  tasks.walk(to, function(node)
    found = computed[node] and costs[node] >= WORTH_PARKING and node or found
  end)
  return found
end

---@param own PointerKernel
---@return Parked?
function parking.find(own)
  local items, named = own.compiled.nests.along.items, own.compiled.graph.axes
  local from, to = items[#items - 1], items[#items]
  local is_pair = #named == 1 and from and from.kind == "sum" and to.kind == "map" and to.output
  if
    not is_pair
    or not axes.has(to.axes, named[1])
    or own.places[to.output].dtype ~= own.number
  then
    return nil
  end
  ---@cast from NestTask
  ---@cast to NestTask
  local has_subscripts = tables.any(tables.join(from.reads, to.reads), function(read)
    return #read.spots > 0
  end)
  local node = not has_subscripts and #from.node.along.placed == 0 and shared_value(from, to)
  if node and not reads_beside(from, node) and not reads_beside(to, node) then
    return { node = node, from = from, to = to }
  end
end

return parking
