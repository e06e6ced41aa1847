-- Each reduction over a lane as a fold: the fields of a state, with how each starts, absorbs an
-- element, and merges with another state's.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local rounding = require("viewfold.formula.rounding")
local tables = require("viewfold.support.tables")

local folds = {}

--- One vector of a state. In `step` and `merge`, the leaves `own` and `other` stand for it. `start`
--- may look at the first element, which `step` then gets too.
---@class Field
---@field reduction Node
---@field own Node
---@field other Node
---@field start Node
---@field step Node
---@field merge Node
---@field is_plain boolean? it merges by the one operation that its step has

-- How each plain reduction starts, and how it takes in one more value.
local FOLDS = {
  sum = { "add", literal = 0 },
  prod = { "mul", literal = 1 },
  any = { "or", literal = 0 },
  all = { "and", literal = -1 },
  amax = { "maximum", leaf = "lowest" },
  amin = { "minimum", leaf = "highest" },
}

---@param g Graph
---@param reduction Node
---@param type Type
---@return Field
local function new_field(g, reduction, type)
  local field = { reduction = reduction }
  field.own = g:leaf("state", type, graph.BOTH_AXES, field)
  field.other = g:leaf("other", type, graph.BOTH_AXES, field)
  return field
end

---@param g Graph
---@param node Node
---@return Field[]
local function fold_fields(g, node)
  local fold, field = FOLDS[node.op], new_field(g, node, node.type)
  local combine
  if fold.leaf then
    -- A maximum is quickest with the state second.
    field.start = g:leaf(fold.leaf, node.type, graph.NO_AXES)
    function combine(value)
      return g:apply(fold[1], value, field.own)
    end
  else
    field.start = g:literal(fold.literal, node.type)
    function combine(value)
      return g:node(fold[1], node.type, field.own, value)
    end
  end
  field.step = node.fuses and rounding.fused(g, node[1], field.own) or combine(node[1])
  field.merge, field.is_plain = combine(field.other), true
  return { field }
end

--- The first position of the extreme, and the extreme itself. NaN is the most extreme.
---@param g Graph
---@param node Node
---@return Field[]
local function extreme_fields(g, node)
  local largest, argument = node.op == "argmax", node[1]
  local position = new_field(g, node, "integer")
  local value = new_field(g, g:apply(largest and "amax" or "amin", argument), argument.type)
  local function is_as_extreme(a, b)
    local holds = g:apply(largest and "ge" or "le", a, b)
    return a.type == "number" and g:apply("or", holds, g:apply("isnan", a)) or holds
  end
  local index = g:position(axes.INDEX)
  position.start = index
  value.start = g:leaf(largest and "lowest" or "highest", argument.type, graph.NO_AXES)

  local stays = is_as_extreme(value.own, argument)
  position.step = g:apply("where", stays, position.own, index)
  value.step = g:apply("where", stays, value.own, argument)

  local is_ahead = g:apply("not", is_as_extreme(value.other, value.own))
  local is_level = is_as_extreme(value.own, value.other)
  local is_earlier = g:apply("lt", position.own, position.other)
  local wins = g:apply("or", is_ahead, g:apply("and", is_level, is_earlier))
  position.merge = g:apply("where", wins, position.own, position.other)
  value.merge = g:apply("where", wins, value.own, value.other)
  return { position, value }
end

local MOMENTS = { "origin", "offset", "squares", "tally" }

--- Welford's update and Chan's merge. The mean is held relative to the first element, so data far
--- from 0 loses no digits.
---@param g Graph
---@param node Node
---@return Field[]
local function moment_fields(g, node)
  local fields = tables.map(MOMENTS, function(op)
    local field = new_field(g, g:apply(op, node[1]), "number")
    field.start = g:literal(0, "number")
    return field
  end)
  local origin, offset, squares, tally = table.unpack(fields)
  local function plus_product(addend, a, b)
    return g:node("fma", "number", a, b, addend)
  end
  local seen, one = g:leaf("seen", "number", graph.BOTH_AXES), g:literal(1)
  origin.start, origin.step = node[1], origin.own
  tally.step = g:apply("add", seen, one)
  local shifted = g:apply("sub", node[1], origin.step)
  local deviation = g:apply("sub", shifted, offset.own)
  local share = g:apply("div", one, tally.step)
  offset.step = plus_product(offset.own, deviation, share)
  -- This spares the registers that `shifted` would hold, and is still NaN for an infinity.
  local from_new_mean = plus_product(deviation, deviation, g:apply("neg", share))
  squares.step = plus_product(squares.own, deviation, from_new_mean)

  origin.merge, tally.merge = origin.own, g:apply("add", tally.own, tally.other)
  local origins = g:apply("sub", origin.other, origin.own)
  local gap = g:apply("add", origins, g:apply("sub", offset.other, offset.own))
  local pull = g:apply("mul", gap, g:apply("div", tally.other, tally.merge))
  offset.merge = g:apply("add", offset.own, pull)
  local between = plus_product(squares.other, g:apply("mul", gap, pull), tally.own)
  squares.merge = g:apply("add", squares.own, between)
  shifted.name, deviation.name, gap.name, pull.name = "shifted", "deviation", "gap", "pull"
  return fields
end

-- The reductions that take several fields. Each field serves a reduction of its own too, as that of
-- an argmax serves the amax of the same argument.
local COMPOUND = { argmax = extreme_fields, argmin = extreme_fields }
for _, op in ipairs(MOMENTS) do
  COMPOUND[op] = moment_fields
end

--- The fields of every reduction.
---@param g Graph
---@param nodes Node[]
---@return table<Node, Field[]>
function folds.fields_of(g, nodes)
  local fields = {}
  for _, node in ipairs(nodes) do
    local shared = COMPOUND[node.op] and not fields[node] and COMPOUND[node.op](g, node)
    for _, field in ipairs(shared or {}) do
      fields[field.reduction] = shared
    end
  end
  for _, node in ipairs(nodes) do
    if graph.reduces(node) and not fields[node] then
      fields[node] = fold_fields(g, node)
    end
  end
  return fields
end

return folds
