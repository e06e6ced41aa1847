-- What the templates of the target "standalone" read beyond the model, and what it cannot offer.

local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local symbols = require("viewfold.model.symbols")
local tables = require("viewfold.support.tables")

local standalone = {}

--- How a wrapper takes an argument, by the member of vf_value that carries it. `type` is one of the
--- module's, and `item` that of a list.
---@type table<string, {type: string?, c: string?, item: string?}>
local CONVERTED = {
  axis = { c = "int64_t " },
  axes = { type = "ints", item = "int64_t" },
  ints = { type = "ints", item = "int64_t" },
  floats = { type = "floats", item = "double" },
  scalar = { type = "scalar" },
  dtype = { type = "dtype" },
}

---@param prefix string
---@param tensor string
---@param given Carrier
---@return table
local function own_carrier(prefix, tensor, given)
  local row = CONVERTED[given.member] or {}
  local own = row.type and prefix .. "_" .. row.type
  return {
    c = given.member == "tensor" and "const " .. tensor .. " *"
      or own and own .. " "
      or row.c
      or given.c,
    converted = next(row) ~= nil,
    item = row.item or false,
    list = row.item and own or false,
  }
end

---@param prefix string
---@param record table of an op
---@return table<string, string> names by role
local function own_symbols(prefix, record)
  local roles = record.is_view
      and { "closure", "replay", "inverse", record.list and "pieces" or nil }
    or { "shape" }
  local names = { wrapper = prefix .. "_" .. record.id }
  for _, role in ipairs(roles) do
    names[role] = names.wrapper .. "_" .. role
  end
  return names
end

--- The kernels of a stock op keep the names that they have in the library's sources.
---@param record table
---@param op Description
local function use_stock_kernels(record, op)
  local stock = symbols.of_op("vf", op)
  record.symbols.geometry, record.symbols.count = stock.geometry, stock.count
  for _, kernel in ipairs(record.kernels) do
    kernel.symbol = kernel.symbol and symbols.of_lane("vf", op, kernel.dtype)
  end
end

---@param op Description
---@return string?
local function obstacle(op)
  if op.kernel == "tensor" then
    return "has a tensor kernel, which needs the library: "
      .. "only formulas, folds, pointwise ops, lane kernels and views can stand alone"
  elseif op.stock then
    local advice = ('list "%s" in the module\'s stock instead'):format(op.stock)
    return "has the field stock, which needs the library: " .. advice
  elseif op.word == "view" and not op.geometry then
    return "has no geometry, and a module that stands alone has no back end to provide it"
  end
end

--- Reports the ops that cannot stand alone, and the names that two things would have.
---@param module table
---@param checked Module
---@param shared string[] the names that every module of this prefix declares
local function refuse_misfits(module, checked, shared)
  local report, owners = diagnostics.report(), {}
  for _, name in ipairs(shared) do
    owners[name] = "the module's own types and functions"
  end
  for index, op in ipairs(checked.ops) do
    local record, problem = module.ops[index], obstacle(op)
    local subject = ('%s "%s"'):format(op.word, op.name)
    local names = tables.join(
      tables.pluck(record.kernels, "symbol"),
      { record.symbols.geometry, record.symbols.count }
    )
    for _, role in ipairs(tables.sorted_keys(record.own)) do
      names[#names + 1] = record.own[role]
    end
    for _, name in ipairs(names) do
      problem = problem
        or owners[name]
          and ("has the C name %s, which collides with %s: give it a c_name"):format(
            name,
            owners[name]
          )
      owners[name] = subject
    end
    if problem then
      report:add(op.taken_at or op.place, "%s %s", subject, problem)
    end
  end
  report:stop_if_any()
end

--- Whether the engine may have to look at an operand's integers before it runs a kernel.
---@param record table
---@return boolean
local function reads_integers(record)
  local dtypes = tables.join({ record.self.dtype or nil }, tables.pluck(record.params, "dtype"))
  return record.compares or table.concat(dtypes):find("int") ~= nil
end

--- The dtypes that the module's calls are likely to convert between.
---@param records table[]
---@return {enumerator: string}[]
local function likely_dtypes(records)
  local named = { "VF_FLOAT32", "VF_FLOAT16", "VF_BFLOAT16" }
  for _, record in ipairs(records) do
    local typed = tables.join(record.operands, record.results)
    named = tables.join(
      named,
      tables.pluck(record.kernels, "enumerator"),
      tables.pluck(typed, "dtype_enumerator")
    )
  end
  return tables.map(tables.words(named), function(enumerator)
    return { enumerator = enumerator }
  end)
end

--- The most tensors that one call takes, with its results. The inverse of a view takes three.
---@param records table[]
---@return integer
local function most_tensors(records)
  local most = 3
  for _, record in ipairs(records) do
    most = math.max(most, #record.operands + #record.results)
  end
  return most
end

--- Whether the module has a kernel of this kind in a C file: a stock one, or else one of its own.
---@param checked Module
---@param kernel string
---@param stock boolean
---@return boolean
local function has_in_c(checked, kernel, stock)
  return tables.any(checked.ops, function(op)
    local is_in_c = op.kernel == kernel and not op.header and not op.formula
    return is_in_c and (op.taken_at ~= nil) == stock
  end)
end

--- Adds the record `standalone` to a module's model, and `own` to each op and parameter.
---@param module table
---@param checked Module
---@param interface string the header that all modules share, with this one's prefix
function standalone.extend(module, checked, interface)
  local prefix, shared = checked.prefix, {}
  if prefix:find("^[Vv][Ff]%f[_\0]") then
    diagnostics.stop(
      "a module that stands alone needs a prefix of its own, and %s is the library's",
      prefix
    )
  end
  if module.system_header then
    diagnostics.stop("%s.h would hide the system's: give the module another --name", module.name)
  end
  local tensor = checked.tensor or prefix .. "_tensor"
  for index, record in ipairs(module.ops) do
    record.own, record.is_stock = own_symbols(prefix, record), checked.ops[index].taken_at ~= nil
    for _, param in ipairs(record.params) do
      param.own = own_carrier(prefix, tensor, param.given)
    end
    if record.is_stock then
      use_stock_kernels(record, checked.ops[index])
    end
  end
  for name in
    (interface .. (" %s_tensor_from_own %s_tensor_to_own"):format(prefix, prefix)):gmatch("[%w_]+")
  do
    shared[#shared + 1] = name
  end
  refuse_misfits(module, checked, tables.join(shared, { tensor }))
  module.standalone = {
    upper = prefix:upper(),
    guard = module.guard:gsub("_H$", "_STANDALONE_H"),
    tensor = tensor,
    adapter = checked.adapter or false,
    exports = (has_in_c(checked, "lane", false) or has_in_c(checked, "view", false))
      and identifiers.from_text(prefix .. "_" .. checked.name) .. "_vf_exports",
    has_stock_lanes = has_in_c(checked, "lane", true),
    has_stock_views = has_in_c(checked, "view", true),
    has_lanes = tables.any(checked.ops, function(op)
      return op.kernel == "lane"
    end),
    dtypes = likely_dtypes(module.ops),
    reads_integers = tables.any(module.ops, reads_integers),
    has_several_results = #tables.pluck(module.ops, "several_results") > 0,
    has_vectors = #tables.pluck(module.ops, "loops") > 0,
    has_nests = module.has_nests,
    most_tensors = most_tensors(module.ops),
    has_kept_values = tables.any(module.ops, function(op)
      return op.loops and #op.loops.kept > 0
    end),
    has_settling = tables.any(module.ops, function(op)
      return op.loops and #tables.pluck(op.loops.passes, "settles") > 0
    end),
    watches_range = tables.any(module.ops, function(op)
      return op.rows and #tables.pluck(op.rows, "watches_range") > 0
    end),
    has_gradients = #tables.pluck(checked.ops, "gradient_of") > 0,
  }
end

return standalone
