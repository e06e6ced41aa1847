-- Lets tasks share their outer loops. A value that is made and used within one round of a loop
-- needs no room along that axis, which is how attention keeps a few rows of scores and not all.
--
-- The axis that shrinks the largest buffers is shared first, and the same is done inside its loop.
-- A loop takes a block of positions at a time if a task wants vectors or a tile along its axis.

local axes = require("viewfold.formula.axes")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")
local vectorize = require("viewfold.nests.vectorize")

local fuse = {}

-- The positions of a block. That of a tile is smaller where it may have to fit on the stack.
local BLOCK, SMALL_BLOCK, BLOCK_OF_LANES = 64, 16, 8
fuse.BLOCK = BLOCK -- VF_NEST_BLOCK

---@class NestLoop
---@field axis Axis
---@field block integer? its round is of so many positions, and not of one
---@field descends boolean?
---@field window Window? it slides this along its axis
---@field body (NestLoop|NestTask)[]

---@class Fusion
---@field order Axis[]
---@field wants table<NestTask, Axis> the axis that each one's tensors favour for vectors
---@field is_one_item boolean? there are no lanes, and even a row of scratch is worth sparing

---@param unit Unit
---@param test fun(task: NestTask): any
---@return boolean
local function holds_for_all(unit, test)
  return #tables.filter(unit.tasks, test) == #unit.tasks
end

--- Only a sum can take its terms in several rounds of a shared loop.
---@param unit Unit
---@param loop NestLoop
---@return boolean
local function can_join(unit, loop)
  local axis, cycle = loop.axis, unit.cycle
  if cycle and cycle.axis == axis then
    return cycle.descends == loop.descends
  end
  return holds_for_all(unit, function(task)
    local may_span = task.kind == "sum" and not cycle or task.kind == "check"
    local slides = task.window and task.window.axis == axis
    local reads_across = tables.any(cycle and task.reads or {}, function(read)
      return read.producer and read.producer.cycle == cycle and tasks.shift(read, axis) ~= 0
    end)
    return axes.has(may_span and task.axes or task.aligned, axis)
      and not slides
      and not reads_across
  end)
end

--- Whether a value is complete for a reader in the same round of a loop.
---@param read Read
---@param axis Axis
---@return boolean
local function is_in_step(read, axis)
  return axes.has(read.producer.aligned, axis) and tasks.shift(read, axis) == 0
end

--- Gives each unit the earliest phase in which it can run. Those in an odd one can share the loop.
---@param units Unit[]
---@param loop NestLoop
---@return table<NestTask, integer>
local function find_phases(units, loop)
  local phases = {}
  for _, unit in ipairs(units) do
    local parity, phase = can_join(unit, loop) and 1 or 0, 0
    for _, task in ipairs(unit.tasks) do
      for _, read in ipairs(task.reads) do
        local earlier = not read.is_past and phases[read.producer]
        local waits = earlier and earlier % 2 == 1 and not is_in_step(read, loop.axis)
        phase = math.max(phase, earlier and earlier + (waits and 1 or 0) or 0)
      end
    end
    for _, task in ipairs(unit.tasks) do
      phases[task] = phase + (phase + parity) % 2
    end
  end
  return phases
end

--- Whether a loop would shrink the buffer of a task. Where the engine lends the scratch, rows are
--- small enough as they are, but a recurrence may do without any.
---@param fusion Fusion
---@param task NestTask
---@param loop NestLoop
---@param phases table<NestTask, integer>
---@param settled integer the axes that buffers are small along already
---@return boolean
local function shrinks(fusion, task, loop, phases, settled)
  local recurs = task.cycle and task.cycle.axis == loop.axis and loop.descends ~= nil
  local is_within_step = task.cycle and axes.has(settled, task.cycle.axis)
  local is_large = recurs or axes.count(task.node.axes & ~settled) > (fusion.is_one_item and 0 or 1)
  return is_large
    and #task.readers > 0
    and phases[task] % 2 == 1
    and not tables.any(task.readers, function(reader)
      local is_past = reader.read.is_past
      local is_near = is_past and recurs or is_in_step(reader.read, loop.axis)
      return phases[reader.task] ~= phases[task] or not is_near or is_past and is_within_step
    end)
end

---@param units Unit[]
---@return NestTask[]
local function tasks_of(units)
  local list = {}
  for _, unit in ipairs(units) do
    table.move(unit.tasks, 1, #unit.tasks, #list + 1, list)
  end
  return list
end

--- Whether a task has the most to do, or as much as any, among some.
---@param task NestTask
---@param others NestTask[]
---@return boolean
local function is_heavy(task, others)
  return not tables.any(others, function(other)
    return other.axes ~= task.axes and other.axes & task.axes == task.axes
  end)
end

--- The size of the blocks that some tasks need along an axis: nil for none, and false if a block
--- would cut a sum that has its vectors there.
---@param fusion Fusion
---@param members NestTask[]
---@param loop NestLoop
---@return integer|false|nil
local function block_for(fusion, members, loop)
  local axis, block = loop.axis, nil
  for _, task in ipairs(loop.descends == nil and members or {}) do
    local has_vectors = fusion.wants[task] == axis and is_heavy(task, members)
    local is_inner = task.kind == "sum" and axes.has(vectorize.inner_axes(task), axis)
    if has_vectors and is_inner then
      return false
    elseif has_vectors then
      block = BLOCK
    elseif vectorize.reused_axes(task) & (is_inner and -1 or axis.bit) ~= 0 then
      block = block or fusion.is_one_item and SMALL_BLOCK or BLOCK
    end
  end
  return block
end

--- A loop along an axis, in the direction of the first recurrence that goes along it.
---@param units Unit[]
---@param axis Axis
---@return NestLoop
local function loop_along(units, axis)
  local cycle = tables.filter(tables.pluck(units, "cycle"), function(cycle)
    return cycle.axis == axis
  end)[1]
  return { axis = axis, descends = cycle and cycle.descends, body = {} }
end

---@param fusion Fusion
---@param units Unit[]
---@param open integer the axes that no loop around them has
---@param settled integer
---@return NestLoop? loop
---@return table<NestTask, integer> phases
local function choose_loop(fusion, units, open, settled)
  local best, best_phases, best_gain, all = nil, {}, 0, tasks_of(units)
  for _, axis in ipairs(axes.within(fusion.order, open)) do
    local loop = loop_along(units, axis)
    local phases = find_phases(units, loop)
    local gain = 0
    for _, task in ipairs(all) do
      local size = 16 ^ axes.count(task.node.axes & ~settled)
      gain = gain + (shrinks(fusion, task, loop, phases, settled) and size or 0)
    end
    local members = tables.filter(all, function(task)
      return phases[task] % 2 == 1
    end)
    if gain > best_gain and block_for(fusion, members, loop) ~= false then
      best, best_phases, best_gain = loop, phases, gain
    end
  end
  return best, best_phases
end

--- Splits the units of one phase into those that have nothing to do with each other.
---@param units Unit[]
---@return Unit[][]
local function connected_groups(units)
  local leaders, groups, by_leader = {}, {}, {}
  local function leader_of(task)
    return leaders[task] == task and task or leader_of(leaders[task])
  end
  for _, unit in ipairs(units) do
    for _, task in ipairs(unit.tasks) do
      leaders[task] = unit.tasks[1]
    end
  end
  for _, task in ipairs(tasks_of(units)) do
    for _, read in ipairs(task.reads) do
      if leaders[read.producer] then
        leaders[leader_of(read.producer)] = leader_of(task)
      end
    end
  end
  for _, unit in ipairs(units) do
    local leader = leader_of(unit.tasks[1])
    if not by_leader[leader] then
      groups[#groups + 1] = {}
      by_leader[leader] = groups[#groups]
    end
    table.insert(by_leader[leader], unit)
  end
  return groups
end

local arrange

--- Within its own loop, the tasks of a recurrence are like any others.
---@param fusion Fusion
---@param units Unit[]
---@param loop NestLoop
---@param open integer
---@param settled integer
---@return NestLoop
local function share_loop(fusion, units, loop, open, settled)
  local inner, bit = {}, loop.axis.bit
  for _, unit in ipairs(units) do
    local opens = unit.cycle and unit.cycle.axis == loop.axis
    for _, task in ipairs(opens and unit.tasks or {}) do
      inner[#inner + 1] = { tasks = { task } }
    end
    inner[#inner + 1] = not opens and unit or nil
  end
  local own = loop_along(units, loop.axis)
  own.block = block_for(fusion, tasks_of(units), own) or nil
  own.body = arrange(fusion, inner, open & ~bit, settled | bit)
  return own
end

---@param fusion Fusion
---@param units Unit[]
---@param open integer
---@param settled integer
---@return (NestLoop|NestTask)[]
function arrange(fusion, units, open, settled)
  local loop, phases = choose_loop(fusion, units, open, settled)
  if not loop then
    return tables.map(units, function(unit)
      local own = unit.cycle and loop_along({ unit }, unit.cycle.axis)
      return own and share_loop(fusion, { unit }, own, open, settled) or unit.tasks[1]
    end)
  end
  local by_phase, items = {}, {}
  for _, unit in ipairs(units) do
    local phase = phases[unit.tasks[1]]
    by_phase[phase] = tables.join(by_phase[phase] or {}, { unit })
  end
  for _, phase in ipairs(tables.sorted_keys(by_phase)) do
    for _, group in ipairs(connected_groups(by_phase[phase])) do
      local shares = phase % 2 == 1 and (#group > 1 or group[1].cycle)
      local made = shares and { share_loop(fusion, group, loop, open, settled) }
      items = tables.join(items, made or arrange(fusion, group, open & ~loop.axis.bit, settled))
    end
  end
  return items
end

---@param items (NestLoop|NestTask)[]
---@param path NestLoop[]
local function note_paths(items, path)
  for _, item in ipairs(items) do
    if item.body then
      note_paths(item.body, tables.join(path, { item }))
    else
      item.path = path
    end
  end
end

--- What does not depend on the lanes comes first. All else shares one loop over them.
---@param fusion Fusion
---@param units Unit[]
---@param is_across boolean the vectors lie across the lanes
---@return (NestLoop|NestTask)[]
function fuse.all(fusion, units, is_across)
  local once, each, lane = {}, {}, axes.LANE
  local loop = { axis = lane, block = is_across and BLOCK or nil }
  for _, unit in ipairs(units) do
    local has_lanes = axes.has(unit.tasks[1].axes, lane) and not fusion.is_one_item
    table.insert(has_lanes and each or once, unit)
    for _, task in ipairs(unit.tasks) do
      task.cycle = unit.cycle
      local tiles = vectorize.shared_by_lanes(task, fusion.wants[task])
      loop.block = loop.block or tiles and BLOCK_OF_LANES or nil
    end
  end
  loop.body = arrange(fusion, each, ~lane.bit, is_across and 0 or lane.bit)
  local items =
    tables.join(arrange(fusion, once, ~lane.bit, lane.bit), { #each > 0 and loop or nil })
  note_paths(items, {})
  return items
end

return fuse
