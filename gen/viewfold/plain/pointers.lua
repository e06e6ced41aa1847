-- The kernel of a function on pointers: its parameters, and the places that they give.

local axes = require("viewfold.formula.axes")
local expressions = require("viewfold.loops.expressions")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local kernel = require("viewfold.nests.write.kernel")
local model_axes = require("viewfold.model.axes")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local pointers = {}

-- Buffers of a fixed size are on the stack, up to this many numbers. A vector counts as four.
local STACK_NUMBERS, NUMBERS_PER_VECTOR = 512, 4

local PARAM_TYPES = { int = "int", float = "real", bool = "bool" }
local EPSILONS = { float32 = 2.0 ^ -23, float64 = 2.0 ^ -52 }

--- One parameter of the function.
---@class Declared
---@field type string
---@field pointer boolean
---@field name string
---@field is_const boolean

---@class PointerKernel: NestKernel
---@field dtype string
---@field statuses string the prefix of the names of statuses
---@field arguments Declared[] the results, and then the tensors and parameters
---@field lengths Declared[] those that the caller gives
---@field strides Declared[]
---@field ruled Declared[] the lengths that follow from those
---@field pointers table<Param|Result, string>
---@field param_names table<string, string> by their names in the model
---@field stacked integer the numbers that its buffers have on the stack so far
local Kernel = kernel.subclass()

---@param axis Axis
---@return Operand[]
function Kernel:range(axis)
  return { 0, self:length(axis) }
end

--- The count of a buffer's items.
---@param buffer NestBuffer
---@param times fun(a: Operand, b: Operand): Operand
---@return Operand
function Kernel:count_items(buffer, times)
  local factor, product = buffer.factor, nil
  for _, axis in ipairs(buffer.axes) do
    local length = self:length(axis)
    if axis.length and axis.length * 1.0 * factor < 2 ^ 31 then
      factor = factor * axis.length
    else
      product = product and times(product, length) or length
    end
  end
  return product and (factor == 1 and product or times(factor, product)) or math.max(factor, 1)
end

---@param wanted string
---@param buffer NestBuffer
---@return string name
function Kernel:declare_buffer(wanted, buffer)
  local count = self:count_items(buffer, function(a, b)
    return ir.of(a) * b
  end)
  local weight = buffer.type:find("vec") and NUMBERS_PER_VECTOR or 1
  if type(count) == "number" and self.stacked + count * weight <= STACK_NUMBERS then
    local name = self.writer:claim(wanted)
    self.stacked = self.stacked + count * weight
    table.insert(self.opening, ir.buffer(buffer.type, name, count))
    return name
  end
  buffer.is_in_scratch = true
  local taking = ir.expression({ op = "taken", type = buffer.type, a = ir.of(count) })
  return self:declare(buffer.type .. "*", wanted, taking)
end

---@param node Node
---@return boolean
function Kernel.has_at_hand(_, node)
  return node.op == "literal" or node.op == "param"
end

--- What the library's plan would pass for a dtype: its epsilon, or one of its ends.
---@param name string
---@return number
function Kernel:fact(name)
  local _, dtype = types.of_kernel(self.op, self.dtype)
  if name == "epsilon" or types.dtypes[dtype].float then
    return name == "epsilon" and EPSILONS[dtype] or 0
  end
  local lowest, highest = types.ends(dtype)
  return name == "lowest" and lowest or highest
end

---@param node Node
---@return Expression
function Kernel:scalar_leaf(node)
  local param = node.value
  if node.op == "literal" then
    return expressions.scalar_leaf(node, "")
  elseif param.is_fact then
    return ir.literal(self:fact(param.c_name))
  end
  local name = ir.of(self.param_names[param.c_name])
  local is_converted = node.scalar and node.type == "number" and param.type == "int"
  return is_converted and ir.operation("convert", "int", { name }) or name
end

--- Leaves the function with an error, if a condition holds.
---@param condition Expression
---@param status string
---@return IRStatement
function Kernel:refuse(condition, status)
  return ir.when(condition, ir.leave(self.statuses .. status))
end

---@param promise Promise
---@param position Expression
---@return IRStatement
function Kernel:check_position(promise, position)
  return self:refuse(ir.runtime("outside", position, self:length(promise.axis)), "ERR_INDEX")
end

-- ---- The parameters ----

---@param list Declared[]
---@param type string
---@param wanted string
---@return Declared
function Kernel:add_parameter(list, type, wanted)
  local declared = ir.declared(type, self.writer:claim(wanted))
  list[#list + 1], declared.is_const = declared, false
  return declared
end

--- The dtype of a tensor. A gradient has that of its operand, unless that is of integers.
---@param item Param|Result
---@param is_result boolean
---@return string
function Kernel:dtype_of(item, is_result)
  local _, result = types.of_kernel(self.op, self.dtype)
  local own = item.gradient_of and self.op.operands[item.gradient_of].dtype
  return own and not types.is_integer(own) and own
    or item.dtype
    or is_result and result
    or self.dtype
end

function Kernel:add_arguments()
  local op = self.op
  for _, result in ipairs(op.results) do
    local type = self:dtype_of(result, true) .. "*"
    self.pointers[result] = self:add_parameter(self.arguments, type, result.name).name
  end
  for _, param in ipairs(tables.join({ op.self }, op.params)) do
    if param == op.self or param.type == "tensor" then
      local declared =
        self:add_parameter(self.arguments, self:dtype_of(param, false) .. "*", param.c_name)
      self.pointers[param], declared.is_const = declared.name, true
    elseif
      param.role == "plain"
      and PARAM_TYPES[param.type]
      and (param.type == "float" or not param.optional)
    then
      local declared = self:add_parameter(self.arguments, PARAM_TYPES[param.type], param.c_name)
      self.param_names[param.c_name] = declared.name
    end
  end
end

--- The axes in the order in which tensors give their lengths. A gradient that comes in gives none,
--- so a backward op has the order of its forward op.
---@return Axis[]
function Kernel:axes_in_order()
  local list = {}
  for _, operand in ipairs(self.op.operands) do
    list = tables.join(
      list,
      operand.brackets and not operand.is_gradient and operand.brackets.axes or {}
    )
  end
  return tables.unique(tables.join(list, self.compiled.graph.axes))
end

function Kernel:add_lengths()
  local has_rule = {}
  for _, step in ipairs(model_axes.length_steps(self.op)) do
    if step.rule then
      has_rule[step.axis] = true
    end
  end
  for _, axis in ipairs(self:axes_in_order()) do
    self:add_axis(axis)
    local list = has_rule[axis] and self.ruled or self.lengths
    local wanted = axis == axes.INDEX and "n" or "n_" .. (axis.window and "padded" or axis.name)
    self.names[axis].length = not axis.length and self:add_parameter(list, "int", wanted).name
      or nil
  end
end

--- The strides of a tensor. One that is not given is that of a row-major block of the next axis.
---@param item Param|Result
---@param own Axis[]
---@return table<Axis, Operand>
function Kernel:find_strides(item, own)
  local strides, stem = {}, self.pointers[item]
  local inner = 1 ---@type Operand
  for _, axis in ipairs(axes.within(own, self.op.strided[item.name] or 0)) do
    local wanted = axis == axes.INDEX and "_stride" or "_" .. self:name(axis) .. "_stride"
    strides[axis] = self:add_parameter(self.strides, "int", stem .. wanted).name
  end
  for index = #own, 1, -1 do
    local axis = own[index]
    local stride = strides[axis] or inner
    if item.optional and self.stand_in and (strides[axis] or index == #own) then
      stride = ir.operation("branch", "int", { stem, stride, 0 })
    end
    strides[axis] = stride == 1 and 1
      or self:declare("offset", stem .. "_" .. self:name(axis), stride)
    inner = stride == 1 and self:length(axis) or ir.of(strides[axis]) * self:length(axis)
  end
  return strides
end

--- An absent tensor is one element, which all of its positions share.
---@param item Param
---@param dtype string
---@return string pointer
function Kernel:stand_in(item, dtype)
  local given = self.pointers[item]
  local number = ir.literal(item.absent)
  local value = ir.expression({ op = "stored", dtype = dtype, a = number })
  value.is_whole = math.type(item.absent) == "integer"
  local absent = self:declare(dtype, given .. "_absent", value)
  local name = self:declare(
    dtype .. "*",
    given .. "_items",
    ir.operation("branch", "int", { given, given, ir.address(absent) })
  )
  self.opening[#self.opening].varies = false
  return name
end

---@param item Param|Result
---@param tensor Node|Returned
---@param node Node its value
function Kernel:add_tensor(item, tensor, node)
  local own = axes.of_tensor(item, tensor.axes)
  local dtype = self:dtype_of(item, tensor ~= node)
  self.places[tensor] = {
    name = item.optional and self:stand_in(item --[[@as Param]], dtype) or self.pointers[item],
    type = node.type == "number" and "element" or dtype,
    dtype = dtype,
    axes = own,
    strides = self:find_strides(item, own),
    extents = {},
  }
end

--- The pointers and the parameters have the formula's names, so its vectors end in _v.
function Kernel:name_values()
  for _, node in
    ipairs(
      tables.join(
        self.compiled.operands,
        (graph.needed(tables.pluck(self.compiled.outputs, "node")))
      )
    )
  do
    local name = node.op == "param" and not node.value.is_fact and node.value.c_name
      or node.op == "n" and node.type == "number" and self.names[node.value].length
      or node.name
    if name and self.writer.taken[name] and not self.writer.names[node] then
      self.writer.names[node] = self.writer:claim(name .. "_v")
    end
  end
end

---@return table
function pointers.subclass()
  return kernel.subclass(Kernel)
end

---@param op Description compiled for one item
---@param dtype string
---@param number string
---@param prefix string the module's
---@param taken string[] the names of the functions that it calls
---@param class table? from pointers.subclass
---@return PointerKernel
function pointers.kernel(op, dtype, number, prefix, taken, class)
  local reserved = "scratch " .. table.concat(taken, " ")
  local self = kernel.new(class or Kernel, op, reserved) --[[@as PointerKernel]]
  self.dtype, self.number, self.statuses, self.stacked = dtype, number, prefix:upper() .. "_", 0
  self.arguments, self.lengths, self.strides, self.ruled = {}, {}, {}, {}
  self.pointers, self.param_names, self.is_on_pointers = {}, {}, true
  self:add_arguments()
  self:add_lengths()
  for index, output in ipairs(self.compiled.outputs) do
    self:add_tensor(op.results[index], output, output.node)
  end
  for index, node in ipairs(self.compiled.operands) do
    self:add_tensor(op.operands[index], node, node)
  end
  self:name_values()
  return self
end

return pointers
