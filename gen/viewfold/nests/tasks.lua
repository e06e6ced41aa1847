-- From a graph to tasks. A task is one nest of loops, which stores a value for later tasks or gives
-- a result. All other nodes are computed where they are used.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local keep = require("viewfold.nests.keep")
local linear = require("viewfold.formula.linear")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")
local windows = require("viewfold.formula.windows")

local tasks = {}

-- Each term that is added straight to a result is a nest of loops, so their number has a limit.
local MOST_DIRECT_TERMS = 16

--- A load of an operand or of a stored value.
---@class Read
---@field source Node
---@field producer NestTask? nil for an operand
---@field spots Spot[] none if it is read where the loops stand
---@field axes integer those along which its address changes
---@field shifts table<Axis, integer|false> the constant shift of each spot, if it is one
---@field is_past boolean? it is of an earlier step of a recurrence

--- What values are computed for.
---@class Loader
---@field is_loaded fun(node: Node): boolean whether it reads a node that it uses
---@field node Node? the one that it gives

---@class NestTask: Loader
---@field kind "map"|"sum"|"fold"|"window"|"check" a sum is of numbers. A fold is any other kind
---@field node Node
---@field stores Node[] the values that it stores. The reductions of one family share a task
---@field output Returned? the result that it gives, in their place
---@field result integer? its number, from 0
---@field serves integer? the results that depend on it, as bits
---@field promise Promise? of a check: that a subscript without an else is within its axis
---@field window Window?
---@field axes integer those of its loops
---@field aligned integer those of them along which it writes where it stands
---@field reads Read[]
---@field readers {task: NestTask, read: Read}[]
---@field cycle Cycle?
---@field vector Axis? along which its vectors lie
---@field is_gathered boolean? its tensors are not adjacent along that
---@field dot Axis? it is a sum of products of bytes along this axis, and has no other vectors
---@field inner_dots table<Node, NestTask>? such sums that it computes where it uses them
---@field path NestLoop[] the shared loops around it, from the outermost

--- A recurrence reads a value before its definition, through a leaf. This gives the value.
---@param node Node
---@return Node
function tasks.resolve(node)
  return node.stands_for and tasks.resolve(node.stands_for) or node
end

--- The nodes that a task computes or loads first.
---@param task NestTask
---@return Node[]
function tasks.roots(task)
  local is_own = task.kind ~= "map" and task.kind ~= "check"
  return is_own and tables.join(task.node) or { task.node }
end

--- Calls `visit` once for each node that a task computes or loads, after its arguments. A task
--- computes the value that it stores, and loads that only through a subscript.
---@param task NestTask
---@param visit fun(node: Node, is_loaded: boolean)
function tasks.walk(task, visit)
  local seen = {}
  local function enter(node)
    node = tasks.resolve(node)
    if not seen[node] then
      seen[node] = true
      local is_loaded = task.is_loaded(node)
      for index = node.op == "at" and 2 or 1, is_loaded and 0 or #node do
        enter(node[index])
      end
      visit(node, is_loaded)
    end
  end
  for _, root in ipairs(tasks.roots(task)) do
    enter(root)
  end
end

---@param read Read
---@param axis Axis
---@return integer|false
function tasks.shift(read, axis)
  return read.shifts[axis] == nil and 0 or read.shifts[axis]
end

-- ---- Finding them ----

---@class Finder
---@field graph Graph
---@field list NestTask[]
---@field producers table<Node|string, NestTask>
---@field shared table<Node, boolean> the values that are loaded wherever they are used
local Finder = {}
Finder.__index = Finder

---@param node Node
---@param fields table
---@return NestTask
function Finder:add(node, fields)
  local task = fields --[[@as NestTask]]
  task.node, task.stores, task.reads, task.readers, task.path = node, task.stores or {}, {}, {}, {}
  local offset = task.window and task.window.offset.bit or 0
  function task.is_loaded(other)
    local is_shared = self.shared[other] and other ~= task.stores[1] and other.axes & offset == 0
    return other.op == "operand" or graph.reduces(other) or is_shared or false
  end
  self.list[#self.list + 1] = task
  return task
end

---@param node Node
---@return table
function Finder:describe_reduction(node)
  local along = node.along --[[@as Along]]
  local window = windows.of(self.graph, node)
  local kind = window and "window" or node.op == "sum" and node.type == "number" and "sum" or "fold"
  local aligned = node.axes & ~axes.set_of(along.placed) & ~axes.set_of(along.over)
  return { kind = kind, window = window, axes = graph.element_axes(node), aligned = aligned }
end

---@param node Node
---@return NestTask
function Finder:producer_of(node)
  local family = operations.families[node.op]
  local key = family and graph.key_of(family, node, node.along) or node
  local plain = { kind = "map", axes = node.axes, aligned = node.axes }
  local task = self.producers[key]
    or self:add(node, graph.reduces(node) and self:describe_reduction(node) or plain)
  task.stores[#task.stores + 1] = not self.producers[node] and node or nil
  self.producers[key], self.producers[node] = task, task
  return task
end

---@param task NestTask
---@param source Node
---@param spots Spot[]
function Finder:add_read(task, source, spots)
  local read = { source = source, spots = spots, shifts = {} }
  read.axes = source.axes & ~axes.set_of(tables.pluck(spots, "axis"))
  for _, spot in ipairs(spots) do
    read.axes = read.axes | spot.position.axes
    read.shifts[spot.axis] = linear.shift_of(self.graph, spot) or false
  end
  if source.op ~= "operand" then
    read.producer = self:producer_of(source)
    table.insert(read.producer.readers, { task = task, read = read })
  end
  table.insert(task.reads, read)
end

--- Notes that a result depends on a task, and so on all that the task reads.
---@param task NestTask?
---@param bits integer
local function mark_serving(task, bits)
  if task and bits & ~(task.serves or 0) ~= 0 then
    task.serves = (task.serves or 0) | bits
    for _, read in ipairs(task.reads) do
      mark_serving(read.producer, bits)
    end
  end
end

--- Adds the reads of each task, and so the tasks that those need. From then on a task loads only
--- those: a node that its loops add, such as x - x in a state, may happen to be stored as well, but
--- perhaps only later.
---@return NestTask[]
function Finder:complete()
  for _, task in ipairs(self.list) do
    local loaded = {}
    tasks.walk(task, function(node, is_loaded)
      if is_loaded then
        loaded[node] = true
        self:add_read(task, node, {})
      elseif node.op == "at" then
        self:add_read(task, tasks.resolve(node[1]), graph.spots(node))
      end
    end)
    function task.is_loaded(node)
      return loaded[node] or node.op == "operand" or graph.reduces(node)
    end
  end
  for _, task in ipairs(self.list) do
    mark_serving(task, task.result and 1 << task.result or 0)
  end
  return self.list
end

--- The most axes of a value that is stored only because several loops need it. A lane's kernel that
--- stands alone computes an element again, and so needs no scratch.
---@param compiled Formula
---@return integer
local function shared_rank(compiled)
  local rank = 0
  for _, tensor in ipairs(tables.join(compiled.operands, compiled.outputs)) do
    rank = math.max(rank, axes.count(tensor.axes))
  end
  return compiled.is_one_item and compiled.graph.axes[1] == axes.INDEX and 1 or rank
end

---@param g Graph
---@param roots {node: Node, axes: integer}[]
---@param rank integer
---@param spared integer see keep.choose
---@return Finder
local function start(g, roots, rank, spared)
  local shared = keep.choose(roots, function(node)
    return windows.of(g, node)
  end, rank, spared)
  for _, node in ipairs((graph.needed(tables.pluck(roots, "node")))) do
    local source = node.op == "at" and tasks.resolve(node[1])
    if source and #source > 0 and not keep.is_address(source) then
      shared[source] = true
    end
  end
  return setmetatable({ graph = g, list = {}, producers = {}, shared = shared }, Finder)
end

--- Takes out of a gradient the terms that send elements to positions. Those are added straight to
--- the result: in a buffer of their own, each lane would pay for all positions.
---@param g Graph
---@param node Node
---@param is_direct fun(node: Node): boolean
---@param direct Node[] gets them
---@return Node? rest
local function split_terms(g, node, is_direct, direct)
  if is_direct(node) then
    direct[#direct + 1] = node
    return nil
  elseif node.op ~= "add" or node[1] == node[2] or #direct > MOST_DIRECT_TERMS then
    return node
  end
  local a, b =
    split_terms(g, node[1], is_direct, direct), split_terms(g, node[2], is_direct, direct)
  return a and b and g:node("add", "number", a, b) or a or b
end

---@param outputs Returned[]
---@param is_direct fun(output: Returned, sum: Node): boolean whether a term gets a task of its own
function Finder:add_results(outputs, is_direct)
  local _, uses = graph.needed(tables.pluck(outputs, "node"))
  for index, output in ipairs(outputs) do
    local direct = {}
    local rest = split_terms(self.graph, output.node, function(node)
      local is_sum = node.op == "sum" and node.type == "number"
      return is_sum and uses[node] == 1 and node.axes == output.axes and is_direct(output, node)
    end, direct)
    for _, term in ipairs(direct) do
      local task = self:add(term, self:describe_reduction(term))
      task.output, task.result = output, index - 1
    end
    if rest then
      local task = self:add(rest, { kind = "map", axes = output.axes, aligned = output.axes })
      task.output, task.result = output, index - 1
    end
  end
end

--- The subscripts without an else that a call must check, since they might be outside their axes.
---@param compiled Formula
---@return {node: Node, axes: integer, promise: Promise}[]
local function promised_positions(compiled)
  local distinct = tables.unique(compiled.promises, function(promise)
    return promise.axis.name .. " " .. promise.position.id
  end)
  return tables.map(distinct, function(promise)
    local least, largest = linear.bounds(promise.position)
    local is_proven = least and least >= 0 and largest < (promise.axis.length or 0)
    return not is_proven
      and { node = promise.position, axes = promise.position.axes, promise = promise }
  end)
end

---@param roots {node: Node, axes: integer, promise: Promise}[]
function Finder:add_checks(roots)
  for _, root in ipairs(roots) do
    self:add(root.node, { kind = "check", promise = root.promise, axes = root.axes, aligned = 0 })
  end
end

--- The tasks that give an op's results.
---@param op Description
---@param compiled Formula
---@return NestTask[]
function tasks.for_results(op, compiled)
  local finder = start(compiled.graph, compiled.outputs, shared_rank(compiled), -1)
  finder:add_results(compiled.outputs, function(output, sum)
    local is_gradient = op.results[output.stream - #compiled.operands + 1].gradient_of ~= nil
    return is_gradient and not compiled.is_one_item and #sum.along.placed > 0
  end)
  return finder:complete()
end

--- The tasks that check an op's positions.
---@param compiled Formula
---@return NestTask[]
function tasks.for_promises(compiled)
  local roots = promised_positions(compiled)
  local finder = start(compiled.graph, roots, shared_rank(compiled), -1)
  finder:add_checks(roots)
  return finder:complete()
end

--- Both, for a device. That computes a value again for each lane and each loop, rather than go to
--- memory for it.
---@param compiled Formula
---@param outputs Returned[]
---@param is_direct fun(output: Returned, sum: Node): boolean
---@return NestTask[]
function tasks.for_device(compiled, outputs, is_direct)
  local roots = promised_positions(compiled)
  local finder = start(compiled.graph, tables.join(outputs, roots), -1, ~axes.LANE.bit)
  finder:add_results(outputs, is_direct)
  finder:add_checks(roots)
  for _, task in ipairs(finder:complete()) do
    mark_serving(task, task.promise and -1 or 0)
  end
  return finder.list
end

return tasks
