-- The dependency file: a make rule that lists all that a run of `generate` depends on.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local lfs = require("lfs")
local stock = require("viewfold.load.stock")
local tables = require("viewfold.support.tables")

local depfile = {}

--- The generator's own files, so that another release of it generates again.
---@return string[]
local function generator_files()
  local paths = {}
  for _, name in ipairs(tables.sorted_keys(package.loaded)) do
    paths[#paths + 1] = name:find("^viewfold%.") and files.of_module(name) or nil
  end
  return tables.join(paths, stock.files_read())
end

--- The folders in which a new template would change the output. Adding a file changes the date of
--- its folder. So does writing an output, so a folder that gets one is left out.
---@param roots string[] the template folders
---@param targets string[]
---@param written string[] the paths that this run writes
---@return string[]
local function watched_folders(roots, targets, written)
  local skipped, folders = {}, {}
  for _, path in ipairs(written) do
    skipped[files.identity(path:match("^(.*/)") or ".")] = true
  end
  for _, root in ipairs(roots) do
    for _, target in ipairs(targets) do
      local folder = lfs.attributes(root .. "/" .. target) and root .. "/" .. target or root
      if not skipped[files.identity(folder)] then
        -- Without the dot, make's built-in rules would try to link the folder "own" from own.c.
        folders[#folders + 1], skipped[files.identity(folder)] = folder .. "/.", true
      end
    end
  end
  return folders
end

--- Ninja and CMake read "=" as itself and know no escape for it, but to make it is an assignment.
---@param path string
---@param for_make boolean
---@return string
local function escape(path, for_make)
  if path:find("[\n\r\t;|]") then
    diagnostics.stop("a dependency file cannot hold the path %s", diagnostics.show(path))
  end
  local escaped = path:gsub("%$", "$$"):gsub("(\\*)([ #:])", "%1%1\\%2")
  return for_make and escaped:gsub("=", "$(strip =)") or escaped
end

---@class Run
---@field inputs string[] the descriptions and templates that it read
---@field template_folders string[]
---@field targets string[]
---@field written string[] all its outputs; the first is the target of the rule

--- Each prerequisite also gets an empty rule, so that make goes on when one is deleted.
---@param run Run
---@param for_make boolean whether only GNU make will read it
---@return string
function depfile.text(run, for_make)
  local folders = watched_folders(run.template_folders, run.targets, run.written)
  local escaped = tables.map(tables.join(run.inputs, folders, generator_files()), function(path)
    return escape(path, for_make)
  end)
  return ("%s: %s\n\n%s:\n"):format(
    escape(run.written[1], for_make),
    table.concat(escaped, " \\\n  "),
    table.concat(escaped, ":\n")
  )
end

--- Whether `text` has the form that depfile.text gives, and nothing else.
---@param text string
---@return boolean
function depfile.recognises(text)
  local inputs, empty_rules = text:match("^[^\n]-[^\\]: (.-)\n\n(.*):\n$")
  return inputs ~= nil
    and inputs:gsub(" \\\n  ", ":\n") == empty_rules
    and inputs:find("/library.m4", 1, true) ~= nil
end

return depfile
