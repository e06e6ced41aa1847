-- Removes the variables that nothing reads. So a lowering may declare all that a loop could need,
-- and the text still has only what this one does.

local tables = require("viewfold.support.tables")

local PARTS = { "a", "b", "c", "value", "port", "count", "first", "bound", "step", "target" }
local LISTS = { "arguments", "at" }

--- Adds the names that an expression or a statement reads, apart from those in its bodies. A
--- variable is not read by an assignment to it, even if that has it on its right.
---@param record table
---@param read table<string, boolean>
local function note_reads(record, read)
  local assigned = record.does == "assign" and record.target.op == "name" and record.target.text
  local was_read = read[assigned]
  if record.op == "name" or record.does == "store" then
    read[record.text or record.name] = true
  end
  for _, part in ipairs(PARTS) do
    if record[part] then
      note_reads(record[part], read)
    end
  end
  for _, list in ipairs(LISTS) do
    for _, item in ipairs(record[list] or {}) do
      note_reads(item, read)
    end
  end
  if assigned then
    read[assigned] = was_read
  end
end

---@param statements IRStatement[]
---@param name string
---@return IRStatement[]
local function without_assignments(statements, name)
  return tables.filter(statements, function(statement)
    statement.body = statement.body and without_assignments(statement.body, name)
    statement.otherwise = statement.otherwise and without_assignments(statement.otherwise, name)
    return statement.does ~= "assign"
      or statement.target.op ~= "name"
      or statement.target.text ~= name
  end)
end

--- Works from the last statement to the first.
---@param statements IRStatement[]
---@param outer table<string, boolean> gets the names that they read but do not declare
---@return IRStatement[]
local function prune_scope(statements, outer)
  local read, reversed = {}, {}
  for index = #statements, 1, -1 do
    local statement = statements[index]
    if statement.does == "let" and not read[statement.name] then
      reversed = statement.varies and without_assignments(reversed, statement.name) or reversed
    else
      if statement.does == "let" then
        read[statement.name] = nil
      end
      statement.body = statement.body and prune_scope(statement.body, read)
      statement.otherwise = statement.otherwise and prune_scope(statement.otherwise, read)
      note_reads(statement, read)
      reversed[#reversed + 1] = statement
    end
  end
  for name in pairs(read) do
    outer[name] = true
  end
  return tables.map(reversed, function(_, index)
    return reversed[#reversed + 1 - index]
  end)
end

--- The second round removes what only a removed assignment had read.
---@param statements IRStatement[]
---@param read table<string, boolean>? gets the names that they read but do not declare
---@return IRStatement[]
return function(statements, read)
  return prune_scope(prune_scope(statements, {}), read or {})
end
