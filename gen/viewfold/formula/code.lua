-- From passes to the records that templates spell: a short function for each step, whose statements
-- keep the formula's names. docs/architecture.md shows what they become.

local graph = require("viewfold.formula.graph")
local identifiers = require("viewfold.support.identifiers")
local operations = require("viewfold.formula.operations")
local passes = require("viewfold.formula.passes")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local code = {}

local KINDS = { number = "vec", integer = "ivec", mask = "mask" }
local SCALAR_KINDS = { number = "real", integer = "int", mask = "bool" }

-- An expression of more operations than this is broken into statements.
local MOST_INLINE = 6

-- How tightly each arithmetic operator of C binds. A square is spelled a * a.
local BINDING = { add = 1, sub = 1, mul = 2, div = 2, square = 2, neg = 3 }

-- C leaves the overflow of these undefined for signed integers, so those call a function.
local WRAPPING = tables.set("add sub mul neg square")

-- The other operations that are spelled as operators. As an operand, they always get brackets.
local LOGICAL = tables.set("lt le gt ge eq ne and or not")

---@class Writer
---@field formula Formula
---@field schedule Schedule
---@field names table<any, string> of nodes and fields
---@field taken table<string, boolean>
---@field kinds table<Type, string> of the values that are being computed
---@field per_call Node[] the values that the context must hold
local Writer = {}
Writer.__index = Writer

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

--- The name that the description has for a node, if any.
---@param node Node
---@return string?
local function given_name(node)
  if node.op == "param" then
    return node.value.c_name
  end
  return node.op == "n" and "n" or node.name
end

--- A node without a given name is numbered: sum1 for a reduction, and t1 for any other.
---@param node Node
---@return string
function Writer:name_of(node)
  if not self.names[node] then
    local given, stem = given_name(node), graph.reduces(node) and node.op or "t"
    self.names[node] = self:claim(given or stem, not given)
  end
  return self.names[node]
end

--- A constant, n or a parameter, among the scalars.
---@param node Node
---@return table
function Writer:scalar_leaf(node)
  local kind, value = SCALAR_KINDS[node.scalar and node.type or "integer"], node.value
  if node.op == "literal" then
    local literal = types.literal(kind == "real" and value + 0.0 or value)
    return { op = "name", kind = kind, name = literal:find("^%-") and "(" .. literal .. ")" or literal }
  end
  local leaf = node.op == "n" and { op = "name", name = "n", kind = "int" }
    or {
      op = value.optional and "optional" or "param",
      kind = value.type == "int" and "int" or kind,
      index = value.index,
      member = types.carriers(value).member,
    }
  return leaf.kind == kind and leaf or { op = "convert", kind = kind, of = "int", a = leaf }
end

--- The expression for a value that a function reads and does not compute.
---@param node Node
---@param pass integer? the pass that the function ends
---@return table
function Writer:reference(node, pass)
  local record, op = { op = node.op, kind = KINDS[node.type] }, node.op
  if self.kinds == SCALAR_KINDS then
    return self:scalar_leaf(node)
  elseif op == "literal" and math.abs(node.value) == math.huge then
    record.op = node.value > 0 and "highest" or "lowest"
  elseif op == "literal" and node.value ~= node.value then
    record.op = "nan"
  elseif op == "literal" then
    record.literal = types.literal(node.value)
  elseif op == "operand" then
    record.op, record.name = "name", self:name_of(node)
  elseif op == "state" or op == "other" then
    record.name = self:name_of(node.value.reduction)
  elseif node.level == graph.PER_LANE then
    record.op = self.schedule.ready[node] == pass and "state" or "lane"
    record.name = self:name_of(node)
  elseif #node > 0 or op == "n" or op == "param" then
    record.op, record.name = "context", self:name_of(node)
    table.insert(self.per_call, node)
  end
  return record
end

---@param parent Node
---@param index integer
---@param argument table its record
---@return boolean
local function needs_brackets(parent, index, argument)
  if LOGICAL[argument.op] then
    return LOGICAL[parent.op] or BINDING[parent.op] ~= nil
  end
  local inner, outer = BINDING[argument.op], BINDING[parent.op]
  if not inner or not outer then
    return false
  end
  return inner < outer or (inner == outer and (index > 1 or parent.op == "neg"))
end

--- A function's body: the statements that come first, and an expression for each root.
---@class Body
---@field statements table[]
---@field values table[]
---@field reads table<Node, boolean> the operands that it uses
---@field cost integer

--- The expression that computes a node. Its `size` counts the operations in it.
---@param node Node
---@param records table<Node, table> those of its arguments
---@return table record
function Writer:operation(node, records)
  local size = 1
  local wraps = WRAPPING[node.op] and (node.type == "integer" or self.formula.graph.integers)
  local arguments = tables.map(node, function(argument, index)
    local inner = records[argument]
    size = size + (inner.size or 0)
    return not wraps and needs_brackets(node, index, inner) and { op = "brackets", a = inner }
      or inner
  end)
  -- A condition that holds for the whole call spares the work of the other branch.
  local branches = node.op == "where"
    and node[1].level == graph.PER_CALL
    and node.level == graph.PER_ELEMENT
  return {
    op = branches and "branch" or wraps and "wrapping" or node.op,
    name = node.op == "square" and "mul" or node.op,
    kind = self.kinds[node.type],
    of = self.kinds[node[#node].type],
    size = size,
    a = arguments[1],
    b = arguments[node.op == "square" and 1 or 2] or false,
    c = arguments[3] or false,
  }
end

--- The nodes that get a statement of their own, apart from those that are merely long.
---@param nodes Node[]
---@param uses table<Node, integer>
---@param roots Node[]
---@return table<Node, any> named
---@return table<Node, boolean> is_root
local function find_named(nodes, uses, roots)
  local named, is_root = {}, {}
  for _, root in ipairs(roots) do
    is_root[root] = true
  end
  for _, node in ipairs(nodes) do
    named[node] = uses[node] > 1 or (not is_root[node] and node.name)
    if node.op == "square" then
      named[node[1]] = true
    end
  end
  return named, is_root
end

---@param roots Node[]
---@param is_given fun(node: Node): boolean true of a node that the function only reads
---@param pass integer? the pass that the function ends
---@return Body
function Writer:body(roots, is_given, pass)
  local nodes, uses = graph.needed(roots, is_given)
  local named, is_root = find_named(nodes, uses, roots)
  local body, records = { statements = {}, reads = {}, cost = 0 }, {}
  for _, node in ipairs(nodes) do
    local computed = #node > 0 and not is_given(node)
    local record = computed and self:operation(node, records) or self:reference(node, pass)
    body.reads[node] = node.op == "operand" or nil
    body.cost = body.cost + (computed and operations.by_name[node.op].cost or 0)
    if computed and (named[node] or (record.size > MOST_INLINE and not is_root[node])) then
      local name = self:name_of(node)
      table.insert(body.statements, { name = name, kind = record.kind, value = record })
      record = { op = "name", kind = record.kind, name = name }
    end
    records[node] = record
  end
  body.values = tables.map(roots, function(root)
    return records[root]
  end)
  return body
end

--- The operands that a body uses, as its parameters.
---@param body Body
---@return table[]
function Writer:reads_of(body)
  return tables.map(self.formula.operands, function(node)
    return body.reads[node]
      and { stream = node.value, kind = KINDS[node.type], name = self:name_of(node) }
  end)
end

--- Pairs what is assigned with its value, from the body's `first` value on.
---@param targets table[]
---@param body Body
---@param first integer?
---@return table[]
local function assignments(targets, body, first)
  return tables.map(targets, function(target, index)
    return {
      name = target.name,
      kind = target.kind,
      stream = target.stream or false,
      value = body.values[index + (first or 1) - 1],
    }
  end)
end

--- How many vectors a loop takes per iteration. Several hide the latency of a step, but too many
--- would only spill registers, and take longer to compile.
---@param body Body
---@param vectors integer those that each step holds
---@return integer
local function group_for(body, vectors)
  if body.cost <= 64 and vectors <= 6 then
    return 4
  elseif body.cost <= 80 and vectors <= 8 then
    return 2
  end
  return 1
end

--- One of the three functions that set a pass's state.
---@param fields Field[]
---@param which "start"|"step"|"merge"
---@return table function
---@return Body
function Writer:update(fields, which)
  local body = self:body(tables.pluck(fields, which), passes.is_hoisted)
  local targets = tables.map(fields, function(field)
    return { name = self:name_of(field.reduction), kind = KINDS[field.own.type] }
  end)
  local reads = self:reads_of(body)
  return { statements = body.statements, reads = reads, fields = assignments(targets, body) }, body
end

---@param outputs Returned[]
---@return table[]
function Writer:targets_of(outputs)
  return tables.map(outputs, function(output)
    local kind = output.node.type == "number" and "vec" or "ivec"
    return { name = self.names[output], kind = kind, stream = output.stream }
  end)
end

---@param pass Pass
---@param outputs Returned[] the results per lane, if it is the last pass
---@return table
function Writer:pass(pass, outputs)
  local record = { number = pass.number, absorbs = #pass.fields > 0 }
  if record.absorbs then
    local step
    record.step, step = self:update(pass.fields, "step")
    record.start = self:update(pass.fields, "start")
    record.merge = self:update(pass.fields, "merge")
    record.group = group_for(step, #pass.fields + #record.step.reads)
  end
  local roots = tables.join(pass.kept, tables.pluck(outputs, "node"))
  local body = self:body(roots, passes.is_known_at(self.schedule, pass.number), pass.number)
  local kept = tables.map(pass.kept, function(node)
    return { name = self:name_of(node), kind = KINDS[node.type] }
  end)
  record.finish = {
    statements = body.statements,
    reads = self:reads_of(body),
    kept = assignments(kept, body),
    writes = assignments(self:targets_of(outputs), body, #kept + 1),
  }
  return record
end

--- The function that computes the results per element, after all passes.
---@param outputs Returned[]
---@return table
function Writer:emit(outputs)
  local body = self:body(tables.pluck(outputs, "node"), passes.is_hoisted)
  local reads, writes = self:reads_of(body), assignments(self:targets_of(outputs), body)
  local group = group_for(body, #reads + #writes)
  return { statements = body.statements, reads = reads, writes = writes, group = group }
end

--- Every value per call is a member of the context, which is filled in once for each block.
---@return table
function Writer:context()
  local nodes = graph.needed(self.per_call, function()
    return true
  end)
  self.kinds = SCALAR_KINDS
  local body = self:body(nodes, function()
    return false
  end)
  local members = tables.map(nodes, function(node, index)
    local value = { op = "broadcast", kind = KINDS[node.type], a = body.values[index] }
    return { name = self:name_of(node), kind = value.kind, value = value }
  end)
  return { statements = body.statements, members = members }
end

---@param formula Formula
---@return Writer
local function new_writer(formula)
  local writer = setmetatable({
    formula = formula,
    schedule = formula.schedule,
    names = {},
    taken = tables.set("s c lane seen index args"),
    kinds = KINDS,
    per_call = {},
  }, Writer)
  for _, node in ipairs(formula.operands) do
    writer:name_of(node)
  end
  for _, output in ipairs(formula.outputs) do
    writer.names[output] = writer:claim(output.name .. "_out")
  end
  return writer
end

---@param formula Formula
---@return table
function code.write(formula)
  local writer, record = new_writer(formula), {}
  local all, per_lane, per_element = formula.schedule.passes, {}, {}
  for _, output in ipairs(formula.outputs) do
    table.insert(output.per_lane and per_lane or per_element, output)
  end
  record.passes = tables.map(all, function(pass, index)
    return writer:pass(pass, index == #all and per_lane or {})
  end)
  record.emit = #per_element > 0 and writer:emit(per_element)
  record.context = writer:context()
  record.kept = {}
  for _, pass in ipairs(record.passes) do
    record.kept = tables.join(record.kept, pass.finish.kept)
  end
  local operands = tables.map(formula.operands, function(node)
    return { stream = node.value, kind = KINDS[node.type] }
  end)
  record.streams = tables.join(operands, writer:targets_of(formula.outputs))
  record.indexed = formula.indexed
  return record
end

return code
