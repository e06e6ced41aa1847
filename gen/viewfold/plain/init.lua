-- The model of the target plain, which templates read as the module's field `plain`.

local diagnostics = require("viewfold.support.diagnostics")
local identifiers = require("viewfold.support.identifiers")
local instances = require("viewfold.plain.instances")
local kernels = require("viewfold.plain.kernels")
local tables = require("viewfold.support.tables")
local version = require("viewfold.version")

local plain = {}

--- Reports a mistake of one op.
---@alias Refuse fun(format: string, ...: any): nil

---@param report Report
---@param op Description
---@return Refuse
local function refuser(report, op)
  return function(format, ...)
    report:add(op.taken_at or op.place, '%s "%s": %s', op.word, op.name, format:format(...))
  end
end

--- Takes an op's names in C, which must differ from all others.
---@param owners table<string, Description>
---@param op Description
---@param names string[]
---@param refuse Refuse
local function claim_names(owners, op, names, refuse)
  for _, name in ipairs(names) do
    if owners[name] then
      return refuse('its C name %s is also one of "%s": rename either', name, owners[name].name)
    end
    owners[name] = op
  end
end

--- Gives each op's record the field `plain`, and returns what they share.
---@param model table
---@param module Module
---@param paths string[] of the descriptions
---@return table
function plain.build(model, module, paths)
  local report, owners, all = diagnostics.report(paths), {}, {}
  for index, op in ipairs(module.ops) do
    local refuse, record = refuser(report, op), model.ops[index]
    record.plain = { kernels = false }
    if op.compiled then
      record.plain.kernels = kernels.of(module.prefix, op, refuse)
      claim_names(owners, op, kernels.names(record.plain.kernels), refuse)
      all = tables.join(all, record.plain.kernels)
    elseif op.word ~= "view" then
      refuse('the target plain needs a formula, or kernel = "tensor"')
    end
  end
  report:stop_if_any()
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
    capitals = module.prefix:upper(),
    guard = identifiers.from_text(module.prefix .. "_" .. model.name):upper() .. "_H",
    has_kernels = #all > 0,
    numbers = instances.numbers(all),
    dtypes = dtypes,
    dtypes_by_name = by_name,
  }
end

return plain
