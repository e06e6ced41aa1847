-- The fourth stage: the model goes into m4, and a template's text comes out.
--
-- Quotes cannot protect arbitrary text in m4. So every byte of a value that is not a letter or a
-- digit travels as \1 and two hex digits, and is restored afterwards. No macro can form in such
-- text, since every macro's name has an underscore.

local diagnostics = require("viewfold.diagnostics")
local escapes = require("viewfold.escapes")
local files = require("viewfold.files")
local layout = require("viewfold.layout")
local tables = require("viewfold.tables")

local m4 = {}

-- A second -E makes the first warning fatal. -H sizes the hash table, and -L bounds recursion.
local OPTIONS = "-P -E -E -H 65537 -L 1024 -U__gnu__ -U__unix__"

local END_MARK = "\4"

local CODES, BYTES = {}, {}
for byte = 0, 255 do
  local c, digits = string.char(byte), ("%02x"):format(byte)
  CODES[c], BYTES[digits] = "\1" .. digits, c
end

--- A template may put "_" after a value, which therefore must not end in a macro's prefix.
---@param text string
---@return string
local function encode(text)
  local encoded = text:gsub("[^A-Za-z0-9]", CODES)
  if encoded:find("m4$") or encoded:find("vfm$") then
    return encoded:sub(1, -2) .. CODES[encoded:sub(-1)]
  end
  return encoded
end

---@param text string
---@return string
local function decode(text)
  return (text:gsub("\1(%x%x)", BYTES))
end

--- The model as definitions. A table is a number, under which its fields are defined. A list's
--- fields are `count`, `1`, `2` and so on. True is 1; false and an empty list are empty.
---@param root table
---@return string
function m4.definitions(root)
  local lines, numbers, total = {}, {}, 0
  local function define(value)
    if type(value) ~= "table" then
      return value == true and "1" or value and encode(tostring(value)) or ""
    elseif numbers[value] or next(value) == nil then
      return numbers[value] or ""
    end
    total = total + 1
    local number = tostring(total)
    numbers[value] = number
    for _, key in ipairs(tables.sorted_keys(value)) do
      local defined = define(value[key])
      lines[#lines + 1] = ("m4_define(<|%s.%s|>,<|%s|>)"):format(number, key, defined)
    end
    if value[1] ~= nil then
      lines[#lines + 1] = ("m4_define(<|%s.count|>,%d)"):format(number, #value)
    end
    return number
  end
  define(root)
  return table.concat(lines, "\n") .. "\n"
end

---@param word string
---@return string
local function shell_quote(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

---@param inputs string[]
---@return string
local function run(inputs)
  local program = os.getenv("VIEWFOLD_M4") or "m4"
  return files.with_temporary("", function(errors)
    local command = ("%s %s -- %s </dev/null 2>%s"):format(
      shell_quote(program),
      OPTIONS,
      table.concat(tables.map(inputs, shell_quote), " "),
      shell_quote(errors)
    )
    local pipe = assert(io.popen(command))
    local output = pipe:read("a")
    if not pipe:close() then
      diagnostics.stop("%s failed:\n%s", program, (files.read(errors) or ""):gsub("%s+$", ""))
    end
    return output
  end)
end

--- vfm_escape leaves \2, the escape's name, a colon, the text and \3.
---@param line string
---@return string
local function apply_escapes(line)
  local done = ""
  for before, name, text in (line .. "\2:\3"):gmatch("([^\2]*)\2([%w_]*):([^\3]*)\3") do
    done = done .. decode(before)
    if name ~= "" then
      local escape = escapes[name]
        or diagnostics.stop("a template asks for the unknown escape %s", name)
      done = done .. escape(decode(text), #done - (done:match("^.*()\n") or 0))
    end
  end
  return done
end

--- Expands a template. m4 ends with status 0 after most mistakes, so its output is checked too.
---@param inputs string[] files of macros and definitions, then begin.m4, the template and end.m4
---@param template string its path, for messages
---@param file_name string of the output
---@return string
function m4.expand(inputs, template, file_name)
  local output, ends = run(inputs):gsub(END_MARK .. "\n?$", "")
  if ends == 0 then
    diagnostics.stop("%s: the output stops early: is a diversion or a quote left open?", template)
  end
  local leftover = output:match("%f[%w_]vfm_[%w_]*") or output:match("%f[%w_]m4_[%w_]*")
  if leftover then
    diagnostics.stop("%s: the macro %s is not defined", template, leftover)
  end
  -- An escape may span lines of the template, and must be on one to know its column.
  output = output:gsub("^\239\187\191", ""):gsub("\2[^\3]*\3", function(escaped)
    return escaped:gsub("\r?\n", CODES["\n"])
  end)
  local lines = {}
  for line in output:gmatch("[^\n]*\n?") do
    lines[#lines + 1] = line:find("\2", 1, true) and apply_escapes(line) or decode(line)
  end
  return layout.tidy(table.concat(lines), file_name)
end

return m4
