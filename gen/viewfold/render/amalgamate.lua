-- Completes the files of the target "standalone", whose templates write a module as if the
-- library's sources were at hand. A file of the library is copied to where it is included, and the
-- C files of a folder to where "#pragma viewfold join FOLDER" stands. Only the prefix is changed.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local lfs = require("lfs")
local private_names = require("viewfold.render.private_names")
local tables = require("viewfold.support.tables")

local amalgamate = {}

local INCLUDE_PATH = { "src/include", "src", "src/ops", "generated" }

-- What a directive adds to the depth of conditionals.
local NESTING = { ["if"] = 1, ifdef = 1, ifndef = 1, endif = -1 }

---@class Joiner
---@field home string the folder that holds src/
---@field prefix string the module's, which src/standalone spells "prefix" and "PREFIX"
---@field paths table<string, boolean> of the files that were read
---@field own table<string, boolean> the user's headers, which stay where they are
---@field named table<string, string> the files that macros name, for "#include MACRO"
local Joiner = {}
Joiner.__index = Joiner

---@param templates string the folder of the stock templates
---@param prefix string
---@return Joiner
function amalgamate.start(templates, prefix)
  local home = templates .. "/.."
  if not lfs.attributes(home .. "/src/standalone") then
    diagnostics.stop("the library's sources are not in %s/src: install viewfold again", home)
  end
  return setmetatable({ home = home, prefix = prefix, paths = {}, own = {}, named = {} }, Joiner)
end

---@param name string as it is included
---@return string? text nil if the file is not the library's
function Joiner:read(name)
  for _, folder in ipairs(INCLUDE_PATH) do
    local path = ("%s/%s/%s"):format(self.home, folder, name)
    local text = files.read(path)
    if text then
      self.paths[path], text = true, text:gsub("\r\n", "\n")
      local spellings = { prefix = self.prefix .. "_", PREFIX = self.prefix:upper() .. "_" }
      return name:find("^standalone/") and text:gsub("%f[%w_](%a+)_", spellings) or text
    end
  end
end

--- The code of the types and functions that all modules of a prefix share.
---@return string
function Joiner:interface()
  return (assert(self:read("standalone/interface.h")):gsub("/%*.-%*/", ""))
end

--- A header up to the end of its include guard, if it has one. Only a stock module's kernels header
--- goes on, with vector kernels of which a module writes its own. Any other that goes on is read
--- once for each instance, and guards only the part that those share.
---@param text string
---@return string?
local function guarded_part(text)
  local tested, defined = ("\n" .. text):match("\n(#[^\n]*)\n([^\n]*)")
  if not tested or defined ~= tested:gsub("^#ifndef", "#define") then
    return nil
  end
  local depth = 0
  for directive, last in ("\n" .. text):gmatch("\n#(%a+)[^\n]*()") do
    depth = depth + (NESTING[directive] or 0)
    if depth == 0 then
      local is_guard = tested:find("_KERNELS_H$") or not text:find("%S", last)
      return is_guard and text:sub(1, last - 1) or nil
    end
  end
end

--- The paragraphs of #include that a C file begins with, whose names are not its own, and the rest.
---@param text string
---@return string
---@return string
local function split_includes(text)
  local first = math.min(text:find("\n%a") or #text, text:find("\n#define") or #text)
  local includes = text:sub(1, first):match("^.*#include.-\n\n") or ""
  return includes, text:sub(#includes + 1)
end

--- What stands for an #include.
---@param name string
---@param present table<string, boolean> the guarded headers that the compiler is sure to have read
---@return string? text nil if the line must stay
function Joiner:include(name, present)
  if self.own[name] then
    return ('#include "%s"\n'):format(name)
  end
  local text = present[name] and "" or self:read(name)
  if not text or text == "" then
    return text
  end
  local guarded = guarded_part(text)
  present[name] = guarded ~= nil
  if name:find("%.c$") then
    local includes, own = split_includes(text)
    text = self:expand(includes, present) .. private_names.scope(name, self:expand(own, present))
  else
    text = self:expand(guarded or text, present, guarded ~= nil)
  end
  return ("\n/* ======== %s ======== */\n%s\n"):format(name, text)
end

---@param folders string of src/, separated by spaces
---@param present table<string, boolean>
---@return string
function Joiner:join(folders, present)
  local texts = {}
  for folder in folders:gmatch("%S+") do
    for _, entry in ipairs(files.list(self.home .. "/src/" .. folder)) do
      if entry:find("^[^.].*%.c$") then
        texts[#texts + 1] = self:include(folder .. "/" .. entry, present)
      end
    end
  end
  return table.concat(texts)
end

--- A header that is first met in a branch of a conditional is present only in that branch.
---@param text string
---@param present table<string, boolean>
---@param guarded boolean? its first conditional is an include guard, which is no such branch
---@return string
function Joiner:expand(text, present, guarded)
  local branches = { present }
  return (
    text:gsub("[^\n]*\n", function(line)
      local directive, rest = line:match("^#(%a+) *(.-)\n")
      local here = branches[#branches]
      if NESTING[directive] == 1 then
        branches[#branches + 1] = guarded and here or setmetatable({}, { __index = here })
        guarded = false
      elseif directive == "else" or directive == "elif" then
        branches[#branches] = setmetatable({}, { __index = branches[#branches - 1] })
      elseif directive == "endif" then
        branches[#branches] = nil
      elseif directive == "define" then
        self.named[rest:match("^%S*")] = rest:match('^%S+ "(.-)"')
      elseif directive == "include" then
        return self:include(rest:match('^[<"](.-)[>"]') or self.named[rest], here)
      elseif directive == "pragma" and rest:find("^viewfold join ") then
        return self:join(rest:match("join (.*)"), here)
      end
    end)
  )
end

---@param name string of a header that is not the library's
function Joiner:reserve(name)
  if self:read(name) then
    diagnostics.stop("the header %s has the name of one of the library's: rename it", name)
  end
  self.own[name] = true
end

--- Completes the three files among `rendered`.
---@param rendered Rendered[]
---@param module table
---@return string[] paths of the sources that were read
function Joiner:complete(rendered, module)
  local header, kernels = module.name .. ".h", module.name .. "_kernels.h"
  for _, name in ipairs({ header, kernels, module.standalone.adapter or nil }) do
    self:reserve(name)
  end
  for _, op in ipairs(module.ops) do
    if op.header and not op.is_stock then
      self:reserve(op.header)
    end
  end
  local present = {}
  for _, name in ipairs({ header, kernels, module.name .. ".c" }) do
    for _, file in ipairs(rendered) do
      if file.name == name then
        file.content = self:expand(file.content, present, name:find("%.h$") ~= nil)
        file.content = file.content:gsub("\n\n\n+", "\n\n")
      end
    end
  end
  return tables.sorted_keys(self.paths)
end

return amalgamate
