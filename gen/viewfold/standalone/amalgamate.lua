-- Puts the chosen items into a module's three files.
--
-- A header with a guard goes where it is first included, and the units of some folders where
-- "#pragma viewfold link" names those. A repeated file must be included again and again, so it
-- becomes a numbered branch of NAME_kernels.h: to include it is to define VF_FILE and include that.

local source = require("viewfold.standalone.source")
local tables = require("viewfold.support.tables")

local amalgamate = {}

local BRANCH = "#elif VF_FILE == %d /* ======== %s ======== */\n#undef VF_FILE\n%s"

---@class Writer
---@field rewriter Rewriter
---@field library Library
---@field kernels_header string
---@field written table<Source|string, boolean> headers: the library's, and by name the system's
---@field branches string[] the texts of the repeated files
---@field numbers table<string, integer> their places in that list
---@field pending string[] text that must come before what is being written, and is not written yet
---@field holds_prototypes boolean static prototypes wait for NAME.c
---@field scope table<string, boolean> the macros that the unit at hand has defined
local Writer = {}
Writer.__index = Writer

---@param rewriter Rewriter
---@param kernels_header string
---@return Writer
function amalgamate.start(rewriter, kernels_header)
  return setmetatable({
    rewriter = rewriter,
    library = rewriter.selection.library,
    kernels_header = kernels_header,
    written = {},
    branches = {},
    numbers = {},
    pending = {},
    holds_prototypes = false,
    scope = {},
  }, Writer)
end

---@param value integer|string
---@param name string? for a comment
---@return string
function Writer:include_branch(value, name)
  local comment = name and (" /* %s */"):format(name) or ""
  return ('#define VF_FILE %s%s\n#include "%s"\n'):format(value, comment, self.kernels_header)
end

--- The headers that a repeated file includes are written ahead of it.
---@param file Source
---@param unit Source
---@return integer number
function Writer:branch(file, unit)
  local own = self.rewriter:repeated(file, unit)
  for macro in (file.name:find("^viewfold/") and "" or own):gmatch("\n#define ([%w_]+)") do
    self.scope[macro] = true
  end
  if not self.numbers[own] then
    local number = #self.branches + 1
    self.numbers[own], self.branches[number] = number, ""
    local text = self:expand(own, unit, true):gsub("#include VF_ISA_BODY\n", function()
      return self:include_branch("VF_ISA_BODY")
    end)
    self.branches[number] = BRANCH:format(number, file.name, text)
  end
  return self.numbers[own]
end

--- Replaces the lines of a text that name the library's files.
---@param text string
---@param unit Source
---@param ahead boolean? the text is repeated, so its headers go among the pending
---@return string
function Writer:expand(text, unit, ahead)
  return source.replace_includes(text, function(name, line)
    local file = self.library:find(name)
    if not file then
      return nil
    elseif line:find("^#define") then
      return ("#define VF_ISA_BODY %d /* %s */\n"):format(self:branch(file, unit), name)
    elseif file.form == "repeated" then
      return self:include_branch(self:branch(file, unit), name)
    elseif ahead then
      table.insert(self.pending, self:file(file))
      return ""
    end
    return self:file(file)
  end)
end

---@param text string
---@return string text without the conditionals that have nothing left in them
local function without_empty_conditionals(text)
  repeat
    local before = text
    text = text:gsub("\n#else\n+#endif\n", "\n#endif\n"):gsub("\n#if[^\n]*\n+#endif\n", "\n")
  until text == before
  return text
end

--- One of the system's headers is included once, unless that is under a condition.
---@param item Item
---@param depth integer of the conditionals around it
---@return string
function Writer:include(item, depth)
  local name = item.text:match('[<"](.-)[>"]')
  if self.library:find(name) then
    return self:expand(item.text, item.file)
  end
  local again = self.written[name]
  self.written[name] = again or depth == 0
  return again and "" or item.text
end

---@param item Item
---@param depth integer
---@return string
function Writer:item(item, depth)
  if item.kind == "include" then
    return self:include(item, depth)
  elseif item.kind ~= "conditional" and not self.rewriter.selection.kept[item] then
    return ""
  end
  local text = self:expand(self.rewriter:item(item), item.file)
  if item.kind == "macro" and item.file.form == "unit" then
    self.scope[item.names[1]] = true
  elseif
    item.kind == "prototype"
    and self.holds_prototypes
    and not self.rewriter.exported[item.names[1]]
  then
    table.insert(self.pending, text)
    return ""
  end
  return text
end

--- The headers that a file begins with come first, then its name, and then its own items.
---@param file Source
---@return string
function Writer:file(file)
  if self.written[file] then
    return ""
  end
  self.written[file] = true
  local head, body, depth, leading = {}, {}, 0, true
  for index, item in ipairs(file.items) do
    local text = self:item(item, depth)
    leading = leading and (item.kind == "include" or item.kind == "comment" and index == 1)
    table.insert(
      leading and item.kind == "include" and head or body,
      (item.spaced and "\n" or "") .. text
    )
    depth = depth + (item.code:find("^#if") and 1 or item.code:find("^#endif") and -1 or 0)
  end
  local own = without_empty_conditionals("\n" .. table.concat(body))
  local title = self.rewriter.selection.live[file]
      and ("\n/* ======== %s ======== */\n"):format(file.name)
    or ""
  return table.concat(head) .. title .. own
end

---@return string
function Writer:take_pending()
  local text = table.concat(self.pending)
  self.pending = {}
  return text
end

--- A unit's macros end with it.
---@param unit Source
---@return string
function Writer:unit(unit)
  self.scope = {}
  local text = self:file(unit)
  local undefined = tables.map(tables.sorted_keys(self.scope), function(macro)
    return "#undef " .. macro .. "\n"
  end)
  return self:take_pending() .. text .. "\n" .. table.concat(undefined)
end

---@param folders string separated by spaces
---@return string
function Writer:link(folders)
  local wanted = tables.set(folders)
  return self:take_pending()
    .. table.concat(tables.map(self.library.units, function(unit)
      return wanted[unit.name:match("^[^/]*")]
        and self.rewriter.selection.live[unit]
        and self:unit(unit)
    end))
end

--- NAME.h. It is included last, so the system's headers in it count for nothing.
---@param text string
---@return string
function Writer:header(text)
  local header = self:expand(text, self.rewriter.root)
  for written in pairs(self.written) do
    self.written[written] = type(written) ~= "string" or nil
  end
  return header
end

--- NAME_kernels.h, as yet without the branches. Handwritten kernels include its first part.
---@param text string
---@return string
function Writer:kernels(text)
  local declarations, sections = text:match("^(.-\n)(#ifdef VF_NUMBER\n.*)$")
  self.holds_prototypes = true
  local own = self:expand(declarations or text, self.rewriter.root)
  self.holds_prototypes = false
  return own .. self:expand(sections or "", self.rewriter.root, true)
end

--- NAME.c
---@param root Source
---@return string
function Writer:module(root)
  return table.concat(tables.map(root.items, function(item)
    local folders = item.text:match("^#pragma viewfold link ([^\n]*)")
    local text = folders and self:link(folders) or self:expand(self.rewriter:item(item), root)
    return (item.spaced and "\n" or "") .. text
  end))
end

---@param kernels string what Writer:kernels gave
---@return string
function Writer:with_branches(kernels)
  local banner, rest = kernels:match("^(.-%*/\n)(.*)$")
  return banner
    .. "\n/* With VF_FILE defined, this file stands for one of the engine's, at its end. */\n"
    .. "#ifndef VF_FILE\n\n"
    .. rest
    .. "\n"
    .. table.concat(self.branches, "\n")
    .. "#endif\n"
end

return amalgamate
