-- The descriptions of the stock ops, for a module that refers to one by name.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local load = require("viewfold.load")
local tables = require("viewfold.support.tables")

local stock = {}

local FOLDER = files.GENERATOR .. "ops"

---@type table<string, Declaration>?
local by_name
local paths = {}

--- The files are read when the first name is asked for.
---@return table<string, Declaration>
function stock.declarations()
  if not by_name then
    paths = tables.map(files.list(FOLDER), function(name)
      return name:find("^[^.].*%.lua$") and FOLDER .. "/" .. name
    end)
    local report = diagnostics.report(paths)
    by_name = {}
    for _, declaration in ipairs((load.files(paths, report))) do
      by_name[declaration.name or ""] = declaration.name and declaration
    end
    report:stop_if_any()
  end
  return by_name
end

--- The name of a stock op's backward op, which is in a module of its own.
---@param name string
---@param all_results boolean? for the one that takes the gradients of all results
---@return string?
function stock.backward_of(name, all_results)
  for _, declaration in pairs(stock.declarations()) do
    if declaration.fields.gradient_of == name and declaration.fields.all_results == all_results then
      return declaration.name
    end
  end
end

--- The files that were read; none if no name was asked for.
---@return string[]
function stock.files_read()
  return paths
end

return stock
