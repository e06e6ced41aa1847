-- Where a kernel's work meets a loop. A formula and a handwritten header both become a Kernel,
-- whose Work says what to do with one value of each stream. A loop says where, with a Site. This
-- module puts the loads and the stores around the work.

local ir = require("viewfold.loops.ir")
local tables = require("viewfold.support.tables")

local visit = {}

--- An operand, a result or a kept value.
---@class Stream
---@field index integer
---@field name string of the variable that has its value
---@field port string of the one that says where it lies
---@field kind "vec"|"ivec"|"mask"
---@field kept boolean?
---@field checked boolean? a gradient, whose NaN sends its lane to a wider kernel

---@class Work
---@field reads Stream[]
---@field writes Stream[]
---@field saves Stream[]? the kept values that it computes for later loops
---@field recall Work? computes the kept values that it needs, where they have not been kept
---@field takes_pairs boolean? along rows, its loop takes two groups in a step
---@field build fun(place: WorkPlace): IRStatement[]

---@class Fold
---@field number integer
---@field start Work? nil in a pass that absorbs nothing, as are the next three
---@field step Work?
---@field merge Work?
---@field members table[]|false|nil of its state; false if that is the header's
---@field group integer? how many vectors its loop takes at once
---@field cost integer? of a step, roughly in instructions; nil if it is not known
---@field by_group boolean? along rows, a group of vectors goes into one state, and not one each
---@field settles ("any"|"all")[]? the fold of each member, if the pass may stop early
---@field finish Work
---@field carries table[] the members of a lane that `finish` sets

---@class Kernel
---@field streams Stream[] operands, results, and then kept values
---@field homes integer[] of the kept values
---@field folds Fold[]
---@field emit Work? gives the results per element
---@field group integer? of that, as in a Fold
---@field cost integer?
---@field carried table[]|false|nil the members of what is carried per lane; false for the state
---@field scans boolean? `emit` follows each step
---@field regroups boolean? such a scan may combine floats in any grouping
---@field indexed boolean
---@field context string[] what `merge` must be passed, besides two states
---@field constants fun(call: string): IRStatement[] from `n` and `args` of the struct so named

--- What the work may refer to.
---@class Site: Access
---@field state Operand?
---@field other Operand?
---@field lane Operand?
---@field index Operand?
---@field seen Operand?
---@field writes_if Operand?

---@class WorkPlace: Site
---@field value_of fun(stream: Stream): Expression
---@field declare fun(stream: Stream): IRStatement|false before its address is taken
---@field define fun(stream: Stream, value: Expression): IRStatement

---@param site Site
---@param declared boolean the streams that it defines have their variables already
---@return WorkPlace
local function place_at(site, declared)
  local place = setmetatable({}, { __index = site }) --[[@as WorkPlace]]
  function place.value_of(stream)
    return site.count and ir.item(stream.name, "k") or ir.of(stream.name)
  end
  function place.declare(stream)
    return not declared and ir.buffer(stream.kind, stream.name)
  end
  function place.define(stream, value)
    return declared and ir.assign(place.value_of(stream), value)
      or ir.let(stream.kind, stream.name, value)
  end
  return place
end

---@param streams Stream[]
---@param count Operand?
---@return IRStatement[]
local function buffers(streams, count)
  return tables.map(streams, function(stream)
    return ir.buffer(stream.kind, stream.name, count)
  end)
end

---@param move fun(stream: Stream, access: Access): IRStatement
---@param streams Stream[]
---@param site Site
---@return IRStatement[]
local function moves(move, streams, site)
  return tables.map(streams, function(stream)
    return move(stream, site)
  end)
end

--- The loads of `reads`, and the work for each vector of the site.
---@param work Work
---@param reads Stream[]
---@param site Site
---@param declared boolean
---@return IRStatement[]
local function compute(work, reads, site, declared)
  local statements = work.build(place_at(site, declared))
  if not site.count then
    return ir.all(moves(ir.load, reads, site), statements)
  end
  local each = ir.loop("unrolled", "k", { 0, site.count }, statements)
  each.one_line = false
  return ir.all(buffers(reads, site.count), moves(ir.load, reads, site), each)
end

--- Loads the kept values or, if the engine found no room for them, computes them again.
---@param work Work
---@param site Site
---@return IRStatement[]
local function recall(work, site)
  local loaded, kept = {}, work.recall.writes
  for _, stream in ipairs(work.reads) do
    loaded[stream] = true
  end
  local others = tables.filter(work.recall.reads, function(stream)
    return not loaded[stream]
  end)
  local loads = moves(ir.load, kept, site)
  for _, load in ipairs(loads) do
    load.declares = false
  end
  local again = compute(work.recall, others, site, true)
  return ir.all(buffers(kept, site.count), ir.when("keeps", loads, again))
end

--- The statements that do some work at a site.
---@param work Work
---@param site Site
---@return IRStatement[]
function visit.at(work, site)
  local saves, count = work.saves or {}, site.count
  local stores = moves(ir.store, work.writes, site)
  return ir.all(
    count and buffers(tables.join(work.reads, work.writes, saves), count),
    moves(ir.load, work.reads, site),
    work.recall and recall(work, site),
    compute(work, {}, site, count ~= nil),
    tables.map(work.writes, function(stream)
      return count and stream.checked and ir.call(ir.runtime("check_vecs", stream.name, count))
    end),
    site.writes_if and #stores > 0 and ir.when(site.writes_if, stores) or stores,
    #saves > 0 and ir.when("keeps", moves(ir.store, saves, site))
  )
end

--- Merges the state `other` into `state`.
---@param kernel Kernel
---@param fold Fold
---@param state Operand
---@param other Operand
---@return IRStatement
function visit.merge(kernel, fold, state, other)
  local name = "merge" .. fold.number
  return ir.call(ir.own(name, ir.address(state), ir.address(other), table.unpack(kernel.context)))
end

--- The type of a fold's state.
---@param fold Fold
---@return string
function visit.state(fold)
  return "state" .. fold.number
end

--- What the host's loops and a device's have in common: the structs, and a function for each merge.
---@param kernel Kernel
---@return table[] structs
---@return table[] merges
function visit.shared_parts(kernel)
  local structs, merges = {}, {}
  for _, fold in
    ipairs(tables.filter(kernel.folds, function(fold)
      return fold.step
    end))
  do
    local pointer = visit.state(fold) .. "*"
    local params = { ir.declared(pointer, "state"), ir.declared(pointer, "other") }
    params[3] = kernel.context[1] and ir.declared("context", kernel.context[1])
    local site = { state = ir.pointee("state"), other = ir.pointee("other") }
    structs[#structs + 1] = { name = visit.state(fold), members = fold.members }
    merges[#merges + 1] =
      { name = "merge" .. fold.number, params = params, body = visit.at(fold.merge, site) }
  end
  structs[#structs + 1] = kernel.carried ~= nil and { name = "lane", members = kernel.carried }
    or nil
  return structs, merges
end

return visit
