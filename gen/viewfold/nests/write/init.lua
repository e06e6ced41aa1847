-- From a schedule of nests to the loop IR, as the records that templates print.
-- <viewfold/detail/nests.h> has the engine's side, and "vector_nests.h" what the loops call.

local axes = require("viewfold.formula.axes")
local dots = require("viewfold.nests.write.dots")
local folds = require("viewfold.nests.write.folds")
local ir = require("viewfold.loops.ir")
local linear = require("viewfold.formula.linear")
local maps = require("viewfold.nests.write.maps")
local nests = require("viewfold.nests")
local ports = require("viewfold.nests.write.ports")
local prune = require("viewfold.loops.prune")
local sites = require("viewfold.nests.write.sites")
local sums = require("viewfold.nests.write.sums")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")
local windows = require("viewfold.nests.write.windows")

local write = {}

--- A position that is linear along an axis is within its own axis if it is so at both ends. The
--- second position is tried too, in case the slope is so steep that it wraps.
---@param site NestSite
---@param task NestTask
---@param list Axis[]
---@return IRStatement[]
local function write_check(site, task, list)
  local axis, promise = list[1], task.promise --[[@as Promise]]
  local function inside(inner)
    return write_check(inner, task, { table.unpack(list, 2) })
  end
  if not axis then
    local computer = values.computer(site, task)
    local position = computer:all({ task.node })[1].expression
    return ir.all(computer.statements, site.kernel:check_position(promise, position))
  elseif site.blocks[axis] or not linear.slope(site.kernel.compiled.graph, task.node, axis) then
    return sites.each(site, { axis }, nil, inside)
  end
  local name, probe, length =
    site.kernel:name(axis), site.kernel:name(axis, "probe"), site.kernel:length(axis)
  local position = ir.let("int", name, ir.runtime("probed", probe, length))
  local range = { 0, ir.runtime("at_most", length, 3) }
  return { sites.loop("serial", probe, range, position, inside(sites.at(site, axis, name))) }
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
local function write_task(site, task)
  if task.kind == "check" then
    return write_check(site, task, sites.in_order(site, nests.open_axes(task)))
  elseif task.kind == "map" then
    return maps.write(site, task)
  end
  return (task.kind == "sum" and sums or task.dot and dots or folds).write(site, task)
end

local write_items

---@param site NestSite
---@param loop NestLoop
---@return IRStatement|IRStatement[]
local function write_loop(site, loop)
  local own, axis = site.kernel, loop.axis
  local name, first, last = own:name(axis), sites.range(site, axis)
  if loop.window then
    return windows.write(site, loop)
  elseif loop.block then
    local block = { own:name(axis, "block"), own:name(axis, "end"), size = loop.block }
    local inner =
      sites.with(site, { blocks = setmetatable({ [axis] = block }, { __index = site.blocks }) })
    local ending =
      ir.let("int", block[2], ir.runtime("at_most", ir.of(block[1]) + loop.block, last))
    return sites.loop(
      "serial",
      block[1],
      { first, last, loop.block },
      ending,
      write_items(inner, loop.body, loop)
    )
  end
  local body = write_items(sites.at(site, axis, name), loop.body, loop)
  if loop.descends then
    local done = own:name(axis, "done")
    return sites.loop(
      "serial",
      done,
      { 0, last },
      ir.let("int", name, ir.of(last) - 1 - done),
      body
    )
  end
  return sites.loop("serial", name, { first, last }, body)
end

--- The variables that last for one round of a loop, or without one for the whole call.
---@param own NestKernel
---@param home NestLoop?
---@return IRStatement[]
local function declare_variables(own, home)
  local statements = {}
  for _, task in ipairs(own.program.tasks) do
    for _, node in ipairs(task.stores) do
      local place = own.places[node]
      if place.is_variable and own.program.storage[task].home == home then
        local zero = place.type == "vec" and ir.runtime("vec_of", 0) or 0
        statements[#statements + 1] = ir.variable(place.type, place.name, zero)
      end
    end
  end
  return statements
end

--- The results that depend on a task, or on any in a loop, as bits.
---@param item NestLoop|NestTask
---@return integer
local function served_by(item)
  local results = item.serves or 0
  for _, inner in ipairs(item.body or {}) do
    results = results | served_by(inner)
  end
  return results
end

--- Skips an item's statements in a call that wants none of its results. There is no need to ask
--- again what the loop around it has asked.
---@param own NestKernel
---@param item NestLoop|NestTask
---@param home NestLoop?
---@param statements IRStatement|IRStatement[]
---@return IRStatement|IRStatement[]
local function if_wanted(own, item, home, statements)
  local results = served_by(item)
  if not own.wanted or results == (home and served_by(home) or 0) then
    return statements
  end
  return ir.when(ir.operation("and", "int", { own.wanted, results }), statements)
end

---@param site NestSite
---@param items (NestLoop|NestTask)[]
---@param home NestLoop?
---@return IRStatement[]
function write_items(site, items, home)
  local program, statements = site.kernel.program, declare_variables(site.kernel, home)
  for _, item in ipairs(items) do
    local before, after = {}, {}
    for _, task in ipairs(program.tasks) do
      if program.storage[task] and program.storage[task].summed_around == item then
        before, after =
          ir.all(before, sums.clear(site, task)), ir.all(after, sums.settle(site, task))
      end
    end
    local own = item.body and write_loop(site, item --[[@as NestLoop]])
      or ir.scoped(write_task(site, item --[[@as NestTask]]))
    statements = ir.all(statements, if_wanted(site.kernel, item, home, ir.all(before, own, after)))
  end
  return statements
end

--- The loops of a program. Writing them adds to the kernel's opening and to its buffers.
---@param own NestKernel
---@param program NestProgram
---@return IRStatement[]
function write.loops(own, program)
  own:take_up(program)
  return write_items({ kernel = own, at = {}, blocks = {} }, program.items, nil)
end

--- A set of axes or streams, as C has it: a bit for each number.
---@param numbers integer[]
---@return string
local function bits_of(numbers)
  local bits = 0
  for _, number in ipairs(numbers) do
    bits = bits | 1 << number
  end
  return ("0x%x"):format(bits)
end

---@param op Description
---@param name "check"|"along"|"across"
---@return table?
local function write_function(op, name)
  local planned = op.compiled.nests --[[@as Nests]]
  if not planned[name] then
    return nil
  end
  local own = ports.kernel(op, name ~= "check" and planned.split or nil)
  local loops = write.loops(own, planned[name])
  local body = prune(ir.all(own.opening, loops))
  local buffers = tables.map(own.buffers, function(buffer)
    local record = { type = buffer.type, factor = buffer.factor, name = buffer.name }
    record.axes, record.whole =
      bits_of(tables.pluck(buffer.axes, "number")), axes.spell(buffer.axes)
    record.blocks = bits_of(tables.pluck(buffer.blocks, "number"))
    return record
  end)
  return { name = name, body = body, buffers = buffers }
end

--- The axes of the task that has the most to do.
---@param compiled Formula
---@return integer
local function busiest_axes(compiled)
  local busiest = 0
  for _, task in ipairs(compiled.nests.along.tasks) do
    local set = task.axes & ~(task.window and task.window.offset.bit or 0)
    for _, inner in pairs(task.inner_dots or {}) do
      set = set | inner.axes
    end
    busiest = axes.count(set) > axes.count(busiest) and set or busiest
  end
  return busiest
end

--- Whether vectors across the lanes pay even if they must be gathered. They do where a window or a
--- recurrence has no adjacent elements along the lane either, unless whole lanes would be stored.
---@param planned Nests
---@return boolean
local function favours_across(planned)
  for _, stored in pairs(planned.across and planned.across.storage or {}) do
    if #tables.pluck(stored.extents, "size") < #stored.extents then
      return false
    end
  end
  return planned.across ~= nil
    and tables.any(planned.along.tasks, function(task)
      return task.window and task.vector == task.window.axis or task.cycle and not task.vector
    end)
end

--- The functions of a kernel, and what vf_nests says of them.
---@param op Description
---@return table
function write.kernel(op)
  local compiled = op.compiled --[[@as Formula]]
  local planned = compiled.nests --[[@as Nests]]
  local loose = tables.map(compiled.operands, function(node)
    return planned.loose[node] and node.value
  end)
  return {
    functions = tables.map({ "check", "along", "across" }, function(name)
      return write_function(op, name)
    end),
    split = planned.split and planned.split.number or -1,
    busiest = bits_of(
      tables.pluck(axes.within(compiled.graph.axes, busiest_axes(compiled)), "number")
    ),
    favours_across = favours_across(planned),
    loose_operands = #loose > 0 and bits_of(loose),
    narrow_operands = bits_of(tables.map(compiled.exact_sources, function(node)
      return node.op == "operand" and node.type == "integer" and node.value
    end)),
    integer_results = bits_of(tables.map(compiled.outputs, function(output, index)
      return output.node.type ~= "number" and index - 1
    end)),
    scattered_results = bits_of(tables.map(planned.along.tasks, function(task)
      return task.output and task.kind == "sum" and task.output.stream - #compiled.operands
    end)),
  }
end

return write
