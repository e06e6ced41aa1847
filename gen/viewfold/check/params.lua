-- One parameter: "type name = default", or a table of that and its options.

local brackets = require("viewfold.check.brackets")
local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local schema = require("viewfold.check.schema")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local params = {}

--- The default of an optional parameter that has no other.
params.NONE = {}

---@class Param
---@field name string
---@field c_name string
---@field type string
---@field optional boolean
---@field role "plain"|"axes"|"keepdim"|"dtype"
---@field default any nil if the argument is required
---@field spelling string? as the description has it; nil for one that was slotted in
---@field min number?
---@field max (number|string)?
---@field computed_max Arithmetic?
---@field index integer? its place after self, from 0
---@field brackets Brackets?
---@field per_lane boolean?
---@field own_length boolean?
---@field like_result boolean? it is the grad of a result per element
---@field seeds integer? in a backward op, the forward op's result whose gradient it is
---@field is_gradient boolean? it is a seed, of this op or of the one whose backward op this is
---@field is_fact boolean? it is no parameter, but a fact about the dtypes that the plan adds
---@field absent number?
---@field choices string[]?
---@field dtype string?
---@field added_axes integer?
---@field repeats boolean?

local WORDS = { ["true"] = true, True = true, ["false"] = false, False = false }
local SPECIALS = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0 }

---@param text string
---@return integer?
local function read_integer(text)
  local number = text:find("^[-+]?%d+$") and tonumber(text)
  return math.type(number) == "integer" and number or nil
end

---@param text string
---@return number?
local function read_number(text)
  return SPECIALS[text] or tonumber(text)
end

---@param text string
---@return string
local function unquote(text)
  return text:match('^"(.*)"$') or text:match("^'(.*)'$") or text
end

---@param text string
---@param read_item fun(text: string): number?
---@return number[]?
local function read_list(text, read_item)
  local inner = text:match("^{(.*)}$")
    or text:match("^%((.*)%)$")
    or text:match("^%[(.*)%]$")
    or text
  local items = {}
  inner = inner:gsub("^%s+$", ""):gsub(",%s*$", "")
  for item in (inner == "" and "" or inner .. ","):gmatch("%s*(.-)%s*,") do
    if not read_item(item) then
      return nil
    end
    items[#items + 1] = read_item(item)
  end
  return items
end

---@param text string
---@return integer[]?
local function read_integers(text)
  return read_list(text, read_integer)
end

---@param text string
---@return number?
local function read_float(text)
  return read_number(text) and read_number(text) + 0.0
end

---@type table<string, fun(text: string): any>
local READERS = {
  ["int"] = read_integer,
  ["dim"] = read_integer,
  ["int[]"] = read_integers,
  ["dim[]"] = read_integers,
  ["str"] = unquote,
  ["float"] = read_float,
  ["float[]"] = function(text)
    return read_list(text, read_float)
  end,
  ["bool"] = function(text)
    return WORDS[text]
  end,
  ["scalar"] = function(text)
    return read_number(text) or WORDS[text]
  end,
  ["dtype"] = function(text)
    return types.dtypes[unquote(text)] and unquote(text)
  end,
  ["tensor"] = function() end,
}

---@param param Param
---@param text string?
---@param complain fun(message: string)
local function read_default(param, text, complain)
  if text == nil or text == "None" or text == "nil" then
    param.default = param.optional and params.NONE or nil
    if text and not param.optional then
      complain(("defaults to %s, so its type must be %s?"):format(text, param.type))
    end
    return
  end
  param.default = READERS[param.type](text)
  if param.default == nil or text == "" then
    param.default = nil
    complain(
      ("has the default %s, which is not a valid %s"):format(diagnostics.show(text), param.type)
    )
  end
end

local NUMERIC = tables.set("int float scalar int[] float[]")
local APPLIES_TO = {
  min = NUMERIC,
  max = NUMERIC,
  choices = tables.set("str"),
  dtype = tables.set("tensor"),
  per_lane = tables.set("tensor"),
  own_length = tables.set("tensor"),
  absent = tables.set("tensor"),
  added_axes = tables.set("dim dim[]"),
  repeats = tables.set("dim[]"),
}

---@param param Param
---@param complain fun(message: string)
local function check_range(param, complain)
  local low, high = param.min or -math.huge, type(param.max) == "number" and param.max or math.huge
  if low > high then
    return complain("has a min above its max")
  elseif type(param.max) == "string" and (param.type ~= "int" or param.optional) then
    return complain(("has max = %s, which needs the type int"):format(diagnostics.show(param.max)))
  end
  for _, value in ipairs(type(param.default) == "table" and param.default or { param.default }) do
    if
      type(value) == "number"
      and (param.min or param.max)
      and not (value >= low and value <= high)
    then
      complain("has a default outside its range")
    end
  end
end

---@param param Param
---@param complain fun(message: string)
local function check_choices(param, complain)
  local seen = {}
  for _, choice in ipairs(param.choices) do
    if seen[choice] then
      complain(("lists the choice %s twice"):format(diagnostics.show(choice)))
    end
    seen[choice] = true
  end
  if type(param.default) == "string" and not seen[param.default] then
    complain("has a default that is not among its choices")
  end
end

---@param param Param
---@param spec table
---@param complain fun(message: string)
local function read_options(param, spec, complain)
  local given = tables.snapshot(spec)
  given[1] = nil
  local options = schema.check("param", given, function(_, message)
    complain("has a mistake: " .. message)
  end)
  for _, name in ipairs(tables.sorted_keys(options)) do
    if APPLIES_TO[name] and not APPLIES_TO[name][param.type] then
      complain(("has the option %s, which does not apply to the type %s"):format(name, param.type))
    else
      param[name] = options[name]
    end
  end
  check_range(param, complain)
  if param.choices then
    check_choices(param, complain)
  end
end

--- Reads a parameter. A mistake goes to `report`, with the text to look for in the file.
---@param spec any
---@param report fun(message: string, spelling: string?)
---@return Param?
function params.read(spec, report)
  local spelling = type(spec) == "table" and spec[1] or spec
  local kind, name, rest, axes
  if type(spelling) == "string" and utf8.len(spelling) and not spelling:find("%z") then
    local plain, tail
    plain, axes, tail = spelling:match("^(%s*tensor[%s?]+[%w_]+)%s*(%b[])(.*)$")
    if spelling:find("^%s*tensor[%s?]+[%w_]+%s*%[[^%]]*$") then
      local message = ("the brackets of %s lack their ]"):format(diagnostics.show(spelling))
      return report(message, spelling)
    end
    plain = plain and plain .. tail or spelling
    kind, name, rest = plain:match("^%s*([%w_]+[%s%[%]?]*)%f[^%s%]?]([^%s=]+)%s*(.-)%s*$")
  end
  if not kind or (rest ~= "" and not rest:find("^=")) then
    local message = 'a parameter is "type name" or "type name = default", but this is '
      .. diagnostics.show(spelling)
    return report(message, type(spelling) == "string" and spelling or nil)
  end
  local function complain(message)
    report(("the parameter %s %s"):format(diagnostics.show(name), message), spelling)
  end
  local base, optional = kind:gsub("%s", ""):gsub("%?$", "")
  if not types.is_param(base) then
    return complain(
      ("has the unknown type %s; %s"):format(
        diagnostics.show(base),
        diagnostics.suggest(base, types.param_names)
      )
    )
  end

  ---@type Param
  local param = {
    name = name,
    c_name = name,
    type = base,
    optional = optional > 0,
    role = "plain",
    spelling = spelling,
  }
  param.brackets = axes and brackets.read(axes, complain)
  if axes and not param.brackets then
    return nil
  end
  read_default(param, rest:match("^=%s*(.*)$"), complain)
  if type(spec) == "table" then
    read_options(param, spec, complain)
  end
  local problem = identifiers.malformed(name) or identifiers.unusable(param.c_name)
  if problem then
    complain("has a name that " .. problem)
  end
  return param
end

--- A default as Python would spell it.
---@param value any
---@return string
function params.spell(value)
  if value == params.NONE then
    return "None"
  elseif type(value) == "table" then
    return "("
      .. table.concat(tables.map(value, types.digits), ", ")
      .. (#value == 1 and ",)" or ")")
  elseif type(value) == "string" then
    return '"'
      .. value:gsub('[\\"]', "\\%0"):gsub("%c", function(c)
        return ("\\x%02x"):format(c:byte())
      end)
      .. '"'
  end
  return type(value) == "boolean" and (value and "True" or "False") or types.digits(value)
end

return params
