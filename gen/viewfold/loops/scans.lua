-- The schedule of a scan along rows, where each step waits for the one before it. There are two
-- ways around that wait: to take several rows side by side, and to scan a vector of elements at
-- once.

local ir = require("viewfold.loops.ir")
local vectors = require("viewfold.loops.vectors")
local visit = require("viewfold.loops.visit")

local scans = {}

local all, let, assign, loop, runtime = ir.all, ir.let, ir.assign, ir.loop, ir.runtime
local WIDTH, SIDE_BY_SIDE = ir.of("VF_WIDTH"), ir.of("VF_LARGEST_GROUP")
local SEEN, ROWS = ir.field("block", "seen"), ir.field("block", "rows")

--- A step, and then the result so far.
---@param kernel Kernel
---@return Work
function scans.step(kernel)
  local step = kernel.folds[1].step --[[@as Work]]
  return {
    reads = step.reads,
    writes = kernel.emit.writes,
    build = function(place)
      local later = setmetatable({ seen = false, index = false }, { __index = place })
      return all(step.build(place), kernel.emit.build(later))
    end,
  }
end

--- One element of a row, which stands in every slot.
---@param row Operand
---@param column Operand
---@param state Operand
---@return Site
local function at_element(row, column, state)
  local index = runtime("ivec_of", runtime("position", "block", column))
  local seen = column == 0 and 0 or SEEN + column
  return { at = { row, column }, single = true, state = state, index = index, seen = seen }
end

---@param row Operand
---@return Expression
local function saved(row)
  return ir.item("saved", ir.field("block", "first_lane") + row)
end

---@param fold Fold
---@param row Operand
---@param state Operand
---@return IRStatement
local function resume(fold, row, state)
  local start = visit.at(fold.start, at_element(row, 0, state))
  return ir.when(ir.index("gt", SEEN, 0), assign(state, saved(row)), start)
end

---@param kernel Kernel
---@return IRStatement
local function rows_side_by_side(kernel)
  local fold, row, state = kernel.folds[1], "row" + ir.of("k"), ir.item("states", "k")
  local function each_row(...)
    return loop("unrolled", "k", { 0, SIDE_BY_SIDE }, ...)
  end
  local site = at_element("row", "column", state)
  site.count = SIDE_BY_SIDE
  return loop(
    "serial",
    "row",
    { 0, "together", SIDE_BY_SIDE },
    ir.buffer(visit.state(fold), "states", SIDE_BY_SIDE),
    each_row(resume(fold, row, state)),
    loop("serial", "column", { 0, "columns" }, visit.at(scans.step(kernel), site)),
    each_row(assign(saved(row), state))
  )
end

--- The prefix sum of Hillis and Steele: in each round a slot takes in the one `distance` before it,
--- or else a state that has absorbed nothing. The next vector goes on from the last slot. A state
--- of one vector merges more quickly than it is shuffled, so it does the shuffle first, where the
--- next vector need not wait for it.
---@param kernel Kernel
---@return Work
local function whole_vector(kernel)
  local fold, address = kernel.folds[1], ir.address
  local type, size = visit.state(fold), ir.size("state")
  local function spread_last(state)
    return ir.call(runtime("spread_last_slot", address(state), size))
  end
  local function build(place)
    local function on(state, seen)
      return setmetatable({ state = state, seen = seen }, { __index = place })
    end
    local shift = runtime("shift_slots", address("earlier"), address("prefixes"), size, "distance")
    return all(
      ir.buffer(type, "fresh"),
      fold.start.build(on("fresh", 0)),
      ir.variable(type, "prefixes", "fresh"),
      fold.step.build(on("prefixes", 0)),
      loop(
        "unrolled",
        "distance",
        { 1, WIDTH, "double" },
        ir.variable(type, "earlier", "fresh"),
        ir.call(shift),
        visit.merge(kernel, fold, "earlier", "prefixes"),
        assign("prefixes", "earlier")
      ),
      ir.variable(type, "totals", "state"),
      visit.merge(kernel, fold, "totals", "prefixes"),
      kernel.emit.build(on("totals", false)),
      ir.when(
        ir.index("eq", size, ir.size(place.value_of(fold.step.reads[1]))),
        all(spread_last("prefixes"), visit.merge(kernel, fold, "state", "prefixes")),
        all(spread_last("totals"), assign("state", "totals"))
      )
    )
  end
  return { reads = fold.step.reads, writes = kernel.emit.writes, build = build }
end

---@param kernel Kernel
---@return IRStatement[]
function scans.rows(kernel)
  local fold = kernel.folds[1]
  local state_size = ir.size(ir.pointee("saved"))
  local in_vector = { at = { "row", "column" }, index = vectors.positions("column") }
  return all(
    let(visit.state(fold) .. "*", "saved", ir.field("block", "states")),
    let("bool", "regroups", runtime("regroups", kernel.regroups and 1 or 0)),
    let("int", "together", runtime("rows_together", ROWS, "regroups", state_size)),
    let("int", "whole", runtime("whole_vectors", "columns", "regroups")),
    rows_side_by_side(kernel),
    loop(
      "serial",
      "row",
      { "together", ROWS },
      ir.buffer(visit.state(fold), "state"),
      resume(fold, "row", "state"),
      loop("vector", "column", { 0, "whole", WIDTH }, visit.at(whole_vector(kernel), in_vector)),
      loop(
        "serial",
        "column",
        { "whole", "columns" },
        visit.at(scans.step(kernel), at_element("row", "column", "state"))
      ),
      assign(saved("row"), "state")
    )
  )
end

return scans
