-- Backward ops. One takes self, the gradients of its forward op's results, and then that op's own
-- arguments. It returns a gradient for each of that op's tensors that is not of integers or bools.
--
-- The gradients that it takes are its seeds. The plain form has one, `grad`, for the first float
-- result. The form with all_results has an optional one for each float result.

local diagnostics = require("viewfold.support.diagnostics")
local formula = require("viewfold.formula")
local params = require("viewfold.check.params")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local backward = {}

---@param dtype string?
---@return boolean
local function is_real(dtype)
  return not types.is_integer(dtype)
end

--- Whether an op's field `backward` asks for derived ops, and names none.
---@param given table its fields
---@return boolean
function backward.is_implied(given)
  return given.backward == true or given.backward == 2
end

---@param dtypes string[]
---@return boolean
function backward.has_floats(dtypes)
  return tables.any(dtypes, is_real)
end

---@param result Result
---@return boolean
local function may_be_real(result)
  return is_real(result.dtype)
end

--- The positions of an op's results that may be of floats.
---@param forward Description
---@return integer[]
function backward.float_results(forward)
  local computes_floats = #forward.dtypes == 0 or backward.has_floats(forward.dtypes)
  return tables.map(forward.results, function(result, index)
    return may_be_real(result) and (result.dtype or computes_floats) and index
  end)
end

--- The gradients that an op's backward returns. `gradient_of` counts the operands of the backward
--- op, among which the seeds follow self.
---@param forward Description
---@param seed_count integer
---@return Result[]
local function gradients_of(forward, seed_count)
  return tables.map(forward.operands, function(operand, index)
    local position = index == 1 and 1 or index + seed_count
    local result = { name = "grad_" .. operand.c_name, gradient_of = position }
    result.brackets = operand.brackets
    return is_real(operand.dtype) and result
  end)
end

--- Why an op can have no backward op; nil if it can.
---@param forward Description
---@return string?
function backward.obstacle(forward)
  if forward.word == "view" then
    return "is a view, whose gradient is the adjoint of its closure"
  elseif not tables.any(forward.results, may_be_real) then
    return "has no gradient, since none of its results is of floats"
  elseif #gradients_of(forward, 1) == 0 then
    return "has no gradient, since none of its tensors is of floats"
  elseif #backward.float_results(forward) == 0 then
    return "has no gradient, since none of its dtypes is a float"
  end
end

--- Whether a result has one value for each lane. In an op that does not reduce, its formula decides
--- that. The formula's mistakes are reported when the op itself is compiled.
---@param forward Description
---@param index integer
---@return boolean
local function is_per_lane(forward, index)
  local operand = forward.operands[forward.results[index].gradient_of]
  if operand then
    return operand.per_lane or false
  elseif forward.has_brackets then
    return false
  elseif forward.reduce or index == 1 or not forward.formula or #forward.dtypes == 0 then
    return forward.reduce
  end
  local compiled = forward.compiled or formula.compile(forward, function() end)
  return compiled ~= nil and compiled.outputs[index].per_lane
end

--- Why a backward op cannot take its signature from `forward`; nil if it can.
---@param forward Description
---@return string?
function backward.name_clash(forward)
  for _, param in ipairs(tables.join({ forward.self }, forward.params)) do
    if param.name == "grad" and not param.seeds then
      return 'has a parameter "grad", and its backward op needs that name: rename it'
    end
  end
end

-- What a backward op takes from its forward op.
local OF_SIGNATURE = tables.set("single_dim allow_bool")
local OF_ARITHMETIC = tables.set("wide extended_range")

--- The positions of the results whose gradients a backward op with these fields takes.
---@param fields table
---@param forward Description
---@return integer[]
local function seeded_results(fields, forward)
  local floats = backward.float_results(forward)
  return fields.all_results and floats or { floats[1] }
end

---@param given table
---@param forward Description
---@return string
local function default_doc(given, forward)
  local first = backward.float_results(forward)[1] or 1
  local seeds = given.all_results and "from those of its float results. One that is left out is 0"
    or first == 1 and "where grad is that of its first result"
    or "where grad is that of its result " .. forward.results[first].name
  return ("The gradient of %s, %s."):format(forward.name, seeds)
end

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
  fields.doc = given.doc or default_doc(given, forward)
  fields.dtypes = given.dtypes or tables.filter(forward.dtypes, is_real)
  fields.formula = is_derived and forward.formula or given.formula
  if fields.formula then
    fields.self, fields.axes = forward.given.self, forward.given.axes
  end
  if forward.word == "op" then
    fields.dim_offset = forward.dim_offset and forward.dim_offset + #seeded_results(given, forward)
    fields.reduce = false
  end
  return fields
end

--- The options that tell the engine how to lay a tensor out. A tensor kernel takes none of them.
local LAYOUT = { "per_lane", "own_length", "absent" }

--- "grad_" and the result's name, with a number after it if the forward op uses that name.
---@param forward Description
---@param result Result
---@return string
local function seed_name(forward, result)
  local taken = {}
  for _, param in ipairs(tables.join({ forward.self }, forward.params)) do
    taken[param.name], taken[param.c_name], taken["grad_" .. param.c_name] = true, true, true
  end
  local name, number = "grad_" .. result.name, 1
  while taken[name] do
    number = number + 1
    name = "grad_" .. result.name .. number
  end
  return name
end

--- The parameter that takes the gradient of the forward op's result at `index`.
---@param op Description
---@param forward Description
---@param index integer
---@return Param
local function seed_for(op, forward, index)
  local result = forward.results[index]
  local is_second = forward.results[1].gradient_of ~= nil
  local name = (op.all_results or is_second) and seed_name(forward, result) or "grad"
  ---@type Param
  local seed = { name = name, c_name = name, type = "tensor", optional = false, role = "plain" }
  seed.seeds, seed.is_gradient, seed.brackets = index, true, op.formula and result.brackets
  if op.all_results then
    seed.optional, seed.default = true, params.NONE
    seed.absent = op.kernel ~= "tensor" and 0 or nil
  end
  if op.kernel ~= "tensor" then
    seed.per_lane = is_per_lane(forward, index)
    -- A result that is itself a gradient may be a sum over repeats, so its seed is broadcast.
    seed.like_result = not seed.per_lane and not result.gradient_of
  end
  -- A float64 gradient keeps its own dtype. Promotion would make the whole call float64, for which
  -- this op has no kernel.
  local has_float64 = tables.set(table.concat(op.dtypes, " ")).float64
  if op.formula and result.dtype == "float64" and not has_float64 then
    seed.dtype = result.dtype
  end
  return seed
end

--- Gives a backward op the signature that follows from its forward op's.
---@param op Description
---@param forward Description
function backward.inherit_signature(op, forward)
  local seeds = tables.map(seeded_results(op, forward), function(index)
    return seed_for(op, forward, index)
  end)
  op.self = tables.snapshot(forward.self, 1)
  op.params = tables.join(
    seeds,
    tables.map(forward.params, function(param)
      local copy = tables.snapshot(param, 1)
      copy.seeds, copy.brackets = nil, op.formula and copy.brackets
      for _, option in ipairs(op.kernel == "tensor" and LAYOUT or {}) do
        copy[option] = nil
      end
      return copy
    end)
  )
  op.results = gradients_of(forward, #seeds)
  for _, item in ipairs(op.formula and {} or tables.join({ op.self }, op.results)) do
    item.brackets = nil
  end
  op.keepdim_offset = forward.keepdim_offset and forward.keepdim_offset + #seeds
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
  local grad, index = op.params[1], backward.float_results(forward)[1]
  local per_lane = is_per_lane(forward, index)
  if grad.seeds and grad.seeds ~= index then
    local problem = "takes %s for result %d of another op, and so cannot for result %d"
    return problem:format(grad.name, grad.seeds, index)
  elseif not is_real(grad.dtype) then
    return ("must take %s as floats, but takes it as %s"):format(grad.name, grad.dtype)
  elseif op.kernel == "tensor" then
    return nil
  elseif forward.has_brackets or op.has_brackets then
    return "must take its brackets from the op: give it gradient_of, and no signature"
  elseif per_lane and not grad.per_lane then
    local reason = forward.reduce and "the op reduces"
      or forward.results[index].name .. " is per lane"
    return ("must take %s with per_lane = true, since %s"):format(grad.name, reason)
  elseif not per_lane and grad.per_lane then
    return ("must take %s without per_lane, since the op does not reduce"):format(grad.name)
  elseif forward.length and not grad.own_length then
    return ("must take %s with own_length = true, since the op has a length"):format(grad.name)
  end
end

---@param op Description
---@param forward Description
---@return string?
local function misfit(op, forward)
  local grad, wanted = op.params[1], gradients_of(forward, 1)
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
  if declared == forward.name and not op.all_results then
    return nil
  end
  local problem = op.word == "view" and "is a view"
    or op.all_results and "has all_results = true, so its gradient_of is all that it needs"
    or declared and ("is the gradient of %s"):format(diagnostics.show(declared))
    or misfit(op, forward)
  if problem then
    return ("its backward op %s %s"):format(diagnostics.show(op.name), problem)
  end
  for index, gradient in ipairs(gradients_of(forward, 1)) do
    op.results[index].gradient_of = gradient.gradient_of
  end
  local grad = op.params[1]
  grad.seeds, grad.is_gradient = backward.float_results(forward)[1], true
  grad.like_result = op.kernel ~= "tensor" and not grad.per_lane and not grad.own_length
  op.gradient_of = op.gradient_of or forward.name
end

return backward
