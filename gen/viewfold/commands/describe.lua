-- viewfold describe

local check = require("viewfold.check")
local model = require("viewfold.model")
local tables = require("viewfold.tables")

-- Goes up when a field of the JSON is removed or changes its meaning.
local JSON_FORMAT = 1

---@param module table
local function print_table(module)
  local rows, widths = { { "C function", "kernel", "signature" } }, { 0, 0 }
  for _, op in ipairs(module.ops) do
    rows[#rows + 1] = { op.symbols.wrapper, op.kernel, op.signature }
  end
  for _, row in ipairs(rows) do
    widths = { math.max(widths[1], #row[1]), math.max(widths[2], #row[2]) }
  end
  for _, row in ipairs(rows) do
    print(
      row[1]
        .. (" "):rep(widths[1] - #row[1] + 2)
        .. row[2]
        .. (" "):rep(widths[2] - #row[2] + 2)
        .. row[3]
    )
  end
end

--- Marks each record with its keys' order, which dkjson would otherwise take from the hash.
---@param value any
---@return any
local function ordered(value)
  if type(value) == "table" and not getmetatable(value) then
    for _, item in pairs(value) do
      ordered(item)
    end
    setmetatable(
      value,
      { __jsonorder = not tables.is_list(value) and tables.sorted_keys(value) or nil }
    )
  end
  return value
end

---@type Command
return {
  declare = function(parser)
    parser:description("Show the signatures of a module's ops and views.")
    parser:argument("files", "The descriptions of one module."):args("+"):argname("OPS.lua")
    parser:flag("--json", "Print the whole model, as templates see it.")
  end,
  run = function(options)
    local module = model.build(check.files(options.files))
    if options.json then
      print(
        require("dkjson").encode(
          ordered({ format = JSON_FORMAT, module = module }),
          { indent = true }
        )
      )
    else
      print_table(module)
    end
  end,
}
