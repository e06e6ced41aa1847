-- Removes the variables that are only another name for one. So a lowering may give each step of a
-- position a name, as `lane = row`, and the text has one variable where the steps change nothing.

local ir = require("viewfold.loops.ir")

--- A copy with other names. Records are shared between functions, and so are never changed.
---@param record any
---@param names table<string, string>
---@return any
local function renamed(record, names)
  if type(record) ~= "table" then
    return record
  end
  local copy = setmetatable({}, getmetatable(record))
  for key, value in pairs(record) do
    copy[key] = renamed(value, names)
  end
  if copy.op == "name" then
    copy.text = names[copy.text] or copy.text
  elseif copy.does == "let" then
    copy.name = names[copy.name] or copy.name
  end
  return copy
end

---@param statements IRStatement[]
---@param first integer
---@param name string
---@return boolean
local function is_assigned(statements, first, name)
  for index = first, #statements do
    local statement = statements[index]
    if
      statement.does == "assign" and statement.target.text == name
      or is_assigned(ir.all(statement.body, statement.otherwise), 1, name)
    then
      return true
    end
  end
  return false
end

local without_aliases

--- A copy of a statement, whose own scopes have no second names.
---@param statement IRStatement
---@return IRStatement
local function with_plain_bodies(statement)
  local copy = renamed(statement, {})
  copy.body = copy.body and without_aliases(copy.body)
  copy.otherwise = copy.otherwise and without_aliases(copy.otherwise)
  return copy
end

--- The variable that a statement only gives another name, if nothing changes that afterwards.
---@param statements IRStatement[]
---@param index integer
---@return string|false
local function aliased(statements, index)
  local own = statements[index]
  local name = own.does == "let" and not own.varies and own.value.op == "name" and own.value.text
  return name and not is_assigned(statements, index, name) and name
end

--- Of two variables in one scope, the first takes the name of the second, which says more. One from
--- further out keeps its own.
---@param statements IRStatement[]
---@return IRStatement[]
function without_aliases(statements)
  local kept, type_of = {}, {}
  for index = 1, #statements do
    local own, other = statements[index], aliased(statements, index)
    if other and own.type == (type_of[other] or own.type) then
      local names = type_of[other] and { [other] = own.name } or { [own.name] = other }
      kept, statements = renamed(kept, names), renamed(statements, names)
      type_of[own.name] = type_of[other]
    else
      kept[#kept + 1], type_of[own.name or ""] = with_plain_bodies(own), own.type
    end
  end
  return kept
end

return without_aliases
