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

--- Of two variables in one scope, the first takes the name of the second, which says more. One from
--- further out keeps its own.
---@param statements IRStatement[]
---@return IRStatement[]
local function without_aliases(statements)
  local kept, declared, index = {}, {}, 1
  while statements[index] do
    local own = statements[index]
    local other = own.does == "let" and not own.varies and own.value.op == "name" and own.value.text
    if
      other
      and own.type == (declared[other] or own.type)
      and not is_assigned(statements, index, other)
    then
      local names = declared[other] and { [other] = own.name } or { [own.name] = other }
      kept, statements = renamed(kept, names), renamed(statements, names)
      declared[own.name] = declared[other]
    else
      own = {}
      for key, value in pairs(statements[index]) do
        own[key] = (key == "body" or key == "otherwise") and without_aliases(value) or value
      end
      kept[#kept + 1], declared[own.name or ""] = own, own.does == "let" and own.type or nil
    end
    index = index + 1
  end
  return kept
end

return without_aliases
