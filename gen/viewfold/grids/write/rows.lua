-- The loops in which the members of a team share the positions of a row. A member takes every
-- team-th, so that neighbours read neighbouring memory.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local sites = require("viewfold.nests.write.sites")
local stages = require("viewfold.grids.stages")
local tables = require("viewfold.support.tables")
local values = require("viewfold.nests.write.values")

local rows = {}

--- Goes to a site whose lane has changed, if one of some axes changes it.
---@param site NestSite
---@param list Axis[] those that have just been given positions
---@return IRStatement[]
---@return NestSite
local function enter(site, list)
  if axes.set_of(list) & (axes.LANE.bit | stages.REPEAT.bit) == 0 then
    return {}, site
  end
  return (site.kernel --[[@as GridKernel]]):enter_lane(site)
end

--- Splits a number into positions on some axes, in row-major order.
---@param site NestSite
---@param list Axis[]
---@param number Operand
---@return IRStatement[]
---@return NestSite
function rows.locate(site, list, number)
  local own = site.kernel --[[@as GridKernel]]
  local lets = {}
  for index = #list, 1, -1 do
    local axis = list[index]
    local position = index == 1 and number or ir.index("rem", number, own:length(axis))
    if position ~= own:name(axis) then
      table.insert(lets, 1, ir.let("int", own:name(axis), position))
    end
    site, number =
      sites.at(site, axis, own:name(axis)), index > 1 and ir.of(number) / own:length(axis) or 0
  end
  local entering, inner = enter(site, list)
  return ir.all(lets, entering), inner
end

--- The name of a loop's counter through some axes.
---@param own NestKernel
---@param list Axis[]
---@return string
local function counter_of(own, list)
  return #list == 1 and own:name(list[1]) or "at"
end

--- Nested loops of one work item.
---@param site NestSite
---@param list Axis[]
---@param body Body
---@return IRStatement[]
function rows.serially(site, list, body)
  return sites.each(site, list, nil, function(inner)
    local entering, entered = enter(inner, list)
    return ir.all(entering, body(entered))
  end)
end

---@param site NestSite
---@param list Axis[]
---@param range Operand[] the first position of this member, and where all end
---@param body Body
---@return IRStatement
function rows.share(site, list, range, body)
  local counter = counter_of(site.kernel, list)
  local lets, inner = rows.locate(site, list, counter)
  return sites.loop("team", counter, { range[1], range[2], "team" }, lets, body(inner))
end

-- ---- With values in registers ----
-- A member takes its positions in chunks, whose loops are unrolled so that an array can be
-- registers. If a row is one chunk, later passes find their values there. Otherwise they load or
-- compute them again. `left` counts the positions from a member's first one to the end of the row,
-- as far as a chunk could reach, so that each test is of 32 bits.

---@param site NestSite
---@param pass GridPass
---@param body Body
---@param is_clamped boolean? it has no test, and repeats the last position of the row
---@return IRStatement
local function each_in_chunk(site, pass, body, is_clamped)
  local own = site.kernel --[[@as GridKernel]]
  local counter, offset = counter_of(own, pass.shared), ir.of("u") * (own:spacing() or "team")
  local lets, inner = rows.locate(site, pass.shared, counter)
  local position = "first"
    + (is_clamped and ir.runtime("lesser", offset, "left" - ir.of(1)) or offset)
  local work = ir.all(ir.let("int", counter, position), lets, body(inner))
  work = is_clamped and work or { sites.when(ir.index("lt", offset, "left"), work) }
  return sites.loop("unrolled", "u", { 0, own:chunk() }, work)
end

---@param own GridKernel
---@param node Node
---@return Expression
local function register(own, node)
  return ir.item(own.kept[node], "u")
end

--- Puts some values of a chunk into their registers, in a loop of its own and without tests. A
--- compiler then has all of its loads under way at once.
---@param site NestSite
---@param pass GridPass
---@param nodes Node[]
---@return IRStatement|false
local function fill(site, pass, nodes)
  return nodes[1] ~= nil
    and each_in_chunk(site, pass, function(inner)
      local computer = values.computer(inner, pass, setmetatable({}, { __index = site.known }))
      local stores = tables.map(nodes, function(node)
        local value = node.op == "operand" and computer:compute(node) or computer:all({ node })[1]
        return ir.assign(register(site.kernel --[[@as GridKernel]], node), value.expression)
      end)
      return ir.all(computer.statements, stores)
    end, true)
end

--- The same as rows.share for a pass, which may keep values or recall them.
---@param site NestSite
---@param pass GridPass
---@param range Operand[]
---@param body Body
---@return IRStatement[]
function rows.share_pass(site, pass, range, body)
  local own = site.kernel --[[@as GridKernel]]
  local loaded, computed = {}, {}
  if not pass.saves[1] and not pass.recalls[1] then
    return { rows.share(site, pass.shared, range, body) }
  end
  local arrays = tables.map(graph.in_order(pass.saves), function(node)
    own.kept[node] = own.writer:claim((node.name or own.writer:name_of(node)) .. "_kept")
    table.insert(node.op == "operand" and loaded or computed, node)
    return ir.buffer("vec", own.kept[node], own:chunk())
  end)
  local work = each_in_chunk(site, pass, function(inner)
    local known = setmetatable({}, { __index = site.known })
    for _, node in ipairs(tables.join(loaded, pass.recalls)) do
      known[node] = values.of("vec", register(own, node))
    end
    local computer = values.computer(inner, pass, known)
    for _, node in ipairs(computed) do
      local value = computer:bind(node, computer:all({ node })[1])
      table.insert(computer.statements, ir.assign(register(own, node), value.expression))
      known[node] = value
    end
    return ir.all(computer.statements, body(sites.with(inner, { known = known })))
  end)
  local again = fill(site, pass, pass.recalls)
  local step = ir.of("team") * own:chunk()
  local refill = again and sites.when(own:overflows(range[2], step), again)
  local loads = fill(site, pass, loaded)
  local left = ir.let("int32", "left", ir.runtime("at_most", ir.of(range[2]) - "first", step))
  local chunks = { own:spacing() and "start" or range[1], range[2], step }
  return ir.all(arrays, sites.loop("team", "first", chunks, left, refill, loads, work))
end

return rows
