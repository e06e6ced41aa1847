-- The loops of a sum of products of bytes. Its factors are `shorts`, vectors of 16-bit integers,
-- and `dots` is a vector of partial sums.
--
-- A short sum, such as that of a quantised block, is taken for several blocks in turn. One
-- transposition then adds up the partial sums of them all.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")

local dots = {}

-- Up to this many terms, a sum is short, and its loops are unrolled.
local SHORT = 128

local SHORTS, BLOCKS, RUN = ir.of("VF_SHORTS"), ir.of("VF_DOTS"), ir.of("VF_BYTES_PER_RUN")

---@param computer Computer for what is uniform
---@param site NestSite with the vector
---@param node Node
---@return Expression
local function shorts_of(computer, site, node)
  if not axes.has(node.axes, site.vector) then
    return ir.runtime("shorts_of", computer:named(node).expression)
  elseif node.op == "operand" then
    return access.move_integers("get_shorts", site, site.kernel.places[node])
  end
  local a = shorts_of(computer, site, node[1])
  if node.op == "shr" then
    return ir.runtime("shorts_shr", a, computer:named(node[2]).expression)
  end
  return ir.operation(node.op, "shorts", { a, node[2] and shorts_of(computer, site, node[2]) })
end

--- Adds the products on a range of the task's axis to `sum`.
---@param site NestSite
---@param task NestTask
---@param sum Expression
---@param kind "vector"|"unrolled"
---@param range Operand[]
---@return IRStatement
local function add_products(site, task, sum, kind, range)
  local writer, axis = site.kernel.writer, task.dot --[[@as Axis]]
  local name, computer = site.kernel:name(axis), values.computer(site, task)
  local inner = sites.with(sites.at(site, axis, name), { vector = axis, count = "count" })
  local factors = tables.map({ 1, 2 }, function(side)
    local factor = task.node[1][side]
    return ir.let(
      "shorts",
      writer:claim((factor.name or writer:name_of(factor)) .. "_shorts"),
      shorts_of(computer, inner, factor)
    )
  end)
  return sites.loop(
    kind,
    name,
    { range[1], range[2], SHORTS },
    ir.let("slots", "count", ir.runtime("shorts_before", range[2], name)),
    computer.statements,
    factors,
    ir.assign(sum, ir.runtime("add_products", sum, factors[1].name, factors[2].name, "count"))
  )
end

---@param site NestSite
---@param task NestTask
---@param others Axis[] the other axes that it sums over
---@param sum Expression
---@return IRStatement
local function add_block(site, task, others, sum)
  local axis = others[1]
  if not axis then
    return add_products(site, task, sum, "unrolled", { 0, task.dot.length })
  end
  local name = site.kernel:name(axis)
  local inner = add_block(sites.at(site, axis, name), task, { table.unpack(others, 2) }, sum)
  return sites.loop("unrolled", name, { 0, axis.length }, inner)
end

---@param site NestSite
---@param task NestTask
---@param blocks Axis
---@param others Axis[]
---@return IRStatement
local function write_short(site, task, blocks, others)
  local tile, name = site.kernel:name(blocks, "tile"), site.kernel:name(blocks)
  local first, last = sites.range(site, blocks)
  local at_tile = sites.with(sites.at(site, blocks, tile), { vector = blocks, count = "cells" })
  return sites.loop(
    "vector",
    tile,
    { first, last, BLOCKS },
    ir.let("slots", "cells", ir.runtime("dots_before", last, tile)),
    ir.buffer("dots", "dots", BLOCKS),
    sites.loop(
      "unrolled",
      "u",
      { 0, BLOCKS },
      ir.let("int", name, ir.runtime("at_most", ir.of(tile) + "u", ir.of(last) - 1)),
      ir.assign(ir.item("dots", "u"), ir.runtime("no_dots")),
      add_block(sites.at(site, blocks, name), task, others, ir.item("dots", "u"))
    ),
    ir.call(access.move_integers("put_dots", at_tile, site.kernel.places[task.node], "dots"))
  )
end

--- The partial sums go to a total of 64 bits before they could wrap.
---@param site NestSite
---@param task NestTask
---@param others Axis[]
---@return IRStatement[]
local function write_long(site, task, others)
  local kernel, axis = site.kernel, task.dot --[[@as Axis]]
  local run, ending, length =
    kernel:name(axis, "run"), kernel:name(axis, "end"), kernel:length(axis)
  local function add_runs(inner)
    return sites.loop(
      "serial",
      run,
      { 0, length, RUN },
      ir.let("int", ending, ir.runtime("at_most", ir.of(run) + RUN, length)),
      ir.variable("dots", "dots", ir.runtime("no_dots")),
      add_products(inner, task, ir.of("dots"), "vector", { run, ending }),
      ir.assign("sums", "sums" + ir.runtime("sum_of_dots", "dots"))
    )
  end
  local store = access.store(site, kernel.places[task.node], {}, ir.of("sums"))
  return ir.all(ir.variable("int", "sums", 0), sites.each(site, others, nil, add_runs), store)
end

---@param site NestSite
---@param task NestTask
---@return IRStatement[]
function dots.write(site, task)
  local over, terms = axes.set_of(task.node.along.over), 1.0
  for _, axis in ipairs(task.node.along.over) do
    terms = terms * (axis.length or math.huge)
  end
  local kept = sites.in_order(site, nests.open_axes(task) & ~over)
  local others = sites.in_order(site, over & ~task.dot.bit)
  local blocks = terms <= SHORT and table.remove(kept)
  return sites.each(site, kept, nil, function(outer)
    return blocks and write_short(outer, task, blocks, others) or write_long(outer, task, others)
  end)
end

return dots
