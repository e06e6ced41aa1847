-- Where the values of a stage lie. A value is a variable if the row has only one. Otherwise it is
-- in scratch: in a slot that its team uses again for each of its rows or, if a later stage reads
-- it, in a buffer for all rows.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local ir = require("viewfold.loops.ir")
local sites = require("viewfold.nests.write.sites")
local stages = require("viewfold.grids.stages")
local storage = require("viewfold.nests.storage")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")

local places = {}

--- Goes through the teams of a launch.
---@type Axis
places.SLOT = { name = "slot", bit = stages.REPEAT.bit << 1 }

--- The lanes of one gradient, which are fewer than the call's if some share it.
---@class OwnLanes: Axis
---@field result integer

--- A buffer in scratch, for the values of a type on some axes.
---@param own GridKernel
---@param stem string
---@param type Type
---@param list Axis[]
---@return NestPlace
function places.in_scratch(own, stem, type, list)
  local extents = tables.map(list, function(axis)
    return { axis = axis }
  end)
  local place = own:make_place(stem, type == "number" and "vec" or "int64", extents)
  place.dtype, own.buffers[#own.buffers].stage = nil, list[1] == places.SLOT and own.stage or nil
  return place
end

--- The axes along which the stage itself needs more than one of a task's values.
---@param stage GridStage
---@param task GridTask
---@param near {task: NestTask, read: Read}[] its readers in the stage
---@return integer
local function open_axes(stage, task, near)
  local step = stage.cycle and stage.cycle.axis
  local has_one_step = step and storage.ring_size(task, near, step) == 1
  return task.node.axes & ~stage.grid & ~(step and has_one_step and step.bit or 0)
end

---@param own GridKernel
---@param task GridTask
---@param node Node
local function place_value(own, task, node)
  local stage, stem = own.stage, own.writer:name_of(node)
  local near = tables.filter(task.readers, function(reader)
    return stage.has[reader.task]
  end)
  local open = open_axes(stage, task, near) & ~own.form.absent
  if #near < #task.readers then
    local all = axes.within(own.order, node.axes & ~own.form.absent)
    own.far[node] = places.in_scratch(own, stem, node.type, all)
  end
  if open == 0 and not task.window and not stages.scatters(task) then
    local type = node.type == "number" and "vec" or "int"
    local place = { type = type, is_variable = true, axes = {}, strides = {}, extents = {} }
    own.places[node] = place --[[@as NestPlace]]
  else
    local list = tables.join({ places.SLOT }, axes.within(own.order, open))
    own.places[node] = own.far[node] or places.in_scratch(own, stem, node.type, list)
    own.is_read_back[task] = near[1] ~= nil or nil
  end
end

--- Gives places to the values of the kernel's present stage.
---@param own GridKernel
---@return IRStatement[] declarations of the variables that cannot wait for their first value
function places.begin_stage(own)
  own.is_read_back = {}
  for node, place in pairs(own.far) do
    own.places[node] = place
  end
  local variables = {}
  for _, task in ipairs(own.stage.tasks) do
    for _, node in ipairs(task.stores) do
      place_value(own, task, node)
      variables[#variables + 1] = own.places[node].is_variable and { task = task, node = node }
        or nil
    end
  end
  return tables.map(variables, function(variable)
    local place = own.places[variable.node]
    if variable.task.cycle or next(own.is_read_back) then
      place.name = own.writer:claim(own.writer:name_of(variable.node) .. "_held")
      return ir.variable(place.type, place.name, place.type == "vec" and own:zero() or 0)
    end
  end)
end

--- Puts a value into a variable of the row. That is its own, unless one has been declared for it.
---@param computer Computer
---@param node Node
---@param value Value
---@return Value
local function hold(computer, node, value)
  local own = computer.site.kernel
  local place, stored = own.places[node], values.stored(computer.site, value, node.type)
  if place.name then
    table.insert(computer.statements, ir.assign(place.name, stored))
  else
    local name = own.writer:name_of(node)
    place.name = node.type == "mask" and own.writer:claim(name .. "_held") or name
    if stored.op ~= "name" or stored.text ~= place.name then
      table.insert(computer.statements, ir.let(place.type, place.name, stored))
    end
  end
  computer.known[node] = node.type == "mask" and computer.known[node] or nil
  return values.of(place.type, place.name)
end

--- A gradient that comes in several terms has those so far in a buffer of its own size.
---@param site NestSite
---@param task GridTask
---@param term Expression
---@return IRStatement
local function give_term(site, task, term)
  local own = site.kernel --[[@as GridKernel]]
  local output = task.output --[[@as Returned]]
  if task.precedes and not task.follows then
    local list = axes.within(own.order, axes.without_lane(output.axes))
    local lanes = own:lanes_of(task.gradient)
    own.so_far[output] = places.in_scratch(own, output.name, "number", tables.join({ lanes }, list))
  end
  local so_far = own.so_far[output]
  site = so_far and sites.at(site, so_far.axes[1], site.at[axes.LANE]) or site
  if task.follows then
    term = ir.operation("add", "vec", { access.load(site, so_far, {}, "vec"), term })
  end
  return task.precedes and access.store(site, so_far, {}, term) or own:give(site, output, term)
end

--- Takes one value of a task where it belongs. Variables are set by the computer's statements.
---@param computer Computer
---@param task GridTask
---@param node Node
---@param value Value
---@return IRStatement? store to memory
function places.deliver(computer, task, node, value)
  local site = computer.site
  local own = site.kernel --[[@as GridKernel]]
  if task.promise then
    return own:check_position(task.promise, value.expression)
  elseif task.output then
    return give_term(site, task, values.stored(site, value, node.type))
  elseif not own.places[node].is_variable then
    return access.store(site, own.places[node], {}, values.stored(site, value, node.type))
  end
  local held = hold(computer, node, value).expression
  return own.far[node] and access.store(site, own.far[node], {}, held)
end

return places
