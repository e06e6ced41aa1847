-- Reverse-mode differentiation of a graph. It adds the gradient's nodes to the same graph, so the
-- backward op shares the forward's subexpressions and is compiled like any other formula.

local build = require("viewfold.formula.build")
local early_sums = require("viewfold.formula.early_sums")
local graph = require("viewfold.formula.graph")
local operations = require("viewfold.formula.operations")
local parse = require("viewfold.formula.parse")
local tables = require("viewfold.support.tables")

local gradient = {}

--- A gradient on its way back. Where its guard is false, `where` took the other branch: it is 0
--- there, even if a derivative on the way has made its value NaN. Such a NaN is usual, as in
--- where(x > 0, sqrt(x), 0), and with the guard it sends no lane to a wider kernel.
---@class Flow
---@field value Node
---@field guard Node? nil if it holds everywhere

---@type table<string, Statement[]>
local parsed = {}

---@param g Graph
---@param rule string a derivative from the table of operations
---@param node Node
---@param value Node the node's gradient
---@return Node
local function apply_rule(g, rule, node, value)
  local function complain(_, format, ...)
    error(("the derivative of %s: %s"):format(node.op, format:format(...)))
  end
  parsed[rule] = parsed[rule] or parse.statements(rule, complain)
  local values = { a = node[1], b = node[2], c = node[3], y = node, g = value }
  build.run(build.scope(g, values, true, complain), parsed[rule], "result")
  return g:as(values.result, "number")
end

--- A flow as a plain value, which is 0 where its guard is false.
---@param g Graph
---@param flow Flow
---@return Node
local function settle(g, flow)
  return flow.guard and g:apply("where", flow.guard, flow.value, g:literal(0)) or flow.value
end

---@param g Graph
---@param a Flow?
---@param b Flow
---@return Flow
local function add_flows(g, a, b)
  if not a then
    return b
  elseif a.guard == b.guard then
    return { value = g:apply("add", a.value, b.value), guard = a.guard }
  end
  local guard = a.guard and b.guard and g:apply("or", a.guard, b.guard)
  return { value = g:apply("add", settle(g, a), settle(g, b)), guard = guard }
end

--- A value per lane that is used per element gets the sum of what flows back from them.
---@param sums Sums
---@param flow Flow
---@return Flow
local function sum_over_lane(sums, flow)
  local g = sums.graph
  local per_element = flow.guard and graph.per_element(flow.guard)
  return {
    value = sums:of(per_element and settle(g, flow) or flow.value),
    guard = per_element and g:apply("any", flow.guard) or flow.guard,
  }
end

---@param node Node
---@param index integer
---@return string? rule the derivative by one argument; nil if it is 0
local function rule_for(node, index)
  local operation, axes = operations.by_name[node.op], graph.NO_AXES
  for other = 2, #node do
    axes = axes | node[other].axes
  end
  if axes == graph.NO_AXES and operation.beside_constants then
    return operation.beside_constants
  end
  return operation.derivative and operation.derivative[index]
end

--- What flows from a node to one of its arguments.
---@param g Graph
---@param node Node
---@param flow Flow
---@param index integer
---@return Flow?
local function flow_back(g, node, flow, index)
  if node.op == "where" then
    local taken = index == 2 and node[1] or g:apply("not", node[1])
    return { value = flow.value, guard = flow.guard and g:apply("and", flow.guard, taken) or taken }
  end
  local rule = rule_for(node, index)
  return rule and { value = apply_rule(g, rule, node, flow.value), guard = flow.guard } or nil
end

--- The nodes that `results` need, and which of them depend on an input.
---@param results Node[]
---@param inputs Node[]
---@return Node[]
---@return table<Node, boolean>
local function find_active(results, inputs)
  local nodes, active = graph.needed(results), {}
  for _, input in ipairs(inputs) do
    active[input] = true
  end
  for _, node in ipairs(nodes) do
    for _, argument in ipairs(node) do
      active[node] = active[node] or (node.type == "number" and active[argument])
    end
  end
  return nodes, active
end

--- Where a gradient starts.
---@class Seed
---@field result Node
---@field grad Node the result's gradient, whose axes are those of the result as it is returned

--- The gradient for each input, before it is summed over the axes along which that was broadcast.
---@param g Graph
---@param seeds Seed[]
---@param inputs Node[]
---@return Node[]
function gradient.of(g, seeds, inputs)
  local nodes, active = find_active(tables.pluck(seeds, "result"), inputs)
  -- What reaches a value per lane from the elements waits in from_elements, and is summed once.
  local flows, from_elements, sums = {}, {}, early_sums.new(g, tables.pluck(seeds, "grad"))
  g.weighs = operations.in_derived_gradient
  local function send(node, flow, from_each_element)
    local inbox = from_each_element and not graph.per_element(node) and from_elements or flows
    inbox[node] = add_flows(g, inbox[node], flow)
  end
  for _, seed in ipairs(seeds) do
    send(seed.result, { value = seed.grad }, graph.per_element(seed.grad))
  end
  for position = #nodes, 1, -1 do
    local node = nodes[position]
    if from_elements[node] and active[node] then
      flows[node] = add_flows(g, flows[node], sum_over_lane(sums, from_elements[node]))
    end
    local flow = flows[node]
    if flow and node.name and #flow.value > 0 then
      flow.value.name = flow.value.name or ("grad_" .. node.name)
    end
    for index, argument in ipairs(flow and node or {}) do
      local back = active[argument] and flow_back(g, node, flow, index)
      if back then
        send(argument, back, graph.reduces(node) or graph.per_element(node))
      end
    end
  end
  return tables.map(inputs, function(input)
    return flows[input] and settle(g, flows[input]) or g:literal(0, "number")
  end)
end

return gradient
