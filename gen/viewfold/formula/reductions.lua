-- Reductions in the graph, over any axes and under a condition.
--
-- A condition `labels == g`, where g is an axis that the labels lack, would have every element
-- tested for every group. It is taken out, and each element is sent to its own group instead.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local operations = require("viewfold.formula.operations")
local subscripts = require("viewfold.formula.subscripts")
local tables = require("viewfold.support.tables")

local reductions = {}

--- The elements that a reduction takes, and where it sends them.
---@class Domain
---@field over Axis[]
---@field mask Node?
---@field spots Spot[]
---@field may_be_empty boolean? it has had a condition

-- What an element that is left out acts as. The other reductions get the mask as an argument.
local NEUTRAL = { sum = 0, prod = 1, any = 0, all = 1, amax = -math.huge, amin = math.huge }

---@param g Graph
---@param op string
---@param type Type
---@return Node
local function neutral(g, op, type)
  local value = NEUTRAL[op]
  if type ~= "number" and math.abs(value) == math.huge then
    value = value < 0 and math.mininteger or math.maxinteger
  end
  return g:literal(value)
end

--- How many elements there are along some axes, as a number.
---@param g Graph
---@param over Axis[]
---@return Node
function reductions.size(g, over)
  local size
  for _, axis in ipairs(over) do
    local length = g:length(axis, "number")
    size = size and g:node("mul", "number", size, length) or length
  end
  return size
end

-- The reductions that divide another one by the count of their elements.
local AVERAGES = { mean = "sum", var = "squares" }

---@param g Graph
---@param op string
---@param value Node
---@param domain Domain
---@return Node
function reductions.apply(g, op, value, domain)
  local mask, spots = domain.mask, domain.spots
  if AVERAGES[op] then
    local count = reductions.size(g, domain.over)
    if mask or #spots > 0 then
      count =
        reductions.apply(g, "sum", mask or g:literal(1), { over = domain.over, spots = spots })
    end
    local total = reductions.apply(g, AVERAGES[op], value, domain)
    return g:node("div", "number", g:as(total, "number"), g:as(count, "number"))
  end
  local type = graph.argument_type(g, op, { value })
  if mask and NEUTRAL[op] then
    value, mask = g:apply("where", mask, value, neutral(g, op, type)), nil
  end
  local along = { over = domain.over, placed = tables.pluck(spots, "axis"), masked = mask ~= nil }
  along.may_be_empty = operations.by_name[op].needs_elements and domain.may_be_empty
  local arguments = tables.join({ g:as(value, type), mask }, tables.pluck(spots, "position"))
  return g:make(op, operations.by_name[op].gives or type, along, arguments)
end

---@param node Node a reduction
---@return Domain
function reductions.domain_of(node)
  local along = node.along --[[@as Along]]
  return { over = along.over, mask = along.masked and node[2] or nil, spots = graph.spots(node) }
end

-- ---- Groups ----

--- The conditions that a mask joins with `and`.
---@param mask Node
---@param found Node[]
---@return Node[]
local function conjuncts(mask, found)
  if mask.op == "and" and #found < 16 then
    return conjuncts(mask[2], conjuncts(mask[1], found))
  end
  return tables.join(found, { mask })
end

--- Matches a condition `axis == position`, and gives both sides. If the reduction keeps that axis,
--- this is a group-by. If it removes the axis, the condition picks one element, which only a sum
--- can use.
---@param condition Node
---@param op string
---@param domain Domain
---@return Spot?
local function spot_in(condition, op, domain)
  local over, taken = axes.set_of(domain.over), 0
  for _, spot in ipairs(domain.spots) do
    taken = taken | spot.position.axes
  end
  for side = 1, condition.op == "eq" and 2 or 0 do
    local own, position = condition[side], condition[3 - side]
    local is_free = own.op == "index" and own.axes & (position.axes | taken | graph.INDEX) == 0
    if is_free and (own.axes & over == 0 and position.axes & over ~= 0 or op == "sum") then
      return { axis = own.value, position = position }
    end
  end
end

--- Moves one condition of the form that spot_in knows from the mask to the spots, if there is one.
---@param g Graph
---@param op string
---@param value Node
---@param domain Domain is changed
---@return Node? value the element at that spot
local function take_group(g, op, value, domain)
  local conditions = domain.mask and conjuncts(domain.mask, {}) or {}
  for index, condition in ipairs(conditions) do
    local spot = spot_in(condition, op, domain)
    if spot then
      table.remove(conditions, index)
      domain.mask = nil
      if axes.has(axes.set_of(domain.over), spot.axis) then
        domain.over = axes.within(domain.over, ~spot.axis.bit)
        domain.mask = subscripts.inside(g, { spot })
      else
        table.insert(domain.spots, spot)
      end
      for _, other in ipairs(conditions) do
        other = g:as(subscripts.substitute(g, other, spot), "mask")
        domain.mask = domain.mask and g:apply("and", domain.mask, other) or other
      end
      return subscripts.substitute(g, value, spot)
    end
  end
end

--- sum(c) and sum(where(c, x, 0)) have a condition too.
---@param g Graph
---@param value Node
---@return Node value
---@return Node? mask
local function split_summand(g, value)
  if value.type == "mask" then
    return g:literal(1), value
  elseif value.op == "where" and value[3].op == "literal" and value[3].value == 0 then
    return value[2], value[1]
  end
  return value
end

--- A reduction as a formula writes it.
---@param g Graph
---@param op string
---@param value Node
---@param over Axis[]
---@param condition Node?
---@return Node
function reductions.written(g, op, value, over, condition)
  local mask = condition and g:as(condition, "mask")
  local plain = { over = over, mask = mask, spots = {}, may_be_empty = mask ~= nil }
  local domain, element = { over = over, mask = mask, spots = {}, may_be_empty = true }, value
  if op == "sum" and not mask then
    element, domain.mask = split_summand(g, value)
  end
  local grouped = take_group(g, op, element, domain)
  if not grouped then
    return reductions.apply(g, op, value, plain)
  end
  while grouped do
    element, grouped = grouped, take_group(g, op, grouped, domain)
  end
  if #domain.over == 0 and #domain.spots == 0 then
    return g:apply("where", domain.mask, element, g:literal(0))
  end
  return reductions.apply(g, op, element, domain)
end

return reductions
