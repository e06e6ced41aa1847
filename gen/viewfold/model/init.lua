-- The third phase: from a checked module to the plain records that templates read. Every decision
-- is made here, so that a template only spells. docs/building.md lists the records' fields.

local graph = require("viewfold.formula.graph")
local identifiers = require("viewfold.support.identifiers")
local integers = require("viewfold.formula.integers")
local kernels = require("viewfold.model.kernels")
local loops = require("viewfold.loops")
local model_axes = require("viewfold.model.axes")
local params = require("viewfold.check.params")
local shapes = require("viewfold.model.shapes")
local stock = require("viewfold.load.stock")
local symbols = require("viewfold.model.symbols")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")
local write_nests = require("viewfold.nests.write")

local model = {}

--- The fields that only the stock templates read. They change with the engine, so the JSON omits
--- them.
model.PRIVATE = tables.set([[
  always_wide axis_list compares computed_length computed_max counts_lane device exact_params
  formula_lines has_device_code has_values is_plain_view is_wide length_amount loops names numbers
  operand operands plans_keepdim reach requested required rows seed_bit stock_backward
  stock_backward_all stores_bytes stream taking named_axes nests has_nests refuses_empty
  refusal beyond_stock stock_module shapes enumerators
]])

---@param dtype string?
---@return string|false
local function enumerator_of(dtype)
  return dtype and types.dtypes[dtype].enumerator or false
end

--- A default or a bound. `kind` says which member of a vf_scalar would hold it.
---@param value any
---@return table|false
local function constant(value)
  if value == nil or type(value) == "string" then
    return false
  elseif value == params.NONE then
    return { kind = "none" }
  elseif type(value) == "table" then
    return { kind = "list", count = #value, items = tables.map(value, constant) }
  elseif type(value) == "number" then
    return { kind = math.type(value), literal = types.literal(value) }
  end
  return { kind = "bool", literal = tostring(value) }
end

---@param param Param
---@return table|false
local function default_of(param)
  if type(param.default) ~= "string" then
    return constant(param.default)
  end
  return {
    kind = param.type,
    literal = param.type == "dtype" and enumerator_of(param.default) or param.default,
  }
end

--- Classifies a parameter by the checks and conversions that its plan needs. The templates have a
--- case for each class.
---@param op Description
---@param param Param
---@return string
local function taking_of(op, param)
  if param.role == "axes" then
    return op.has_brackets and "entry" or param.type == "dim" and "axis" or "axes"
  elseif param.type == "dim" then
    return param.optional and "optionaldim" or "dim"
  elseif param.choices then
    return "choice"
  end
  local member = types.carriers(param).member
  return ({ axes = "dims", scalar = "scalar", tensor = "operand" })[member] or "copy"
end

--- The vf_role of a tensor.
---@param op Description
---@param param Param
---@return string
local function role_of(op, param)
  if op.kernel == "tensor" then
    return "VF_ANY_SHAPE"
  elseif param.brackets then
    return "VF_BRACKETED"
  elseif param.per_lane then
    return "VF_PER_LANE"
  elseif param.own_length then
    return "VF_OWN_LENGTH"
  end
  return param.like_result and "VF_LIKE_RESULT" or "VF_PER_ELEMENT"
end

--- Self or a tensor parameter, as the engine sees it.
---@param op Description
---@param param Param
---@param index integer
---@return table
local function model_operand(op, param, index)
  local role = role_of(op, param)
  return {
    name = param.name,
    c_name = param.c_name,
    index = index - 1,
    role = role,
    checks_shape = role ~= "VF_ANY_SHAPE" and role ~= "VF_PER_ELEMENT" and not param.brackets,
    optional = param.optional,
    absent = constant(param.absent),
    per_lane = param.per_lane or false,
    has_length = param.own_length or (param.like_result and op.length ~= nil) or false,
    c = param.dtype and types.dtypes[param.dtype].c or false,
    dtype_enumerator = enumerator_of(param.dtype),
  }
end

-- The types with a C value that means "none", which a plan refuses unless the type is optional.
local CAN_BE_NONE = tables.set("scalar str dtype int[] float[]")

---@param prefix string
---@param op Description
---@param param Param
---@param index integer
---@return table
local function model_param(prefix, op, param, index)
  local given, resolved = types.carriers(param)
  return {
    name = param.name,
    c_name = param.c_name,
    index = index - 1,
    first = index == 1,
    type = param.type,
    type_enumerator = types.param_enumerator(param.type),
    optional = param.optional,
    role = param.role,
    taking = taking_of(op, param),
    required = not param.optional and CAN_BE_NONE[param.type] or false,
    given = given,
    resolved = resolved,
    default = default_of(param),
    default_text = param.default ~= nil and params.spell(param.default),
    min = constant(param.min),
    max = constant(param.max),
    max_is_size = param.max == "size",
    max_text = type(param.max) == "string" and param.max,
    computed_max = param.computed_max or false,
    seed_bit = param.seeds and 1 << (param.seeds - 1) or false,
    brackets = param.brackets and param.brackets.text or false,
    per_lane = param.per_lane or false,
    own_length = param.own_length or false,
    absent = constant(param.absent),
    dtype = param.dtype or false,
    dtype_enumerator = enumerator_of(param.dtype),
    added_axes = (param.added_axes or 0) > 0 and param.added_axes,
    repeats = param.repeats or false,
    owns_memory = param.type == "str" or param.type:find("%[%]") ~= nil,
    choices = tables.map(param.choices or {}, function(choice)
      return { text = choice, symbol = symbols.of_choice(prefix, op, param, choice) }
    end),
  }
end

---@param op Description
---@param result Result
---@param index integer
---@return table
local function model_result(op, result, index)
  local per_lane = op.compiled and op.compiled.outputs[index].per_lane or op.reduce
  local dtype = result.dtype and types.dtypes[result.dtype]
  local reach = op.compiled and op.compiled.outputs[index].reach
  return {
    name = result.name,
    index = index - 1,
    dtype = result.dtype or false,
    dtype_enumerator = enumerator_of(result.dtype),
    c = dtype and dtype.c or false,
    integers = types.is_integer(result.dtype),
    per_lane = per_lane,
    brackets = result.brackets and result.brackets.text or false,
    gradient_of = result.gradient_of and op.operands[result.gradient_of].name or false,
    operand = result.gradient_of and result.gradient_of - 1 or false,
    stream = #op.operands + index - 1,
    reach = reach and {
      factor = types.literal(reach.factor + 0.0),
      degree = reach.degree,
      signed = reach.signed,
    } or false,
  }
end

--- Whether a kernel gets an argument. The engine itself uses dtype, dim and keepdim, but a tensor
--- kernel also gets the last two. A vector kernel gets its tensors as streams, not as arguments.
---@param op Description
---@param param table
---@return boolean
local function reaches_kernel(op, param)
  if op.kernel == "tensor" then
    return param.role ~= "dtype"
  end
  return param.role == "plain" and (param.type ~= "tensor" or op.kernel == "lane")
end

---@param op Description
---@return string|false
local function form_of(op)
  if op.kernel ~= "fold" then
    return op.kernel == "pointwise" and "POINTWISE"
  elseif op.reduce then
    return "REDUCE"
  end
  return op.scan and "SCAN" or "MAP"
end

---@param op Description
---@return string
local function signature_of(op)
  local function spell(item)
    return item.name .. (item.brackets and item.brackets.text or "")
  end
  local arguments = { spell(op.self) }
  for _, param in ipairs(op.params) do
    local default = param.default ~= nil and "=" .. params.spell(param.default) or ""
    arguments[#arguments + 1] = spell(param) .. default
  end
  local results = tables.map(op.results, function(result)
    return (result.dtype and result.dtype .. " " or "") .. spell(result)
  end)
  return ("%s(%s) -> %s"):format(
    op.name,
    table.concat(arguments, ", "),
    op.list and "list" or table.concat(results, ", ")
  )
end

---@param doc string
---@return {text: string}[] paragraphs each on one line
local function paragraphs_of(doc)
  local paragraphs = {}
  for paragraph in (doc:gsub("\r\n?", "\n") .. "\n\n"):gmatch("(.-)\n%s*\n") do
    local text = paragraph:gsub("%s+", " "):match("^ ?(.*[^ ])")
    paragraphs[#paragraphs + 1] = text and { text = text }
  end
  return paragraphs
end

--- A formula without the indentation that its lines share.
---@param formula string
---@return {text: string}[]
local function formula_lines(formula)
  local lines, indent = {}, math.huge
  for line in formula:gsub("\r", "\n"):gmatch("[^\n]*%S") do
    lines[#lines + 1], indent = line, math.min(indent, #line:match("^%s*"))
  end
  return tables.map(lines, function(line)
    return { text = line:sub(indent + 1) }
  end)
end

local LAWS = { "strides", "axes", "backends", "threads", "out", "replay", "gradient" }

--- What a generated suite can ask of an op, whatever it computes.
---@param op Description
---@return {name: string}[]
local function laws_of(op)
  local computes = op.word ~= "view"
  local applies = {
    strides = not op.relative_to_storage,
    axes = tables.any(op.params, function(param)
      return param.type:find("^dim")
    end),
    backends = true,
    threads = computes,
    out = computes,
    replay = not computes,
    gradient = op.gradient_of,
  }
  return tables.map(LAWS, function(name)
    return applies[name] and (computes or op.geometry) and { name = name }
  end)
end

-- The fields that reach the model as they are.
local FLAGS = tables.set([[
  single_dim reduce inplace allow_empty shape scan regroups indexed wide extended_range list
  relative_to_storage may_copy geometry dim_offset keepdim_offset header integers length
  allow_bool formula backward backward_all gradient_of all_results stock unconfirmed
]])

--- The error of each call of an unconfirmed op. It names no folder, so that the output is the same
--- wherever it is generated.
---@param op Description the one that has the field
---@return string
local function refusal_of(op)
  local format = 'confirm %s, then delete the field unconfirmed of "%s" at %s:%d and generate again'
  local what = op.unconfirmed:gsub("%s+", " ")
  return format:format(what, op.name, op.place.file:match("[^/]*$"), op.place.line or 1)
end

--- Adds what templates/c/plan.m4 needs to check a call's arguments.
---@param record table
---@param op Description
local function add_plan_fields(record, op)
  record.operands = tables.map(op.operands, function(param, index)
    return model_operand(op, param, index)
  end)
  record.requested = false
  record.refusal = op.unconfirmed_in and refusal_of(op.unconfirmed_in) or false
  local file = op.original and op.original.place.file:match("([^/]*)%.lua$")
  record.stock_module = file and symbols.of_module("vf", file) or false
  record.beyond_stock = file and { table.unpack(record.params, #op.original.params + 1) } or false
  local operand, lists = 1, 0
  for _, param in ipairs(record.params) do
    param.operand, param.axis_list = false, false
    if param.type == "tensor" then
      operand = operand + 1
      param.operand = record.operands[operand]
    elseif param.type == "dim[]" then
      param.axis_list, lists = lists, lists + 1
    elseif param.role == "dtype" then
      record.requested = param.c_name
    end
  end
  local amount = op.length_amount
  local may_be_negative = amount and (amount.min or -1) < 0
  record.length_amount = amount and may_be_negative and record.params[amount.index + 1] or false
  record.computed_length = op.computed_length or false
  record.has_values = #record.params >= #record.operands
  record.plans_keepdim = op.reduce
    or (op.kernel == "fold" and op.compiled ~= nil and not op.gradient_of and not op.has_brackets)
  record.named_axes = model_axes.of(op)
  record.refuses_empty = not op.allow_empty
    and not op.has_brackets
    and (
      op.given.allow_empty == false
      or not op.compiled
      or op.compiled.needs_elements & graph.INDEX ~= 0
    )
  record.is_plain_view = record.is_view and op.geometry and not op.list and not op.may_copy
end

--- Adds the kernels' code, and what the engine needs to choose among them.
---@param record table
---@param op Description
local function add_kernel_fields(record, op)
  local compiled = op.compiled
  record.compares = kernels.compares(op)
  record.rows = kernels.rows(op)
  record.numbers = tables.map(tables.words(tables.pluck(record.rows, "number")), function(number)
    return (op.has_vectors or op.header) and { name = number }
  end)
  record.is_wide = (op.wide or op.integers) and op.has_vectors or false
  record.stores_bytes = compiled ~= nil and tables.any(op.results, function(result)
    return result.dtype == "int8" or result.dtype == "uint8"
  end)
  record.nests = compiled and compiled.nests and write_nests.kernel(op) or false
  record.loops = op.has_vectors and not record.nests and loops.for_host(op)
  record.counts_lane = op.kernel == "fold"
    and not record.nests
    and (not compiled or compiled.integer_limit ~= nil)
  local sources = compiled and tables.join(compiled.exact_sources, compiled.position_sources)
  record.exact_params = tables.map(integers.params_among(sources or {}), function(param)
    return record.params[param.index + 1]
  end)
  record.always_wide = compiled and compiled.integer_limit == -1 or false
  record.device = false -- see devices.add
  record.graph = false -- see graphs.add
  record.derived = op.derived ~= nil
  record.formula_lines = formula_lines(op.formula or "")
  record.formula = record.formula and table.concat(tables.pluck(record.formula_lines, "text"), "\n")
end

---@param prefix string
---@param op Description
---@return table
local function model_op(prefix, op)
  local paragraphs = paragraphs_of(op.doc)
  local record = {
    name = op.name,
    id = op.id,
    doc = table.concat(tables.pluck(paragraphs, "text"), "\n\n"),
    paragraphs = paragraphs,
    laws = laws_of(op),
    signature = signature_of(op),
    kernel = op.kernel,
    kind_enumerator = "VF_OP_" .. op.kernel:upper(),
    is_view = op.word == "view",
    form = form_of(op),
    symbols = symbols.of_op(prefix, op),
    self = {
      name = op.self.name,
      c_name = op.self.c_name,
      dtype = op.self.dtype or false,
      dtype_enumerator = enumerator_of(op.self.dtype),
      brackets = op.self.brackets and op.self.brackets.text or false,
    },
    results = tables.map(op.results, function(result, index)
      return model_result(op, result, index)
    end),
    params = tables.map(op.params, function(param, index)
      return model_param(prefix, op, param, index)
    end),
    kernels = kernels.listed(prefix, op),
    defines = tables.map(tables.sorted_keys(op.defines or {}), function(name)
      local value = op.defines[name]
      return {
        name = name,
        value = type(value) == "boolean" and (value and "1" or "0") or types.literal(value),
      }
    end),
  }
  for flag in pairs(FLAGS) do
    record[flag] = op[flag] or false
  end
  record.axes = tables.map(tables.sorted_keys(op.given.axes or {}), function(name)
    return { name = name, length = tostring(op.given.axes[name]) }
  end)
  record.kernel_params = tables.filter(record.params, function(param)
    return reaches_kernel(op, param)
  end)
  record.owning_params = tables.filter(record.params, function(param)
    return param.owns_memory
  end)
  record.operand_count = #op.operands
  record.several_results = #record.results > 1
  record.typed_results = #tables.pluck(record.results, "dtype") > 0
  add_plan_fields(record, op)
  add_kernel_fields(record, op)
  record.shapes = shapes.of(op, record)
  return record
end

---@param module Module
---@return table
function model.build(module)
  local stem = identifiers.from_text(module.prefix .. "_" .. module.name):upper()
  local names, numbers = symbols.free_names(module.prefix, module.ops), {}
  local ops = tables.map(module.ops, function(op)
    local record = model_op(module.prefix, op)
    record.names = names[op]
    record.stock_backward = module.prefix == "vf" and stock.backward_of(op.name) or false
    record.stock_backward_all = module.prefix == "vf" and stock.backward_of(op.name, true) or false
    for _, number in ipairs(record.numbers) do
      numbers[number.name] = true
    end
    return record
  end)
  return {
    name = module.name,
    prefix = module.prefix,
    -- The stock modules are themselves a part of <viewfold/viewfold.h>.
    stock = module.prefix == "vf",
    symbol = symbols.of_module(module.prefix, module.name),
    guard = stem .. "_H",
    kernels_guard = stem .. "_KERNELS_H",
    ops = ops,
    has_device_code = false,
    has_nests = #tables.pluck(ops, "nests") > 0,
    numbers = tables.map(tables.sorted_keys(numbers), function(name)
      return { name = name }
    end),
  }
end

return model
