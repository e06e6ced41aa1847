-- Loops that take several positions at a time, on one axis or two. Each side of such a tile has
-- positions or vectors.

local ir = require("viewfold.loops.ir")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")

local tiles = {}

local COUNTERS = { "u", "v" }

--- One side of a tile.
---@class Side
---@field axis Axis
---@field size integer in positions or, along the vectors, in vectors
---@field has_vectors boolean
---@field overhangs boolean?

---@class Tiling
---@field task NestTask
---@field sizes table<Axis, integer> of the sides
---@field overhangs boolean? the last tile repeats its last position, so needs no loops of its own

--- Loads what all cells along the last side have in common.
---@alias Share fun(site: NestSite, axis: Axis, column: Operand): NestSite, IRStatement[]

---@param side Side
---@return Expression
local function size_of(side)
  return ir.runtime("group", side.size)
end

---@param sides Side[]
---@return Operand
function tiles.count_cells(sides)
  return sides[2] and size_of(sides[1]) * size_of(sides[2]) or sides[1] and size_of(sides[1]) or 1
end

--- Unrolled loops over the cells of a tile.
---@param site NestSite
---@param sides Side[]
---@param body fun(site: NestSite, cell: Operand, is_new: Expression?): IRStatement[]
---@param share Share?
---@return IRStatement[]
function tiles.each_cell(site, sides, body, share)
  local function enter(inner, depth, cell, is_new)
    local side, counter, loads = sides[depth], COUNTERS[depth], {}
    if not side then
      return body(inner, cell or 0, is_new)
    elseif share and depth == #sides then
      inner, loads = share(inner, side.axis, cell or 0)
    end
    local axis, name = side.axis, site.kernel:name(side.axis)
    local _, last = sites.range(site, axis)
    local position = ir.of(site.kernel:name(axis, "tile")) + counter
    if side.has_vectors then
      position = ir.of(site.kernel:name(axis, "tile")) + counter * sites.WIDTH
    elseif side.overhangs then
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

--- Whole groups along an axis, and then the rest one at a time.
---@param site NestSite
---@param side Side
---@param sides Side[] those so far
---@param body fun(site: NestSite, sides: Side[]): IRStatement[]
---@return IRStatement[]
local function each_group(site, side, sides, body)
  local axis, kernel, grouped = side.axis, site.kernel, side.size > 1
  local first, last = sites.range(site, axis)
  local unit = side.has_vectors and sites.WIDTH
  local step = unit and (grouped and size_of(side) * unit or unit) or size_of(side)
  local name, whole = kernel:name(axis, grouped and "tile" or nil), kernel:name(axis, "whole")
  local full =
    sites.with(sites.at(site, axis, name), unit and { vector = axis, count = unit } or {})
  local function rest(inner)
    return body(inner, sides)
  end
  local groups = body(full, tables.join(sides, { grouped and side or nil }))
  local single = kernel:name(axis)
  return ir.scoped({
    ir.let("int", whole, ir.runtime("end_of_groups", first, last, step)),
    sites.loop(unit and "vector" or "serial", name, { first, whole, step }, groups),
    unit and sites.each_vector(site, axis, whole, rest)
      or sites.loop("serial", single, { whole, last }, rest(sites.at(site, axis, single))),
  })
end

--- Loops over some axes, each of which may add a side to the tile.
---@param site NestSite
---@param tiling Tiling
---@param list Axis[]
---@param sides Side[]
---@param body fun(site: NestSite, sides: Side[]): IRStatement[]
---@return IRStatement[]
function tiles.each(site, tiling, list, sides, body)
  local axis = list[1]
  local function inside(inner, more)
    return tiles.each(inner, tiling, { table.unpack(list, 2) }, more or sides, body)
  end
  if not axis then
    return body(site, sides)
  elseif not tiling.sizes[axis] then
    return sites.each(site, { axis }, tiling.task.vector, inside)
  end
  local side = { axis = axis, size = tiling.sizes[axis], has_vectors = axis == tiling.task.vector }
  side.overhangs = tiling.overhangs and not side.has_vectors
  if not side.overhangs then
    return each_group(site, side, sides, inside)
  end
  local first, last = sites.range(site, axis)
  local rest = inside(site, tables.join(sides, { side }))
  return {
    sites.loop("serial", site.kernel:name(axis, "tile"), { first, last, size_of(side) }, rest),
  }
end

return tiles
