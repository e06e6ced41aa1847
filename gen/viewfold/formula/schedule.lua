-- From a graph to passes over a lane: which pass takes each reduction, and what is computed when.
--
--   - A reduction goes into the first pass by which its argument is known, so those that do not
--     depend on each other share one.
--   - A value per lane is computed once, when the pass that it waits for ends. It is carried to the
--     loops that need it.
--   - A costly value per element is kept by the first loop that computes it, for the later ones.
--     Any other is computed again.

local folds = require("viewfold.formula.folds")
local graph = require("viewfold.formula.graph")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")

local schedule = {}

-- The vectors in the state of one pass.
local MAX_FIELDS = 16

-- An operation that costs this much takes longer than a store and a load.
local WORTH_KEEPING = 10

-- VF_MAX_KEPT.
local MAX_KEPT = 4

--- A loop over the elements: that of a pass, or the last one, which gives the results per element.
---@class Sweep
---@field roots Node[]
---@field saves Kept[]
---@field recalls Kept[]

---@class Pass: Sweep
---@field number integer from 1. Pass 0 reads no elements, and only computes values per lane
---@field fields Field[]
---@field carried Node[] the values per lane that it leaves for later

---@class Kept
---@field node Node
---@field first integer the sweep that saves it, counted from 1
---@field last integer the last that recalls it
---@field home integer the buffer that holds it, from 0. Values with disjoint lives share one

---@class Schedule
---@field passes Pass[]
---@field last Sweep
---@field ready table<Node, integer> the pass after which each node can be computed
---@field carried Node[] those of all passes
---@field kept Kept[]

--- Whether a loop over the elements gets a node from outside, and does not compute it.
---@param node Node
---@return boolean
function schedule.is_hoisted(node)
  return node.axes == graph.LANE or node.scalar
end

--- The same for the code that ends a pass.
---@param made Schedule
---@param number integer
---@return fun(node: Node): boolean
function schedule.is_known_at(made, number)
  return function(node)
    local ready = made.ready[node]
    return node.scalar or graph.reduces(node) or (ready > 0 and ready < number)
  end
end

--- Whether a node is a choice that holds for the whole call, which spares the other side's work.
---@param node Node
---@return boolean
function schedule.branches(node)
  return node.op == "where" and node[1].scalar
end

-- ---- Passes ----

---@param number integer
---@return Pass
local function new_pass(number)
  return { number = number, fields = {}, roots = {}, carried = {}, saves = {}, recalls = {} }
end

--- Puts fields into the first pass after `after` that has room.
---@param made Schedule
---@param fields Field[]
---@param after integer
local function place_fields(made, fields, after)
  local number = after + 1
  while made.passes[number] and #made.passes[number].fields + #fields > MAX_FIELDS do
    number = number + 1
  end
  local pass = made.passes[number] or new_pass(number)
  made.passes[number] = pass
  for _, field in ipairs(fields) do
    table.insert(pass.fields, field)
    table.insert(pass.roots, field.step)
    made.ready[field.reduction] = number
  end
end

---@param made Schedule
---@param g Graph
---@param nodes Node[]
local function place_reductions(made, g, nodes)
  local fields = folds.fields_of(g, nodes)
  for _, node in ipairs(nodes) do
    local after = 0
    for _, argument in ipairs(node) do
      after = math.max(after, made.ready[argument])
    end
    if not graph.reduces(node) then
      made.ready[node] = after
    elseif not made.ready[node] then
      place_fields(made, fields[node], after)
    end
  end
end

-- ---- Values per lane ----

--- Decides which pass carries each value per lane. One that waits for no reduction is carried by
--- pass 1, or by pass 0 if pass 1 itself needs it.
---@param made Schedule
---@param per_lane Node[] the results that the last pass gives
---@return Node[] carried those of pass 0
local function carry_lane_values(made, per_lane)
  local carriers, last = {}, #made.passes
  local function carry_for(roots, is_given, number)
    for _, node in ipairs((graph.needed(roots, is_given))) do
      if node.axes == graph.LANE and #node > 0 and is_given(node) and made.ready[node] < number then
        local carrier = math.max(made.ready[node], math.min(1, number - 1))
        carriers[node] = math.min(carrier, carriers[node] or carrier)
      end
    end
  end
  local function carried_by(number)
    local nodes = {}
    for node, carrier in pairs(carriers) do
      nodes[#nodes + 1] = carrier == number and node or nil
    end
    return graph.in_order(nodes)
  end
  carry_for(made.last.roots, schedule.is_hoisted, last + 1)
  for number, pass in ipairs(made.passes) do
    carry_for(pass.roots, schedule.is_hoisted, number)
  end
  for number = last, 1, -1 do
    local pass = made.passes[number]
    pass.carried = carried_by(number)
    local roots = tables.join(pass.carried, number == last and per_lane or {})
    carry_for(roots, schedule.is_known_at(made, number), number)
  end
  return carried_by(0)
end

-- ---- Values per element ----

---@param node Node
---@return boolean
local function is_costly(node)
  return graph.per_element(node) and #node > 0 and operations.by_name[node.op].cost >= WORTH_KEEPING
end

--- Linear-scan allocation: each kept value gets the first buffer that is free when it is saved.
---@param kept Kept[]
local function assign_buffers(kept)
  table.sort(kept, function(a, b)
    return a.first < b.first or a.first == b.first and a.node.id < b.node.id
  end)
  local busy_until = {}
  for _, value in ipairs(kept) do
    local home = 1
    while (busy_until[home] or 0) > value.first do
      home = home + 1
    end
    value.home, busy_until[home] = home - 1, value.last
  end
end

--- Chooses up to `room` costly values that one loop saves for later ones. A value within a branch
--- is never chosen, since it may not be computed at all.
---@param sweeps Sweep[]
---@param room integer
---@return Kept[]
local function keep_costly_values(sweeps, room)
  local kept, known = {}, {}
  local function is_outside(node)
    return known[node] or schedule.is_hoisted(node) or schedule.branches(node)
  end
  for number, sweep in ipairs(sweeps) do
    for _, node in ipairs(tables.filter(graph.needed(sweep.roots, is_outside), is_costly)) do
      local value = known[node]
      if not value then
        known[node] = { node = node, first = number }
      elseif value.last or #kept < room then
        if not value.last then
          kept[#kept + 1] = value
          table.insert(sweeps[value.first].saves, value)
        end
        value.last = number
        table.insert(sweep.recalls, value)
      end
    end
  end
  assign_buffers(kept)
  return kept
end

--- The results per lane are given by the last pass, and those per element after it.
---@param g Graph
---@param per_lane Node[]
---@param per_element Node[]
---@param spare_streams integer
---@return Schedule
function schedule.make(g, per_lane, per_element, spare_streams)
  local made = { passes = {}, ready = {}, last = { roots = per_element, saves = {}, recalls = {} } }
  place_reductions(made, g, (graph.needed(tables.join(per_lane, per_element))))
  local sweeps = tables.join(made.passes, { made.last })
  made.kept = keep_costly_values(sweeps, math.min(spare_streams, MAX_KEPT))
  local prelude = new_pass(0)
  prelude.carried = carry_lane_values(made, per_lane)
  if #prelude.carried > 0 or (#made.passes == 0 and #per_lane > 0) then
    table.insert(made.passes, 1, prelude)
  end
  made.carried = tables.join(table.unpack(tables.pluck(made.passes, "carried")))
  return made
end

return schedule
