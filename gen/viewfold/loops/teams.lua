-- The schedule of a handwritten header for a device, where a team of work items shares a lane.
-- src/backends/compiled/text/work.h explains teams, parts and launches. Formulas have ../grids.
--
-- States merge in an order that depends only on the shapes and the device, so the bits are the same
-- in every run.

local ir = require("viewfold.loops.ir")
local scans = require("viewfold.loops.scans")
local tables = require("viewfold.support.tables")
local visit = require("viewfold.loops.visit")

local teams = {}

local all, let, assign, loop, runtime = ir.all, ir.let, ir.assign, ir.loop, ir.runtime
local ITEM = ir.address("item")

---@param name string
---@return Expression
local function item(name)
  return ir.member("item", name)
end

local OWN_FIRST = item("first") + item("member")

---@param position Operand
---@param state Operand?
---@param seen Operand?
---@return Site
local function at(position, state, seen)
  local index = runtime("ivec_of", position)
  return { at = { position }, index = index, state = state, seen = seen, lane = "lane" }
end

--- Where a part of the lane leaves its state, between two launches.
---@param fold Fold
---@param part Operand
---@return Expression
local function left_by(fold, part)
  local address = runtime("part_state", ITEM, fold.number, part)
  return ir.expression({ op = "global", type = visit.state(fold), a = address })
end

--- Makes `other` the state if it is the first, and otherwise merges it in.
---@param kernel Kernel
---@param fold Fold
---@param is_first Expression
---@param other string
---@return IRStatement
local function take_in(kernel, fold, is_first, other)
  return ir.when(is_first, assign("state", other), visit.merge(kernel, fold, "state", other))
end

--- A member takes every team-th element, so that neighbours read neighbouring memory. Each leaf of
--- them starts a fresh state, which bounds the rounding error.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement
local function absorb(kernel, fold)
  return loop(
    "team",
    "first",
    { OWN_FIRST, item("last"), item("team") * "VF_WORK_LEAF" },
    ir.buffer(visit.state(fold), "leaf"),
    ir.scoped(visit.at(fold.start, at("first", "leaf", 0))),
    ir.variable("int", "seen", 0),
    loop(
      "team",
      "position",
      { "first", runtime("end_of_leaf", ITEM, "first"), item("team") },
      visit.at(fold.step, at("position", "leaf", "seen")),
      assign("seen", "seen" + ir.of(1))
    ),
    take_in(kernel, fold, ir.index("eq", "first", OWN_FIRST), "leaf")
  )
end

--- Takes in the states that some parts left in an earlier launch.
---@param kernel Kernel
---@param fold Fold
---@param range Operand[]
---@return IRStatement
local function gather(kernel, fold, range)
  return loop(
    "team",
    "part",
    range,
    ir.variable(visit.state(fold), "other", left_by(fold, "part")),
    take_in(kernel, fold, ir.index("eq", "part", range[1]), "other")
  )
end

--- The reduction across a team: its members' states merge as a tree, and each gets the result.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement[]
local function combine(kernel, fold)
  local function of_member(member)
    local address = runtime("member_state", ITEM, "shared", member)
    return ir.expression({ op = "shared", type = visit.state(fold), a = address })
  end
  local own = of_member(item("member"))
  local merge = all(
    ir.variable(visit.state(fold), "other", of_member(item("member") + "gap")),
    visit.merge(kernel, fold, "state", "other"),
    assign(own, "state")
  )
  local merges = runtime("merges", ITEM, fold.number, "gap")
  return all(
    assign(own, "state"),
    ir.BARRIER,
    loop("serial", "gap", { 1, item("team"), "double" }, ir.when(merges, merge), ir.BARRIER),
    assign("state", of_member(0)),
    ir.BARRIER
  )
end

--- Every work item reaches every barrier, whether or not the pass has work for it in this launch.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement[]
local function pass(kernel, fold)
  local site = { at = { 0 }, state = "state", lane = "lane", writes_if = item("leads") }
  local function during(phase, statements)
    return ir.when(runtime(phase, ITEM, fold.number), statements)
  end
  return ir.scoped(
    all(
      ir.variable(visit.state(fold), "state", ir.expression({ op = "zeros" })),
      during("absorbs", absorb(kernel, fold)),
      during(
        "gathers",
        gather(kernel, fold, { item("member"), ir.field("work", "parts"), item("team") })
      ),
      combine(kernel, fold),
      during("finishes", visit.at(fold.finish, site)),
      during("hands_on", assign(left_by(fold, item("part")), "state"))
    )
  )
end

--- One work item goes through a part of a lane in order. With several parts, the first launch finds
--- each one's state, and in the second a part starts from the earlier parts' merged state.
---@param kernel Kernel
---@return IRStatement
local function scan(kernel)
  local fold = kernel.folds[1]
  local site = at("position", "state", "seen")
  site.writes_if = "emits"
  return ir.when(
    ir.index("not", item("idle")),
    all(
      let("bool", "emits", runtime("finishes", ITEM, 1)),
      ir.buffer(visit.state(fold), "state"),
      ir.scoped(visit.at(fold.start, at(item("first"), "state", 0))),
      ir.when("emits", gather(kernel, fold, { 0, item("part") })),
      ir.variable("int", "seen", "emits" * item("first")),
      loop(
        "serial",
        "position",
        { item("first"), item("last") },
        visit.at(scans.step(kernel), site),
        assign("seen", "seen" + ir.of(1))
      ),
      ir.when(ir.index("not", "emits"), assign(left_by(fold, item("part")), "state"))
    )
  )
end

---@param kernel Kernel
---@return IRStatement[]
local function pass_and_results(kernel)
  local fold, range = kernel.folds[1], { OWN_FIRST, item("last"), item("team") }
  local emit = kernel.emit
    and loop("team", "position", range, visit.at(kernel.emit, at("position")))
  return all(
    fold and ir.buffer("int", "shared", "VF_SHARED_WORDS", true),
    kernel.carried ~= nil and ir.variable("lane", "lane", ir.expression({ op = "zeros" })),
    fold and pass(kernel, fold),
    emit and ir.when(runtime("finishes", ITEM, #kernel.folds), emit)
  )
end

--- The body of the one kernel of a program. It has a parameter vf_buffer<i> for each stream.
---@param kernel Kernel
---@return IRStatement[]
function teams.body(kernel)
  local ports = tables.map(kernel.streams, function(stream)
    local port =
      runtime("find_port", "work", stream.index, "vf_buffer" .. stream.index, item("row"), 0)
    return let("port", stream.port, port)
  end)
  return all(
    let("item", "item", runtime("find_item", "work", "scratch")),
    ports,
    kernel.constants("work"),
    kernel.scans and scan(kernel) or pass_and_results(kernel)
  )
end

return teams
