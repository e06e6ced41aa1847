-- From one of PyTorch's schemas to the draft of a description.

local adopt = require("viewfold.import.adopt")
local identifiers = require("viewfold.support.identifiers")
local match = require("viewfold.import.match")
local signature = require("viewfold.check.signature")
local tables = require("viewfold.support.tables")

local translate = {}

---@class Draft
---@field word "op"|"view"
---@field schema TorchSchema
---@field fields table<string, any>
---@field todos table<string, string?> by field: the TODO comment for what had to be guessed
---@field dim TorchValue? an op's own axis or axes
---@field match Match? the stock op or view whose rules it takes

local TYPES = {
  ["Tensor"] = "tensor",
  ["Scalar"] = "scalar",
  ["ScalarType"] = "dtype",
  ["bool"] = "bool",
  ["float"] = "float",
  ["float[]"] = "float[]",
  ["str"] = "str",
  ["int"] = "int",
  ["SymInt"] = "int",
  ["int[]"] = "int[]",
  ["SymInt[]"] = "int[]",
}

-- A schema calls an axis an int, and an index tensor a Tensor. Only the name tells which is which.
local AXIS_NAMES = tables.set([[
  dim dims dim0 dim1 dim2 dimension start_dim end_dim axis axis0 axis1 source destination
]])
local TENSOR_DTYPES = { index = "int64", indices = "int64", repeats = "int64", mask = "bool" }

--- A SymInt is a size, even in a list called `dims`.
---@param argument TorchValue
---@return boolean
local function is_axis(argument)
  local kind, name = argument.type, argument.name
  return (kind == "int" or kind == "int[]") and AXIS_NAMES[name]
    or (kind == "SymInt" or kind == "SymInt[]") and name == "dim"
end

---@param schema TorchSchema
---@return boolean
local function is_view(schema)
  local first, result = schema.arguments[1], schema.results[1]
  return #schema.results == 1 and result.aliases and not result.written and first and first.aliases
end

---@param schema TorchSchema
---@return boolean
function translate.is_inplace(schema)
  local first = schema.arguments[1]
  return schema.base:find("_$") ~= nil and first ~= nil and first.written
end

--- Why a schema cannot become a description; nil if nothing rules that out yet.
---@param schema TorchSchema
---@return string?
function translate.reason_to_skip(schema)
  local arguments, view = schema.arguments, is_view(schema)
  if not view and #tables.filter(arguments, is_axis) == 0 then
    return "it has no dim and is no view"
  elseif arguments[1].type ~= "Tensor" or arguments[1].optional then
    return "its first argument is not one tensor"
  end
  for index = translate.is_inplace(schema) and 2 or 1, #arguments do
    if arguments[index].written then
      return "it writes to an argument; out forms are generated from the plain op"
    end
  end
  for _, argument in ipairs(arguments) do
    if not TYPES[argument.type] then
      return ("the type %s is not supported"):format(argument.type)
    end
  end
  for _, result in ipairs(schema.results) do
    if result.type ~= "Tensor" and not (view and result.type == "Tensor[]") then
      return ("it returns %s, which is not one tensor"):format(result.type)
    end
  end
  return #schema.results == 0 and "it returns nothing" or nil
end

--- "int[2] stride=1" means [1, 1].
---@param argument TorchValue
---@return string?
local function default_of(argument)
  local default, length = argument.default, math.min(argument.length or 1, 64)
  if default and length > 1 and tonumber(default) then
    return "[" .. default:rep(length, ", ") .. "]"
  end
  return default ~= "None" and default or nil
end

---@param draft Draft
---@param field string
---@param todo string
local function add_todo(draft, field, todo)
  draft.todos[field] = draft.todos[field] and draft.todos[field] .. " " .. todo or todo
end

---@param argument TorchValue
---@return string
local function type_of(argument)
  return is_axis(argument) and TYPES[argument.type]:gsub("int", "dim") or TYPES[argument.type]
end

---@param draft Draft
---@param arguments TorchValue[] other than self, and an op's dim and keepdim
---@return Match?
local function find_stock(draft, arguments)
  local described = tables.map(arguments, function(argument)
    return {
      name = argument.name,
      type = type_of(argument),
      optional = argument.optional,
      has_default = argument.default ~= nil,
    }
  end)
  return match.find(draft.word, draft.schema.base, described)
end

---@param draft Draft
---@param argument TorchValue
---@param field "params"|"self"
---@return string|table
local function parameter(draft, argument, field)
  local name, default = argument.name, default_of(argument)
  local original = field == "params" and draft.match and draft.match.params[name]
  local kind = original and original.type or type_of(argument)
  local spelling = kind .. (argument.optional and "? " or " ") .. name
  local spec = { default and spelling .. " = " .. default or spelling }
  local kernel = draft.word == "op" and (draft.fields.kernel or "lane")
    or draft.fields.list and "list"
    or "view"
  if identifiers.unusable(name) or signature.is_taken(kernel, name) then
    spec.c_name = "arg_" .. identifiers.from_text(name)
  end
  if original then
    adopt.options(spec, original)
  elseif draft.fields.stock and draft.word == "view" then
    add_todo(draft, field, ("The stock view ignores %s."):format(name))
  elseif kind == "tensor" and field == "params" and TENSOR_DTYPES[name] then
    spec.dtype = TENSOR_DTYPES[name]
    add_todo(draft, field, ("Is %s %s?"):format(name, spec.dtype))
  elseif kind == "tensor" and field == "params" then
    add_todo(draft, field, ("Has %s the dtype of self?"):format(name))
  elseif kind == "str" then
    add_todo(draft, field, ("Which choices has %s?"):format(name))
  elseif is_axis(argument) then
    add_todo(draft, field, ("Is %s an axis of self?"):format(name))
  end
  return #tables.sorted_keys(spec) > 1 and spec or spec[1]
end

--- A schema does not say what an absent axis means: cross takes the first one of size 3.
---@param draft Draft
---@param dim TorchValue
local function set_dim_default(draft, dim)
  local default = default_of(dim)
  if dim.optional then
    local meaning = draft.fields.single_dim and "flattens self" or "is all axes"
    add_todo(draft, "dim_default", ("Here dim=None %s. Is that what it meant?"):format(meaning))
  end
  if dim.default == nil then
    draft.fields.dim_default = "required"
  elseif default == "[]" then
    add_todo(
      draft,
      "dim_default",
      "dim=[] is read as all axes. Here, an empty list reduces nothing."
    )
  elseif default then
    local position = tonumber(default:match("^%[?(%-?%d+)%]?$") or "")
    draft.fields.dim_default = position or "required"
    if not position then
      add_todo(draft, "dim_default", ("It was %s, but can only be one axis."):format(default))
    end
  end
end

--- Sets the fields that `dim` and `keepdim` decide, and returns the other arguments.
---@param draft Draft
---@param arguments TorchValue[] after self
---@return TorchValue[]
local function take_axes(draft, arguments)
  local fields, offsets = draft.fields, {}
  for index, argument in ipairs(arguments) do
    if is_axis(argument) or argument.type == "bool" then
      offsets[argument.name] = index - 1
    end
  end
  if not offsets.dim then
    fields.dim_offset, fields.kernel = false, "tensor"
    draft.todos.dim_offset = "Has the result the shape of self? If not, set shape = true."
    return arguments
  end
  local dim = arguments[offsets.dim + 1]
  draft.dim = dim
  fields.dim_offset = offsets.dim > 0 and offsets.dim or nil
  fields.single_dim = not dim.type:find("%[") or nil
  set_dim_default(draft, dim)
  if not offsets.keepdim then
    fields.reduce = false
    draft.todos.reduce = "With no keepdim, it may yet drop the axis or change its length."
  elseif offsets.keepdim ~= offsets.dim + 1 then
    fields.keepdim_offset = offsets.keepdim
  end
  if offsets.keepdim and arguments[offsets.keepdim + 1].default == "True" then
    draft.todos.keepdim_offset = "keepdim defaulted to True, but here it defaults to false."
  end
  return tables.map(arguments, function(argument, index)
    return index - 1 ~= offsets.dim and index - 1 ~= offsets.keepdim and argument
  end)
end

--- The result's shape is taken to follow from self, dim and keepdim. But another tensor or a list
--- of sizes may decide it, as quantile's q does. And in a backward op, dim and keepdim are those of
--- the forward op, whose reduction it undoes.
---@param draft Draft
---@param parameters TorchValue[] the arguments other than self, dim and keepdim
---@return string[] suspects the names of those that may decide it
local function question_shape(draft, parameters)
  local suspects = tables.map(parameters, function(argument)
    local is_list = argument.type:find("%[") and not is_axis(argument)
    return (argument.type == "Tensor" or is_list) and argument.name
  end)
  if suspects[1] and draft.fields.dim_offset ~= false then
    local question =
      "Does the result's shape depend on %s? Then set shape = true, in a tensor kernel."
    add_todo(draft, "shape", question:format(table.concat(suspects, " or ")))
  end
  if draft.schema.base:find("_backward") and draft.fields.dim_offset ~= false then
    add_todo(draft, "reduce", "dim and keepdim may be those of the forward op: see gradient_of.")
  end
  return suspects
end

---@param draft Draft
local function set_results(draft)
  local schema, taken = draft.schema, {}
  for _, argument in ipairs(schema.arguments) do
    taken[argument.name] = true
  end
  local known = draft.match and draft.match.original.results or {}
  local returns = tables.map(schema.results, function(result, index)
    local name, dtype = result.name, TENSOR_DTYPES[result.name]
    if #known == #schema.results then
      dtype = known[index].dtype
    end
    if
      identifiers.unusable(name)
      or taken[name]
      or signature.is_taken(draft.fields.kernel or "lane", name)
    then
      name = (#schema.results > 1 or taken.result) and "result" .. index or "result"
    end
    return dtype and dtype .. " " .. name or name
  end)
  draft.fields.returns = returns
  draft.todos.returns = #known ~= #returns and "Has a result a dtype of its own?" or nil
end

--- Takes the rules of the stock namesake, and marks the op as unconfirmed unless they are certain.
---@param draft Draft
---@param parameters TorchValue[] the arguments other than self, dim and keepdim
local function settle_rules(draft, parameters)
  local found = find_stock(draft, parameters)
  local differences = found and adopt.op(draft, found)
  if differences and not differences[1] then
    return
  end
  local suspects, why = question_shape(draft, parameters), ""
  if found then
    local names = table.concat(differences or {}, ", ")
    why = (" (the stock %s differs in %s)"):format(found.original.name, names)
  elseif suspects[1] then
    why = (" (see %s)"):format(table.concat(suspects, ", "))
  end
  draft.fields.unconfirmed = "each result's shape and dtype" .. why
end

---@param draft Draft
---@param arguments TorchValue[] after self
---@return TorchValue[] parameters
local function fill_op(draft, arguments)
  local fields, self = draft.fields, draft.schema.arguments[1]
  fields.dtypes = { "float32", "float64" }
  draft.todos.dtypes = "Which dtypes have a kernel?"
  for _, argument in ipairs(arguments) do
    fields.kernel = argument.type == "Tensor" and "tensor" or fields.kernel
  end
  local own = take_axes(draft, arguments)
  settle_rules(draft, own)
  fields.self = self.name ~= "self" and parameter(draft, self, "self") or nil
  set_results(draft)
  return own
end

---@param draft Draft
---@param arguments TorchValue[] after self
local function fill_view(draft, arguments)
  draft.fields.list = draft.schema.results[1].type == "Tensor[]" or nil
  draft.todos.geometry = "Does it change sizes, strides and offset alone, and never copy?"
  local found = find_stock(draft, arguments)
  if found then
    adopt.view(draft, found)
  end
end

--- Translates a schema that is neither skipped nor in place.
---@param schema TorchSchema
---@return Draft
function translate.draft(schema)
  ---@type Draft
  local draft = {
    word = is_view(schema) and "view" or "op",
    schema = schema,
    fields = { doc = ("PyTorch's %s."):format(schema.name) },
    todos = { doc = "What does it do?" },
  }
  local arguments = { table.unpack(schema.arguments, 2) }
  if draft.word == "op" then
    arguments = fill_op(draft, arguments)
  else
    fill_view(draft, arguments)
  end
  draft.fields.params = arguments[1]
    and tables.map(arguments, function(argument)
      return parameter(draft, argument, "params")
    end)
  -- After the prefix and its "_", a leading "_" would make a name that C++ reserves.
  if schema.name:find("^_") or schema.name:gsub("%.", "_"):find("__") then
    draft.fields.c_name = identifiers.from_text((schema.name:gsub("^_", "private_")))
  end
  return draft
end

return translate
