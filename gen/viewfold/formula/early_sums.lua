-- The sums of a gradient, rearranged to need fewer passes. Values per lane are taken out of a sum,
-- so that what stays inside need not wait for them: sum(x * (y / total)) is sum(x * y) / total.
--
-- x * y may leave the range where x * (y / total) does not. That is safe only because a gradient's
-- range is watched, and a lane that leaves it is computed again in a wider type.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local tables = require("viewfold.support.tables")

local early_sums = {}

-- How far a term is taken apart. Each split may double the sums.
local MOST_SPLITS, MOST_FACTORS = 4, 6

---@class Sums
---@field graph Graph
---@field flows table<Node, boolean> whether each node depends on a gradient that comes in
---@field rearranges boolean? the graph is one of passes over a lane
---@field depths table<Node, integer>
local Sums = {}
Sums.__index = Sums

---@param g Graph
---@param grads Node[] the gradients that come in
---@return Sums
function early_sums.new(g, grads)
  local flows = {}
  for _, grad in ipairs(grads) do
    flows[grad] = true
  end
  return setmetatable({ graph = g, flows = flows, depths = {} }, Sums)
end

---@param node Node
---@return boolean
function Sums:depends_on_grad(node)
  if self.flows[node] == nil then
    self.flows[node] = tables.any(node, function(argument)
      return self:depends_on_grad(argument)
    end)
  end
  return self.flows[node]
end

--- How many passes a node must wait for.
---@param node Node
---@return integer
function Sums:depth_of(node)
  if not self.depths[node] then
    local depth = 0
    for _, argument in ipairs(node) do
      depth = math.max(depth, self:depth_of(argument))
    end
    self.depths[node] = depth + (graph.reduces(node) and 1 or 0)
  end
  return self.depths[node]
end

---@param node Node
---@return boolean
local function is_per_lane(node)
  return not graph.per_element(node)
end

--- Whether to multiply out one of `count` factors, which is a sum or a difference. Only a sum of
--- gradients is. Any other, such as x - mean(x), stays whole: its two products could nearly cancel.
---@param factor Node
---@param count integer
---@return boolean
function Sums:multiplies_out(factor, count)
  return self:depends_on_grad(factor) and (count == 1 or self:depth_of(factor) > 0)
end

--- Whether to split a factor that is itself a product into its two factors. `count` is how many the
--- term has so far.
---@param factor Node
---@param count integer
---@return boolean
function Sums:splits_product(factor, count)
  local has_per_lane = is_per_lane(factor[1]) or is_per_lane(factor[2])
  return count < MOST_FACTORS and (has_per_lane or self:depth_of(factor) > 0)
end

--- The sum of a product. The factors go in one order, so that equal sums become one node.
---@param factors Node[]
---@return Node
function Sums:of_plain_product(factors)
  local g = self.graph
  local product = graph.in_order(factors)[1]
  for index = 2, #factors do
    product = g:apply("mul", product, factors[index])
  end
  return product and g:apply("sum", product) or g:length(axes.INDEX, "number")
end

--- The same, with the factors that are constant along the lane taken out of the sum.
---@param factors Node[]
---@param splits integer how many more are allowed
---@return Node
function Sums:of_product(factors, splits)
  local g = self.graph
  for index, factor in ipairs(factors) do
    local op, a, b = factor.op, factor[1], factor[2]
    local may_split = (op == "add" or op == "sub") and splits > 0
    local function with_instead(splits_left, ...)
      local others = tables.join(factors)
      table.remove(others, index)
      return self:of_product(tables.join({ ... }, others), splits_left)
    end
    if is_per_lane(factor) then
      return g:apply("mul", with_instead(splits), factor)
    elseif op == "neg" then
      return g:apply(op, with_instead(splits, a))
    elseif (op == "div" or op == "share") and is_per_lane(b) then
      return g:apply("div", with_instead(splits, a), b)
    elseif (op == "mul" or op == "weigh") and self:splits_product(factor, #factors) then
      -- The factor per lane goes first, so that it is taken out before the other is split.
      return is_per_lane(b) and with_instead(splits, b, a) or with_instead(splits, a, b)
    elseif may_split and self:multiplies_out(factor, #factors) then
      return g:apply(op, with_instead(splits - 1, a), with_instead(splits - 1, b))
    end
  end
  return self:of_plain_product(factors)
end

--- The sum of a term over the lane. It is rearranged only if that makes it known a pass earlier.
---@param term Node
---@return Node
function Sums:of(term)
  local plain, early = self.graph:apply("sum", term), self:of_product({ term }, MOST_SPLITS)
  return self:depth_of(early) < self:depth_of(plain) and early or plain
end

return early_sums
