-- The state of each reduction but a plain sum of numbers, in the formula language. A state is some
-- fields. `one` is the state of one element x, and `merge` joins a state with another, whose fields
-- begin with "other_". To take an element is to merge with its state.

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

-- Chan's merge of two means and sums of squared deviations. The mean is held relative to the first
-- element, so data far from 0 loses no digits, and equal elements give exactly 0. The offset and
-- the squares are Kahan's sums, with `drift` and `carry` for what they have rounded away.
local MOMENTS = {
  fields = { "origin", "offset", "drift", "squares", "carry", "tally" },
  types = { tally = "integer" },
  start = { "0", "0", "0", "0", "0", "0" },
  one = { "x", "0", "0", "x - x", "0", "1" }, -- NaN if x is infinite, even as the last element
  merge = [[
    new_tally = tally + other_tally
    new_origin = where(tally == 0, other_origin, origin)
    gap = where(other_tally == 0, 0, (other_origin - new_origin) + (other_offset - offset))
    pull = gap * (other_tally / maximum(new_tally, 1))
    new_offset = offset + (pull + drift)
    new_drift = (pull + drift) - (new_offset - offset)
    gained = other_squares + gap * (pull * tally) + (carry + other_carry)
    new_squares = squares + gained
    new_carry = where(isfinite(new_squares), gained - (new_squares - squares), 0)
  ]],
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
  amax = plain("lowest", "maximum(other_total, total)"),
  amin = plain("highest", "minimum(other_total, total)"),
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

--- The nodes of a state. Each list has one for each field.
---@class State
---@field names string[]
---@field own Node[] leaves
---@field other Node[] leaves
---@field start Node[]
---@field step Node[] after the task's element, if its mask lets that in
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
  local made = run(g, form.merge, given)
  return tables.map(form.fields, function(name, index)
    return g:as(made["new_" .. name], state.own[index].type)
  end)
end

---@param g Graph
---@param task NestTask
---@return State
function states.of(g, task)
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
    local type = (form.types or {})[name] or x.type
    state.own[index], state.other[index] =
      g:leaf("state", type, -1, {}), g:leaf("other", type, -1, {})
    state.start[index], given[name] =
      g:as(run(g, form.start[index], given).result, type), state.own[index]
    return g:as(run(g, form.one[index], given).result, type)
  end)
  state.merged = merge(g, form, state, state.other)
  state.step = tables.map(merge(g, form, state, one), function(stepped, index)
    return node.along.masked and g:apply("where", node[2], stepped, state.own[index]) or stepped
  end)
  state.finished = tables.map(task.stores[1] and task.stores or { node }, function(stored)
    return run(g, form.finish and form.finish[stored.op] or form.value or "total", given).result
  end)
  return state
end

return states
