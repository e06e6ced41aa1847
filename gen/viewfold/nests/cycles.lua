-- Puts tasks in an order in which each follows those that it reads. Tasks that read each other are
-- a cycle: a recurrence, which must go along one axis in one direction.

local axes = require("viewfold.formula.axes")
local strong_components = require("viewfold.support.components")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")

local cycles = {}

---@class Cycle
---@field axis Axis
---@field descends boolean

--- What is scheduled as one: a task, or the tasks of a cycle in the order of one step.
---@class Unit
---@field tasks NestTask[]
---@field cycle Cycle?

--- The sets of tasks that read each other. Each comes after those that it reads.
---@param list NestTask[]
---@param follows fun(read: Read): any
---@return NestTask[][]
local function find_components(list, follows)
  return strong_components(list, function(task)
    return tables.pluck(tables.filter(task.reads, follows), "producer")
  end)
end

---@param members NestTask[]
---@return Read[] reads those of one member by another, or by itself
local function inner_reads(members)
  local is_member, reads = {}, {}
  for _, task in ipairs(members) do
    is_member[task] = true
  end
  for _, task in ipairs(members) do
    for _, read in ipairs(task.reads) do
      reads[#reads + 1] = is_member[read.producer] and read or nil
    end
  end
  return reads
end

--- Why a cycle cannot go along an axis; nil if it can.
---@param members NestTask[]
---@param reads Read[]
---@param axis Axis
---@return string? problem
---@return boolean? descends
local function try_axis(members, reads, axis)
  local back, forth = false, false
  for _, read in ipairs(reads) do
    local shift = tasks.shift(read, axis)
    if not shift then
      return "reads itself along %s at a position that is no constant step"
    end
    back, forth = back or shift < 0, forth or shift > 0
  end
  for _, task in ipairs(members) do
    if not axes.has(task.aligned, axis) then
      return "steps along %s, and so may not reduce that axis"
    end
  end
  return back and forth and "steps both ways along %s: make it two, one after the other" or nil,
    forth
end

--- The tasks of one step in order; nil if they still read each other within a step.
---@param members NestTask[]
---@param reads Read[]
---@param axis Axis
---@return NestTask[]?
local function order_step(members, reads, axis)
  local is_present = {}
  for _, read in ipairs(reads) do
    is_present[read] = tasks.shift(read, axis) == 0
  end
  local ordered = tables.map(
    find_components(members, function(read)
      return is_present[read]
    end),
    function(component)
      return not tables.any(inner_reads(component), function(read)
        return is_present[read]
      end) and component[1]
    end
  )
  return #ordered == #members and ordered or nil
end

---@param g Graph
---@param members NestTask[]
---@param reads Read[]
---@param complain Complain
---@return Unit?
local function close_cycle(g, members, reads, complain)
  local reason
  for _, axis in ipairs(g.axes) do
    local steps = tables.any(reads, function(read)
      return (tasks.shift(read, axis) or 0) ~= 0
    end)
    local problem, descends = try_axis(members, reads, axis)
    local ordered = steps and not problem and order_step(members, reads, axis)
    if ordered then
      for _, read in ipairs(reads) do
        read.is_past = tasks.shift(read, axis) ~= 0
      end
      return { tasks = ordered, cycle = { axis = axis, descends = descends } }
    end
    problem = problem or "steps along %s and along another axis, but may go only along one"
    reason = reason or steps and problem:format(axis.name)
  end
  local named = tables.filter(tables.pluck(members, "node"), function(node)
    return node.name
  end)[1] or members[1].node
  local subject = named.name and "the recurrence of " .. named.name or "a recurrence"
  return complain(named.line, "%s %s", subject, reason or "has no step")
end

---@param g Graph
---@param list NestTask[]
---@param complain Complain
---@return Unit[]? units nil after a mistake
function cycles.order(g, list, complain)
  local components = find_components(list, function()
    return true
  end)
  local units = tables.map(components, function(members)
    local reads = inner_reads(members)
    return #reads == 0 and { tasks = members } or close_cycle(g, members, reads, complain)
  end)
  return #units == #components and units or nil
end

return cycles
