-- A handwritten fold, scan or pointwise op as a Kernel. Its work is calls of the header's
-- functions, on a state whose members the generator does not know.

local identifiers = require("viewfold.support.identifiers")
local ir = require("viewfold.loops.ir")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

---@param op Description
---@return Stream[] operands
---@return Stream[] results
local function streams_of(op)
  local function stream(index, name, kind)
    name = identifiers.unusable(name .. "_port") and "v_" .. name or name
    return { index = index, name = name .. "_" .. kind, port = name .. "_port", kind = kind }
  end
  local operands = tables.map(op.operands, function(operand, index)
    return stream(index - 1, operand.c_name, "vec")
  end)
  return operands,
    tables.map(op.results, function(result, index)
      local kind = types.is_integer(result.dtype) and "ivec" or "vec"
      return stream(#operands + index - 1, result.name, kind)
    end)
end

--- A call that takes the addresses of `writes`, then of a state, then `reads`, and the context.
---@param op Description
---@param name string
---@param reads Stream[]
---@param writes Stream[]
---@param state ("state"|"lane")? which of the place's
---@return Work
local function calling(op, name, reads, writes, state)
  local returns = op.kernel == "pointwise" and #writes == 1
  local function build(place)
    local addresses = tables.map(returns and {} or writes, function(stream)
      return ir.address(place.value_of(stream))
    end)
    addresses[#addresses + 1] = state and ir.address(place[state])
    local arguments = tables.join(addresses, tables.map(reads, place.value_of), { "c" })
    local call = ir.header(name, table.unpack(arguments))
    return ir.all(
      state and place.seen and ir.assign(ir.member("c", "seen"), place.seen),
      op.indexed and place.index and ir.assign(ir.member("c", "index"), place.index),
      not returns and tables.map(writes, place.declare),
      returns and place.define(writes[1], call) or ir.call(call)
    )
  end
  return { reads = reads, writes = writes, build = build }
end

---@param statement fun(place: WorkPlace): IRStatement
---@return Work
local function on_states(statement)
  return {
    reads = {},
    writes = {},
    build = function(place)
      return { statement(place) }
    end,
  }
end

--- A state arrives zeroed.
---@param op Description
---@param first Stream
---@return Work
local function starting(op, first)
  local work = calling(op, "init", { first }, {}, "state")
  local init = work.build
  function work.build(place)
    return ir.all(ir.assign(place.state, ir.own("zeroed")), init(place))
  end
  return work
end

---@param op Description
---@param operands Stream[]
---@param results Stream[]
---@return Fold
local function fold_of(op, operands, results)
  local carry = on_states(function(place)
    return ir.assign(place.lane, place.state)
  end)
  return {
    number = 1,
    members = false,
    carries = op.reduce and {} or { { name = "state" } },
    group = 4,
    start = starting(op, operands[1]),
    step = calling(op, "step", operands, {}, "state"),
    merge = on_states(function(place)
      return ir.call(ir.header("merge", ir.address(place.state), ir.address(place.other), "c"))
    end),
    finish = op.reduce and calling(op, "finish", {}, results, "state") or carry,
  }
end

---@param op Description
---@return Kernel
return function(op)
  local operands, results = streams_of(op)
  local kernel = {
    streams = tables.join(operands, results),
    homes = {},
    folds = op.kernel == "fold" and { fold_of(op, operands, results) } or {},
    group = 2,
    scans = op.scan,
    regroups = op.regroups,
    indexed = op.indexed or false,
    context = { "c" },
    constants = function(call)
      local context = ir.own("context", ir.field(call, "n"), ir.field(call, "args"))
      return { ir.variable("context", "c", context) }
    end,
  }
  if op.kernel == "pointwise" then
    kernel.emit = calling(op, op.id, operands, results)
  elseif op.scan then
    kernel.emit = calling(op, "finish", {}, results, "state")
  elseif not op.reduce then
    kernel.emit, kernel.carried = calling(op, "finish", operands, results, "lane"), false
  end
  return kernel
end
