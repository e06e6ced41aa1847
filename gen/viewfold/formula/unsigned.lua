-- A negative exact integer that meets an element of an unsigned kernel would wrap to a huge one,
-- and `self > k` would be false for k = -1. These rewrites put it below every element instead.

local graph = require("viewfold.formula.graph")
local results = require("viewfold.formula.results")

local unsigned = {}

-- What each comparison gives if its left side is the lower.
local IF_LEFT_IS_LOWER = { lt = true, le = true, ne = true, gt = false, ge = false, eq = false }

--- A mask of where a number stands for a negative integer that has wrapped; nil if it cannot.
--- constants.lua refuses a constant that would.
---@param g Graph
---@param node Node
---@return Node?
local function has_wrapped(g, node)
  local exact = node.type == "number" and node.op ~= "literal" and results.exact_twin(g, node)
  if not exact then
    return nil
  end
  local zero = g:literal(0)
  local is_unsigned = g:apply("eq", g:leaf("lowest", "number", graph.NO_AXES), zero)
  return g:apply("and", is_unsigned, g:apply("lt", exact, zero))
end

---@param g Graph
---@param op string
---@param a Node
---@param b Node
---@return Node?
local function order_rightly(g, op, a, b)
  local left, right = has_wrapped(g, a), has_wrapped(g, b)
  local wrapped = left or right
  if left and right then
    local exactly = g:apply(op, results.exact_twin(g, a), results.exact_twin(g, b))
    return g:as(exactly, IF_LEFT_IS_LOWER[op] == nil and "number" or "mask")
  elseif not wrapped then
    return nil
  elseif IF_LEFT_IS_LOWER[op] == nil then
    local takes_left = (op == "minimum") == (left ~= nil)
    return g:apply("where", wrapped, takes_left and a or b, g:apply(op, a, b))
  elseif op == "ne" or op ~= "eq" and IF_LEFT_IS_LOWER[op] == (left ~= nil) then
    return g:apply("or", wrapped, g:apply(op, a, b))
  end
  return g:apply("and", g:apply("not", wrapped), g:apply(op, a, b))
end

---@param g Graph
---@param roots Node[]
---@return Node[]
function unsigned.keep_order(g, roots)
  return g:rewrite(roots, function(node, made)
    local op, a, b, c = node.op, made[node[1]], made[node[2]], made[node[3]]
    if op == "clamp" and (has_wrapped(g, a) or has_wrapped(g, b) or has_wrapped(g, c)) then
      local raised = order_rightly(g, "maximum", a, b) or g:apply("maximum", a, b)
      return order_rightly(g, "minimum", raised, c) or g:apply("minimum", raised, c)
    elseif IF_LEFT_IS_LOWER[op] ~= nil or op == "maximum" or op == "minimum" then
      return order_rightly(g, op, a, b)
    end
  end)
end

return unsigned
