-- Gives a draft what the description of its stock namesake says.

local stock = require("viewfold.check.stock")
local tables = require("viewfold.support.tables")

local adopt = {}

local OPTIONS = tables.set("min max choices dtype added_axes repeats absent per_lane own_length")

--- Gives a parameter the options of the stock one.
---@param spec table
---@param param Param
function adopt.options(spec, param)
  for option in pairs(OPTIONS) do
    local value = param[option]
    spec[option] = value and not (option == "added_axes" and value == 0) and value or nil
  end
end

--- Makes a view the stock one, if their arguments agree.
---@param draft Draft
---@param found Match
function adopt.view(draft, found)
  local fields, original = draft.fields, found.original
  if
    found.unpaired[1]
    or fields.list ~= original.list
    or not stock.has_shape_function(original)
  then
    return
  end
  draft.match, draft.todos = found, {}
  fields.doc, fields.stock = original.doc, original.name
  fields.may_copy, fields.relative_to_storage = original.may_copy, original.relative_to_storage
end

--- Whether the schema's dim and keepdim can mean what the stock op's do. Where that has a default
--- axis, it does not tell what dim=None is.
---@param draft Draft
---@param original Description
---@return boolean
local function axes_agree(draft, original)
  local fields = draft.fields
  if fields.dim_offset == false or original.dim_offset == false then
    return fields.dim_offset == original.dim_offset
  elseif original.shape and (fields.dim_offset or 0) ~= original.dim_offset then
    return false
  end
  return (fields.single_dim or not original.single_dim)
    and (original.reduce or fields.reduce == false)
    and not (draft.dim.optional and original.dim_default)
end

--- The parameters that the stock op's length reads, and that the schema lacks by that name.
---@param found Match
---@return string[] names
local function missing_from_length(found)
  return tables.map(found.original.params, function(param)
    local is_read = (found.original.length or ""):find("%f[%w_]" .. param.name .. "%f[^%w_]")
    return is_read and found.params[param.name] ~= param and param.name
  end)
end

--- What keeps the stock op's rules from being certain for this schema.
---@param draft Draft
---@param found Match
---@return string[] names
local function differences(draft, found)
  local original = found.original
  return tables.join(
    tables.words(tables.join(found.unpaired, missing_from_length(found))),
    { not axes_agree(draft, original) and "dim" or nil },
    { #draft.schema.results ~= #original.results and "the results" or nil }
  )
end

---@param draft Draft
---@param original Description
local function take_shape(draft, original)
  local fields, todos = draft.fields, draft.todos
  if original.reduce and fields.reduce == false then
    fields.reduce, fields.keepdim_offset = nil, false
  end
  fields.kernel = original.kernel == "tensor" and "tensor" or nil
  fields.length, fields.stock = original.length, original.shape and original.name
  if not original.allow_empty then
    fields.allow_empty = false
  end
  todos.reduce, todos.dim_offset = nil, nil
  todos.dim_default = not (draft.dim and draft.dim.optional) and todos.dim_default or nil
end

--- Gives an op the stock one's dtypes and, if their arguments agree, its shape.
---@param draft Draft
---@param found Match
---@return string[] differences none if the rules are certain
function adopt.op(draft, found)
  local fields, original, doubts = draft.fields, found.original, differences(draft, found)
  draft.match = found
  fields.dtypes, fields.integers, draft.todos.dtypes = original.dtypes, original.integers, nil
  if not doubts[1] then
    take_shape(draft, original)
  end
  return doubts
end

return adopt
