-- What the loops of one function share: its names, what it sets up before them, and the places that
-- they read and write.

local axes = require("viewfold.formula.axes")
local expressions = require("viewfold.loops.expressions")
local integers = require("viewfold.formula.integers")
local ir = require("viewfold.loops.ir")
local tables = require("viewfold.support.tables")

local kernel = {}

-- The variables of the loops.
local TAKEN = "cells count distance dots index lane nest steps sums totals u v"

--- Where the elements of a tensor or of a stored value lie.
---@class NestPlace
---@field name string of the pointer, or of the variable
---@field type string of an element: "element", "number", or an integer dtype
---@field is_variable boolean?
---@field axes Axis[]
---@field strides table<Axis, Operand>
---@field extents table<Axis, Extent> where it has only a block or a ring
---@field carries string? of what the additions to it have rounded away
---@field is_gradient boolean? `carries` is NULL in a call that does not sum it

---@class NestKernel
---@field op Description
---@field compiled Formula
---@field program NestProgram
---@field writer Writer
---@field opening IRStatement[] prune removes what is not used
---@field buffers {type: string, factor: integer, axes: Axis[], name: string}[] in the scratch
---@field places table<Node|Returned, NestPlace>
---@field names table<Axis, table<string, string>>
---@field scalars table<Node, Value> those in the opening, as are
---@field constants table<Node, Value> the vectors
---@field split Axis?
local Kernel = {}
Kernel.__index = Kernel

--- Declares a value before the loops.
---@param type string
---@param wanted string
---@param value Operand
---@return string name
function Kernel:declare(type, wanted, value)
  local name = self.writer:claim(wanted)
  table.insert(self.opening, ir.let(type, name, value))
  return name
end

--- The name of the position on an axis or, with a role, of another variable that belongs to it.
---@param axis Axis
---@param role string?
---@return string
function Kernel:name(axis, role)
  local names, key = self.names[axis], role or ""
  names[key] = names[key] or self.writer:claim(role and names[""] .. "_" .. role or names[""])
  return names[key]
end

---@param axis Axis
---@return Operand
function Kernel:length(axis)
  return axis.length or self.names[axis].length
end

--- The positions on an axis that this call is to do.
---@param axis Axis
---@return Operand[] range the first, and one past the last
function Kernel:range(axis)
  if axis == self.split then
    return { ir.field("nest", "first"), ir.field("nest", "last") }
  end
  return { 0, self:length(axis) }
end

--- Takes a buffer from the scratch.
---@param wanted string
---@param type string
---@param extents Extent[]
---@return string name
function Kernel:take_buffer(wanted, type, extents)
  local buffer = { type = type, factor = 1, axes = {} }
  for _, extent in ipairs(extents) do
    buffer.factor = buffer.factor * (extent.size or 1)
    buffer.axes[#buffer.axes + 1] = not extent.size and extent.axis or nil
  end
  buffer.name = self:declare(type .. "*", wanted, ir.item(ir.field("nest", "buffers"), #self.buffers))
  table.insert(self.buffers, buffer)
  return buffer.name
end

--- A row-major buffer.
---@param stem string
---@param element string
---@param extents Extent[]
---@return NestPlace
function Kernel:make_place(stem, element, extents)
  local place = { type = element, axes = tables.pluck(extents, "axis"), strides = {}, extents = {} }
  place.name = self:take_buffer(stem .. "_items", element, extents)
  local stride = 1 ---@type Operand
  for index = #extents, 1, -1 do
    local extent = extents[index]
    local axis, size = extent.axis, extent.size or self:length(extent.axis)
    stride = stride ~= 1 and self:declare("offset", stem .. "_" .. self:name(axis), stride) or 1
    place.strides[axis], place.extents[axis] = stride, extent.size and extent
    stride = stride == 1 and size or ir.of(stride) * size
  end
  return place
end

---@param node Node
---@param stored Storage
---@return NestPlace
function Kernel:place_of_value(node, stored)
  local stem = self.writer:name_of(node)
  if #stored.extents == 0 and not stored.summed_around then
    local type, name = node.type == "number" and "vec" or "int", self.writer:claim(stem .. "_held")
    return { name = name, type = type, is_variable = true, axes = {}, strides = {}, extents = {} }
  end
  local element = node.type == "number" and "number" or integers.always_fit(node) and "int32" or "int64"
  local place = self:make_place(stem, element, stored.extents)
  place.carries = stored.summed_around and self:take_buffer(stem .. "_carries", "number", stored.extents)
  return place
end

--- The engine makes the last axis of a tensor with brackets adjacent, unless that lies at `dim`.
---@param item Param|Result
---@param stem string
---@param set integer its axes
---@param port Expression
---@return NestPlace
function Kernel:place_of_tensor(item, stem, set, port)
  local own = item.brackets and item.brackets.axes or axes.within({ axes.INDEX }, set)
  local place = { axes = tables.join({ axes.LANE }, own), strides = {}, extents = {} }
  for _, axis in ipairs(place.axes) do
    local stride = axis == axes.LANE and ir.member(port, "lane")
      or ir.item(ir.member(port, "strides"), axis.number)
    local is_adjacent = item.brackets and not self.op.single_dim and axis == own[#own]
    place.strides[axis] = is_adjacent and 1 or self:declare("offset", stem .. "_" .. self:name(axis), stride)
  end
  return place
end

---@param index integer
---@param node Node
function Kernel:add_operand(index, node)
  local operand, port = self.op.operands[index], ir.item(ir.field("nest", "ports"), index - 1)
  local stem = self.writer:name_of(node)
  local type = node.type == "number" and "element" or node.type == "mask" and "uint8" or operand.dtype
  local name = self:declare(type .. "*", stem .. "_items", ir.member(port, "items"))
  self.opening[#self.opening].varies = false
  self.places[node] = self:place_of_tensor(operand, stem, node.axes, port)
  self.places[node].name, self.places[node].type = name, type
end

---@param result Result
---@param output Returned
function Kernel:add_output(result, output)
  local port = ir.item(ir.field("nest", "ports"), output.stream)
  local type = output.node.type == "number" and "element" or "int64"
  local name = self:declare(type .. "*", output.name .. "_out", ir.member(port, "items"))
  local place = self:place_of_tensor(result, name, output.axes, port)
  place.name, place.type, place.is_gradient = name, type, result.gradient_of ~= nil
  place.carries = result.gradient_of
    and self:declare("element*", name .. "_carries", ir.member(port, "carries"))
  self.places[output] = place
end

---@param op Description
---@param program NestProgram
---@param split Axis?
---@return NestKernel
function kernel.new(op, program, split)
  local compiled = op.compiled --[[@as Formula]]
  local self = { op = op, compiled = compiled, program = program, split = split }
  self.opening, self.buffers, self.places, self.names = {}, {}, {}, {}
  self.scalars, self.constants = {}, {}
  self.writer = expressions.writer(compiled.graph, TAKEN)
  setmetatable(self, Kernel)
  self.names[axes.LANE] = { [""] = "lane", length = ir.field("nest", "lanes") }
  for _, axis in ipairs(compiled.graph.axes) do
    local length = ir.item(ir.field("nest", "lengths"), axis.number)
    self.names[axis] = { [""] = axis == axes.INDEX and "index" or self.writer:claim(axis.window and "padded" or axis.name) }
    self.names[axis].length = self:declare("int", "n_" .. self:name(axis), length)
  end
  for index, node in ipairs(compiled.operands) do
    self:add_operand(index, node)
  end
  for index, output in ipairs(compiled.outputs) do
    self:add_output(op.results[index], output)
  end
  for _, task in ipairs(program.tasks) do
    for _, node in ipairs(task.stores) do
      self.places[node] = self:place_of_value(node, program.storage[task])
    end
  end
  return self
end

return kernel
