-- The reductions whose states go through memory: into groups, and over a sliding window. Each
-- state belongs to one work item, so there are no atomics, and the order is the same in every run.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local places = require("viewfold.grids.write.places")
local reducer = require("viewfold.grids.write.reducer")
local rows = require("viewfold.grids.write.rows")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")

local spread = {}

--- A state for each position on some axes.
---@class StateTable
---@field reducer Reducer
---@field places NestPlace[] one for each field
local States = {}
States.__index = States

---@param own GridKernel
---@param pass GridPass
---@param list Axis[]
---@return StateTable
local function states_on(own, pass, list)
  local self = { reducer = reducer.of(own, pass.tasks, pass.is_loaded) }
  self.places = tables.map(self.reducer.fields, function(field)
    return places.in_scratch(own, field.name, field.own.type, list)
  end)
  return setmetatable(self, States)
end

---@param site NestSite
---@return fun(field: GridField, index: integer): Expression
function States:loader(site)
  return function(field, index)
    local held = access.load(site, self.places[index], {}, field.kind == "vec" and "vec" or "int")
    return field.kind == "bool" and ir.index("ne", held, 0) or held
  end
end

---@param site NestSite
---@return IRStatement[]
function States:fetch(site)
  return tables.map(self.reducer.fields, function(field, index)
    return ir.variable(field.kind, field.name, self:loader(site)(field, index))
  end)
end

---@param site NestSite
---@return IRStatement[]
function States:save(site)
  return tables.map(self.reducer.fields, function(field, index)
    local value = values.stored(site, values.of(field.kind, field.name), field.own.type)
    return access.store(site, self.places[index], {}, value)
  end)
end

---@param site NestSite
---@param role string?
---@return IRStatement[]
function States:deliver(site, role)
  local computer = self.reducer:computer(site, role)
  local stores = self.reducer:finish(computer, places.deliver)
  return ir.scoped(ir.all(computer.statements, stores))
end

---@param site NestSite
---@return IRStatement[]
function States:step(site)
  return self.reducer:advance(self.reducer:computer(site), "step")
end

-- ---- Into groups ----

--- Takes an element into its group, if that exists and belongs to this member.
---@param site NestSite
---@param pass GridPass
---@param groups StateTable
---@return IRStatement[]
local function send(site, pass, groups)
  local own = site.kernel --[[@as GridKernel]]
  local known = setmetatable({}, { __index = site.known })
  local computer, at_group = values.computer(site, pass, known), site
  local spots = computer:locate(graph.spots(pass.tasks[1].node))
  local is_mine, number
  for _, spot in ipairs(spots) do
    local within = ir.runtime("within", spot.first, own:length(spot.axis))
    is_mine = is_mine and ir.operation("both", "bool", { is_mine, within }) or within
    at_group = sites.at(at_group, spot.axis, spot.first)
  end
  for _, axis in ipairs(pass.shared) do
    number = number and number * own:length(axis) + at_group.at[axis] or ir.of(at_group.at[axis])
  end
  local is_owner = ir.index("eq", ir.index("rem", number, "team"), "member")
  local step = groups:step(sites.with(site, { known = known }))
  local work = ir.all(groups:fetch(at_group), step, groups:save(at_group))
  return ir.all(
    computer.statements,
    sites.when(ir.operation("both", "bool", { is_mine, is_owner }), work)
  )
end

--- Every member looks at every element, and takes those of its own groups.
---@param site NestSite
---@param pass GridPass
---@param range Operand[]
---@return IRStatement[]
function spread.scatter(site, pass, range)
  local own = site.kernel --[[@as GridKernel]]
  local task = pass.tasks[1]
  local groups = states_on(own, pass, tables.join({ places.SLOT }, pass.shared))
  local elements =
    axes.within(own.order, axes.set_of(pass.reduced) | axes.set_of(pass.shared) & task.aligned)
  return {
    rows.share(site, pass.shared, range, function(inner)
      return ir.all(groups.reducer:start(inner), groups:save(inner))
    end),
    sites.when(
      ir.index("lt", range[1], range[2]),
      rows.serially(site, elements, function(inner)
        return send(inner, pass, groups)
      end)
    ),
    rows.share(site, pass.shared, range, function(inner)
      return ir.all(groups:fetch(inner), groups:deliver(inner))
    end),
  }
end

-- ---- Over a sliding window ----
-- The algorithm is that of nests/write/windows.lua, with a work item for each block of windows. The
-- grid has a row for each window, so the blocks go to its first rows, and the others have nothing
-- to do.

---@param site NestSite
---@param window Window
---@param suffixes StateTable
---@param size Operand of a block
---@return IRStatement[]
local function block_of_windows(site, window, suffixes, size)
  local own = site.kernel --[[@as GridKernel]]
  local folder = suffixes.reducer
  local first, later = own:name(window.axis, "first"), own:name(window.axis, "later")
  local age, width = own:name(window.offset, "age"), own:length(window.offset)
  local length, at_later = own:length(window.axis), sites.at(site, window.axis, later)
  local at_first = sites.at(site, window.axis, first)
  local merging = folder:computer(at_later)
  local merged = folder:each(merging, "merged", function(field, value)
    return ir.let(field.kind, folder:name(field, "whole"), value)
  end)
  return ir.all(
    ir.let("int", first, ir.of(site.at[window.axis]) * size),
    folder:start(site),
    sites.loop(
      "serial",
      age,
      { 0, width },
      suffixes:step(sites.at_age(at_first, window, age)),
      ir.let("int", later, ir.of(first) + (ir.of(width) - 1 - age)),
      sites.when(ir.index("lt", later, length), suffixes:save(at_later))
    ),
    suffixes:deliver(at_first),
    folder:start(site, true),
    sites.loop(
      "serial",
      later,
      { ir.of(first) + 1, ir.runtime("at_most", ir.of(first) + width, length) },
      ir.scoped(suffixes:step(sites.at_age(at_later, window, 0))),
      folder:declare("other", suffixes:loader(at_later)),
      merging.statements,
      merged,
      suffixes:deliver(at_later, "whole")
    )
  )
end

--- Within a recurrence, the window's axis is no part of the grid, and the members share the blocks.
---@param site NestSite
---@param pass GridPass
---@param range Operand[]
---@return IRStatement[]
function spread.window(site, pass, range)
  local own = site.kernel --[[@as GridKernel]]
  local task = pass.tasks[1]
  local window = task.window --[[@as Window]]
  local suffixes = states_on(own, pass, axes.within(own.order, task.aligned))
  local size = ir.runtime("at_least", own:length(window.offset), 1)
  local last_block = (ir.of(own:length(window.axis)) - 1) / size
  local function block(inner)
    local exists = ir.index("le", inner.at[window.axis], last_block)
    return sites.when(exists, block_of_windows(inner, window, suffixes, size))
  end
  return { pass.shared[1] and rows.share(site, pass.shared, range, block) or block(site) }
end

return spread
