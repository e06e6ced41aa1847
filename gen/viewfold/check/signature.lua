-- An op's arguments and results: its own parameters, with `dim` and `keepdim` slotted in.

local brackets = require("viewfold.check.brackets")
local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local params = require("viewfold.check.params")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local signature = {}

-- The limits of a description. The runtime has room for a backward op's seeds beyond them.
local MAX_PARAMS, MAX_RESULTS, MAX_OPERANDS, MAX_AXIS_LISTS = 16, 8, 8, 4

-- VF_MAX_PORTS, which binds a handwritten kernel unless it takes whole tensors.
local MAX_STREAMS = 13

---@class Result
---@field name string
---@field dtype string?
---@field brackets Brackets?
---@field gradient_of integer? the operand whose shape and dtype it has, counted from 1

---@param op Description
---@return Param
local function own_dim(op)
  local default = op.dim_default or params.NONE
  if default == "required" or default == params.NONE and op.has_brackets then
    default = nil
  elseif default ~= params.NONE and not op.single_dim then
    default = { default }
  end
  return {
    name = "dim",
    c_name = "dim",
    type = op.single_dim and "dim" or "dim[]",
    optional = not op.has_brackets,
    role = "axes",
    default = default,
  }
end

--- The slotted parameters by their offsets, or nil if the offsets do not fit.
---@param op Description
---@param own_count integer
---@param blame Blame
---@return table<integer, Param>?
local function fix_places(op, own_count, blame)
  local dim, keepdim = op.dim_offset, op.keepdim_offset
  local count = own_count + (dim and 1 or 0) + (keepdim and 1 or 0)
  local fits = true
  for _, field in ipairs({ "dim_offset", "keepdim_offset" }) do
    if op[field] and op[field] >= count and (fits or op.given[field]) then
      local hint = op.given[field] and "" or " (dim_offset + 1, unless it is set)"
      blame.field(
        field,
        "%s is %d%s, which leaves a gap: the %d arguments after self have offsets 0 to %d",
        field,
        op[field],
        hint,
        count,
        count - 1
      )
      fits = false
    end
  end
  if dim and dim == keepdim then
    return blame.field("keepdim_offset", "dim_offset and keepdim_offset collide: both are %d", dim)
  end
  local fixed = {}
  if dim then
    fixed[dim] = own_dim(op)
  end
  if keepdim then
    fixed[keepdim] = {
      name = "keepdim",
      c_name = "keepdim",
      type = "bool",
      optional = false,
      role = "keepdim",
      default = false,
    }
  end
  return fits and fixed or nil
end

---@param op Description
---@param own Param[]
---@param blame Blame
---@return Param[]
local function slot_in(op, own, blame)
  local fixed, all, rest = fix_places(op, #own, blame) or {}, {}, tables.join(own)
  while fixed[#all] or #rest > 0 do
    all[#all + 1] = fixed[#all] or table.remove(rest, 1)
  end
  return all
end

---@param op Description
---@param blame Blame
---@return Param[]
local function read_params(op, blame)
  local specs = op.given.params or {}
  local own = tables.map(specs, function(spec)
    return params.read(spec, function(message, spelling)
      blame.text(spelling or "params", "%s", message)
    end)
  end)
  for _, param in ipairs(own) do
    if op.word == "op" and param.name == "dtype" and param.type == "dtype" then
      param.role = "dtype"
    end
  end
  -- With a parameter missing the offsets cannot be judged, except that they must differ.
  if #own < #specs or op.faulty.params then
    fix_places(op, op.faulty.params and MAX_PARAMS or #specs, blame)
    return own
  end
  return slot_in(op, own, blame)
end

---@param op Description
---@param blame Blame
---@return Result[]
local function read_results(op, blame)
  return tables.map(op.given.returns or { "result" }, function(spelling)
    local plain, axes = spelling:match("^(.-)(%b[])%s*$")
    local dtype, name = (plain or spelling):match("^%s*(%S+)%s+(%S+)%s*$")
    name = name or (plain or spelling):match("^%s*(.-)%s*$")
    if dtype and not types.dtypes[dtype] then
      return blame.text(
        spelling,
        "the result %s has the unknown dtype %s; %s",
        name,
        diagnostics.show(dtype),
        diagnostics.suggest(dtype, types.dtype_names)
      )
    elseif identifiers.unusable(name) then
      return blame.text(
        spelling,
        "the result name %s %s",
        diagnostics.show(name),
        identifiers.unusable(name)
      )
    end
    local own = axes
      and brackets.read(axes, function(message)
        blame.text(spelling, "the result %s %s", name, message)
      end)
    return (own or not axes) and { name = name, dtype = dtype, brackets = own }
  end)
end

---@param op Description
---@param blame Blame
---@return Param
local function read_self(op, blame)
  local self = op.given.self
    and params.read(op.given.self, function(message)
      blame.field("self", "%s", message)
    end)
  if self and (self.type ~= "tensor" or self.optional) then
    blame.field("self", "self must be of the type tensor")
  elseif self and (self.per_lane or self.own_length or self.absent) then
    blame.field(
      "self",
      "self is what the lanes are made of, and takes no option but dtype and c_name"
    )
  elseif self and self.dtype and op.kernel == "lane" then
    blame.field("self", "self cannot have a dtype of its own in a lane kernel: list it in dtypes")
  end
  return self
    or { name = "self", c_name = "self", type = "tensor", optional = false, role = "plain" }
end

-- The names that generated code uses beside an op's own, by the kind of kernel.
local EVERYWHERE = "args out results call context "
local TAKEN = {
  lane = tables.set(EVERYWHERE .. "x n"),
  fold = tables.set(EVERYWHERE .. "n seen index"),
  brackets = tables.set(EVERYWHERE),
  pointwise = tables.set(EVERYWHERE .. "n seen"),
  tensor = tables.set(EVERYWHERE .. "g"),
  view = tables.set(EVERYWHERE .. "g"),
  list = tables.set(EVERYWHERE .. "g piece count"),
}

--- Whether generated code has a use of its own for a name.
---@param kind string a kind of kernel, or "list"
---@param name string
---@return boolean
function signature.is_taken(kind, name)
  return TAKEN[kind][name] or false
end

---@param op Description
---@param blame Blame
local function check_names(op, blame)
  local kind = op.list and "list" or op.word == "op" and op.has_brackets and "brackets"
  local taken, keywords, c_names = TAKEN[kind or op.kernel], {}, {}
  local function claim(what, name, c_name, spelling)
    if taken[c_name] or name == "out" then
      local advice = what == "parameter" and name ~= "out" and ", or give it a c_name" or ""
      blame.text(
        spelling,
        "the %s %s collides with the generated code's own %s: rename it%s",
        what,
        diagnostics.show(name),
        c_name,
        advice
      )
    elseif c_names[c_name] or (what == "parameter" and keywords[name]) then
      blame.text(
        spelling,
        "the %s %s collides with another argument or result of that name",
        what,
        diagnostics.show(name)
      )
    end
    c_names[c_name], keywords[name] = true, what == "parameter" or keywords[name]
  end
  claim("parameter", op.self.name, op.self.c_name, "self")
  for _, result in ipairs(op.results) do
    claim("result", result.name, result.name, "returns")
  end
  -- dim and keepdim go first, so that a collision is blamed on the parameter that the user wrote.
  for _, slotted in ipairs({ true, false }) do
    for _, param in ipairs(op.params) do
      if (param.spelling == nil) == slotted then
        claim("parameter", param.name, param.c_name, param.spelling or "returns")
        if param.own_length then
          claim("length", param.c_name .. "_n", param.c_name .. "_n", param.spelling)
        end
      end
    end
  end
end

--- Refuses a macro of the field `defines` that has a parameter's name. The header reads that
--- parameter as c.NAME, which the macro would replace.
---@param op Description
---@param blame Blame
local function check_defines(op, blame)
  for _, param in ipairs(op.defines and op.params or {}) do
    if param.type ~= "tensor" and op.defines[param.c_name] ~= nil then
      blame.field(
        "defines",
        "defines has %s, which would hide the parameter of that name: rename one of them",
        param.c_name
      )
    end
  end
end

---@param op Description
---@param param Param
---@return string?
local function misfit(op, param)
  local by_value = op.kernel == "fold" or op.kernel == "pointwise" or param.per_lane
  if param.type ~= "tensor" then
    return nil
  elseif op.kernel == "view" then
    return "is a tensor, which a closure cannot hold"
  elseif op.kernel == "tensor" and (param.per_lane or param.own_length or param.absent) then
    return "goes to a tensor kernel as it is, so it cannot have per_lane, own_length or absent"
  elseif param.per_lane and op.kernel == "pointwise" then
    return "is per_lane, but a pointwise has no lanes"
  elseif
    param.own_length
    and (op.kernel ~= "lane" or not op.single_dim or param.per_lane or param.absent)
  then
    return "has own_length, which needs a lane kernel with single_dim = true, "
      .. "and no per_lane or absent"
  elseif param.absent and not param.optional then
    return "has absent, so its type must be tensor?"
  elseif by_value and param.optional and not param.absent then
    return "is an optional tensor, so it needs absent: the number that it acts as when left out"
  elseif param.absent and param.dtype and not types.holds(param.dtype, param.absent) then
    return ("has absent = %s, which does not fit %s"):format(
      types.digits(param.absent),
      param.dtype
    )
  end
end

---@param op Description
---@param blame Blame
local function check_counts(op, blame)
  local counts = { ["dim[]"] = 0 }
  for _, param in ipairs(op.params) do
    counts[param.type] = (counts[param.type] or 0) + 1
    if misfit(op, param) then
      blame.text(
        param.spelling or "params",
        "the parameter %s %s",
        diagnostics.show(param.name),
        misfit(op, param)
      )
    end
  end
  local function limit(field, count, most, what)
    if count > most then
      blame.field(field, "there are %d %s, but the limit is %d", count, what, most)
    end
  end
  local seeds = #tables.pluck(op.params, "is_gradient")
  limit("params", #op.params - seeds, MAX_PARAMS, "arguments after self")
  limit("params", counts["dim[]"], MAX_AXIS_LISTS, "lists of axes")
  if op.kernel ~= "tensor" then
    limit("params", #op.operands - seeds, MAX_OPERANDS, "tensors")
  end
  if op.kernel ~= "tensor" and not op.formula and #op.results <= MAX_RESULTS then
    limit("returns", #op.operands + #op.results, MAX_STREAMS, "tensors and results in one kernel")
  end
  limit("returns", #op.results, MAX_RESULTS, op.gradient_of and "gradients" or "results")
end

--- Fills in the op's `self`, `params` and `results`, and `whole` if none of them was left out for a
--- mistake.
---@param op Description
---@param blame Blame
function signature.read(op, blame)
  op.self = read_self(op, blame)
  op.params = read_params(op, blame)
  op.results = read_results(op, blame)
  op.whole = #tables.pluck(op.params, "spelling") == #(op.given.params or {})
    and #op.results == #(op.given.returns or { "result" })
    and not (op.faulty.params or op.faulty.returns)
    and (op.self.brackets ~= nil or not op.has_brackets)
end

--- Checks those three, and fills in the op's `operands`: self and its tensor parameters.
---@param op Description
---@param blame Blame
function signature.check(op, blame)
  op.operands = { op.self }
  for index, param in ipairs(op.params) do
    param.index = index - 1
    op.operands[#op.operands + 1] = param.type == "tensor" and param or nil
  end
  check_names(op, blame)
  check_defines(op, blame)
  check_counts(op, blame)
end

return signature
