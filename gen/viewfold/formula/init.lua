-- The formula compiler. Each stage is a module of this folder:
--
--   text -> parse -> build -> graph -> (gradient) -> passes -> code -> templates
--
-- This one joins them to an op: its arguments are the graph's leaves, and its results the roots.

local build = require("viewfold.formula.build")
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
---@field exact_params Param[] the int parameters among its exact integers

---@param dtype string?
---@return Type
local function type_of(dtype)
  return dtype == "bool" and "mask" or dtype and not types.dtypes[dtype].float and "integer" or "number"
end

local PARAM_TYPES = { int = "integer", float = "number", bool = "mask" }

--- The names that a formula starts with. In the formula that a backward op is derived from, `grad` is
--- not among them.
---@param op Description
---@param complain Complain
---@return Scope scope
---@return Node[] operands
local function open_scope(op, complain)
  local g = graph.new(#tables.filter(op.dtypes, function(name)
    return types.dtypes[name] and not types.dtypes[name].float
  end) > 0)
  local scope = { graph = g, values = {}, refused = {}, has_lanes = op.word == "op", complain = complain }
  local operands = tables.map(op.operands, function(operand, index)
    local node = g:leaf("operand", type_of(operand.dtype), operand.per_lane and graph.PER_LANE or graph.PER_ELEMENT, index - 1)
    node.name = operand.c_name
    if not (op.derived and index == 2) then
      scope.values[operand.name] = node
    end
    return node
  end)
  for _, param in ipairs(op.params) do
    if PARAM_TYPES[param.type] and (param.type == "float" or not param.optional) and param.role == "plain" then
      scope.values[param.name] = g:leaf("param", PARAM_TYPES[param.type], graph.PER_CALL, param)
    elseif param.type ~= "tensor" then
      scope.refused[param.name] = "is a parameter, but a formula reads only tensors and int, float, float? and bool"
    end
  end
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
    if not scope.assigned[result.name] and statements[#statements].value then
      local assigned = tables.filter(tables.sorted_keys(scope.assigned), function(name)
        return not given[name] and not is_result[name]
      end)
      local nearest = diagnostics.nearest(result.name, assigned)
      local hint = nearest and ('; did you mean to assign it, and not "%s"?'):format(nearest) or ""
      scope.complain(statements[#statements].line, 'the result "%s" is never assigned%s', result.name, hint)
    end
    return scope.assigned[result.name] and scope.values[result.name]
  end)
end

--- Integers and masks are returned as they are to a result with a dtype of its own, and so stay exact.
---@param g Graph
---@param node Node
---@param dtype string?
---@return Node
local function as_returned(g, node, dtype)
  return g:as(node, dtype == "bool" and "mask" or dtype and node.type ~= "number" and "integer" or "number")
end

---@param op Description
---@param scope Scope
---@param result Result
---@param node Node
---@param index integer
---@return boolean
local function is_per_lane(op, scope, result, node, index)
  local per_lane = op.reduce or (op.word == "op" and index > 1 and node.level < graph.PER_ELEMENT)
  if result.gradient_of then
    per_lane = op.operands[result.gradient_of].per_lane or false
  end
  if per_lane and node.level == graph.PER_ELEMENT then
    local reason = op.reduce and "the op reduces: use a reduction, or reduce = false" or "its tensor is per lane"
    scope.complain(scope.assigned[result.name], 'the result "%s" is per element, but %s', result.name, reason)
  end
  return per_lane
end

---@param op Description
---@param scope Scope
---@param operands Node[]
---@return Node[]
local function differentiate(op, scope, operands)
  local forward = read_results(scope, op.formula, op.derived.results)[1]
  local inputs = tables.map(op.results, function(result)
    return operands[result.gradient_of]
  end)
  return gradient.of(scope.graph, scope.graph:as(forward, "number"), operands[2], inputs)
end

---@param compiled Formula
---@param roots Node[]
local function note_needs(compiled, roots)
  compiled.exact_params, compiled.indexed, compiled.needs_elements = {}, false, false
  for _, node in ipairs((graph.needed(roots))) do
    local operation = #node > 0 and operations.by_name[node.op] or {}
    compiled.indexed = compiled.indexed or node.op == "index" or node.op:find("^arg") ~= nil
    compiled.needs_elements = compiled.needs_elements or operation.needs_elements or false
    if node.op == "param" and node.type == "integer" then
      table.insert(compiled.exact_params, node.value)
    end
  end
  compiled.integer_limit, compiled.narrows = integers.limit(roots), integers.narrows(roots)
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
  local nodes = op.derived and differentiate(op, scope, operands) or read_results(scope, op.formula, op.results)
  if #nodes < #op.results then
    return nil
  end
  local outputs = tables.map(op.results, function(result, index)
    local node = as_returned(scope.graph, nodes[index], result.dtype)
    local per_lane = is_per_lane(op, scope, result, node, index)
    return { name = result.name, node = node, per_lane = per_lane, stream = #operands + index - 1 }
  end)
  local roots = tables.pluck(outputs, "node")
  if #graph.needed(roots) > MAX_NODES * (op.derived and 8 or 1) then
    complain(1, "it has more than %d operations, which is the limit", MAX_NODES)
  end
  if not sound then
    return nil
  end
  local compiled = { operands = operands, outputs = outputs, schedule = schedule_outputs(scope.graph, outputs, complain) }
  note_needs(compiled, roots)
  return sound and compiled or nil
end

return formula
