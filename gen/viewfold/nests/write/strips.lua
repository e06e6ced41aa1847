-- The loops of a few rows times a large matrix. A tile would walk down the matrix's columns, and
-- take a little from each of many rows. A strip is some thousand columns wide, and keeps its
-- accumulators in memory, so the matrix is read as it lies.
--
-- Each sum takes its terms in the same order and the same runs as in a tile. So the bits are the
-- same, and the choice may depend on a thread's share.

local axes = require("viewfold.formula.axes")
local ir = require("viewfold.loops.ir")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local terms = require("viewfold.nests.write.terms")
local tiles = require("viewfold.nests.write.tiles")
local values = require("viewfold.nests.write.values")

local strips = {}

local SUMS, TOTALS = "strip_sums", "strip_totals"

--- The accumulators are large, so all strips of a function share them.
---@param kernel NestKernel
local function declare_accumulators(kernel)
  if not kernel.has_strips then
    kernel.has_strips = true
    table.insert(kernel.opening, ir.buffer("vec", SUMS, "VF_STRIP_CELLS"))
    table.insert(kernel.opening, ir.buffer("total", TOTALS, "VF_STRIP_CELLS"))
  end
end

--- Goes through a strip row by row, with `cell` at the first accumulator of each group of vectors.
---@param site NestSite
---@param rows Axis?
---@param row fun(site: NestSite): IRStatement[]
---@return IRStatement[]
local function each_row(site, rows, row)
  return ir.scoped(ir.all(ir.variable("int", "cell", 0), sites.each(site, { rows }, nil, row)))
end

---@param site NestSite
---@param sum Sum
---@return IRStatement[]
local function add_to_row(site, sum)
  local columns = sum.task.vector --[[@as Axis]]
  local loaded, loads = terms.load_shared(site, sum, columns, 0)
  local tiling = { task = sum.task, sizes = { [columns] = 4 } }
  local adding = tiles.each(loaded, tiling, { columns }, {}, function(at_group, sides)
    return ir.all(
      tiles.each_cell(at_group, sides, function(at_cell, place)
        local cell = sides[1] and ir.of("cell") + place or "cell"
        return terms.add(at_cell, sum, ir.item(SUMS, cell))
      end),
      ir.assign("cell", ir.of("cell") + tiles.count_cells(sides))
    )
  end)
  return ir.all(loads, adding)
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
local function deliver_row(site, task)
  local own, total = ir.of(SUMS) + "cell", ir.of(TOTALS) + "cell"
  return sites.each(site, { task.vector }, task.vector, function(at_cell)
    return ir.all(
      ir.call(ir.runtime("settle_sums", "steps", own, total, 1)),
      terms.deliver(values.computer(at_cell, task), ir.item(SUMS, "cell")),
      ir.assign("cell", ir.of("cell") + 1)
    )
  end)
end

--- The sums of one strip, from start to end.
---@param site NestSite
---@param sum Sum
---@param rows Axis?
---@return IRStatement[]
local function sum_strip(site, sum, rows)
  local count = ir.runtime("count_strip", ir.address("steps"), SUMS, TOTALS, "cells")
  return ir.all(
    ir.variable("int", "steps", 0),
    ir.call(ir.runtime("clear_sums", SUMS, "cells")),
    sites.each(site, sum.inner, nil, function(at_step)
      local adding = each_row(at_step, rows, function(at_row)
        return add_to_row(at_row, sum)
      end)
      return ir.all(adding, ir.call(count))
    end),
    each_row(site, rows, function(at_row)
      return deliver_row(at_row, sum.task)
    end)
  )
end

--- Whether a sum has a matrix whose columns are not summed, and may be many. A kernel on pointers
--- spares its stack.
---@param site NestSite
---@param sum Sum
---@return boolean
local function may_be_wide(site, sum)
  local task, columns = sum.task, sum.task.vector
  if not columns or not sum.sizes[columns] or site.kernel.is_on_pointers or task.is_gathered then
    return false
  elseif columns.length or site.blocks[columns] or site.blocks[sum.inner[#sum.inner]] then
    return false
  end
  local inner = axes.set_of(sum.inner)
  return sum.sizes[columns] > 1
    and not axes.has(inner, columns)
    and tables.any(task.reads, function(read)
      return axes.has(read.source.axes, columns) and read.source.axes & inner ~= 0
    end)
end

---@param site NestSite
---@param axis Axis?
---@return Expression
local function count_positions(site, axis)
  if not axis then
    return ir.of(1)
  end
  local first, last = sites.range(site, axis)
  return first == 0 and ir.of(last) or ir.of(last) - first
end

--- Loops that take strips in a call that gains by them, and otherwise the given tiles.
---@param tiled IRStatement[]
---@param site NestSite
---@param sum Sum a long one
---@return IRStatement[]?
function strips.instead_of(tiled, site, sum)
  if not may_be_wide(site, sum) then
    return nil
  end
  local kernel, columns = site.kernel, sum.task.vector --[[@as Axis]]
  local others = axes.within(sum.outer, ~columns.bit)
  local rows = sum.sizes[others[#others]] and table.remove(others) or nil
  local height, first, last = count_positions(site, rows), sites.range(site, columns)
  local strip = { kernel:name(columns, "strip"), kernel:name(columns, "strip_end") }
  local width, steps = kernel:name(columns, "strip_width"), kernel:length(sum.inner[#sum.inner])
  local blocks = setmetatable({ [columns] = strip }, { __index = site.blocks })
  local loops = sites.each(site, others, nil, function(outer)
    return sites.loop(
      "serial",
      strip[1],
      { first, last, width },
      ir.let("int", strip[2], ir.runtime("at_most", ir.of(strip[1]) + width, last)),
      ir.let("int", "cells", height * ir.runtime("vectors_in", ir.of(strip[2]) - strip[1])),
      sum_strip(sites.with(outer, { blocks = blocks }), sum, rows)
    )
  end)
  declare_accumulators(kernel)
  return {
    ir.let("int", width, ir.runtime("strip_width", height, count_positions(site, columns), steps)),
    ir.when(ir.index("gt", width, 0), loops, tiled),
  }
end

return strips
