-- What a kernel on pointers does before its loops: it checks the arguments, works out the lengths
-- that follow from them, and sees whether integers of 32 bits will do.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local instances = require("viewfold.plain.instances")
local integers = require("viewfold.formula.integers")
local ir = require("viewfold.loops.ir")
local model_axes = require("viewfold.model.axes")
local nests = require("viewfold.nests")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local checks = {}

local CONDITIONS_PER_LINE = 4

-- Each float counts exactly up to 2 to this power.
local DIGITS = { float16 = 11, bfloat16 = 8, float32 = 24, float64 = 53 }

--- Joins some conditions, a few to a line, and makes a statement of each line.
---@param conditions Expression[]
---@param make fun(condition: Expression): IRStatement
---@return IRStatement[]
local function for_any(conditions, make)
  local lines = {}
  for index, condition in ipairs(conditions) do
    local line = (index - 1) // CONDITIONS_PER_LINE + 1
    lines[line] = lines[line] and ir.operation("either", "bool", { lines[line], condition })
      or condition
  end
  return tables.map(lines, make)
end

--- Leaves with an error, if any of some conditions holds.
---@param own PointerKernel
---@param conditions Expression[]
---@param status string
---@return IRStatement[]
local function refuse_any(own, conditions, status)
  return for_any(conditions, function(condition)
    return own:refuse(condition, status)
  end)
end

--- The value of some arithmetic. Its inner steps get variables, which go to `statements`.
---@param own PointerKernel
---@param tree Arithmetic
---@param statements IRStatement[]
---@param refuse Refuse
---@return Operand
local function spell(own, tree, statements, refuse)
  local op = own.op
  if tree.op == "literal" then
    return ir.literal(tree.literal)
  elseif tree.op == "size" then
    return own:count_positions(op.has_brackets and op.self.brackets.axes or { axes.INDEX }, true)
  elseif tree.op == "axis" then
    return own:length(op.named_axes[tree.number + 1])
  elseif tree.op == "param" then
    return own.param_names[tree.name]
  elseif tree.op == "count" then
    return refuse("a kernel of the target plain takes no list: give #%s as an int", tree.name) or 0
  end
  local a, b = table.unpack(tables.map({ tree.a, tree.b }, function(part)
    local value, name =
      spell(own, part, statements, refuse), part.a and own.writer:claim("part", true)
    statements[#statements + 1] = name and ir.let("int", name, value) or nil
    return name or value
  end))
  return ir.runtime("integer_" .. tree.op, a, b)
end

--- Declares the lengths that the field axes gives, and those that a gradient has added. A negative
--- one counts as 0, unless it is a bare parameter or has overflowed.
---@param own PointerKernel
---@param refuse Refuse
---@param fail (fun(condition: Expression): IRStatement)? without it, they are known to be right
---@return IRStatement[]
function checks.ruled_lengths(own, refuse, fail)
  local statements, negative = {}, {}
  for _, step in ipairs(model_axes.length_steps(own.op)) do
    if step.rule and not step.axis.length then
      local name, value = own.names[step.axis].length, spell(own, step.rule, statements, refuse)
      local length = step.rule.op == "param" and value or ir.runtime("length_of", value)
      table.insert(statements, ir.let("int", name, length))
      table.insert(negative, ir.index("lt", name, 0))
    end
  end
  return ir.all(statements, fail and for_any(negative, fail))
end

--- A float that is NaN is out of every range, unless it stands for none.
---@param own PointerKernel
---@param param Param
---@param comparison "lt"|"gt" which a value fails by
---@param bound Operand
---@return Expression
local function beyond_bound(own, param, comparison, bound)
  local name = own.param_names[param.c_name]
  if param.type == "int" or param.optional then
    return ir.index(comparison, name, bound)
  end
  return ir.operation("not", "bool", { ir.index(comparison == "lt" and "ge" or "le", name, bound) })
end

---@param own PointerKernel
---@param refuse Refuse
---@return IRStatement[]
local function check_arguments(own, refuse)
  local negative = tables.map(tables.join(own.lengths, own.strides), function(declared)
    return ir.index("lt", declared.name, 0)
  end)
  local beyond, computed, steps = {}, {}, {}
  for _, param in ipairs(own.op.params) do
    if own.param_names[param.c_name] then
      local max = type(param.max) == "number" and ir.literal(param.max --[[@as number]])
      local tree = param.computed_max
      beyond[#beyond + 1] = param.min and beyond_bound(own, param, "lt", ir.literal(param.min))
        or nil
      beyond[#beyond + 1] = max and beyond_bound(own, param, "gt", max) or nil
      computed[#computed + 1] = tree
          and beyond_bound(own, param, "gt", spell(own, tree, steps, refuse))
        or nil
    end
  end
  return ir.all(
    refuse_any(own, negative, "ERR_SHAPE"),
    refuse_any(own, beyond, "ERR_ARGUMENT"),
    checks.ruled_lengths(own, refuse, function(condition)
      return own:refuse(condition, "ERR_ARGUMENT")
    end),
    steps,
    refuse_any(own, computed, "ERR_ARGUMENT")
  )
end

---@param own PointerKernel
---@return IRStatement[]
local function refuse_empty(own)
  local op = own.op
  local needed = not op.given.allow_empty and own.compiled.needs_elements or 0
  needed = needed | (op.given.allow_empty == false and axes.INDEX.bit or 0)
  local empty = tables.map(axes.within(own.compiled.graph.axes, needed), function(axis)
    return (axis.length or 0) == 0 and ir.index("eq", own:length(axis), 0)
  end)
  return refuse_any(own, empty, "ERR_SHAPE")
end

--- The conditions that one of some lengths or parameters is larger than a limit.
---@param own PointerKernel
---@param lengths Axis[][]
---@param params Param[]
---@param limit integer
---@return Expression[]
local function exceed(own, lengths, params, limit)
  local values = tables.map(lengths, function(list)
    return own:count_positions(list, true)
  end)
  for _, param in ipairs(params) do
    values[#values + 1] = own.param_names[param.c_name]
  end
  return tables.map(values, function(value)
    return ir.runtime("exceeds", value, ir.literal(limit))
  end)
end

--- Any position or count that a call could give must fit the dtype of its result.
---@param own PointerKernel
---@param refuse Refuse
---@return IRStatement[]
local function refuse_unfit(own, refuse)
  local compiled, limit = own.compiled, math.huge
  for _, output in ipairs(compiled.outputs) do
    local reach, dtype = output.reach, own.places[output].dtype
    if reach and reach.factor < math.huge and not own.op.has_brackets and dtype ~= "int64" then
      local most = DIGITS[dtype] and 2.0 ^ DIGITS[dtype] or select(2, types.range(dtype)) - 1
      if reach.signed and types.is_unsigned(dtype) then
        refuse(
          "the result %s may be negative, so the target plain cannot give it as %s",
          output.name,
          dtype
        )
      end
      limit = math.min(limit, (most / reach.factor) ^ (1 / math.max(reach.degree, 1)))
    end
  end
  if limit >= 2 ^ 53 then
    return {}
  end
  local sources = compiled.position_sources
  local lengths, params = nests.exact_axes(compiled, sources), integers.params_among(sources)
  return refuse_any(own, exceed(own, lengths, params, math.floor(limit)), "ERR_DTYPE")
end

--- A tensor of integers must be given if it would otherwise be a number that it cannot hold.
---@param own PointerKernel
---@return IRStatement[]
local function refuse_absent(own)
  local lacking = tables.map(own.op.operands, function(operand)
    local absent, dtype = operand.absent, own:dtype_of(operand, false)
    local is_held = not absent or math.abs(absent) == math.huge or types.holds(dtype, absent)
    return not is_held and ir.index("eq", own.pointers[operand], "NULL")
  end)
  return refuse_any(own, lacking, "ERR_DTYPE")
end

--- Tests each element of an operand of integers.
---@param own PointerKernel
---@param node Node
---@param test fun(element: Expression): IRStatement
---@return IRStatement[]
local function each_element(own, node, test)
  local place = own.places[node]
  return sites.each({ kernel = own, at = {}, blocks = {} }, place.axes, nil, function(site)
    return test(access.load(site, place, {}, "int"))
  end)
end

--- All that a call may be refused for without a look at its tensors.
---@param own PointerKernel
---@param refuse Refuse
---@return IRStatement[]
function checks.of_sizes(own, refuse)
  local unconfirmed = own.op.unconfirmed_in and own:refuse(ir.of("true"), "ERR_UNSUPPORTED")
  return ir.all(
    unconfirmed,
    check_arguments(own, refuse),
    refuse_empty(own),
    refuse_unfit(own, refuse)
  )
end

--- All that a call may be refused for, but its positions.
---@param own PointerKernel
---@param refuse Refuse
---@return IRStatement[] arguments the checks that need no tensor
---@return IRStatement[] elements
function checks.of_call(own, refuse)
  local elements = {}
  for _, node in ipairs(own.compiled.operands) do
    local is_checked = node.type == "integer" and own.places[node].dtype == "uint64"
    elements = ir.all(elements, is_checked and each_element(own, node, function(element)
      return own:refuse(ir.index("lt", element, 0), "ERR_DTYPE")
    end))
  end
  return ir.all(checks.of_sizes(own, refuse), refuse_absent(own)), elements
end

--- Leaves with the result of `wide`, if the call has an integer that 32 bits might not keep exact.
---@param own PointerKernel
---@param wide Expression
---@return IRStatement[]
function checks.of_width(own, wide)
  local bounded = instances.bounded(own.op)
  local statements = for_any(
    exceed(own, bounded.lengths, bounded.params, bounded.limit),
    function(condition)
      return sites.when(condition, ir.leave(wide))
    end
  )
  for _, node in ipairs(bounded.operands) do
    statements = ir.all(
      statements,
      each_element(own, node, function(element)
        return sites.when(ir.runtime("exceeds", element, bounded.limit), ir.leave(wide))
      end)
    )
  end
  return statements
end

return checks
