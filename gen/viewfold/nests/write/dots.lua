-- The loops of a sum of products of bytes. Its factors are `int8s` or `shorts`, vectors of 8 or 16
-- bits, and `dots` is a vector of partial sums. A kernel on pointers has only shorts.
--
-- A short sum, such as that of a quantised block, is taken for a vector of blocks in turn. One
-- transposition then adds up the partial sums of them all.

local access = require("viewfold.nests.write.access")
local axes = require("viewfold.formula.axes")
local ir = require("viewfold.loops.ir")
local nests = require("viewfold.nests")
local planning = require("viewfold.nests.dots")
local sites = require("viewfold.nests.write.sites")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")

local dots = {}

local RUN = ir.of("VF_BYTES_PER_RUN")

-- VF_INT8S, where it is largest.
local MOST_INT8S = 32

local FACTORS = {
  shorts = { width = ir.of("VF_SHORTS"), add = "add_products" },
  int8s = { width = ir.of("VF_INT8S"), add = "add_int8_products" },
}

---@param computer Computer for what is uniform
---@param site NestSite with the vector
---@param node Node
---@param type "shorts"|"int8s"
---@return Expression
local function factor_of(computer, site, node, type)
  if not axes.has(node.axes, site.vector) then
    return ir.runtime(type .. "_of", computer:named(node).expression)
  elseif node.op == "operand" then
    return access.load_bytes(site, site.kernel.places[node], type)
  end
  local a = factor_of(computer, site, node[1], type)
  if node.op == "shr" then
    return ir.runtime(type .. "_shr", a, computer:named(node[2]).expression)
  end
  return ir.operation(node.op, type, { a, node[2] and factor_of(computer, site, node[2], type) })
end

--- The factor that more sums share goes second. It takes more work, which is then done only once.
---@param product Node
---@return Node[]
local function in_order(product)
  local a, b = product[1], product[2]
  return axes.count(a.axes) < axes.count(b.axes) and { b, a } or { a, b }
end

--- Adds the products on a range of the task's axis to `sum`.
---@param site NestSite
---@param task NestTask
---@param sum Expression
---@param kind "vector"|"unrolled"
---@param range Operand[]
---@param type "shorts"|"int8s"
---@return IRStatement
local function add_products_of(site, task, sum, kind, range, type)
  local writer, axis = site.kernel.writer, task.dot --[[@as Axis]]
  local name, computer = site.kernel:name(axis), values.computer(site, task)
  local count = site.kernel:name(axis, "count")
  local inner = sites.with(sites.at(site, axis, name), { vector = axis, count = count })
  local factors = tables.map(in_order(task.node[1]), function(factor)
    local wanted = (factor.name or writer:name_of(factor)) .. "_" .. type
    return ir.let(type, writer:claim(wanted), factor_of(computer, inner, factor, type))
  end)
  local step = ir.runtime(FACTORS[type].add, sum, factors[1].name, factors[2].name, count)
  return sites.loop(
    kind,
    name,
    { range[1], range[2], FACTORS[type].width },
    ir.let("slots", count, ir.runtime(type .. "_before", range[2], name)),
    computer.statements,
    factors,
    ir.assign(sum, step)
  )
end

--- The same in the better type. A block that would not fill a vector of int8s takes shorts.
---@param site NestSite
---@param task NestTask
---@param sum Expression
---@param kind "vector"|"unrolled"
---@param range Operand[]
---@return IRStatement
local function add_products(site, task, sum, kind, range)
  local function loop(type)
    return add_products_of(site, task, sum, kind, range, type)
  end
  local length = task.dot.length or math.huge
  if site.kernel.is_on_pointers or not planning.has_int8s(task) then
    return loop("shorts")
  elseif length >= MOST_INT8S then
    return loop("int8s")
  end
  return ir.when(ir.index("le", FACTORS.int8s.width, length), loop("int8s"), loop("shorts"))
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

--- The operands of which a task takes each element only once. They are likely to come from memory.
---@param task NestTask
---@return Node[]
local function streamed(task)
  return tables.map(task.reads, function(read)
    local is_whole = axes.without_lane(task.axes & ~read.axes) == 0
    return not read.producer and #read.spots == 0 and is_whole and read.source
  end)
end

--- The value of a short sum where the loops stand. Idle slots repeat the last block. Each slot
--- asks for its next block, since the processor loses track of so many short runs.
---@param site NestSite
---@param task NestTask
---@return IRStatement[]
---@return Value
function dots.compute(site, task)
  local kernel, blocks = site.kernel, site.vector
  local others = sites.in_order(site, axes.set_of(task.node.along.over) & ~task.dot.bit)
  local sums, alone = kernel.writer:claim("dots"), sites.with(site, { vector = false })
  if not blocks then
    local adding = add_block(alone, task, others, ir.of(sums))
    local total = values.of("int", ir.runtime("sum_of_dots", sums))
    return { ir.variable("dots", sums, ir.runtime("no_dots")), adding }, total
  end
  local slot, name = kernel:name(blocks, "slot"), kernel:name(blocks, "own")
  local within = site.count == sites.WIDTH and slot
    or ir.runtime("at_most", slot, ir.of(site.count) - 1)
  local at_block = sites.at(alone, blocks, name)
  local start = at_block
  for _, axis in ipairs(task.node.along.over) do
    start = sites.at(start, axis, 0)
  end
  local each_block = sites.loop(
    "unrolled",
    slot,
    { 0, sites.WIDTH },
    ir.let("int", name, ir.of(site.at[blocks]) + within),
    tables.map(streamed(task), function(operand)
      return access.prefetch(start, kernel.places[operand], blocks, sites.WIDTH)
    end),
    ir.assign(ir.item(sums, slot), ir.runtime("no_dots")),
    add_block(at_block, task, others, ir.item(sums, slot))
  )
  return { ir.buffer("dots", sums, sites.WIDTH), each_block },
    values.of("ivec", ir.runtime("sums_of_dots", sums))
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
  local over = axes.set_of(task.node.along.over)
  local kept = sites.in_order(site, nests.open_axes(task) & ~over)
  local blocks = planning.is_short(task) and kept[#kept] or nil
  return sites.each(site, kept, blocks, function(inner)
    if not blocks then
      return write_long(inner, task, sites.in_order(site, over & ~task.dot.bit))
    end
    local statements, value = dots.compute(inner, task)
    return ir.all(
      statements,
      access.store(inner, site.kernel.places[task.node], {}, value.expression)
    )
  end)
end

return dots
