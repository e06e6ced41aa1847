-- The schedules for a processor with vectors. The engine hands a loop one block of elements:
--
--   along rows: each row is a lane             across columns: each column is one
--   +---------+---------+----+--+              +---------+---------+----+
--   | group   | group   | 1  |1 | lane 0       | group   | group   | 1  | element 0
--   +---------+---------+----+--+              | group   | group   | 1  | element 1
--   | group   | group   | 1  |1 | lane 1       | group   | group   | 1  | element 2
--   +---------+---------+----+--+              +---------+---------+----+
--
-- A group is several vectors, whose latencies hide behind each other. Single vectors take the rest,
-- and the last of those moves back to fit. <viewfold/detail/loops.h> has the engine's side.

local ir = require("viewfold.loops.ir")
local tables = require("viewfold.support.tables")
local visit = require("viewfold.loops.visit")

local vectors = {}

local all, let, variable, assign, loop, runtime =
  ir.all, ir.let, ir.variable, ir.assign, ir.loop, ir.runtime
local WIDTH, ROWS = ir.of("VF_WIDTH"), ir.field("block", "rows")
local column, k = ir.of("column"), ir.of("k")
local RESUMES = ir.index("gt", ir.field("block", "seen"), 0)

-- Up to this cost, a step across columns is too short to hide its latency in a group of two.
local SHORT_STEP = 12

---@param work Work
---@param site Site
---@return IRStatement[]
local function scoped(work, site)
  return ir.scoped(visit.at(work, site))
end

--- The loop over a row's whole groups.
---@param ... IRStatement|IRStatement[]|false
---@return IRStatement
local function each_group(...)
  return loop("vector", "column", { 0, "grouped", "group" * WIDTH }, ...)
end

--- The loop over the single vectors after those. `at` is where each begins.
---@param ... IRStatement|IRStatement[]|false
---@return IRStatement
local function each_single(...)
  local at = let("int", "at", runtime("fit", column, "columns"))
  return loop("vector", "column", { "grouped", "columns", WIDTH }, at, ...)
end

---@param group integer
---@return IRStatement[]
local function grouping(group)
  return {
    let("group", "group", runtime("group", group)),
    let("int", "grouped", runtime("whole_groups", "columns", "group")),
  }
end

-- ---- Along rows ----

--- The positions in the lane of the vector at a column.
---@param at Operand
---@return Expression
function vectors.positions(at)
  return runtime("positions", "block", at)
end

--- The loop over a row's groups from `first` up to `bound`, `count` of them in each step. `index`
--- moves on with it, which is quicker than to make it anew.
---@param work Work
---@param range { first: Operand, bound: Operand, count: integer }
---@param states string? a group of them, each of which takes one vector of every group
---@return IRStatement
local function groups_loop(work, range, states)
  local several = range.count > 1
  local count = several and range.count * ir.of("group") or ir.of("group")
  local site = { at = { "row", column }, count = count, lane = "lane" }
  site.index = runtime("positions_on", "block", "index", k)
  if states then
    site.state = ir.item(states, several and ir.index("rem", k, "group") or k)
    site.seen = several and "seen" + k / "group" or "seen"
  end
  return loop(
    "vector",
    "column",
    { range.first, range.bound, count * WIDTH },
    visit.at(work, site),
    assign("index", runtime("positions_on", "block", "index", count)),
    states and assign("seen", "seen" + ir.of(range.count))
  )
end

--- A row's groups from `first` up to `bound`. Taking two at a time does not change any bits.
---@param work Work
---@param first Operand
---@param bound Operand
---@param states string?
---@return IRStatement[]
local function row_groups(work, first, bound, states)
  local rest = work.takes_pairs and runtime("end_of_pairs", first, bound, "group") or first
  return all(
    variable("ivec", "index", vectors.positions(first)),
    work.takes_pairs and groups_loop(work, { first = first, bound = rest, count = 2 }, states),
    groups_loop(work, { first = rest, bound = bound, count = 1 }, states)
  )
end

---@param at Operand
---@param state Operand?
---@param seen Operand?
---@return Site
local function in_row(at, state, seen)
  local index = vectors.positions(at)
  return { at = { "row", at }, index = index, state = state, lane = "lane", seen = seen }
end

--- What the passes so far have found out about the row's lane, in every slot.
---@param kernel Kernel
---@return IRStatement|false
local function spread_lane(kernel)
  local spread = ir.own("lane_of", "block", "row")
  return kernel.carried ~= nil and let("lane", "lane", spread)
end

--- The loop over the stretches of a row's whole groups. Each begins at `first`.
---@param ... IRStatement|IRStatement[]|false
---@return IRStatement
local function each_stretch(...)
  return loop("serial", "first", { 0, "grouped", runtime("stretch", "group") }, ...)
end

---@return IRStatement
local function stretch_end()
  return let("int", "stretch_end", runtime("end_of_stretch", "first", "grouped", "group"))
end

--- A group of fresh states absorbs each stretch of the row side by side, and then merges into the
--- row's state. That is the lowest level of the engine's tree, without the cost of a call.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement
local function absorb_stretches(kernel, fold)
  local own, merged = ir.item("states", k), ir.item("states", 0)
  local first = { at = { "row", "first" }, count = "group", state = own, lane = "lane" }
  first.index, first.seen = runtime("positions_on", "block", vectors.positions("first"), k), 0
  return each_stretch(
    ir.buffer(visit.state(fold), "states", "group"),
    scoped(fold.start, first),
    variable("int", "seen", 0),
    stretch_end(),
    row_groups(fold.step, "first", "stretch_end", "states"),
    loop("unrolled", "k", { 1, "group" }, visit.merge(kernel, fold, merged, own)),
    ir.when(
      ir.index("gt", "first", 0),
      visit.merge(kernel, fold, "state", merged),
      assign("state", merged)
    )
  )
end

--- Takes the place of `absorb_stretches` where a group of states would not fit the registers. One
--- fresh state absorbs a group's vectors in turn, and merges into the stretch's. Only that merge
--- waits for the group before, so the processor still overlaps the groups.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement
local function absorb_group_by_group(kernel, fold)
  local type = visit.state(fold)
  local group = in_row(column, "of_group")
  group.count, group.index = "group", runtime("positions_on", "block", "index", k)
  return each_stretch(
    ir.buffer(type, "of_stretch"),
    scoped(fold.start, in_row("first", "of_stretch")),
    stretch_end(),
    variable("ivec", "index", vectors.positions("first")),
    loop(
      "vector",
      "column",
      { "first", "stretch_end", "group" * WIDTH },
      ir.buffer(type, "of_group"),
      scoped(fold.start, in_row(column, "of_group")),
      visit.at(fold.step, group),
      visit.merge(kernel, fold, "of_stretch", "of_group"),
      assign("index", runtime("positions_on", "block", "index", "group"))
    ),
    visit.merge(kernel, fold, "state", "of_stretch")
  )
end

--- The slots that the last vector shares with the one before it keep the state that they had.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement[]
function vectors.absorb_rows(kernel, fold)
  local type, state = visit.state(fold), ir.of("state")
  local restore =
    runtime("restore_slots", ir.address(state), ir.address("before"), ir.size(state), column - "at")
  return all(
    grouping(fold.group),
    let(type .. "*", "saved", ir.field("block", "states")),
    loop(
      "serial",
      "row",
      { 0, ROWS },
      spread_lane(kernel),
      ir.buffer(type, "state"),
      scoped(fold.start, in_row(0, state, 0)),
      (fold.by_group and absorb_group_by_group or absorb_stretches)(kernel, fold),
      each_single(
        let(type, "before", state),
        visit.at(fold.step, in_row("at", state, runtime("vector_at", column))),
        ir.when(ir.index("lt", "at", column), ir.call(restore))
      ),
      assign(ir.item("saved", ir.field("block", "first_lane") + "row"), state)
    )
  )
end

--- Leaves a row no columns to read if every member is decided, which one slot is enough for.
---@param fold Fold
---@return IRStatement[]
local function stop_if_settled(fold)
  local statements = all(assign("groups_end", 0), assign("singles_end", 0))
  for index, op in ipairs(fold.settles) do
    local mask = ir.member("state", fold.members[index].name)
    local decided = op == "any" and mask or ir.operation("not", "mask", { mask })
    statements = all(ir.when(runtime("ivec_any", decided), statements))
  end
  return statements
end

--- Takes the place of `absorb_rows` in a pass that settles. It skips a long row that the earlier
--- blocks or its first vector settle; a test at every step would slow the other rows. A step of
--- `any` or `all` is quick and may see an element twice, so one state serves a whole group, and
--- vectors may overlap.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement[]
function vectors.settle_rows(kernel, fold)
  local type, saved = visit.state(fold), ir.item("saved", ir.field("block", "first_lane") + "row")
  local group = in_row(column, "state")
  group.count, group.index = "group", vectors.positions(column + k * WIDTH)
  local single = all(
    let("int", "at", runtime("fit", column, "columns")),
    visit.at(fold.step, in_row("at", "state"))
  )
  local probe = all(visit.at(fold.step, in_row(0, "state")), stop_if_settled(fold))
  return all(
    grouping(fold.group),
    let(type .. "*", "saved", ir.field("block", "states")),
    loop(
      "serial",
      "row",
      { 0, ROWS },
      spread_lane(kernel),
      ir.buffer(type, "state"),
      ir.when(RESUMES, assign("state", saved), visit.at(fold.start, in_row(0, "state"))),
      variable("int", "groups_end", "grouped"),
      variable("int", "singles_end", "columns"),
      ir.when(runtime("is_long", "columns"), probe),
      loop("vector", "column", { 0, "groups_end", "group" * WIDTH }, visit.at(fold.step, group)),
      loop("vector", "column", { "grouped", "singles_end", WIDTH }, single),
      assign(saved, "state")
    )
  )
end

---@param kernel Kernel
---@return IRStatement[]
function vectors.emit_rows(kernel)
  return all(
    grouping(kernel.group),
    loop(
      "serial",
      "row",
      { 0, ROWS },
      spread_lane(kernel),
      row_groups(kernel.emit, 0, "grouped"),
      each_single(visit.at(kernel.emit, in_row("at")))
    )
  )
end

-- ---- Across columns ----

---@param sized Fold|Kernel
---@return IRStatement[]
local function grouping_across(sized)
  local group = assert(sized.group)
  return grouping((sized.cost or 0) <= SHORT_STEP and group or math.min(group, 2))
end

local VECTOR = let("int", "vector", runtime("vector_at", column))

--- A site in a row, for a group of vectors or for a single one.
---@param row Operand
---@param grouped boolean
---@return Site
local function across(row, grouped)
  return {
    at = { row, grouped and column or "at" },
    count = grouped and "group" or nil,
    state = grouped and ir.item("states", k) or "state",
    lane = ir.item("lanes", grouped and "vector" + k or "vector"),
    index = runtime("ivec_of", runtime("position", "block", row)),
    seen = row == 0 and 0 or ir.field("block", "seen") + row,
  }
end

--- Takes some columns down the block, with their states in registers.
---@param fold Fold
---@param step Work
---@param grouped boolean
---@return IRStatement[]
local function absorb_strip(fold, step, grouped)
  local site = across("row", grouped)
  local saved = ir.item("saved", grouped and "vector" + k or "vector")
  local function each(statement)
    return grouped and loop("unrolled", "k", { 0, "group" }, statement) or statement
  end
  local streams = grouped and tables.join(step.reads, step.writes) or {}
  return all(
    VECTOR,
    tables.map(streams, function(stream)
      return assign(ir.member(stream.port, "ahead"), runtime("strip_ahead", "block", column))
    end),
    ir.buffer(visit.state(fold), grouped and "states" or "state", site.count),
    ir.when(RESUMES, each(assign(site.state, saved)), visit.at(fold.start, across(0, grouped))),
    loop("serial", "row", { 0, ROWS }, visit.at(step, site)),
    each(assign(saved, site.state))
  )
end

---@param kernel Kernel
---@return IRStatement|false
local function all_lanes(kernel)
  return kernel.carried ~= nil and let("lane*", "lanes", ir.field("block", "lanes"))
end

--- `step` is the fold's own, or that of a scan, which also gives a result.
---@param kernel Kernel
---@param fold Fold
---@param step Work
---@return IRStatement[]
function vectors.absorb_columns(kernel, fold, step)
  return all(
    grouping_across(fold),
    let(visit.state(fold) .. "*", "saved", ir.field("block", "states")),
    all_lanes(kernel),
    each_group(absorb_strip(fold, step, true)),
    each_single(absorb_strip(fold, step, false))
  )
end

--- Without states there is no need to follow the lanes, so this goes through memory in order.
---@param kernel Kernel
---@return IRStatement[]
function vectors.emit_columns(kernel)
  local function emit(grouped)
    local site = across("row", grouped)
    site.seen = nil
    return all(VECTOR, visit.at(kernel.emit, site))
  end
  return all(
    grouping_across(kernel),
    all_lanes(kernel),
    loop("serial", "row", { 0, ROWS }, each_group(emit(true)), each_single(emit(false)))
  )
end

-- ---- From states to values per lane ----

--- The reduction across a vector. At first each row has a state, with a partial result in every
--- slot. Each round merges neighbouring slots, and so packs two states into one, until a row has
--- one slot. `span` is how many of the first slots each one stands for by then.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement[]
function vectors.collapse(kernel, fold)
  local type, pair = visit.state(fold), ir.of("pair")
  local left, right =
    ir.item("saved", 2 * pair), ir.item("saved", runtime("partner", 2 * pair, "count"))
  local unzip = runtime(
    "unzip_slots",
    ir.address("even"),
    ir.address("odd"),
    ir.address(left),
    ir.address(right),
    ir.size("even"),
    "span"
  )
  return all(
    let(type .. "*", "saved", ir.field("block", "states")),
    variable("int", "count", ROWS),
    loop(
      "serial",
      "span",
      { 1, WIDTH, "double" },
      loop(
        "serial",
        "pair",
        { 0, runtime("half_of", "count") },
        ir.buffer(type, "even"),
        ir.buffer(type, "odd"),
        ir.call(unzip),
        visit.merge(kernel, fold, "even", "odd"),
        assign(ir.item("saved", pair), "even")
      ),
      assign("count", runtime("half_of", "count"))
    )
  )
end

--- Merges each of a list of states with its like in another.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement[]
function vectors.merge_each(kernel, fold)
  local pointer = visit.state(fold) .. "*"
  local merge = visit.merge(kernel, fold, ir.item("states", "i"), ir.item("others", "i"))
  return all(
    let(pointer, "states", "into"),
    let(pointer, "others", "from"),
    loop("serial", "i", { 0, "count" }, merge)
  )
end

--- The block has one row, with a column for each lane.
---@param kernel Kernel
---@param fold Fold
---@return IRStatement[]
function vectors.finish(kernel, fold)
  local site =
    { at = { 0, "at" }, state = ir.item("saved", "vector"), lane = ir.item("lanes", "vector") }
  local at = let("int", "at", runtime("fit", column, "columns"))
  return all(
    fold.step and let(visit.state(fold) .. "*", "saved", ir.field("block", "states")),
    all_lanes(kernel),
    loop("vector", "column", { 0, "columns", WIDTH }, at, VECTOR, visit.at(fold.finish, site))
  )
end

--- What every function may start with.
---@param kernel Kernel
---@return IRStatement[]
function vectors.opening(kernel)
  local ports = tables.map(kernel.streams, function(stream)
    return variable("port", stream.port, runtime("port_of", "block", stream.index))
  end)
  return all(
    ports,
    kernel.constants("block"),
    let("bool", "keeps", ir.field("block", "keeps")),
    let("int", "columns", ir.field("block", "columns"))
  )
end

return vectors
