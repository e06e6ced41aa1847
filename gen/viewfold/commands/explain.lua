-- viewfold explain

local check = require("viewfold.check")
local columns = require("viewfold.support.columns")
local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local loops = require("viewfold.loops")
local nests_outline = require("viewfold.nests.outline")
local tables = require("viewfold.support.tables")

---@param ops Description[]
---@param name string
---@return Description
local function find(ops, name)
  local found = tables.filter(ops, function(op)
    return op.name == name
  end)[1]
  if not found then
    local hint = diagnostics.suggest(name, tables.pluck(ops, "name"))
    diagnostics.stop('the module has no op "%s"; %s', name, hint)
  end
  return found
end

---@param section Section
---@return string
local function as_text(section)
  local rows = #section.rows > 0 and section.rows or { { "none" } }
  return section.title .. "\n" .. columns(rows, "  ")
end

---@type Command
return {
  declare = function(parser)
    parser:description("Show an op's axes, kept values, scratch and loops.")
    parser:usage("Usage: viewfold explain [-h] OPS.lua [OPS.lua] ... NAME")
    local help = "The descriptions of one module, and then one of its ops or backward ops."
    parser:argument("words", help):args("2+"):argname({ "OPS.lua", "NAME" })
  end,
  run = function(options)
    local name = table.remove(options.words)
    local op = find(check.files(options.words).ops, name)
    if not op.has_vectors then
      diagnostics.stop(
        '"%s" has no generated loops: it is a view, or its kernel has its own',
        op.name
      )
    end
    local sections = op.compiled and op.compiled.nests and nests_outline.of(op) or loops.outline(op)
    files.print(table.concat(tables.map(sections, as_text), "\n"))
  end,
}
