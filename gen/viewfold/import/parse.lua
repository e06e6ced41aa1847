-- PyTorch's function schemas, such as "max.dim(Tensor self, int dim) -> (Tensor, Tensor)".

local parse = {}

---@class TorchValue an argument or a result
---@field type string such as "Tensor", "int[]" or "Tensor?[]"
---@field length integer? the 2 of "int[2]"
---@field optional boolean
---@field aliases boolean it shares memory with another value
---@field written boolean
---@field name string empty if a result has none
---@field default string?

---@class TorchSchema
---@field text string on one line
---@field name string with its overload
---@field base string without it
---@field arguments TorchValue[]
---@field results TorchValue[]

local NESTING = { ["("] = 1, ["["] = 1, [")"] = -1, ["]"] = -1 }

--- Splits at the commas that are outside brackets and quotes.
---@param text string
---@return string[]
local function split(text)
  local items, from, depth, quote = {}, 1, 0, nil
  for at, c in (text .. ","):gmatch("()([][(),'\"])") do
    if quote then
      quote = (c ~= quote or text:sub(at - 1, at - 1) == "\\") and quote or nil
    elseif c == "'" or c == '"' then
      quote = c
    elseif c == "," and depth == 0 then
      items[#items + 1], from = text:sub(from, at - 1), at + 1
    else
      depth = depth + (NESTING[c] or 0)
    end
  end
  items[#items + 1] = from <= #text and text:sub(from) or nil
  return items
end

---@param text string
---@return TorchValue?
local function read_value(text)
  local head, default = text:match("^([^=]*)= ?(.*)$")
  local base, rest = (head or text):match("^([%w_]+)(.*)$")
  local alias = base and rest:match("^%b()") or ""
  local suffix, name = (rest or ""):match("^([][%d? ]*)([%w_]*) ?$", #alias + 1)
  if not (base and suffix) then
    return nil
  end
  local marks, optional = suffix:gsub("[%d ]", ""):gsub("%?$", "")
  return {
    type = base .. marks,
    length = math.tointeger(tonumber(suffix:match("%d+") or "")),
    optional = optional > 0,
    aliases = alias ~= "",
    written = alias:find("!") ~= nil,
    name = name,
    default = default,
  }
end

--- Most arguments are spelled the same in many schemas, which share the value.
---@type table<string, TorchValue?>
local known_values = {}

---@param text string
---@return TorchValue[]?
local function read_values(text)
  local values = {}
  for _, item in ipairs(split(text)) do
    local trimmed = item:match("^ ?(.*[^ ])") or ""
    if trimmed ~= "*" and trimmed ~= "" then
      known_values[trimmed] = known_values[trimmed] or read_value(trimmed)
      if not known_values[trimmed] then
        return nil
      end
      values[#values + 1] = known_values[trimmed]
    end
  end
  return values
end

---@param func string an entry's `func`
---@return TorchSchema? schema nil if it is malformed
function parse.schema(func)
  local text = func:gsub("[%s%c]+", " "):match("^ ?(.*[^ ])") or ""
  local name, inputs, outputs = text:match("^([%w_:.]+) ?%((.*)%) ?%-> ?(.+)$")
  local arguments = name and read_values(inputs)
  local results = name and read_values(outputs:match("^%((.*)%)$") or outputs)
  if not (arguments and results) then
    return nil
  end
  name = name:gsub("^.*::", "")
  local base = name:match("^[^.]*")
  return { text = text, name = name, base = base, arguments = arguments, results = results }
end

return parse
