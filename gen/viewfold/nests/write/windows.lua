-- The loops of reductions over a sliding window, by the algorithm of van Herk, Gil and Werman. The
-- windows go in blocks of as many as one has elements. The first window of a block is taken from
-- its newest element to its oldest, and the state after each is saved. Each later window is one of
-- those states, merged with the state of the elements that have come since. Nothing is ever
-- subtracted, so nothing drifts.
--
-- Blocks do not depend on each other. So if the vectors lie along the axis on which the window
-- slides, each slot takes a block of its own.

local folds = require("viewfold.nests.write.folds")
local ir = require("viewfold.loops.ir")
local maps = require("viewfold.nests.write.maps")
local nests = require("viewfold.nests")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")
local values = require("viewfold.nests.write.values")

local windows = {}

---@class Slider
---@field window Window
---@field folders Folder[]
---@field saved table<Folder, string[]> the buffers of the states, one for each field
---@field follower NestTask? the only reader of them all
local Slider = {}
Slider.__index = Slider

---@param make fun(folder: Folder): IRStatement[]
---@return IRStatement[]
function Slider:each(make)
  return ir.all(table.unpack(tables.map(self.folders, make)))
end

--- Steps all states over the element that is `age` older than the newest of the site's window.
---@param site NestSite
---@param age Operand
---@return IRStatement[]
function Slider:step(site, age)
  local at_element, roots = sites.at_age(site, self.window, age), {}
  local computer = values.computer(at_element, self.folders[1].task)
  for _, folder in ipairs(self.folders) do
    roots = tables.join(roots, tasks.roots(folder.task))
  end
  computer:name_all(roots)
  local loaded = sites.with(at_element, { known = computer.known })
  return ir.scoped(ir.all(
    computer.statements,
    self:each(function(folder)
      return ir.scoped(folder:advance(loaded, folder.state.step))
    end)
  ))
end

--- Stores the values of the site's window, or gives them to the follower.
---@param site NestSite
---@param states "names"|"nexts" the variables that have its states
---@return IRStatement[]
function Slider:finish(site, states)
  local known = {}
  local finished = self:each(function(folder)
    if not self.follower then
      return folder:finish(site, folder[states])
    end
    local statements, computed = folder:compute(site, folder.state.finished, folder[states])
    for index, node in ipairs(folder.task.stores) do
      local kind = values.kind_at(site, node.type)
      known[node] = values.of(kind, values.as(computed[index], kind))
    end
    return statements
  end)
  return ir.scoped(ir.all(finished, self.follower and maps.at(site, self.follower, known)))
end

--- The site of a window. With a block in each slot, it also counts the slots that have one.
---@param site NestSite
---@param position string
---@return NestSite
---@return IRStatement|false count
function Slider:enter(site, position)
  local axis = self.window.axis
  local count = site.pace
    and ir.runtime("spaced_slots_before", site.kernel:length(axis), position, site.pace)
  return sites.at(site, axis, position), count and ir.let("slots", "count", count) or false
end

---@param site NestSite
---@param first string
---@return IRStatement[]
function Slider:first_window(site, first)
  local offset, at_first, count = self.window.offset, self:enter(site, first)
  local age = site.kernel:name(offset, "age")
  local save = self:each(function(folder)
    return folder:each_field(function(index)
      return ir.assign(ir.item(self.saved[folder][index], age), folder.names[index])
    end)
  end)
  return ir.scoped(
    ir.all(
      count,
      self:each(function(folder)
        return folder:start(site)
      end),
      sites.loop("serial", age, { 0, site.kernel:length(offset) }, self:step(at_first, age), save),
      self:finish(at_first, "names")
    )
  )
end

---@param site NestSite
---@param first string
---@return IRStatement[]
function Slider:later_windows(site, first)
  local kernel, window = site.kernel, self.window
  local later, width = kernel:name(window.axis), ir.of(kernel:length(window.offset))
  local at_later, count = self:enter(site, later)
  local merge = self:each(function(folder)
    local recall = folder:each_field(function(index, kind)
      local saved = ir.item(self.saved[folder][index], width - 1 - (ir.of(later) - first))
      return ir.let(kind, folder.others[index], saved)
    end)
    return ir.all(recall, folder:next(at_later, folder.state.merged))
  end)
  local range =
    { ir.of(first) + 1, ir.runtime("at_most", ir.of(first) + width, kernel:length(window.axis)) }
  return ir.scoped(
    ir.all(
      self:each(function(folder)
        return folder:start(site)
      end),
      sites.loop(
        "serial",
        later,
        range,
        count,
        self:step(at_later, 0),
        merge,
        self:finish(at_later, "nexts")
      )
    )
  )
end

---@param site NestSite
---@param loop NestLoop
---@return Slider
local function slider_for(site, loop)
  local self = { window = loop.window, folders = {}, saved = {} }
  for _, task in
    ipairs(loop.body --[=[@as NestTask[]]=])
  do
    local folder = task.window and folds.folder(site, task)
    if folder then
      self.folders[#self.folders + 1] = folder
      self.saved[folder] = folder:each_field(function(index, kind)
        return site.kernel:take_buffer(
          folder.names[index] .. "_saved",
          kind,
          { { axis = task.window.offset } }
        )
      end)
    else
      self.follower = task
    end
  end
  return setmetatable(self, Slider)
end

--- Vectors along another axis go inside the loop over the blocks, so that they share cache lines.
---@param site NestSite
---@param loop NestLoop
---@return IRStatement[]
function windows.write(site, loop)
  local slider, kernel, axis = slider_for(site, loop), site.kernel, loop.axis
  local task, offset = slider.folders[1].task, slider.window.offset
  local first, vector = kernel:name(axis, "first"), task.vector
  local pace = ir.runtime("at_least", kernel:length(offset), 1)
  local others = nests.open_axes(task) & ~offset.bit & ~(vector and vector.bit or 0)
  local function block(inner)
    return ir.all(slider:first_window(inner, first), slider:later_windows(inner, first))
  end
  return sites.each(site, sites.in_order(site, others), nil, function(outer)
    local spaced = sites.with(outer, { vector = axis, count = "count", pace = pace })
    local range = { 0, kernel:length(axis), vector == axis and pace * sites.WIDTH or pace }
    local body = vector == axis and block(spaced) or sites.each(outer, { vector }, vector, block)
    return sites.loop("serial", first, range, body)
  end)
end

return windows
