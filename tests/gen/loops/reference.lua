-- The value of a formula's graph by its definition, with no passes and no states.

local arithmetic = require("loops.arithmetic")

local apply = arithmetic.apply

local function folding(op)
  return function(values)
    local result = values[1]
    for index = 2, #values do
      result = apply(op, result, values[index])
    end
    return result
  end
end

local REDUCTIONS = {
  sum = folding("add"),
  prod = folding("mul"),
  amax = folding("maximum"),
  amin = folding("minimum"),
  any = folding("or"),
  all = folding("and"),
}

local function position_of(extreme)
  return function(values)
    local wanted, index = extreme(values), 1
    while values[index] ~= wanted do
      index = index + 1
    end
    return index - 1
  end
end

REDUCTIONS.argmax, REDUCTIONS.argmin = position_of(REDUCTIONS.amax), position_of(REDUCTIONS.amin)

local function mean(values)
  return apply("div", REDUCTIONS.sum(values), #values)
end

function REDUCTIONS.origin(values)
  return values[1]
end

function REDUCTIONS.offset(values)
  return apply("sub", mean(values), values[1])
end

function REDUCTIONS.squares(values)
  local centre, squares = mean(values), {}
  for index, value in ipairs(values) do
    squares[index] = apply("square", apply("sub", value, centre))
  end
  return REDUCTIONS.sum(squares)
end

local function leaf(node, call, lane, index)
  if node.op == "operand" then
    return call.read(node.value, lane, index)
  elseif node.op == "param" then
    return call.argument(node.value.index)
  end
  local known =
    { n = call.n, index = index, lowest = arithmetic.LOWEST, highest = arithmetic.HIGHEST }
  return known[node.op] or arithmetic.literal(node.value)
end

--- A function that gives a node's value at each position of a lane, from 1.
return function(call, lane)
  local known = {}
  local function values_of(node)
    if known[node] then
      return known[node]
    end
    local values, reduced = {}, REDUCTIONS[node.op] and REDUCTIONS[node.op](values_of(node[1]))
    for index = 1, call.n do
      local arguments = {}
      for number, argument in ipairs(node) do
        arguments[number] = values_of(argument)[index]
      end
      values[index] = reduced
        or #node > 0 and apply(node.op, table.unpack(arguments))
        or leaf(node, call, lane, index - 1)
    end
    known[node] = values
    return values
  end
  return values_of
end
