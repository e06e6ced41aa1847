-- Makes the library's items fit into one file that has no state of its own.
--
--   A function or an object becomes static, unless handwritten kernels call it.
--   What is local to a unit gets that unit's name, as in vf_lane__run_tile.
--   A function that leads to vf_current_call() gets the parameter `call`, unless it has one, and
--   hands that on. This is how a message or an allocation finds the caller's context.

local diagnostics = require("viewfold.support.diagnostics")
local layout = require("viewfold.render.layout")
local source = require("viewfold.standalone.source")

local rewrite = {}

local CURRENT = "vf_current_call"

---@class Rewriter
---@field selection Selection
---@field exported table<string, boolean>
---@field root Source the module's own code, whose names stay as they are
---@field needy table<any, ItemKind> the functions that need a `call`, and the macros that use them
---@field stems table<Source, string>
local Rewriter = {}
Rewriter.__index = Rewriter

--- A value that is the same wherever a name means the same thing. The module's own code defines
--- macros for the library's, so a macro goes by its name alone.
---@param file Source
---@param name string
---@return any
local function symbol_of(file, name)
  local items = file.locals[name]
  return items and items[1].kind ~= "macro" and items or name
end

---@param item Item
---@return boolean
local function can_be_given_a_call(item)
  return item.kind == "macro"
    or item.kind == "function" and not item.code:find("vf_call %*call%f[^%w_]")
end

---@param selection Selection
---@return table<any, ItemKind>
local function find_needy(selection)
  local users, needy = {}, {}
  for _, item in ipairs(selection.items) do
    if item.names[1] and can_be_given_a_call(item) then
      source.each_name(item.code, function(name)
        local symbol = symbol_of(item.file, name)
        users[symbol] = users[symbol] or {}
        table.insert(users[symbol], item)
      end)
    end
  end
  local function spread(symbol, kind)
    if not needy[symbol] then
      needy[symbol] = kind
      for _, user in ipairs(users[symbol] or {}) do
        spread(symbol_of(user.file, user.names[1]), user.kind)
      end
    end
  end
  spread(CURRENT, "function")
  return needy
end

---@param units Source[]
---@return table<Source, string>
local function name_units(units)
  local stems, taken = {}, {}
  for _, unit in ipairs(units) do
    local folder, stem = unit.name:match("([^/]*)/([^/]*)%.c$")
    stems[unit], taken[stem] = "vf_" .. (taken[stem] and folder .. "_" or "") .. stem .. "__", true
  end
  return stems
end

---@param selection Selection
---@param root Source
---@param exported table<string, boolean>
---@return Rewriter
function rewrite.start(selection, root, exported)
  local stems, needy = name_units(selection.library.units), find_needy(selection)
  return setmetatable(
    { selection = selection, root = root, exported = exported, needy = needy, stems = stems },
    Rewriter
  )
end

---@param file Source
---@param name string
---@return string
function Rewriter:renamed(file, name)
  local items, stem = file.locals[name], self.stems[file]
  if not items or not stem or items[1].kind == "macro" then
    return name
  end
  return (name:find("%l") and stem or stem:upper()) .. name
end

--- What replaces a needy function's name and the bracket after it.
---@param name string as it is renamed
---@param rest string the code after the name
---@param declares boolean
---@return string
---@return integer length of what this replaces in `rest`
local function with_call(name, rest, declares)
  local empty = rest:match("^%(%)") or rest:match("^%(void%)")
  if name == CURRENT then
    return "call", #empty
  elseif not rest:find("^%(") then
    diagnostics.stop("the address of %s is taken, so it needs a parameter vf_call *call", name)
  end
  return ("%s(%scall%s"):format(name, declares and "vf_call *" or "", empty and ")" or ", "),
    #(empty or "(")
end

--- Renames the locals of `file` in a text, and hands `call` on.
---@param text string
---@param code string
---@param file Source
---@param item Item? that this is the text of
---@return string
function Rewriter:edit(text, code, file, item)
  local pieces, from = {}, 1
  local declared = item and item.kind ~= "macro" and item.names[1]
  local members = item
      and item.kind == "type"
      and not code:find("^[%a ]*enum")
      and code:match("^.*()}")
    or 0
  source.each_name(code, function(name, first, last)
    local rest = code:sub(last + 1, last + 6)
    local new, length =
      first < members and rest:find("^[;,[]") and name or self:renamed(file, name), 0
    if self.needy[symbol_of(file, name)] == "function" then
      new, length = with_call(new, rest, name == declared)
      declared = name ~= declared and declared
    end
    if new ~= name then
      pieces[#pieces + 1], from = text:sub(from, first - 1) .. new, last + length + 1
    end
  end)
  return table.concat(pieces) .. text:sub(from)
end

---@param item Item
---@param text string
---@return string
function Rewriter:with_linkage(item, text)
  text = text:gsub("^VF_API ", ""):gsub("^extern ", "")
  local stays = item.file == self.root or self.exported[item.names[1]] or source.is_static(item)
  return stays and text or "static " .. text
end

--- A declaration's lines are joined and wrapped again, since the edits have moved its columns.
---@param item Item
---@return string
function Rewriter:declaration(item)
  local text = self:with_linkage(item, self:edit(item.text, item.code, item.file, item))
  if self.needy[symbol_of(item.file, item.names[1])] then
    text = text:gsub("VF_PRINTF%((%d), (%d)%)", function(format, first)
      return ("VF_PRINTF(%d, %d)"):format(format + 1, first == "0" and 0 or first + 1)
    end)
  end
  if text == item.text then
    return text
  end
  local head, body = text:match("^([^{;]*)(.*)$")
  return layout.tidy((head:gsub("\n *", " ") .. body):gmatch(".+"), "item.c")
end

---@param item Item
---@return string text with its comment
function Rewriter:item(item)
  local declares = item.kind == "function" or item.kind == "prototype" or item.kind == "object"
  return item.comment
    .. (declares and self:declaration(item) or self:edit(item.text, item.code, item.file, item))
end

--- The text of a repeated file, as a part of the unit that includes it. Stock lane kernels are the
--- only functions there that are not static.
---@param file Source
---@param unit Source
---@return string
function Rewriter:repeated(file, unit)
  if file.name:find("^viewfold/") then
    return file.text
  end
  return (
    self
      :edit(file.text, source.code_of(file.text), unit)
      :gsub("\nvf_status ", "\nstatic vf_status ")
  )
end

return rewrite
