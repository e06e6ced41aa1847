-- The records of the graphs that back ends get. They mirror the structs of <viewfold/graph.h>.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local linear = require("viewfold.formula.linear")
local portable = require("viewfold.formula.portable")
local strong_components = require("viewfold.support.components")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local graphs = {}

-- A vf_node refers to another by 16 bits.
local MOST_NODES = 0xffff

-- ---- The order of the nodes ----

--- A recurrence reads a later node through a leaf, which the records leave out.
---@param node Node
---@return Node
local function resolve(node)
  return node.stands_for and resolve(node.stands_for) or node
end

---@param node Node
---@return Node[]
local function arguments_of(node)
  return tables.map(node, resolve)
end

--- How far along an axis a node reads its first argument; nil if that is no constant.
---@param g Graph
---@param node Node
---@param axis Axis
---@return integer?
local function shift_along(g, node, axis)
  for _, spot in ipairs(node.along and graph.spots(node) or {}) do
    if spot.axis == axis then
      return node.op == "at" and linear.shift_of(g, spot) or nil
    end
  end
  return axes.has(node.axes, axis) and 0 or nil
end

--- The nodes of a cycle in the order of one step along an axis; nil if it cannot go along that.
---@param g Graph
---@param members Node[]
---@param axis Axis
---@return Node[]? nodes
---@return boolean? descends
local function order_step(g, members, axis)
  local is_member, present, back, forth = {}, {}, false, false
  for _, node in ipairs(members) do
    is_member[node] = true
  end
  for _, node in ipairs(members) do
    local shift = shift_along(g, node, axis)
    if is_member[resolve(node[1])] and not shift then
      return nil
    end
    shift = is_member[resolve(node[1])] and shift or 0
    back, forth = back or shift < 0, forth or shift > 0
    present[node] = tables.map(arguments_of(node), function(argument, index)
      return is_member[argument] and (index > 1 or shift == 0) and argument
    end)
  end
  local steps = strong_components(members, function(node)
    return present[node]
  end)
  local order = tables.map(steps, function(step)
    return step[1]
  end)
  return back ~= forth and #order == #members and order or nil, forth
end

--- Lists the nodes so that each recurrence is one run of them. It gives nil if one has no axis.
---@param g Graph
---@param roots Node[]
---@return Node[]? nodes
---@return table[] recurrences
local function put_in_order(g, roots)
  local nodes, recurrences = {}, {}
  for _, members in ipairs(strong_components(tables.map(roots, resolve), arguments_of)) do
    local is_cycle = #members > 1
      or tables.any(arguments_of(members[1]), function(argument)
        return argument == members[1]
      end)
    local run = not is_cycle and members or nil
    for index = 1, is_cycle and #g.axes or 0 do
      local step, descends = order_step(g, members, g.axes[index])
      if step and not run then
        run = step
        table.insert(
          recurrences,
          { first = #nodes, length = #run, axis = index, descends = descends }
        )
      end
    end
    if not run then
      return nil, recurrences
    end
    table.move(run, 1, #run, #nodes + 1, nodes)
  end
  return nodes, recurrences
end

-- ---- The records ----

local LEAVES = {
  operand = "input",
  param = "param",
  literal = "constant",
  lowest = "constant",
  n = "length",
  index = "position",
}

-- The functions whose public names are not the compiler's. That of a reduction joins two values.
local FUNCTIONS = {
  count = "cast",
  convert = "cast",
  int = "cast",
  decay = "exp",
  quickerf = "erf",
  band = "and",
  bor = "or",
  bxor = "xor",
  bnot = "not",
  sum = "add",
  prod = "mul",
  amax = "maximum",
  amin = "minimum",
  any = "or",
  all = "and",
}

-- The values that follow the op's own parameters.
local FACTS = { VF_EPSILON = 0, VF_LOWEST = 1, VF_HIGHEST = 2 }

--- The record of a graph, while it is being filled in.
---@class Listing
---@field op Description
---@field axes Axis[] by their public numbers, from 1; 0 is the leading axes
---@field numbers table<Node, integer>
---@field constants table[]
---@field places table[]
local Listing = {}
Listing.__index = Listing

---@param set integer
---@return integer bits by the axes' public numbers
function Listing:bits(set)
  local bits = set & graph.LANE
  for number, axis in ipairs(self.axes) do
    bits = bits | (axes.has(set, axis) and 1 << number or 0)
  end
  return bits
end

---@param node Node?
---@return integer|false
function Listing:number(node)
  return node ~= nil and self.numbers[resolve(node)]
end

---@param node Node a leaf
---@return integer
function Listing:index_of(node)
  local kind, value = LEAVES[node.op], node.value
  if kind == "constant" then
    value = value or -math.huge
    table.insert(self.constants, { kind = math.type(value), literal = types.literal(value) })
    return #self.constants - 1
  elseif kind == "param" then
    return value.is_fact and #self.op.params + FACTS[value.index] or value.index
  end
  return kind == "input" and value or value.number + 1
end

---@param node Node
---@return table
function Listing:record(node)
  local along, spots = node.along, node.along and graph.spots(node) or {}
  local kind = LEAVES[node.op] or node.op == "at" and "at" or along and "reduce" or "map"
  local has_function = kind == "map" or kind == "reduce"
  local arguments = table.move(node, 1, #node - #spots, 1, {})
  local record = {
    kind = kind,
    ["function"] = has_function and (FUNCTIONS[node.op] or node.op),
    type = node.type,
    axes = self:bits(node.axes),
    over = kind == "reduce" and self:bits(axes.set_of(node.along.over)),
    a = self:number(arguments[1]),
    b = self:number(arguments[2]),
    c = self:number(arguments[3]),
    index = LEAVES[node.op] and self:index_of(node) or #spots > 0 and #self.places,
    place_count = #spots > 0 and #spots,
  }
  record.enumerators = {
    kind = "VF_NODE_" .. kind:upper(),
    type = "VF_VALUE_" .. node.type:upper(),
    ["function"] = has_function and "VF_FN_" .. record["function"]:upper(),
  }
  for _, spot in ipairs(spots) do
    table.insert(self.places, { axis = spot.axis.number + 1, node = self:number(spot.position) })
  end
  return record
end

---@param op Description
---@return table|false
local function graph_of(op)
  local formula = portable.of(op)
  local nodes, recurrences =
    put_in_order(formula.graph, tables.join(formula.results, { formula.inside }))
  if not nodes or #nodes > MOST_NODES then
    return false
  end
  local own_axes = tables.filter(formula.graph.axes, function(axis)
    return op.word == "op" and not axis.window
  end)
  local list =
    setmetatable({ op = op, axes = own_axes, numbers = {}, constants = {}, places = {} }, Listing)
  for index, node in ipairs(nodes) do
    list.numbers[node] = index - 1
  end
  return {
    axes = tables.map(tables.join({ { name = "..." } }, own_axes), function(axis)
      return { name = axis.name }
    end),
    nodes = tables.map(nodes, function(node)
      return list:record(node)
    end),
    constants = list.constants,
    places = list.places,
    recurrences = recurrences,
    results = tables.map(formula.results, function(node, index)
      return { node = list:number(node), axes = list:bits(op.compiled.outputs[index].axes) }
    end),
    inside = list:number(formula.inside),
    needs_range = op.extended_range or op.compiled.weighs,
  }
end

--- Sets `graph` in the record of each op that is a formula.
---@param module table the model
---@param descriptions Description[]
function graphs.add(module, descriptions)
  for index, op in ipairs(module.ops) do
    op.graph = descriptions[index].compiled ~= nil and graph_of(descriptions[index])
  end
end

return graphs
