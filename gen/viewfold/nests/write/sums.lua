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
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local panels = require("viewfold.nests.write.panels")
local sites = require("viewfold.nests.write.sites")
local strips = require("viewfold.nests.write.strips")
local tables = require("viewfold.support.tables")
local terms = require("viewfold.nests.write.terms")
local tiles = require("viewfold.nests.write.tiles")
local values = require("viewfold.nests.write.values")
local vectorize = require("viewfold.nests.vectorize")

local sums = {}

-- VF_STEPS_PER_RUN: a sum of no more terms needs no totals.
local STEPS_PER_RUN = 128

---@class Sum: Tiling
---@field outer Axis[]
---@field inner Axis[]
---@field panels table<Node, string> the buffers of the values that are packed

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
  local function on_totals(name, steps)
    return long and ir.call(ir.runtime(name, steps, "sums", "totals", "cells"))
  end
  return ir.all(
    ir.let("group", "cells", tiles.count_cells(group and { group } or sides)),
    ir.zeroed("vec", "sums", "cells"),
    long and { ir.buffer("total", "totals", "cells"), ir.variable("int", "steps", 0) },
    tiles.each(site, sum, sum.inner, sides, function(inner, all_sides)
      return ir.all(
        tiles.each_cell(inner, all_sides, function(at_cell, cell)
          return terms.add(at_cell, sum, ir.item("sums", cell))
        end, function(at_row, axis, column)
          return terms.load_shared(at_row, sum, axis, column)
        end),
        on_totals("count_step", ir.address("steps"))
      )
    end),
    on_totals("settle_sums", "steps"),
    group and ir.assign(ir.item("sums", 0), ir.runtime("sum_of_vecs", "sums", "cells")),
    is_across_slots and ir.call(ir.runtime("add_up_slots", "sums", group and 1 or "cells")),
    tiles.each_cell(site, sides, function(at_cell, cell, is_new)
      local statements = terms.deliver(values.computer(at_cell, sum.task), ir.item("sums", cell))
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
      local computer = terms.start(at_term, task)
      return terms.deliver(computer, computer:all({ task.node[1] })[1].expression)
    end)
  end
  local sum = { task = task, panels = {}, inner = sites.in_order(site, inner, task.vector) }
  sum.sizes, sum.overhangs = choose_sizes(site, task, open), true
  sum.outer = tables.join(
    sites.in_order(site, open & ~inner & ~blocked, task.vector),
    sites.in_order(site, open & ~inner & blocked)
  )
  local packed, packing = site, {}
  if is_long(site, sum) then
    packed, packing = panels.prepare(site, sum)
  end
  local tiled = tiles.each(packed, sum, sum.outer, {}, function(at_tile, sides)
    return sum_tile(at_tile, sum, sides)
  end)
  tiled, sum.panels = ir.all(packing, tiled), {}
  return is_long(site, sum) and strips.instead_of(tiled, site, sum) or tiled
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function sums.write(site, task)
  local by_columns, is_quicker = panels.by_columns(site, task)
  if by_columns and is_quicker then
    return { ir.when(is_quicker, write_tiles(site, by_columns), write_tiles(site, task)) }
  end
  local shared = site.blocks[axes.LANE] and vectorize.shared_by_lanes(task, task.vector)
  if not shared then
    return write_tiles(site, task)
  end
  local is_broadcast = ir.index("eq", site.kernel.places[shared].strides[axes.LANE], 0)
  local pays =
    ir.operation("and", "bool", { is_broadcast, ir.index("gt", site.kernel:length(axes.LANE), 1) })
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
