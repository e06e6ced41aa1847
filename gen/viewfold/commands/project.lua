-- The files of a new project. They are those in the folder "common" and in the build system's, with
-- the module's name for @NAME@, its prefix for @PREFIX@, that in capitals for @UPPER@, and this
-- release for @VERSION@.
--
-- A project that needs no library commits its generated files. It takes the folder of its target in
-- place of "common", and its build system's from "committed". Those also have @TARGET@, and the
-- generated files for @OUTPUTS@.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local identifiers = require("viewfold.support.identifiers")
local lfs = require("lfs")
local tables = require("viewfold.support.tables")
local version = require("viewfold.version")

local project = {}

-- Leaves room for the ops' own names in an identifier.
local MAX_PREFIX = 24

local ENDINGS = { standalone = { ".c", ".h", "_kernels.h" }, plain = { ".c", ".h" } }

--- The folder's own name, also when the path ends in "." or "..".
---@param path string
---@return string
local function base_name(path)
  local parts = {}
  for part in (path:find("^/") and path or lfs.currentdir() .. "/" .. path):gmatch("[^/]+") do
    if part == ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return parts[#parts] or ""
end

--- Only letters, digits and underscores of the folder's name reach the files, so it needs no
--- escaping in any of their languages. The module's name ends in "_ops", which keeps a project
--- called "signal" from hiding <signal.h>.
---@param folder string
---@return {NAME: string, PREFIX: string, UPPER: string, VERSION: string}
function project.names(folder)
  local prefix = identifiers.from_text(base_name(folder)):lower():gsub("%f[^_\0]ops$", "")
  if not prefix:find("^%l") or prefix:find("^vf%f[_\0]") then
    prefix = "my_" .. prefix
  end
  prefix = identifiers.from_text(prefix:sub(1, MAX_PREFIX))
  return { NAME = prefix .. "_ops", PREFIX = prefix, UPPER = prefix:upper(), VERSION = version }
end

--- A template's ".in" is no part of its output's name. It keeps tools from taking it for the real
--- thing.
---@param outputs Output[]
---@param from string
---@param to string
---@param names table<string, string>
local function add_folder(outputs, from, to, names)
  for _, entry in ipairs(files.list(from)) do
    local template = from .. "/" .. entry
    local path = to .. "/" .. entry:gsub("%.in$", ""):gsub("NAME", names.NAME)
    if lfs.attributes(template, "mode") ~= "directory" then
      local text, reason = files.read(template)
      if not text then
        return diagnostics.stop("cannot read %s: %s", template, reason)
      end
      outputs[#outputs + 1] = { path = path, content = (text:gsub("@(%u+)@", names)) }
    elseif entry ~= "." and entry ~= ".." then
      add_folder(outputs, template, path, names)
    end
  end
end

--- The files that a project generates and commits.
---@param stem string their path, up to the end of the module's name
---@param target "standalone"|"plain"
---@return string[]
function project.generated(stem, target)
  return tables.map(ENDINGS[target], function(ending)
    return stem .. ending
  end)
end

---@param folder string
---@param build_system string
---@param templates string the folder of the stock templates
---@param target ("standalone"|"plain")? nil for a project that links the library
---@return Output[]
function project.files(folder, build_system, templates, target)
  ---@type table<string, string>
  local names = project.names(folder)
  local outputs, parts = {}, { "common", build_system }
  if target then
    names.TARGET, names.OUTPUTS = target, table.concat(project.generated(names.NAME, target), " ")
    parts = { target, "committed/" .. build_system }
  end
  for _, part in ipairs(parts) do
    add_folder(outputs, templates .. "/commands/new/" .. part, folder, names)
  end
  return outputs
end

return project
