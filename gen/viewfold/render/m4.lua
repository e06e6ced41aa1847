-- Running m4: the model goes in as macro definitions, and each template's text comes out.
--
-- Quotes cannot protect arbitrary text in m4. So every byte of a value that is not a letter or a
-- digit travels as \1 and two hex digits, and is restored afterwards. No macro can form in such
-- text, since every macro's name has an underscore.

local diagnostics = require("viewfold.support.diagnostics")
local escapes = require("viewfold.render.escapes")
local files = require("viewfold.support.files")
local shell = require("viewfold.support.shell")
local tables = require("viewfold.support.tables")

local m4 = {}

-- A second -E makes the first warning fatal. -H sizes the hash table, and -L bounds recursion.
local OPTIONS = "-P -E -E -H 500009 -L 1024 -U__gnu__ -U__unix__"

-- The shell's exit status for a command that does not exist.
local NOT_FOUND = 127

-- end.m4 writes this, and then the number of the diversion that the template ended in.
local END_MARK = "\4"

-- The output is decoded and formatted in blocks of about this size, so that few copies of it exist.
local BLOCK_BYTES = 2048

local CODES, BYTES = {}, {}
for byte = 0, 255 do
  local c, digits = string.char(byte), ("%02x"):format(byte)
  CODES[c], BYTES[digits] = "\1" .. digits, c
end

--- A template may put "_" after a value. If the value ended in "m4" or "vfm", the two would begin
--- the name of a macro, so then its last letter is encoded too.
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

--- Writes the model as macro definitions. Each table gets a number, and each of its fields is the
--- macro NUMBER.FIELD. A list's fields are `count`, `1`, `2` and so on. True is 1, and false and an
--- empty list are empty. The text is much larger than the model, so it is never held whole.
---@param root table
---@param write fun(text: string)
function m4.write_definitions(root, write)
  local bodies, total = { [true] = "1", [false] = "" }, 0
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
      local opening, fields = "m4_define(" .. total .. ".", {}
      bodies[value] = "vfm_within(" .. total .. ",$@)"
      for index, key in ipairs(tables.sorted_keys(value)) do
        local body = body_of(value[key])
        fields[index] = opening .. key .. (body == "" and ")" or ",<|" .. body .. "|>)")
      end
      fields[#fields + 1] = value[1] ~= nil and opening .. "count," .. #value .. ")" or nil
      write(table.concat(fields))
    end
    return bodies[value]
  end
  body_of(root)
end

---@param inputs string[]
---@return string
local function run(inputs)
  local program = os.getenv("VIEWFOLD_M4") or "m4"
  return files.with_temporary(function(errors)
    local command = ("LC_ALL=C %s %s -- %s </dev/null 2>%s"):format(
      shell.quote(program),
      OPTIONS,
      table.concat(tables.map(inputs, shell.quote), " "),
      shell.quote(errors)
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

--- Decodes a text that begins a line. In it, vfm_escape has left \2, an escape's name, a colon,
--- the text to escape and \3. An escape is told its column, so that it can indent further lines.
---@param encoded string
---@return string
local function restore(encoded)
  local restored, from = "", 1
  for opening, name, text, after in encoded:gmatch("()\2([%w_]*):?([^\2\3]*)\3?()") do
    if not escapes[name] or encoded:sub(after - 1, after - 1) ~= "\3" then
      diagnostics.stop("a template nests its escapes, or asks for an unknown one")
    end
    restored = restored .. decode(encoded:sub(from, opening - 1))
    local column = #restored - (restored:match("^.*()\n") or 0)
    restored, from = restored .. escapes[name](decode((text:gsub("\r\n", "\n"))), column), after
  end
  return restored .. decode(encoded:sub(from))
end

--- Iterates over a part of m4's output in blocks of whole lines. No block ends inside an escape.
---@param output string
---@param from integer
---@param ending integer where the part's END_MARK is
---@return fun(): string?
local function blocks_of(output, from, ending)
  return function()
    if from >= ending then
      return nil
    end
    local block = ""
    repeat
      local last = math.min(output:find("\n", from + BLOCK_BYTES, true) or ending, ending - 1)
      block, from = block .. output:sub(from, last), last + 1
    until from >= ending or not block:find("\2[^\3]*$")
    return block
  end
end

--- The first macro that m4 did not expand. Users' text is still encoded, so it holds no macro.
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
---@return (fun(): string?)[] texts one for each template, which gives a few whole lines per call
function m4.expand(inputs, templates)
  local output, from = run(inputs), 1
  return tables.map(templates, function(template)
    local ending = output:find(END_MARK, from, true)
    if not ending or output:sub(ending + 1, ending + 2) ~= "0\n" then
      diagnostics.stop("%s: the output stops early: is a diversion or a quote left open?", template)
    end
    ---@cast ending -nil
    local next_block = blocks_of(output, output:match("^\u{feff}()", from) or from, ending)
    from = ending + 3
    return function()
      local block = next_block()
      local leftover = block and find_leftover(block)
      if leftover then
        diagnostics.stop("%s: the macro %s is not defined", template, leftover)
      end
      return block and restore(block)
    end
  end)
end

return m4
