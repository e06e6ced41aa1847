-- Lists and sets.

local tables = {}

---@param a any
---@param b any
---@return boolean
local function precedes(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  elseif type(a) == "boolean" then
    return b and not a
  end
  return (type(a) == "number" or type(a) == "string") and a < b
end

---@param t table
---@return any[] keys sorted by type and then by value, so that no output depends on hash order
function tables.sorted_keys(t)
  local keys, all_strings = {}, true
  for key in pairs(t) do
    keys[#keys + 1], all_strings = key, all_strings and type(key) == "string"
  end
  table.sort(keys, not all_strings and precedes or nil)
  return keys
end

---@param words string separated by white space
---@return table<string, boolean>
function tables.set(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

---@param lists string[] each separated by commas, as flags give them
---@return string[] words sorted, and each once
function tables.words(lists)
  return tables.sorted_keys(tables.set((table.concat(lists, " "):gsub(",", " "))))
end

---@param value any
---@return boolean
function tables.is_list(value)
  if type(value) ~= "table" then
    return false
  end
  local count = 0
  for _ in pairs(value) do
    count = count + 1
  end
  for i = 1, count do
    if value[i] == nil then
      return false
    end
  end
  return true
end

--- Maps a list, and leaves out the items for which `change` gives nil or false.
---@param list any[]
---@param change fun(item: any, index: integer): any
---@return any[]
function tables.map(list, change)
  local result = {}
  for index, item in ipairs(list) do
    result[#result + 1] = change(item, index) or nil
  end
  return result
end

---@param list any[]
---@param test fun(item: any): any
---@return any[]
function tables.filter(list, test)
  return tables.map(list, function(item)
    return test(item) and item
  end)
end

---@param list any[]
---@param test fun(item: any): any
---@return boolean
function tables.any(list, test)
  return #tables.filter(list, test) > 0
end

--- The first item with each key.
---@param list any[]
---@param key_of (fun(item: any): any)? by default an item is its own key
---@return any[]
function tables.unique(list, key_of)
  local seen = {}
  return tables.filter(list, function(item)
    local key = key_of and key_of(item) or item
    local is_new = not seen[key]
    seen[key] = true
    return is_new
  end)
end

--- The values of a table, in the order of their keys. False is left out.
---@param t table
---@return any[]
function tables.values(t)
  return tables.map(tables.sorted_keys(t), function(key)
    return t[key]
  end)
end

---@param records table[]
---@param field string
---@return any[] values of that field, where it is set
function tables.pluck(records, field)
  return tables.map(records, function(record)
    return record[field]
  end)
end

---@param ... any[]
---@return any[] items of all the lists
function tables.join(...)
  local joined = {}
  for _, list in ipairs({ ... }) do
    table.move(list, 1, #list, #joined + 1, joined)
  end
  return joined
end

---@param value any
---@param depth integer?
---@return any copy a deep one. The depth is limited, since a table may hold itself; no valid
--- description is that deep
function tables.snapshot(value, depth)
  if type(value) ~= "table" or depth == 0 then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = tables.snapshot(item, (depth or 4) - 1)
  end
  return copy
end

return tables
