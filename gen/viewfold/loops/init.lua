-- From an op to its loops, as the records that templates print. Each phase is a module here:
--
--   a formula's schedule -> formula --\
--                                      >-- a Kernel -> vectors, scans -> for the host
--   a handwritten header -> header ---/            \-> teams ----------> a header for a device
--
-- ir.lua has the statements, visit.lua joins a Kernel's work to a loop, and prune.lua tidies up.
-- outline.lua tells a Kernel in words.

local from_formula = require("viewfold.loops.formula")
local from_header = require("viewfold.loops.header")
local ir = require("viewfold.loops.ir")
local outline = require("viewfold.loops.outline")
local prune = require("viewfold.loops.prune")
local scans = require("viewfold.loops.scans")
local tables = require("viewfold.support.tables")
local teams = require("viewfold.loops.teams")
local vectors = require("viewfold.loops.vectors")
local visit = require("viewfold.loops.visit")

local loops = {}

--- A set of streams, as the bits of a number.
---@param ... Stream[]
---@return string
local function bits_of(...)
  local bits = 0
  for _, stream in ipairs(tables.join(...)) do
    bits = bits | 1 << stream.index
  end
  return ("0x%x"):format(bits)
end

--- Which streams some work uses, as in vf_loop.
---@param work Work
---@param start Work? it comes before the first step
---@return table
local function uses_of(work, start)
  local recall, saves = work.recall or { reads = {}, writes = {} }, work.saves or {}
  local always = tables.join(work.reads, work.writes, start and start.reads or {})
  return {
    computing = bits_of(always, recall.reads),
    keeping = bits_of(always, recall.writes, saves),
    writes = bits_of(work.writes, saves),
  }
end

--- The functions of a kernel, as they are made.
---@class Program
---@field kernel Kernel
---@field functions table[]

--- `body` is called after the opening, which has named the kernel's constants by then. A function
--- that only moves states has none of a formula's names, so its own variables cannot meet those.
---@param program Program
---@param role "block"|"collapse"|"merge" the last has other parameters
---@param name string
---@param body fun(kernel: Kernel, ...: any): IRStatement[]
---@param ... any
---@return string name
local function add_function(program, role, name, body, ...)
  local kernel = program.kernel
  local opening = (role == "block" or #kernel.context > 0) and vectors.opening(kernel)
  local statements = prune(ir.all(opening, body(kernel, ...)))
  table.insert(program.functions, { name = name, role = role, body = statements })
  return name
end

--- The members of a state that settles, as the bits of vf_pass.
---@param fold Fold
---@return table
local function settling_members(fold)
  local bits = { any = 0, all = 0 }
  for index, op in ipairs(fold.settles) do
    bits[op] = bits[op] | 1 << index - 1
  end
  return bits
end

---@param program Program
---@param fold Fold
---@return table
local function add_pass(program, fold)
  local stem, pass = "pass" .. fold.number, { absorb = false }
  pass.settles = fold.settles and settling_members(fold) or false
  if fold.step then
    local rows = fold.settles and vectors.settle_rows or vectors.absorb_rows
    pass.state, pass.group, pass.absorb =
      visit.state(fold), fold.group, uses_of(fold.step, fold.start)
    pass.absorb.rows = add_function(program, "block", stem .. "_rows", rows, fold)
    pass.absorb.columns =
      add_function(program, "block", stem .. "_columns", vectors.absorb_columns, fold, fold.step)
    pass.collapse = add_function(program, "collapse", stem .. "_collapse", vectors.collapse, fold)
    pass.merge = add_function(program, "merge", stem .. "_merge", vectors.merge_each, fold)
  end
  pass.finish = uses_of(fold.finish)
  pass.finish.rows = false
  pass.finish.columns = add_function(program, "block", stem .. "_finish", vectors.finish, fold)
  return pass
end

--- Without values per lane or positions, the two ways through a block are the same.
---@param program Program
---@return table
local function add_emit(program)
  local kernel = program.kernel
  local work = kernel.scans and scans.step(kernel) or kernel.emit --[[@as Work]]
  local emit = uses_of(work)
  emit.rows =
    add_function(program, "block", "rows", kernel.scans and scans.rows or vectors.emit_rows)
  emit.columns = emit.rows
  if kernel.scans then
    emit.columns =
      add_function(program, "block", "columns", vectors.absorb_columns, kernel.folds[1], work)
  elseif kernel.carried ~= nil or kernel.indexed then
    emit.columns = add_function(program, "block", "columns", vectors.emit_columns)
  end
  return emit
end

---@param op Description
---@return Kernel
local function kernel_of(op)
  return op.compiled and from_formula(op.compiled) or from_header(op)
end

---@param kernel Kernel
---@param kind string
---@return string
local function streams_of_kind(kernel, kind)
  return bits_of(tables.filter(kernel.streams, function(stream)
    return stream.kind == kind
  end))
end

--- The loops of a formula, a fold or a pointwise op for the host, and what vf_loops says of them.
---@param op Description
---@return table
function loops.for_host(op)
  local kernel = kernel_of(op)
  local program = { kernel = kernel, functions = {} }
  local record = {
    passes = tables.map(kernel.scans and {} or kernel.folds, function(fold)
      return add_pass(program, fold)
    end),
    emit = kernel.emit and add_emit(program) or false,
    functions = program.functions,
    carries = kernel.carried ~= nil,
    indexed = kernel.indexed,
    integer_streams = streams_of_kind(kernel, "ivec"),
    mask_streams = streams_of_kind(kernel, "mask"),
    kept = tables.map(kernel.homes, function(home, index)
      return { home = home, name = kernel.streams[#kernel.streams - #kernel.homes + index].name }
    end),
  }
  record.structs, record.merges = visit.shared_parts(kernel)
  return record
end

--- A handwritten header's one stage for a device, with the fields of those of ../grids.
---@param op Description
---@return table
function loops.for_device(op)
  local kernel = from_header(op)
  local passes = #kernel.folds > 0 and 1
  local stage =
    { body = prune(teams.body(kernel)), rows = "VF_LANES", shared = "0x1", gradient = -1 }
  stage.results, stage.guide = "0xff", { stream = 0, row = 16, along = 0 }
  stage.has_parts, stage.pass_count, stage.cells, stage.emits =
    true, passes, passes, kernel.emit ~= nil
  local record = { stages = { stage }, streams = kernel.streams, buffers = false }
  record.integer_operands, record.checks_positions = false, false
  record.structs, record.merges = visit.shared_parts(kernel)
  return record
end

--- The host's loops in words.
---@param op Description
---@return Section[]
function loops.outline(op)
  return outline.of(op, kernel_of(op))
end

return loops
