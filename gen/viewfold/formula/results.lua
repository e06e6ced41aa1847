-- The last step of each result: from the formula's value to what its dtype can hold.

local graph = require("viewfold.formula.graph")
local integers = require("viewfold.formula.integers")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local results = {}

-- ---- Products of exact integers ----

-- The operations that give an integer of integers.
local KEEP_EXACT = tables.set([[
  add sub neg mul square abs sign minimum maximum clamp floor ceil round trunc where
  sum prod amax amin at
]])

--- One operation on numbers again, on the exact integers that they stand for.
---@param g Graph
---@param node Node
---@param exact table<Node, Node> those integers, of its arguments
---@return Node?
local function redo_exactly(g, node, exact)
  local op = node.op
  local arguments = tables.map(node, function(argument)
    return exact[argument]
  end)
  if #node == 0 then
    return integers.is_whole_leaf(node) and g:as(node, "integer") or nil
  elseif op == "convert" then
    return node[1]
  elseif not KEEP_EXACT[op] or #arguments < #node then
    return nil
  elseif op == "mul" or op == "square" then
    return g:node("mul", "integer", arguments[1], arguments[#arguments])
  end
  return node.along and g:make(op, "integer", node.along, arguments)
    or g:apply(op, table.unpack(arguments))
end

--- A number as an exact integer, if it is made of nothing else.
---@param g Graph
---@param root Node
---@param takes_powers boolean? a power of constants counts. In a result it does not, so that one
--- such as 2^8 saturates, and does not wrap
---@return Node?
function results.exact_twin(g, root, takes_powers)
  local exact = {}
  for _, node in ipairs((graph.needed({ root }, integers.is_no_number))) do
    exact[node] = node.type ~= "number" and node
      or takes_powers and node.exact_power and g:literal(node.exact_power)
      or redo_exactly(g, node, exact)
    if exact[node] and #exact[node] > 0 then
      exact[node].name = exact[node].name or node.name
    end
  end
  return exact[root]
end

-- ---- Infinities in a kernel of integers ----

--- Whether a node may be a constant infinity, given which of its arguments may be.
---@param op Description
---@param node Node
---@param infinity number
---@param may table<Node, boolean>
---@return boolean
local function may_equal(op, node, infinity, may)
  local a, b, c = may[node[1]], may[node[2]], may[node[3]]
  local wins = infinity > 0 and "max" or "min"
  if node.op == "literal" or node.op == "operand" then
    return (node.op == "literal" and node.value or op.operands[node.value + 1].absent) == infinity
  elseif node.op == "where" then
    return b or c
  elseif node.op == "at" then
    return a or b
  elseif node.op == "maximum" or node.op == "minimum" then
    return a and b or node.op == wins .. "imum" and (a or b)
  elseif node.op == "clamp" then
    return infinity > 0 and (a or b) and c or infinity < 0 and (a and b or c)
  end
  local is_extreme = node.op == "amax" or node.op == "amin"
  local may_be_empty = is_extreme and (op.given.allow_empty or node.along.may_be_empty)
  return is_extreme and (a or node.op ~= "a" .. wins and may_be_empty)
end

---@param op Description
---@param root Node
---@return boolean
local function may_be_infinite(op, root)
  return tables.any({ math.huge, -math.huge }, function(infinity)
    local may = {}
    local nodes = graph.needed({ root }, integers.is_no_number)
    -- The second round sees what a recurrence brings back.
    for _, node in ipairs(tables.join(nodes, nodes)) do
      may[node] = node.type == "number"
        and (may[node.stands_for] or may_equal(op, node, infinity, may))
    end
    return may[root]
  end)
end

-- The smallest and the largest value of the op's dtype. The plan passes them after the arguments.
local LOWEST = { c_name = "lowest", type = "int", index = "VF_LOWEST", is_fact = true }
local HIGHEST = { c_name = "highest", type = "int", index = "VF_HIGHEST", is_fact = true }

--- In a kernel of integers, inf and -inf are the largest and the smallest value of the kernel's
--- dtype. This maps them to those of the result's dtype, since a cast would wrap them.
---@param g Graph
---@param node Node
---@param dtype string? the result's own
---@return Node
local function move_ends(g, node, dtype)
  local low, high = g:leaf("param", "number", graph.NO_AXES, LOWEST), nil
  if dtype then
    local lowest, highest = types.ends(dtype)
    low, high = g:literal(lowest, "number"), g:literal(highest, "number")
  end
  return g:node("ends", "number", node, low, high or g:leaf("param", "number", low.axes, HIGHEST))
end

-- ---- All of it ----

--- The node that a result stores.
---@param op Description
---@param scope Scope
---@param result Result
---@param node Node
---@return Node
function results.as_stored(op, scope, result, node)
  local g, dtype = scope.graph, result.dtype
  if dtype == "bool" then
    return g:as(node, "mask")
  elseif node.type ~= "number" then
    -- With named axes, a sum of data that goes to floats is a number like any other, and may round.
    local reach = integers.reach(node)
    local is_data = op.named_axes and (not reach or reach.factor == math.huge)
    local stays_exact = types.is_integer(dtype)
      or not is_data and (dtype or reach and not result.gradient_of)
    return g:as(node, stays_exact and "integer" or "number")
  elseif not (g.integers and may_be_infinite(op, node)) then
    return types.is_integer(dtype) and results.exact_twin(g, node) or node
  elseif dtype and not types.is_integer(dtype) then
    local problem = "the %s result %s may be inf, which a kernel of integers cannot give: "
      .. "list only floats in dtypes"
    scope.complain(scope.assigned[result.name], problem, dtype, result.name)
    return node
  end
  return move_ends(g, node, dtype)
end

return results
