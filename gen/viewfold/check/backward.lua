-- Backward ops. One takes (self, grad, ...) and then its forward op's own arguments, and returns a
-- gradient for each of that op's tensors that is not of integers or bools.

local diagnostics = require("viewfold.support.diagnostics")
local params = require("viewfold.check.params")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local backward = {}

---@param dtype string?
---@return boolean
local function is_real(dtype)
  return not types.is_integer(dtype)
end

---@param dtypes string[]
---@return boolean
function backward.has_floats(dtypes)
  return tables.any(dtypes, is_real)
end

--- The gradients that an op's backward returns. `gradient_of` counts the operands of the backward
--- op, of which `grad` is the second.
---@param forward Description
---@return Result[]
local function gradients_of(forward)
  return tables.map(forward.operands, function(operand, index)
    local position = index == 1 and 1 or index + 1
    return is_real(operand.dtype) and { name = "grad_" .. operand.c_name, gradient_of = position }
  end)
end

--- Why an op can have no backward op; nil if it can.
---@param forward Description
---@return string?
function backward.obstacle(forward)
  if forward.word == "view" then
    return "is a view, whose gradient is the adjoint of its closure"
  elseif not is_real(forward.results[1].dtype) then
    return ("has no gradient, since its first result is %s"):format(forward.results[1].dtype)
  elseif #gradients_of(forward) == 0 then
    return "has no gradient, since none of its tensors is of floats"
  elseif
    #forward.dtypes > 0
    and not backward.has_floats(forward.dtypes)
    and not forward.results[1].dtype
  then
    return "has no gradient, since none of its dtypes is a float"
  end
end

--- Why a backward op cannot take its signature from `forward`; nil if it can.
---@param forward Description
---@return string?
function backward.name_clash(forward)
  for _, param in ipairs(tables.join({ forward.self }, forward.params)) do
    if param.name == "grad" then
      return 'has a parameter "grad", and its backward op needs that name: rename it'
    end
  end
end

-- What a backward op takes from its forward op.
local OF_SIGNATURE = tables.set("single_dim allow_bool")
local OF_ARITHMETIC = tables.set("wide extended_range")

--- The fields of a backward op: its own, and those that it takes from `forward`.
---@param given table
---@param forward Description
---@param is_derived boolean
---@return table
function backward.fields(given, forward, is_derived)
  local fields = tables.snapshot(given)
  for name in pairs(OF_SIGNATURE) do
    fields[name] = forward.given[name]
  end
  for name in pairs(is_derived and OF_ARITHMETIC or {}) do
    fields[name] = forward.given[name]
  end
  -- Where the forward op has a formula and does not say, this op's own formula decides.
  fields.allow_empty = forward.given.allow_empty
  if not forward.formula then
    fields.allow_empty = forward.allow_empty
  end
  fields.doc = given.doc
    or ("The gradient of %s, where grad is that of its first result."):format(forward.name)
  fields.dtypes = given.dtypes or tables.filter(forward.dtypes, is_real)
  fields.formula = is_derived and forward.formula or given.formula
  if forward.word == "op" then
    fields.dim_offset = forward.dim_offset and forward.dim_offset + 1
    fields.reduce = false
  end
  return fields
end

--- The options that tell the engine how to lay a tensor out. A tensor kernel takes none of them.
local LAYOUT = { "per_lane", "own_length", "absent" }

--- Gives a backward op the signature that follows from its forward op's.
---@param op Description
---@param forward Description
function backward.inherit_signature(op, forward)
  ---@type Param
  local grad = { name = "grad", c_name = "grad", type = "tensor", optional = false, role = "plain" }
  grad.seeds = 1
  grad.per_lane = op.kernel ~= "tensor" and forward.reduce
  grad.like_result = op.kernel ~= "tensor" and not forward.reduce
  op.self = tables.snapshot(forward.self, 1)
  op.params = tables.join(
    { grad },
    tables.map(forward.params, function(param)
      local copy = tables.snapshot(param, 1)
      for _, option in ipairs(op.kernel == "tensor" and LAYOUT or {}) do
        copy[option] = nil
      end
      return copy
    end)
  )
  op.results = gradients_of(forward)
  op.keepdim_offset = forward.keepdim_offset and forward.keepdim_offset + 1
  op.length = forward.length
end

-- ---- Backward ops that are described in full ----

---@param list Param[]
---@return string
local function spell(list)
  return table.concat(
    tables.map(list, function(param)
      return ("%s%s %s"):format(param.type, param.optional and "?" or "", param.name)
    end),
    ", "
  )
end

--- An option as a message shows it, which also serves to compare two.
---@param param Param
---@param option string
---@return string
local function spell_option(param, option)
  local value = param[option]
  if value == nil or (value == false and option ~= "default") then
    return "no " .. option
  elseif option == "choices" then
    return "the choices " .. table.concat(value, ", ")
  end
  return option == "default" and "the default " .. params.spell(value)
    or ("%s = %s"):format(option, value == true and "true" or params.spell(value))
end

--- The same argument must mean the same to both ops.
---@param op Description
---@param forward Description
---@return string?
local function misfit_option(op, forward)
  local options =
    tables.join({ "default", "dtype", "choices" }, op.kernel ~= "tensor" and LAYOUT or {})
  for index, theirs in ipairs(tables.join({ forward.self }, forward.params)) do
    local ours = index == 1 and op.self or op.params[index]
    for _, option in ipairs(options) do
      local wanted, given = spell_option(theirs, option), spell_option(ours, option)
      if wanted ~= given then
        return ("must take %s with %s, but takes it with %s"):format(ours.name, wanted, given)
      end
    end
  end
end

---@param op Description
---@param forward Description
---@return string?
local function misfit_grad(op, forward)
  local grad = op.params[1]
  if not is_real(grad.dtype) then
    return ("must take %s as floats, but takes it as %s"):format(grad.name, grad.dtype)
  elseif op.kernel == "tensor" then
    return nil
  elseif forward.reduce and not grad.per_lane then
    return ("must take %s with per_lane = true, since the op reduces"):format(grad.name)
  elseif not forward.reduce and grad.per_lane then
    return ("must take %s without per_lane, since the op does not reduce"):format(grad.name)
  elseif forward.length and not grad.own_length then
    return ("must take %s with own_length = true, since the op has a length"):format(grad.name)
  end
end

---@param op Description
---@param forward Description
---@return string?
local function misfit(op, forward)
  local grad, wanted = op.params[1], gradients_of(forward)
  local own = table.move(op.params, 2, #op.params, 1, {})
  if not grad or grad.type ~= "tensor" or grad.optional or spell(own) ~= spell(forward.params) then
    local rest = #forward.params > 0 and ", " .. spell(forward.params) or ""
    local problem =
      "must take (tensor grad%s) after self, but takes (%s); gradient_of = %s would supply them"
    return problem:format(rest, spell(op.params), diagnostics.show(forward.name))
  elseif #op.results ~= #wanted then
    local names = table.concat(tables.pluck(wanted, "name"), ", ")
    return ("must return (%s), but returns (%s)"):format(
      names,
      table.concat(tables.pluck(op.results, "name"), ", ")
    )
  elseif #tables.pluck(op.results, "dtype") > 0 then
    return "must give its results no dtype, since each has its tensor's"
  elseif op.reduce or op.length or op.inplace then
    return "must have reduce = false, and no length or in-place form, "
      .. "since each result has its tensor's shape"
  elseif #op.dtypes > 0 and not backward.has_floats(op.dtypes) then
    return "must have a float among its dtypes"
  end
  return misfit_grad(op, forward) or misfit_option(op, forward)
end

--- Makes an op that is described in full the backward of `forward`, if its signature fits.
---@param op Description
---@param forward Description
---@return string? problem
function backward.adopt(op, forward)
  local declared = op.given.gradient_of
  if declared == forward.name then
    return nil
  end
  local problem = op.word == "view" and "is a view"
    or declared and ("is the gradient of %s"):format(diagnostics.show(declared))
    or misfit(op, forward)
  if problem then
    return ("its backward op %s %s"):format(diagnostics.show(op.name), problem)
  end
  for index, gradient in ipairs(gradients_of(forward)) do
    op.results[index].gradient_of = gradient.gradient_of
  end
  local grad = op.params[1]
  grad.like_result = op.kernel ~= "tensor" and not grad.per_lane and not grad.own_length
  op.gradient_of = op.gradient_of or forward.name
end

return backward
