-- The syntax that names axes: the arguments of a reduction, a subscript and a length. Each function
-- gives nil after a mistake.

local axes = require("viewfold.formula.axes")
local diagnostics = require("viewfold.support.diagnostics")
local graph = require("viewfold.formula.graph")
local linear = require("viewfold.formula.linear")
local reductions = require("viewfold.formula.reductions")
local results = require("viewfold.formula.results")
local subscripts = require("viewfold.formula.subscripts")
local tables = require("viewfold.support.tables")

local indexing = {}

---@alias Evaluate fun(scope: Scope, syntax: Syntax): Node?

--- A position without an `else`, which a call checks before it writes anything.
---@class Promise: Spot
---@field source string the name that is subscripted

---@param scope Scope
---@param name string
---@param line integer
---@return Axis?
local function find_axis(scope, name, line)
  local known = scope.has_lanes and scope.graph.axes or {}
  for _, axis in ipairs(known) do
    if axis.name == name then
      return axis
    end
  end
  local advice = #known == 0 and "the op has none"
    or diagnostics.suggest(name, tables.pluck(known, "name"))
  return scope.complain(line, "%s is no axis; %s", diagnostics.show(name), advice)
end

---@param scope Scope
---@param syntax Syntax the operator #
---@return Node?
function indexing.length(scope, syntax)
  if syntax[1].kind ~= "name" then
    return scope.complain(syntax.line, '"#" gives the length of an axis: write its name after it')
  end
  local axis = find_axis(scope, syntax[1].text, syntax.line)
  return axis and scope.graph:length(axis)
end

-- ---- Reductions ----

---@param scope Scope
---@param call Syntax
---@return Axis[]?
local function reduced_axes(scope, call)
  local over = {}
  for index = 2, #call - (call[#call].keyword and 1 or 0) do
    local argument = call[index]
    if argument.kind ~= "name" or argument.keyword then
      local form = "%s takes a value, the names of axes, and last where = condition"
      return scope.complain(argument.line, form, call.text)
    end
    local axis = find_axis(scope, argument.text, argument.line)
    if axis and axes.has(axes.set_of(over), axis) then
      return scope.complain(argument.line, "%s lists the axis %s twice", call.text, axis.name)
    elseif not axis then
      return nil
    end
    over[#over + 1] = axis
  end
  if #over == 0 and scope.graph.axes[1] ~= axes.INDEX then
    local problem = "%s needs the axes that it removes: write %s(x, AXIS), with some of %s"
    return scope.complain(call.line, problem, call.text, call.text, axes.spell(scope.graph.axes))
  end
  return #over > 0 and over or { axes.INDEX }
end

---@param scope Scope
---@param call Syntax
---@param evaluate Evaluate
---@return Node?
function indexing.reduction(scope, call, evaluate)
  if #call == 0 or call[1].keyword then
    return scope.complain(call.line, "%s takes a value as its first argument", call.text)
  end
  local value, last = evaluate(scope, call[1]), call[#call]
  if scope.reduce then
    return value and scope.reduce(call.text, value)
  end
  local over, condition = reduced_axes(scope, call), last.keyword and evaluate(scope, last)
  if value and over and (condition or not last.keyword) then
    scope.graph.line = call.line
    return reductions.written(scope.graph, call.text, value, over, condition)
  end
end

-- ---- Subscripts ----

---@param scope Scope
---@param syntax Syntax
---@param evaluate Evaluate
---@return Node?
local function read_position(scope, syntax, evaluate)
  local value = evaluate(scope, syntax)
  local exact = value and results.exact_twin(scope.graph, value, true)
  if value and not exact then
    local advice = 'divide with "//", give the tensor an integer dtype, or write int(...)'
    return scope.complain(syntax.line, "a position must be an exact integer: %s", advice)
  end
  return exact and scope.graph:as(exact, "integer")
end

--- The axis of a subscript such as x[t - 1], which names none: the only one that x has. In a
--- recurrence x may have no axes yet, and then it is the only one that the position has.
---@param scope Scope
---@param syntax Syntax
---@param source Node
---@param position Node
---@return Axis?
local function implied_axis(scope, syntax, source, position)
  local own = axes.within(scope.graph.axes, source.axes)
  own = #own == 0 and axes.within(scope.graph.axes, position.axes) or own
  if #own == 1 and (#syntax == 1 or syntax[2].keyword == "else") then
    return own[1]
  elseif #own == 1 then
    local problem = "%s has only the axis %s, so it takes one position"
    return scope.complain(syntax.line, problem, syntax.text, own[1].name)
  elseif #own == 0 then
    return scope.complain(syntax.line, "%s has no axis to subscript", syntax.text)
  end
  local problem = "%s has the axes %s, so a position must say which is meant: write %s[%s = ...]"
  return scope.complain(
    syntax.line,
    problem,
    syntax.text,
    axes.spell(own),
    syntax.text,
    own[1].name
  )
end

---@param scope Scope
---@param syntax Syntax
---@param source Node
---@param evaluate Evaluate
---@return Spot[]?
local function read_spots(scope, syntax, source, evaluate)
  local spots, seen = {}, 0
  for index = 1, math.max(#syntax - (syntax[#syntax].keyword == "else" and 1 or 0), 1) do
    local item = syntax[index]
    if item.keyword == "else" then
      return scope.complain(item.line, "else comes last in a subscript, after its positions")
    end
    local position = read_position(scope, item, evaluate)
    local axis = position and item.keyword and find_axis(scope, item.keyword, item.line)
      or position and not item.keyword and implied_axis(scope, syntax, source, position)
    if not axis then
      return nil
    elseif axes.has(seen, axis) then
      return scope.complain(item.line, "the subscript gives the axis %s twice", axis.name)
    elseif axis == axes.INDEX and not scope.has_one_dim then
      return scope.complain(item.line, "a subscript needs single_dim = true, or brackets")
    end
    spots[index], seen = { axis = axis, position = position }, seen | axis.bit
  end
  return spots
end

--- Whether a call can find all values of a position without running the formula.
---@param position Node
---@return boolean
local function can_be_checked(position)
  return not tables.any(graph.needed({ position }), function(node)
    return node.op == "ahead" or node.op == "operand" and node.type == "number"
  end)
end

---@param scope Scope
---@param syntax Syntax
---@param spots Spot[]
---@return boolean?
local function promise(scope, syntax, spots)
  for _, spot in ipairs(spots) do
    if not can_be_checked(spot.position) then
      local problem = "the position on %s depends on floats or on a recurrence, so it needs an "
        .. "else: write %s[..., else VALUE]"
      return scope.complain(syntax.line, problem, spot.axis.name, syntax.text)
    end
    table.insert(
      scope.promises,
      { source = syntax.text, axis = spot.axis, position = spot.position }
    )
  end
  return true
end

---@param scope Scope
---@param syntax Syntax
---@param spots Spot[]
---@return boolean?
local function check_step(scope, syntax, spots)
  local steps = tables.any(spots, function(spot)
    return (linear.shift_of(scope.graph, spot) or 0) ~= 0
  end)
  if steps and syntax[#syntax].keyword == "else" then
    return true
  end
  local name, axis = syntax.text, spots[1].axis.name
  local problem = "%s is read before it is assigned, which needs a constant step and a start: "
    .. "write %s[%s = %s - 1, else START]"
  return scope.complain(syntax.line, problem, name, name, axis, axis)
end

---@param scope Scope
---@param syntax Syntax
---@param source Node
---@param evaluate Evaluate
---@return Node?
function indexing.subscript(scope, syntax, source, evaluate)
  if #syntax == 0 then
    return scope.complain(syntax.line, "the subscript of %s has no position", syntax.text)
  end
  local spots, has_else =
    read_spots(scope, syntax, source, evaluate), syntax[#syntax].keyword == "else"
  local outside = spots and has_else and evaluate(scope, syntax[#syntax]) or nil
  if not spots or source.op == "ahead" and not check_step(scope, syntax, spots) then
    return nil
  elseif outside or not has_else and promise(scope, syntax, spots) then
    scope.graph.line = syntax.line
    return subscripts.apply(scope.graph, source, spots, outside)
  end
end

return indexing
