-- The loops of a sum of numbers. It keeps a tile of accumulators in registers:
--
--                 vector of j   vector of j
--     row i       sums[0]       sums[1]        each load of a row serves two cells,
--     row i + 1   sums[2]       sums[3]        and each load of a vector serves all rows
--
-- The vectors lie along an axis of the tile, as here, or along an axis that is summed. A tile that
-- hangs over the end of an axis repeats the last position. That may be stored again, but is added
-- only once.
--
-- Every so many steps the accumulators are added to compensated totals, so the error of a sum does
-- not grow with its length.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local dots = require("viewfold.nests.write.dots")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local panels = require("viewfold.nests.write.panels")
local rounding = require("viewfold.formula.rounding")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")
local values = require("viewfold.nests.write.values")
local vectorize = require("viewfold.nests.vectorize")

local sums = {}

-- VF_STEPS_PER_RUN: a sum of no more terms needs no totals.
local STEPS_PER_RUN = 128

local COUNTERS = { "u", "v" }

--- One side of a tile.
---@class Side
---@field axis Axis
---@field size integer in positions or, along the vectors, in vectors

---@class Sum
---@field task NestTask
---@field outer Axis[]
---@field inner Axis[]
---@field sizes table<Axis, integer> of the sides
---@field panels table<Node, string> the buffers of the values that are packed

---@param side Side
---@return Expression
local function size_of(side)
  return ir.runtime("group", side.size)
end

--- Loads what all cells along an axis share. The compiler would do so for a plain load, but not for
--- one that branches on its stride.
---@param site NestSite
---@param sum Sum
---@param axis Axis
---@param column Operand the vector's place in the tile
---@return NestSite loaded
---@return IRStatement[]
local function load_shared(site, sum, axis, column)
  local computer, statements = values.computer(site, sum.task), {}
  tasks.walk(sum.task, function(node, is_loaded)
    if sum.panels[node] then
      local loading, value = panels.load(site, sum, node, column)
      statements, computer.known[node] = ir.all(statements, loading), value
    end
    if is_loaded and not axes.has(node.axes, axis) then
      computer:named(node)
    end
  end)
  return sites.with(site, { known = computer.known }), ir.all(statements, computer.statements)
end

--- Unrolled loops over the cells of a tile.
---@param site NestSite
---@param sides Side[]
---@param body fun(site: NestSite, cell: Operand, is_new: Expression?): IRStatement[]
---@param sum Sum? whose terms the body computes
---@return IRStatement[]
local function each_cell(site, sides, body, sum)
  local function enter(inner, depth, cell, is_new)
    local side, counter, loads = sides[depth], COUNTERS[depth], {}
    if not side then
      return body(inner, cell or 0, is_new)
    elseif sum and depth == #sides then
      inner, loads = load_shared(inner, sum, side.axis, cell or 0)
    end
    local axis, name = side.axis, site.kernel:name(side.axis)
    local _, last = sites.range(site, axis)
    local position = ir.of(site.kernel:name(axis, "tile")) + counter
    if axis == site.vector then
      position = ir.of(site.kernel:name(axis, "tile")) + counter * sites.WIDTH
    else
      local is_within = ir.index("lt", position, last)
      is_new = is_new and ir.operation("and", "bool", { is_new, is_within }) or is_within
      position = ir.runtime("at_most", position, ir.of(last) - 1)
    end
    cell = cell and cell * size_of(side) + counter or ir.of(counter)
    local rest = enter(sites.at(inner, axis, name), depth + 1, cell, is_new)
    local range = { 0, size_of(side) }
    return ir.all(
      loads,
      sites.loop("unrolled", counter, range, ir.let("int", name, position), rest)
    )
  end
  return enter(site, 1)
end

--- Whole groups of vectors along an axis, and then the rest one at a time.
---@param site NestSite
---@param side Side
---@param sides Side[] those so far
---@param body fun(site: NestSite, sides: Side[]): IRStatement[]
---@return IRStatement[]
local function each_group(site, side, sides, body)
  local axis, kernel, grouped = side.axis, site.kernel, side.size > 1
  local first, last = sites.range(site, axis)
  local step = grouped and size_of(side) * sites.WIDTH or sites.WIDTH
  local name, whole = kernel:name(axis, grouped and "tile" or nil), kernel:name(axis, "whole")
  local full = sites.with(sites.at(site, axis, name), { vector = axis, count = sites.WIDTH })
  return ir.scoped({
    ir.let("int", whole, ir.runtime("end_of_groups", first, last, step)),
    sites.loop(
      "vector",
      name,
      { first, whole, step },
      body(full, tables.join(sides, { grouped and side or nil }))
    ),
    sites.each_vector(site, axis, whole, function(rest)
      return body(rest, sides)
    end),
  })
end

--- Loops over some axes, each of which may add a side to the tile.
---@param site NestSite
---@param sum Sum
---@param list Axis[]
---@param sides Side[]
---@param body fun(site: NestSite, sides: Side[]): IRStatement[]
---@return IRStatement[]
local function each_tile(site, sum, list, sides, body)
  local axis = list[1]
  local function inside(inner, more)
    return each_tile(inner, sum, { table.unpack(list, 2) }, more or sides, body)
  end
  if not axis then
    return body(site, sides)
  elseif not sum.sizes[axis] then
    return sites.each(site, { axis }, sum.task.vector, inside)
  end
  local side = { axis = axis, size = sum.sizes[axis] }
  if axis == sum.task.vector then
    return each_group(site, side, sides, inside)
  end
  local first, last = sites.range(site, axis)
  local rest = inside(site, tables.join(sides, { side }))
  return {
    sites.loop("serial", site.kernel:name(axis, "tile"), { first, last, size_of(side) }, rest),
  }
end

--- Stores a finished sum, or adds a part of one to its place.
---@param computer Computer
---@param value Expression
---@return IRStatement[]
local function deliver(computer, value)
  local site, task = computer.site, computer.task --[[@as NestTask]]
  local place = site.kernel.places[task.output or task.node]
  local spots = computer:locate(graph.spots(task.node))
  if task.output and site.kernel.compiled.weighs then
    value = ir.operation("checked", "vec", { value })
  end
  local statement = (place.carries and access.add or access.store)(site, place, spots, value)
  return ir.all(computer.statements, statement)
end

--- A computer for a term, which has the sums of bytes in it already. The other loads go first: they
--- may branch, and gcc would hold all the products in memory meanwhile.
---@param site NestSite
---@param task NestTask
---@return Computer
local function start_term(site, task)
  local computer = values.computer(site, task, setmetatable({}, { __index = site.known }))
  if not task.inner_dots then
    return computer
  end
  local inner = {}
  tasks.walk(task, function(node, is_loaded)
    inner[#inner + 1] = task.inner_dots[node]
    if is_loaded and not task.inner_dots[node] then
      computer:named(node)
    end
  end)
  for _, sum in ipairs(inner) do
    local statements, value = dots.compute(site, sum)
    computer.statements, computer.known[sum.node] = ir.all(computer.statements, statements), value
  end
  return computer
end

---@param site NestSite
---@param sum Sum
---@param cell Operand
---@return IRStatement[]
local function add_term(site, sum, cell)
  local g, node, own = site.kernel.compiled.graph, sum.task.node, ir.item("sums", cell)
  local state = g:leaf("state", "number", -1, node)
  local computer = start_term(site, sum.task)
  computer.known[state] = values.of("vec", own)
  local is_fused = node.fuses and not sum.task.is_loaded(node[1])
  local step = is_fused and rounding.fused(g, node[1], state)
    or g:node("add", "number", state, node[1])
  local value = computer:all({ step })[1].expression
  if site.count == "count" and axes.has(axes.set_of(sum.inner), site.vector) then
    value = ir.runtime("vec_up_to", "count", value, own)
  end
  return ir.all(computer.statements, ir.assign(own, value))
end

--- Whether the inner loops may take more steps than a plain sum should.
---@param site NestSite
---@param sum Sum
---@return boolean
local function is_long(site, sum)
  local steps = 1.0
  for _, axis in ipairs(sum.inner) do
    steps = steps * (axis.length or site.blocks[axis] and site.blocks[axis].size or math.huge)
  end
  return steps > STEPS_PER_RUN
end

---@param sides Side[]
---@return Operand
local function count_cells(sides)
  return sides[2] and size_of(sides[1]) * size_of(sides[2]) or sides[1] and size_of(sides[1]) or 1
end

--- The sums of one tile, from start to end.
---@param site NestSite
---@param sum Sum
---@param sides Side[]
---@return IRStatement[]
local function sum_tile(site, sum, sides)
  local last, long = sum.inner[#sum.inner], is_long(site, sum)
  local is_across_slots = last == sum.task.vector
  local group = is_across_slots and (sum.sizes[last] or 1) > 1 and { size = sum.sizes[last] }
  local is_added = site.kernel.places[sum.task.output or sum.task.node].carries
  local function keeping(name, steps)
    return long and ir.call(ir.runtime(name, steps, "sums", "totals", "cells"))
  end
  return ir.all(
    ir.let("group", "cells", count_cells(group and { group } or sides)),
    ir.zeroed("vec", "sums", "cells"),
    long and { ir.buffer("total", "totals", "cells"), ir.variable("int", "steps", 0) },
    each_tile(site, sum, sum.inner, sides, function(inner, all_sides)
      return ir.all(
        each_cell(inner, all_sides, function(at_cell, cell)
          return add_term(at_cell, sum, cell)
        end, sum),
        keeping("count_step", ir.address("steps"))
      )
    end),
    keeping("settle_sums", "steps"),
    group and ir.assign(ir.item("sums", 0), ir.runtime("sum_of_vecs", "sums", "cells")),
    is_across_slots and ir.call(ir.runtime("add_up_slots", "sums", group and 1 or "cells")),
    each_cell(site, sides, function(at_cell, cell, is_new)
      local statements = deliver(values.computer(at_cell, sum.task), ir.item("sums", cell))
      return is_new and is_added and { sites.when(is_new, statements) } or statements
    end)
  )
end

--- The sides of a tile have 4 and 2 positions, which with their loads fill 16 registers. A sum that
--- reuses nothing takes 4 vectors at a time, to hide the latency of an addition. One vector of
--- dot products fills the registers by itself.
---@param site NestSite
---@param task NestTask
---@param open integer
---@return table<Axis, integer>
local function choose_sizes(site, task, open)
  local vector, sizes = task.vector, {}
  if not vector or not vectorize.is_cheap(task) then
    return sizes
  elseif task.inner_dots then
    return { [vector] = 1 }
  end
  local reused = sites.in_order(site, vectorize.reused_axes(task) & open & ~vector.bit)
  local is_summed = axes.has(vectorize.inner_axes(task), vector)
  local other = is_summed and (reused[#reused - 1] or site.same_in_all_lanes and axes.LANE)
  sizes[vector] = #reused == 0 and 4 or is_summed and 1 or panels.WIDTH
  if reused[1] then
    sizes[reused[#reused]] = 4
  end
  if reused[1] and other then
    sizes[other] = 2
  end
  return sizes
end

--- A block's positions go innermost, so that what they share is still in the cache.
---@param site NestSite
---@param task NestTask
---@return IRStatement[]
local function write_tiles(site, task)
  local open = nests.open_axes(task)
  local inner, blocked = vectorize.inner_axes(task) & open, 0
  for _, axis in ipairs(site.kernel.program.order) do
    blocked = blocked | (site.blocks[axis] and axis ~= task.vector and axis.bit or 0)
  end
  if inner == 0 then
    return sites.each(site, sites.in_order(site, open, task.vector), task.vector, function(at_term)
      local computer = start_term(at_term, task)
      return deliver(computer, computer:all({ task.node[1] })[1].expression)
    end)
  end
  local sum = { task = task, panels = {}, inner = sites.in_order(site, inner, task.vector) }
  sum.sizes = choose_sizes(site, task, open)
  sum.outer = tables.join(
    sites.in_order(site, open & ~inner & ~blocked, task.vector),
    sites.in_order(site, open & ~inner & blocked)
  )
  local packing = {}
  if is_long(site, sum) then
    site, packing = panels.prepare(site, sum)
  end
  return ir.all(
    packing,
    each_tile(site, sum, sum.outer, {}, function(at_tile, sides)
      return sum_tile(at_tile, sum, sides)
    end)
  )
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function sums.write(site, task)
  local by_columns, suits = panels.by_columns(site, task)
  if by_columns and suits then
    return { ir.when(suits, write_tiles(site, by_columns), write_tiles(site, task)) }
  end
  local shared = site.blocks[axes.LANE] and vectorize.shared_by_lanes(task, task.vector)
  if not shared then
    return write_tiles(site, task)
  end
  local stands_still = ir.index("eq", site.kernel.places[shared].strides[axes.LANE], 0)
  local pays =
    ir.operation("and", "bool", { stands_still, ir.index("gt", site.kernel:length(axes.LANE), 1) })
  local together = write_tiles(sites.with(site, { same_in_all_lanes = shared }), task)
  return { ir.when(pays, together, write_tiles(site, task)) }
end

--- Does something for each element of a sum that is added up in memory, as far as the loops around
--- the site leave it open.
---@param site NestSite
---@param task NestTask
---@param body fun(site: NestSite, place: NestPlace, carries: NestPlace): IRStatement[]
---@return IRStatement[]
local function each_total(site, task, body)
  local place = site.kernel.places[task.node]
  local carries = setmetatable({ name = place.carries }, { __index = place })
  local open = tables.filter(place.axes, function(axis)
    return not site.at[axis]
  end)
  return sites.each(site, open, open[#open], function(inner)
    return body(inner, place, carries)
  end)
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function sums.clear(site, task)
  return each_total(site, task, function(inner, place, carries)
    local zero = ir.runtime("vec_of", 0)
    return { access.store(inner, place, {}, zero), access.store(inner, carries, {}, zero) }
  end)
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function sums.settle(site, task)
  return each_total(site, task, function(inner, place, carries)
    local total, carry =
      access.load(inner, place, {}, "vec"), access.load(inner, carries, {}, "vec")
    return { access.store(inner, place, {}, ir.runtime("with_carry", total, carry)) }
  end)
end

return sums
