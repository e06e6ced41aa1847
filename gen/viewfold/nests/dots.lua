-- Recognises a sum of products of 8-bit integers. The processor has instructions for those, which
-- multiply pairs of 16 bits and add them in 32. A factor may be any simple arithmetic on bytes that
-- stays within 16 bits, such as the unpacking of two halves of a byte.

local axes = require("viewfold.formula.axes")
local integers = require("viewfold.formula.integers")
local tables = require("viewfold.support.tables")

local dots = {}

local INT16_MAX, LARGEST_BYTE = 2 ^ 15 - 1, 255

-- With products up to this, 32 bits hold the sum of VF_BYTES_PER_RUN of them.
local LARGEST_PRODUCT = 2 ^ 16

-- Up to this many terms, a sum is short, and its loops are unrolled.
local SHORT = 128

local ON_SHORTS = tables.set("add sub mul neg band bor bxor shr")

---@param task NestTask
---@param node Node
---@param axis Axis
---@param last table<Node|Returned, Axis>
---@return boolean
local function fits_shorts(task, node, axis, last)
  if node.type ~= "integer" or integers.largest(node) > INT16_MAX then
    return false
  elseif not axes.has(node.axes, axis) then
    return true
  elseif task.is_loaded(node) then
    return (node.magnitude or math.huge) <= LARGEST_BYTE and last[node] == axis
  elseif node.op == "shr" then
    return not axes.has(node[2].axes, axis) and fits_shorts(task, node[1], axis, last)
  end
  return ON_SHORTS[node.op]
      and not tables.any(node, function(argument)
        return not fits_shorts(task, argument, axis, last)
      end)
    or false
end

--- The least and the greatest value of a factor that fits shorts. They are infinite unless it can
--- be computed in bytes that wrap.
---@param node Node
---@param axis Axis
---@return number low
---@return number high
local function range_of(node, axis)
  local op, largest = node.op, integers.largest(node)
  if op == "literal" then
    return node.value, node.value
  elseif not axes.has(node.axes, axis) then
    return -largest, largest
  elseif op == "operand" then
    return largest == LARGEST_BYTE and 0 or -largest, largest == LARGEST_BYTE and largest or 127
  end
  local low, high = range_of(node[1], axis)
  local other_low, other_high = range_of(node[2] or node[1], axis)
  if op == "add" then
    return low + other_low, high + other_high
  elseif op == "sub" then
    return low - other_high, high - other_low
  elseif op == "shr" and low >= 0 and high <= LARGEST_BYTE then
    return 0, high
  elseif
    op == "band"
    and math.max(high, other_high) < math.huge
    and math.max(low, other_low) >= 0
  then
    return 0, math.min(low >= 0 and high or math.huge, other_low >= 0 and other_high or math.huge)
  end
  return -math.huge, math.huge
end

--- Whether both factors are signed bytes, which some processors multiply without widening them.
---@param task NestTask
---@return boolean
function dots.has_int8s(task)
  return not tables.any(task.node[1], function(factor)
    local low, high = range_of(factor, task.dot --[[@as Axis]])
    return low < -128 or high > 127
  end)
end

--- The axis along which a task takes such products, if it does.
---@param task NestTask
---@param last table<Node|Returned, Axis> the axis along which each tensor's elements are adjacent
---@return Axis?
local function axis_of(task, last)
  local node, product = task.node, task.node[1]
  if task.kind ~= "fold" or node.op ~= "sum" or #node > 1 or product.op ~= "mul" then
    return nil
  elseif task.is_loaded(product) or integers.largest(product) > LARGEST_PRODUCT then
    return nil
  end
  return tables.filter(node.along.over, function(axis)
    return axes.has(product[1].axes & product[2].axes, axis)
      and fits_shorts(task, product[1], axis, last)
      and fits_shorts(task, product[2], axis, last)
  end)[1]
end

---@param task NestTask
---@return boolean
function dots.is_short(task)
  return axes.most_positions(task.node.along.over) <= SHORT
end

--- The sum that can compute a short one of bytes as it goes: its only reader, if that takes each
--- value once. The arithmetic of the two then overlaps the wait for memory.
---@param task NestTask
---@return NestTask?
local function host_of(task)
  local reader = task.dot and dots.is_short(task) and #task.readers == 1 and task.readers[1]
  local fits = reader
    and reader.task.kind == "sum"
    and #reader.task.node.along.placed == 0
    and #reader.read.spots == 0
    and reader.task.axes == task.aligned
    and #tables.pluck(task.reads, "producer") == 0
  return fits and reader and reader.task or nil
end

--- Finds the sums of bytes, and moves those that can be moved into their readers.
---@param list NestTask[]
---@param last table<Node|Returned, Axis>
---@return NestTask[] rest
function dots.find(list, last)
  return tables.filter(list, function(task)
    task.dot = axis_of(task, last)
    local host = host_of(task)
    if host then
      local others = tables.filter(host.reads, function(read)
        return read.producer ~= task
      end)
      host.reads, host.inner_dots = tables.join(others, task.reads), host.inner_dots or {}
      host.inner_dots[task.node] = task
    end
    return not host
  end)
end

return dots
