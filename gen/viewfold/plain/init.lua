-- The model of the target plain, which templates read as the module's field `plain`.

local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local instances = require("viewfold.plain.instances")
local kernels = require("viewfold.plain.kernels")
local tables = require("viewfold.support.tables")
local version = require("viewfold.version")
local wrappers = require("viewfold.plain.wrappers")

local plain = {}

--- Reports a mistake of one op.
---@alias Refuse fun(format: string, ...: any): nil

---@param report Report
---@param op Description
---@return Refuse
function plain.refuser(report, op)
  return function(format, ...)
    report:add(op.taken_at or op.place, '%s "%s": %s', op.word, op.name, format:format(...))
  end
end

--- Takes an op's names in C, which must differ from all others.
---@param owners table<string, string> who has each name, as a message says it
---@param op Description
---@param names string[]
---@param refuse Refuse
function plain.claim_names(owners, op, names, refuse)
  for _, name in ipairs(names) do
    if owners[name] then
      return refuse("its C name %s is also one of %s", name, owners[name])
    end
    owners[name] = ('"%s": rename either'):format(op.name)
  end
end

--- What an op becomes in this target; nil if it has no place in it.
---@param module Module
---@param op Description
---@param refuse Refuse
---@return "kernels"|"wrapper"|nil
local function choose_form(module, op, refuse)
  if op.word == "view" then
    return op.geometry and "wrapper" or refuse("the target plain needs a view with a geometry")
  elseif module.tensor and (op.taken_at or op.kernel == "tensor") then
    return "wrapper"
  elseif op.compiled then
    return "kernels"
  elseif op.taken_at or op.kernel == "tensor" then
    return refuse(
      "it has no formula, so the target plain wraps a kernel on your own tensors: "
        .. "give the module tensor and adapter"
    )
  end
  return refuse('the target plain needs a formula, or kernel = "tensor"')
end

--- The names that no op may take, since the module's views and wrappers share them.
---@param module Module
---@return table<string, string>
local function shared_names(module)
  local owners = {}
  local is_needed = module.tensor
    or tables.any(module.ops, function(op)
      return op.word == "view"
    end)
  for _, name in ipairs(is_needed and wrappers.SHARED_NAMES or {}) do
    owners[module.prefix .. "_" .. name] = "the target plain's own: rename it, or give it a c_name"
  end
  return owners
end

--- Gives each op's record the field `plain`.
---@param model table
---@param module Module
---@param paths string[]
local function add_records(model, module, paths)
  local report, owners = diagnostics.report(paths), shared_names(module)
  for index, op in ipairs(module.ops) do
    local refuse, record = plain.refuser(report, op), model.ops[index]
    local form = choose_form(module, op, refuse)
    record.plain = { kernels = false, wrapper = false }
    if form == "kernels" then
      record.plain.kernels = kernels.of(module.prefix, op, refuse)
      plain.claim_names(owners, op, kernels.names(record.plain.kernels), refuse)
    elseif form == "wrapper" then
      record.plain.wrapper = wrappers.of(module.prefix, op, record)
      plain.claim_names(owners, op, tables.values(record.plain.wrapper.names), refuse)
    end
  end
  report:stop_if_any()
end

--- What the helpers' templates read, in any target that has them.
---@param name string of the module
---@param prefix string
---@param paths string[] of the descriptions
---@param all table[] the kernels
---@return table
function plain.basics(name, prefix, paths, all)
  local dtypes, by_name = instances.dtypes(), {}
  for _, dtype in ipairs(dtypes) do
    by_name[dtype.name] = dtype
  end
  return {
    version = version,
    sources = table.concat(
      tables.map(paths, function(path)
        return path:match("[^/]*$")
      end),
      ", "
    ),
    capitals = prefix:upper(),
    guard = identifiers.from_text(prefix .. "_" .. name):upper() .. "_H",
    numbers = instances.numbers(all),
    dtypes = dtypes,
    dtypes_by_name = by_name,
  }
end

--- Gives each op's record the field `plain`, and returns what they share.
---@param model table
---@param module Module
---@param paths string[] of the descriptions
---@return table
function plain.build(model, module, paths)
  add_records(model, module, paths)
  local records = tables.pluck(model.ops, "plain")
  local all = tables.join(table.unpack(tables.pluck(records, "kernels")))
  local wrapped = tables.pluck(records, "wrapper")
  local shared = {
    has_kernels = #all > 0,
    has_wrappers = #wrapped > 0,
    has_floats = wrappers.take(wrapped, "floats"),
    has_scalars = wrappers.take(wrapped, "scalar"),
    has_captures = tables.any(wrapped, function(wrapper)
      return wrapper.captured and #wrapper.captured > 0
    end),
    views = tables.filter(model.ops, function(record)
      return record.is_view
    end),
    tensor = module.tensor or false,
    adapter = module.adapter or false,
  }
  for field, value in pairs(plain.basics(model.name, module.prefix, paths, all)) do
    shared[field] = value
  end
  return shared
end

return plain
