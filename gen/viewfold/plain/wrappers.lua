-- The records of the functions that work on sizes and strides, and never on elements: views, their
-- closures, and the wrappers of ops whose kernels the user writes.

local brackets = require("viewfold.plain.brackets")
local identifiers = require("viewfold.support.identifiers")
local tables = require("viewfold.support.tables")

local wrappers = {}

--- What all of a module's wrappers and views share, without the prefix.
wrappers.SHARED_NAMES = tables.sorted_keys(tables.set([[
  geometry geometry_of view_of extent row_major ints floats scalar
  closure chain_replay chain_invert chain_print
]]))

local LISTS = { ["int[]"] = "ints", ["dim[]"] = "ints", ["float[]"] = "floats" }

--- How an argument is passed: one word for each case that the templates spell differently.
---@param param table
---@return string
local function form_of(param)
  if #param.choices > 0 then
    return "choice"
  elseif param.type == "dim" or param.type == "bool" and param.optional then
    return "int"
  end
  return LISTS[param.type] or param.type
end

--- Makes the function that names an op's variables, apart from its arguments and from each other.
---@param op Description
---@return fun(name: string): string
local function variable_namer(op)
  local taken = tables.set("g piece count")
  for _, argument in ipairs(tables.join({ op.self }, op.params, op.results)) do
    taken[argument.c_name or argument.name] = true
  end
  local function declare(name)
    if identifiers.unusable(name) then
      return declare("axis")
    elseif taken[name] then
      return declare(name .. "0")
    end
    taken[name] = true
    return name
  end
  return declare
end

--- What the shape of a tensor must be.
---@param op Description
---@param param Param
---@return "any"|"perlane"|"likeresult"|"broadcast"
local function rule_of(op, param)
  if op.kernel == "tensor" then
    return "any"
  end
  return param.per_lane and "perlane" or param.like_result and "likeresult" or "broadcast"
end

--- The functions that only this target has, and the static one of a view's formula.
---@param prefix string
---@param op Description
---@return table<string, string|false>
local function name_functions(prefix, op)
  local stem, is_view = prefix .. "_" .. op.id, op.word == "view"
  return {
    wrapper = stem,
    kernel = not is_view and stem .. "_kernel",
    view = is_view and stem .. "_view",
    closure = is_view and stem .. "_closure",
    kind = is_view and (prefix .. "_view_" .. op.id):upper(),
    pieces = op.list and stem .. "_pieces" or false,
    formula = op.spots and op.id .. "_geometry" or false,
  }
end

---@param op Description
---@param declare fun(name: string): string
---@return table[]
local function operands_of(op, declare)
  return tables.map(op.operands, function(param)
    return {
      c_name = param.c_name,
      shape = declare(param.c_name .. "_g"),
      optional = param.optional,
      is_self = param == op.self,
      rule = rule_of(op, param),
      entries = param.brackets and #param.brackets.entries or 0,
    }
  end)
end

---@param op Description
---@param record table
---@param operands table[]
---@return table[]
local function params_of(op, record, operands)
  return tables.map(record.params, function(param, index)
    local own = tables.snapshot(param, 1)
    own.form, own.is_seed = form_of(param), op.params[index].seeds ~= nil
    own.operand = param.operand and operands[param.operand.index + 1]
    own.is_beyond_stock = op.original ~= nil and index > #op.original.params
    own.max = not param.computed_max and param.max
    return own
  end)
end

---@param record table
---@param operands table[]
---@param plan table|false of the brackets
---@return table[]
local function results_of(record, operands, plan)
  return tables.map(record.results, function(result, index)
    return {
      name = result.name,
      index = result.index,
      per_lane = result.per_lane,
      gradient_of = result.operand and operands[result.operand + 1],
      sizes = plan and plan.results[index],
    }
  end)
end

--- Whether a wrapper needs the shape of its input. A gradient has that of its own operand.
---@param op Description
---@return boolean
local function reads_input(op)
  return op.kernel ~= "tensor"
    or not op.results[1].gradient_of
    or tables.any(op.params, function(param)
      return param.type:find("^dim")
    end)
end

---@param prefix string
---@param op Description
---@param record table the op's in the model
---@return table
function wrappers.of(prefix, op, record)
  local declare, variables = variable_namer(op), {}
  for name in ("input lanes shapes status closure leading offset parts"):gmatch("%S+") do
    variables[name] = declare(name)
  end
  local operands = operands_of(op, declare)
  local plan = op.has_brackets and brackets.of(op, record, operands, declare)
  local params = params_of(op, record, operands)
  local piece = op.list and { name = "piece", c_name = "piece", form = "int" }
  return {
    names = name_functions(prefix, op),
    member = identifiers.reserved(op.id) and "the_" .. op.id or op.id,
    printed_name = op.name:match("^[^.]*"),
    stock = op.original and op.original.id or op.taken_at and op.id or false,
    variables = variables,
    operands = operands,
    params = params,
    captured = op.word == "view" and tables.join(params, { piece or nil }),
    reads_input = reads_input(op),
    results = results_of(record, operands, plan),
    brackets = plan,
  }
end

--- Whether any of some wrappers has an argument of that form.
---@param all table[]
---@param form string
---@return boolean
function wrappers.take(all, form)
  return tables.any(all, function(wrapper)
    return tables.any(wrapper.params, function(param)
      return param.form == form
    end)
  end)
end

return wrappers
