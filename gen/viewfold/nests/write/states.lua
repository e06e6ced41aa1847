-- The state of each reduction but a plain sum of numbers, in the formula language. A state is some
-- fields. `one` is the state of one element x, and `merge` joins a state with another, whose fields
-- begin with "other_". To take an element is to merge with its state, unless `step` has a shorter
-- way. `batch` is the state of several elements x1, x2 and so on.

local build = require("viewfold.formula.build")
local parse = require("viewfold.formula.parse")
local tables = require("viewfold.support.tables")

local states = {}

-- Knuth's two-sum: `lost` is exactly what the rounding of %s + %s has dropped.
local TWO_SUM = [[
  rounded = %s + %s
  taken = rounded - %s
  lost = (%s - (rounded - taken)) + (%s - taken)
]]

---@param a string
---@param b string
---@return string
local function two_sum(a, b)
  return TWO_SUM:format(a, b, a, a, b)
end

---@param start string
---@param merged string
---@return table
local function plain(start, merged)
  local merge = "new_total = " .. merged
  return { fields = { "total" }, start = { start }, one = { "x" }, merge = merge }
end

--- The same for a maximum or a minimum, which is the same in any order.
---@param start string
---@param name string
---@return table
local function bound(start, name)
  local form = plain(start, name .. "(other_total, total)")
  form.batch = { size = 4, text = ("total = F(F(x1, x2), F(x3, x4))"):gsub("F", name) }
  return form
end

-- The moments of eight elements, in two passes.
local EIGHT_MOMENTS = [[
  d2 = x2 - x1  d3 = x3 - x1  d4 = x4 - x1  d5 = x5 - x1  d6 = x6 - x1  d7 = x7 - x1  d8 = x8 - x1
  c = 0.125
  m = (d2 * c + (d3 * c + d4 * c)) + ((d5 * c + d6 * c) + (d7 * c + d8 * c))
  low = (m^2 + (d2 - m)^2) + ((d3 - m)^2 + (d4 - m)^2)
  high = ((d5 - m)^2 + (d6 - m)^2) + ((d7 - m)^2 + (d8 - m)^2)
  origin = x1  offset = m  drift = 0  squares = low + high  carry = 0  tally = 8
]]

-- Adds `pull` to the offset and `gained` to the squares. Both are Kahan's sums, with `drift` and
-- `carry` for what they have rounded away.
local MOVE_MOMENTS = [[
  new_offset = offset + (pull + drift)
  new_drift = (pull + drift) - (new_offset - offset)
  new_squares = squares + gained
  new_carry = where(isfinite(new_squares), gained - (new_squares - squares), 0)
]]

-- A mean and the sum of squared deviations from it, by Welford's step and Chan's merge. The mean is
-- held relative to the first element, so data far from 0 loses no digits, and equal elements give
-- exactly 0. An infinite element makes `gap - pull` NaN, even if it is the last.
local MOMENTS = {
  fields = { "origin", "offset", "drift", "squares", "carry", "tally" },
  types = { tally = "integer" },
  start = { "0", "0", "0", "0", "0", "0" },
  step = [[
    new_tally = tally + 1
    new_origin = where(tally == 0, x, origin)
    gap = (x - new_origin) - offset
    pull = gap * (1 / new_tally)
    gained = gap * (gap - pull) + carry
  ]] .. MOVE_MOMENTS,
  merge = [[
    new_tally = tally + other_tally
    new_origin = where(tally == 0, other_origin, origin)
    gap = where(other_tally == 0, 0, (other_origin - new_origin) + (other_offset - offset))
    pull = gap * (other_tally / where(new_tally == 0, 1, new_tally))
    gained = other_squares + gap * (pull * tally) + (carry + other_carry)
  ]] .. MOVE_MOMENTS,
  batch = { size = 8, text = EIGHT_MOMENTS },
  finish = { origin = "origin", offset = "offset", squares = "squares" },
}

--- The first position of the extreme, and -1 until there is an element. NaN is the most extreme.
---@param beyond string a comparison
---@return table
local function extreme(beyond)
  local merge = [[
    is_ahead = other_best %s best or (other_best ~= other_best and best == best)
    is_level = other_best == best or (other_best ~= other_best and best ~= best)
    wins = other_place >= 0 and (place < 0 or is_ahead or (is_level and other_place < place))
    new_best = where(wins, other_best, best)
    new_place = where(wins, other_place, place)
  ]]
  local state =
    { fields = { "best", "place" }, types = { place = "integer" }, start = { "0", "-1" } }
  state.one, state.merge, state.value = { "x", "position" }, merge:format(beyond), "place"
  return state
end

-- The sum of the weights of the largest elements.
local TIED = {
  fields = { "peak", "total" },
  start = { "lowest", "0" },
  one = { "x", "weight" },
  merge = [[
    new_peak = maximum(other_peak, peak)
    new_total = where(peak == new_peak, total, 0) + where(other_peak == new_peak, other_total, 0)
  ]],
}

-- The weighted sum of the elements' distances from the heaviest of them.
local LEVER = {
  fields = { "heaviest", "pivot", "total", "moment" },
  start = { "0", "0", "0", "0" },
  one = { "abs(weight)", "x", "weight", "0" },
  merge = [[
    new_heaviest = maximum(other_heaviest, heaviest)
    new_pivot = where(other_heaviest > heaviest, other_pivot, pivot)
    new_total = total + other_total
    moved = where(heaviest == 0, 0, total * (pivot - new_pivot))
    other_moved = where(other_heaviest == 0, 0, other_total * (other_pivot - new_pivot))
    new_moment = (moment + moved) + (other_moment + other_moved)
  ]],
  finish = { pivot = "pivot", moment = "moment" },
}

local BY_OP = {
  tied = TIED,
  pivot = LEVER,
  moment = LEVER,
  sum = plain("0", "total + other_total"),
  prod = plain("1", "total * other_total"),
  any = plain("0", "total or other_total"),
  all = plain("1", "total and other_total"),
  amax = bound("lowest", "maximum"),
  amin = bound("highest", "minimum"),
  argmax = extreme(">"),
  argmin = extreme("<"),
  origin = MOMENTS,
  offset = MOMENTS,
  squares = MOMENTS,
}

-- That of a window of numbers.
local COMPENSATED_SUM = {
  fields = { "total", "carry" },
  start = { "0", "0" },
  one = { "x", "0" },
  merge = two_sum("total", "other_total")
    .. "new_total = rounded  new_carry = carry + (other_carry + lost)",
  value = "total + where(isfinite(total), carry, 0)",
}

---@class Batch
---@field elements Node[] leaves
---@field step Node[] the state after them

--- The nodes of a state. Each list has one for each field.
---@class State
---@field names string[]
---@field own Node[] leaves
---@field other Node[] leaves
---@field start Node[]
---@field step Node[] after the task's element, if its mask lets that in
---@field batch Batch?
---@field merged Node[] with `other`
---@field finished Node[] one for each value that the task stores

---@param g Graph
---@param text string
---@param given table<string, Node>
---@return table<string, Node>
local function run(g, text, given)
  local function complain(_, format, ...)
    error("the state of a reduction: " .. format:format(...))
  end
  local scope = build.scope(g, given, false, complain)
  build.run(scope, parse.statements(text, complain), "result")
  return scope.values --[[@as table<string, Node>]]
end

--- The position of an element among those of a reduction, in the order in which it lists its axes.
---@param g Graph
---@param over Axis[]
---@return Node
local function position_among(g, over)
  local position = g:position(over[1])
  for index = 2, #over do
    local before = g:node("mul", "integer", position, g:length(over[index]))
    position = g:node("add", "integer", before, g:position(over[index]))
  end
  return position
end

--- The next state, as some statements make it.
---@param g Graph
---@param state State
---@param text string
---@param given table<string, Node>
---@return Node[]
local function advance(g, state, text, given)
  local made = run(g, text, given)
  return tables.map(state.names, function(name, index)
    return g:as(made["new_" .. name], state.own[index].type)
  end)
end

---@param g Graph
---@param form table
---@param state State
---@param others Node[]
---@return Node[]
local function merge(g, form, state, others)
  local given = {}
  for index, name in ipairs(form.fields) do
    given[name], given["other_" .. name] = state.own[index], others[index]
  end
  if form == BY_OP.prod and others[1].type == "integer" then
    return { g:node("mul", "integer", state.own[1], others[1]) }
  end
  return advance(g, state, form.merge, given)
end

---@param g Graph
---@param form table
---@param state State
---@return Batch
local function batch_of(g, form, state)
  local elements, given = {}, {}
  for index = 1, form.batch.size do
    elements[index] = g:leaf("other", "number", -1, {})
    given["x" .. index] = elements[index]
  end
  local made = run(g, form.batch.text, given)
  local others = tables.map(form.fields, function(name, index)
    return g:as(made[name], state.own[index].type)
  end)
  return { elements = elements, step = merge(g, form, state, others) }
end

---@param g Graph
---@param task NestTask
---@param is_short boolean? it may count its elements in numbers, which spares the conversions
---@return State
function states.of(g, task, is_short)
  local node, x = task.node, task.node[1]
  local form = node.op == "sum" and x.type == "number" and COMPENSATED_SUM or BY_OP[node.op]
  local given = {
    x = x,
    weight = node[2],
    position = node.along.over[1] and position_among(g, node.along.over),
  }
  given.lowest, given.highest = g:leaf("lowest", x.type, 0), g:leaf("highest", x.type, 0)
  local state = { names = form.fields, own = {}, other = {}, start = {} }
  local one = tables.map(form.fields, function(name, index)
    local type = not is_short and (form.types or {})[name] or x.type
    state.own[index], state.other[index] =
      g:leaf("state", type, -1, {}), g:leaf("other", type, -1, {})
    state.start[index], given[name] =
      g:as(run(g, form.start[index], given).result, type), state.own[index]
    return form.one and g:as(run(g, form.one[index], given).result, type)
  end)
  state.merged = merge(g, form, state, state.other)
  local step = form.step and advance(g, state, form.step, given) or merge(g, form, state, one)
  state.step = tables.map(step, function(stepped, index)
    return node.along.masked and g:apply("where", node[2], stepped, state.own[index]) or stepped
  end)
  if form.batch and x.type == "number" and not node.along.masked then
    state.batch = batch_of(g, form, state)
  end
  state.finished = tables.map(task.stores[1] and task.stores or { node }, function(stored)
    return run(g, form.finish and form.finish[stored.op] or form.value or "total", given).result
  end)
  return state
end

return states
