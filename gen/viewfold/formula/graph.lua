-- The typed graph of a formula. Equal subexpressions are one node, so a value that is used many
-- times is computed once. A node is made after its arguments, so ids are in topological order. A
-- recurrence closes its cycle through a leaf `ahead`, which stands for a node that is made later.

local axes = require("viewfold.formula.axes")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")

local graph = {}

--- The sets of axes that a formula without named ones can have.
graph.NO_AXES, graph.LANE, graph.INDEX = 0, axes.LANE.bit, axes.INDEX.bit
graph.BOTH_AXES = graph.LANE | graph.INDEX

--- A number is of the kernel's dtype, an integer is exact, and a mask is true or false.
---@alias Type "number"|"integer"|"mask"

---@class Node
---@field id integer
---@field op string an operation, or a leaf: literal, lowest, highest, operand, param, ahead,
--- n (the length of an axis) or index (a position on one). Folds add state, other and seen
---@field type Type
---@field axes integer the set of those along which it changes
---@field value any of a leaf: the number, the operand's index, the Param, the Axis or the Field
---@field along Along? of a reduction or a subscript
---@field stands_for Node? of the leaf ahead
---@field magnitude number? the largest that an operand's dtype holds
---@field name string? what the formula calls it
---@field line integer where the formula first computes it
---@field exact_power integer? of a power of whole constants
---@field scalar boolean it is made of parameters and constants alone, and is computed in 64 bits
---@field fuses boolean? of a sum: its argument is a product that is added without rounding
---@field [integer] Node its arguments

--- What a reduction or a subscript does to axes. The last arguments of its node are the positions
--- on the placed axes. A subscript, whose op is "at", reads there: its first two arguments are the
--- source and the value outside it. A reduction sends each element there, as a group-by does.
---@class Along
---@field over Axis[] those that a reduction removes
---@field placed Axis[]
---@field masked boolean? the second argument says which elements a reduction takes
---@field may_be_empty boolean? it has a value even if it takes none

---@type Along
local WHOLE_LANE = { over = { axes.INDEX }, placed = {} }

---@class Graph
---@field nodes Node[]
---@field axes Axis[] the op's, without the leading ones
---@field fits (fun(a: Node, b: Node): boolean)? whether a product of integers cannot wrap
---@field known table<string, Node>
---@field integers boolean some of its kernels are of integers
---@field weighs table<string, string>? what some operations become in a gradient
---@field is_portable boolean? it is for back ends, so a gradient is not rearranged for our loops
---@field line integer that of the formula which is being read, for the nodes that are made
local Graph = {}
Graph.__index = Graph

---@param integers boolean
---@param named Axis[]?
---@return Graph
function graph.new(integers, named)
  local g =
    { nodes = {}, known = {}, integers = integers, axes = named or { axes.INDEX }, line = 1 }
  return setmetatable(g, Graph)
end

--- The node with this key. `node` becomes it, if there is none yet.
---@param key string
---@param node table
---@return Node
function Graph:intern(key, node)
  if not self.known[key] then
    node.id, node.line = #self.nodes + 1, self.line
    self.nodes[node.id], self.known[key] = node, node
  end
  return self.known[key]
end

--- Whether values of a type can be computed apart from the kernel. A number of a kernel of integers
--- cannot, since it wraps as that kernel's dtype does.
---@param type Type
---@return boolean
function Graph:has_scalars(type)
  return type ~= "number" or not self.integers
end

---@param op string
---@param type Type
---@param set integer its axes
---@param value any
---@return Node
function Graph:leaf(op, type, set, value)
  local spelling = math.type(value) and ("%q"):format(value) or tostring(value)
  local key = ("%s %s %s"):format(op, type, spelling)
  local scalar = set == graph.NO_AXES and op ~= "ahead" and self:has_scalars(type)
  return self:intern(key, { op = op, type = type, axes = set, value = value, scalar = scalar })
end

---@param axis Axis
---@return Node
function Graph:position(axis)
  return self:leaf("index", "integer", axis.bit, axis)
end

---@param axis Axis
---@param type Type?
---@return Node
function Graph:length(axis, type)
  return self:leaf("n", type or "integer", graph.NO_AXES, axis)
end

---@param value number
---@param type Type? by default an integer stays one
---@return Node
function Graph:literal(value, type)
  type = type or math.type(value) == "integer" and "integer" or "number"
  return self:leaf("literal", type, graph.NO_AXES, value)
end

--- The key by which equal subexpressions are found (hash-consing). a * b and b * a have one key.
---@param op string
---@param arguments Node[]
---@param along Along?
---@return string
function graph.key_of(op, arguments, along)
  local ids = tables.pluck(arguments, "id")
  if operations.commutative[op] then
    table.sort(ids)
  end
  local key = op .. " " .. table.concat(ids, " ")
  if not along then
    return key
  end
  local over, placed = axes.spell(along.over), axes.spell(along.placed)
  return ("%s over %s at %s %s"):format(key, over, placed, along.may_be_empty or false)
end

--- The node of an operation, if the graph has it already.
---@param op string
---@param argument Node?
---@param along Along?
---@return Node?
function Graph:find(op, argument, along)
  return argument and self.known[graph.key_of(op, { argument }, along)]
end

---@param op string
---@param along Along?
---@param arguments Node[]
---@return integer
local function axes_of(op, along, arguments)
  local set = graph.NO_AXES
  for index, argument in ipairs(arguments) do
    local lost = along and op == "at" and index == 1 and axes.set_of(along.placed) or 0
    set = set | argument.axes & ~lost
  end
  if not along or op == "at" then
    return set
  end
  local over = axes.set_of(along.over)
  return set & ~over | axes.set_of(along.placed) | (over == graph.INDEX and graph.LANE or 0)
end

--- A node whose arguments have the right types already.
---@param op string
---@param type Type
---@param along Along?
---@param arguments Node[]
---@return Node
function Graph:make(op, type, along, arguments)
  local node = table.move(arguments, 1, #arguments, 1, { op = op, type = type, along = along })
  node.axes, node.scalar = axes_of(op, along, arguments), not along and self:has_scalars(type)
  for _, argument in ipairs(arguments) do
    node.scalar = node.scalar and argument.scalar
  end
  return self:intern(graph.key_of(op, node, along), node)
end

--- The same, where a reduction is over a lane.
---@param op string
---@param type Type
---@param ... Node
---@return Node
function Graph:node(op, type, ...)
  return self:make(op, type, operations.by_name[op].reduces and WHOLE_LANE or nil, { ... })
end

--- Converts a node to a type. A constant, n or a parameter is read again as that type, so it never
--- passes through an exact integer that may be too narrow for it.
---@param node Node
---@param type Type
---@return Node
function Graph:as(node, type)
  if node.type == type then
    return node
  elseif type == "mask" then
    return self:apply("ne", node, self:literal(0))
  elseif node.op == "literal" or node.op == "n" or (node.op == "param" and node.type ~= "mask") then
    return self:leaf(node.op, type, node.axes, node.value)
  elseif node.type == "mask" and type == "integer" then
    return self:node("count", type, node)
  elseif node.type == "mask" then
    return self:node("where", type, node, self:literal(1, type), self:literal(0, type))
  elseif node.op == "where" and node[2].op == "literal" and node[3].op == "literal" then
    return self:node("where", type, node[1], self:as(node[2], type), self:as(node[3], type))
  end
  return self:node("convert", type, node)
end

---@param node Node
---@param value number?
---@return boolean
local function is_literal(node, value)
  return node.op == "literal" and (value == nil or node.value == value)
end

--- Whether a product of integers stays exact. It could wrap where one of numbers would not, so one
--- factor must be a constant, or both small. In a kernel of integers a number would wrap sooner.
---@param g Graph
---@param a Node
---@param b Node
---@return boolean
local function multiplies_exactly(g, a, b)
  return is_literal(a)
    or is_literal(b)
    or (g.integers and a.scalar and b.scalar)
    or (g.fits ~= nil and g.fits(a, b))
end

--- The type that an operation's arguments are converted to.
---@param g Graph
---@param op string
---@param arguments Node[]
---@return Type
function graph.argument_type(g, op, arguments)
  local takes = operations.by_name[op].takes
  if takes ~= "exact" then
    return takes == "masks" and "mask" or "number"
  end
  for index, argument in ipairs(arguments) do
    if argument.type == "number" and not (op == "where" and index == 1) then
      return "number"
    end
  end
  local is_exact = op ~= "mul" or multiplies_exactly(g, arguments[1], arguments[2])
  return is_exact and "integer" or "number"
end

-- Rewrites, which are tried before the arguments are converted. Nil leaves the operation as it is.
---@type table<string, fun(g: Graph, a: Node, b: Node, c: Node): Node?>
local REWRITES = {}

function REWRITES.neg(g, a)
  if is_literal(a) and a.value ~= 0 and a.value ~= math.mininteger then
    local negated = g:literal(-a.value, a.type)
    negated.exact_power = a.exact_power and -a.exact_power or negated.exact_power
    return negated
  end
  return a.op == "neg" and a[1] or nil
end

function REWRITES.add(g, a, b)
  local addend = is_literal(b, 1) and a or b
  if addend.op == "erf" and not addend.scalar and (is_literal(a, 1) or is_literal(b, 1)) then
    return g:apply("add", g:literal(1), g:apply("quickerf", addend[1]))
  end
  return b.op == "neg" and b[1].type == "number" and g:apply("sub", a, b[1]) or nil
end

function REWRITES.int(g, a)
  return a.type ~= "number" and g:as(a, "integer") or nil
end

function REWRITES.detach(_, a)
  return a.type ~= "number" and a or nil
end

function REWRITES.square(g, a)
  if a.op == "abs" then -- whose kink would take away the second derivative at 0
    return g:apply("square", a[1])
  end
  return g.integers and a.scalar and g:apply("mul", a, a) or nil
end

-- Neither x - amax(x) nor -x^2 can be positive.
function REWRITES.exp(g, a)
  local is_below_peak = a.op == "sub" and a[2].op == "amax" and a[2][1] == a[1]
  is_below_peak = is_below_peak and #a[2].along.placed == 0
  local is_negated_square = a.op == "neg" and a[1].op == "square" and not a.scalar
  return (is_below_peak or is_negated_square) and g:apply("decay", a) or nil
end

local MOST_MULTIPLIED = 8

--- A power of constants is a number, which a kernel of integers computes itself. If they are
--- integers, the node also notes its exact value.
---@param g Graph
---@param a Node
---@param b Node
---@return Node
local function power_of_constants(g, a, b)
  local rounded = a.value ^ b.value
  local node = g.integers and g:node("pow", "number", g:as(a, "number"), g:as(b, "number"))
    or g:literal(rounded)
  local base, power = a.exact_power or a.value, b.exact_power or b.value
  local of_integers = math.type(base) == "integer" and math.type(power) == "integer"
  if of_integers and power >= 0 and power < 64 and math.abs(rounded) < 2 ^ 63 then
    node.exact_power = 1
    for _ = 1, power do
      node.exact_power = node.exact_power * base
    end
  end
  return node
end

-- The exponents that need no logarithm. As in PyTorch, a square root gives NaN for -inf.
function REWRITES.pow(g, a, b)
  local power = is_literal(b) and b.value
  local whole = power and math.tointeger(power)
  if power and is_literal(a) and (not g.integers or power > MOST_MULTIPLIED) then
    return power_of_constants(g, a, b)
  elseif whole == 1 then
    return g.integers and a.scalar and a or g:as(a, "number")
  elseif whole and whole > 1 and whole <= MOST_MULTIPLIED then
    local even = g:apply("square", g:apply("pow", a, g:literal(whole // 2)))
    return whole % 2 == 1 and g:apply("mul", even, a) or even
  elseif power == 0.5 or power == -0.5 then
    return g:apply(power > 0 and "sqrt" or "rsqrt", a)
  elseif power == -1 and not g.integers then
    return g:apply("div", g:literal(1), a)
  end
end

-- The vector layer has few functions of exact integers, so these are made of other operations.
---@type table<string, fun(g: Graph, a: Node, b: Node, c: Node): Node>
local ON_INTEGERS = {
  abs = function(g, a)
    return g:apply("maximum", a, g:apply("neg", a))
  end,
  sign = function(g, a)
    return g:apply("sub", g:apply("gt", a, g:literal(0)), g:apply("lt", a, g:literal(0)))
  end,
  maximum = function(g, a, b)
    return g:apply("where", g:apply("gt", a, b), a, b)
  end,
  minimum = function(g, a, b)
    return g:apply("where", g:apply("lt", a, b), a, b)
  end,
  clamp = function(g, a, b, c)
    return g:apply("minimum", g:apply("maximum", a, b), c)
  end,
}
for _, rounding in ipairs({ "floor", "ceil", "round", "trunc" }) do
  ON_INTEGERS[rounding] = function(_, a)
    return a
  end
end

--- A product with such a factor is never 0 times infinity.
---@param node Node
---@return boolean
local function is_finite_nonzero_literal(node)
  return is_literal(node) and node.value ~= 0 and math.abs(node.value) < math.huge
end

--- Applies an operation to arguments of any types.
---@param op string
---@param ... Node
---@return Node
function Graph:apply(op, ...)
  local rewritten = REWRITES[op] and REWRITES[op](self, ...)
  if rewritten then
    return rewritten
  end
  local type = graph.argument_type(self, op, { ... })
  local arguments = tables.map({ ... }, function(argument, index)
    return self:as(argument, op == "where" and index == 1 and "mask" or type)
  end)
  if type == "integer" and ON_INTEGERS[op] then
    return ON_INTEGERS[op](self, table.unpack(arguments))
  elseif
    self.weighs
    and type == "number"
    and not tables.any(arguments, is_finite_nonzero_literal)
  then
    op = self.weighs[op] or op
  end
  return self:node(op, operations.by_name[op].gives or type, table.unpack(arguments))
end

--- Sorts nodes so that each follows its arguments.
---@param nodes Node[]
---@return Node[]
function graph.in_order(nodes)
  table.sort(nodes, function(a, b)
    return a.id < b.id
  end)
  return nodes
end

--- The nodes that `roots` need, in topological order.
---@param roots Node[]
---@param is_given (fun(node: Node): any)? true of a node whose arguments are not needed
---@return Node[] nodes
---@return table<Node, integer> uses how often each is an argument or a root
function graph.needed(roots, is_given)
  local nodes, uses, pending = {}, {}, tables.join(roots)
  while #pending > 0 do
    local node = table.remove(pending)
    uses[node] = (uses[node] or 0) + 1
    if uses[node] == 1 then
      nodes[#nodes + 1] = node
      if not (is_given and is_given(node)) then
        table.move(node, 1, #node, #pending + 1, pending)
        pending[#pending + 1] = node.stands_for
      end
    end
  end
  return graph.in_order(nodes), uses
end

--- Makes `roots` again, from the leaves up, with some nodes replaced. Names carry over.
---@param roots Node[]
---@param replace fun(node: Node, made: table<Node, Node>): Node? `made` has what each earlier node
--- has become. Nil keeps the node's operation
---@return Node[]
function Graph:rewrite(roots, replace)
  local made = {}
  local function made_from(node)
    return made[node]
  end
  local nodes = graph.needed(roots)
  for _, node in ipairs(nodes) do
    self.line = node.line
    local new = replace(node, made)
      or #node > 0 and self:make(node.op, node.type, node.along, tables.map(node, made_from))
      or node
    made[node], new.name = new, new.name or #new > 0 and node.name or nil
  end
  for _, node in ipairs(nodes) do
    node.stands_for = made[node.stands_for]
  end
  return tables.map(roots, made_from)
end

---@param node Node
---@return boolean
function graph.per_element(node)
  return node.axes & graph.INDEX ~= 0
end

---@param node Node
---@return boolean
function graph.reduces(node)
  return node.along ~= nil and node.op ~= "at"
end

--- A position on an axis.
---@class Spot
---@field axis Axis
---@field position Node

--- Where a subscript reads, or a reduction sends its elements.
---@param node Node
---@return Spot[]
function graph.spots(node)
  local placed = node.along.placed
  return tables.map(placed, function(axis, index)
    return { axis = axis, position = node[#node - #placed + index] }
  end)
end

--- The axes of the elements that a reduction takes. For any other node they are its own.
---@param node Node
---@return integer
function graph.element_axes(node)
  if not graph.reduces(node) then
    return node.axes
  end
  local set = node.axes & ~axes.set_of(node.along.placed) | axes.set_of(node.along.over)
  for _, argument in ipairs(node) do
    set = set | argument.axes
  end
  return set
end

--- Whether some nodes need more than passes over a lane.
---@param nodes Node[]
---@return boolean
function graph.needs_nests(nodes)
  return tables.any(nodes, function(node)
    local along, axis = node.along, node.op == "n" and node.value
    return node.axes & ~graph.BOTH_AXES ~= 0
      or axis and axis ~= axes.INDEX
      or along and (along.masked or #along.placed > 0 or axes.set_of(along.over) ~= graph.INDEX)
  end)
end

return graph
