-- The brackets of a tensor or a result, such as "[(h, g), d]", which name its last axes.

local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local tables = require("viewfold.support.tables")

local brackets = {}

---@class Brackets
---@field entries string[][] for each of those axes, the named axes that it is split into
---@field text string
---@field axes Axis[] all of the named axes, once the op has numbered them
---@field set integer the same as a set

---@param text string names with commas between them
---@return string[]
local function split(text)
  local items = {}
  for item in (text .. ","):gmatch("([^,]*),") do
    items[#items + 1] = item:match("^%s*(.-)%s*$")
  end
  return items
end

---@param entry string[]
---@return string
function brackets.spell_entry(entry)
  return #entry == 1 and entry[1] or "(" .. table.concat(entry, ", ") .. ")"
end

---@param inner string
---@return string[][]
local function read_entries(inner)
  local flat = inner:gsub(",%s*$", ""):gsub("%b()", function(group)
    return (group:gsub(",", "\0"))
  end)
  return tables.map(flat:find("%S") and split(flat) or {}, function(item)
    return split(((item:match("^%((.*)%)$") or item):gsub("%z", ",")))
  end)
end

--- A mistake goes to `complain`, as the end of a sentence that starts with the tensor.
---@param text string
---@param complain fun(message: string): nil
---@return Brackets?
function brackets.read(text, complain)
  local entries, seen = read_entries(text:sub(2, -2)), {}
  for _, name in ipairs(tables.join(table.unpack(entries, 1, math.min(#entries, 64)))) do
    if identifiers.malformed(name) then
      local problem = "has %s in its brackets, which hold only names of axes and splits, as in "
        .. "[(h, g), d]. A length goes in the field axes"
      return complain(problem:format(diagnostics.show(name)))
    elseif seen[name] then
      return complain(("has the axis %s twice: use two names, and a subscript"):format(name))
    end
    seen[name] = true
  end
  local spelled = table.concat(tables.map(entries, brackets.spell_entry), ", ")
  return { entries = entries, text = "[" .. spelled .. "]", axes = {}, set = 0 }
end

return brackets
