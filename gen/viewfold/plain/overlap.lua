-- Which operands a kernel on pointers may overwrite with a result.

local tables = require("viewfold.support.tables")

local overlap = {}

---@param items (NestLoop|NestTask)[]
---@param order table<NestTask, integer>
---@param count integer of the tasks before them
---@return integer count
local function number_tasks(items, order, count)
  for _, item in ipairs(items) do
    count = item.body and number_tasks(item.body, order, count) or count + 1
    order[item] = count
  end
  return count
end

--- Whether a read is of elements that `writer` has not written yet.
---@param reader NestTask
---@param read Read
---@param writer NestTask
---@param order table<NestTask, integer>
---@return boolean
local function comes_first(reader, read, writer, order)
  if reader == writer then
    return #read.spots == 0
  end
  for depth, loop in ipairs(writer.path) do
    if reader.path[depth] == loop and read.shifts[loop.axis] ~= nil then
      return false
    end
  end
  return order[reader] < order[writer]
end

---@param a Axis[]
---@param b Axis[]
---@return boolean
local function are_same(a, b)
  return #a == #b and #tables.map(a, function(axis, index)
    return axis == b[index]
  end) == #a
end

--- For each result that may be the same pointer as an operand, the names of both.
---@param own PointerKernel
---@return {result: string, operands: string}[]
function overlap.of(own)
  local op, program, order = own.op, own.compiled.nests.along, {}
  number_tasks(program.items, order, 0)
  local function allows(writer, operand)
    local to, from = own.places[writer.output], own.places[operand]
    return to.dtype == from.dtype
      and are_same(to.axes, from.axes)
      and not tables.any(program.tasks, function(reader)
        return tables.any(reader.reads, function(read)
          return read.source == operand and not comes_first(reader, read, writer, order)
        end)
      end)
  end
  return tables.map(program.tasks, function(task)
    local names = tables.map(task.output and own.compiled.operands or {}, function(operand, index)
      return allows(task, operand) and own.pointers[op.operands[index]]
    end)
    return names[1]
      and { result = own.places[task.output].name, operands = table.concat(names, " or ") }
  end)
end

return overlap
