-- From a graph to passes over a lane. A reduction goes into the first pass by which its argument is
-- known, so those that do not depend on each other share one. What is per lane is computed once,
-- when the pass that it waits for ends, and kept if anything later needs it.

local graph = require("viewfold.formula.graph")
local rounding = require("viewfold.formula.rounding")
local tables = require("viewfold.support.tables")

local passes = {}

-- The vectors in the state of one pass.
local MAX_FIELDS = 16

--- One vector of a pass's state. In `step` and `merge`, the leaves `own` and `other` stand for it.
---@class Field
---@field reduction Node
---@field own Node
---@field other Node
---@field start Node
---@field step Node
---@field merge Node

---@class Pass
---@field number integer from 1. Pass 0 reads no elements, and only computes values per lane
---@field fields Field[]
---@field kept Node[] the values per lane that it leaves for later

---@class Schedule
---@field passes Pass[]
---@field ready table<Node, integer> the pass after which each node can be computed
---@field placed table<Node, boolean> the reductions that are in a pass
---@field kept_by table<Node, integer> the pass that keeps each value per lane that is needed later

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
  field.own = g:leaf("state", type, graph.PER_ELEMENT, field)
  field.other = g:leaf("other", type, graph.PER_ELEMENT, field)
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
    field.start = g:leaf(fold.leaf, node.type, graph.PER_CALL)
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
  field.merge = combine(field.other)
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
  local index = g:leaf("index", "integer", graph.PER_ELEMENT)
  position.start = index
  value.start = g:leaf(largest and "lowest" or "highest", argument.type, graph.PER_CALL)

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
  local seen, one = g:leaf("seen", "number", graph.PER_ELEMENT), g:literal(1)
  origin.step = g:apply("where", g:apply("eq", seen, g:literal(0)), node[1], origin.own)
  tally.step = g:apply("add", seen, one)
  local shifted = g:apply("sub", node[1], origin.step)
  local deviation = g:apply("sub", shifted, offset.own)
  offset.step = plus_product(offset.own, deviation, g:apply("div", one, tally.step))
  squares.step = plus_product(squares.own, deviation, g:apply("sub", shifted, offset.step))

  origin.merge, tally.merge = origin.own, g:apply("add", tally.own, tally.other)
  local origins = g:apply("sub", origin.other, origin.own)
  local gap = g:apply("add", origins, g:apply("sub", offset.other, offset.own))
  local pull = g:apply("mul", gap, g:apply("div", tally.other, tally.merge))
  offset.merge = g:apply("add", offset.own, pull)
  local between = plus_product(squares.other, g:apply("mul", gap, pull), tally.own)
  squares.merge = g:apply("add", squares.own, between)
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
local function find_fields(g, nodes)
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

--- Puts fields into the first pass after `after` that has room.
---@param schedule Schedule
---@param fields Field[]
---@param after integer
local function place_fields(schedule, fields, after)
  local number = after + 1
  while schedule.passes[number] and #schedule.passes[number].fields + #fields > MAX_FIELDS do
    number = number + 1
  end
  local pass = schedule.passes[number] or { number = number, fields = {}, kept = {} }
  schedule.passes[number] = pass
  for _, field in ipairs(fields) do
    table.insert(pass.fields, field)
    schedule.placed[field.reduction], schedule.ready[field.reduction] = true, number
  end
end

---@param g Graph
---@param roots Node[]
---@return Schedule
local function place_reductions(g, roots)
  local schedule = { passes = {}, ready = {}, placed = {}, kept_by = {} }
  local nodes = graph.needed(roots)
  local fields = find_fields(g, nodes)
  for _, node in ipairs(nodes) do
    local after = 0
    for _, argument in ipairs(node) do
      after = math.max(after, schedule.ready[argument])
    end
    if not graph.reduces(node) then
      schedule.ready[node] = after
    elseif not schedule.placed[node] then
      place_fields(schedule, fields[node], after)
    end
  end
  return schedule
end

--- Whether code for an element gets a node from elsewhere, and does not compute it.
---@param node Node
---@return boolean
function passes.is_hoisted(node)
  return node.level == graph.PER_LANE or node.scalar
end

--- The same for the code that ends a pass.
---@param schedule Schedule
---@param number integer
---@return fun(node: Node): boolean
function passes.is_known_at(schedule, number)
  return function(node)
    local ready = schedule.ready[node]
    return node.scalar or graph.reduces(node) or (ready > 0 and ready < number)
  end
end

--- Keeps the values per lane that some code needs from before pass `number`. One that waits for no
--- reduction is kept by pass 1, or by pass 0 if pass 1 itself needs it.
---@param schedule Schedule
---@param roots Node[]
---@param is_given fun(node: Node): boolean
---@param number integer
local function keep_for(schedule, roots, is_given, number)
  for _, node in ipairs((graph.needed(roots, is_given))) do
    local is_computed_per_lane = node.level == graph.PER_LANE and #node > 0
    if is_computed_per_lane and is_given(node) and schedule.ready[node] < number then
      local pass = math.max(schedule.ready[node], math.min(1, number - 1))
      schedule.kept_by[node] = math.min(pass, schedule.kept_by[node] or pass)
    end
  end
end

---@param schedule Schedule
---@param number integer
---@return Node[]
local function kept_in(schedule, number)
  local kept = {}
  for node, pass in pairs(schedule.kept_by) do
    kept[#kept + 1] = pass == number and node or nil
  end
  table.sort(kept, function(a, b)
    return a.id < b.id
  end)
  return kept
end

--- The results per lane are given by the last pass, and those per element after it.
---@param g Graph
---@param per_lane Node[]
---@param per_element Node[]
---@return Schedule
function passes.schedule(g, per_lane, per_element)
  local schedule = place_reductions(g, tables.join(per_lane, per_element))
  local last = #schedule.passes
  keep_for(schedule, per_element, passes.is_hoisted, last + 1)
  for number, pass in ipairs(schedule.passes) do
    keep_for(schedule, tables.pluck(pass.fields, "step"), passes.is_hoisted, number)
  end
  for number = last, 1, -1 do
    local pass = schedule.passes[number]
    pass.kept = kept_in(schedule, number)
    local roots = tables.join(pass.kept, number == last and per_lane or {})
    keep_for(schedule, roots, passes.is_known_at(schedule, number), number)
  end
  local prelude = { number = 0, fields = {}, kept = kept_in(schedule, 0) }
  if #prelude.kept > 0 or (last == 0 and #per_lane > 0) then
    table.insert(schedule.passes, 1, prelude)
  end
  return schedule
end

return passes
