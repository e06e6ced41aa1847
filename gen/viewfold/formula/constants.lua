-- Constants that a kernel of integers cannot hold, such as -1 in uint32. C wraps them. That does no
-- harm in a sum or a product, which wraps in the same way, but `self > -1` would be false.

local graph = require("viewfold.formula.graph")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local constants = {}

--- The value of a node that is arithmetic on finite constants. It is a float, so it cannot wrap.
---@param node Node
---@param values table<Node, number> those of its arguments
---@return number?
local function value_of(node, values)
  local op, a, b = node.op, values[node[1]], values[node[2]]
  if op == "literal" then
    return math.abs(node.value + 0.0) < math.huge and node.value + 0.0 or nil
  elseif a and #node == 1 then
    return ({ convert = a, neg = -a, square = a * a })[op]
  elseif a and b then
    return ({ add = a + b, sub = a - b, mul = a * b, pow = b >= 0 and a ^ b or nil })[op]
  end
end

--- Compares floats, so a 64-bit dtype also seems to hold the few numbers that round to its ends.
---@param dtype string
---@param value number
---@return boolean
local function holds(dtype, value)
  local lowest, beyond = types.range(dtype)
  return value >= lowest and value <= beyond - 1
end

--- For each node, a constant that it may equal and that the dtype cannot hold.
---@param nodes Node[]
---@param dtype string
---@return table<Node, number>
local function find_unfit(nodes, dtype)
  local values, unfit = {}, {}
  for _, node in ipairs(nodes) do
    values[node] = value_of(node, values)
    if values[node] then
      unfit[node] = not holds(dtype, values[node]) and values[node] or nil
    elseif node.op == "where" then
      unfit[node] = unfit[node[2]] or unfit[node[3]]
    elseif node.op == "convert" then
      unfit[node] = unfit[node[1]]
    end
  end
  return unfit
end

--- Whether an operation gives a wrong answer if its argument at `index` has wrapped.
---@param node Node
---@param index integer
---@return boolean
local function needs_true_value(node, index)
  local is_base = node.op == "pow" and index == 1
  return node[index].type == "number" and not operations.wrapping[node.op] and not is_base
end

---@param scope Scope
---@param line integer
---@param value number
---@param dtype string
local function refuse(scope, line, value, dtype)
  local shown = types.digits(math.tointeger(value) or value)
  scope.complain(line, "the constant %s does not fit %s, and would wrap", shown, dtype)
end

--- Reports the constants that would give a wrong answer in the kernel for one integer dtype.
---@param op Description
---@param scope Scope
---@param compiled Formula
---@param listed string
local function check_kernel(op, scope, compiled, listed)
  local nodes = graph.needed(tables.pluck(compiled.outputs, "node"))
  local arithmetic, returned = types.of_kernel(op, listed)
  if compiled.integer_limit == -1 then
    arithmetic = types.dtypes[arithmetic].wide or arithmetic
  end
  local unfit = find_unfit(nodes, arithmetic)
  for _, node in ipairs(nodes) do
    for index, argument in ipairs(node) do
      if unfit[argument] and needs_true_value(node, index) then
        refuse(scope, node.line, unfit[argument], arithmetic)
      end
    end
  end
  for index, output in ipairs(compiled.outputs) do
    local dtype = op.results[index].dtype and arithmetic or returned
    local value = output.node.type == "number" and find_unfit(nodes, dtype)[output.node]
    if value then
      refuse(scope, scope.assigned[output.name] or output.node.line, value, dtype)
    end
  end
end

---@param op Description
---@param scope Scope
---@param compiled Formula
function constants.check(op, scope, compiled)
  for _, name in ipairs(op.dtypes) do
    if types.is_integer(name) and types.dtypes[name].wide then
      check_kernel(op, scope, compiled, name)
    end
  end
end

return constants
