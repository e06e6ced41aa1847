-- Where the loops stand, and the loops that lead further in.

local ir = require("viewfold.loops.ir")
local tables = require("viewfold.support.tables")

local sites = {}

sites.WIDTH = ir.of("VF_WIDTH")

---@class NestSite
---@field kernel NestKernel
---@field at table<Axis, Operand> the positions. Along the vector, that of its first slot
---@field blocks table<Axis, {[integer]: Operand, size: integer}> a shared loop's present one
---@field vector Axis?
---@field count Operand? the slots of the vector that lie within the axis
---@field pace Operand? from the position of one slot to that of the next, if that is not 1
---@field same_in_all_lanes Node? an operand that is known to be
---@field copies table<Node, NestPlace>? of operands, which the loops read in their place
---@field known table<Node, Value>? what has been computed there already

---@alias Body fun(site: NestSite): IRStatement|IRStatement[]

---@param site NestSite
---@param changes table
---@return NestSite
function sites.with(site, changes)
  return setmetatable(changes, { __index = site })
end

---@param site NestSite
---@param axis Axis
---@param position Operand
---@return NestSite
function sites.at(site, axis, position)
  return sites.with(site, { at = setmetatable({ [axis] = position }, { __index = site.at }) })
end

--- The site of the element that is `age` older than the newest of the site's window.
---@param site NestSite
---@param window Window
---@param age Operand
---@return NestSite
function sites.at_age(site, window, age)
  local oldest = ir.of(site.kernel:length(window.offset)) - 1
  local offset = window.looks_back and age or age == 0 and oldest or oldest - age
  return sites.at(site, window.offset, offset)
end

---@param site NestSite
---@param axis Axis
---@return Operand first
---@return Operand last one past it
function sites.range(site, axis)
  local range = site.blocks[axis] or site.kernel:range(axis)
  return range[1], range[2]
end

--- The extents of a buffer on some axes. Within a loop over blocks, it has room for one block.
---@param site NestSite
---@param list Axis[]
---@return Extent[]
function sites.extents(site, list)
  return tables.map(list, function(axis)
    return { axis = axis, size = site.blocks[axis] and site.blocks[axis].size }
  end)
end

--- A loop whose body always has braces, since it may be a call that is wrapped.
---@param kind "serial"|"vector"|"unrolled"|"team"
---@param name string
---@param range Operand[]
---@param ... IRStatement|IRStatement[]|false
---@return IRStatement
function sites.loop(kind, name, range, ...)
  local loop = ir.loop(kind, name, range, ...)
  loop.one_line = false
  return loop
end

--- The same for a choice.
---@param condition Operand
---@param body IRStatement|IRStatement[]
---@return IRStatement
function sites.when(condition, body)
  local choice = ir.when(condition, body)
  choice.one_line = false
  return choice
end

--- A loop over an axis in vectors. The last of them may have idle slots.
---@param site NestSite
---@param axis Axis
---@param first Operand
---@param body Body
---@return IRStatement
function sites.each_vector(site, axis, first, body)
  local name, _, last = site.kernel:name(axis), sites.range(site, axis)
  local inner = sites.with(sites.at(site, axis, name), { vector = axis, count = "count" })
  local count = ir.let("slots", "count", ir.runtime("slots_before", last, name))
  return sites.loop("vector", name, { first, last, sites.WIDTH }, count, body(inner))
end

--- Whole groups of vectors along an axis, and then the rest one at a time.
---@param site NestSite
---@param axis Axis
---@param size Operand of a group, in vectors
---@param group fun(each: fun(body: Body): IRStatement): IRStatement[] `each` goes through it, as u
---@param rest Body
---@return IRStatement[]
function sites.each_group(site, axis, size, group, rest)
  local kernel, first, last = site.kernel, sites.range(site, axis)
  local name, tile, whole = kernel:name(axis), kernel:name(axis, "tile"), kernel:name(axis, "whole")
  local full = sites.with(sites.at(site, axis, name), { vector = axis, count = sites.WIDTH })
  local function each(body)
    local position = ir.let("int", name, ir.of(tile) + "u" * sites.WIDTH)
    return sites.loop("unrolled", "u", { 0, size }, position, body(full))
  end
  return ir.scoped({
    ir.let("int", whole, ir.runtime("end_of_groups", first, last, size * sites.WIDTH)),
    sites.loop("vector", tile, { first, whole, size * sites.WIDTH }, group(each)),
    sites.each_vector(site, axis, whole, rest),
  })
end

--- Nested loops over some axes, from the outermost.
---@param site NestSite
---@param list Axis[]
---@param vector Axis? goes in vectors, if it is among them
---@param body Body
---@param ending IRStatement? follows each round of each loop
---@return IRStatement[]
function sites.each(site, list, vector, body, ending)
  local axis = list[1]
  if not axis then
    return ir.all(body(site))
  end
  local function inside(inner)
    return ir.all(sites.each(inner, { table.unpack(list, 2) }, vector, body, ending), ending)
  end
  local name, first, last = site.kernel:name(axis), sites.range(site, axis)
  if axis == vector then
    return { sites.each_vector(site, axis, first, inside) }
  end
  return { sites.loop("serial", name, { first, last }, inside(sites.at(site, axis, name))) }
end

--- The axes of a set in the order for loops, with that of the vectors last.
---@param site NestSite
---@param set integer
---@param vector Axis?
---@return Axis[]
function sites.in_order(site, set, vector)
  local list = tables.filter(site.kernel.program.order, function(axis)
    return set & axis.bit ~= 0 and axis ~= vector
  end)
  list[#list + 1] = vector and set & vector.bit ~= 0 and vector or nil
  return list
end

return sites
