-- Chooses the items of the library that a module needs, as a linker chooses symbols: those that the
-- module names, those that these name, and so on.

local diagnostics = require("viewfold.support.diagnostics")
local source = require("viewfold.standalone.source")
local tables = require("viewfold.support.tables")

local select = {}

---@class Selection
---@field library Library
---@field omitted table<string, boolean> functions that the module has replaced by macros
---@field kept table<Item, boolean>
---@field items Item[] those that are kept, in the order in which they were found
---@field live table<Source, boolean> the files that they are in
---@field used table<string, boolean> global names
local Selection = {}
Selection.__index = Selection

---@param library Library
---@return Selection
function select.start(library)
  local fields = {
    library = library,
    omitted = {},
    kept = {},
    items = {},
    live = {},
    used = {},
  }
  return setmetatable(fields, Selection)
end

---@param item Item
---@return boolean
local function is_definition(item)
  return item.kind == "function" or item.kind == "object"
end

---@param items Item[] of one name
---@return Item? definition that of src/standalone if it has one, and otherwise the library's
local function definition_among(items)
  local definitions = tables.filter(items, is_definition)
  return tables.filter(definitions, function(item)
    return item.file.name:find("^standalone/")
  end)[1] or definitions[1]
end

--- A prototype without a definition is left out, and that is an error if the function is called.
---@param name string
---@param called boolean
function Selection:use_global(name, called)
  local items = self.library.globals[name]
  if not items or self.used[name] or self.omitted[name] then
    return
  end
  local definition, family = definition_among(items), self.library.families[name:match("^(.*)_")]
  if items[1].kind == "prototype" and not definition and not family then
    return called
        and name ~= "vf_current_call"
        and diagnostics.stop("%s is only in the library", name)
      or nil
  end
  self.used[name] = true
  if family and items[1].kind == "prototype" and not definition then
    self:keep_all(family)
  end
  for _, item in ipairs(items) do
    if not is_definition(item) or item.file.name == (definition or item).file.name then
      self:keep(item)
    end
  end
end

--- Keeps all that some code names, and all that the repeated files which it includes do.
---@param text string
---@param code string
---@param file Source? whose locals it can see
function Selection:use(text, code, file)
  local function use_name(name, called)
    local locals = file and file.locals[name]
    for _, item in ipairs(locals or {}) do
      self:keep(item)
    end
    return locals or self:use_global(name, called)
  end
  local codes, repeated = { code }, self.library:repeated_in(text)
  for _, name in ipairs(tables.sorted_keys(repeated)) do
    codes[#codes + 1] = source.code_of(repeated[name].text)
  end
  code = table.concat(codes)
  source.each_name(code, function(name, _, last)
    use_name(name, code:sub(last + 1, last + 1) == "(")
  end)
end

--- What has no name cannot be asked for, and so comes with its file. A name that is pasted together
--- cannot be seen, so a file that pastes keeps its macros, and one with a repeated file everything.
---@param file Source
function Selection:wake(file)
  self.live[file] = true
  local pastes = file.text:find("##", 1, true) or file.text:find("VF_JOIN", 1, true)
  local repeats = next(self.library:repeated_in(file.text))
  for index, item in ipairs(file.items) do
    local nameless = #item.names == 0 and (item.kind ~= "comment" or index == 1)
    if
      not item.code:find("^VF_%u+_DECLS")
      and (repeats or nameless or pastes and item.kind == "macro")
    then
      self:keep(item)
    end
  end
end

---@param item Item
function Selection:keep(item)
  if self.kept[item] then
    return
  end
  self.kept[item], self.items[#self.items + 1] = true, item
  if not self.live[item.file] then
    self:wake(item.file)
  end
  self:use(item.text, item.code, item.file)
end

--- Keeps a whole file, but for the prototypes of what nothing calls.
---@param file Source
function Selection:keep_all(file)
  for _, item in ipairs(file.items) do
    if #item.names > 0 and item.kind ~= "prototype" or item.kind == "function" then
      self:keep(item)
    end
  end
end

return select
