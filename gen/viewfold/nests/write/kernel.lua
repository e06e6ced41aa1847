-- What the loops of one function share: its names, what it sets up before them, and the places that
-- they read and write.

local axes = require("viewfold.formula.axes")
local expressions = require("viewfold.loops.expressions")
local integers = require("viewfold.formula.integers")
local ir = require("viewfold.loops.ir")
local tables = require("viewfold.support.tables")

local kernel = {}

-- The variables of the loops.
local TAKEN =
  "cell cells count distance dots elements index steps strip_sums strip_totals sums totals u v"

--- Where the elements of a tensor or of a stored value lie.
---@class NestPlace
---@field name string of the pointer, or of the variable
---@field type string of an element: "element", "number", or an integer dtype
---@field dtype string? of an element, in a kernel that is written for one dtype
---@field format string? of a loose operand: the variable that has its dtype
---@field is_variable boolean?
---@field verbs table<string, string>? the functions that move its elements, if not the usual ones
---@field axes Axis[]
---@field strides table<Axis, Operand>
---@field extents table<Axis, Extent> where it has only a block or a ring
---@field carries string? of what the additions to it have rounded away
---@field is_gradient boolean? `carries` is NULL in a call that does not sum it

--- It has `factor` items for each position on its axes.
---@class NestBuffer
---@field type string
---@field factor integer
---@field axes Axis[]
---@field name string
---@field blocks Axis[] of these it has a block, or the whole axis if that is shorter
---@field is_in_scratch boolean? where it may also be on the stack
---@field stage GridStage? on a device, it has a slot for each team of this stage

--- A value that one task leaves in the result of a later one.
---@class Parked
---@field node Node
---@field from NestTask
---@field to NestTask

---@class NestKernel
---@field op Description
---@field compiled Formula
---@field program NestProgram
---@field writer Writer
---@field number string? the type of its numbers, if it is written for only one
---@field is_on_pointers boolean? it is of a target without the library, and has no engine
---@field is_scalar boolean? its vec is one number, so a comparison gives a bool
---@field block integer? the size of the blocks that a short axis makes smaller
---@field has_strips boolean? its opening has their accumulators
---@field parked Parked?
---@field opening IRStatement[] prune removes what is not used
---@field buffers NestBuffer[]
---@field places table<Node|Returned, NestPlace>
---@field names table<Axis, table<string, any>> by their roles. `length` may be an expression
---@field wanted string? the variable with a bit for each result, if a call may leave some out
---@field scalars table<Node, Value> those in the opening, as are
---@field constants table<Node, Value> the vectors
---@field range fun(self: NestKernel, axis: Axis): Operand[] this and the rest are a subclass's
---@field declare_buffer fun(self: NestKernel, wanted: string, buffer: NestBuffer): string
---@field has_at_hand fun(self: NestKernel, node: Node): boolean
---@field scalar_leaf fun(self: NestKernel, node: Node): Expression
---@field check_position fun(self: NestKernel, promise: Promise, position: Expression): IRStatement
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

---@param extent Extent
---@return boolean
function Kernel:may_cut(extent)
  local is_block = extent.size ~= nil and not extent.is_ring and extent.axis ~= axes.LANE
  return is_block and extent.size == self.block
end

--- The number of positions on some axes.
---@param list Axis[]
---@param is_checked boolean? it is VF_NO_INTEGER after an overflow
---@return Operand
function Kernel:count_positions(list, is_checked)
  local product
  for _, axis in ipairs(list) do
    local length = self:length(axis)
    if product and is_checked then
      product = ir.runtime("integer_times", product, length)
    else
      product = product and ir.of(product) * length or length
    end
  end
  return product or 1
end

---@param wanted string
---@param type string
---@param extents Extent[]
---@return string name
function Kernel:take_buffer(wanted, type, extents)
  local buffer = { type = type, factor = 1, axes = {}, blocks = {} }
  for _, extent in ipairs(extents) do
    buffer.factor = buffer.factor * (not self:may_cut(extent) and extent.size or 1)
    buffer.blocks[#buffer.blocks + 1] = self:may_cut(extent) and extent.axis or nil
    buffer.axes[#buffer.axes + 1] = not extent.size and extent.axis or nil
  end
  buffer.name = self:declare_buffer(wanted, buffer)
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
  place.dtype = self.number and (element == "number" and self.number or element)
  place.name = self:take_buffer(stem .. "_items", element, extents)
  local stride = 1 ---@type Operand
  for index = #extents, 1, -1 do
    local extent = extents[index]
    local axis, size = extent.axis, extent.size or self:length(extent.axis)
    size = self:may_cut(extent) and ir.runtime("at_most", self:length(axis), size) or size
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
  local stem = node.name or self.writer:name_of(node)
  if #stored.extents == 0 and not stored.summed_around then
    local type, name = node.type == "number" and "vec" or "int", self.writer:claim(stem .. "_held")
    return { name = name, type = type, is_variable = true, axes = {}, strides = {}, extents = {} }
  end
  local element = node.type == "number" and "number"
    or integers.always_fit(node) and "int32"
    or "int64"
  local place = self:make_place(stem, element, stored.extents)
  place.carries = stored.summed_around
    and self:take_buffer(stem .. "_carries", "number", stored.extents)
  return place
end

---@param axis Axis
function Kernel:add_axis(axis)
  local name = axis == axes.INDEX and "index"
    or self.writer:claim(axis.window and "padded" or axis.name)
  self.names[axis] = { [""] = name }
end

--- Gives a place to each value that a program stores.
---@param program NestProgram
function Kernel:take_up(program)
  self.program = program
  for _, task in ipairs(program.tasks) do
    for _, node in ipairs(task.stores) do
      self.places[node] = self:place_of_value(node, program.storage[task])
    end
  end
end

--- A subclass says where the arguments come from.
---@param parent table?
---@return table
function kernel.subclass(parent)
  local class = setmetatable({}, parent or Kernel)
  class.__index = class
  return class
end

--- A kernel that has no axes and no tensors yet.
---@param class table
---@param op Description
---@param taken string the names that it has for other things
---@return NestKernel
function kernel.new(class, op, taken)
  local self = { op = op, compiled = op.compiled, scalars = {}, constants = {} }
  self.opening, self.buffers, self.places, self.names = {}, {}, {}, {}
  self.writer = expressions.writer(op.compiled.graph, TAKEN .. " " .. taken)
  return setmetatable(self, class)
end

return kernel
