-- How many bits a formula's integers need. A kernel's exact integers are as wide as its numbers, so
-- `limit` finds how large those that go into a 32-bit kernel may be before one inside it wraps. The
-- engine gives larger ones to a wider kernel. `narrows` finds whether 8 or 16 bits will do.

local graph = require("viewfold.formula.graph")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")

local integers = {}

local INT32_MAX, FLOAT32_EXACT = 2 ^ 31 - 1, 2 ^ 24

---@param node Node
---@return boolean
function integers.is_no_number(node)
  return node.type ~= "number"
end

--- Whether a leaf is an integer, even if it is read as a number.
---@param node Node
---@return boolean
function integers.is_whole_leaf(node)
  local op, value = node.op, node.value
  return node.type == "integer"
    or op == "n"
    or op == "literal" and math.type(value) == "integer"
    or op == "param" and value.type == "int" and not value.is_fact
end

-- The operations whose magnitude is at most that of an argument.
local NO_LARGER =
  tables.set("convert neg abs amax amin minimum maximum clamp floor ceil round trunc")

-- More than any integer holds.
local UNBOUNDED = 2 ^ 64

--- How many elements lie along some axes, at most.
---@param list Axis[]
---@param limit number
---@return number
local function most_elements(list, limit)
  local count = 1.0
  for _, axis in ipairs(list) do
    count = count * (axis.length or limit)
  end
  return count
end

---@param node Node
---@param limit number
---@return number
local function bound_of_leaf(node, limit)
  if node.op == "literal" then
    return math.abs(node.value + 0.0)
  elseif node.op == "n" or node.op == "index" then
    return most_elements({ node.value }, limit)
  end
  return math.min(limit, node.magnitude or limit)
end

---@param node Node
---@param a number
---@param b number
---@return number?
local function bound_of_binary(node, a, b)
  local op, mask = node.op, node[2].op == "literal" and node[2].value >= 0 and b
  if op == "band" or op == "bor" or op == "bxor" then
    return op == "band" and mask or 2 * math.max(a, b)
  end
  local bounds = { add = a + b, sub = a + b, mul = a * b, pow = a ^ b, at = math.max(a, b) }
  bounds.floordiv, bounds.mod, bounds.shr, bounds.shl = a, b, a, a * 2 ^ math.min(b, 64)
  return bounds[op]
end

--- The largest magnitude of a node that is an integer, or a number made only of integers.
---@param node Node
---@param bounds table<Node, number> those of its arguments
---@param limit number that of n, the int parameters and the integer operands
---@return number?
local function bound_of(node, bounds, limit)
  local op, a, b, c = node.op, bounds[node[1]], bounds[node[2]], bounds[node[3]]
  if node.type == "mask" or op == "count" then
    return 1
  elseif op == "argmax" or op == "argmin" then
    return most_elements(node.along.over, limit)
  elseif op == "ahead" then
    return node.type == "integer" and (bounds[node.stands_for] or 0) or nil
  elseif op == "int" then
    return a or UNBOUNDED
  elseif #node == 0 then
    return integers.is_whole_leaf(node) and bound_of_leaf(node, limit) or nil
  elseif not a or #node > 1 and not b or #node > 2 and not c then
    return nil
  elseif op == "sum" or op == "prod" then
    local count = most_elements(node.along.over, limit)
    return op == "sum" and a * count or a ^ count
  elseif graph.reduces(node) then
    return NO_LARGER[op] and (node.along.may_be_empty and UNBOUNDED or a) or nil
  elseif NO_LARGER[op] or op == "where" then
    return math.max(a, b or 0, c or 0)
  elseif b then
    return bound_of_binary(node, a, b)
  end
  return ({ square = a * a, bnot = a + 1 })[op]
end

--- The nodes that must stay exact if they hold an integer: the arguments of comparisons and, in a
--- kernel of integers, those of any operation that a wrapped argument would make wrong.
---@param g Graph
---@param nodes Node[]
---@return Node[]
local function find_sensitive(g, nodes)
  local sensitive = {}
  for _, node in ipairs(nodes) do
    local asks = operations.comparisons[node.op] or g.integers and not operations.wrapping[node.op]
    for _, argument in ipairs(asks and not node.scalar and node or {}) do
      sensitive[#sensitive + 1] = argument.type == "number" and argument or nil
    end
  end
  return sensitive
end

--- The largest magnitude of each node, if `limit` bounds the leaves. Recurrences are iterated to a
--- fixed point, and one that keeps growing is unbounded.
---@param nodes Node[]
---@param limit number
---@return table<Node, number>
local function find_bounds(nodes, limit)
  local bounds, leaves =
    {}, tables.filter(nodes, function(node)
      return node.stands_for and node.type == "integer"
    end)
  for round = 1, math.maxinteger do
    for _, node in ipairs(nodes) do
      local bound = bound_of(node, bounds, limit)
      bounds[node] = bound and math.max(bounds[node] or 0, math.min(bound, UNBOUNDED))
    end
    local growing = tables.filter(leaves, function(leaf)
      return bounds[leaf.stands_for] > bounds[leaf]
    end)
    if #growing == 0 then
      break
    end
    for _, leaf in ipairs(round > #leaves and growing or {}) do
      bounds[leaf] = UNBOUNDED
    end
  end
  return bounds
end

--- Makes a test of whether 32 bits hold an exact integer, if `limit` bounds what goes into it.
---@param roots Node[] all that it will be asked about are among those that these need
---@param limit number
---@return fun(node: Node): boolean
function integers.fit_test(roots, limit)
  local bounds = find_bounds(graph.needed(roots), limit)
  return function(node)
    return bounds[node] <= INT32_MAX
  end
end

--- The largest magnitude that an exact integer has in any call.
---@param node Node
---@return number
function integers.largest(node)
  local nodes = graph.needed({ node }, integers.has_no_bound)
  local is_open = tables.any(nodes, function(inner)
    return inner.op == "ahead"
  end)
  return is_open and UNBOUNDED or find_bounds(nodes, UNBOUNDED)[node]
end

--- Whether 32 bits hold the product of some exact integers in every call.
---@param a Node
---@param b Node?
---@return boolean
function integers.always_fit(a, b)
  return integers.largest(a) * (b and integers.largest(b) or 1) <= INT32_MAX
end

--- For each node that must stay exact, the largest magnitude that a 32-bit kernel holds exactly.
--- Numbers that do not grow with the inputs are left to constants.lua.
---@param g Graph
---@param nodes Node[]
---@param counted Node[] the roots that go to integer results
---@param narrow table<Node, boolean>?
---@return table<Node, number>
local function find_capacities(g, nodes, counted, narrow)
  local capacities, at_two, at_three = {}, find_bounds(nodes, 2.0), find_bounds(nodes, 3.0)
  for _, node in ipairs(nodes) do
    capacities[node] = node.type == "integer" and (not narrow or narrow[node]) and INT32_MAX or nil
  end
  for _, node in ipairs(tables.join(find_sensitive(g, nodes), counted)) do
    local grows = at_two[node] ~= at_three[node] or at_two[node] == UNBOUNDED
    capacities[node] = capacities[node] or grows and FLOAT32_EXACT or nil
  end
  return capacities
end

--- The largest magnitude that n, the int parameters and the integer operands may have in a 32-bit
--- kernel, found by bisection. It is nil without exact integers, and -1 if not even 0 will do.
---@param g Graph
---@param roots Node[]
---@param counted Node[] those of them that go to integer results
---@param narrow table<Node, boolean>? the integers that lie in vectors, if others have 64 bits
---@return integer? limit
---@return Node[] sources the nodes that go into those which it keeps exact
function integers.limit(g, roots, counted, narrow)
  local nodes = graph.needed(roots)
  local capacities = find_capacities(g, nodes, counted, narrow)
  local exact = tables.filter(nodes, function(node)
    return capacities[node]
  end)
  local fits, too_large = -1, 1 << 31
  while #exact > 0 and too_large - fits > 1 do
    local middle = (fits + too_large) // 2
    local bounds = find_bounds(nodes, middle + 0.0)
    local overflows = tables.any(exact, function(node)
      return bounds[node] > capacities[node]
    end)
    fits, too_large = overflows and fits or middle, overflows and middle or too_large
  end
  return #exact > 0 and fits or nil, (graph.needed(exact, integers.has_no_bound))
end

--- The int parameters among some nodes.
---@param nodes Node[]
---@return Param[]
function integers.params_among(nodes)
  local params, listed = {}, {}
  for _, node in ipairs(nodes) do
    if node.op == "param" and integers.is_whole_leaf(node) and not listed[node.value] then
      params[#params + 1], listed[node.value] = node.value, true
    end
  end
  return params
end

--- Whether the size of a node does not follow from that of its arguments.
---@param node Node
---@return boolean
function integers.has_no_bound(node)
  return node.type == "mask" or node.op == "argmax" or node.op == "argmin"
end

--- How large a position or a count can be: factor * m ^ degree, where m is the largest of 1, n and
--- the magnitudes of the int parameters.
---@class Reach
---@field factor number
---@field degree integer
---@field signed boolean it may be negative

local POSITIONS = tables.set("n index argmax argmin sum")
local SIGNED = tables.set("sub neg param operand int bnot ahead")

-- What is made of these has no bound that the lengths and the parameters give.
local OF_DATA = tables.set("operand prod int shl ahead")

--- The reach of an exact integer; nil if it is made from no position or count.
---@param root Node
---@return Reach?
function integers.reach(root)
  local nodes = graph.needed({ root }, integers.has_no_bound)
  local degrees, reach, is_position = {}, { signed = false }, false
  for _, node in ipairs(nodes) do
    local op, a, b = node.op, degrees[node[1]] or 0, degrees[node[2]] or 0
    local grows = op ~= "literal" and node.type == "integer" and (#node == 0 or POSITIONS[op])
    degrees[node] = node.type == "mask" and 0
      or op == "mul" and a + b
      or math.max(a, b, degrees[node[3]] or 0)
        + (grows and (node.along and #node.along.over or 1) or 0)
    is_position = is_position or POSITIONS[op]
    if node.type == "integer" then
      reach.signed = reach.signed or SIGNED[op] or op == "literal" and node.value < 0
      reach.signed = reach.signed or node.along and node.along.may_be_empty or false
      reach.factor = reach.factor or OF_DATA[op] and math.huge or nil
    end
  end
  reach.factor, reach.degree = reach.factor or find_bounds(nodes, 1.0)[root], degrees[root]
  return is_position and reach or nil
end

-- The operations that give one of their arguments.
local CHOOSING = tables.set("maximum minimum clamp amax amin where floor ceil round")

--- Whether a formula's results are the same in an 8- or 16-bit kernel as in int32, if its operands
--- and results have that small dtype. Only a wrapping operation may then use a value that might not
--- fit in it.
---@param roots Node[]
---@return boolean
function integers.narrows(roots)
  local fits = {}
  for _, node in ipairs((graph.needed(roots))) do
    local arguments_fit = not tables.any(node, function(argument)
      return not fits[argument]
    end)
    local is_right = arguments_fit or operations.wrapping[node.op]
    if node.type == "integer" or node.op == "pow" or not is_right then
      return false
    elseif node.op == "literal" and not (node.value >= 0 and node.value <= 127) then
      return false
    end
    local is_input = node.op == "operand" or node.op == "literal"
    fits[node] = is_input or node.type == "mask" or (CHOOSING[node.op] and arguments_fit)
  end
  return true
end

--- Whether a formula asks of its operands only if they are 0. It can then read bools as they lie,
--- although any byte but 0 is a true one.
---@param roots Node[]
---@return boolean
function integers.only_tests(roots)
  local function is_no_mask(node)
    return node.type ~= "mask"
  end
  return not tables.any(roots, is_no_mask)
    and not tables.any(graph.needed(roots), function(node)
      local is_test = node.op == "ne" and node[1].op == "operand" and node[2].value == 0
      return tables.any(node, is_no_mask) and not (is_test and node[2].op == "literal")
    end)
end

--- Whether a formula does nothing with its numbers but compare one operand with another.
---@param roots Node[]
---@return boolean
function integers.only_compares(roots)
  local function is_number(node)
    return node.type == "number"
  end
  return not tables.any(roots, is_number)
    and not tables.any(graph.needed(roots), function(node)
      local compares = operations.comparisons[node.op] and node[1].op == "operand"
      return tables.any(node, is_number) and not (compares and node[2].op == "operand")
    end)
end

return integers
