-- Exact integers as linear functions of the positions on axes.

local axes = require("viewfold.formula.axes")

local linear = {}

---@param node Node?
---@return integer?
local function constant_of(node)
  return node and node.op == "literal" and node.value or nil
end

--- Arithmetic on slopes, which works out constants and leaves out what changes nothing.
---@param g Graph
---@param op "add"|"sub"|"mul"
---@param a Node?
---@param b Node?
---@return Node?
local function combine(g, op, a, b)
  local x, y = constant_of(a), constant_of(b)
  if not a or not b then
    return nil
  elseif x and y then
    return g:literal(op == "add" and x + y or op == "sub" and x - y or x * y)
  elseif op == "mul" and (x == 1 or y == 1) then
    return x == 1 and b or a
  elseif op ~= "mul" and y == 0 or op == "add" and x == 0 then
    return y == 0 and a or b
  end
  return g:node(op, "integer", a, b)
end

---@param g Graph
---@param axis Axis
---@return fun(node: Node): Node?
local function slope_finder(g, axis)
  local slopes = {}
  local function slope_of(node)
    local op, a, b = node.op, node[1], node[2]
    if not axes.has(node.axes, axis) or op == "index" then
      return g:literal(axes.has(node.axes, axis) and 1 or 0)
    elseif slopes[node] ~= nil or node.type ~= "integer" then
      return slopes[node] or nil
    elseif op == "add" or op == "sub" then
      slopes[node] = combine(g, op, slope_of(a), slope_of(b))
    elseif op == "neg" then
      slopes[node] = combine(g, "sub", g:literal(0), slope_of(a))
    elseif op == "mul" and not axes.has(a.axes & b.axes, axis) then
      local varies = axes.has(a.axes, axis)
      slopes[node] = combine(g, "mul", slope_of(varies and a or b), varies and b or a)
    end
    slopes[node] = slopes[node] or false
    return slopes[node] or nil
  end
  return slope_of
end

--- What a step along an axis adds to a node; nil if that is not the same for all steps.
---@param g Graph
---@param node Node
---@param axis Axis
---@return Node?
function linear.slope(g, node, axis)
  return slope_finder(g, axis)(node)
end

--- The same, if it is a constant.
---@param g Graph
---@param node Node
---@param axis Axis
---@return integer?
function linear.constant_slope(g, node, axis)
  return constant_of(linear.slope(g, node, axis))
end

--- The value of a node where every position is 0; nil if it needs more than constants.
---@param node Node
---@param known table<Node, integer>
---@return integer?
local function intercept(node, known)
  local op = node.op
  if op == "literal" or op == "index" or known[node] then
    return known[node] or constant_of(node) or 0
  end
  local is_arithmetic = op == "add" or op == "sub" or op == "mul" or op == "neg"
  local a = is_arithmetic and intercept(node[1], known)
  local b = a and intercept(node[#node], known)
  known[node] = b and ({ add = a + b, sub = a - b, mul = a * b, neg = -a })[op] or nil
  return known[node]
end

--- The constant c, if a position on the axis t is t + c and int64 also holds -c.
---@param g Graph
---@param spot Spot
---@return integer?
function linear.shift_of(g, spot)
  local is_shift = spot.position.axes == spot.axis.bit
    and linear.constant_slope(g, spot.position, spot.axis) == 1
  local shift = is_shift and intercept(spot.position, {})
  return shift ~= math.mininteger and shift or nil
end

--- The least and the largest value of a node, if the lengths that the description fixes bound it.
---@param node Node
---@return number? least
---@return number? largest
function linear.bounds(node)
  local op, value = node.op, node.value
  if op == "literal" or op == "n" and value.length then
    local constant = (op == "n" and value.length or value) + 0.0
    return constant, constant
  elseif op == "index" and value.length then
    return 0, value.length - 1
  elseif op ~= "add" and op ~= "sub" or #node[1] > 0 and #node[2] > 0 then
    return nil, nil
  end
  local a, b = linear.bounds(node[1])
  local c, d = linear.bounds(node[2])
  if not (a and c) then
    return nil, nil
  end
  return op == "add" and a + c or a - d, op == "add" and b + d or b - c
end

return linear
