-- A formula's text for the library's back ends. Its kernels find all that they need in a vf_work,
-- which src/backends/compiled/text/work.h explains.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local expressions = require("viewfold.loops.expressions")
local grids = require("viewfold.grids")
local ir = require("viewfold.loops.ir")
local kernel = require("viewfold.nests.write.kernel")
local parts = require("viewfold.grids.parts")
local passes = require("viewfold.grids.passes")
local places = require("viewfold.grids.write.places")
local prune = require("viewfold.loops.prune")
local sites = require("viewfold.nests.write.sites")
local stages = require("viewfold.grids.stages")
local tables = require("viewfold.support.tables")
local write = require("viewfold.grids.write")

local library = {}

local ITEM, ALL_RESULTS = ir.address("item"), 0xff

local TAKEN = write.TAKEN .. " scratch shared status values work"

-- What a tensor's elements are moved by.
local NUMBERS = { at = "load_vec", put_one = "store_vec" }
local INTEGERS = { at = "load_int", put_int = "store_int" }

---@class WorkKernel: GridKernel
---@field ports string[]
local Kernel = kernel.subclass()

---@param name string
---@return Expression
local function of_work(name)
  return ir.field("work", name)
end

---@param axis Axis
---@return Operand[]
function Kernel:range(axis)
  return { 0, self:length(axis) }
end

---@param wanted string
---@param buffer NestBuffer
---@return string name
function Kernel:declare_buffer(wanted, buffer)
  local address = ir.runtime("find_buffer", "work", "values", #self.buffers)
  return self:declare(
    buffer.type .. "*",
    wanted,
    ir.expression({ op = "pointing", type = buffer.type, a = address })
  )
end

---@param node Node
---@return boolean
function Kernel.has_at_hand(_, node)
  return node.op == "literal"
end

---@param node Node
---@return Expression
function Kernel.scalar_leaf(_, node)
  return expressions.scalar_leaf(node, "work")
end

---@param promise Promise
---@param position Expression
---@return IRStatement
function Kernel:check_position(promise, position)
  return ir.call(ir.runtime("check_position", "status", position, self:length(promise.axis)))
end

---@return Expression
function Kernel.zero()
  return ir.runtime("vec_of", 0)
end

---@return string
function Kernel.chunk()
  return "VF_CHUNK"
end

function Kernel.spacing() end

---@param last Operand
---@param chunks Expression
---@return Expression
function Kernel.overflows(_, last, chunks)
  return ir.operation(
    "either",
    "bool",
    { ir.index("gt", of_work("parts"), 1), ir.index("gt", last, chunks) }
  )
end

---@param field GridField
---@param gap Operand
---@return Expression
function Kernel.of_partner(_, field, gap)
  return ir.runtime(
    field.kind == "vec" and "vec_of_partner" or "int_of_partner",
    ITEM,
    "shared",
    field.name,
    gap
  )
end

---@param result integer
---@return OwnLanes
function Kernel:lanes_of(result)
  local lanes = { name = "lanes", bit = places.SLOT.bit, result = result }
  self.names[lanes] = { [""] = "lane", length = 0 }
  return lanes
end

---@param site NestSite
---@param output Returned
---@param value Expression
---@return IRStatement
function Kernel:give(site, output, value)
  return access.store(site, self.places[output], {}, value)
end

--- Where several lanes share a gradient, the work has the number of each, and also the position
--- along it if the op has no brackets.
---@param site NestSite
---@return IRStatement[]
---@return NestSite
function Kernel:enter_lane(site)
  local lane, again = site.at[axes.LANE], site.at[stages.REPEAT]
  local statements = tables.map(self.ports, function(name, index)
    return ir.let(
      "port",
      name,
      ir.runtime("find_port", "work", index - 1, "vf_buffer" .. index - 1, lane, again or 0)
    )
  end)
  for _, axis in
    ipairs(again and { axes.LANE, self.form.placed_by_caller ~= 0 and axes.INDEX or nil } or {})
  do
    local name, stream =
      self:name(axis, "given"), axis == axes.LANE and "VF_LANE_NUMBER" or "VF_POSITION"
    table.insert(
      statements,
      ir.let("int", name, ir.runtime("offset_of", "work", stream, lane, again))
    )
    site = sites.at(site, axis, name)
  end
  return statements, site
end

---@return IRStatement[]
function Kernel:begin()
  local rows, slots =
    ir.let("int", "rows", of_work("rows")), ir.let("int", "slots", of_work("slots"))
  if not self.stage.shared then
    return { rows, slots, ir.let("int", "slot", "VF_GLOBAL_ID") }
  end
  return ir.all(
    self.stage.reduces and ir.buffer("int", "shared", "VF_SHARED_WORDS", true),
    ir.let("item", "item", ir.runtime("find_item", "work", "scratch")),
    { rows, slots, ir.let("int", "repeats", of_work("repeats")) },
    tables.map({ "slot", "team", "member" }, function(name)
      return ir.let("int", name, ir.member("item", name))
    end)
  )
end

Kernel.cut_rows = parts.of

-- ---- The records ----

--- The offset in a tensor without brackets is a position on the lane, which its port resolves.
---@param item Param|Result
---@param tensor Node|Returned
---@param node Node its value
function Kernel:add_tensor(item, tensor, node)
  local stem, own = item.c_name or item.name, item.brackets and item.brackets.axes
  local place = { name = self.writer:claim(stem .. "_port"), extents = {} }
  place.strides = { [axes.INDEX] = 1 } --[[@as table<Axis, Operand>]]
  place.axes = own or axes.within({ axes.INDEX }, tensor.axes)
  place.type = node.type == "number" and "vec" or "int64"
  place.verbs = node.type == "number" and NUMBERS or INTEGERS
  for _, axis in ipairs(own or {}) do
    local stride =
      ir.item(ir.member(ir.item(of_work("streams"), #self.ports), "strides"), axis.number)
    place.strides[axis] = self:declare("offset", stem .. "_" .. self:name(axis), stride)
  end
  self.places[tensor], self.ports[#self.ports + 1] = place, place.name
end

---@param op Description
---@return WorkKernel
local function start(op)
  local self = kernel.new(Kernel, op, TAKEN) --[[@as WorkKernel]]
  self.ports, self.has_floats = {}, true
  self.names[axes.LANE] = { [""] = "lane", length = 0 }
  for _, axis in ipairs(self.compiled.graph.axes) do
    self:add_axis(axis)
    self.names[axis].length =
      self:declare("int", "n_" .. self:name(axis), ir.item(of_work("lengths"), axis.number))
  end
  for index, node in ipairs(self.compiled.operands) do
    self:add_tensor(op.operands[index], node, node)
  end
  for index, output in ipairs(self.compiled.outputs) do
    self:add_tensor(op.results[index], output, output.node)
  end
  return self
end

--- An axis by its number in C, where the lanes and the repeats follow the named axes.
---@param axis Axis
---@return integer
local function number_of(axis)
  return axis.number or axes.MOST + (axis == stages.REPEAT and 1 or 0)
end

---@param list Axis[]
---@return string
local function bits_of(list)
  local bits = 0
  for _, axis in ipairs(list) do
    bits = bits | (axis.bit == places.SLOT.bit and 0 or 1 << number_of(axis))
  end
  return ("0x%x"):format(bits)
end

---@param own WorkKernel
---@param stage GridStage
---@return table|false
local function guide_of(own, stage)
  local operand, row_axis = passes.guide(stage, own.order)
  if not (operand and row_axis) then
    return false
  end
  local along = stage.shared[#stage.shared]
  return { stream = operand.value, row = number_of(row_axis), along = number_of(along) }
end

--- What vf_device_stage says of a stage.
---@param own WorkKernel
---@param stage GridStage
---@return table
local function write_stage(own, stage)
  local body, results = write.stage(own, stage), 0
  local cut = own.parts or { merging = {}, cells = 0, emits = false }
  for _, task in ipairs(stage.tasks) do
    results = results | (task.serves or 0) & ALL_RESULTS
  end
  return {
    body = prune(ir.all(own.opening, own:begin(), body)),
    rows = bits_of(axes.within(own.order, stage.grid)),
    shared = bits_of(stage.shared or {}),
    results = ("0x%x"):format(results),
    gradient = stage.tasks[1].gradient or -1,
    guide = guide_of(own, stage),
    has_parts = own.parts ~= nil,
    pass_count = #cut.merging > 0 and #cut.merging,
    cells = cut.cells > 0 and cut.cells,
    emits = cut.emits,
  }
end

---@param op Description
---@return table
function library.text(op)
  local is_pointwise = op.word == "pointwise"
  local form = { absent = is_pointwise and axes.INDEX.bit or 0 }
  form.placed_by_caller = (op.has_brackets or is_pointwise) and 0 or axes.INDEX.bit
  function form.sums()
    return true
  end
  local own, grid, number_of_stage = start(op), grids.plan(op, form), {}
  write.prepare(own, form, grid)
  local written = tables.map(grid.stages, function(stage, index)
    number_of_stage[stage] = index - 1
    return write_stage(own, stage)
  end)
  local integers = 0
  for index, node in ipairs(own.compiled.operands) do
    integers = integers | (node.type == "integer" and 1 << index - 1 or 0)
  end
  return {
    stages = written,
    buffers = tables.map(own.buffers, function(buffer)
      return {
        axes = bits_of(buffer.axes),
        of_integers = buffer.type ~= "vec",
        stage = number_of_stage[buffer.stage] or -1,
        gradient = buffer.axes[1] and buffer.axes[1].result or -1,
      }
    end),
    streams = tables.map(own.ports, function(_, index)
      return { index = index - 1 }
    end),
    integer_operands = integers ~= 0 and ("0x%x"):format(integers),
    checks_positions = grids.checks_positions(grid),
  }
end

return library
