-- Reads the library's C as a list of top-level items. This is no parser of C: it relies on the
-- layout that clang-format gives, in which each item starts on a line of its own.

local source = {}

---@alias ItemKind "comment"|"include"|"conditional"|"macro"|"type"|"prototype"|"function"
---| "object"
---| "other"

---@class Item
---@field kind ItemKind
---@field names string[] that it declares
---@field comment string the lines above it
---@field text string
---@field code string the text, in which comments, literals and included names are spaces
---@field spaced boolean a blank line comes before it
---@field file Source

---@class Source
---@field name string as it is included
---@field path string
---@field text string
---@field form "unit"|"header"|"repeated" a header without an include guard is repeated
---@field items Item[] none for a repeated one
---@field locals table<string, Item[]> what only a unit itself can see

---@param text string
---@param at integer where a quote or a slash is
---@return integer? last place of the literal or comment that starts there
local function end_of_inert(text, at)
  local opening = text:sub(at, at)
  if opening == "/" then
    return text:sub(at + 1, at + 1) == "*" and select(2, text:find("*/", at + 2, true)) or nil
  end
  repeat
    at = assert(text:find("[\\" .. opening .. "]", at + 1))
    local escapes = text:sub(at, at) == "\\"
    at = at + (escapes and 1 or 0)
  until not escapes
  return at
end

--- The text with spaces for all that is not code, so that places in the two agree.
---@param text string
---@return string
function source.code_of(text)
  local pieces, from, at = {}, 1, text:find("[\"'/]")
  while at do
    local last = end_of_inert(text, at)
    if last then
      pieces[#pieces + 1] = text:sub(from, at - 1) .. text:sub(at, last):gsub("[^\n]", " ")
      from = last + 1
    end
    at = text:find("[\"'/]", (last or at) + 1)
  end
  pieces[#pieces + 1] = text:sub(from)
  return (
    table.concat(pieces):gsub("(#include )(%b<>)", function(directive, name)
      return directive .. (" "):rep(#name)
    end)
  )
end

--- Calls `visit` for each identifier that is not a member's, with the places of its ends.
---@param code string
---@param visit fun(name: string, first: integer, last: integer)
function source.each_name(code, visit)
  for first, name, after in code:gmatch("()%f[%w_]([%a_][%w_]*)()") do
    ---@cast first -string, +integer
    ---@cast after -string, +integer
    local before = code:sub(math.max(first - 2, 1), first - 1)
    if before ~= "->" and before:sub(-1) ~= "." then
      visit(name, first, after - 1)
    end
  end
end

---@param code string of a declaration
---@return string[] names of its tags and enumerators
local function names_in_braces(code)
  local names = { code:match("^[%a ]-struct ([%w_]+) {") }
  for name in (code:match("^[%a ]-enum[%w_ ]*(%b{})") or ""):gmatch("[{,]%s*([%a_][%w_]*)") do
    names[#names + 1] = name
  end
  return names
end

--- A function whose name a macro makes has none here.
---@param code string
---@return ItemKind
---@return string[] names
local function classify(code)
  local outline = code:gsub("__attribute__%b()", ""):gsub("_Alignas%b()", ""):gsub("%b{}", "{}")
  local head, initialised = outline:gsub("%b[]", ""):gsub("=.*", "")
  local called = head:match("^[^(]*%(%*([%w_]+)%)") or head:match("^[^(]-([%w_]+)%(")
  if code:find("^typedef") or code:find("^enum") or code:find("^struct [%w_]+ ?[{;]") then
    local names = names_in_braces(code)
    names[#names + 1] = called
    for name in (called and "" or head):gmatch("([%w_]+)%s*[,;]") do
      names[#names + 1] = name
    end
    return "type", names
  elseif called and code:find("}%s*$") then
    return "function", { called:find("%l") and called or nil }
  elseif code:find("^[%u_][%w_]*%(") or not code:find(";%s*$") then
    return "other", {}
  elseif called or code:find("%f[%w]extern ") then
    return "prototype", { called or head:match("([%w_]+)%s*;") }
  end
  return "object", { head:match(initialised > 0 and "([%w_]+)%s*$" or "([%w_]+)%s*;") }
end

local DIRECTIVES = {
  define = "macro",
  include = "include",
  ["if"] = "conditional",
  ifdef = "conditional",
  ifndef = "conditional",
  elif = "conditional",
  ["else"] = "conditional",
  endif = "conditional",
}

---@param code string
---@return ItemKind
---@return string[] names
local function describe(code)
  local directive, word = code:match("^#(%a+) ?([%w_]*)")
  if not directive then
    return classify(code)
  end
  return DIRECTIVES[directive] or "other", { directive == "define" and word or nil }
end

---@param code string of whole lines
---@return boolean
local function is_complete(code)
  if code:find("^#") then
    return not code:find("\\\n$")
  end
  local outline = code:gsub("%b{}", "}"):gsub("%b()", ")")
  return not outline:find("[{(]")
    and (outline:find("[;}]%s*$") or outline:find("^[%u%d_]+%)?%s*$")) ~= nil
end

--- An item goes on at least until the next line that is not indented.
---@param code string
---@param first integer
---@return integer last place, which is that of a line end
local function end_of_item(code, first)
  local last = first - 1
  repeat
    last = code:find("\n", last + 1, true) or #code
    local continues = code:find("^ +%S", last + 1)
  until last == #code or (not continues and is_complete(code:sub(first, last)))
  return last
end

---@param file Source
---@param text string
local function split(file, text)
  local code, at, spaced, comment = source.code_of(text), 1, true, ""
  local function add(item)
    item.file, item.spaced = file, spaced
    file.items[#file.items + 1], spaced, comment = item, false, ""
  end
  local function add_comment()
    add({ kind = "comment", names = {}, comment = "", text = comment, code = "" })
  end
  while at <= #text do
    local last = code:match("^ *()\n", at)
    if last == at then
      if comment ~= "" then
        add_comment()
      end
      spaced = true
    elseif last then
      comment = comment .. text:sub(at, last)
    else
      last = end_of_item(code, at)
      local kind, names = describe(code:sub(at, last))
      if kind == "include" and comment ~= "" then
        add_comment()
      end
      add({
        kind = kind,
        names = names,
        comment = comment,
        text = text:sub(at, last),
        code = code:sub(at, last),
      })
    end
    at = last + 1
  end
end

--- A header without its guard, and without what follows that: the kernels of a stock module.
---@param text string
---@return string?
local function unguarded(text)
  local before, guard, rest = text:match("^([^#]*)#ifndef ([%w_]+)\n#define %2\n(.*)$")
  if not guard then
    return nil
  end
  local depth = 1
  for at, directive in rest:gmatch("()\n#(%a+)") do
    depth = depth + (directive:find("^if") and 1 or directive == "endif" and -1 or 0)
    if depth == 0 then
      return before .. rest:sub(1, at --[[@as integer]])
    end
  end
end

---@param item Item
---@return boolean
function source.is_static(item)
  local first = item.code:match("^[%w_]*")
  return item.code:find("^[^({=]-%f[%w_]static ") ~= nil
    or (first:find("INLINE$") and first ~= "VF_NOINLINE") == true
end

---@param name string
---@param path string
---@param text string
---@return Source
function source.read(name, path, text)
  local body = name:find("%.c$") and text or unguarded(text)
  local form = name:find("%.c$") and "unit" or body and "header" or "repeated"
  local file =
    { name = name, path = path, text = body or text, form = form, items = {}, locals = {} }
  split(file, body or "")
  for _, item in ipairs(form == "unit" and file.items or {}) do
    local is_local = item.kind == "type" or item.kind == "macro" or source.is_static(item)
    for _, declared in ipairs(is_local and item.names or {}) do
      file.locals[declared] = file.locals[declared] or {}
      table.insert(file.locals[declared], item)
    end
  end
  return file
end

--- Replaces each line that names a file: an #include, or the #define that each_isa.h reads.
---@param text string
---@param replace fun(name: string, line: string): string? gives whole lines, or nil to keep it
---@return string
function source.replace_includes(text, replace)
  return (
    text:gsub("%f[^\n\0]#[^\n]*\n", function(line)
      local name = line:match('^#include [<"](.-)[>"]') or line:match('^#define VF_ISA_BODY "(.-)"')
      return name and replace(name, line)
    end)
  )
end

return source
