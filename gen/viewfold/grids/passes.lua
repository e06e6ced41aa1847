-- Puts the tasks of a stage into passes, and finds the values that a team keeps in its registers
-- from one pass to the next.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local keep = require("viewfold.nests.keep")
local stages = require("viewfold.grids.stages")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")

local passes = {}

-- How many values a team keeps, and the cost in instructions from which one is worth that.
local MOST_KEPT, WORTH_KEEPING = 4, 8

--- How a team does some tasks.
---@alias Manner
---| "single" there is one value, which every member computes
---| "together" the members share the elements of reductions, and merge their states
---| "apart" each member takes some of the results, and reduces for those by itself
---| "scatter" each member owns some of the positions that elements are sent to
---| "window" a work item takes a block of windows

---@class GridPass: Loader
---@field manner Manner
---@field tasks GridTask[]
---@field shared Axis[] whose positions the members share out
---@field reduced Axis[]
---@field level integer it reads only passes of a lower one
---@field saves Node[] the values that it keeps in registers
---@field recalls Node[] those that it takes from there

---@param stage GridStage
---@param task GridTask
---@param order Axis[]
---@return GridPass
local function pass_for(stage, task, order)
  local open = task.axes & ~stage.grid & ~(stage.cycle and stage.cycle.axis.bit or 0)
  local kept, reduced =
    axes.within(order, open & task.aligned), axes.within(order, open & ~task.aligned)
  local pass = { tasks = {}, shared = {}, reduced = reduced, saves = {}, recalls = {} }
  if task.window then
    pass.manner, pass.shared = "window", kept
  elseif stages.scatters(task) then
    pass.manner, pass.shared = "scatter", tables.join(kept, task.node.along.placed)
  elseif kept[1] then
    pass.manner, pass.shared = "apart", kept
  else
    pass.manner, pass.shared = reduced[1] and "together" or "single", reduced
  end
  function pass.is_loaded(node)
    return tables.any(pass.tasks, function(own)
      return own.is_loaded(node)
    end)
  end
  return pass
end

--- The results come after all else, so that one loop can write them all.
---@param stage GridStage
---@return table<NestTask, integer>
local function find_levels(stage)
  local levels = {}
  for _, task in ipairs(stage.tasks) do
    levels[task] = task.output and #stage.tasks or 0
    for _, read in ipairs(task.reads) do
      local earlier = not read.is_past and levels[read.producer]
      levels[task] = math.max(levels[task], earlier and earlier + 1 or 0)
    end
  end
  return levels
end

---@param stage GridStage
---@param order Axis[]
---@return GridPass[]
local function group(stage, order)
  local list, by_key, levels = {}, {}, find_levels(stage)
  for index, task in ipairs(stage.tasks) do
    local pass = pass_for(stage, task, order)
    local key = ("%d %d %d"):format(
      levels[task],
      axes.set_of(pass.shared),
      axes.set_of(pass.reduced)
    )
    key = (pass.manner == "scatter" or pass.manner == "window") and tostring(index) or key
    if not by_key[key] then
      pass.level = levels[task] + (#list + 1) / (#stage.tasks + 1)
      list[#list + 1], by_key[key] = pass, pass
    end
    table.insert(by_key[key].tasks, task)
  end
  table.sort(list, function(a, b)
    return a.level < b.level
  end)
  return list
end

--- Notes the operands and the costly values that a pass has in common with an earlier one.
---@param pass GridPass
---@param computed_in table<Node, GridPass>
---@param kept table<integer|Node, Node> a list, and a set
local function find_recalls(pass, computed_in, kept)
  local roots = tables.join(table.unpack(tables.map(pass.tasks, tasks.roots)))
  local costs = keep.costs((graph.needed(roots)))
  local function is_recalled(node)
    local is_dear = node.op == "operand"
      or not pass.is_loaded(node) and costs[node] >= WORTH_KEEPING
    local has_room = #kept < MOST_KEPT or kept[node]
    return computed_in[node] and is_dear and has_room
  end
  for _, node in
    ipairs((graph.needed(roots, function(node)
      if is_recalled(node) and not kept[node] then
        kept[#kept + 1], kept[node] = node, node
        table.insert(computed_in[node].saves, node)
      end
      return kept[node] or pass.is_loaded(node) or node.op == "at"
    end)))
  do
    local changes = node.type == "number" and node.axes & axes.set_of(pass.shared) ~= 0
    pass.recalls[#pass.recalls + 1] = kept[node] and node or nil
    computed_in[node] = computed_in[node] or changes and pass or nil
  end
end

--- Whether a pass has one loop, over the elements that the stage's team is sized for.
---@param stage GridStage
---@param pass GridPass
---@return boolean
function passes.goes_along_row(stage, pass)
  return (pass.manner == "together" or pass.manner == "apart" and #pass.reduced == 0)
    and axes.set_of(pass.shared) == axes.set_of(stage.shared)
end

---@param stage GridStage
---@param order Axis[]
function passes.add(stage, order)
  stage.passes = group(stage, order)
  for _, pass in ipairs(stage.passes) do
    local leads = pass.manner == "together" and not stage.reduces
      or pass.shared[1] and not stage.shared
    stage.shared = leads and pass.shared or stage.shared
    stage.reduces = stage.reduces or pass.manner == "together"
  end
  local computed_in, kept = {}, {}
  for _, pass in ipairs(stage.shared and not stage.cycle and stage.passes or {}) do
    local is_plain = not tables.any(pass.tasks, function(task)
      return task.inner[1]
    end)
    if is_plain and passes.goes_along_row(stage, pass) then
      find_recalls(pass, computed_in, kept)
    end
  end
end

--- The operand that says how rows lie in memory: the largest of those that change both from row to
--- row and along one.
---@param stage GridStage
---@param order Axis[]
---@return Node? operand
---@return Axis? row_axis the innermost of the grid
function passes.guide(stage, order)
  local row_axis, best = table.remove(axes.within(order, stage.grid)), nil
  if not (stage.shared and row_axis) then
    return nil, nil
  end
  local both = (row_axis.bit | stage.shared[#stage.shared].bit) & ~stages.REPEAT.bit
  for _, read in ipairs(tables.join(table.unpack(tables.pluck(stage.tasks, "reads")))) do
    local is_larger = not best or axes.count(read.source.axes) > axes.count(best.axes)
    if not read.producer and both & ~read.axes == 0 and is_larger then
      best = read.source
    end
  end
  return best, row_axis
end

return passes
