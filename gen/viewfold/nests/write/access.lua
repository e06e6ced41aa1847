-- Loads and stores. Every subscript is tested where it is used, even one that the call has checked,
-- so nothing is ever read or written outside a place. Offsets are unsigned, and so may wrap
-- harmlessly at a position that is far outside.

local axes = require("viewfold.formula.axes")
local ir = require("viewfold.loops.ir")
local sites = require("viewfold.nests.write.sites")
local types = require("viewfold.support.types")

local access = {}

--- A spot, as expressions.
---@class Located
---@field axis Axis
---@field first Expression the position of the first slot
---@field slope Expression? from one slot to the next, unless it is uniform

---@class Address
---@field at Operand the offset of the first slot's element
---@field step Operand? to the next slot's, unless all slots have the same
---@field holds Expression? whether the uniform positions are within their axes
---@field slots Expression? the slots for which the others are, as bits

---@param sum Operand?
---@param position Operand
---@param stride Operand
---@return Operand
local function add_term(sum, position, stride)
  local is_one = type(position) == "table" and position.text == "1"
  local term = stride == 1 and position or is_one and stride or ir.of(position) * stride
  return sum and ir.of(sum) + term or term
end

---@param site NestSite
---@param extent Extent?
---@param position Operand
---@return Operand
local function within_extent(site, extent, position)
  if extent and extent.is_ring then
    return ir.runtime("in_ring", position, extent.size)
  end
  return extent and ir.of(position) - site.blocks[extent.axis][1] or position
end

---@param op string
---@param of string
---@param a Expression?
---@param b Expression
---@return Expression
local function joined(op, of, a, b)
  return a and ir.operation(op, of, { a, b }) or b
end

---@param site NestSite
---@param place NestPlace
---@param spots Located[]
---@return Address
local function find(site, place, spots)
  local address, given = {}, {}
  local function paced(slope)
    local is_one = slope.text == "1"
    return site.pace and (is_one and ir.of(site.pace) or ir.runtime("int_mul", slope, site.pace))
      or slope
  end
  for _, spot in ipairs(spots) do
    local length = site.kernel:length(spot.axis)
    given[spot.axis] = spot
    if spot.slope then
      local slots = ir.runtime("slots_within", spot.first, paced(spot.slope), length, site.count)
      address.slots = joined("and", "slots", address.slots, slots)
    else
      address.holds = joined("and", "bool", address.holds, ir.runtime("within", spot.first, length))
    end
  end
  local shared = site.kernel.places[site.same_in_all_lanes] == place and axes.LANE.bit or 0
  for _, axis in ipairs(axes.within(place.axes, ~shared)) do
    local spot, stride = given[axis], place.strides[axis]
    local position = within_extent(site, place.extents[axis], spot and spot.first or site.at[axis])
    local slope = spot and spot.slope or not spot and axis == site.vector and ir.of("1")
    address.at = add_term(address.at, position, stride)
    address.step = slope and add_term(address.step, paced(slope), stride) or address.step
  end
  address.at = address.at or 0
  return address
end

---@param place NestPlace
---@return boolean
local function has_numbers(place)
  return place.type == "element" or place.type == "number" or place.type == "vec"
end

--- A call whose first argument is a place. If that has a dtype, each dtype has its own function.
---@param name string
---@param place NestPlace
---@param ... Operand
---@return Expression
local function call_on(name, place, ...)
  local call = ir.runtime(place.verbs and place.verbs[name] or name, place.name, ...)
  call.dtype = place.dtype
  return call
end

--- The call that moves a vector, with its first arguments.
---@param verb string
---@param site NestSite
---@param place NestPlace
---@param address Address
---@param ... Operand
---@return Expression
local function move(verb, site, place, address, ...)
  local step, count = address.step or 0, site.count or 1
  local name = verb:format(has_numbers(place) and "vec" or "ivec")
  if has_numbers(place) or place.dtype then
    return call_on(name, place, address.at, step, count, ...)
  end
  return call_on(name, place, types.dtypes[place.type].enumerator, address.at, step, count, ...)
end

--- The value in a place: a vec, or for integers an ivec if `kind` says so and else an int.
---@param site NestSite
---@param place NestPlace
---@param spots Located[]
---@param kind string
---@param outside Expression? of that kind
---@return Expression
function access.load(site, place, spots, kind, outside)
  local address = find(site, place, spots)
  local value = place.is_variable and ir.of(place.name) or call_on("at", place, address.at)
  if address.slots and place.is_variable then
    local mask = ir.runtime("mask_of_slots", address.slots)
    value = kind == "vec" and value or ir.runtime("ivec_of", value)
    value = ir.operation("where", kind, { mask, value, outside })
  elseif address.slots then
    value = move("get_%s_or", site, place, address, address.slots, outside --[[@as Expression]])
  elseif place.format then
    value = call_on("get_loose_vec", place, place.format, address.at, address.step, site.count)
  elseif address.step then
    value = move("get_%s", site, place, address)
  elseif kind ~= "int" and place.type ~= "vec" then
    value = ir.runtime(kind .. "_of", value)
  elseif kind == "int" and place.type ~= "int" and place.type ~= "int64" then
    value = ir.operation("count", "bool", { value })
  end
  return address.holds and ir.operation("branch", kind, { address.holds, value, outside }) or value
end

--- Loads adjacent bytes as a factor of a sum of their products.
---@param site NestSite
---@param place NestPlace
---@param type "shorts"|"int8s"
---@return Expression
function access.load_bytes(site, place, type)
  return move("get_" .. type, site, place, find(site, place, {}))
end

--- Asks for the element that lies some positions further along an axis.
---@param site NestSite
---@param place NestPlace
---@param axis Axis
---@param distance Operand
---@return IRStatement
function access.prefetch(site, place, axis, distance)
  local ahead = sites.at(site, axis, ir.of(site.at[axis]) + distance)
  return ir.call(call_on("prefetch", place, find(ahead, place, {}).at))
end

---@param address Address
---@param statement IRStatement
---@return IRStatement
local function guarded(address, statement)
  return address.holds and sites.when(address.holds, statement) or statement
end

--- Adds a vec to what a place holds, without losing what the addition rounds away.
---@param site NestSite
---@param place NestPlace
---@param spots Located[]
---@param value Expression
---@return IRStatement
function access.add(site, place, spots, value)
  local address = find(site, place, spots)
  local slots = address.slots or ir.runtime("first_slots", site.count or 1)
  local call =
    ir.runtime("add_vec", place.name, place.carries, address.at, address.step or 0, slots, value)
  return guarded(address, ir.call(call))
end

--- Stores a vec, or for integers an ivec if the site has a vector and else an int. The spots must
--- be uniform.
---@param site NestSite
---@param place NestPlace
---@param spots Located[]
---@param value Expression
---@return IRStatement
function access.store(site, place, spots, value)
  local address = find(site, place, spots)
  if place.is_gradient then
    local step, count = address.step or 0, site.count or 1
    return ir.call(
      ir.runtime("give_vec", place.name, place.carries, address.at, step, count, value)
    )
  elseif address.step then
    return guarded(address, ir.call(move("put_%s", site, place, address, value)))
  end
  local one = has_numbers(place) and "put_one" or "put_int"
  local put = place.is_variable and ir.assign(place.name, value)
    or ir.call(call_on(one, place, address.at, value))
  return guarded(address, put)
end

return access
