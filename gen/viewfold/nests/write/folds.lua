-- The loops of a reduction with a state: over its axes, or into groups.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local sites = require("viewfold.nests.write.sites")
local states = require("viewfold.nests.write.states")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")
local vectorize = require("viewfold.nests.vectorize")

local folds = {}

-- An axis of a fixed length up to this is not worth a loop for batches.
local SHORT_AXIS = 128

---@class Folder
---@field task NestTask
---@field state State
---@field names string[] of the variables that hold the state
---@field others string[] the same for another state, and
---@field nexts string[] for the next one
---@field kinds string[]
local Folder = {}
Folder.__index = Folder

---@param site NestSite
---@param task NestTask
---@return Folder
function folds.folder(site, task)
  local writer, state =
    site.kernel.writer, states.of(site.kernel.compiled.graph, task, task.window ~= nil)
  local self = { task = task, state = state, names = {}, others = {}, nexts = {}, kinds = {} }
  for index, field in ipairs(state.names) do
    local name = writer:claim(field)
    self.names[index], self.others[index] = name, writer:claim("other_" .. name)
    self.nexts[index] = writer:claim("next_" .. name)
    self.kinds[index] =
      values.kind_at(sites.with(site, { vector = task.vector or false }), state.own[index].type)
  end
  return setmetatable(self, Folder)
end

--- Computes nodes of the state. Its fields are vectors throughout, if the task has any.
---@param site NestSite
---@param roots Node[]
---@param names string[]? those of the variables that have the state, if not its own
---@return IRStatement[] statements
---@return Value[] values
function Folder:compute(site, roots, names)
  local known = setmetatable({}, { __index = site.known })
  for index, kind in ipairs(self.kinds) do
    known[self.state.own[index]] = values.of(kind, (names or self.names)[index])
    known[self.state.other[index]] = values.of(kind, self.others[index])
  end
  local computer =
    values.computer(sites.with(site, { vector = self.task.vector or false }), self.task, known)
  local computed = computer:all(roots)
  return computer.statements, computed
end

--- Makes something for each field.
---@param make fun(index: integer, kind: string): any
---@return any[]
function Folder:each_field(make)
  return tables.map(self.kinds, function(kind, index)
    return make(index, kind)
  end)
end

---@param site NestSite
---@param make (fun(kind: string, name: string, value: Operand): IRStatement)? or it declares
---@return IRStatement[]
function Folder:start(site, make)
  local statements, computed = self:compute(site, self.state.start)
  return ir.all(
    statements,
    self:each_field(function(index, kind)
      return (make or ir.variable)(kind, self.names[index], values.as(computed[index], kind))
    end)
  )
end

--- Declares the fields of the next state.
---@param site NestSite
---@param roots Node[]
---@return IRStatement[]
function Folder:next(site, roots)
  local statements, computed = self:compute(site, roots)
  return ir.all(
    statements,
    self:each_field(function(index, kind)
      return ir.let(kind, self.nexts[index], values.as(computed[index], kind))
    end)
  )
end

--- Moves on to the next state.
---@param site NestSite
---@param roots Node[]
---@param spares_idle_slots boolean?
---@return IRStatement[]
function Folder:advance(site, roots, spares_idle_slots)
  return ir.all(
    self:next(site, roots),
    self:each_field(function(index, kind)
      local name, value = self.names[index], self.nexts[index] --[[@as Operand]]
      local keeping = kind == "vec" and "vec_up_to" or "ivec_up_to"
      return ir.assign(
        name,
        spares_idle_slots and ir.runtime(keeping, "count", value, name) or value
      )
    end)
  )
end

--- Stores the task's values.
---@param site NestSite
---@param names string[]?
---@return IRStatement[]
function Folder:finish(site, names)
  local statements, computed = self:compute(site, self.state.finished, names)
  return ir.scoped(ir.all(
    statements,
    tables.map(self.task.stores, function(node, index)
      local value, place = computed[index], site.kernel.places[node]
      if self.task.vector and not site.vector and value.kind == "vec" and place.is_variable then
        value = values.of("real", ir.runtime("first_slot", value.expression))
      end
      return access.store(site, place, {}, values.stored(site, value, node.type))
    end)
  ))
end

-- ---- Over axes ----

--- Merges the slots of the state in pairs, until each has all of them.
---@param site NestSite
---@return IRStatement
function Folder:collapse(site)
  local partners = self:each_field(function(index, kind)
    local swap = kind == "vec" and "vec_swap_slots" or "ivec_swap_slots"
    return ir.let(kind, self.others[index], ir.runtime(swap, self.names[index], "distance"))
  end)
  local merge = self:advance(site, self.state.merged)
  return sites.loop("unrolled", "distance", { 1, sites.WIDTH, "double" }, partners, merge)
end

--- Leaves a loop once no element can change an `any` or an `all`.
---@param is_across_slots boolean
---@return IRStatement?
function Folder:exit(is_across_slots)
  local op, state = self.task.node.op, ir.of(self.names[1])
  if op ~= "any" and op ~= "all" then
    return nil
  end
  local holds, fails = state, ir.operation("not", self.kinds[1], { state })
  local decided, open = op == "any" and holds or fails, op == "any" and fails or holds
  if is_across_slots then
    decided = ir.runtime("ivec_any", decided)
  elseif self.task.vector then
    decided = ir.operation("not", "bool", { ir.runtime("ivec_any", open) })
  end
  return ir.when(decided, ir.BREAK)
end

--- Takes whole batches of vectors along the task's vector axis, and then the rest one at a time. A
--- step waits for the one before it, but the elements of a batch are joined without the state.
---@param site NestSite
---@param batch Batch
---@param step Body
---@return IRStatement[]
function Folder:in_batches(site, batch, step)
  local size, known = #batch.elements, {}
  for index, leaf in ipairs(batch.elements) do
    known[leaf] = values.of("vec", ir.item("elements", index - 1))
  end
  local function take(at)
    local computer = values.computer(at, self.task)
    local element = computer:all({ self.task.node[1] })[1].expression
    return ir.all(computer.statements, ir.assign(ir.item("elements", "u"), element))
  end
  return sites.each_group(site, self.task.vector, size, function(each)
    local advance = self:advance(sites.with(site, { known = known }), batch.step)
    return ir.all(ir.buffer("vec", "elements", size), each(take), advance)
  end, step)
end

--- Takes all elements of one reduction.
---@param site NestSite
---@param over integer
---@return IRStatement[]
function Folder:take_all(site, over)
  local vector, batch = self.task.vector, self.state.batch
  local is_across_slots = vector ~= nil and axes.has(over, vector)
  local function step(inner)
    return self:advance(inner, self.state.step, is_across_slots)
  end
  local is_long = vector and is_across_slots and (vector.length or math.huge) > SHORT_AXIS
  if vector and batch and is_long and vectorize.is_cheap(self.task) then
    return sites.each(site, sites.in_order(site, over & ~vector.bit), nil, function(inner)
      return self:in_batches(inner, batch, step)
    end)
  end
  return sites.each(
    site,
    sites.in_order(site, over, vector),
    vector,
    step,
    self:exit(is_across_slots)
  )
end

---@param site NestSite
---@return IRStatement[]
function Folder:over_axes(site)
  local task, over = self.task, axes.set_of(self.task.node.along.over)
  local vector, kept = task.vector, nests.open_axes(task) & ~over
  local is_across_slots = vector ~= nil and axes.has(over, vector)
  return sites.each(site, sites.in_order(site, kept, vector), vector, function(outer)
    return ir.all(
      self:start(outer),
      self:take_all(outer, over),
      is_across_slots and self:collapse(outer),
      self:finish(outer)
    )
  end)
end

-- ---- Into groups ----

--- Each group has its state in memory.
---@param site NestSite
---@return IRStatement[]
function Folder:into_groups(site)
  local task, kernel, open = self.task, site.kernel, nests.open_axes(self.task)
  local groups = open & task.aligned | axes.set_of(task.node.along.placed)
  local list = sites.in_order(site, groups, task.vector)
  local places = self:each_field(function(index)
    local element = self.state.own[index].type == "number" and "number" or "int64"
    return kernel:make_place(self.names[index], element, sites.extents(site, list))
  end)
  local function fetch(at, spots)
    return self:each_field(function(index, kind)
      local type = self.state.own[index].type
      local held = values.kind_at(at, type == "mask" and "integer" or type)
      local value = access.load(
        at,
        places[index],
        spots,
        held,
        ir.of(held == "int" and 0 or ir.runtime(held .. "_of", 0))
      )
      return ir.let(
        kind,
        self.names[index],
        type == "mask" and ir.operation("ne", held, { value, 0 }) or value
      )
    end)
  end
  local function save(at, spots, names)
    return self:each_field(function(index, kind)
      local value = values.stored(at, values.of(kind, names[index]), self.state.own[index].type)
      return access.store(at, places[index], spots, value)
    end)
  end
  return ir.all(
    sites.each(site, list, task.vector, function(at)
      return ir.all(self:start(at, ir.let), save(at, {}, self.names))
    end),
    sites.each(site, sites.in_order(site, open, task.vector), task.vector, function(at)
      local computer = values.computer(at, task)
      local spots = computer:locate(graph.spots(task.node))
      local located = sites.with(at, { known = computer.known })
      local step = ir.all(self:next(located, self.state.step), save(at, spots, self.nexts))
      local statements = ir.all(computer.statements, fetch(at, spots), step)
      return open == 0 and ir.scoped(statements) or statements
    end),
    sites.each(site, list, task.vector, function(at)
      return ir.all(fetch(at, {}), self:finish(at))
    end)
  )
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function folds.write(site, task)
  local folder = folds.folder(site, task)
  return #task.node.along.placed > 0 and folder:into_groups(site) or folder:over_axes(site)
end

return folds
