-- Groups tasks into stages. The teams of one launch cannot wait for each other, so a task joins a
-- stage only if all that it reads from there is of its own row. It must also leave the grid large
-- enough to keep a device busy.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")

local stages = {}

--- Goes through the lanes that share a gradient, as those of a broadcast weight do.
---@type Axis
stages.REPEAT = { name = "repeat", bit = 4 << axes.MOST }

-- An axis of a fixed length up to this is no loss to a grid.
local SHORT = 32

---@class GridStage
---@field grid integer the axes of its rows
---@field tasks GridTask[]
---@field has table<NestTask, boolean>
---@field cycle Cycle? all of its tasks are in a serial loop along this
---@field passes GridPass[]
---@field shared Axis[]? those of the pass that its team is sized for; nil if it needs no team
---@field reduces boolean? its team merges states

---@param task NestTask
---@return boolean
function stages.scatters(task)
  return task.kind ~= "map" and graph.reduces(task.node) and #task.node.along.placed > 0
end

---@param task NestTask
---@return boolean
function stages.is_plain_reduction(task)
  return (task.kind == "sum" or task.kind == "fold") and not stages.scatters(task)
end

---@param task GridTask
---@return boolean
local function stands_alone(task)
  return task.gradient ~= nil or task.window ~= nil or stages.scatters(task)
end

--- The axes along which some tasks read nothing of each other's or of a stage's but where they are.
--- A block of windows writes for other rows, so its axis is free only if nothing follows it.
---@param list NestTask[]
---@param has table<NestTask, boolean>
---@return integer
local function free_axes(list, has)
  local free = -1
  for _, task in ipairs(list) do
    free = free & task.aligned & ~(task.cycle and task.window and task.window.axis.bit or 0)
    for _, read in ipairs(task.reads) do
      for _, spot in ipairs(has[read.producer] and read.spots or {}) do
        free = free & (tasks.shift(read, spot.axis) == 0 and -1 or ~spot.axis.bit)
      end
    end
  end
  return free
end

--- Whether a team has little enough to do for one row. A reduction may keep one more axis, as the
--- scores of attention do, unless only the lanes would then be left to share out. A map may have
--- one, besides those that the stage reduces.
---@param list NestTask[]
---@param grid integer with the axis of any recurrence
---@param long integer the axes that are not short
---@return boolean
local function suits_grid(list, grid, long)
  local reduced = 0
  for _, task in ipairs(list) do
    reduced = reduced | task.axes & ~task.aligned
  end
  return not tables.any(list, function(task)
    local open, is_map = task.aligned & long & ~grid, task.axes == task.aligned
    local most = (is_map or axes.without_lane(grid) ~= 0) and 1 or 0
    return axes.has(open, axes.LANE) or axes.count(is_map and open & ~reduced or open) > most
  end)
end

--- The grid that a stage would have with one more task; nil if the task cannot join it.
---@param stage GridStage
---@param task GridTask
---@param long integer
---@return integer?
local function grid_with(stage, task, long)
  local free, step = free_axes({ task }, stage.has), stage.cycle and stage.cycle.axis.bit or 0
  local reads_stage = tables.any(task.reads, function(read)
    return stage.has[read.producer]
  end)
  if task.cycle or stands_alone(task) or stands_alone(stage.tasks[1]) or step & ~free ~= 0 then
    return nil
  elseif not reads_stage then
    local is_covered = task.kind == "check" and free & ~stage.grid == 0
    return (is_covered or free == stage.grid | step) and stage.grid or nil
  end
  local grid = stage.grid & free
  local may_shrink = stages.is_plain_reduction(task)
  return (grid == stage.grid or may_shrink)
      and suits_grid(tables.join(stage.tasks, { task }), grid | step, long)
      and grid
    or nil
end

---@param unit Unit
---@return GridStage
local function begin_stage(unit)
  local stage = { tasks = tables.join(unit.tasks), has = {}, cycle = unit.cycle, passes = {} }
  for _, task in ipairs(unit.tasks) do
    stage.has[task] = true
  end
  stage.grid = free_axes(unit.tasks, stage.has)
  return stage
end

---@param units Unit[] each follows those that it reads
---@param order Axis[]
---@return GridStage[]
function stages.of(units, order)
  local found, is_placed = {}, {}
  local long = axes.set_of(tables.filter(order, function(axis)
    return (axis.length or math.huge) > SHORT
  end))
  local function is_waiting(read)
    return read.producer and not is_placed[read.producer]
  end
  while units[1] do
    local stage = begin_stage(table.remove(units, 1))
    for _, task in ipairs(stage.tasks) do
      is_placed[task] = true
    end
    units = tables.filter(units, function(unit)
      local task = unit.tasks[1] --[[@as GridTask]]
      local grid = not tables.any(task.reads, is_waiting) and grid_with(stage, task, long)
      if grid then
        stage.grid, stage.has[task], is_placed[task] = grid, true, true
        table.insert(stage.tasks, task)
      end
      return not grid
    end)
    found[#found + 1] = stage
  end
  return found
end

return stages
