-- The formula compiler. Each stage is a module of this folder:
--
--   text -> parse -> build -> graph -> (gradient) -> passes -> code -> templates
--
-- This one joins them to an op: its arguments are the graph's leaves, and its results the roots.
-- operations.lua is the table that all stages read. integers.lua and constants.lua examine the
-- finished graph, for values that could wrap.

local build = require("viewfold.formula.build")
local constants = require("viewfold.formula.constants")
local diagnostics = require("viewfold.support.diagnostics")
local gradient = require("viewfold.formula.gradient")
local graph = require("viewfold.formula.graph")
local integers = require("viewfold.formula.integers")
local operations = require("viewfold.formula.operations")
local parse = require("viewfold.formula.parse")
local passes = require("viewfold.formula.passes")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local formula = {}

local MAX_NODES, MAX_KEPT = 2000, 128

---@class Returned
---@field name string
---@field node Node
---@field per_lane boolean
---@field stream integer

---@class Formula
---@field operands Node[] self and the tensor parameters
---@field outputs Returned[]
---@field schedule Schedule
---@field indexed boolean it uses the positions of elements
---@field needs_elements boolean it has no value for an empty lane
---@field integer_limit integer? see integers.limit
---@field narrows boolean see integers.narrows
---@field only_tests boolean see integers.only_tests
---@field exact_params Param[] the int parameters among its exact integers

---@param dtype string?
---@return Type
local function type_of(dtype)
  if dtype == "bool" then
    return "mask"
  end
  return types.is_integer(dtype) and "integer" or "number"
end

local PARAM_TYPES = { int = "integer", float = "number", bool = "mask" }

--- The leaves for self and the tensor parameters. A derived backward op runs the formula of its
--- forward op, which has no names for the gradients that come in.
---@param op Description
---@param scope Scope
---@return Node[]
local function add_operands(op, scope)
  return tables.map(op.operands, function(operand, index)
    local level = operand.per_lane and graph.PER_LANE or graph.PER_ELEMENT
    local node = scope.graph:leaf("operand", type_of(operand.dtype), level, index - 1)
    node.name = operand.c_name
    if not (op.derived and operand.seeds) then
      scope.values[operand.name] = node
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
      scope.values[param.name] = scope.graph:leaf("param", type, graph.PER_CALL, param)
    elseif param.type ~= "tensor" then
      scope.refused[param.name] =
        "is a parameter, but a formula reads only tensors and int, float, float? and bool"
    end
  end
end

--- The names that a formula starts with.
---@param op Description
---@param complain Complain
---@return Scope scope
---@return Node[] operands
local function open_scope(op, complain)
  local g = graph.new(tables.any(op.dtypes, types.is_integer))
  local scope = build.scope(g, {}, op.word == "op", complain)
  local operands = add_operands(op, scope)
  add_params(op, scope)
  if scope.has_lanes then
    scope.values.n = scope.values.n or g:leaf("n", "integer", graph.PER_CALL)
    scope.values.index = scope.values.index or g:leaf("index", "integer", graph.PER_ELEMENT)
  else
    scope.refused.n = "belongs to a lane, and a pointwise has none"
    scope.refused.index = scope.refused.n
  end
  return scope, operands
end

--- Runs a formula, and gives the node of each result that has no mistake.
---@param scope Scope
---@param text string
---@param results Result[]
---@return Node[]
local function read_results(scope, text, results)
  local statements = parse.statements(text, scope.complain)
  local last = statements[#statements]
  local given = tables.snapshot(scope.values, 1)
  local is_result = tables.set(table.concat(tables.pluck(results, "name"), " "))
  build.run(scope, statements, results[1].name)
  for _, statement in ipairs(statements) do
    local node = scope.values[statement.name]
    if node and #node > 0 then
      node.name = node.name or statement.name
    end
  end
  return tables.map(results, function(result)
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

--- An integer or a mask stays exact in a result that has a dtype of its own.
---@param g Graph
---@param node Node
---@param dtype string?
---@return Node
local function as_returned(g, node, dtype)
  if dtype == "bool" then
    return g:as(node, "mask")
  end
  return g:as(node, dtype and node.type ~= "number" and "integer" or "number")
end

--- Whether the result at `index` has one value for each lane.
---@param op Description
---@param index integer
---@param node Node
---@return boolean
local function is_per_lane(op, index, node)
  local operand = op.results[index].gradient_of
  if operand then
    return op.operands[operand].per_lane or false
  end
  return op.reduce or (op.word == "op" and index > 1 and node.level < graph.PER_ELEMENT)
end

---@param op Description
---@param scope Scope
---@param nodes Node[] one for each result
---@return Returned[]
local function make_outputs(op, scope, nodes)
  return tables.map(op.results, function(result, index)
    local name, node = result.name, as_returned(scope.graph, nodes[index], result.dtype)
    local per_lane = is_per_lane(op, index, node)
    if per_lane and node.level == graph.PER_ELEMENT then
      local reason = op.reduce and "the op reduces: use a reduction, or reduce = false"
        or "its tensor is per lane"
      scope.complain(scope.assigned[name], 'the result "%s" is per element, but %s', name, reason)
    end
    return { name = name, node = node, per_lane = per_lane, stream = #op.operands + index - 1 }
  end)
end

---@param op Description
---@param scope Scope
---@param operands Node[]
---@return Node[]
local function differentiate(op, scope, operands)
  local forward = read_results(scope, op.formula, op.derived.results)
  local seeds = tables.map(op.operands, function(operand, index)
    local result = operand.seeds and scope.graph:as(forward[operand.seeds], "number")
    return result and { result = result, grad = operands[index] }
  end)
  local inputs = tables.map(op.results, function(result)
    return operands[result.gradient_of]
  end)
  return gradient.of(scope.graph, seeds, inputs)
end

--- Fills in what the formula needs from the engine.
---@param compiled Formula
---@param roots Node[]
local function note_needs(compiled, roots)
  compiled.exact_params, compiled.indexed, compiled.needs_elements = {}, false, false
  for _, node in ipairs((graph.needed(roots))) do
    if node.op == "index" or node.op == "argmax" or node.op == "argmin" then
      compiled.indexed = true
    end
    if graph.reduces(node) and operations.by_name[node.op].needs_elements then
      compiled.needs_elements = true
    end
    if node.op == "param" and node.type == "integer" then
      table.insert(compiled.exact_params, node.value)
    end
  end
  compiled.integer_limit, compiled.narrows = integers.limit(roots), integers.narrows(roots)
  compiled.only_tests = integers.only_tests(roots)
end

---@param g Graph
---@param outputs Returned[]
---@param complain Complain
---@return Schedule
local function schedule_outputs(g, outputs, complain)
  local per_lane, per_element = {}, {}
  for _, output in ipairs(outputs) do
    table.insert(output.per_lane and per_lane or per_element, output.node)
  end
  local schedule, kept = passes.schedule(g, per_lane, per_element), 0
  for _, pass in ipairs(schedule.passes) do
    kept = kept + #pass.kept
  end
  if kept > MAX_KEPT then
    complain(1, "it keeps %d values per lane, but the limit is %d", kept, MAX_KEPT)
  end
  return schedule
end

--- Compiles an op's formula or, for a derived backward op, the gradient of another's.
---@param op Description
---@param report Complain
---@return Formula? compiled nil after a mistake
function formula.compile(op, report)
  local sound = true
  local function complain(...)
    sound = false
    report(...)
  end
  local scope, operands = open_scope(op, complain)
  local nodes = op.derived and differentiate(op, scope, operands)
    or read_results(scope, op.formula, op.results)
  if #nodes < #op.results then
    return nil
  end
  local outputs = make_outputs(op, scope, nodes)
  local roots = tables.pluck(outputs, "node")
  if #graph.needed(roots) > MAX_NODES * (op.derived and 8 or 1) then
    complain(1, "it has more than %d operations, which is the limit", MAX_NODES)
  end
  if not sound then
    return nil
  end
  local schedule = schedule_outputs(scope.graph, outputs, complain)
  local compiled = { operands = operands, outputs = outputs, schedule = schedule }
  note_needs(compiled, roots)
  constants.check(op, scope, compiled)
  return sound and compiled or nil
end

return formula
