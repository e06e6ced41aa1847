-- Finds the stock op or view that a schema stands for, and pairs their arguments.

local load_stock = require("viewfold.load.stock")
local stock = require("viewfold.check.stock")
local tables = require("viewfold.support.tables")

local match = {}

---@class Match
---@field original Description the stock op or view
---@field params table<string, Param> its parameters, by the names of the schema's arguments
---@field unpaired string[] names of the arguments, on either side, that may change the result

---@class Argument one of a schema's, in a description's terms
---@field name string
---@field type string
---@field optional boolean
---@field has_default boolean

-- PyTorch's other names for stock views, which neither a schema nor a description tells.
local SYNONYMS = {
  broadcast_to = "expand",
  detach = "alias",
  moveaxis = "movedim",
  split = "split_with_sizes",
  swapaxes = "transpose",
  swapdims = "transpose",
}

-- torch.linalg.cross is linalg_cross in a schema.
local NAMESPACES = { "^linalg_", "^special_" }

---@type table<string, string[]>?
local overloads

--- The names of the stock ops and views that a schema may stand for.
---@param base string the schema's name without its overload
---@return string[]
local function candidates(base)
  if not overloads then
    overloads = {}
    for _, name in ipairs(tables.sorted_keys(load_stock.declarations())) do
      local stem = name:match("^[^.]*")
      overloads[stem] = tables.join(overloads[stem] or {}, { name })
    end
  end
  for _, namespace in ipairs(NAMESPACES) do
    base = base:gsub(namespace, "")
  end
  return tables.join(overloads[base] or {}, { SYNONYMS[base] })
end

-- The stock type that holds every value of another: a number, or a list of one axis.
local WIDER = { scalar = "float", dim = "dim[]" }

---@param argument Argument
---@param param Param
---@return boolean
local function fits(argument, param)
  return (argument.type == param.type or WIDER[argument.type] == param.type)
    and argument.optional == param.optional
end

---@param items {name: string}[]
---@return table<string, any>
local function by_name(items)
  local named = {}
  for _, item in ipairs(items) do
    named[item.name] = item
  end
  return named
end

--- Pairs by name, or else by position where neither name occurs on the other side.
---@param arguments Argument[]
---@param params Param[]
---@return table<string, Param> paired by the argument's name
local function pair(arguments, params)
  local ours, theirs, paired = by_name(arguments), by_name(params), {}
  for index, argument in ipairs(arguments) do
    local in_place = params[index] and not ours[params[index].name] and params[index]
    local param = theirs[argument.name] or in_place
    paired[argument.name] = param and fits(argument, param) and param or nil
  end
  return paired
end

--- Whether the stock op's rules still hold if the schema has this extra argument. A bool cannot
--- change a size, nor can a scalar that the stock op has as a float, and the engine handles
--- `dtype`. A stock shape function takes no extra argument, so there only an optional bool is
--- harmless.
---@param argument Argument
---@param original Description
---@return boolean
local function is_harmless(argument, original)
  local namesake = by_name(original.params)[argument.name]
  if stock.has_shape_function(original) then
    return argument.type == "bool" and argument.has_default
  end
  return argument.type == "bool"
    or argument.type == "dtype" and argument.name == "dtype"
    or argument.type == "scalar" and namesake ~= nil and namesake.type == "float"
end

---@param original Description
---@param arguments Argument[]
---@return Match
local function compare(original, arguments)
  local params = tables.filter(original.params, function(param)
    return param.role ~= "axes" and param.role ~= "keepdim"
  end)
  -- A function of the library takes all of its arguments, and by position.
  local is_strict = stock.has_shape_function(original)
  local paired, used, unpaired = pair(arguments, params), {}, {}
  for index, argument in ipairs(arguments) do
    local param = paired[argument.name]
    if param and (param == params[index] or not is_strict) then
      used[param] = true
    elseif not is_harmless(argument, original) then
      unpaired[#unpaired + 1] = argument.name
    end
  end
  for _, param in ipairs(params) do
    local is_needed = param.default == nil or is_strict
    unpaired[#unpaired + 1] = is_needed and not used[param] and param.name or nil
  end
  return { original = original, params = paired, unpaired = tables.words(unpaired) }
end

--- The stock namesake whose arguments are nearest to a schema's.
---@param word "op"|"view"
---@param base string the schema's name without its overload
---@param arguments Argument[] all but self and an op's own dim and keepdim
---@return Match?
function match.find(word, base, arguments)
  local best
  for _, name in ipairs(candidates(base)) do
    local original = stock.describe(name)
    if original and original.word == word and not original.has_brackets then
      local found = compare(original, arguments)
      best = (not best or #found.unpaired < #best.unpaired) and found or best
    end
  end
  return best
end

return match
