-- The library's sources, which are installed with the generator, and where each name is declared.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local lfs = require("lfs")
local source = require("viewfold.standalone.source")
local tables = require("viewfold.support.tables")

local library = {}

local INCLUDE_PATH = { "src/include", "src", "src/ops", "generated" }

---@class Library
---@field home string the folder that holds src/
---@field prefix string the module's, which src/standalone spells "prefix" and "PREFIX"
---@field sources table<string, Source|false> by name; false for a header that is not the library's
---@field units Source[] in the order in which they were added
---@field globals table<string, Item[]>
---@field families table<string, Source> the unit of each lane kernel whose names macros make
local Library = {}
Library.__index = Library

---@param home string
---@param prefix string
---@return Library
function library.open(home, prefix)
  if not lfs.attributes(home .. "/src/standalone") then
    diagnostics.stop("the library's sources are not in %s/src: install viewfold again", home)
  end
  return setmetatable(
    { home = home, prefix = prefix, sources = {}, units = {}, globals = {}, families = {} },
    Library
  )
end

--- A unit's "extern inline" only makes the library export a function of a header.
---@param file Source
function Library:declare(file)
  for _, item in ipairs(file.items) do
    for _, name in ipairs(file.form == "unit" and item.code:find("^extern") and {} or item.names) do
      if not file.locals[name] then
        self.globals[name] = self.globals[name] or {}
        table.insert(self.globals[name], item)
      end
    end
  end
end

---@param name string
---@param text string
---@return string
function Library:adapt(name, text)
  text = text:gsub("\r\n", "\n")
  if name:find("^standalone/") then
    local spellings = { prefix = self.prefix .. "_", PREFIX = self.prefix:upper() .. "_" }
    text = text:gsub("%f[%w_](%a+)_", spellings)
  elseif name:find("^viewfold/") then
    text = text:gsub('\n#include "([^"]*)"', "\n#include <viewfold/%1>")
  end
  return text
end

--- Says that a header is the user's, which the library must then not have itself.
---@param name string
function Library:reserve(name)
  if self:find(name) then
    diagnostics.stop("the header %s has the name of one of the library's: rename it", name)
  end
end

--- Reads a file, and all that it includes.
---@param name string as it is included
---@return Source? file nil if it is not the library's
function Library:find(name)
  for _, folder in ipairs(self.sources[name] == nil and INCLUDE_PATH or {}) do
    local path = ("%s/%s/%s"):format(self.home, folder, name)
    local text = not self.sources[name] and files.read(path)
    if text then
      self.sources[name] = source.read(name, path, self:adapt(name, text))
      self:declare(self.sources[name] --[[@as Source]])
      self:read_includes(self.sources[name].text)
    end
  end
  self.sources[name] = self.sources[name] or false
  return self.sources[name] or nil
end

---@param text string
function Library:read_includes(text)
  source.replace_includes(text, function(name)
    self:find(name)
  end)
end

--- The repeated files that a text includes, directly or through others of them.
---@param text string
---@param found table<string, Source>?
---@return table<string, Source>
function Library:repeated_in(text, found)
  found = found or {}
  source.replace_includes(text, function(name)
    local file = self:find(name)
    if file and file.form == "repeated" and not found[name] then
      found[name] = file
      self:repeated_in(file.text, found)
    end
  end)
  return found
end

---@param unit Source
function Library:add_unit(unit)
  self.units[#self.units + 1] = unit
  local texts = { unit.text }
  for _, file in pairs(self:repeated_in(unit.text)) do
    texts[#texts + 1] = file.text
  end
  for stem in table.concat(texts):gmatch("\nvf_status [%u_]+%((vf_[%w_]+)%)") do
    self.families[stem] = unit
  end
end

--- Adds the units of a folder of src/, and of those below it.
---@param folder string
function Library:add_folder(folder)
  for _, entry in ipairs(files.list(self.home .. "/src/" .. folder)) do
    if entry:find("^[^.].*%.c$") then
      self:add_unit(assert(self:find(folder .. "/" .. entry)))
    elseif not entry:find("%.") then
      self:add_folder(folder .. "/" .. entry)
    end
  end
end

---@return string[] paths of all that was read
function Library:paths()
  return tables.map(tables.sorted_keys(self.sources), function(name)
    return self.sources[name] and self.sources[name].path
  end)
end

return library
