-- Which values are computed once and stored, although each loop that needs them could compute them:
--
--   - one that lacks an axis of a loop, and would be computed for each position on that axis;
--   - a costly one that several loops need, unless it has more axes than any tensor.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local operations = require("viewfold.formula.operations")

local keep = {}

-- The costs, in vector instructions, from which each is worth a store and a load.
local WORTH_HOISTING, WORTH_SHARING = 4, 12

--- The loops that need a value.
---@class Demand
---@field owner any one of them
---@field is_shared boolean there are others
---@field axes integer all of theirs

--- Whether a node is linear arithmetic on integers, which an address is made of. It is never read
--- from memory, so that the slope of a position can always be computed beside it.
---@param node Node
---@return boolean
function keep.is_address(node)
  local op = node.op
  return node.type == "integer" and (op == "add" or op == "sub" or op == "mul" or op == "neg")
end

--- What each node costs, with those of its arguments that have all of its axes.
---@param nodes Node[]
---@return table<Node, number>
function keep.costs(nodes)
  local costs = {}
  for _, node in ipairs(nodes) do
    local is_computed = #node > 0 and not node.along
    costs[node] = is_computed and operations.by_name[node.op].cost or 0
    for _, argument in ipairs(is_computed and node or {}) do
      local counts = argument.axes == node.axes and not argument.scalar
      costs[node] = math.min(costs[node] + (counts and costs[argument] or 0), WORTH_SHARING)
    end
  end
  return costs
end

---@param demands table<Node, Demand>
---@param node Node
---@param demand Demand
local function add_demand(demands, node, demand)
  local old = demands[node] or demand
  local is_shared = old.is_shared or demand.is_shared or old.owner ~= demand.owner
  demands[node] = { owner = old.owner, is_shared = is_shared, axes = old.axes | demand.axes }
end

---@param node Node
---@param demand Demand
---@param cost number
---@param rank integer the most axes that a shared value may have
---@param spared integer the axes along which nothing is to be computed again
---@return boolean
local function is_worth_keeping(node, demand, cost, rank, spared)
  if node.scalar or keep.is_address(node) then
    return false
  elseif demand.axes & spared & ~node.axes ~= 0 and cost >= WORTH_HOISTING then
    return true
  end
  return demand.is_shared and cost >= WORTH_SHARING and axes.count(node.axes) <= rank
end

--- A window computes its elements itself, so it asks only for the values that lack its offset.
---@param roots {node: Node, axes: integer}[]
---@param window_of fun(node: Node): Window?
---@param rank integer
---@param spared integer
---@return table<Node, boolean>
function keep.choose(roots, window_of, rank, spared)
  local demands, kept, tops = {}, {}, {}
  for index, root in ipairs(roots) do
    add_demand(demands, root.node, { owner = root, is_shared = false, axes = root.axes })
    tops[index] = root.node
  end
  local nodes = graph.needed(tops)
  local costs = keep.costs(nodes)
  for position = #nodes, 1, -1 do
    local node = nodes[position]
    local demand = demands[node]
    kept[node] = demand and is_worth_keeping(node, demand, costs[node], rank, spared)
    if kept[node] or graph.reduces(node) then
      demand = { owner = node, is_shared = false, axes = graph.element_axes(node) }
    end
    for index, argument in ipairs(not (graph.reduces(node) and window_of(node)) and node or {}) do
      if node.op == "at" and index == 1 then
        add_demand(demands, argument, { owner = argument, is_shared = false, axes = argument.axes })
      elseif demand then
        add_demand(demands, argument, demand)
      end
    end
  end
  return kept
end

return keep
