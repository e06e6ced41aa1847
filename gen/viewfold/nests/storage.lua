-- Where each stored value lies, and how much of it at a time.

local axes = require("viewfold.formula.axes")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")

local storage = {}

-- A recurrence that looks further back than this keeps all of its steps.
local LONGEST_RING = 64

--- One axis of a buffer. It has room for the whole axis, or else for `size` positions.
---@class Extent
---@field axis Axis
---@field size integer?
---@field is_ring boolean? those are the latest steps of a recurrence, and not the present block

---@class Storage
---@field extents Extent[] from the outermost. A value with none is a variable, unless it is summed
---@field home NestLoop? the innermost loop whose rounds have one each
---@field summed_around NestLoop|NestTask|nil it is summed in memory, from 0 before this runs

--- How many steps of a recurrence must be kept, as a power of two. One will do if only the value
--- itself reads the step before, and in the very place that it then overwrites.
---@param task NestTask
---@param readers {task: NestTask, read: Read}[] those that count
---@param axis Axis
---@return integer? size nil if all must be
function storage.ring_size(task, readers, axis)
  local size = 1
  for _, reader in ipairs(readers) do
    local read = reader.read
    local distance = read.is_past and math.abs(tasks.shift(read, axis) --[[@as integer]]) or 0
    local overwrites = distance == 1
      and reader.task == task
      and task.kind == "map"
      and #read.spots == 1
    if distance >= LONGEST_RING then
      return nil
    end
    while size <= distance and not overwrites do
      size = 2 * size
    end
  end
  return size
end

--- Whether all readers of a task are in its loop at `depth`, and read only what this round or a
--- recurrence's earlier one has made.
---@param task NestTask
---@param depth integer
---@return boolean within
---@return boolean looks_back
local function stays_within(task, depth)
  local loop, looks_back = task.path[depth], false
  for _, reader in ipairs(task.readers) do
    local is_past = reader.read.is_past and task.cycle.axis == loop.axis
    if
      reader.task.path[depth] ~= loop or not is_past and tasks.shift(reader.read, loop.axis) ~= 0
    then
      return false, false
    end
    looks_back = looks_back or is_past or false
  end
  return axes.has(task.aligned, loop.axis), looks_back
end

---@param task NestTask
---@return table<Axis, Extent|false> extents of the axes that are not whole; false for no room
---@return NestLoop? home
local function shrink(task)
  local extents, home = {}, nil
  for depth, loop in ipairs(task.path) do
    local axis, within, looks_back = loop.axis, stays_within(task, depth)
    local size = looks_back and storage.ring_size(task, task.readers, axis)
    if within and size then
      extents[axis] = size > 1 and { axis = axis, size = size, is_ring = true }
    end
    if not within or looks_back then
      break
    end
    extents[axis], home = loop.block and { axis = axis, size = loop.block } or false, loop
  end
  return extents, home
end

---@param task NestTask
---@return NestLoop|NestTask|nil
local function summed_around(task)
  for _, loop in ipairs(task.kind == "sum" and task.path or {}) do
    if not axes.has(task.aligned, loop.axis) then
      return loop
    end
  end
  return task.kind == "sum" and #task.node.along.placed > 0 and task or nil
end

--- A ring goes outside. So does the block of a tile if it would be last, so that vectors can run
--- along a whole axis.
---@param task NestTask
---@param order Axis[]
---@param is_across boolean
---@return Storage
function storage.of(task, order, is_across)
  local shrunk, home = shrink(task)
  local outer, inner, own = {}, {}, axes.within(order, task.node.axes)
  local last = table.remove(tables.filter(own, function(axis)
    return shrunk[axis] ~= false
  end))
  for _, axis in ipairs(own) do
    local extent = shrunk[axis]
    local is_outer = extent and (extent.is_ring or axis == last and axis ~= order[#order])
    if extent ~= false then
      is_outer = is_outer or axis == axes.LANE and not is_across
      table.insert(is_outer and outer or inner, extent or { axis = axis })
    end
  end
  return { extents = tables.join(outer, inner), home = home, summed_around = summed_around(task) }
end

return storage
