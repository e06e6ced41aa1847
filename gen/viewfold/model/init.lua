-- The third stage: from a checked module to the plain records that templates read. Every decision
-- is made here, so that a template only spells. docs/templates.md lists the records' fields.

local identifiers = require("viewfold.support.identifiers")
local params = require("viewfold.check.params")
local symbols = require("viewfold.model.symbols")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local model = {}

---@param dtype string?
---@return string|false
local function enumerator_of(dtype)
  return dtype and types.dtypes[dtype].enumerator or false
end

--- A default or a bound. `kind` says which member of a vf_scalar would hold it.
---@param value any
---@return table|false
local function constant(value)
  if value == nil or value == "size" then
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
    role_enumerator = param.role ~= "plain" and "VF_ROLE_" .. param.role:upper(),
    given = given,
    resolved = resolved,
    default = default_of(param),
    default_text = param.default ~= nil and params.spell(param.default),
    min = constant(param.min),
    max = constant(param.max),
    max_is_size = param.max == "size",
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

---@param result Result
---@param index integer
---@return table
local function model_result(result, index)
  local dtype = result.dtype and types.dtypes[result.dtype]
  return {
    name = result.name,
    index = index - 1,
    dtype = result.dtype or false,
    dtype_enumerator = enumerator_of(result.dtype),
    c = dtype and dtype.c or false,
    integers = dtype and not dtype.float or false,
  }
end

--- Integers that are widened are computed unsigned, so that they wrap.
---@param prefix string
---@param op Description
---@param name string
---@return table
local function model_kernel(prefix, op, name)
  local dtype = types.dtypes[name]
  local widened = op.integers == "widen" and not dtype.float
  return {
    dtype = name,
    enumerator = dtype.enumerator,
    element = dtype.c,
    result = types.dtypes[widened and name ~= "uint64" and "int64" or name].c,
    arithmetic = widened and "uint64" or op.wide and dtype.wide or name,
    symbol = op.kernel == "lane" and symbols.of_lane(prefix, op, name),
  }
end

--- The engine keeps the op's dtype to itself, and its axes too unless the kernel gets tensors.
---@param op Description
---@param param table
---@return boolean
local function reaches_kernel(op, param)
  if op.kernel == "tensor" then
    return param.role ~= "dtype"
  end
  return param.role == "plain" and param.type ~= "tensor"
end

---@param op Description
---@return string|false
local function form_of(op)
  if op.kernel == "fold" then
    return op.reduce and "REDUCE" or op.scan and "SCAN" or "MAP"
  end
  return op.kernel == "pointwise" and "POINTWISE"
end

---@param op Description
---@return string
local function signature_of(op)
  local arguments = { op.self.name }
  for _, param in ipairs(op.params) do
    local default = param.default ~= nil and "=" .. params.spell(param.default) or ""
    arguments[#arguments + 1] = param.name .. default
  end
  local results = tables.map(op.results, function(result)
    return (result.dtype and result.dtype .. " " or "") .. result.name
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

--- What a generated suite can ask of an op, whatever it computes.
---@param op Description
---@return {name: string}[]
local function laws_of(op)
  local axes = tables.filter(op.params, function(param)
    return param.type:find("^dim")
  end)
  local computes = op.word ~= "view"
  local applies = {
    strides = not op.relative_to_storage,
    axes = #axes > 0,
    backends = true,
    threads = computes,
    out = computes,
    replay = not computes,
  }
  return tables.map({ "strides", "axes", "backends", "threads", "out", "replay" }, function(name)
    return applies[name] and (computes or op.geometry) and { name = name }
  end)
end

-- The fields that reach the model as they are.
local FLAGS = tables.set([[
  single_dim reduce inplace allow_empty shape scan indexed wide extended_range list
  relative_to_storage may_copy geometry dim_offset keepdim_offset header integers length
  length_param allow_bool
]])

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
    },
    length_enumerator = op.length_rule and "VF_LENGTH_" .. op.length_rule:upper() or false,
    results = tables.map(op.results, model_result),
    params = tables.map(op.params, function(param, index)
      return model_param(prefix, op, param, index)
    end),
    kernels = tables.map(op.dtypes, function(name)
      return model_kernel(prefix, op, name)
    end),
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
  record.kernel_params = tables.filter(record.params, function(param)
    return reaches_kernel(op, param)
  end)
  record.owning_params = tables.filter(record.params, function(param)
    return param.owns_memory
  end)
  record.operand_count = 1
    + #tables.filter(record.params, function(param)
      return param.type == "tensor"
    end)
  record.several_results = #record.results > 1
  record.typed_results = #tables.filter(record.results, function(result)
    return result.dtype
  end) > 0
  return record
end

---@param module Module
---@return table
function model.build(module)
  local stem = identifiers.from_text(module.prefix .. "_" .. module.name):upper()
  return {
    name = module.name,
    prefix = module.prefix,
    -- The stock modules are themselves a part of <viewfold/viewfold.h>.
    stock = module.prefix == "vf",
    symbol = symbols.of_module(module.prefix, module.name),
    guard = stem .. "_H",
    kernels_guard = stem .. "_KERNELS_H",
    ops = tables.map(module.ops, function(op)
      return model_op(module.prefix, op)
    end),
  }
end

return model
