-- A schedule of nests in words, under the names that its C has.

local axes = require("viewfold.formula.axes")
local nests = require("viewfold.nests")
local ports = require("viewfold.nests.write.ports")
local tables = require("viewfold.support.tables")
local write = require("viewfold.nests.write")

local outline = {}

---@param g Graph
---@param set integer
---@return string
local function spell(g, set)
  return set == 0 and "none" or axes.spell(axes.within(tables.join({ axes.LANE }, g.axes), set))
end

---@param compiled Formula
---@return string[][]
local function named_values(compiled)
  local named = compiled.named
  local names = tables.filter(tables.sorted_keys(named), function(name)
    return named[name] and named[name].op ~= "index"
  end)
  table.sort(names, function(a, b)
    return named[a].id < named[b].id or named[a].id == named[b].id and a < b
  end)
  return tables.map(names, function(name)
    return { name, spell(compiled.graph, named[name].axes) }
  end)
end

---@param extent Extent
---@return string
local function spell_extent(extent)
  local part = extent.is_ring and "the latest %d of %s" or "%d of %s"
  return extent.size and part:format(extent.size, extent.axis.name) or "#" .. extent.axis.name
end

---@param own NestKernel
---@return string[][]
local function kept_values(own)
  local rows = {}
  for _, task in ipairs(own.program.tasks) do
    for _, node in ipairs(task.stores) do
      local extents = tables.map(own.program.storage[task].extents, spell_extent)
      rows[#rows + 1] =
        { own.writer:name_of(node), extents[1] and table.concat(extents, " x ") or "one value" }
    end
  end
  return rows
end

---@param own NestKernel after its loops have been written
---@return string[][]
local function scratch(own)
  return tables.map(own.buffers, function(buffer)
    local factors = tables.map(buffer.axes, function(axis)
      return "#" .. axis.name
    end)
    local blocks = tables.map(buffer.blocks, function(axis)
      return spell_extent({ axis = axis, size = own.block })
    end)
    factors = tables.join(blocks, factors)
    factors = tables.join(
      { (buffer.factor > 1 or #factors == 0) and tostring(buffer.factor) or nil },
      factors
    )
    local item = buffer.type:find("vec") and "vectors"
      or buffer.type == "number" and "numbers"
      or "integers"
    return { buffer.name, ("%s %s for each thread"):format(table.concat(factors, " x "), item) }
  end)
end

---@param own NestKernel
---@param task NestTask
---@return string
local function describe_task(own, task)
  local g, node, names =
    own.compiled.graph, task.node, tables.map(task.stores, function(stored)
      return own.writer:name_of(stored)
    end)
  local parts, open = {}, nests.open_axes(task)
  parts[1] = task.output and "writes " .. task.output.name
    or "computes " .. table.concat(names, ", ")
  parts[#parts + 1] = open & task.aligned ~= 0 and "for each " .. spell(g, open & task.aligned)
    or nil
  if task.kind ~= "map" then
    parts[#parts + 1] = "over " .. axes.spell(node.along.over)
    parts[#parts + 1] = node.along.placed[1]
      and "sent to positions on " .. axes.spell(node.along.placed)
  end
  parts[#parts + 1] = task.vector and "in vectors along " .. task.vector.name
    or task.dot and "in dot products of bytes along " .. task.dot.name
    or nil
  parts[#parts + 1] = task.inner_dots and "with dot products of bytes" or nil
  return table.concat(parts, ", ")
end

---@param own NestKernel
---@param items (NestLoop|NestTask)[]
---@param indent string
---@return string[][]
local function loops(own, items, indent)
  local rows = {}
  for _, item in ipairs(items) do
    if item.body then
      local each = item.block and ("each block of %d of "):format(item.block) or "each "
      each = item.window and "each window along " or each
      rows[#rows + 1] =
        { indent .. "for " .. each .. item.axis.name .. (item.descends and ", backwards" or "") }
      rows = tables.join(rows, loops(own, item.body, indent .. "  "))
    else
      rows[#rows + 1] = {
        indent .. describe_task(own, item --[[@as NestTask]]),
      }
    end
  end
  return rows
end

---@param op Description
---@return Section[]
function outline.of(op)
  local planned = op.compiled.nests --[[@as Nests]]
  local own = ports.kernel(op, planned.split)
  write.loops(own, planned.along)
  local rows = loops(own, planned.along.items, "")
  rows[#rows + 1] =
    { "Threads share the lanes" .. (planned.split and " or " .. planned.split.name or "") .. "." }
  rows[#rows + 1] = planned.across
    and { "Where the lanes are adjacent, other loops take them in vectors." }
  return {
    { title = "Axes", rows = named_values(op.compiled) },
    { title = "Kept values", rows = kept_values(own) },
    { title = "Scratch", rows = scratch(own) },
    { title = "Loops", rows = rows },
  }
end

return outline
