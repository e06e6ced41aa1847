-- The kernel of a function that the engine calls, which finds all that it needs in a vf_nest.

local axes = require("viewfold.formula.axes")
local expressions = require("viewfold.loops.expressions")
local fuse = require("viewfold.nests.fuse")
local ir = require("viewfold.loops.ir")
local kernel = require("viewfold.nests.write.kernel")
local tables = require("viewfold.support.tables")

local ports = {}

---@class EngineKernel: NestKernel
---@field split Axis?
---@field part Operand[] its range
local Kernel = kernel.subclass()

--- The positions on an axis that this call is to do.
---@param axis Axis
---@return Operand[] range the first, and one past the last
function Kernel:range(axis)
  if axis == self.split then
    return self.part
  end
  return { 0, self:length(axis) }
end

---@param wanted string
---@param buffer NestBuffer
---@return string name
function Kernel:declare_buffer(wanted, buffer)
  return self:declare(
    buffer.type .. "*",
    wanted,
    ir.item(ir.field("nest", "buffers"), #self.buffers)
  )
end

--- Whether a constant or a parameter needs no variable.
---@param node Node
---@return boolean
function Kernel.has_at_hand(_, node)
  return node.op == "literal"
end

---@param node Node
---@return Expression
function Kernel.scalar_leaf(_, node)
  return expressions.scalar_leaf(node, "nest")
end

---@param promise Promise
---@param position Expression
---@return IRStatement
function Kernel.check_position(_, promise, position)
  local source = ir.text(promise.source)
  return ir.call(ir.runtime("check_position", "nest", source, promise.axis.number, position))
end

--- The engine makes the last axis of a tensor with brackets adjacent, unless that lies at `dim`.
---@param item Param|Result
---@param stem string
---@param set integer its axes
---@param port Expression
---@param is_loose boolean?
---@return NestPlace
function Kernel:place_of_tensor(item, stem, set, port, is_loose)
  local own = axes.of_tensor(item, set)
  local place = { axes = tables.join({ axes.LANE }, own), strides = {}, extents = {} }
  for _, axis in ipairs(place.axes) do
    local stride = axis == axes.LANE and ir.member(port, "lane")
      or ir.item(ir.member(port, "strides"), axis.number)
    local is_adjacent = item.brackets and not self.op.single_dim and axis == own[#own]
    place.strides[axis] = is_adjacent and not is_loose and 1
      or self:declare("offset", stem .. "_" .. self:name(axis), stride)
  end
  return place
end

---@param index integer
---@param node Node
function Kernel:add_operand(index, node)
  local operand, port = self.op.operands[index], ir.item(ir.field("nest", "ports"), index - 1)
  local stem = self.writer:name_of(node)
  local type = node.type == "number" and "element"
    or node.type == "mask" and "uint8"
    or operand.dtype --[[@as string]]
  local name = self:declare(type .. "*", stem .. "_items", ir.member(port, "items"))
  self.opening[#self.opening].varies = false
  local is_loose = self.compiled.nests.loose[node]
  self.places[node] = self:place_of_tensor(operand, stem, node.axes, port, is_loose)
  local place = self.places[node]
  place.name, place.type = name, type
  place.format = is_loose and self:declare("dtype", stem .. "_dtype", ir.member(port, "dtype"))
    or nil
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
---@param split Axis?
---@return EngineKernel
function ports.kernel(op, split)
  local self = kernel.new(Kernel, op, "lane nest") --[[@as EngineKernel]]
  self.split, self.block = split, fuse.BLOCK
  self.part = tables.map({ "first", "last" }, function(name)
    return self:declare("int", name, ir.field("nest", name))
  end)
  self.names[axes.LANE] =
    { [""] = "lane", length = self:declare("int", "lanes", ir.field("nest", "lanes")) }
  for _, axis in ipairs(self.compiled.graph.axes) do
    local length = ir.item(ir.field("nest", "lengths"), axis.number)
    self:add_axis(axis)
    self.names[axis].length = self:declare("int", "n_" .. self:name(axis), length)
  end
  for index, node in ipairs(self.compiled.operands) do
    self:add_operand(index, node)
  end
  for index, output in ipairs(self.compiled.outputs) do
    self:add_output(op.results[index], output)
  end
  local differentiated = op.operands[op.results[1].gradient_of]
  if differentiated and (#op.results > 1 or differentiated.optional) then
    self.wanted = self:declare("int", "wanted", ir.field("nest", "wanted"))
  end
  return self
end

return ports
