-- From an op to the graph of its results: its arguments are the leaves, and a derived backward op
-- differentiates the results of its forward op.

local axes = require("viewfold.formula.axes")
local build = require("viewfold.formula.build")
local diagnostics = require("viewfold.support.diagnostics")
local gradient = require("viewfold.formula.gradient")
local graph = require("viewfold.formula.graph")
local integers = require("viewfold.formula.integers")
local operations = require("viewfold.formula.operations")
local parse = require("viewfold.formula.parse")
local subscripts = require("viewfold.formula.subscripts")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local read = {}

---@param dtype string?
---@return Type
local function type_of(dtype)
  if dtype == "bool" then
    return "mask"
  end
  return types.is_integer(dtype) and "integer" or "number"
end

local PARAM_TYPES = { int = "integer", float = "number", bool = "mask" }

--- The leaves for self and the tensor parameters.
---@param op Description
---@param g Graph
---@return Node[]
local function make_operands(op, g)
  return tables.map(op.operands, function(operand, index)
    local own = operand.brackets and operand.brackets.set or operand.per_lane and 0 or graph.INDEX
    local node = g:leaf("operand", type_of(operand.dtype), own | graph.LANE, index - 1)
    node.name = operand.c_name
    if node.type == "integer" then
      local lowest, beyond = types.range(operand.dtype)
      node.magnitude = math.max(-lowest, beyond - 1)
    end
    return node
  end)
end

---@param op Description
---@param scope Scope
local function add_params(op, scope)
  for _, param in ipairs(op.params) do
    local type = PARAM_TYPES[param.type]
    if type and param.role == "plain" and (param.type == "float" or not param.optional) then
      scope.values[param.name] = scope.graph:leaf("param", type, graph.NO_AXES, param)
    elseif param.type ~= "tensor" then
      scope.refused[param.name] =
        "is a parameter, but a formula reads only tensors and int, float, float? and bool"
    end
  end
end

-- The plan passes it after the arguments, so that it stays the same in a wider kernel.
local EPSILON = { c_name = "epsilon", type = "float", index = "VF_EPSILON", is_fact = true }

---@param op Description
---@param scope Scope
local function add_axes(op, scope)
  local g, values = scope.graph, scope.values
  if not scope.has_lanes then
    scope.refused.n = "belongs to a lane, and a pointwise has none"
    scope.refused.index = scope.refused.n
    return
  end
  for _, axis in ipairs(g.axes) do
    values[axis.name] = values[axis.name] or g:position(axis)
  end
  if not op.has_brackets then
    values.n = values.n or g:length(axes.INDEX)
  end
end

--- The names that a formula starts with, but for its tensors.
---@param op Description
---@param complain Complain
---@return Scope
local function open_scope(op, complain)
  local g = graph.new(tables.any(op.dtypes, types.is_integer), op.named_axes)
  local scope = build.scope(g, {}, op.word == "op", complain)
  scope.has_one_dim = op.single_dim
  scope.has_floats = #tables.filter(op.dtypes, types.is_integer) < #op.dtypes
  add_params(op, scope)
  add_axes(op, scope)
  scope.defaults.epsilon = g:leaf("param", "number", graph.NO_AXES, EPSILON)
  local is_written_gradient = op.results[1].gradient_of and not op.derived and not g.integers
  g.weighs = is_written_gradient and operations.in_written_gradient or nil
  g.fits = op.named_axes and integers.always_fit
  return scope
end

--- Runs a formula, and gives the node of each result that has no mistake.
---@param scope Scope
---@param text string
---@param returned Result[]
---@return Node[]
local function read_results(scope, text, returned)
  local statements = parse.statements(text, scope.complain)
  local last = statements[#statements]
  local given = tables.snapshot(scope.values, 1)
  local is_result = tables.set(table.concat(tables.pluck(returned, "name"), " "))
  build.run(scope, statements, returned[1].name)
  for _, statement in ipairs(statements) do
    local node = scope.values[statement.name]
    if node and #node > 0 then
      node.name = node.name or statement.name
    end
  end
  return tables.map(returned, function(result)
    -- A mistake in the last statement may have hidden the assignment.
    if not scope.assigned[result.name] and last.value then
      local others = tables.filter(tables.sorted_keys(scope.assigned), function(name)
        return not given[name] and not is_result[name]
      end)
      local nearest = diagnostics.nearest(result.name, others)
      local hint = nearest and ('; did you mean to assign it, and not "%s"?'):format(nearest) or ""
      scope.complain(last.line, 'the result "%s" is never assigned%s', result.name, hint)
    end
    return scope.assigned[result.name] and scope.values[result.name]
  end)
end

--- The results of an op, whose tensors are these nodes. A derived backward op has those of its
--- forward op, and its seeds among them.
---@param op Description
---@param scope Scope
---@param operands Node[]
---@param is_differentiated boolean
---@return Node[]
local function results_of(op, scope, operands, is_differentiated)
  local g = scope.graph
  if not op.derived then
    for index, operand in ipairs(op.operands) do
      scope.values[operand.name] = operands[index]
    end
    return subscripts.sink(g, read_results(scope, op.formula, op.results))
  end
  local own = tables.map(op.operands, function(operand, index)
    return not operand.seeds and operands[index]
  end)
  local forward = results_of(op.derived, scope, own, true)
  local seeds = tables.map(op.operands, function(operand, index)
    local result = operand.seeds and g:as(forward[operand.seeds], "number")
    return result and { result = result, grad = operands[index] }
  end)
  local inputs = tables.map(op.results, function(result)
    return operands[result.gradient_of]
  end)
  return gradient.of(g, seeds, inputs, is_differentiated)
end

---@param op Description
---@param complain Complain
---@param is_portable boolean? see Graph
---@return Scope scope
---@return Node[] operands
---@return Node[] results those that have no mistake
function read.op(op, complain, is_portable)
  local scope = open_scope(op, complain)
  scope.graph.is_portable = is_portable
  local operands = make_operands(op, scope.graph)
  return scope, operands, results_of(op, scope, operands, false)
end

return read
