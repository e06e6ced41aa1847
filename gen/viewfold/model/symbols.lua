-- The C identifiers that are derived from a description.

local identifiers = require("viewfold.support.identifiers")
local tables = require("viewfold.support.tables")

local symbols = {}

-- The templates name a file's static objects by an op's id and one of these.
local STATIC_SUFFIXES = tables.sorted_keys(tables.set([[
  op params kernels call_native run run_shape closure capture replay free
]]))

local FREE_ROLES = { "plan", "call", "unpack", "arguments", "device", "axes", "stock", "graph" }

---@param prefix string
---@param op Description
---@return table<string, string> by role
function symbols.of_op(prefix, op)
  local base = prefix .. "_" .. op.id
  return {
    wrapper = base,
    out = op.word ~= "view" and base .. "_out" or nil,
    inplace = op.inplace and base .. "_" or nil,
    native = base .. "_native",
    setter = prefix .. "_backend_set_" .. op.id,
    kernel = op.kernel == "tensor" and base .. "_kernel" or nil,
    shape = op.shape and base .. "_shape" or nil,
    geometry = op.geometry and not (op.formula or op.stock) and base .. "_geometry" or nil,
    count = op.list and not op.stock and base .. "_count" or nil,
  }
end

---@param prefix string
---@param op Description
---@param dtype string
---@return string
function symbols.of_lane(prefix, op, dtype)
  return ("%s_%s_%s"):format(prefix, op.id, dtype)
end

---@param prefix string
---@param op Description
---@param param Param
---@param choice string
---@return string
function symbols.of_choice(prefix, op, param, choice)
  return ("%s_%s_%s_%s"):format(prefix, op.id, param.name, identifiers.from_text(choice)):upper()
end

---@param prefix string
---@param name string the module's
---@return string
function symbols.of_module(prefix, name)
  return identifiers.from_text(prefix .. "_" .. name .. "_module")
end

--- Every identifier that an op adds to the generated files' scope, the wrapper's first.
---@param prefix string
---@param op Description
---@return string[] public
---@return string[] static
function symbols.all(prefix, op)
  local roles, static = symbols.of_op(prefix, op), {}
  local public = { roles.wrapper }
  for _, role in ipairs(tables.sorted_keys(roles)) do
    public[#public + 1] = role ~= "wrapper" and roles[role] or nil
  end
  for _, dtype in ipairs(op.dtypes) do
    if op.kernel == "lane" and not op.header then
      public[#public + 1] = symbols.of_lane(prefix, op, dtype)
    end
    static[#static + 1] = op.id .. "_" .. dtype
  end
  for _, param in ipairs(op.params) do
    for _, choice in ipairs(param.choices or {}) do
      public[#public + 1] = symbols.of_choice(prefix, op, param, choice)
    end
  end
  for _, suffix in ipairs(STATIC_SUFFIXES) do
    static[#static + 1] = op.id .. "_" .. suffix
  end
  return public, static
end

--- The names that the generator may choose freely, and so chooses to differ from all others: those
--- of an op's static functions, and of the variable that holds its plan.
---@param prefix string
---@param ops Description[]
---@return table<Description, table<string, string>>
function symbols.free_names(prefix, ops)
  local taken, names = {}, {}
  for _, op in ipairs(ops) do
    for _, name in ipairs(tables.join(symbols.all(prefix, op))) do
      taken[name] = true
    end
  end
  for _, op in ipairs(ops) do
    local own = {}
    for _, argument in ipairs(tables.join({ op.self }, op.params, op.results)) do
      own[argument.c_name or argument.name] = true
    end
    local function unused(name)
      return (taken[name] or own[name]) and unused(name .. "0") or name
    end
    names[op] = { variable = unused("plan") }
    for _, role in ipairs(FREE_ROLES) do
      names[op][role] = unused(op.id .. "_" .. role)
    end
  end
  return names
end

return symbols
