-- How many bits a formula's integers need. A kernel's exact integers are as wide as its numbers, so
-- `limit` finds how large those that go into a 32-bit kernel may be before one inside it wraps. The
-- engine gives larger ones to a wider kernel. `narrows` finds whether 8 or 16 bits will do.

local graph = require("viewfold.formula.graph")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")

local integers = {}

local INT32_MAX, FLOAT32_EXACT = 2 ^ 31 - 1, 2 ^ 24

--- The largest magnitude of an integer node.
---@param node Node
---@param bounds table<Node, number> those of its arguments
---@param limit number that of n, the int parameters and the integer operands
---@return number
local function bound_of(node, bounds, limit)
  local op, a, b = node.op, bounds[node[1]], bounds[node[2]]
  if op == "literal" then
    return math.abs(node.value + 0.0)
  elseif op == "count" then
    return 1
  elseif op == "add" or op == "sub" then
    return a + b
  elseif op == "mul" then
    return a * b
  elseif op == "sum" then
    return a * limit
  elseif op == "where" then
    return math.max(b, bounds[node[3]])
  elseif op == "neg" or op == "amax" or op == "amin" then
    return a
  end
  return limit
end

--- An integer that is compared with a number must also survive becoming one.
---@param nodes Node[]
---@param limit number
---@return boolean
local function stays_exact(nodes, limit)
  local bounds = {}
  for _, node in ipairs(nodes) do
    bounds[node] = node.type == "integer" and bound_of(node, bounds, limit) or nil
    if (bounds[node] or 0) > INT32_MAX then
      return false
    end
    for _, argument in ipairs(node.type == "mask" and node or {}) do
      if argument.op == "convert" and bounds[argument[1]] > FLOAT32_EXACT then
        return false
      end
    end
  end
  return true
end

--- The largest magnitude that n, the int parameters and the integer operands may have in a 32-bit
--- kernel, found by bisection. It is nil without exact integers, and -1 if not even 0 will do.
---@param roots Node[]
---@return integer?
function integers.limit(roots)
  local nodes, has_integers = graph.needed(roots), false
  for _, node in ipairs(nodes) do
    has_integers = has_integers or node.type == "integer"
  end
  if not has_integers then
    return nil
  end
  local fits, too_large = -1, 1 << 31
  while too_large - fits > 1 do
    local middle = (fits + too_large) // 2
    if stays_exact(nodes, middle + 0.0) then
      fits = middle
    else
      too_large = middle
    end
  end
  return fits
end

-- The operations that give one of their arguments.
local CHOOSING = tables.set("maximum minimum clamp amax amin where floor ceil round")

--- Whether a formula's results are the same in an 8- or 16-bit kernel as in int32, if its operands
--- and results have that small dtype. Only a wrapping operation may then use a value that might not
--- fit in it.
---@param roots Node[]
---@return boolean
function integers.narrows(roots)
  local fits = {}
  for _, node in ipairs((graph.needed(roots))) do
    local arguments_fit = not tables.any(node, function(argument)
      return not fits[argument]
    end)
    local is_right = arguments_fit or operations.wrapping[node.op]
    if node.type == "integer" or node.op == "pow" or not is_right then
      return false
    elseif node.op == "literal" and not (node.value >= 0 and node.value <= 127) then
      return false
    end
    local is_input = node.op == "operand" or node.op == "literal"
    fits[node] = is_input or node.type == "mask" or (CHOOSING[node.op] and arguments_fit)
  end
  return true
end

--- Whether a formula asks of its operands only if they are 0. It can then read bools as they lie,
--- although any byte but 0 is a true one.
---@param roots Node[]
---@return boolean
function integers.only_tests(roots)
  local function is_no_mask(node)
    return node.type ~= "mask"
  end
  return not tables.any(roots, is_no_mask) and not tables.any(graph.needed(roots), function(node)
    local is_test = node.op == "ne" and node[1].op == "operand" and node[2].value == 0
    return tables.any(node, is_no_mask) and not (is_test and node[2].op == "literal")
  end)
end

return integers
