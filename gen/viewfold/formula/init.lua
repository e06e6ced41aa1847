-- The formula compiler. Each phase is a module of this folder:
--
--   text -> parse -> build -> graph -> (gradient) -> results -> rounding -> schedule
--
-- This one joins them to an op: its arguments are the graph's leaves, and its results the roots.
-- integers.lua, unsigned.lua and constants.lua see to the values that could wrap. The folder loops/
-- goes on from the schedule.

local build = require("viewfold.formula.build")
local constants = require("viewfold.formula.constants")
local diagnostics = require("viewfold.support.diagnostics")
local gradient = require("viewfold.formula.gradient")
local graph = require("viewfold.formula.graph")
local integers = require("viewfold.formula.integers")
local operations = require("viewfold.formula.operations")
local parse = require("viewfold.formula.parse")
local results = require("viewfold.formula.results")
local rounding = require("viewfold.formula.rounding")
local schedule = require("viewfold.formula.schedule")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")
local unsigned = require("viewfold.formula.unsigned")

local formula = {}

local MAX_NODES, MAX_CARRIED = 2000, 128

-- VF_MAX_PORTS, which operands, results and kept values share.
local MAX_STREAMS = 13

---@class Returned
---@field name string
---@field node Node
---@field per_lane boolean
---@field stream integer
---@field reach Reach? of a position or a count

---@class Formula
---@field graph Graph
---@field named table<string, Node|false> the formula's names
---@field operands Node[] self and the tensor parameters
---@field outputs Returned[]
---@field schedule Schedule
---@field indexed boolean it uses the positions of elements
---@field needs_elements boolean it has no value for an empty lane
---@field integer_limit integer? see integers.limit
---@field narrows boolean see integers.narrows
---@field only_tests boolean see integers.only_tests
---@field only_compares boolean see integers.only_compares
---@field weighs boolean it is a gradient that multiplies or divides, so its range is watched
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
    local axes = operand.per_lane and graph.LANE or graph.BOTH_AXES
    local node = scope.graph:leaf("operand", type_of(operand.dtype), axes, index - 1)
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
      scope.values[param.name] = scope.graph:leaf("param", type, graph.NO_AXES, param)
    elseif param.type ~= "tensor" then
      scope.refused[param.name] =
        "is a parameter, but a formula reads only tensors and int, float, float? and bool"
    end
  end
end

-- The plan passes it after the arguments, so that it stays the same in a wider kernel.
local EPSILON = { c_name = "epsilon", type = "float", index = "VF_EPSILON", is_fact = true }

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
  scope.defaults.epsilon = g:leaf("param", "number", graph.NO_AXES, EPSILON)
  local is_written_gradient = op.results[1].gradient_of and not op.derived and not g.integers
  g.weighs = is_written_gradient and operations.in_written_gradient or nil
  if scope.has_lanes then
    scope.values.n = scope.values.n or g:leaf("n", "integer", graph.NO_AXES)
    scope.values.index = scope.values.index or g:leaf("index", "integer", graph.INDEX)
  else
    scope.refused.n = "belongs to a lane, and a pointwise has none"
    scope.refused.index = scope.refused.n
  end
  return scope, operands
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
  return op.reduce or (op.word == "op" and index > 1 and not graph.per_element(node))
end

---@param op Description
---@param scope Scope
---@param nodes Node[] one for each result
---@return Returned[]
local function make_outputs(op, scope, nodes)
  return tables.map(op.results, function(result, index)
    local name, node = result.name, results.as_stored(op, scope, result, nodes[index])
    local per_lane = is_per_lane(op, index, node)
    if per_lane and graph.per_element(node) then
      local reason = op.reduce and "the op reduces: use a reduction, or reduce = false"
        or "its tensor is per lane"
      scope.complain(scope.assigned[name], 'the result "%s" is per element, but %s', name, reason)
    end
    local reach = node.type == "integer" and integers.reach(node) or nil
    local stream = #op.operands + index - 1
    return { name = name, node = node, per_lane = per_lane, stream = stream, reach = reach }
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

--- Whether a result needs a 64-bit kernel for the ends of its own dtype.
---@param op Description
---@param outputs Returned[]
---@return boolean
local function has_wide_ends(op, outputs)
  return #tables.map(outputs, function(output, index)
    local dtype = output.node.op == "ends" and op.results[index].dtype
    return dtype and select(2, types.range(dtype)) > 2 ^ 31
  end) > 0
end

--- Fills in what the formula needs from the engine.
---@param compiled Formula
---@param op Description
local function note_needs(compiled, op)
  local roots = tables.pluck(compiled.outputs, "node")
  local nodes = graph.needed(roots)
  local function has(wanted)
    local set = tables.set(wanted)
    return tables.any(nodes, function(node)
      return set[node.op]
    end)
  end
  compiled.indexed, compiled.weighs = has("index argmax argmin"), has("weigh share")
  compiled.needs_elements = tables.any(nodes, function(node)
    return graph.reduces(node) and operations.by_name[node.op].needs_elements
  end)
  local counted = tables.map(roots, function(root, index)
    return types.is_integer(op.results[index].dtype) and root.type == "number" and root
  end)
  compiled.integer_limit, compiled.exact_params = integers.limit(compiled.graph, roots, counted)
  compiled.integer_limit = has_wide_ends(op, compiled.outputs) and -1 or compiled.integer_limit
  compiled.narrows, compiled.only_tests = integers.narrows(roots), integers.only_tests(roots)
  compiled.only_compares = integers.only_compares(roots)
end

--- Replaces the node of each output.
---@param compiled Formula
---@param rewrite fun(g: Graph, roots: Node[]): Node[]
local function rewrite_outputs(compiled, rewrite)
  for index, node in ipairs(rewrite(compiled.graph, tables.pluck(compiled.outputs, "node"))) do
    compiled.outputs[index].node = node
  end
end

--- A kernel of float32 takes a gradient's products as plain ones, for speed. Where that makes a
--- NaN, the lane goes to a wider kernel, in which 0 times anything is 0.
---@param g Graph
---@param roots Node[]
---@return Node[]
local function check_for_nan(g, roots)
  return tables.map(roots, function(root)
    return root.scalar and root or g:node("checked", "number", root)
  end)
end

---@param compiled Formula
---@param complain Complain
local function add_schedule(compiled, complain)
  local per_lane, per_element = {}, {}
  for _, output in ipairs(compiled.outputs) do
    table.insert(output.per_lane and per_lane or per_element, output.node)
  end
  local spare = MAX_STREAMS - #compiled.operands - #compiled.outputs
  compiled.schedule = schedule.make(compiled.graph, per_lane, per_element, spare)
  local carried = #compiled.schedule.carried
  if carried > MAX_CARRIED then
    complain(1, "it keeps %d values per lane, but the limit is %d", carried, MAX_CARRIED)
  end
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
  local compiled =
    { graph = scope.graph, named = scope.values, operands = operands, outputs = outputs }
  rewrite_outputs(compiled, rounding.share_work)
  if tables.any(op.dtypes, types.is_unsigned) then
    rewrite_outputs(compiled, unsigned.keep_order)
  end
  note_needs(compiled, op)
  constants.check(op, scope, compiled)
  scope.graph.weighs = nil
  rewrite_outputs(compiled, rounding.fuse)
  if compiled.weighs then
    rewrite_outputs(compiled, check_for_nan)
  end
  add_schedule(compiled, complain)
  return sound and compiled or nil
end

return formula
