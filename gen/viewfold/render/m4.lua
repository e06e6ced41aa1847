-- The fourth stage: the model goes into m4, and a template's text comes out.
--
-- Quotes cannot protect arbitrary text in m4. So every byte of a value that is not a letter or a
-- digit travels as \1 and two hex digits, and is restored afterwards. No macro can form in such
-- text, since every macro's name has an underscore.

local diagnostics = require("viewfold.support.diagnostics")
local escapes = require("viewfold.render.escapes")
local files = require("viewfold.support.files")
local tables = require("viewfold.support.tables")

local m4 = {}

-- A second -E makes the first warning fatal. -H sizes the hash table, and -L bounds recursion.
local OPTIONS = "-P -E -E -H 500009 -L 1024 -U__gnu__ -U__unix__"

-- The shell's exit status for a command that does not exist.
local NOT_FOUND = 127

-- end.m4 writes this, and then the number of the diversion that the template ended in.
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

--- The model as definitions. A table is a number, and each of its fields is the macro NUMBER.FIELD.
--- A list's fields are `count`, `1`, `2` and so on. True is 1; false and an empty list are empty.
---@param root table
---@return string
function m4.definitions(root)
  local lines, bodies, total = {}, { [true] = "1", [false] = "" }, 0
  local function body_of(value)
    if type(value) == "number" then
      return encode(tostring(value))
    elseif bodies[value] then
      return bodies[value]
    elseif type(value) == "string" then
      bodies[value] = "<|" .. encode(value) .. "|>"
    elseif next(value) == nil then
      return ""
    else
      total = total + 1
      local opening = "m4_define(" .. total .. "."
      bodies[value] = "vfm_within(" .. total .. ",$@)"
      for _, key in ipairs(tables.sorted_keys(value)) do
        local body = body_of(value[key])
        lines[#lines + 1] = opening .. key .. (body == "" and ")" or ",<|" .. body .. "|>)")
      end
      lines[#lines + 1] = value[1] ~= nil and opening .. "count," .. #value .. ")" or nil
    end
    return bodies[value]
  end
  body_of(root)
  return table.concat(lines)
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
    local command = ("LC_ALL=C %s %s -- %s </dev/null 2>%s"):format(
      shell_quote(program),
      OPTIONS,
      table.concat(tables.map(inputs, shell_quote), " "),
      shell_quote(errors)
    )
    local pipe = assert(io.popen(command))
    local output = pipe:read("a")
    local succeeded, _, status = pipe:close()
    if status == NOT_FOUND then
      diagnostics.stop("the generator needs GNU m4, and cannot find %s (on Debian: m4)", program)
    elseif not succeeded then
      local complaint = (files.read(errors) or ""):gsub("%s+$", "")
      complaint = complaint:gsub("undefined macro `%d*%.(.-)'", "there is no field %1 here")
      diagnostics.stop("%s failed:\n%s", program, complaint)
    end
    return output
  end)
end

--- Decodes m4's output. There, vfm_escape leaves \2, the escape's name, a colon, the text and \3.
---@param output string
---@return string
local function restore(output)
  local pieces, column = {}, 0
  local function add(text)
    local from_end = text:reverse():find("\n", 1, true)
    pieces[#pieces + 1], column = text, from_end and from_end - 1 or column + #text
  end
  local from = 1
  while true do
    local opening = output:find("\2", from, true)
    add(decode(output:sub(from, opening and opening - 1)))
    if not opening then
      return table.concat(pieces)
    end
    local name, text, after = output:match("^([%w_]*):([^\2\3]*)\3()", opening + 1)
    if not escapes[name] then
      diagnostics.stop("a template nests its escapes, or asks for an unknown one")
    end
    add(escapes[name](decode((text:gsub("\r\n", "\n"))), column))
    from = after
  end
end

--- The first word that has a macro's prefix. Users' text is still encoded, so it has none.
---@param output string
---@return string?
local function find_leftover(output)
  for _, prefix in ipairs({ "vfm_", "m4_" }) do
    local first = output:find(prefix, 1, true)
    local word = first and output:match("%f[%w_]" .. prefix .. "[%w_]*", first)
    if word then
      return word
    end
  end
end

--- Expands templates. m4 ends with status 0 after most mistakes, so its output is checked too.
---@param inputs string[] macros and definitions, then each template between begin.m4 and end.m4
---@param templates string[] their paths, for messages
---@return string[] texts
function m4.expand(inputs, templates)
  local output, from = run(inputs), 1
  return tables.map(templates, function(template)
    local ending = output:find(END_MARK, from, true)
    if not ending or output:sub(ending + 1, ending + 2) ~= "0\n" then
      diagnostics.stop("%s: the output stops early: is a diversion or a quote left open?", template)
    end
    local text = output:sub(output:match("^\239\187\191()", from) or from, ending - 1)
    if find_leftover(text) then
      diagnostics.stop("%s: the macro %s is not defined", template, find_leftover(text))
    end
    from = ending + 3
    return restore(text)
  end)
end

return m4
