-- A view's formula: self, or one subscript of it whose positions are linear in the axes.

local arithmetic = require("viewfold.check.arithmetic")
local axes = require("viewfold.formula.axes")
local diagnostics = require("viewfold.support.diagnostics")
local parse = require("viewfold.formula.parse")
local tables = require("viewfold.support.tables")

local view_formula = {}

--- A constant under the key `start`, and a factor under each axis.
---@alias Linear table<Axis|"start", Arithmetic>

--- A position of the subscript.
---@class ViewSpot
---@field axis Axis
---@field position Linear

local ZERO = { op = "literal", literal = 0 }

---@param op Description
---@param syntax Syntax
---@return boolean
local function has_position(op, syntax)
  if syntax.kind == "name" then
    return axes.find(op.named_axes, syntax.text) ~= nil
  end
  return syntax.text ~= "#"
    and tables.any(syntax, function(argument)
      return has_position(op, argument)
    end)
end

---@param op "plus"|"minus"
---@param a Linear
---@param b Linear
---@return Linear
local function added(op, a, b)
  local sum = tables.snapshot(a, 1)
  for key, term in pairs(b) do
    sum[key] = op == "plus" and not a[key] and term or { op = op, a = a[key] or ZERO, b = term }
  end
  return sum
end

---@param form Linear
---@param factor Arithmetic
---@return Linear
local function scaled(form, factor)
  local product = {}
  for key, term in pairs(form) do
    product[key] = term.literal == 1 and factor or { op = "times", a = term, b = factor }
  end
  return product
end

---@param op Description
---@param syntax Syntax
---@param complain Complain
---@return Linear?
local function read_linear(op, syntax, complain)
  local symbol = syntax.kind == "operator" and syntax.text
  if not has_position(op, syntax) then
    local constant = arithmetic.of_syntax(op, syntax, function(message)
      complain(syntax.line, "a view's position %s", message)
    end)
    return constant and { start = constant }
  elseif syntax.kind == "name" then
    return { [axes.find(op.named_axes, syntax.text)] = { op = "literal", literal = 1 } }
  elseif symbol == "+" or symbol == "-" then
    local a = #syntax == 1 and {} or read_linear(op, syntax[1], complain)
    local b = a and read_linear(op, syntax[#syntax], complain)
    return a and b and added(symbol == "+" and "plus" or "minus", a, b)
  elseif symbol == "*" and has_position(op, syntax[1]) ~= has_position(op, syntax[2]) then
    local side = has_position(op, syntax[1]) and 1 or 2
    local form = read_linear(op, syntax[side], complain)
    local factor = form and read_linear(op, syntax[3 - side], complain)
    return form and factor and scaled(form, factor.start)
  end
  local problem = "a view's position must be linear in the axes, as o * hop + k is, but this "
    .. "has %s: make it an op, which copies"
  return complain(syntax.line, problem, diagnostics.show(syntax.text))
end

---@param op Description
---@param item Syntax
---@param count integer the positions of its subscript
---@param complain Complain
---@return ViewSpot?
local function read_position(op, item, count, complain)
  local own = op.self.brackets.axes
  local axis = item.keyword and axes.find(op.named_axes, item.keyword)
    or count == 1 and #own == 1 and own[1]
  if
    not axis
    or item.keyword and axis.name ~= item.keyword
    or not axes.has(axes.set_of(own), axis)
  then
    local problem = "a position must name one of the axes of %s, which are %s"
    return complain(item.line, problem, op.self.name, axes.spell(own))
  end
  local position = read_linear(op, item, complain)
  return position and { axis = axis, position = position }
end

---@param op Description
---@param syntax Syntax
---@param complain Complain
---@return ViewSpot[]?
local function read_subscript(op, syntax, complain)
  local readings, placed, gained = {}, 0, 0
  if syntax[1] and syntax[#syntax].keyword == "else" then
    return complain(syntax.line, "a view has no else, since it has only its base's elements")
  end
  for index, item in ipairs(syntax) do
    local reading = read_position(op, item, #syntax, complain)
    if not reading then
      return nil
    elseif axes.has(placed, reading.axis) then
      return complain(item.line, "the subscript gives the axis %s twice", reading.axis.name)
    end
    readings[index], placed = reading, placed | reading.axis.bit
    for key in pairs(reading.position) do
      gained = gained | (key ~= "start" and key.bit or 0)
    end
  end
  local left = (op.self.brackets.set & ~placed | gained) & ~op.results[1].brackets.set
  if left ~= 0 then
    local problem = "the result lacks %s: add that to its brackets, or give it a position"
    return complain(syntax.line, problem, axes.spell(axes.within(op.named_axes, left)))
  end
  return readings
end

---@param op Description
---@param complain Complain
---@return ViewSpot[]? readings nil after a mistake
function view_formula.read(op, complain)
  local statements = parse.statements(op.formula, complain)
  local name, syntax = statements[1].name or op.results[1].name, statements[1].value
  if not syntax then
    return nil
  end
  local is_self = syntax.text == op.self.name and syntax.kind ~= "call"
  if #statements > 1 or name ~= op.results[1].name or not is_self then
    local problem = "a view is %s, or one subscript of it: make anything else an op"
    return complain(statements[1].line, problem, op.self.name)
  end
  return read_subscript(op, syntax, complain)
end

return view_formula
