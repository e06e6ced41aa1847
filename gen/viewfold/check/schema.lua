-- The fields of each kind of declaration, and the shape that each field's value must have.

local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local schema = {}

--- Gives what is wrong with a value, as the end of a sentence that starts with the field's name.
---@alias Rule fun(value: any): string?

---@param wanted string
---@param test fun(value: any): any
---@return Rule
local function rule(wanted, test)
  return function(value)
    return not test(value) and ("must be %s, but is %s"):format(wanted, diagnostics.show(value))
      or nil
  end
end

---@param choices string[]
---@return Rule
local function one_of(choices)
  local allowed = tables.set(table.concat(choices, " "))
  return function(value)
    if not allowed[value] then
      return ("cannot be %s; %s"):format(
        diagnostics.show(value),
        diagnostics.suggest(tostring(value), choices)
      )
    end
  end
end

---@param value any
---@return boolean
local function is_text(value)
  return type(value) == "string" and utf8.len(value) ~= nil and not value:find("%z")
end

---@param value any
---@return boolean
local function is_count(value)
  return math.type(value) == "integer" and value >= 0
end

local flag = rule("true or false", function(value)
  return type(value) == "boolean"
end)

local text = rule("some UTF-8 text", function(value)
  return is_text(value) and value:find("%S")
end)

local list = rule("a list in braces", tables.is_list)

local texts = rule("a list of one or more strings", function(value)
  return tables.is_list(value) and #value > 0 and #tables.filter(value, is_text) == #value
end)

local offset = rule("an integer from 0, or false", function(value)
  return value == false or is_count(value)
end)

local number = rule("a number", function(value)
  return type(value) == "number" and value == value
end)

-- It goes between the angle brackets of an #include, where nothing can be escaped.
local header = rule(
  "a file name without quotes, angle brackets, backslashes or comment marks",
  function(value)
    return is_text(value)
      and value:find("^[^%c<>\"'\\]+$")
      and not value:find("/[/*]")
      and not value:find("%?%?")
  end
)

local c_type = rule('the name of a C type, such as "struct ggml_tensor"', function(value)
  return is_text(value) and not identifiers.unusable((value:gsub("^struct ", "")))
end)

---@type Rule
local function defines(value)
  if type(value) ~= "table" then
    return "must be a table such as { LARGEST = true }"
  end
  for _, name in ipairs(tables.sorted_keys(value)) do
    if identifiers.unusable(name) or name ~= name:upper() then
      return ("has the name %s, which %s"):format(
        diagnostics.show(name),
        identifiers.unusable(name) or "must be in capitals"
      )
    elseif type(value[name]) ~= "boolean" and math.type(value[name]) ~= "integer" then
      return ("must give %s an integer, true or false"):format(name)
    end
  end
end

---@type Rule
local function lengths(value)
  if type(value) ~= "table" then
    return 'must be a table such as { j = 32, k = "window" }'
  end
  for _, name in ipairs(tables.sorted_keys(value)) do
    if identifiers.malformed(name) then
      return ("has the name %s, which %s"):format(
        diagnostics.show(name),
        identifiers.malformed(name)
      )
    elseif not is_count(value[name]) and text(value[name]) then
      return ('must give %s an integer from 0, or arithmetic such as "#i - 1"'):format(name)
    end
  end
end

local strides = rule('a table such as { keys = { "t" } }', function(value)
  return type(value) == "table"
    and not tables.any(tables.sorted_keys(value), function(name)
      return texts(value[name])
    end)
end)

local spec = rule(
  'a string or a table, such as { "tensor condition", dtype = "bool" }',
  function(value)
    return type(value) == "string" or type(value) == "table"
  end
)

--- Adds the fields that `op` and `pointwise` share.
---@param rules table<string, Rule>
---@return table<string, Rule>
local function computing(rules)
  rules.doc, rules.c_name, rules.dtypes = text, identifiers.malformed, texts
  rules.self, rules.params, rules.returns = spec, list, texts
  rules.inplace, rules.header, rules.defines = flag, header, defines
  rules.formula, rules.extended_range, rules.strides = text, flag, strides
  rules.unconfirmed = text
  rules.backward = rule("true, false, 2 or the name of an op", function(value)
    return not flag(value) or not text(value) or value == 2
  end)
  return rules
end

---@class Fields
---@field rules table<string, Rule>
---@field required string[]

---@type table<string, Fields>
local KINDS = {
  module = {
    required = { "prefix" },
    rules = { prefix = identifiers.malformed, tensor = c_type, adapter = header, stock = texts },
  },
  op = {
    required = { "doc", "dtypes" },
    rules = computing({
      kernel = one_of({ "lane", "fold", "tensor" }),
      dim_offset = offset,
      keepdim_offset = offset,
      single_dim = flag,
      reduce = flag,
      dim_default = rule('an integer or "required"', function(value)
        return value == "required" or math.type(value) == "integer"
      end),
      integers = one_of({ "widen" }),
      allow_empty = flag,
      axes = lengths,
      length = text,
      stock = text,
      shape = flag,
      shape_like = texts,
      length_like = text,
      scan = flag,
      regroups = flag,
      indexed = flag,
      wide = flag,
    }),
  },
  pointwise = {
    required = { "doc", "dtypes" },
    rules = computing({ allow_bool = flag }),
  },
  -- An op or a pointwise with gradient_of, which gives it its signature.
  gradient = {
    required = {},
    rules = {
      gradient_of = text,
      all_results = flag,
      doc = text,
      c_name = identifiers.malformed,
      dtypes = texts,
      kernel = one_of({ "lane", "fold", "tensor" }),
      formula = text,
      header = header,
      defines = defines,
      shape = flag,
      scan = flag,
      regroups = flag,
      indexed = flag,
      wide = flag,
      extended_range = flag,
    },
  },
  view = {
    required = { "doc" },
    rules = {
      doc = text,
      params = list,
      c_name = identifiers.malformed,
      list = flag,
      relative_to_storage = flag,
      may_copy = flag,
      geometry = flag,
      stock = text,
      self = spec,
      axes = lengths,
      returns = texts,
      formula = text,
    },
  },
  param = {
    required = {},
    rules = {
      min = number,
      choices = texts,
      dtype = one_of(types.dtype_names),
      repeats = flag,
      c_name = identifiers.unusable,
      max = rule('a number, or arithmetic such as "size"', function(value)
        return not text(value) or not number(value)
      end),
      per_lane = flag,
      own_length = flag,
      absent = rule("a number", function(value)
        return type(value) == "number"
      end),
      added_axes = rule("an integer from 0 to 64", function(value)
        return is_count(value) and value <= 64
      end),
    },
  },
}

--- Checks a table of fields, and returns those that are sound. The others go to `complain`.
---@param kind string
---@param fields table
---@param complain fun(field: any, message: string)
---@return table sound
---@return table<any, boolean> faulty
function schema.check(kind, fields, complain)
  local rules, sound, faulty = KINDS[kind].rules, {}, {}
  for _, name in ipairs(tables.sorted_keys(fields)) do
    local problem
    if rules[name] then
      problem = rules[name](fields[name])
      problem = problem and name .. " " .. problem
    elseif type(name) == "string" then
      problem = ("unknown field %s; %s"):format(
        diagnostics.show(name),
        diagnostics.suggest(name, tables.sorted_keys(rules))
      )
    else
      problem = ("%s has no field name: write name = value"):format(diagnostics.show(fields[name]))
    end
    if fields[name] == diagnostics.reported then
      faulty[name] = true
    elseif problem then
      complain(name, problem)
      faulty[name] = true
    else
      sound[name] = fields[name]
    end
  end
  for _, name in ipairs(KINDS[kind].required) do
    if fields[name] == nil then
      complain(nil, ("the field %s is required"):format(name))
    end
  end
  return sound, faulty
end

return schema
