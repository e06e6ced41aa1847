-- Packs the operands of a product of matrices into panels, as BLAS does, if its tiles read them
-- with a large stride. Otherwise each step would take another cache line, and rows a power of two
-- apart would evict each other.
--
-- A kernel on pointers does without, since its caller would have to bring the scratch.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")
local vectorize = require("viewfold.nests.vectorize")

local panels = {}

-- The vectors of a tile whose rows share them.
panels.WIDTH = 2

-- From so many rows on, their arithmetic outweighs the gathering of a panel.
local LEAST_ROWS = 32

-- A sum of more terms spends little of its time on adding up slots.
local MOST_TERMS = 256

-- Each step of a panel is in another row of the matrix, where no processor prefetches by itself.
local STEPS_AHEAD = 16

--- Transposes the part of a value that a block of rows reads, and lets the site read that.
---@param site NestSite
---@param sum Sum
---@param node Node
---@param rows Axis
---@return IRStatement[]
local function pack_rows(site, sum, node, rows)
  local kernel, extents = site.kernel, sites.extents(site, tables.join({ rows }, sum.inner))
  local copy = kernel:make_place(kernel.writer:name_of(node) .. "_rows", "number", extents)
  site.copies[node] = copy
  return sites.each(site, tables.join(sum.inner, { rows }), sum.inner[#sum.inner], function(at)
    return access.store(at, copy, {}, access.load(at, kernel.places[node], {}, "vec"))
  end)
end

--- Takes the buffers for a long sum whose tiles go through a block of rows for each few columns.
---@param site NestSite
---@param sum Sum gets its panels
---@return NestSite packed
---@return IRStatement[]
function panels.prepare(site, sum)
  local kernel, task, rows = site.kernel, sum.task, sum.outer[#sum.outer]
  local packed, statements, inner = sites.with(site, { copies = {} }), {}, axes.set_of(sum.inner)
  local has_columns = sum.sizes[task.vector] == panels.WIDTH and rows ~= task.vector
  if kernel.is_on_pointers or not (has_columns and sum.sizes[rows] and site.blocks[rows]) then
    return site, {}
  end
  for _, read in ipairs(task.reads) do
    local node = read.source
    local open = #read.spots == 0 and node.type == "number" and node.axes & nests.open_axes(task)
      or 0
    if open & inner ~= 0 and axes.has(open, task.vector) and not axes.has(open, rows) then
      local shape =
        tables.join(sites.extents(site, sum.inner), { { axis = task.vector, size = panels.WIDTH } })
      sum.panels[node] = kernel:take_buffer(kernel.writer:name_of(node) .. "_panel", "vec", shape)
    elseif
      open == inner | rows.bit
      and not read.producer
      and kernel.places[node].strides[rows] == 1
    then
      statements = ir.all(statements, pack_rows(packed, sum, node, rows))
    end
  end
  return packed, statements
end

--- A product whose tensors are adjacent along the summed axis has its vectors there, and must add
--- up their slots for each result. If the sums are short, it is quicker to gather its columns into
--- a panel.
---@param site NestSite
---@param task NestTask
---@return NestTask? by_columns the same with vectors along the columns
---@return Expression? pays it must not depend on a thread's share, since the two round differently
function panels.by_columns(site, task)
  local is_summed = task.vector and axes.has(vectorize.inner_axes(task), task.vector)
  local reused = is_summed and vectorize.reused_axes(task) & nests.open_axes(task) or 0
  local list = sites.in_order(site, reused)
  local rows, columns = list[1], list[2]
  if columns and site.blocks[columns] then
    rows, columns = columns, rows
  end
  local has_subscripts = #task.node.along.placed > 0
    or tables.any(task.reads, function(read)
      return #read.spots > 0
    end)
  if
    #list ~= 2
    or site.kernel.is_on_pointers
    or has_subscripts
    or not site.blocks[rows]
    or site.blocks[columns]
  then
    return nil
  elseif #vectorize.narrow_integers(task, columns) > 0 then
    return nil
  end
  local has_rows = ir.index("ge", site.kernel:length(rows), LEAST_ROWS)
  local is_short = ir.index("le", site.kernel:length(task.vector), MOST_TERMS)
  local pays = ir.operation("and", "bool", { has_rows, is_short })
  return setmetatable({ vector = columns, is_gathered = true }, { __index = task }), pays
end

--- A vector of columns. The first tile of a block loads it and, if there are more tiles, leaves it
--- in the panel for them.
---@param site NestSite
---@param sum Sum
---@param node Node
---@param column Operand its place in the tile
---@return IRStatement[]
---@return Value
function panels.load(site, sum, node, column)
  local kernel, rows = site.kernel, sum.outer[#sum.outer]
  local first, last = sites.range(site, rows)
  local name = kernel.writer:name_of(node)
  local item = ir.item(sum.panels[node], ir.of("steps") * panels.WIDTH + column)
  local has_more = ir.index("gt", ir.of(last) - first, ir.runtime("group", sum.sizes[rows]))
  local loading = ir.assign(name, access.load(site, kernel.places[node], {}, "vec"))
  local is_first = ir.index("eq", kernel:name(rows, "tile"), first)
  local asking = not sum.task.is_gathered
    and access.prefetch(site, kernel.places[node], sum.inner[#sum.inner], STEPS_AHEAD)
  local packing = ir.all(asking, loading, ir.when(has_more, ir.assign(item, name)))
  local choice = ir.when(is_first, packing, ir.assign(name, item))
  return { ir.buffer("vec", name), choice }, values.of("vec", name)
end

return panels
