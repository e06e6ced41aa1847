-- What templates read of the named axes of an op or a view.

local arithmetic = require("viewfold.check.arithmetic")
local axes = require("viewfold.formula.axes")
local nests = require("viewfold.nests")
local tables = require("viewfold.support.tables")

local model_axes = {}

---@param item Param|Result
---@return table
local function model_brackets(item)
  local brackets = item.brackets --[[@as Brackets]]
  local entries = {}
  for number, entry in ipairs(brackets.entries) do
    for _ in ipairs(entry) do
      entries[#entries + 1] = number - 1
    end
  end
  return {
    name = item.name,
    text = brackets.text,
    rank = #brackets.entries,
    axis_count = #brackets.axes,
    numbers = table.concat(tables.pluck(brackets.axes, "number"), ", "),
    entries = table.concat(entries, ", "),
    like_result = item.like_result or false,
  }
end

--- A negative length is an error if it is a bare parameter. Any other negative length counts as 0.
---@param op Description
---@param step LengthStep
---@return table
local function model_step(op, step)
  if not step.rule then
    local operand = op.operands[step.operand]
    local text = operand.name .. operand.brackets.text
    return { operand = step.operand - 1, entry = step.entry - 1, rule = false, text = text }
  end
  local param = step.rule.op == "param"
    and tables.filter(op.params, function(param)
      return param.c_name == step.rule.name and (param.min or -1) < 0
    end)[1]
  return {
    axis = { name = step.axis.name, number = step.axis.number },
    rule = step.rule,
    text = step.text,
    amount = param and { name = param.name, c_name = param.c_name } or false,
  }
end

--- The length of an axis that a gradient has added, which holds all elements of a sliding window.
---@param axis Axis
---@return LengthStep?
local function padding_step(axis)
  local window = axis.window
  if not window then
    return nil
  end
  local a, b = arithmetic.product_of({ window.axis }), arithmetic.product_of({ window.offset })
  local both, one = { op = "plus", a = a, b = b }, { op = "literal", literal = 1 }
  local text = ("#%s + #%s - 1"):format(window.axis.name, window.offset.name)
  return { axis = axis, text = text, rule = { op = "minus", a = both, b = one } }
end

--- All steps that give a call the lengths of its axes.
---@param op Description
---@return LengthStep[]
function model_axes.length_steps(op)
  return tables.join(op.length_steps or {}, tables.map(op.named_axes or {}, padding_step))
end

---@param op Description
---@param spot ViewSpot
---@return table
local function model_spot(op, spot)
  return {
    number = spot.axis.number,
    start = spot.position.start or { op = "literal", literal = 0 },
    slopes = tables.map(op.named_axes, function(axis)
      return spot.position[axis] and { number = axis.number, value = spot.position[axis] }
    end),
  }
end

--- The lengths, and their products, that must be within the limit of a kernel's integers.
---@param compiled Formula
---@return table[]
local function exact_lengths(compiled)
  local sources = tables.join(compiled.exact_sources, compiled.position_sources)
  return tables.map(nests.exact_axes(compiled, sources), function(list)
    return { text = "the length of " .. axes.spell(list), value = arithmetic.product_of(list) }
  end)
end

--- False for a view without a formula, and for an op whose kernel is no nests of loops.
---@param op Description
---@return table|false
function model_axes.of(op)
  local compiled = op.compiled
  if not op.spots and not (compiled and compiled.nests) then
    return false
  end
  local list = op.named_axes or { axes.INDEX }
  local refused = compiled
    and not op.given.allow_empty
    and compiled.needs_elements & ~axes.INDEX.bit
  local function plain(axis)
    return { name = axis.name, number = axis.number }
  end
  return {
    names = tables.map(list, plain),
    tensors = tables.map(
      op.has_brackets and tables.join(op.operands, op.results) or {},
      model_brackets
    ),
    steps = tables.map(model_axes.length_steps(op), function(step)
      return model_step(op, step)
    end),
    not_empty = tables.map(axes.within(list, refused or 0), plain),
    exact_lengths = compiled and exact_lengths(compiled) or false,
    spots = tables.map(op.spots or {}, function(spot)
      return model_spot(op, spot)
    end),
  }
end

return model_axes
