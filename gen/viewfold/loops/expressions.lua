-- From nodes of a formula's graph to statements, which keep the formula's names.

local graph = require("viewfold.formula.graph")
local identifiers = require("viewfold.support.identifiers")
local ir = require("viewfold.loops.ir")
local schedule = require("viewfold.formula.schedule")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local expressions = {}

expressions.KINDS = { number = "vec", integer = "ivec", mask = "mask" }
expressions.SCALAR_KINDS = { number = "real", integer = "int", mask = "bool" }
local KINDS, SCALAR_KINDS = expressions.KINDS, expressions.SCALAR_KINDS

-- An expression of more operations than this is broken into statements.
local MOST_INLINE = 4
expressions.MOST_INLINE = MOST_INLINE

-- C leaves the overflow of these undefined for signed integers, so those call a function.
local WRAPPING = tables.set("add sub mul neg square")

-- A value without a name is called after its operation, unless that says nothing about it.
local NAMELESS = tables.set([[
  add sub mul div neg square fma weigh weighadd share where convert checked and or not
  lt le gt ge eq ne at band bor bxor bnot shl shr floordiv mod int
]])

-- The variables of the loops.
local TAKEN = [[
  at before block column columns first gap group grouped index item k keeps lane lanes leaf
  of_group of_stretch other part position row saved scratch seen shared state states stretch_end
  vector work
]]

---@class Writer
---@field integers boolean some of its kernels are of integers
---@field names table<any, string>
---@field scalar_names table<Node, string>
---@field taken table<string, boolean>
local Writer = {}
Writer.__index = Writer

---@param g Graph
---@param taken_names string? the variables of loops that are not over a lane
---@return Writer
function expressions.writer(g, taken_names)
  local taken = tables.set(taken_names or TAKEN)
  return setmetatable(
    { integers = g.integers, names = {}, scalar_names = {}, taken = taken },
    Writer
  )
end

--- Takes a name that is free in C, as close to the wanted one as it can be. A name that does not
--- start with a small letter gets a prefix, since it could be a macro of the system's headers.
---@param wanted string
---@param numbered boolean? it ends in a number even if it is free without one
---@return string
function Writer:claim(wanted, numbered)
  local stem = wanted:sub(1, 48)
  if identifiers.unusable(stem) or not stem:find("^%l") then
    stem = "v_" .. identifiers.from_text(stem)
  end
  local name, count = not numbered and stem, 0
  while not name or self.taken[name] do
    count = count + 1
    name = stem .. count
  end
  self.taken[name] = true
  return name
end

---@param node Node
---@return string
function Writer:name_of(node)
  if not self.names[node] then
    local given = node.op == "param" and node.value.c_name or node.op == "n" and "n" or node.name
    self.names[node] = self:claim(given or NAMELESS[node.op] and "t" or node.op, not given)
  end
  return self.names[node]
end

--- The expression that computes a node. Its `size` counts the operations in it.
---@param node Node
---@param values table<Node, Expression> those of its arguments
---@param kinds table<Type, string>
---@return Expression
function Writer:operation(node, values, kinds)
  local arguments, size, op = {}, 1, node.op
  for index, argument in ipairs(op == "square" and { node[1], node[1] } or node) do
    arguments[index], size = values[argument], size + (values[argument].size or 0)
  end
  if kinds == KINDS and schedule.branches(node) then
    op, arguments[1] = "branch", ir.of(self.scalar_names[node[1]])
  elseif WRAPPING[op] and (node.type == "integer" or self.integers) then
    op = "wrapping"
  end
  local value = ir.operation(op, kinds[node[#node].type], arguments)
  value.name, value.size = node.op == "square" and "mul" or node.op, size
  return value
end

--- Where the values come from, when some nodes are turned into statements.
---@class Sources
---@field given fun(node: Node): Expression? the value of a node that is not computed here
---@field is_given fun(node: Node): any
---@field define (fun(node: Node, value: Expression): IRStatement?, Expression?)? for a node with
--- a place of its own: the statement that puts it there, and how it is then read

--- The statements that come first, and an expression for each root.
---@param roots Node[]
---@param sources Sources
---@return IRStatement[] statements
---@return Expression[] values
function Writer:compute(roots, sources)
  local nodes, uses = graph.needed(roots, sources.is_given)
  local statements, values, is_root = {}, {}, {}
  for _, root in ipairs(roots) do
    is_root[root] = true
  end
  for _, node in
    ipairs(tables.filter(nodes, function(node)
      return node.op == "square" and not sources.is_given(node)
    end))
  do
    uses[node[1]] = 2
  end
  for _, node in ipairs(nodes) do
    local computed = #node > 0 and not sources.is_given(node)
    local value = computed and self:operation(node, values, KINDS)
      or sources.given(node)
      or self:constant(node)
    local statement, placed
    if computed and sources.define then
      statement, placed = sources.define(node, value)
    end
    local stands_alone = not is_root[node] and (node.name or computed and value.size > MOST_INLINE)
    if computed and not statement and (uses[node] > 1 or stands_alone) then
      statement, placed = ir.let(KINDS[node.type], self:name_of(node), value), self:name_of(node)
    end
    statements[#statements + 1], values[node] = statement, ir.of(placed or value)
  end
  return statements, tables.map(roots, function(root)
    return values[root]
  end)
end

-- ---- What holds for the whole call ----

---@param node Node
---@param value Expression a scalar
---@return Expression
local function broadcast(node, value)
  return ir.expression({ op = "broadcast", of = KINDS[node.type], a = value })
end

--- A vector that is the same throughout a call. Any but a literal is one of Writer:constants.
---@param node Node
---@return Expression
function Writer:constant(node)
  local op, value = node.op, node.value
  if op == "literal" and (value ~= value or math.abs(value) == math.huge) then
    op = value ~= value and "nan" or value > 0 and "highest" or "lowest"
  end
  if op == "literal" then
    return broadcast(node, ir.literal(value))
  elseif op == "nan" or op == "highest" or op == "lowest" then
    return ir.runtime(KINDS[node.type] .. "_" .. op)
  end
  return ir.of(self:name_of(node))
end

---@param node Node a constant, n or a parameter
---@param call string
---@return Expression
function expressions.scalar_leaf(node, call)
  local kind, value = SCALAR_KINDS[node.scalar and node.type or "integer"], node.value
  if node.op == "literal" then
    local text = types.literal(kind == "real" and value + 0.0 or value)
    local number = ir.expression({ op = "number", text = (text:gsub("^%-", "")) })
    return text:find("^%-") and ir.operation("neg", kind, { number }) or number
  end
  local leaf = ir.field(call, "n")
  if node.op == "param" then
    local argument = ir.item(ir.field(call, "args"), value.index)
    leaf = ir.member(argument, types.carriers(value).member)
    leaf = value.optional and ir.runtime("real_or_nan", leaf) or leaf
  end
  local is_converted = kind == "real" and (node.op == "n" or value.type == "int")
  return is_converted and ir.operation("convert", "int", { leaf }) or leaf
end

--- Computes all that the nodes have of parameters and constants alone: as scalars of 64 bits, and
--- then as vectors. A function starts with these, and prune removes those that it does not use.
---@param nodes Node[]
---@param call string the struct that has `n` and `args`
---@return IRStatement[]
function Writer:constants(nodes, call)
  local statements, values, uses = {}, {}, {}
  for _, node in ipairs(nodes) do
    for index, argument in ipairs(node) do
      local is_named = index == 1 and (schedule.branches(node) or node.op == "square")
      uses[argument] = (uses[argument] or 0) + (is_named and 2 or node.scalar and 1 or 0)
    end
  end
  for _, node in ipairs(nodes) do
    if
      node.scalar and #node > 0
      or node.op == "literal"
      or node.op == "n"
      or node.op == "param"
    then
      values[node] = #node > 0 and self:operation(node, values, SCALAR_KINDS)
        or expressions.scalar_leaf(node, call)
      if node.scalar and (uses[node] or 0) > 1 and (#node > 0 or node.type == "mask") then
        local name = self.scalar_names[node] or self:claim(self:name_of(node) .. "_scalar")
        statements[#statements + 1] = ir.let(SCALAR_KINDS[node.type], name, values[node])
        self.scalar_names[node], values[node] = name, ir.of(name)
      end
      if node.op ~= "literal" then
        local vector = broadcast(node, values[node])
        statements[#statements + 1] = ir.let(KINDS[node.type], self:name_of(node), vector)
      end
    end
  end
  return statements
end

return expressions
