-- The model of the targets cuda and opencl, which templates read as the module's field
-- `for_devices`. An op has a kernel for each stage, all with the same parameters, and a function
-- for the host that checks a call and gives its launches.

local axes = require("viewfold.formula.axes")
local diagnostics = require("viewfold.support.diagnostics")
local formula = require("viewfold.formula")
local grids = require("viewfold.grids")
local instances = require("viewfold.plain.instances")
local ir = require("viewfold.loops.ir")
local launches = require("viewfold.grids.launches")
local plain = require("viewfold.plain")
local pointers = require("viewfold.grids.pointers")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")
local write = require("viewfold.grids.write")

local files = {}

local SCRATCH, STATUS = ir.declared("uint8*", "scratch"), ir.declared("int32*", "status")

--- A device has no wider float than a double, and its exact integers always have 64 bits. So a
--- limit on integers is one of those that are counted in numbers.
---@param op Description
---@param dtype string
---@return string
local function choose_number(op, dtype)
  local number = instances.of(op, dtype)[1]
  number = op.compiled.integer_limit and types.dtypes[number] and types.dtypes[number].wide
    or number
  return number == "extended" and "float64" or number
end

--- OpenCL has no bool in memory or among a kernel's parameters. Work items read what others have
--- written to the scratch, and `restrict` would let a compiler move that across a barrier.
---@param declared Declared
---@return table
local function as_kernel_parameter(declared)
  local own = tables.snapshot(declared, 1)
  own.type = own.type ~= "bool" and own.type or own.pointer and "uint8" or "int32"
  own.is_const = own.is_const or false
  own.is_restricted = declared ~= SCRATCH and declared ~= STATUS
  return own
end

---@param prefix string
---@param op Description
---@param dtype string
---@param form GridForm
---@param refuse Refuse
---@return table
local function write_op(prefix, op, dtype, form, refuse)
  local grid, number = grids.plan(op, form), choose_number(op, dtype)
  local own = pointers.kernel(op, dtype, number, prefix, grid)
  write.prepare(own, form, grid)
  local record = {
    kernels = launches.kernels(own, grid, refuse),
    number = number,
    instances = { { number = number } },
  }
  record.name = prefix .. "_" .. (dtype == op.dtypes[1] and op.id or op.id .. "_" .. dtype)
  local last = tables.join(
    { #own.buffers > 0 and SCRATCH or nil },
    { grids.checks_positions(grid) and STATUS or nil }
  )
  record.parameters =
    tables.map(tables.join(own.arguments, own.lengths, own.strides, last), as_kernel_parameter)
  record.plan = launches.plan(own, grid, refuse)
  record.plan.parameters = tables.map(record.plan.parameters, as_kernel_parameter)
  return record
end

--- Every operand has a step from one item to the next, which is 0 if the batch shares it. A lane of
--- self is never shared, so that a norm's backward op gives that gradient in its first launch.
---@param op Description
---@return GridForm
local function form_of(op)
  local has_batch = op.word ~= "pointwise"
  return {
    absent = has_batch and 0 or axes.LANE.bit,
    placed_by_caller = 0,
    sums = function(result)
      return has_batch and (op.has_brackets or result.gradient_of ~= 1)
    end,
  }
end

---@param prefix string
---@param described Description
---@param refuse Refuse
---@return table[]
local function write_dtypes(prefix, described, refuse)
  local op = tables.snapshot(described, 1)
  op.compiled = formula.compile(described, function(_, ...)
    refuse(...)
  end, true)
  if op.compiled then
    formula.adapt_to_device(op.compiled, op)
  end
  for index, node in ipairs(op.compiled and op.compiled.operands or {}) do
    if node.type == "integer" and op.operands[index].dtype == "uint64" then
      refuse(
        "a kernel for a device cannot check that %s fits int64: make it int64",
        op.operands[index].name
      )
    end
  end
  return tables.map(op.compiled and op.dtypes or {}, function(dtype)
    return write_op(prefix, op, dtype, form_of(op), refuse)
  end)
end

--- Gives each op's record the field `launches`, and returns what they share. A view, and an op
--- whose kernel is the user's own, need no kernel from here.
---@param model table
---@param module Module
---@param paths string[] of the descriptions
---@return table
function files.build(model, module, paths)
  local report, owners, all = diagnostics.report(paths), {}, {}
  for index, op in ipairs(module.ops) do
    local refuse, has_formula = plain.refuser(report, op), op.word ~= "view" and op.compiled
    if not has_formula and op.word ~= "view" and op.kernel ~= "tensor" then
      refuse("the targets cuda and opencl need a formula")
    end
    model.ops[index].launches = has_formula and write_dtypes(module.prefix, op, refuse) or {}
    plain.claim_names(owners, op, tables.pluck(model.ops[index].launches, "name"), refuse)
    all = tables.join(all, model.ops[index].launches)
  end
  report:stop_if_any()
  local shared = plain.basics(model.name, module.prefix, paths, all)
  shared.dtypes_by_name.bool.c, shared.most_launches = "uint8_t", 1
  for _, record in ipairs(all) do
    shared.most_launches = math.max(shared.most_launches, #record.kernels)
  end
  return shared
end

return files
