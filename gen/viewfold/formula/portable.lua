-- A formula's graph for back ends, in the few operations that <viewfold/graph.h> documents. It is
-- read afresh, without the rearrangements that only suit our own loops.

local axes = require("viewfold.formula.axes")
local read = require("viewfold.formula.read")
local reductions = require("viewfold.formula.reductions")
local results = require("viewfold.formula.results")
local rounding = require("viewfold.formula.rounding")
local subscripts = require("viewfold.formula.subscripts")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")
local unsigned = require("viewfold.formula.unsigned")

local portable = {}

---@alias Expansion fun(g: Graph, node: Node): Node

--- Applies expansions, each to a node whose arguments have been expanded already.
---@param g Graph
---@param roots Node[]
---@param expansions table<string, Expansion>
---@return Node[]
local function expand(g, roots, expansions)
  return g:rewrite(roots, function(node, made)
    local arguments = tables.map(node, function(argument)
      return made[argument]
    end)
    local expansion = expansions[node.op]
    return expansion and expansion(g, g:make(node.op, node.type, node.along, arguments))
  end)
end

-- ---- Reductions with a compound state ----

--- A reduction over the same elements as `node`, as each of those elements sees it.
---@param g Graph
---@param op string
---@param value Node
---@param node Node
---@return Node
local function beside_elements(g, op, value, node)
  local domain = reductions.domain_of(node)
  return subscripts.apply(g, reductions.apply(g, op, value, domain), domain.spots)
end

---@param g Graph
---@param value Node
---@param node Node
---@return Node
local function centre(g, value, node)
  return g:apply("sub", value, beside_elements(g, "mean", value, node))
end

--- The position of an element among those that a reduction takes, in row-major order.
---@param g Graph
---@param over Axis[]
---@return Node
local function row_major_position(g, over)
  local position = g:position(over[1])
  for index = 2, #over do
    local before = g:node("mul", "integer", position, g:length(over[index]))
    position = g:apply("add", before, g:position(over[index]))
  end
  return position
end

---@type Expansion
local function first_extreme(g, node)
  local value, domain = node[1], reductions.domain_of(node)
  local hits = g:apply("eq", value, beside_elements(g, "a" .. node.op:sub(4), value, node))
  hits = value.type == "number" and g:apply("or", hits, g:apply("isnan", value)) or hits
  domain.mask = domain.mask and g:apply("and", domain.mask, hits) or hits
  local first = reductions.apply(g, "amin", row_major_position(g, domain.over), domain)
  local is_empty = g:apply("eq", first, g:literal(math.maxinteger))
  return node.along.may_be_empty and g:apply("where", is_empty, g:literal(-1), first) or first
end

-- The variance is the corrected two-pass one: the second mean takes out the rounding of the first.
---@type table<string, Expansion>
local REDUCTIONS = {
  argmax = first_extreme,
  argmin = first_extreme,
  origin = function(g, node)
    return reductions.apply(g, "mean", node[1], reductions.domain_of(node))
  end,
  offset = function(g, node)
    return reductions.apply(g, "mean", centre(g, node[1], node), reductions.domain_of(node))
  end,
  squares = function(g, node)
    local deviation = centre(g, centre(g, node[1], node), node)
    return reductions.apply(g, "sum", g:apply("square", deviation), reductions.domain_of(node))
  end,
}

-- ---- Functions that are made of a few others ----

---@type table<string, Expansion>
local FUNCTIONS = {
  square = function(g, node)
    return g:node("mul", node.type, node[1], node[1])
  end,
  gt = function(g, node)
    return g:node("lt", "mask", node[2], node[1])
  end,
  ge = function(g, node)
    return g:node("le", "mask", node[2], node[1])
  end,
  ne = function(g, node)
    return g:apply("not", g:node("eq", "mask", node[1], node[2]))
  end,
  isfinite = function(g, node)
    return g:apply("not", g:apply("or", g:apply("isnan", node[1]), g:apply("isinf", node[1])))
  end,
  sign = function(g, node)
    local zero = g:literal(0, "number")
    local at_most_zero = g:apply("where", g:apply("lt", node[1], zero), g:literal(-1), zero)
    return g:apply("where", g:apply("lt", zero, node[1]), g:literal(1), at_most_zero)
  end,
  clamp = function(g, node)
    return g:apply("minimum", g:apply("maximum", node[1], node[2]), node[3])
  end,
  -- An unsigned kernel cannot tell its low end from a true 0.
  ends = function(g, node)
    local a, lowest = node[1], g:literal(-math.huge)
    local is_low = g:apply("and", g:apply("eq", a, lowest), g:apply("lt", lowest, g:literal(0)))
    local raised = g:apply("where", is_low, node[2], a)
    return g:apply("where", g:apply("eq", a, g:literal(math.huge)), node[3], raised)
  end,
}

-- ---- All of it ----

--- A mask of whether every position without an `else` lies within its axis; nil if there is none.
---@param scope Scope
---@return Node?
local function positions_are_inside(scope)
  local g, all = scope.graph, nil
  for _, promise in ipairs(scope.promises) do
    local inside = subscripts.inside(g, { promise }) --[[@as Node]]
    local over = axes.within(g.axes, inside.axes)
    inside = over[1] and reductions.apply(g, "all", inside, { over = over, spots = {} }) or inside
    all = all and all ~= inside and g:apply("and", all, inside) or inside
  end
  return all
end

---@class Portable
---@field graph Graph
---@field results Node[]
---@field inside Node? see positions_are_inside

--- The op has been compiled, so its formula has no mistakes.
---@param op Description
---@return Portable
function portable.of(op)
  local scope, _, nodes = read.op(op, error, true)
  local g = scope.graph
  local roots = tables.map(op.results, function(result, index)
    return results.as_stored(op, scope, result, nodes[index])
  end)
  roots[#roots + 1] = positions_are_inside(scope)
  roots = rounding.share_work(g, roots)
  if tables.any(op.dtypes, types.is_unsigned) then
    roots = unsigned.keep_order(g, roots)
  end
  g.weighs = nil
  roots = expand(g, expand(g, roots, REDUCTIONS), FUNCTIONS)
  local inside = #roots > #op.results and table.remove(roots) or nil
  return { graph = g, results = roots, inside = inside }
end

return portable
