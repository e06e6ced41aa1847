-- The records of a formula's functions on pointers: one for each of its dtypes.

local checks = require("viewfold.plain.checks")
local formula = require("viewfold.formula")
local instances = require("viewfold.plain.instances")
local ir = require("viewfold.loops.ir")
local overlap = require("viewfold.plain.overlap")
local parking = require("viewfold.plain.parking")
local pointers = require("viewfold.plain.pointers")
local prune = require("viewfold.loops.prune")
local tables = require("viewfold.support.tables")
local write = require("viewfold.nests.write")

local kernels = {}

local SCRATCH = { type = "void", pointer = true, name = "scratch", is_const = false }

--- The names of one kernel's functions. The first dtype has the op's own.
---@param prefix string
---@param op Description
---@param dtype string
---@return table<string, string>
local function name_functions(prefix, op, dtype)
  local stem = dtype == op.dtypes[1] and op.id or op.id .. "_" .. dtype
  local names = { kernel = prefix .. "_" .. stem, scratch = prefix .. "_" .. stem .. "_scratch" }
  for _, role in ipairs({ "loops", "wide", "avx2", "avx512" }) do
    names[role] = stem .. "_" .. role
  end
  return names
end

---@param own PointerKernel
---@return NestBuffer[]
local function in_scratch(own)
  return tables.filter(own.buffers, function(buffer)
    return buffer.is_in_scratch
  end)
end

---@param parameters Declared[]
---@param read table<string, boolean>
---@param wanted boolean whether those that are read, or the others
---@return Declared[]
local function those_read(parameters, read, wanted)
  return tables.filter(parameters, function(declared)
    return (read[declared.name] or false) == wanted
  end)
end

--- The function with the loops. It first tries the positions that have no else.
---@param own PointerKernel
---@param name string
---@return table
local function write_instance(own, name)
  local read, planned = {}, own.compiled.nests --[[@as Nests]]
  local check = planned.check and ir.scoped(write.loops(own, planned.check)) or {}
  own.parked = parking.find(own)
  local loops = write.loops(own, planned.along)
  local body = prune(ir.all(own.opening, check, loops, ir.leave(own.statuses .. "OK")), read)
  read.scratch = #in_scratch(own) > 0
  local all = tables.join(own.arguments, own.lengths, own.strides, own.ruled, { SCRATCH })
  return { name = name, number = own.number, body = body, parameters = those_read(all, read, true) }
end

--- The function that gives the size of the scratch, from the kernel with the largest numbers.
---@param own PointerKernel
---@param refuse Refuse
---@return table|false
local function write_scratch(own, refuse)
  local statements = checks.ruled_lengths(own, refuse, function(condition)
    return ir.when(condition, ir.leave("SIZE_MAX"))
  end)
  local read, buffers = {}, in_scratch(own)
  statements = ir.all(statements, ir.variable("size", "scratch", 0))
  for _, buffer in ipairs(buffers) do
    local count = own:count_items(buffer, function(a, b)
      return ir.runtime("integer_times", a, b)
    end)
    local size = ir.expression({ op = "sizeof", type = buffer.type })
    statements =
      ir.all(statements, ir.assign("scratch", ir.runtime("with_room", "scratch", count, size)))
  end
  local body = prune(ir.all(statements, ir.leave("scratch")), read)
  local parameters = tables.join(those_read(own.arguments, read, true), own.lengths)
  return #buffers > 0
    and {
      number = own.number,
      body = body,
      parameters = parameters,
      unused = those_read(parameters, read, false),
    }
end

--- The checks of the public function. They end with the choice of any wider instance.
---@param own PointerKernel
---@param written table[] the instances
---@param refuse Refuse
---@param read table<string, boolean> gets the parameters that it uses
---@return IRStatement[]
local function write_entry(own, written, refuse, read)
  local function call(instance)
    local names = tables.map(tables.pluck(instance.parameters, "name"), ir.of)
    return ir.expression({ op = "own", text = instance.name, arguments = names })
  end
  local arguments, elements = checks.of_call(own, refuse)
  local width = written[2] and checks.of_width(own, call(written[2])) or {}
  -- The template writes the last call. It stands here so that pruning keeps what it reads.
  local body =
    prune(ir.all(arguments, own.opening, elements, width, ir.leave(call(written[1]))), read)
  table.remove(body)
  return body
end

---@param prefix string
---@param op Description compiled for one item
---@param dtype string
---@param refuse Refuse
---@return table
local function write_kernel(prefix, op, dtype, refuse)
  local names, numbers = name_functions(prefix, op, dtype), instances.of(op, dtype)
  local function start(number)
    return pointers.kernel(op, dtype, number, prefix, tables.values(names))
  end
  local owns, entry, read = tables.map(numbers, start), start(numbers[1]), {}
  local written = tables.map(owns, function(own, index)
    return write_instance(own, index == 1 and names.loops or names.wide)
  end)
  local scratch = write_scratch(owns[#owns], refuse)
  local parameters =
    tables.join(entry.arguments, entry.lengths, entry.strides, { scratch and SCRATCH or nil })
  return {
    names = names,
    instances = written,
    dispatches = numbers[1] ~= "extended",
    scratch = scratch,
    parameters = parameters,
    checks = write_entry(entry, written, refuse, read),
    unused = those_read(parameters, read, false),
    overlaps = overlap.of(entry),
  }
end

---@param prefix string
---@param described Description
---@param refuse Refuse
---@return table[]
function kernels.of(prefix, described, refuse)
  local op = tables.snapshot(described, 1)
  op.compiled = formula.compile(described, function(_, ...)
    refuse(...)
  end, true)
  return tables.map(op.compiled and op.dtypes or {}, function(dtype)
    return write_kernel(prefix, op, dtype, refuse)
  end)
end

--- All that some kernels name in C.
---@param records table[]
---@return string[]
function kernels.names(records)
  return tables.join(table.unpack(tables.map(tables.pluck(records, "names"), tables.values)))
end

return kernels
