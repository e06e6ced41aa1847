-- How a view's formula, or a wrapper with brackets, finds the lengths and strides of its axes.

local arithmetic = require("viewfold.check.arithmetic")
local tables = require("viewfold.support.tables")

local brackets = {}

--- The axes of each entry of a tensor's brackets.
---@param item Param|Result
---@param axes table[] all of the op's, in the order of their numbers
---@return table[][]
local function entries_of(item, axes)
  local count = 0
  return tables.map(item.brackets.entries, function(names)
    return tables.map(names, function()
      count = count + 1
      return axes[item.brackets.axes[count].number + 1]
    end)
  end)
end

--- The step that takes the size of one entry, and so finds the length of at most one axis.
---@param operand table
---@param entries table[][] its own
---@param number integer
---@param known table<integer, boolean> by the axes' numbers
---@return table
local function entry_step(operand, entries, number, known)
  local found, others = nil, {}
  for _, axis in ipairs(entries[number]) do
    found = not known[axis.number] and axis or found
    others[#others + 1], known[axis.number] = known[axis.number] and axis or nil, true
  end
  return {
    rule = false,
    operand = operand,
    from_end = #entries - number + 1,
    found = found or false,
    is_split = #others > 0,
    others = arithmetic.product_of(others),
  }
end

---@param op Description
---@param record table the op's in the model
---@param operands table[]
---@param axes table[]
---@return table[]
local function steps_of(op, record, operands, axes)
  local known = {}
  return tables.map(op.length_steps, function(step, index)
    if step.rule then
      local amount = record.named_axes.steps[index].amount
      known[step.axis.number] = true
      return { rule = step.rule, axis = axes[step.axis.number + 1], amount = amount }
    end
    local entries = entries_of(op.operands[step.operand], axes)
    return entry_step(operands[step.operand], entries, step.entry, known)
  end)
end

--- The axes of a view's base, from the innermost. One in a split entry steps over the next.
---@param entries table[][]
---@param placed table<integer, boolean> the numbers of those that the subscript gives a position
---@return table[]
local function base_axes(entries, placed)
  local list = {}
  for number, entry in ipairs(entries) do
    for index, axis in ipairs(entry) do
      table.insert(list, 1, {
        name = axis.name,
        from_end = #entries - number + 1,
        inner = entry[index + 1] or false,
        is_placed = placed[axis.number] or false,
      })
    end
  end
  return list
end

--- The axes of a view's result. Each but the first of an entry joins the one before it.
---@param entries table[][]
---@return table[]
local function result_axes(entries)
  local list = {}
  for _, entry in ipairs(entries) do
    for index, axis in ipairs(entry) do
      list[#list + 1] = { name = axis.name, joins = index > 1 }
    end
  end
  return list
end

--- Adds the C names of the parameters that a part of the model reads to a set.
---@param value any
---@param read table<string, boolean>
local function collect_params(value, read)
  if type(value) ~= "table" then
    return
  elseif value.op == "param" or value.op == "count" then
    read[value.name] = true
  end
  for _, part in pairs(value) do
    collect_params(part, read)
  end
end

--- Adds what only a view has.
---@param plan table
---@param op Description
---@param record table
---@param declare fun(name: string): string
local function add_view_fields(plan, op, record, declare)
  local read, placed = {}, {}
  plan.spots = tables.map(record.named_axes.spots, function(spot)
    local own = tables.snapshot(spot, 1)
    own.terms, placed[spot.number] = declare("along_" .. plan.axes[spot.number + 1].name), true
    return own
  end)
  plan.base = base_axes(entries_of(op.self, plan.axes), placed)
  plan.result = result_axes(entries_of(op.results[1], plan.axes))
  collect_params({ plan.spots, plan.steps, tables.pluck(op.params, "computed_max") }, read)
  plan.unused = tables.map(op.params, function(param)
    return not read[param.c_name] and not param.computed_max and { name = param.c_name }
  end)
end

---@param op Description with brackets
---@param record table the op's in the model
---@param operands table[] the wrapper's records of self and the tensor parameters
---@param declare fun(name: string): string gives a variable a name that is free
---@return table
function brackets.of(op, record, operands, declare)
  local axes = tables.map(op.named_axes, function(axis)
    return { name = declare(axis.name), number = axis.number }
  end)
  local plan = { axes = axes, steps = steps_of(op, record, operands, axes) }
  plan.results = tables.map(op.results, function(result)
    return tables.map(entries_of(result, axes), function(entry)
      return { value = arithmetic.product_of(entry) }
    end)
  end)
  if op.word == "view" then
    add_view_fields(plan, op, record, declare)
  end
  return plan
end

return brackets
