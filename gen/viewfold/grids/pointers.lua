-- The kernel of a launch on pointers, for the targets cuda and opencl. It has the parameters of the
-- target plain, and then those of a batch.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local places = require("viewfold.grids.write.places")
local plain_pointers = require("viewfold.plain.pointers")
local sites = require("viewfold.nests.write.sites")
local stages = require("viewfold.grids.stages")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")
local write = require("viewfold.grids.write")

local pointers = {}

-- The kernels call these by their own names, so no variable may hide one.
local FUNCTIONS = [[
  atan2 ceil cos erf erfc exp exp2 expm1 fabs floor fma isfinite isinf isnan lgamma log log1p log2
  min pow rint rsqrt sin sqrt tan tanh trunc
]]

-- The registers, of 4 bytes, that a member may fill with the values of its row.
local ROW_REGISTERS, LONGEST_CHUNK = 32, 16

-- So many floats of 16 bits fill the least that a GPU moves.
local SPACING = 16

-- A product that goes into one of these could be fused into an addition by the device's compiler.
local MAY_FUSE = tables.set("add sub neg where")

---@class LaunchKernel: PointerKernel, GridKernel
---@field has_batch boolean
---@field steps Declared[] from one item of an operand to the next
---@field step_of table<Param, string>
---@field items {name: string, dtype: string, is_const: boolean, start: Expression}[]
---@field is_across boolean the members of a team lie along the second dimension of a group
local Kernel = plain_pointers.subclass()

-- A kernel cannot point at a variable in place of an absent tensor, so each load tests the pointer.
Kernel.stand_in = false

---@param wanted string
---@return string name
function Kernel:declare_buffer(wanted)
  return self.writer:claim(wanted)
end

---@param promise Promise
---@param position Expression
---@return IRStatement
function Kernel:check_position(promise, position)
  local is_outside = ir.runtime("outside", position, self:length(promise.axis))
  return ir.when(is_outside, ir.assign(ir.pointee("status"), self.statuses .. "ERR_INDEX"))
end

---@param value number
---@return Expression
function Kernel:literal(value)
  local text = types.literal(self.has_floats and value + 0.0 or value)
  local suffix = self.number == "float32" and text:find("%d$") and "f" or ""
  local number = ir.expression({ op = "number", text = text:gsub("^%-", "") .. suffix })
  number = text:find("^%-") and ir.operation("neg", "vec", { number }) or number
  return self.has_floats and number or ir.expression({ op = "broadcast", of = "vec", a = number })
end

---@return Expression
function Kernel:zero()
  return self:literal(0)
end

---@return integer
function Kernel:chunk()
  local kept = #tables.join(table.unpack(tables.pluck(self.stage.passes, "saves")))
  local chunk, words = LONGEST_CHUNK, self.number:find("64") and 2 or 1
  while chunk * kept * words > ROW_REGISTERS do
    chunk = chunk // 2
  end
  return chunk
end

--- Along a row that is kept, each SPACING members take one stretch of it. Their addresses then
--- differ by constants, which cost no instruction and no register.
---@return integer?
function Kernel:spacing()
  local keeps = tables.any(self.stage.passes, function(pass)
    return pass.saves[1]
  end)
  return keeps and not self.is_across and SPACING or nil
end

---@param last Operand
---@param chunks Expression
---@return Expression
function Kernel.overflows(_, last, chunks)
  return ir.index("gt", last, chunks)
end

---@param field GridField
---@param gap Operand
---@return Expression
function Kernel:of_partner(field, gap)
  local distance = self.is_across and ir.of(gap) * ir.runtime("size", 0) or gap
  local name = (field.kind == "vec" and "" or "int_") .. (gap == "gap" and "partner" or "exchange")
  return ir.runtime(name, "shared", field.name, distance)
end

--- Whether the operand of a gradient is shared by the batch.
---@param result integer
---@return Expression
function Kernel:is_shared(result)
  local operand = self.op.operands[self.op.results[result + 1].gradient_of]
  return ir.index("eq", self.step_of[operand], 0)
end

---@param result integer
---@return OwnLanes
function Kernel:lanes_of(result)
  local lanes = { name = "lanes", bit = places.SLOT.bit, result = result }
  local length = ir.operation("branch", "int", { self:is_shared(result), 1, "batch" })
  self.names[lanes] = { [""] = "lane", length = length }
  return lanes
end

--- A gradient that nobody wants has a null pointer.
---@param site NestSite
---@param output Returned
---@param value Expression
---@return IRStatement
function Kernel:give(site, output, value)
  local result = self.op.results[output.stream - #self.op.operands + 1]
  local store = access.store(site, self.places[output], {}, value)
  return result.gradient_of and ir.when(self.pointers[result], store) or store
end

--- Of the lane and the repeat, one is always 0.
---@param site NestSite
---@return IRStatement[]
---@return NestSite
function Kernel:enter_lane(site)
  local again, lane = site.at[stages.REPEAT], site.at[axes.LANE]
  local statements = { again and ir.let("int", "item", ir.of(lane) + again) or nil }
  lane = again and "item" or lane
  for _, item in ipairs(self.items) do
    local pointer = ir.let(item.dtype .. "*", item.name, item.start(lane))
    pointer.varies, statements[#statements + 1] = not item.is_const, pointer
  end
  return statements, sites.at(site, axes.LANE, lane)
end

--- The name of a pointer to a tensor's present item.
---@param item Param|Result
---@param own Axis[]
---@param dtype string
---@param is_result boolean
---@return string
function Kernel:add_item(item, own, dtype, is_result)
  local pointer = self.pointers[item]
  if not is_result then
    self.step_of[item] = self:add_parameter(self.steps, "int", pointer .. "_step").name
  end
  local step, name =
    self.step_of[item] or self:count_positions(own), self.writer:claim(pointer .. "_item")
  local function start(lane)
    return ir.of(pointer) + (step == 1 and lane or ir.of(lane) * step)
  end
  table.insert(self.items, { name = name, dtype = dtype, is_const = not is_result, start = start })
  return name
end

---@param item Param|Result
---@param tensor Node|Returned
---@param node Node its value
function Kernel:add_tensor(item, tensor, node)
  self.has_batch, self.has_floats = self.op.word ~= "pointwise", types.dtypes[self.number].float
  self.steps, self.step_of, self.items = self.steps or {}, self.step_of or {}, self.items or {}
  local own = axes.of_tensor(item, tensor.axes)
  local dtype, pointer = self:dtype_of(item, tensor ~= node), self.pointers[item]
  local name = self.has_batch and self:add_item(item, own, dtype, tensor ~= node) or pointer
  local place = { name = name, axes = own, strides = self:find_strides(item, own), extents = {} }
  place.type, place.dtype = node.type == "number" and "element" or dtype, dtype
  if node.type == "number" and dtype == self.number then
    place.type, place.dtype = "vec", nil
  end
  if item.optional then
    local absent = node.type == "number" and self:literal(item.absent) or ir.literal(item.absent)
    place.name = ir.expression({ op = "name", text = name, given = pointer, absent = absent })
  end
  self.places[tensor] = place
end

--- The products that must be rounded as they are written, so that all passes agree about them.
---@param outputs Returned[]
---@return table<Node, boolean>
local function find_unfused(outputs)
  local found = {}
  for _, node in ipairs((graph.needed(tables.pluck(outputs, "node")))) do
    for _, argument in ipairs(MAY_FUSE[node.op] and node or {}) do
      found[argument] = argument.type == "number"
        and (argument.op == "mul" or argument.op == "square")
    end
  end
  return found
end

--- Has the writer spell this kernel's one type of number.
---@param own LaunchKernel
---@param unfused table<Node, boolean>
local function specialise_writer(own, unfused)
  local general = own.writer
  own.writer = setmetatable({ integers = not own.has_floats }, { __index = general })
  function own.writer.constant(self, node)
    local is_finite = node.op == "literal"
      and math.abs(node.value) < (own.number == "float32" and 2 ^ 127 or math.huge)
    local is_normal = is_finite and (node.value == 0 or math.abs(node.value) > 2 ^ -126)
    return is_normal and own:literal(node.value) or general.constant(self, node)
  end
  function own.writer.operation(self, node, values, kinds)
    local value = general.operation(self, node, values, kinds)
    if unfused[node] and own.has_floats and value.of == "vec" then
      value.op = "unfused"
    end
    return value
  end
end

---@param op Description compiled for one item
---@param dtype string
---@param number string
---@param prefix string
---@param grid Grid
---@return LaunchKernel
function pointers.kernel(op, dtype, number, prefix, grid)
  local taken = { write.TAKEN, FUNCTIONS, "batch plan shared status stream" }
  local own = plain_pointers.kernel(op, dtype, number, prefix, taken, Kernel) --[[@as LaunchKernel]]
  own.names[axes.LANE] = { [""] = "lane", length = "batch" }
  own.strides =
    tables.join(own.strides, { own.has_batch and ir.declared("int", "batch") or nil }, own.steps)
  specialise_writer(own, find_unfused(grid.outputs))
  return own
end

return pointers
