-- Rewrites of the finished graph that decide how its floats are rounded. They are made on the graph
-- and not left to the C compiler, so that a node has one value in every pass that computes it.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local reductions = require("viewfold.formula.reductions")
local tables = require("viewfold.support.tables")

local rounding = {}

--- Computes x - mean(x) from the pass of var(x), which holds the mean as origin + offset.
--- Subtracting the two in turn loses no digits, and gives exactly 0 if all elements are equal.
---@param g Graph
---@param node Node
---@param made table<Node, Node>
---@return Node?
local function deviation_beside_var(g, node, made)
  local x, mean = node[1], node[2]
  local total = node.op == "sub" and mean.op == "div" and mean[1]
  local along = total and total.op == "sum" and #total == 1 and total[1] == x and total.along
  if along and mean[2] == reductions.size(g, along.over) and g:find("squares", x, along) then
    local shifted = g:apply("sub", made[x], g:make("origin", "number", along, { made[x] }))
    return g:apply("sub", shifted, g:make("offset", "number", along, { made[x] }))
  end
end

--- The slope of sigmoid(x) is made from sigmoid(-|x|), which then gives the value too.
---@param g Graph
---@param node Node
---@param made table<Node, Node>
---@return Node?
local function sigmoid_beside_slope(g, node, made)
  if node.op == "sigmoid" and g:find("sigmoid", g:find("neg", g:find("abs", node[1]))) then
    local x, one = made[node[1]], g:literal(1)
    local low = g:apply("sigmoid", g:apply("neg", g:apply("abs", x)))
    return g:apply("where", g:apply("lt", x, g:literal(0)), low, g:apply("sub", one, low))
  end
end

--- Rewrites nodes to reuse values that the graph computes anyway. It also removes each `detach`,
--- which only differentiation needed.
---@param g Graph
---@param roots Node[]
---@return Node[]
function rounding.share_work(g, roots)
  return g:rewrite(roots, function(node, made)
    return node.op == "detach" and made[node[1]]
      or deviation_beside_var(g, node, made)
      or g.weighs and sigmoid_beside_slope(g, node, made)
      or nil
  end)
end

--- The fused multiply-add that takes the place of each product.
rounding.FUSED = { mul = "fma", square = "fma", weigh = "weighadd" }

local PLAIN_PRODUCTS = tables.set("mul square")

--- product + addend, in one step.
---@param g Graph
---@param product Node
---@param addend Node
---@param negated boolean? it is addend - product
---@return Node
function rounding.fused(g, product, addend, negated)
  local a, b = product[1], product[2] or product[1]
  return g:node(rounding.FUSED[product.op], "number", negated and g:apply("neg", a) or a, b, addend)
end

--- Fuses each product into the one addition that uses it. A product that has a second use is
--- rounded, so x - amax(x) is exactly 0 at the largest x. So are both of a * b - c * d, which is
--- then 0 if the two are equal.
---@param g Graph
---@param roots Node[]
---@return Node[]
function rounding.fuse(g, roots)
  local _, uses = graph.needed(roots)
  local function can_fuse(product, user)
    local is_product = rounding.FUSED[product.op] and product.type == "number"
    local is_hoisted = axes.without_lane(graph.element_axes(user) & ~product.axes) ~= 0
    return is_product and uses[product] == 1 and not product.scalar and not is_hoisted
  end
  return g:rewrite(roots, function(node, made)
    local a, b, subtracts = node[1], node[2], node.op == "sub"
    if node.op == "sum" and #node == 1 then
      local sum = g:make("sum", node.type, node.along, { made[a] })
      sum.fuses = can_fuse(a, node)
      return sum
    elseif node.op ~= "add" and not subtracts or PLAIN_PRODUCTS[a.op] and PLAIN_PRODUCTS[b.op] then
      return nil
    elseif can_fuse(b, node) then
      return rounding.fused(g, made[b], made[a], subtracts)
    elseif can_fuse(a, node) then
      return rounding.fused(g, made[a], subtracts and g:apply("neg", made[b]) or made[b])
    end
  end)
end

return rounding
