-- From nodes to statements, at one site of the loops.
--
-- A value's kind is its C type. A number is a vec. An integer or a mask is an ivec or a mask if it
-- changes along the vector, and otherwise an int or a bool. What is made of parameters alone is
-- computed before the loops, where a number is a real.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local expressions = require("viewfold.loops.expressions")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local linear = require("viewfold.formula.linear")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")

local values = {}

local VECTORS = expressions.KINDS
local UNIFORMS = { number = "vec", integer = "int", mask = "bool" }
values.UNIFORMS = UNIFORMS

---@class Value
---@field kind "vec"|"ivec"|"mask"|"real"|"int"|"bool"
---@field expression Expression

---@param kind string
---@param operand Operand
---@return Value
function values.of(kind, operand)
  return { kind = kind, expression = ir.of(operand) }
end

--- The kind in which a site holds a value of a type that may change along its vector.
---@param site NestSite
---@param type Type
---@return string
function values.kind_at(site, type)
  return (site.vector and VECTORS or UNIFORMS)[type]
end

--- A value as another kind of its type. A vector that becomes a scalar gives its first slot.
---@param value Value
---@param kind string
---@return Expression
function values.as(value, kind)
  if value.kind == kind then
    return value.expression
  elseif kind == "int" or kind == "bool" then
    local slot = ir.runtime("first_slot", value.expression)
    return kind == "bool" and ir.operation("ne", "int", { slot, 0 }) or slot
  end
  return ir.expression({ op = "broadcast", of = kind, a = value.expression })
end

--- The same as what a place holds at a site: a mask is 0 or 1 there.
---@param site NestSite
---@param value Value
---@param type Type
---@return Expression
function values.stored(site, value, type)
  local kind = values.kind_at(site, type)
  local held = values.as(value, kind)
  return type == "mask" and ir.operation("count", kind, { held }) or held
end

--- Computes nodes for one task, at one site.
---@class Computer
---@field site NestSite
---@field task Loader
---@field statements IRStatement[]
---@field known table<Node, Value>
---@field uses table<Node, integer>
---@field first Computer? the same at the first slot alone, which is how positions are computed
---@field parent Computer? of such a one
local Computer = {}
Computer.__index = Computer

---@param site NestSite
---@param task Loader
---@param known table<Node, Value>? the states of a fold
---@return Computer
function values.computer(site, task, known)
  local self = { site = site, task = task, statements = {}, known = known or {}, uses = {} }
  return setmetatable(self, Computer)
end

---@param node Node
---@return boolean
function Computer:varies(node)
  return self.site.vector and axes.has(node.axes, self.site.vector) or false
end

---@param node Node
function Computer:count_use(node)
  node = tasks.resolve(node)
  self.uses[node] = (self.uses[node] or 0) + 1
  if self.uses[node] == 1 and not self.known[node] and not self.task.is_loaded(node) then
    for index = node.op == "at" and 2 or 1, #node do
      self:count_use(node[index])
      if node.op == "at" or node.op == "square" then
        self:count_use(node[index])
      end
    end
  end
end

-- ---- What holds for the whole call ----

--- The scalar for a node that is made of parameters, lengths and constants.
---@param kernel NestKernel
---@param node Node
---@return Value
local function scalar_of(kernel, node)
  local kind = expressions.SCALAR_KINDS[node.scalar and node.type or "integer"]
  if node.op == "n" and kind ~= "real" then
    return values.of(kind, kernel:length(node.value))
  elseif #node == 0 and kernel:has_at_hand(node) then
    return values.of(kind, kernel:scalar_leaf(node))
  elseif not kernel.scalars[node] then
    local arguments = {}
    for _, argument in ipairs(node) do
      arguments[argument] = scalar_of(kernel, argument).expression
    end
    local value = node.op == "n" and ir.operation("convert", "int", { kernel:length(node.value) })
      or #node == 0 and kernel:scalar_leaf(node)
      or kernel.writer:operation(node, arguments, expressions.SCALAR_KINDS)
    local name = kernel.writer:name_of(node) .. "_scalar"
    kernel.scalars[node] = values.of(kind, kernel:declare(kind, name, value))
  end
  return kernel.scalars[node]
end

---@param kernel NestKernel
---@param node Node
---@return Value
local function constant_of(kernel, node)
  if node.type ~= "number" then
    return scalar_of(kernel, node)
  elseif node.op == "literal" or node.op == "lowest" or node.op == "highest" then
    return values.of("vec", kernel.writer:constant(node))
  elseif not kernel.constants[node] then
    local vector, name = values.as(scalar_of(kernel, node), "vec"), kernel.writer:name_of(node)
    table.insert(kernel.opening, ir.let("vec", name, vector))
    kernel.constants[node] = values.of("vec", name)
  end
  return kernel.constants[node]
end

-- ---- Loads ----

--- The positions of some spots.
---@param spots Spot[]
---@return Located[]
function Computer:locate(spots)
  local site = self.site
  if site.vector and not self.first then
    self.first = values.computer(sites.with(site, { vector = false }), self.task)
    self.first.statements, self.first.uses, self.first.parent = self.statements, self.uses, self
  end
  return tables.map(spots, function(spot)
    local position = (self.first or self):named(spot.position)
    local located = { axis = spot.axis, first = position.expression }
    if self:varies(spot.position) then
      local slope = linear.slope(site.kernel.compiled.graph, spot.position, site.vector)
      located.slope = self:value(slope --[[@as Node]]).expression
    end
    return located
  end)
end

--- A node from the place of `source`. A mask lies there as an integer.
---@param node Node
---@param source Node
---@param spots Spot[]
---@return Value
function Computer:load(node, source, spots)
  local kinds = self:varies(node) and VECTORS or UNIFORMS
  local kind = kinds[node.type == "mask" and "integer" or node.type]
  local site = self:varies(node) and self.site or sites.with(self.site, { vector = false })
  local outside = #spots > 0 and values.stored(site, self:named(node[2]), node.type) or nil
  local place = #spots == 0 and site.copies and site.copies[source] or site.kernel.places[source]
  local loaded = access.load(self.site, place, self:locate(spots), kind, outside)
  if node.type == "mask" then
    return values.of(kinds.mask, ir.operation("ne", kind, { loaded, 0 }))
  end
  return values.of(kind, loaded)
end

-- ---- Operations ----

--- The kinds in which an operation takes its arguments. A uniform mask that compares numbers stays
--- a vector for as long as only numbers use it.
---@param node Node
---@param given Value[]
---@return table<Type, string>
function Computer:argument_kinds(node, given)
  local has_vectors = tables.any(given, function(value)
    return value.kind == "mask"
  end)
  if self:varies(node) then
    return VECTORS
  elseif has_vectors and node.type ~= "integer" then
    return { number = "vec", integer = "int", mask = "mask" }
  end
  return UNIFORMS
end

---@param node Node
---@return Value
function Computer:operation(node)
  local given = tables.map(node, function(argument)
    return self:value(argument)
  end)
  local kinds, arguments = self:argument_kinds(node, given), {}
  if node.op == "convert" and given[1].kind == "int" then
    return values.of("vec", values.as(given[1], "vec"))
  elseif node.op == "int" and kinds.integer == "int" then
    return values.of("int", ir.runtime("first_integer", given[1].expression))
  elseif node.op == "where" and given[1].kind == "bool" then
    local kind = kinds[node.type]
    local choice = { given[1].expression, values.as(given[2], kind), values.as(given[3], kind) }
    return values.of(kind, ir.operation("branch", kind, choice))
  end
  for index, argument in ipairs(node) do
    arguments[argument] = values.as(given[index], kinds[argument.type])
  end
  local value = self.site.kernel.writer:operation(node, arguments, tables.snapshot(kinds))
  value.is_uniform = not self:varies(node) or nil
  local compares_vectors = node[1].type == "number" and not self.site.kernel.is_scalar
  return values.of(node.type == "mask" and compares_vectors and "mask" or kinds[node.type], value)
end

--- A value that waits in a result between two tasks. The first stores it, and the second loads it.
---@param parked Parked
---@return Value
function Computer:park(parked)
  local place = self.site.kernel.places[parked.to.output]
  if self.task == parked.to then
    return self:bind(parked.node, values.of("vec", access.load(self.site, place, {}, "vec")))
  end
  local value = self:bind(parked.node, self:operation(parked.node))
  if self.task == parked.from then
    table.insert(self.statements, access.store(self.site, place, {}, value.expression))
  end
  return value
end

---@param node Node
---@return Value
function Computer:compute(node)
  local site, op = self.site, node.op
  if op == "index" and self:varies(node) and site.pace then
    local slots, first = ir.runtime("positions_from", 0, site.count), site.at[node.value]
    local spaced = ir.runtime("ivec_mul", slots, ir.runtime("ivec_of", site.pace))
    return values.of("ivec", ir.runtime("ivec_add", ir.runtime("ivec_of", first), spaced))
  elseif op == "index" and self:varies(node) then
    return values.of("ivec", ir.runtime("positions_from", site.at[node.value], site.count))
  elseif op == "index" then
    return values.of("int", site.at[node.value])
  elseif (op == "lowest" or op == "highest") and node.type == "integer" then
    local wide = op == "lowest" and "INT64_MIN" or "INT64_MAX"
    return site.vector and values.of("ivec", ir.runtime("ivec_" .. op)) or values.of("int", wide)
  elseif node.scalar or #node == 0 and op ~= "operand" then
    return constant_of(site.kernel, node)
  elseif self.task.is_loaded(node) then
    return self:load(node, node, {})
  elseif op == "at" then
    return self:load(node, tasks.resolve(node[1]), graph.spots(node))
  elseif site.kernel.parked and site.kernel.parked.node == node then
    return self:park(site.kernel.parked)
  end
  return self:operation(node)
end

--- Gives a value a variable, unless it is as simple as one.
---@param node Node
---@param value Value
---@return Value
function Computer:bind(node, value)
  local op, writer = value.expression.op, self.site.kernel.writer
  local is_constant = node.op == "literal" or node.op == "lowest" or node.op == "highest"
  if op == "name" or op == "number" or is_constant then
    return value
  end
  local name = writer:name_of(node)
  if self.parent then
    writer.names[name] = writer.names[name] or writer:claim(name .. "_first")
    name = writer.names[name]
  end
  table.insert(self.statements, ir.let(value.kind, name, value.expression))
  return values.of(value.kind, name)
end

---@param node Node
---@param is_named boolean?
---@return Value
function Computer:value(node, is_named)
  node = tasks.resolve(node)
  if self.parent and not self.parent:varies(node) then
    return self.parent:value(node, is_named)
  end
  local value = self.known[node] or self:compute(node)
  local is_long = (value.expression.size or 0) > expressions.MOST_INLINE or node.op == "at"
  local has_name = node.name and node ~= self.task.node or self.task.is_loaded(node)
  if is_named or is_long or has_name or (self.uses[node] or 0) > 1 then
    value = self:bind(node, value)
  end
  self.known[node] = value
  return value
end

---@param node Node
---@return Value
function Computer:named(node)
  return self:value(node, true)
end

--- Gives each of some nodes a variable.
---@param roots Node[]
function Computer:name_all(roots)
  for _, root in ipairs(roots) do
    self:count_use(root)
  end
  for _, root in ipairs(roots) do
    self:named(root)
  end
end

--- The values of some nodes. The statements that they need go to `statements`.
---@param roots Node[]
---@return Value[]
function Computer:all(roots)
  for _, root in ipairs(roots) do
    self:count_use(root)
  end
  return tables.map(roots, function(root)
    return self:value(root)
  end)
end

return values
