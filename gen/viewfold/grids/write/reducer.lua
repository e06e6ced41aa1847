-- The states of some reductions that go through the same elements, in a work item's variables.

local axes = require("viewfold.formula.axes")
local ir = require("viewfold.loops.ir")
local states = require("viewfold.nests.write.states")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")

local reducer = {}

-- A sum of no more terms is not compensated.
local SHORT_SUM = 128

--- One variable of a state.
---@class GridField
---@field name string
---@field kind string
---@field own Node
---@field other Node
---@field start Node
---@field step Node the next value or, with `total`, the next term
---@field merged Node
---@field total string? the compensated sum that takes its terms
---@field is_one_of_several boolean of its state

---@class Reducer
---@field own GridKernel
---@field task Loader
---@field fields GridField[]
---@field finished {task: GridTask, node: Node, value: Node}[]
local Reducer = {}
Reducer.__index = Reducer

---@param g Graph
---@param term Node
---@param is_compensated boolean
---@return State
local function state_of_sum(g, term, is_compensated)
  local own, other = g:leaf("state", "number", -1, {}), g:leaf("other", "number", -1, {})
  return {
    names = { "sum" },
    own = { own },
    other = { other },
    start = { g:literal(0, "number") },
    step = { is_compensated and term or g:node("add", "number", own, term) },
    merged = { g:node("add", "number", own, other) },
    finished = { own },
  }
end

---@param task GridTask
---@param reduced Axis[]?
function Reducer:add(task, reduced)
  local g, writer = self.own.compiled.graph, self.own.writer
  local is_sum = reduced and task.term ~= nil
  local is_long = reduced and axes.most_positions(reduced) > SHORT_SUM
  local is_compensated = is_sum and is_long and self.own.has_floats
  local state = is_sum and state_of_sum(g, task.term, is_compensated or false) or states.of(g, task)
  for index, name in ipairs(state.names) do
    local is_whole = #state.names == 1 and task.stores[1] and not task.cycle
    local field = { name = writer:claim(is_whole and "own_" .. writer:name_of(task.node) or name) }
    for _, part in ipairs({ "own", "other", "start", "step", "merged" }) do
      field[part] = state[part][index]
    end
    field.kind, field.is_one_of_several = values.UNIFORMS[field.own.type], #state.names > 1
    field.total = is_compensated and writer:claim("terms") or nil
    table.insert(self.fields, field)
  end
  for index, node in ipairs(task.stores[1] and task.stores or { task.node }) do
    table.insert(self.finished, { task = task, node = node, value = state.finished[index] })
  end
end

---@param own GridKernel
---@param list GridTask[]
---@param is_loaded fun(node: Node): boolean
---@param reduced Axis[]? without it, all of a state is in its fields, and so can go to memory
---@return Reducer
function reducer.of(own, list, is_loaded, reduced)
  local self = { own = own, task = { is_loaded = is_loaded }, fields = {}, finished = {} }
  setmetatable(self, Reducer)
  for _, task in ipairs(list) do
    self:add(task, reduced)
  end
  return self
end

---@param field GridField
---@param role string
---@return string
function Reducer:name(field, role)
  field[role .. "_name"] = field[role .. "_name"]
    or self.own.writer:claim(role .. "_" .. field.name:gsub("^own_", ""))
  return field[role .. "_name"]
end

--- A computer that knows the fields.
---@param site NestSite
---@param role string? the state is in the variables of this role, and not in its own
---@return Computer
function Reducer:computer(site, role)
  local known = setmetatable({}, { __index = site.known })
  for _, field in ipairs(self.fields) do
    known[field.own] = values.of(field.kind, role and self:name(field, role) or field.name)
    known[field.other] = values.of(field.kind, self:name(field, "other"))
  end
  return values.computer(site, self.task, known)
end

--- Makes a statement of each field and the value of one of its nodes.
---@param computer Computer
---@param part "start"|"step"|"merged"
---@param make fun(field: GridField, value: Expression): IRStatement?
---@return IRStatement[] statements which need those of the computer before them
function Reducer:each(computer, part, make)
  local computed = computer:all(tables.pluck(self.fields, part))
  return tables.map(self.fields, function(field, index)
    return make(field, values.as(computed[index], field.kind))
  end)
end

---@param site NestSite
---@param is_again boolean? the variables have been declared
---@return IRStatement[]
function Reducer:start(site, is_again)
  return self:each(self:computer(site), "start", function(field, value)
    if field.total then
      return ir.variable("total", field.total, ir.runtime("no_terms"))
    end
    return is_again and ir.assign(field.name, value) or ir.variable(field.kind, field.name, value)
  end)
end

--- Moves on to the next state. Fields that read each other all change at once.
---@param computer Computer
---@param part "step"|"merged"
---@return IRStatement[]
function Reducer:advance(computer, part)
  local changes = self:each(computer, part, function(field, value)
    if field.total and part == "step" then
      return ir.call(ir.runtime("add_term", ir.address(field.total), value))
    elseif field.is_one_of_several then
      table.insert(computer.statements, ir.let(field.kind, self:name(field, "next"), value))
      value = ir.of(self:name(field, "next"))
    end
    return ir.assign(field.name, value)
  end)
  return ir.all(computer.statements, changes)
end

--- Ends the compensated sums, after their last terms.
---@return IRStatement[]
function Reducer:settle()
  return tables.map(self.fields, function(field)
    return field.total and ir.variable("vec", field.name, ir.runtime("sum_of", field.total))
  end)
end

--- Declares the fields of another state.
---@param role string
---@param value_of fun(field: GridField, index: integer): Expression
---@return IRStatement[]
function Reducer:declare(role, value_of)
  return tables.map(self.fields, function(field, index)
    return ir.let(field.kind, self:name(field, role), value_of(field, index))
  end)
end

--- Merges in another state.
---@param site NestSite
---@param value_of fun(field: GridField, index: integer): Expression
---@return IRStatement[]
function Reducer:merge(site, value_of)
  return ir.all(self:declare("other", value_of), self:advance(self:computer(site), "merged"))
end

--- Merges the states of a team in pairs, until each member has them all. A state of several fields
--- depends on the order of a pair, so then all take that of the first member.
---@param site NestSite
---@return IRStatement[]
function Reducer:combine(site)
  local own = self.own
  local merge = self:merge(site, function(field)
    return own:of_partner(field, "gap")
  end)
  return ir.all(
    ir.loop("team", "gap", { 1, "team", "double" }, merge),
    tables.map(self.fields, function(field)
      return field.is_one_of_several and ir.assign(field.name, own:of_partner(field, "member"))
    end)
  )
end

--- Does something with each value that the tasks have made.
---@param computer Computer one that knows the fields
---@param take fun(computer: Computer, task: GridTask, node: Node, value: Value): IRStatement?
---@return IRStatement[] statements which need those of the computer before them
function Reducer:finish(computer, take)
  local computed = computer:all(tables.pluck(self.finished, "value"))
  return tables.map(self.finished, function(made, index)
    return take(computer, made.task, made.node, computed[index])
  end)
end

return reducer
