-- Runs the loop IR. A vector is a list of numbers, a struct has vectors by name, an array counts
-- from 0, and a pointer is a place: a holder and a key. What was never set is nil, and so fails.
--
-- A machine has the vectors' `width`, the `runtime` functions, the kernel's `own` ones, and
-- `load` and `store` for one vector of a port.

local arithmetic = require("loops.arithmetic")

local interpreter = {}

function interpreter.copy(value)
  if type(value) ~= "table" or value.by_reference then
    return value
  end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = interpreter.copy(item)
  end
  return copy
end

function interpreter.vector(width, slot_value)
  local vector = {}
  for slot = 1, width do
    vector[slot] = slot_value(slot - 1)
  end
  return vector
end

function interpreter.place(holder, key)
  return { holder = holder, key = key, by_reference = true }
end

function interpreter.get(place)
  return place.holder[place.key]
end

function interpreter.set(place, value)
  place.holder[place.key] = interpreter.copy(value)
end

local place, get, set = interpreter.place, interpreter.get, interpreter.set

local function inside(scope)
  return setmetatable({}, { __index = scope })
end

local function variable(scope, name)
  while rawget(scope, name) == nil do
    scope = assert(getmetatable(scope), name .. " is not declared").__index
  end
  return place(scope, name)
end

local function declare(scope, name, value)
  assert(rawget(scope, name) == nil, name .. " is declared twice")
  scope[name] = value
end

-- ---- Expressions ----

local evaluate

local function locate(expression, scope)
  local op = expression.op
  if op == "name" then
    return variable(scope, expression.text)
  end
  local whole = evaluate(expression.a, scope)
  if op == "item" then
    return place(whole, evaluate(expression.b, scope))
  elseif op == "member" or op == "field" then
    return place(rawget(whole, "holder") and get(whole) or whole, expression.text)
  end
  return whole
end

local function evaluate_all(expressions, scope)
  local values = {}
  for index, expression in ipairs(expressions) do
    values[index] = evaluate(expression, scope)
  end
  return table.unpack(values)
end

local function operate(expression, scope)
  local op = expression.op == "wrapping" and expression.name or expression.op
  local a, b, c = evaluate_all({ expression.a, expression.b or nil, expression.c or nil }, scope)
  if expression.of == "int" and (op == "div" or op == "rem") then
    return op == "div" and a // b or a % b
  elseif type(a) == "number" then
    return arithmetic.apply(op, table.unpack({ a, b, c }))
  end
  return interpreter.vector(#a, function(slot)
    local at = slot + 1
    return arithmetic.apply(op, table.unpack({ a[at], b and b[at], c and c[at] }))
  end)
end

local EXPRESSIONS = {
  address = function(e, scope)
    return locate(e.a, scope)
  end,
}

for op in ("name item member field pointee"):gmatch("%S+") do
  EXPRESSIONS[op] = function(e, scope)
    return assert(get(locate(e, scope)), e.text or "an item is not set")
  end
end

function EXPRESSIONS.number(e)
  return arithmetic.literal(tonumber(e.text))
end

function EXPRESSIONS.brackets(e, scope)
  return evaluate(e.a, scope)
end

function EXPRESSIONS.size()
  return 0
end

function EXPRESSIONS.zeros()
  return {}
end

function EXPRESSIONS.broadcast(e, scope)
  return scope.machine.runtime.vec_of(evaluate(e.a, scope))
end

function EXPRESSIONS.branch(e, scope)
  return evaluate(evaluate(e.a, scope) ~= 0 and e.b or e.c, scope)
end

function EXPRESSIONS.runtime(e, scope)
  local value = assert(scope.machine[e.op][e.text], e.text)(evaluate_all(e.arguments, scope))
  return type(value) == "boolean" and (value and 1 or 0) or value
end
EXPRESSIONS.own = EXPRESSIONS.runtime

function evaluate(expression, scope)
  return (EXPRESSIONS[expression.op] or operate)(expression, scope)
end

-- ---- Statements ----

local STATEMENTS = {}

local function run(statements, scope)
  for _, statement in ipairs(statements) do
    STATEMENTS[statement.does](statement, scope)
  end
end

function STATEMENTS.let(s, scope)
  local value = evaluate(s.value, scope)
  declare(scope, s.name, s.pointer and value or interpreter.copy(value))
end

function STATEMENTS.buffer(s, scope)
  local value = {}
  for index = 0, s.count and evaluate(s.count, scope) - 1 or -1 do
    value[index] = {}
  end
  declare(scope, s.name, value)
end

function STATEMENTS.assign(s, scope)
  set(locate(s.target, scope), evaluate(s.value, scope))
end

--- Calls `move` with the place of each vector that a load or a store has, and where it lies.
local function each_vector(s, scope, move)
  local port, row, column = evaluate(s.port, scope), evaluate_all(s.at, scope)
  if not s.count then
    return move(variable(scope, s.name), port, row, column)
  end
  for k = 0, evaluate(s.count, scope) - 1 do
    move(place(scope[s.name], k), port, row, column + k * scope.machine.width)
  end
end

function STATEMENTS.load(s, scope)
  if s.declares then
    declare(scope, s.name, {})
  end
  each_vector(s, scope, function(target, ...)
    set(target, scope.machine.load(...))
  end)
end

function STATEMENTS.store(s, scope)
  each_vector(s, scope, function(source, ...)
    scope.machine.store(get(source), ...)
  end)
end

STATEMENTS["for"] = function(s, scope)
  local counter = evaluate(s.first, scope)
  while counter < evaluate(s.bound, scope) do
    local own = inside(scope)
    own[s.name] = counter
    run(s.body, inside(own))
    counter = counter + (s.doubles and counter or s.step and evaluate(s.step, scope) or 1)
  end
end

STATEMENTS["if"] = function(s, scope)
  run(evaluate(s.value, scope) ~= 0 and s.body or s.otherwise, inside(scope))
end

function STATEMENTS.block(s, scope)
  run(s.body, inside(scope))
end

function STATEMENTS.call(s, scope)
  evaluate(s.value, scope)
end

--- Runs a function's body. `names` has its parameters.
function interpreter.run(machine, body, names)
  names.machine, names.VF_WIDTH = machine, machine.width
  run(body, inside(names))
end

--- A machine with what every target has.
function interpreter.machine(width, merges)
  local machine = { width = width, runtime = {}, own = {} }
  local function of(value)
    return interpreter.vector(width, function()
      return value
    end)
  end
  for _, kind in ipairs({ "vec", "ivec" }) do
    machine.runtime[kind .. "_of"] = of
    for name, value in pairs({ lowest = 0, nan = 0, highest = arithmetic.HIGHEST }) do
      machine.runtime[kind .. "_" .. name] = function()
        return of(value)
      end
    end
  end
  for _, merge in ipairs(merges) do
    machine.own[merge.name] = function(state, other)
      interpreter.run(machine, merge.body, { state = state, other = other })
    end
  end
  return machine
end

return interpreter
