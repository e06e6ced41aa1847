-- What the target pyi adds to the model: a module's functions as type checkers should see them, in
-- each of the three Python packages. src/python/viewfold/ makes the functions themselves.

local tables = require("viewfold.support.tables")

local stubs = {}

local KEYWORDS = tables.set([[
  False None True and as assert async await break class continue def del elif else except finally
  for from global if import in is lambda nonlocal not or pass raise return try while with yield
]])

-- A name that starts with _t is in viewfold/_types.pyi.
local TYPES = {
  int = "int",
  float = "float",
  bool = "bool",
  str = "str",
  scalar = "float",
  ["int[]"] = "_t.Ints",
  ["float[]"] = "_t.Floats",
}

---@class Dialect
---@field types table<string, string> of parameters, and of an `operand`, a `result` and an `out`
---@field names table<string, string>? other names of parameters, by "TYPE NAME"
---@field functional boolean? it has only ops that return new tensors, in plain tuples

---@type table<string, Dialect>
local DIALECTS = {
  tensor = {
    types = {
      int = "_t.Int",
      dtype = "_t.DType",
      dim = "_t.Axis",
      ["dim[]"] = "_t.Axes",
      tensor = "_t.TensorLike",
      operand = "_t.Operand",
      out = "_t.TensorLike",
      result = "_t.Tensor",
    },
  },
  numpy = {
    types = {
      int = "_t.Int",
      dtype = "_npt.DTypeLike",
      dim = "_t.Int",
      ["dim[]"] = "_t.Ints",
      tensor = "_npt.ArrayLike",
      out = "_npt.NDArray[_t.Any]",
      result = "_t.Any",
    },
    names = {
      ["dim dim"] = "axis",
      ["dim dim0"] = "axis0",
      ["dim dim1"] = "axis1",
      ["dim dim2"] = "axis2",
      ["dim[] dim"] = "axis",
      ["dim[] dims"] = "axis",
      ["bool keepdim"] = "keepdims",
    },
  },
  torch = {
    types = {
      dtype = "_torch.dtype",
      dim = "int",
      ["dim[]"] = "_t.Ints",
      tensor = "_torch.Tensor",
      result = "_torch.Tensor",
    },
    functional = true,
  },
}

---@class StubParameter
---@field name string
---@field type string
---@field default string|false

--- Only a plain literal is spelt out.
---@param param table
---@return string|false
local function default_of(param)
  local text = param.default_text
  local is_dtype = param.default and param.default.kind == "dtype"
  local is_not_finite = text and (text:find('^[^"]*inf') or text:find('^[^"]*nan'))
  return (is_dtype or is_not_finite) and "..." or text
end

---@param dialect Dialect
---@param op table
---@param kind string
---@return string
local function type_of(dialect, op, kind)
  local is_operand = kind == "tensor" and op.kernel == "pointwise"
  return is_operand and dialect.types.operand or dialect.types[kind] or TYPES[kind]
end

---@param dialect Dialect
---@param op table
---@return StubParameter[] parameters self first
local function parameters_of(dialect, op)
  local parameters = { { name = op.self.name, type = type_of(dialect, op, "tensor") } }
  local taken = tables.set(table.concat(tables.pluck(op.params, "name"), " "))
  taken[op.self.name] = true
  for _, param in ipairs(op.params) do
    local other = dialect.names and dialect.names[param.type .. " " .. param.name]
    local name = other and not taken[other] and other or param.name
    local flattens = param.role == "axes" and not op.self.brackets
    local takes_none = param.optional or flattens or param.default_text == "None"
    taken[name] = true
    parameters[#parameters + 1] = {
      name = name,
      type = type_of(dialect, op, param.type) .. (takes_none and " | None" or ""),
      default = default_of(param),
    }
  end
  return parameters
end

--- Python has no default before a required parameter. So a function with one has two forms: all up
--- to the last required parameter by position, or all from the first such one by keyword.
---@param parameters StubParameter[]
---@return integer last_required
---@return integer? first_after_a_default
local function find_required(parameters)
  local last, first_late, seen_default = 1, nil, false
  for i, parameter in ipairs(parameters) do
    if parameter.default then
      seen_default = true
    else
      last, first_late = i, first_late or seen_default and i or nil
    end
  end
  return last, first_late
end

--- A parameter with the name of a keyword can be given only by position, or through a dict.
---@param parameters StubParameter[]
---@param defaults_from integer
---@param keywords_from integer?
---@return string[]
local function spell(parameters, defaults_from, keywords_from)
  local items, slash_after = {}, nil
  for i, parameter in ipairs(parameters) do
    local reserved = KEYWORDS[parameter.name]
    items[#items + 1] = i == keywords_from and "*" or nil
    items[#items + 1] = ("%s%s: %s%s"):format(
      parameter.name,
      reserved and "_" or "",
      parameter.type,
      parameter.default and i >= defaults_from and " = " .. parameter.default or ""
    )
    slash_after = reserved and i < (keywords_from or math.huge) and i or slash_after
  end
  if slash_after then
    table.insert(items, slash_after + 1, "/")
  end
  return items
end

---@param dialect Dialect
---@param op table
---@param inplace boolean
---@return string[][] forms each lists what stands between the commas
local function forms_of(dialect, op, inplace)
  local parameters = parameters_of(dialect, op)
  local last_required, first_late = find_required(parameters)
  local forms = { spell(parameters, last_required) }
  forms[2] = first_late and spell(parameters, 1, first_late)
  local only = #op.params == 1 and op.params[1].type
  if (only == "int[]" or only == "dim[]") and not dialect.functional then
    local spread = ("*%s: %s"):format(op.params[1].name, dialect.types[only:sub(1, 3)])
    forms[2] = not KEYWORDS[op.params[1].name] and { forms[1][1], spread } or nil
  end
  if not (inplace or op.is_view or dialect.functional) then
    local item = dialect.types.out .. (op.gradient_of and " | None" or "")
    local out = op.several_results and ("_t.Sequence[%s]"):format(item) or dialect.types.out
    for i, form in ipairs(forms) do
      form[#form + 1] = i == 1 and "*" or nil
      form[#form + 1] = "out: " .. out .. " | None = None"
    end
  end
  return forms
end

---@param dialect Dialect
---@param op table
---@param classes table[] gains the op's named tuple, if it has one
---@return string
local function returns_of(dialect, op, classes)
  local result = dialect.types.result
  if not op.several_results then
    return op.list and ("_builtins.tuple[%s, ...]"):format(result) or result
  end
  local has_unusable_name = tables.any(op.results, function(field)
    return KEYWORDS[field.name] or field.name:find("^_")
  end)
  if dialect.functional or has_unusable_name then
    return ("_builtins.tuple[%s]"):format(result:rep(#op.results, ", "))
  end
  classes[#classes + 1] = { name = "_" .. op.id .. "_results", fields = op.results, type = result }
  return classes[#classes].name
end

--- Spells a type as _builtins.NAME if a function of the stub has its name, and so shadows it.
---@param text string
---@param functions table<string, any> by name
---@return string
local function qualify_shadowed_type(text, functions)
  return (
    text:gsub(": (%l+)%f[%W]", function(word)
      return functions[word] and ": _builtins." .. word
    end, 1)
  )
end

--- Overloads must stand together, so they are gathered by name.
---@param dialect Dialect
---@param ops table[]
---@param classes table[]
---@return table<string, table[]>
local function gather(dialect, ops, classes)
  local by_name = {}
  local function add(name, op, inplace, returns)
    by_name[name] = by_name[name] or {}
    for _, form in ipairs(forms_of(dialect, op, inplace)) do
      table.insert(by_name[name], { name = name, form = form, returns = returns, doc = op.doc })
    end
  end
  for _, op in ipairs(ops) do
    local name = op.name:match("^[^.]*")
    if not KEYWORDS[name] and not (dialect.functional and op.is_view) then
      add(name, op, false, returns_of(dialect, op, classes))
    end
    if op.inplace and not dialect.functional then
      add(name .. "_", op, true, dialect.types.result)
    end
  end
  return by_name
end

---@param dialect Dialect
---@param ops table[]
---@return table
local function stubs_in(dialect, ops)
  local classes, functions = {}, {}
  local by_name = gather(dialect, ops, classes)
  for _, name in ipairs(tables.sorted_keys(by_name)) do
    for _, stub in ipairs(by_name[name]) do
      local items = tables.map(stub.form, function(text)
        return qualify_shadowed_type(text, by_name)
      end)
      functions[#functions + 1] = {
        name = name,
        overloaded = #by_name[name] > 1,
        self = items[1],
        rest = #items > 1 and ", " .. table.concat(items, ", ", 2),
        returns = stub.returns,
        doc = stub.doc,
      }
    end
  end
  return { classes = classes, functions = functions }
end

---@param module table the model
---@return table<string, table> stubs by dialect
function stubs.build(module)
  local built = {}
  for name, dialect in pairs(DIALECTS) do
    built[name] = stubs_in(dialect, module.ops)
  end
  return built
end

return stubs
