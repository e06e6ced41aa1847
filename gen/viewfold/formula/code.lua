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

-- An expression of more operations than this is broken into statements.
local MOST_INLINE = 6

-- How tightly an operation that is spelled as an operator binds. Tests always get brackets.
local BINDING = { add = 1, sub = 1, mul = 2, div = 2, square = 2, neg = 3 }

---@class Writer
---@field formula Formula
---@field schedule Schedule
---@field names table<any, string> of nodes and fields
---@field taken table<string, boolean>
---@field pinned table<Node, boolean>
---@field per_call Node[] the values that the context must hold
local Writer = {}
Writer.__index = Writer

--- A name of the formula's, changed as little as it takes to be free in C. One without a small letter
--- could be a macro of the system's headers.
---@param wanted string
---@param numbered boolean?
---@return string
function Writer:claim(wanted, numbered)
  local stem = wanted:sub(1, 48)
  if identifiers.unusable(stem) or stem:find("^_") or not stem:find("^%l") then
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
    local own = node.name or node.op == "param" and node.value.c_name or node.op == "n" and "n"
    self.names[node] = self:claim(own or graph.reduces(node) and node.op or "t", not own)
  end
  return self.names[node]
end

--- A value that a function does not compute.
---@param node Node
---@param pass integer? the pass that the function ends
---@return table
function Writer:reference(node, pass)
  local record, op = { op = node.op, kind = KINDS[node.type] }, node.op
  if op == "literal" and math.abs(node.value) == math.huge then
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
    record.op, record.name = self.schedule.ready[node] == pass and "state" or "lane", self:name_of(node)
  elseif op ~= "index" and op ~= "lowest" and op ~= "highest" then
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
  local operation = operations.by_name[argument.op]
  local is_infix = operation and operation.hidden and operation.gives == "mask" or BINDING[argument.op]
  local in_infix = BINDING[parent.op] or operations.by_name[parent.op].gives and operations.by_name[parent.op].hidden
  if not is_infix or not in_infix then
    return false
  elseif not BINDING[parent.op] or not BINDING[argument.op] then
    return not BINDING[argument.op]
  end
  local inner, outer = BINDING[argument.op], BINDING[parent.op]
  return inner < outer or (inner == outer and (index > 1 or parent.op == "neg"))
end

--- A function's body: the statements that come first, and an expression for each root.
---@class Body
---@field statements table[]
---@field values table[]
---@field reads table<Node, boolean> the operands that it uses
---@field cost integer

---@param node Node
---@param records table<Node, table> those of its arguments
---@return table record
local function operation_record(node, records)
  local record = { op = node.op, kind = KINDS[node.type], size = 1, b = false }
  -- A condition that holds for the whole call spares the work of the other branch.
  if node.op == "where" and node[1].level == graph.PER_CALL and node.level == graph.PER_ELEMENT then
    record.op = "branch"
  end
  for index, argument in ipairs(node) do
    local inner = records[argument]
    record.size = record.size + (inner.size or 0)
    record[("abc"):sub(index, index)] = needs_brackets(node, index, inner) and { op = "brackets", a = inner } or inner
  end
  return record
end

--- The nodes that get a statement of their own, apart from those that are merely long.
---@param nodes Node[]
---@param uses table<Node, integer>
---@param roots Node[]
---@return table<Node, any> named
---@return table<Node, boolean> is_root
function Writer:find_named(nodes, uses, roots)
  local named, is_root = {}, {}
  for _, root in ipairs(roots) do
    is_root[root] = true
  end
  for _, node in ipairs(nodes) do
    named[node] = uses[node] > 1 or (not is_root[node] and (node.name or self.pinned[node]))
    if node.op == "square" then
      named[node[1]] = true
    end
  end
  return named, is_root
end

---@param roots Node[]
---@param is_given fun(node: Node): boolean
---@param pass integer?
---@return Body
function Writer:body(roots, is_given, pass)
  local nodes, uses = graph.needed(roots, is_given)
  local named, is_root = self:find_named(nodes, uses, roots)
  local body, records = { statements = {}, reads = {}, cost = 0 }, {}
  for _, node in ipairs(nodes) do
    local computed = #node > 0 and not is_given(node)
    local record = computed and operation_record(node, records) or self:reference(node, pass)
    body.reads[node] = node.op == "operand" or nil
    body.cost = body.cost + (computed and operations.by_name[node.op].cost or 0)
    if computed and (named[node] or (record.size > MOST_INLINE and not is_root[node])) then
      local name, value = self:name_of(node), self.pinned[node] and { op = "rounded", a = record, b = false } or record
      table.insert(body.statements, { name = name, kind = record.kind, value = value })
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
    return body.reads[node] and { stream = node.value, kind = KINDS[node.type], name = self:name_of(node) }
  end)
end

--- Pairs what is assigned with its value, from the body's `first` value on.
---@param targets table[]
---@param body Body
---@param first integer?
---@return table[]
local function assignments(targets, body, first)
  return tables.map(targets, function(target, index)
    local value = body.values[index + (first or 1) - 1]
    return { name = target.name, kind = target.kind, stream = target.stream or false, value = value }
  end)
end

--- Vectors in flight hide the latency of a step. Too many would only spill registers, and take longer
--- to compile.
---@param body Body
---@param vectors integer those that each step holds
---@return integer
local function group_for(body, vectors)
  if vectors <= (body.cost <= 10 and 4 or body.cost <= 48 and 3 or 0) then
    return 4
  end
  return body.cost <= 80 and vectors <= 8 and 2 or 1
end

---@param fields Field[]
---@param which "start"|"step"|"merge"
---@return table function
---@return Body
function Writer:update(fields, which)
  local body = self:body(tables.pluck(fields, which), passes.is_hoisted)
  local targets = tables.map(fields, function(field)
    return { name = self:name_of(field.reduction), kind = KINDS[field.own.type] }
  end)
  return { statements = body.statements, reads = self:reads_of(body), fields = assignments(targets, body) }, body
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
    record.start, record.merge = self:update(pass.fields, "start"), (self:update(pass.fields, "merge"))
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

---@param outputs Returned[]
---@return table
function Writer:emit(outputs)
  local body = self:body(tables.pluck(outputs, "node"), passes.is_hoisted)
  local reads, writes = self:reads_of(body), assignments(self:targets_of(outputs), body)
  return { statements = body.statements, reads = reads, writes = writes, group = group_for(body, #reads + #writes) }
end

--- Every value per call is a member of the context, which is filled in once for each block.
---@return table[]
function Writer:context()
  local members, records = {}, {}
  for _, node in ipairs((graph.needed(self.per_call))) do
    local kind, value = KINDS[node.type], nil
    if #node > 0 then
      value = operation_record(node, records)
    elseif node.op == "n" then
      value = { op = "n", kind = kind }
    elseif node.op == "param" then
      value = { op = node.value.optional and "optional" or "param", kind = kind, index = node.value.index, member = types.carriers(node.value).member }
    end
    records[node] = value and { op = "context", name = self:name_of(node) } or self:reference(node)
    members[#members + 1] = value and { name = self:name_of(node), kind = kind, value = value }
  end
  return members
end

--- The compiler of C may fuse a product into the addition that uses it, and so round it differently in
--- two places. That matters for a value that is used twice, as in x - amax(x), so those are pinned.
---@param roots Node[]
---@return table<Node, boolean>
local function find_pinned(roots)
  local nodes, uses = graph.needed(roots)
  local pinned = {}
  for _, node in ipairs(nodes) do
    local is_sum = node.op == "add" or node.op == "sub"
    local shared = uses[node] > 1 and node.level == graph.PER_ELEMENT and node.type == "number"
    -- Of two products in one sum, the compiler could also fuse either.
    local two_products = is_sum and BINDING[node[1].op] == 2 and BINDING[node[2].op] == 2
    pinned[node] = shared and #node > 0 and not is_sum and node.op ~= "where" or nil
    if two_products and shared then
      pinned[node[1]] = true
    end
  end
  return pinned
end

---@param formula Formula
---@return Writer
local function new_writer(formula)
  local writer = setmetatable({
    formula = formula,
    schedule = formula.schedule,
    names = {},
    taken = tables.set("s c lane seen index"),
    pinned = find_pinned(tables.pluck(formula.outputs, "node")),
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
