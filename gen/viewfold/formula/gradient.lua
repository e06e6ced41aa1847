-- Reverse-mode differentiation of a graph. It adds the gradient's nodes to the same graph, so the
-- backward op shares the forward's subexpressions and is compiled like any other formula.

local axes = require("viewfold.formula.axes")
local build = require("viewfold.formula.build")
local early_sums = require("viewfold.formula.early_sums")
local graph = require("viewfold.formula.graph")
local linear = require("viewfold.formula.linear")
local operations = require("viewfold.formula.operations")
local parse = require("viewfold.formula.parse")
local reductions = require("viewfold.formula.reductions")
local subscripts = require("viewfold.formula.subscripts")
local tables = require("viewfold.support.tables")
local window_gradients = require("viewfold.formula.window_gradients")

local gradient = {}

--- A gradient on its way back. Where its guard is false, `where` took the other branch: it is 0
--- there, even if a derivative on the way has made its value NaN. Such a NaN is usual, as in
--- where(x > 0, sqrt(x), 0), and with the guard it sends no lane to a wider kernel.
---@class Flow
---@field value Node
---@field guard Node? nil if it holds everywhere

---@type table<string, Statement[]>
local parsed = {}

--- Spreads a value that has a reduction's axes over the elements that it reduces. Broadcasting does
--- that, except in a group-by, where each element must look up its own group.
---@param g Graph
---@param node Node
---@param value Node
---@return Node
local function at_elements(g, node, value)
  return graph.reduces(node) and subscripts.apply(g, value, graph.spots(node)) or value
end

--- Evaluates a derivative from operations.lua, with `value` as the incoming gradient g. A reduction
--- within that text runs over the same elements as the node does.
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
  local y, grad = at_elements(g, node, node), at_elements(g, node, value)
  local scope =
    build.scope(g, { a = node[1], b = node[2], c = node[3], y = y, g = grad }, true, complain)
  function scope.reduce(op, term)
    return at_elements(g, node, reductions.apply(g, op, term, reductions.domain_of(node)))
  end
  build.run(scope, parsed[rule], "result")
  return g:as(scope.values.result, "number")
end

--- A flow as a plain value, which is 0 where its guard is false.
---@param g Graph
---@param flow Flow
---@return Node
local function apply_guard(g, flow)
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
  return { value = g:apply("add", apply_guard(g, a), apply_guard(g, b)), guard = guard }
end

---@param g Graph
---@param a Node?
---@param b Node?
---@return Node?
local function both(g, a, b)
  return a and b and g:apply("and", a, b) or a or b
end

--- The gradient of a broadcast: sums a flow over the axes that the value lacked and its user had.
---@param sums Sums
---@param flow Flow
---@param lacked integer
---@return Flow
local function sum_over(sums, flow, lacked)
  local g = sums.graph
  local varies = flow.guard and flow.guard.axes & lacked ~= 0
  local term = varies and apply_guard(g, flow) or flow.value
  if lacked == graph.INDEX and sums.rearranges then
    return { value = sums:of(term), guard = varies and g:apply("any", flow.guard) or flow.guard }
  end
  local total = reductions.apply(g, "sum", term, { over = axes.within(g.axes, lacked), spots = {} })
  return { value = total, guard = not varies and flow.guard or nil }
end

-- ---- Subscripts ----

--- Inverts a shift. A position a + u or u - a, for one axis a, reads each element of the source at
--- most once, and this gives the a at which it does. It is nil for any other position.
---@param g Graph
---@param spot Spot
---@param used_axes integer the axes that a may not be, unless it is the spot's own
---@return Spot?
local function invert_shift(g, spot, used_axes)
  local along = axes.within(g.axes, spot.position.axes)
  local axis = #along == 1
    and (along[1] == spot.axis or not axes.has(used_axes, along[1]))
    and along[1]
  local slope = axis and linear.constant_slope(g, spot.position, axis)
  if not axis or slope ~= 1 and slope ~= -1 then
    return nil
  end
  local own, constant = g:position(spot.axis), linear.shift_of(g, spot)
  local start = constant and g:literal(constant)
    or subscripts.substitute(g, spot.position, { axis = axis, position = g:literal(0) })
  return {
    axis = axis,
    position = slope == 1 and g:apply("sub", own, start) or g:apply("sub", start, own),
  }
end

--- What flows to the source of a subscript. A shift is undone by the opposite shift, and at any
--- other position the terms are summed where they were read.
---@param g Graph
---@param node Node
---@param flow Flow
---@return Flow
local function flow_to_source(g, node, flow)
  local shifts, gathers, solved = {}, {}, 0
  for _, spot in ipairs(graph.spots(node)) do
    local opposite = invert_shift(g, spot, node[1].axes | solved)
    table.insert(opposite and shifts or gathers, opposite or spot)
    solved = solved | (opposite and opposite.axis.bit or 0)
  end
  local aligned = node[1].axes & ~axes.set_of(node.along.placed) | solved
  local value, over = apply_guard(g, flow), axes.within(g.axes, node.axes & ~aligned)
  if #over > 0 or #gathers > 0 then
    value = reductions.apply(g, "sum", value, { over = over, spots = gathers })
  end
  return { value = subscripts.apply(g, value, shifts) }
end

-- ---- The way back ----

--- The state of a walk from the results to the inputs.
---@class Walk
---@field graph Graph
---@field sums Sums
---@field will_be_differentiated boolean a second derivative is wanted
---@field inboxes table<Node, table<integer, Flow>> by the axes over which they are to be summed

---@param walk Walk
---@param node Node
---@param index integer
---@return string? rule the derivative by one argument; nil if it is 0
local function rule_for(walk, node, index)
  local operation, others = operations.by_name[node.op], graph.NO_AXES
  for other = 2, #node do
    others = others | node[other].axes
  end
  return others == graph.NO_AXES and operation.beside_constants
    or walk.will_be_differentiated and operation.differentiated_again
    or operation.derivative and operation.derivative[index]
end

--- What flows from a node to one of its arguments.
---@param walk Walk
---@param node Node
---@param flow Flow
---@param index integer
---@return Flow?
local function flow_back(walk, node, flow, index)
  local g = walk.graph
  if node.op == "at" and index == 1 then
    return flow_to_source(g, node, flow)
  elseif node.op == "where" or node.op == "at" then
    local first = node.op == "at" and subscripts.inside(g, graph.spots(node)) or node[1]
    local taken = node.op == "where" and index == 2 and first or g:apply("not", first)
    return { value = flow.value, guard = both(g, flow.guard, taken) }
  end
  local rule, value, guard = rule_for(walk, node, index), flow.value, flow.guard
  if graph.reduces(node) then
    local domain = reductions.domain_of(node)
    if #domain.spots > 0 then
      value, guard = apply_guard(g, flow), subscripts.inside(g, domain.spots)
    end
    guard = both(g, guard, domain.mask)
  end
  return rule and { value = apply_rule(g, rule, node, value), guard = guard } or nil
end

---@param walk Walk
---@param node Node
---@param flow Flow
---@param from integer the axes of the flow, whether or not its value changes along them
local function send(walk, node, flow, from)
  local inbox, lacked = walk.inboxes[node] or {}, axes.without_lane(from & ~node.axes)
  walk.inboxes[node], inbox[lacked] = inbox, add_flows(walk.graph, inbox[lacked], flow)
end

--- The sum of the gradients that a node's users have sent to it.
---@param walk Walk
---@param node Node
---@return Flow?
local function collect(walk, node)
  local inbox, total = walk.inboxes[node] or {}, nil
  for _, lacked in ipairs(tables.sorted_keys(inbox)) do
    local flow = lacked == 0 and inbox[0] or sum_over(walk.sums, inbox[lacked], lacked)
    total = add_flows(walk.graph, total, flow)
  end
  if total and node.name and #total.value > 0 then
    total.value.name = total.value.name or ("grad_" .. node.name)
  end
  return total
end

--- Which of some nodes depend on an input.
---@param nodes Node[]
---@param inputs Node[]
---@return table<Node, boolean>
local function find_active(nodes, inputs)
  local active = {}
  for _, input in ipairs(inputs) do
    active[input] = true
  end
  repeat
    local grew = false
    for _, node in ipairs(nodes) do
      local passes = node.type == "number" and node.op ~= "detach" and not active[node]
      if
        passes
        and (
          active[node.stands_for]
          or tables.any(node, function(argument)
            return active[argument]
          end)
        )
      then
        active[node], grew = true, true
      end
    end
  until not grew
  return active
end

--- The gradient of a recurrence is a recurrence that runs the other way. The walk meets the
--- recurrence's value before the subscripts that read it, so their gradient gets a placeholder leaf
--- here, which gradient.of ties to its value at the end.
---@param walk Walk
---@param nodes Node[]
---@param active table<Node, boolean>
---@return table<Node, Node> leaves for the gradient of each leaf `ahead`
local function open_recurrences(walk, nodes, active)
  local leaves = {}
  for _, node in ipairs(nodes) do
    if node.stands_for and active[node] then
      leaves[node] = walk.graph:leaf("ahead", "number", node.axes, { node })
      leaves[node].stands_for = walk.graph:literal(0, "number")
      send(walk, node.stands_for, { value = leaves[node] }, node.axes)
    end
  end
  return leaves
end

--- Sends a node's gradient on to those of its arguments that depend on an input.
---@param walk Walk
---@param node Node
---@param flow Flow
---@param active table<Node, boolean>
local function send_back(walk, node, flow, active)
  local element, slid = window_gradients.flow(walk.graph, node, apply_guard(walk.graph, flow))
  if element and slid then
    return send(walk, element, slid, element.axes)
  end
  for index, argument in ipairs(node) do
    local back = active[argument] and flow_back(walk, node, flow, index)
    if back then
      local is_source = node.op == "at" and index == 1
      send(walk, argument, back, is_source and argument.axes or graph.element_axes(node))
    end
  end
end

--- Where a gradient starts.
---@class Seed
---@field result Node
---@field grad Node the result's gradient, whose axes are those of the result as it is returned

--- The gradient for each input, before it is summed over the axes along which that was broadcast.
---@param g Graph
---@param seeds Seed[]
---@param inputs Node[]
---@param will_be_differentiated boolean
---@return Node[]
function gradient.of(g, seeds, inputs, will_be_differentiated)
  local results = tables.pluck(seeds, "result")
  results = (will_be_differentiated or g.is_portable) and results
    or window_gradients.prepare(g, results)
  local nodes = graph.needed(results)
  local sums, active = early_sums.new(g, tables.pluck(seeds, "grad")), find_active(nodes, inputs)
  local walk, flows =
    { graph = g, sums = sums, will_be_differentiated = will_be_differentiated, inboxes = {} }, {}
  sums.rearranges = not g.is_portable and not graph.needs_nests(nodes)
  g.weighs = operations.in_derived_gradient
  for index, seed in ipairs(seeds) do
    send(walk, results[index], { value = seed.grad }, seed.grad.axes)
  end
  local leaves = open_recurrences(walk, nodes, active)
  for position = #nodes, 1, -1 do
    local node = nodes[position]
    local flow = active[node] and collect(walk, node)
    flows[node] = flow and apply_guard(g, flow)
    if flow then
      send_back(walk, node, flow, active)
    end
  end
  for node, leaf in pairs(leaves) do
    leaf.stands_for = flows[node] or leaf.stands_for
  end
  return tables.map(inputs, function(input)
    return flows[input] or g:literal(0, "number")
  end)
end

return gradient
