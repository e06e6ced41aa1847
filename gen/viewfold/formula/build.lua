-- From syntax trees to the graph. This is where names get their meaning, and where most mistakes in
-- a formula are found.

local diagnostics = require("viewfold.support.diagnostics")
local indexing = require("viewfold.formula.indexing")
local operations = require("viewfold.formula.operations")
local results = require("viewfold.formula.results")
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
---@field has_floats boolean? some of the kernels are of floats
---@field has_one_dim boolean? the axis `index` may be subscripted
---@field reduce (fun(op: string, value: Node): Node)? what a reduction means in a derivative
---@field ahead table<string, Node> the leaves for the names that are read before they are assigned
---@field promises Promise[]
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
    ahead = {},
    promises = {},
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
    local step = ": a recurrence must take a step, as in %s[AXIS = AXIS - 1, else START]"
    local advice = scope.has_lanes and step:format(name) or ""
    return scope.complain(syntax.line, "%s is used before it is assigned%s", shown, advice)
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
  elseif not operation or (is_call and operation.hidden and not scope.reduce) then
    local advice = OTHER_NAMES[name] or diagnostics.suggest(name, FUNCTIONS)
    return scope.complain(syntax.line, "unknown function %s; %s", shown, advice)
  elseif not operation.reduces and #tables.pluck(syntax, "keyword") > 0 and is_call then
    return scope.complain(syntax.line, "%s takes no where: only a reduction does", name)
  elseif not operation.reduces and #syntax ~= operation.arity then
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

--- The arguments of an operation that wants integers, each made exact if all can be.
---@param scope Scope
---@param syntax Syntax
---@param name string
---@param arguments Node[]
---@return Node[]?
local function as_integers(scope, syntax, name, arguments)
  local exact = tables.map(arguments, function(argument)
    return results.exact_twin(scope.graph, argument, true)
  end)
  if name == "bnot" and arguments[1].type == "mask" then
    return scope.complain(syntax.line, '"~" flips every bit of an integer: write "not"')
  elseif #exact == #arguments then
    return exact
  elseif operations.by_name[name].wants_integers == "always" and not scope.graph.integers then
    local problem = "the bit operator %s takes exact integers, and not floats: write int(x), or "
      .. "give the tensor an integer dtype"
    return scope.complain(syntax.line, problem, diagnostics.show(syntax.text))
  elseif operations.by_name[name].wants_integers == "always" and scope.has_floats then
    local problem = "the bit operator %s takes no floats, but dtypes lists some: leave them out"
    return scope.complain(syntax.line, problem, diagnostics.show(syntax.text))
  end
  return arguments
end

--- What a subscript reads. A name that has no value yet gets a leaf, which build.run ties to it.
---@param scope Scope
---@param syntax Syntax
---@return Node?
local function read_source(scope, syntax)
  local name = syntax.text
  if not scope.has_lanes then
    return scope.complain(syntax.line, "a subscript needs an op, and not a pointwise")
  elseif scope.values[name] ~= nil or not scope.assigned[name] then
    return read_name(scope, syntax)
  end
  scope.ahead[name] = scope.ahead[name] or scope.graph:leaf("ahead", "integer", 0, { name })
  return scope.ahead[name]
end

---@type Evaluate
local function evaluate(scope, syntax)
  if syntax.kind == "name" then
    return read_name(scope, syntax)
  elseif syntax.kind == "number" then
    return read_number(scope, syntax, tonumber(syntax.text) --[[@as number]])
  elseif syntax.kind == "subscript" then
    local source = read_source(scope, syntax)
    return source and indexing.subscript(scope, syntax, source, evaluate)
  elseif syntax.text == "#" then
    return indexing.length(scope, syntax)
  end
  local name = read_operation(scope, syntax)
  local operation = operations.by_name[name or syntax.text]
  if operation and operation.reduces then
    return name and indexing.reduction(scope, syntax, evaluate)
  end
  ---@type Node[]?
  local arguments = tables.map(syntax, function(argument)
    return evaluate(scope, argument)
  end)
  if not name or not arguments or #arguments < #syntax then
    return nil
  end
  scope.graph.line = syntax.line
  if operation.wants_integers then
    arguments = as_integers(scope, syntax, name, arguments)
  end
  return arguments and scope.graph:apply(name, table.unpack(arguments))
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
    local is_axis = scope.values[name] and scope.values[name].op == "index" and name ~= "index"
    local problem = is_axis and "is an axis, so a value needs another name"
      or "has a value already, and cannot be assigned"
    return scope.complain(statement.line, "%s %s", diagnostics.show(name), problem)
  end
  scope.values[name] = value or false
end

---@param scope Scope
---@param statements Statement[]
---@param bare string
local function run_once(scope, statements, bare)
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

--- A name that is read before it is assigned has a placeholder leaf. This widens each such leaf to
--- the type and the axes of the name's value, and returns true if none had to change.
---@param scope Scope
---@return boolean settled all had them already
local function update_placeholders(scope)
  local settled = true
  for _, name in ipairs(tables.sorted_keys(scope.ahead)) do
    local leaf, value = scope.ahead[name], scope.values[name] or scope.ahead[name]
    local type, set = value.type == "number" and "number" or leaf.type, leaf.axes | value.axes
    if type ~= leaf.type or set ~= leaf.axes then
      scope.ahead[name], settled = scope.graph:leaf("ahead", type, set, { name }), false
    end
  end
  return settled
end

--- Runs the statements, which adds their names to the scope. The type and the axes of a recurrence
--- depend on themselves, so they start as an integer with none, and grow from one run to the next.
--- Only the mistakes of the last run count.
---@param scope Scope
---@param statements Statement[]
---@param bare string the name that one bare expression is assigned to
function build.run(scope, statements, bare)
  local complain, given, mistakes = scope.complain, scope.values, {}
  function scope.complain(...)
    mistakes[#mistakes + 1] = table.pack(...)
  end
  repeat
    scope.values, scope.promises, mistakes = tables.snapshot(given, 1), {}, {}
    run_once(scope, statements, bare)
  until update_placeholders(scope)
  scope.complain = complain
  for _, mistake in ipairs(mistakes) do
    complain(table.unpack(mistake, 1, mistake.n))
  end
  for name, leaf in pairs(scope.ahead) do
    leaf.stands_for = scope.values[name] and scope.graph:as(scope.values[name], leaf.type) or nil
  end
end

return build
