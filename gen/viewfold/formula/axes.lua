-- Axes, and sets of them. A set is the bits of an integer.

local tables = require("viewfold.support.tables")

local axes = {}

---@class Axis
---@field name string
---@field bit integer
---@field number integer? its place among the op's axes, from 0; nil for the leading ones
---@field length integer? if the description fixes it
---@field window Window? a gradient has added it, for all elements of such windows

-- VF_MAX_AXES.
axes.MOST = 16

--- The leading axes are taken as one, which goes from one lane to the next.
---@type Axis
axes.LANE = { name = "lane", bit = 1 }

--- The one axis of an op without brackets: the elements of a lane.
---@type Axis
axes.INDEX = { name = "index", bit = 2, number = 0 }

---@param name string
---@param number integer
---@return Axis
function axes.named(name, number)
  return { name = name, number = number, bit = 4 << number }
end

---@param list Axis[]
---@return integer
function axes.set_of(list)
  local set = 0
  for _, axis in ipairs(list) do
    set = set | axis.bit
  end
  return set
end

---@param set integer
---@param axis Axis
---@return boolean
function axes.has(set, axis)
  return set & axis.bit ~= 0
end

--- Those of a list that are in a set.
---@param list Axis[]
---@param set integer
---@return Axis[]
function axes.within(list, set)
  return tables.filter(list, function(axis)
    return axes.has(set, axis)
  end)
end

---@param set integer
---@return integer
function axes.without_lane(set)
  return set & ~axes.LANE.bit
end

---@param set integer
---@return integer
function axes.count(set)
  return set == 0 and 0 or 1 + axes.count(set & set - 1)
end

---@param list Axis[]
---@param name string
---@return Axis?
function axes.find(list, name)
  return tables.filter(list, function(axis)
    return axis.name == name
  end)[1]
end

--- The product of the lengths of some axes. It is infinite unless the description fixes them all.
---@param list Axis[]
---@return number
function axes.most_positions(list)
  local product = 1.0
  for _, axis in ipairs(list) do
    product = product * (axis.length or math.huge)
  end
  return product
end

--- The axes of an operand or a result, apart from the leading ones.
---@param item Param|Result
---@param set integer those along which its value changes
---@return Axis[]
function axes.of_tensor(item, set)
  return item.brackets and item.brackets.axes or axes.within({ axes.INDEX }, set)
end

---@param list Axis[]
---@return string
function axes.spell(list)
  return table.concat(tables.pluck(list, "name"), ", ")
end

return axes
