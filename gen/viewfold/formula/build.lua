-- From syntax trees to the graph. This is where names get their meaning, and where most mistakes in
-- a formula are found.

local diagnostics = require("viewfold.support.diagnostics")
local operations = require("viewfold.formula.operations")
local tables = require("viewfold.support.tables")

local build = {}

local FUNCTIONS = tables.filter(tables.sorted_keys(operations.by_name), function(name)
  return not operations.by_name[name].hidden
end)

-- Each suggestion compares a name with all the others, so only the first few unknown ones get one.
local MAX_SUGGESTIONS = 20

--- A value is nil where a mistake has been reported, and that causes no further message.
---@class Scope
---@field graph Graph
---@field values table<string, Node|false> false for a name whose value had a mistake
---@field defaults table<string, Node> the names that hold only if the op has nothing so called
---@field refused table<string, string> why a name that looks usable is not
---@field suggestions table<string, string> for the unknown names so far
---@field has_lanes boolean
---@field complain Complain
---@field assigned table<string, integer> the line of each assignment, even one still to come

---@param g Graph
---@param values table<string, Node|false>
---@param has_lanes boolean reductions are allowed
---@param complain Complain
---@return Scope
function build.scope(g, values, has_lanes, complain)
  return {
    graph = g,
    values = values,
    defaults = {},
    refused = {},
    assigned = {},
    suggestions = {},
    has_lanes = has_lanes,
    complain = complain,
  }
end

---@param scope Scope
---@param syntax Syntax
---@param what string
local function refuse_in_integers(scope, syntax, what)
  scope.complain(
    syntax.line,
    "%s needs floating point, but dtypes lists integers: leave them out, and integers give float64",
    what
  )
end

---@param scope Scope
---@param syntax Syntax
---@param value number
---@return Node?
local function read_number(scope, syntax, value)
  local g, whole = scope.graph, math.tointeger(value)
  -- Lua wraps a hexadecimal integer that is too large. With an exponent, it reads it as a float.
  if whole and syntax.text:find("^0[xX]%x+$") and tonumber(syntax.text .. "p0") ~= whole + 0.0 then
    return scope.complain(syntax.line, "%s does not fit int64", diagnostics.show(syntax.text))
  elseif not g.integers or math.type(value) == "integer" then
    return g:literal(value)
  elseif whole then
    -- C wraps an integer that a dtype cannot hold. What it makes of such a float is undefined.
    return g:literal(whole, "number")
  elseif math.abs(value) < math.huge then
    return refuse_in_integers(scope, syntax, syntax.text)
  end
  -- Among integers inf, -inf and nan are what a cast makes of them: the two extremes, and 0.
  return g:literal(value)
end

---@param scope Scope
---@param name string
---@return string advice the end of the message about an unknown name, which may be empty
local function advice_for(scope, name)
  local suggestions = scope.suggestions
  if not suggestions[name] and #tables.sorted_keys(suggestions) < MAX_SUGGESTIONS then
    local values, constants = scope.values, operations.constants
    local known = tables.join(tables.sorted_keys(values), tables.sorted_keys(constants))
    suggestions[name] = "; " .. diagnostics.suggest(name, known)
  end
  return suggestions[name] or ""
end

---@param scope Scope
---@param syntax Syntax
---@return Node?
local function read_name(scope, syntax)
  local name = syntax.text
  local value, shown = scope.values[name], diagnostics.show(name)
  if value == nil and not scope.assigned[name] and not scope.refused[name] then
    value = scope.defaults[name]
  end
  if value and value.op == "param" and value.value.type == "float" and scope.graph.integers then
    local what = value.value.is_fact and name or "the float parameter " .. name
    return refuse_in_integers(scope, syntax, what)
  elseif value ~= nil then
    return value or nil
  elseif scope.assigned[name] then
    return scope.complain(syntax.line, "%s is used before it is assigned", shown)
  elseif operations.constants[name] then
    return read_number(scope, syntax, operations.constants[name])
  elseif scope.refused[name] then
    return scope.complain(syntax.line, "%s %s", shown, scope.refused[name])
  elseif operations.by_name[name] and not operations.by_name[name].hidden then
    return scope.complain(syntax.line, "%s is a function: give it an argument in brackets", shown)
  end
  return scope.complain(syntax.line, "unknown name %s%s", shown, advice_for(scope, name))
end

-- Other libraries' names, which are too far from ours to be guessed.
local OTHER_NAMES = {
  max = "amax(x) reduces, and maximum(a, b) compares",
  min = "amin(x) reduces, and minimum(a, b) compares",
  pow = "write a ^ b",
  clip = 'did you mean "clamp"?',
}

--- The operation of a call or an operator, if this formula may use it so.
---@param scope Scope
---@param syntax Syntax
---@return string?
local function read_operation(scope, syntax)
  local is_call, shown = syntax.kind == "call", diagnostics.show(syntax.text)
  local name = is_call and syntax.text or operations.of_operator[#syntax][syntax.text]
  local operation = operations.by_name[name]
  if not is_call and not operation then
    return scope.complain(syntax.line, "a formula has no operator %s", shown)
  elseif not operation or (is_call and operation.hidden) then
    local advice = OTHER_NAMES[name] or diagnostics.suggest(name, FUNCTIONS)
    return scope.complain(syntax.line, "unknown function %s; %s", shown, advice)
  elseif #syntax ~= operation.arity then
    local wanted = operation.arity == 1 and "1 argument" or operation.arity .. " arguments"
    return scope.complain(syntax.line, "%s takes %s, but has %d", name, wanted, #syntax)
  elseif operation.reduces and not scope.has_lanes then
    local problem = "is a reduction, which needs an op and not a pointwise"
    return scope.complain(syntax.line, "%s %s", name, problem)
  elseif operation.real and scope.graph.integers then
    return refuse_in_integers(scope, syntax, is_call and name or shown)
  end
  return name
end

---@param scope Scope
---@param syntax Syntax
---@return Node?
local function evaluate(scope, syntax)
  if syntax.kind == "name" then
    return read_name(scope, syntax)
  elseif syntax.kind == "number" then
    return read_number(scope, syntax, tonumber(syntax.text) --[[@as number]])
  end
  local name = read_operation(scope, syntax)
  local arguments = tables.map(syntax, function(argument)
    return evaluate(scope, argument)
  end)
  if not name or #arguments < #syntax then
    return nil
  end
  scope.graph.line = syntax.line
  return scope.graph:apply(name, table.unpack(arguments))
end

---@param scope Scope
---@param statement Statement
---@param name string
---@param is_first boolean no earlier statement assigns the name
local function assign(scope, statement, name, is_first)
  local value = statement.value and evaluate(scope, statement.value)
  if not is_first then
    return scope.complain(statement.line, "%s is assigned twice", diagnostics.show(name))
  elseif scope.values[name] ~= nil or scope.refused[name] or operations.constants[name] then
    local problem = "has a value already, and cannot be assigned"
    return scope.complain(statement.line, "%s %s", diagnostics.show(name), problem)
  end
  scope.values[name] = value or false
end

--- Runs the statements, which adds their names to the scope.
---@param scope Scope
---@param statements Statement[]
---@param bare string the name that one bare expression is assigned to
function build.run(scope, statements, bare)
  local first = {}
  for _, statement in ipairs(statements) do
    local name = statement.name or #statements == 1 and bare
    if name and not first[name] then
      first[name], scope.assigned[name] = statement, statement.line
    end
  end
  for _, statement in ipairs(statements) do
    local name = statement.name or #statements == 1 and bare
    if name then
      assign(scope, statement, name, first[name] == statement)
    elseif statement.value then
      scope.complain(statement.line, "each of several statements must be name = expression")
    end
  end
end

return build
