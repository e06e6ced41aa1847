-- The loop IR: structured statements over expressions. All are plain records, so m4 can print them
-- (templates/c/statements.m4) and the tests can run them.
--
--   let      a named value                   for      a loop: serial, vector, unrolled or team
--   buffer   room for one or more values     if       a choice
--   assign   changes a variable              block    a scope
--   load     from a stream                   call     a function, for its effect
--   store    to a stream                     barrier  a team waits for all of its members
--   return   gives a status                  break    leaves the innermost loop
--   stop     ends a work item

local tables = require("viewfold.support.tables")
local types = require("viewfold.support.types")

local ir = {}

---@class Expression
---@field op string
---@field [string] any
---@operator add(Expression|integer): Expression
---@operator sub(Expression|integer): Expression
---@operator mul(Expression|integer): Expression
---@operator div(Expression|integer): Expression
local Expression = {}

---@class IRStatement
---@field does string
---@field [string] any

---@alias Operand Expression|integer|string an integer is a number, and a string a name

-- ---- Expressions ----

---@param fields table
---@return Expression
function ir.expression(fields)
  return setmetatable(fields, Expression)
end

---@param operand Operand
---@return Expression
function ir.of(operand)
  if type(operand) == "table" then
    return operand
  end
  return ir.expression({ op = type(operand) == "string" and "name" or "number", text = operand })
end

--- A number as C spells it, also if it is infinite.
---@param number number
---@return Expression
function ir.literal(number)
  return ir.expression({ op = "number", text = types.literal(number) })
end

--- A string of C.
---@param text string
---@return Expression
function ir.text(text)
  return ir.expression({ op = "text", text = text })
end

-- How tightly each arithmetic operator of C binds. A square is spelled a * a.
local BINDING = { add = 1, sub = 1, mul = 2, div = 2, rem = 2, square = 2, neg = 3 }

-- The other operations that are spelled as operators. As an operand, they always get brackets.
local LOGICAL = tables.set("lt le gt ge eq ne and or not both either")

---@param op string
---@param index integer
---@param inner string the argument's op
---@return boolean
local function needs_brackets(op, index, inner)
  if op == "both" or op == "either" then
    return inner ~= op and (inner == "both" or inner == "either" or inner == "and" or inner == "or")
  elseif LOGICAL[inner] then
    return LOGICAL[op] or BINDING[op] ~= nil or op == "branch" and (inner == "and" or inner == "or")
  elseif not BINDING[inner] or not BINDING[op] then
    return false
  end
  return BINDING[inner] < BINDING[op]
    or BINDING[inner] == BINDING[op] and (index > 1 or op == "neg")
end

--- An operation of the formula language.
---@param op string
---@param of string the kind of its last argument
---@param arguments Operand[]
---@return Expression
function ir.operation(op, of, arguments)
  local a, b, c = table.unpack(tables.map(arguments, function(argument, index)
    local inner = ir.of(argument)
    return needs_brackets(op, index, inner.op) and ir.expression({ op = "brackets", a = inner })
      or inner
  end))
  return ir.expression({ op = op, name = op, of = of, a = a, b = b or false, c = c or false })
end

--- Arithmetic on positions, or a comparison of two.
---@param op string
---@param ... Operand
---@return Expression
function ir.index(op, ...)
  return ir.operation(op, "int", { ... })
end

for _, op in ipairs({ "add", "sub", "mul", "div" }) do
  Expression["__" .. op] = function(a, b)
    return ir.index(op, a, b)
  end
end

---@param array Operand
---@param index Operand
---@return Expression
function ir.item(array, index)
  return ir.expression({ op = "item", a = ir.of(array), b = ir.of(index) })
end

---@param struct Operand
---@param name string
---@return Expression
function ir.member(struct, name)
  local whole = ir.of(struct)
  return whole.op == "pointee" and ir.field(whole.a, name)
    or ir.expression({ op = "member", a = whole, text = name })
end

--- A member of what a pointer points to.
---@param pointer Operand
---@param name string
---@return Expression
function ir.field(pointer, name)
  return ir.expression({ op = "field", a = ir.of(pointer), text = name })
end

---@param variable Operand
---@return Expression
function ir.address(variable)
  local whole = ir.of(variable)
  return whole.op == "pointee" and whole.a or ir.expression({ op = "address", a = whole })
end

---@param pointer Operand
---@return Expression
function ir.pointee(pointer)
  return ir.expression({ op = "pointee", a = ir.of(pointer) })
end

---@param variable Operand
---@return Expression
function ir.size(variable)
  return ir.expression({ op = "size", a = ir.of(variable) })
end

--- A call of a function: one of the runtime's, of the kernel's own, or of its handwritten header.
---@param owner "runtime"|"own"|"header"
---@return fun(name: string, ...: Operand): Expression
local function caller(owner)
  return function(name, ...)
    return ir.expression({ op = owner, text = name, arguments = tables.map({ ... }, ir.of) })
  end
end

ir.runtime, ir.own, ir.header = caller("runtime"), caller("own"), caller("header")

-- ---- Statements ----

--- Joins statements and lists of them, and leaves out false.
---@param ... IRStatement|IRStatement[]|false
---@return IRStatement[]
function ir.all(...)
  local statements = {}
  for index = 1, select("#", ...) do
    local item = select(index, ...) or {}
    item = item.does and { item } or item
    table.move(item, 1, #item, #statements + 1, statements)
  end
  return statements
end

--- A type is a kind of value, such as "vec" or "int", or the name of one of the kernel's structs.
--- With a star at its end it is a pointer.
---@param type string
---@param name string
---@return table
function ir.declared(type, name)
  return { type = type:match("%w+"), pointer = type:find("%*") ~= nil, name = name }
end

---@param type string
---@param name string
---@param value Operand
---@return IRStatement
function ir.let(type, name, value)
  local let = ir.declared(type, name)
  let.does, let.value, let.varies = "let", ir.of(value), let.pointer
  return let
end

--- The same for one that is assigned later.
---@param type string
---@param name string
---@param value Operand
---@return IRStatement
function ir.variable(type, name, value)
  local variable = ir.let(type, name, value)
  variable.varies = true
  return variable
end

---@param type string
---@param name string
---@param count Operand? without it, the buffer is one value and no array
---@param shared boolean? the members of a team share it
---@return IRStatement
function ir.buffer(type, name, count, shared)
  local buffer = ir.declared(type, name)
  buffer.does, buffer.count, buffer.shared =
    "buffer", count and ir.of(count) or false, shared or false
  return buffer
end

--- An array that starts as zeros.
---@param type string
---@param name string
---@param count Operand
---@return IRStatement
function ir.zeroed(type, name, count)
  local buffer = ir.buffer(type, name, count)
  buffer.does = "zeroed"
  return buffer
end

---@param target Operand
---@param value Operand
---@return IRStatement
function ir.assign(target, value)
  return { does = "assign", target = ir.of(target), value = ir.of(value) }
end

--- How a load or a store meets its stream.
---@class Access
---@field at Operand[] the place: a row and a column, or on a device a position
---@field count Operand? it moves a buffer of so many vectors, and not one value
---@field single boolean? each value is one element, which stands in every slot. A buffer has
--- those of several rows

---@param does "load"|"store"
---@return fun(stream: Stream, access: Access): IRStatement
local function mover(does)
  return function(stream, access)
    return {
      does = does,
      name = stream.name,
      type = stream.kind,
      port = ir.of(stream.port),
      at = tables.map(access.at, ir.of),
      count = access.count and ir.of(access.count) or false,
      single = access.single or false,
      kept = stream.kept or false,
      declares = does == "load" and not access.count,
    }
  end
end

ir.load, ir.store = mover("load"), mover("store")

--- Whether a body is one statement that needs no braces.
---@param body IRStatement[]
---@return boolean
local function is_simple(body)
  return #body == 1 and not body[1].body and body[1].does ~= "let"
end

--- Runs from `first` for as long as its counter is below `bound`.
---@param kind "serial"|"vector"|"unrolled"|"team"
---@param name string
---@param range Operand[] first, bound and step. The step is 1 by default, and "double" doubles
---@param ... IRStatement|IRStatement[]|false
---@return IRStatement
function ir.loop(kind, name, range, ...)
  local doubles, body = range[3] == "double", ir.all(...)
  return {
    does = "for",
    kind = kind,
    name = name,
    first = ir.of(range[1]),
    bound = ir.of(range[2]),
    step = not doubles and range[3] and ir.of(range[3]) or false,
    doubles = doubles,
    body = body,
    one_line = is_simple(body),
  }
end

---@param condition Operand
---@param body IRStatement|IRStatement[]
---@param otherwise IRStatement|IRStatement[]|nil
---@return IRStatement
function ir.when(condition, body, otherwise)
  local choice = { does = "if", value = ir.of(condition), body = ir.all(body) }
  choice.otherwise, choice.one_line = ir.all(otherwise), not otherwise and is_simple(choice.body)
  return choice
end

--- The statements in a scope of their own, if they declare anything.
---@param statements IRStatement[]
---@return IRStatement[]
function ir.scoped(statements)
  local declares = tables.any(statements, function(statement)
    return statement.does == "let" or statement.does == "buffer" or statement.declares
  end)
  return declares and { { does = "block", body = statements } } or statements
end

---@param call Expression
---@return IRStatement
function ir.call(call)
  return { does = "call", value = call }
end

---@param status Operand
---@return IRStatement
function ir.leave(status)
  return { does = "return", value = ir.of(status) }
end

ir.BARRIER, ir.BREAK, ir.STOP = { does = "barrier" }, { does = "break" }, { does = "stop" }

return ir
