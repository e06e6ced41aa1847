-- Decides which schemas become descriptions, and records why each of the others is skipped.

local check = require("viewfold.check")
local tables = require("viewfold.support.tables")
local translate = require("viewfold.import.translate")

local gather = {}

--- The name and the arguments, as a key that pairs an in-place form with its plain op. The names of
--- their overloads cannot do that, since they may differ.
---@param schema TorchSchema
---@return string
local function signature_of(schema)
  local arguments = tables.map(schema.arguments, function(argument)
    return argument.type .. (argument.optional and "? " or " ") .. argument.name
  end)
  return schema.base:gsub("_$", "") .. "(" .. table.concat(arguments, ", ") .. ")"
end

---@param plain Draft?
---@return string? reason why it cannot be done
local function add_inplace_form(plain)
  if not plain then
    return "it works in place, and has no plain form"
  elseif plain.word == "view" then
    return "it changes a tensor's geometry in place"
  elseif plain.fields.reduce ~= false and plain.fields.dim_offset ~= false then
    return "it works in place, but its plain form reduces"
  end
  plain.fields.inplace = true
end

--- The first mistake that `viewfold check` would find in a draft.
---@param read_op fun(declaration: Declaration, blame: Blame): Description?
---@param draft Draft
---@param path string
---@return string?
local function first_mistake(read_op, draft, path)
  local mistake
  local function note(_, format, ...)
    mistake = mistake or format:format(...)
  end
  local name, place = draft.schema.name, { file = path }
  local declaration =
    { word = draft.word, name = name, fields = draft.fields, place = place, lines = {} }
  read_op(declaration, { field = note, text = note, formula = note })
  return mistake
end

---@param schemas TorchSchema[]
---@param prefix string
---@param path string of their file, for messages
---@return Draft[] drafts that pass every check
---@return table<TorchSchema, string> reasons for those that were skipped
function gather.drafts(schemas, prefix, path)
  local reasons, by_signature, inplace, plain_of = {}, {}, {}, {}
  local drafts = tables.map(schemas, function(schema)
    reasons[schema] = translate.reason_to_skip(schema)
    if reasons[schema] then
      return nil
    elseif translate.is_inplace(schema) then
      inplace[#inplace + 1] = schema
      return nil
    end
    by_signature[signature_of(schema)] = translate.draft(schema)
    return by_signature[signature_of(schema)]
  end)
  for _, schema in ipairs(inplace) do
    plain_of[schema] = by_signature[signature_of(schema)]
    reasons[schema] = add_inplace_form(plain_of[schema])
  end

  local read_op = check.op_reader(prefix, "")
  local valid = tables.filter(drafts, function(draft)
    reasons[draft.schema] = first_mistake(read_op, draft, path)
    return not reasons[draft.schema]
  end)
  for schema, plain in pairs(plain_of) do
    reasons[schema] = reasons[schema] or reasons[plain.schema]
  end
  return valid, reasons
end

return gather
