-- viewfold describe

local check = require("viewfold.check")
local columns = require("viewfold.support.columns")
local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local graphs = require("viewfold.model.graphs")
local model = require("viewfold.model")
local tables = require("viewfold.support.tables")

-- Goes up when a field of the JSON is removed or changes its meaning.
local JSON_FORMAT = 1

---@param module table
---@return string
local function as_table(module)
  local rows = { { "C function", "kernel", "signature" } }
  for _, op in ipairs(module.ops) do
    rows[#rows + 1] = { op.symbols.wrapper, op.kernel, op.signature }
  end
  return columns(rows, "")
end

--- Drops the private fields, and marks each record with its keys' order, which dkjson would
--- otherwise take from the hash.
---@param value any
---@return any
local function ordered(value)
  if type(value) == "table" and not getmetatable(value) then
    for key, item in pairs(value) do
      if model.PRIVATE[key] then
        value[key] = nil
      else
        ordered(item)
      end
    end
    local order = not tables.is_list(value) and tables.sorted_keys(value) or nil
    setmetatable(value, { __jsonorder = order })
  end
  return value
end

---@param module table
---@return string
local function as_json(module)
  local document = ordered({ format = JSON_FORMAT, module = module })
  return diagnostics.require("dkjson").encode(document, { indent = true }) .. "\n"
end

---@type Command
return {
  declare = function(parser)
    parser:description("Show the signatures of a module's ops and views.")
    parser:argument("files", "The descriptions of one module."):args("+"):argname("OPS.lua")
    parser:flag("--json", "Print the model, as templates see it.")
  end,
  run = function(options)
    local checked = check.files(options.files)
    local module = model.build(checked)
    graphs.add(module, checked.ops)
    files.print(options.json and as_json(module) or as_table(module))
  end,
}
