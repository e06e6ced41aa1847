-- Writes drafts out as the Lua source of a description file.

local tables = require("viewfold.support.tables")

local spell = {}

local WIDTH = 100

local FIELD_ORDER = [[
  doc unconfirmed stock c_name self params dim_offset keepdim_offset single_dim dim_default reduce
  length allow_empty inplace returns dtypes integers kernel shape list may_copy relative_to_storage
  geometry
]]

local PREAMBLE = [[
-- Imported from PyTorch's schemas by viewfold import. This file is yours to edit: each TODO marks
-- something that a schema cannot tell. An op with the field unconfirmed refuses every call: check
-- what the field names, correct the description, and delete the field.
--
-- Beware: an empty list of axes reduces nothing here, where PyTorch reduces everything.
]]

---@param value any
---@return string[] items of a table, each as Lua source
local function items_of(value)
  return tables.map(tables.sorted_keys(value), function(key)
    return (type(key) == "string" and key .. " = " or "") .. spell.value(value[key])
  end)
end

---@param value any
---@return string source
function spell.value(value)
  if type(value) == "table" then
    return "{ " .. table.concat(items_of(value), ", ") .. " }"
  end
  return type(value) == "string" and ("%q"):format(value) or tostring(value)
end

---@param lines string[]
---@param indent string
---@param text string on one line
local function add_comment(lines, indent, text)
  lines[#lines + 1] = indent .. "--"
  for word in text:gmatch("%S+") do
    if #lines[#lines] + #word >= WIDTH then
      lines[#lines + 1] = indent .. "--  "
    end
    lines[#lines] = lines[#lines] .. " " .. word
  end
end

---@param lines string[]
---@param field string
---@param value any
---@param todo string?
local function add_field(lines, field, value, todo)
  local line = value ~= nil and ("  %s = %s,"):format(field, spell.value(value)) or nil
  if line and todo and #line + #todo + #" -- TODO: " <= WIDTH then
    line = line .. " -- TODO: " .. todo
  elseif todo then
    add_comment(lines, "  ", "TODO: " .. todo)
  end
  if line and #line > WIDTH and type(value) == "table" then
    line = ("  %s = {\n    %s,\n  },"):format(field, table.concat(items_of(value), ",\n    "))
  end
  lines[#lines + 1] = line
end

---@param prefix string
---@param drafts Draft[]
---@return string
function spell.file(prefix, drafts)
  local lines = { PREAMBLE, ("module { prefix = %s }"):format(spell.value(prefix)) }
  for _, draft in ipairs(drafts) do
    lines[#lines + 1] = ""
    add_comment(lines, "", draft.schema.text)
    lines[#lines + 1] = ("%s %s {"):format(draft.word, spell.value(draft.schema.name))
    for field in FIELD_ORDER:gmatch("%S+") do
      add_field(lines, field, draft.fields[field], draft.todos[field])
    end
    lines[#lines + 1] = "}"
  end
  return table.concat(lines, "\n") .. "\n"
end

return spell
