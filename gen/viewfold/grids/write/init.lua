-- From a stage to the loop IR of its kernel.
--
-- Every work item reaches every barrier. So a team that lies past the last row goes through the
-- kernel too, with empty loops and no stores. States merge in an order that depends only on the
-- shapes and the size of a team, so the bits are the same in every run.

local axes = require("viewfold.formula.axes")
local graph = require("viewfold.formula.graph")
local ir = require("viewfold.loops.ir")
local places = require("viewfold.grids.write.places")
local reducer = require("viewfold.grids.write.reducer")
local rows = require("viewfold.grids.write.rows")
local sites = require("viewfold.nests.write.sites")
local spread = require("viewfold.grids.write.spread")
local stages = require("viewfold.grids.stages")
local tables = require("viewfold.support.tables")
local tasks = require("viewfold.nests.tasks")
local values = require("viewfold.nests.write.values")

local write = {}

--- The variables of the loops, and the words that OpenCL C or CUDA have a use for.
write.TAKEN = [[
  at first gap is_idle item lane leads left member part repeat repeats round row rows slot slots
  start team u
  barrier blockDim blockIdx constant generic global gridDim half kernel local pipe read_only
  read_write threadIdx uchar uint ulong ushort vec_step warpSize write_only
]]

--- What a subclass of NestKernel must add for a device.
---@class GridKernel: NestKernel
---@field form GridForm
---@field order Axis[]
---@field has_floats boolean its numbers may be floats
---@field stage GridStage the one that is being written, and
---@field is_read_back table<NestTask, boolean> its tasks whose values it reads from memory
---@field far table<Node, NestPlace> where later stages find a value
---@field so_far table<Returned, NestPlace>
---@field kept table<Node, string> arrays of registers
---@field enter_lane fun(self: GridKernel, site: NestSite): IRStatement[], NestSite
---@field give fun(self: GridKernel, site: NestSite, to: Returned, value: Expression): IRStatement
---@field lanes_of fun(self: GridKernel, result: integer): OwnLanes
---@field zero fun(self: GridKernel): Operand
---@field chunk fun(self: GridKernel): Operand how many values of a row a member keeps
---@field spacing fun(self: GridKernel): integer? between those, if it is not the size of its team
---@field of_partner fun(self: GridKernel, field: GridField, gap: Operand): Expression
---@field overflows fun(self: GridKernel, last: Operand, chunks: Expression): Expression
---@field cut_rows (fun(self: GridKernel): Parts?)? if it can cut long rows
---@field parts Parts? those of the present stage

--- Gets a kernel ready for the stages of a grid.
---@param own GridKernel
---@param form GridForm
---@param grid Grid
function write.prepare(own, form, grid)
  own.form, own.order, own.is_scalar = form, grid.order, true
  own.far, own.so_far, own.kept = {}, {}, {}
  own.names[places.SLOT] = { [""] = "slot", length = "slots" }
  own.names[stages.REPEAT] = { [""] = "repeat", length = "repeats" }
  for index, output in ipairs(grid.outputs) do
    own.places[output] = own.places[own.compiled.outputs[index]]
  end
end

-- ---- Passes ----

local reduce_alone

--- Takes an element into some reductions, after any others that it is made of.
---@param site NestSite
---@param folder Reducer
---@param list GridTask[]
---@return IRStatement[]
local function absorb(site, folder, list)
  local statements, known = {}, setmetatable({}, { __index = site.known })
  site = sites.with(site, { known = known })
  for _, task in ipairs(tables.join(table.unpack(tables.pluck(list, "inner")))) do
    local reduced = axes.within(folder.own.order, task.axes & ~task.aligned)
    local own = reduce_alone(site, { task }, task.is_loaded, reduced, function(_, _, node, value)
      known[node] = value
    end)
    statements = ir.all(statements, own)
  end
  return ir.all(statements, folder:advance(folder:computer(site), "step"))
end

--- Some reductions from start to end, in one work item.
---@param site NestSite
---@param list GridTask[]
---@param is_loaded fun(node: Node): boolean
---@param reduced Axis[]
---@param take fun(computer: Computer, task: GridTask, node: Node, value: Value): IRStatement?
---@return IRStatement[]
function reduce_alone(site, list, is_loaded, reduced, take)
  local folder = reducer.of(site.kernel --[[@as GridKernel]], list, is_loaded, reduced)
  local loops = rows.serially(site, reduced, function(inner)
    return absorb(inner, folder, list)
  end)
  local computer = folder:computer(site)
  local stores = folder:finish(computer, take)
  return ir.all(folder:start(site), loops, folder:settle(), computer.statements, stores)
end

---@param site NestSite
---@param pass GridPass
---@param known table<Node, Value> gets what it computes
---@return IRStatement[] statements
---@return IRStatement[] stores
local function map(site, pass, known)
  local computer = values.computer(site, pass, known)
  local stores = tables.map(computer:all(tables.pluck(pass.tasks, "node")), function(value, index)
    return places.deliver(computer, pass.tasks[index], pass.tasks[index].node, value)
  end)
  return computer.statements, stores
end

--- The stores of values that all members have, which fall to the first of them.
---@param own GridKernel
---@param stores IRStatement[]
---@return IRStatement[]
local function by_leader(own, stores)
  return own.stage.shared and stores[1] and { ir.when("leads", stores) } or stores
end

---@type table<Manner, fun(site: NestSite, pass: GridPass, range: Operand[]): IRStatement[]>
local WRITERS = { scatter = spread.scatter, window = spread.window }

-- An idle team has no slot of its own, and so must not read one.
function WRITERS.single(site, pass)
  local own = site.kernel --[[@as GridKernel]]
  local is_guarded = own.stage.shared and next(own.is_read_back)
  local known = is_guarded and setmetatable({}, { __index = site.known }) or site.known
  local statements, stores = map(site, pass, known --[[@as table]])
  statements = ir.all(statements, by_leader(own, stores))
  return is_guarded and { sites.when(ir.index("not", "is_idle"), statements) } or statements
end

function WRITERS.apart(site, pass, range)
  return rows.share_pass(site, pass, range, function(inner)
    if pass.reduced[1] then
      return reduce_alone(inner, pass.tasks, pass.is_loaded, pass.reduced, places.deliver)
    end
    return ir.all(map(inner, pass, setmetatable({}, { __index = inner.known })))
  end)
end

function WRITERS.together(site, pass, range)
  local own = site.kernel --[[@as GridKernel]]
  local folder = reducer.of(own, pass.tasks, pass.is_loaded, pass.reduced)
  local loops = rows.share_pass(site, pass, range, function(inner)
    return absorb(inner, folder, pass.tasks)
  end)
  local computer = folder:computer(site)
  local stores = folder:finish(computer, places.deliver)
  return ir.all(
    folder:start(site),
    loops,
    folder:settle(),
    own.parts and own.parts:combine(site, pass, folder) or folder:combine(site),
    computer.statements,
    by_leader(own, stores)
  )
end

--- Declares where the loops over some axes end, the first time that it is asked.
---@param own GridKernel
---@param list Axis[]
---@param ends table<string, string>
---@return IRStatement|false
---@return Operand[]? range
local function whole_range(own, list, ends)
  local key = axes.spell(list)
  local is_new = list[1] and not ends[key]
  ends[key] = is_new and own.writer:claim("end") or ends[key]
  local last = ir.operation("branch", "int", { "is_idle", 0, own:count_positions(list) })
  return is_new and ir.let("int", ends[key], last) or false, list[1] and { "member", ends[key] }
end

--- Loads, before a pass, the elements that are the same all along its loops.
---@param site NestSite
---@param pass GridPass
---@return IRStatement[]
local function load_invariants(site, pass)
  local own = site.kernel --[[@as GridKernel]]
  local looped = axes.set_of(pass.shared) | axes.set_of(pass.reduced)
  if looped == 0 or pass.tasks[1].gradient or pass.manner == "window" or next(own.is_read_back) then
    return {}
  end
  local function is_load(node)
    return node.op == "at" or pass.is_loaded(node)
  end
  local roots = tables.join(table.unpack(tables.map(pass.tasks, tasks.roots)))
  local computer = values.computer(site, pass, site.known)
  for _, node in ipairs((graph.needed(roots, is_load))) do
    local reads_operand = (node.op == "at" and node[1] or node).op == "operand"
    if reads_operand and node.axes & looped == 0 then
      computer:named(node)
    end
  end
  return computer.statements
end

--- A barrier follows whatever wrote memory that the team reads, and ends each round.
---@param site NestSite
---@param goes_round boolean
---@return IRStatement[]
local function write_passes(site, goes_round)
  local own = site.kernel --[[@as GridKernel]]
  local statements, ends = {}, {}
  site = sites.with(site, { known = {} })
  for index, pass in ipairs(own.stage.passes) do
    local ending, range = whole_range(own, pass.shared, ends)
    local is_read = tables.any(pass.tasks, function(task)
      return own.is_read_back[task]
    end)
    local is_last = index == #own.stage.passes and goes_round and next(own.is_read_back) ~= nil
    statements = ir.all(
      statements,
      ending,
      load_invariants(site, pass),
      WRITERS[pass.manner](site, pass, own.parts and own.parts:range(pass) or range or {}),
      own.stage.shared and (is_read or is_last) and ir.BARRIER
    )
  end
  return statements
end

-- ---- The stage ----

---@param site NestSite
---@param has_slots boolean
---@return IRStatement[]
local function write_steps(site, has_slots)
  local own = site.kernel --[[@as GridKernel]]
  local cycle = own.stage.cycle
  if not cycle then
    return write_passes(site, has_slots)
  end
  local name, done, length =
    own:name(cycle.axis), own:name(cycle.axis, "done"), own:length(cycle.axis)
  local body = write_passes(sites.at(site, cycle.axis, name), true)
  local position = cycle.descends and ir.let("int", name, ir.of(length) - 1 - done)
  return { sites.loop("serial", position and done or name, { 0, length }, position, body) }
end

--- Whether the present stage has buffers with a slot for each team.
---@param own GridKernel
---@return boolean
function write.has_slots(own)
  return tables.any(own.buffers, function(buffer)
    return buffer.stage == own.stage
  end)
end

--- All that a team does for its row.
---@param own GridKernel
---@return IRStatement[]
local function write_row(own)
  local at = { [places.SLOT] = "slot", [axes.INDEX] = 0 }
  local variables, start = places.begin_stage(own), { kernel = own, at = at, blocks = {} }
  own.parts = own.cut_rows and own:cut_rows()
  local positions, site = rows.locate(start, axes.within(own.order, own.stage.grid), "row")
  if not axes.has(own.stage.grid, axes.LANE) then
    positions = ir.all(positions, (own:enter_lane(sites.at(site, axes.LANE, 0))))
  end
  return ir.all(positions, variables, write_steps(site, write.has_slots(own)))
end

--- A launch has a team for each row. If the teams have slots, it has fewer, and they take the rows
--- in rounds.
---@param own GridKernel
---@param stage GridStage
---@return IRStatement[] statements which follow the kernel's opening, and its declarations of
--- rows, slot, slots, repeats, team and member
function write.stage(own, stage)
  own.stage = stage
  local body, has_slots = write_row(own), write.has_slots(own)
  local number = has_slots and "round" + ir.of("slot") or ir.of("slot")
  local is_idle = ir.index("ge", number, "rows")
  if stage.shared then
    local is_first =
      ir.operation("both", "bool", { ir.index("not", "is_idle"), ir.index("eq", "member", 0) })
    body = ir.all(
      ir.let("bool", "is_idle", is_idle),
      ir.let("bool", "leads", own.parts and own.parts:leads() or is_first),
      ir.let("int", "row", ir.operation("branch", "int", { "is_idle", 0, number })),
      body
    )
  else
    body = ir.all(ir.when(is_idle, ir.STOP), ir.let("int", "row", number), body)
  end
  return has_slots and { sites.loop("serial", "round", { 0, "rows", "slots" }, body) } or body
end

return write
