-- Escapes users' text for C, Python and Markdown. A template asks for an escape by its name.

local tables = require("viewfold.support.tables")

local escapes = {}

local WIDTH = 100

--- Breaks text at spaces into lines of at most `room` characters, where it can.
---@param text string
---@param room integer
---@return string[] lines each keeps the space that ends it
local function break_lines(text, room)
  local lines, line = {}, ""
  for word in text:gmatch("[^ ]* ?") do
    if line ~= "" and (utf8.len(line .. word) or 0) > room then
      lines[#lines + 1], line = line, ""
    end
    line = line .. word
  end
  lines[#lines + 1] = line
  return lines
end

--- What goes between the quotes of a C string literal, in ASCII. "??" could begin a trigraph.
---@param text string
---@return string
local function within_quotes(text)
  local escaped = text
    :gsub('[\\"]', "\\%0")
    :gsub("%?%?+", function(marks)
      return "?" .. ("\\?"):rep(#marks - 1)
    end)
    :gsub("[%c\128-\255]", function(c)
      return c == "\n" and "\\n" or ("\\%03o"):format(c:byte())
    end)
  return escaped
end

---@param pieces string[]
---@param column integer
---@return string
local function literal_of(pieces, column)
  return '"' .. table.concat(pieces, '"\n' .. (" "):rep(column) .. '"') .. '"'
end

--- A C string literal, in several pieces if it is long.
---@param text string
---@param column integer where the literal begins
---@return string
function escapes.c_string(text, column)
  return literal_of(break_lines(within_quotes(text), math.max(WIDTH - column - 4, 60)), column)
end

--- A list of literals, one for each line, which suits a program. The indentation goes outside the
--- quotes, where it takes no room in the binary.
---@param text string
---@param column integer
---@return string
function escapes.c_lines(text, column)
  local pieces = {}
  for indent, line in text:gmatch("( *)([^\n]+\n*)") do
    pieces[#pieces + 1] = ('%s"%s",'):format(indent, within_quotes(line))
  end
  return table.concat(pieces, "\n" .. (" "):rep(column))
end

--- A whole C comment. Nothing in the text can end it, open another, or join two lines.
---@param text string
---@param column integer
---@return string
function escapes.c_comment(text, column)
  -- Compilers warn about Unicode's bidirectional controls. They are removed first, since removing
  -- one may bring a * and a / together.
  local safe = text:gsub("\226\128[\170-\174]", ""):gsub("\226\129[\166-\169]", "")
  safe = safe:gsub("%*/", "* /"):gsub("/%*", "/ *"):gsub("%?%?([=/'()!<>-])", "?? %1")
  safe = safe:gsub("[^%C\n]", " ")
  local lines = {}
  for paragraph in (safe .. "\n"):gmatch("(.-)\n") do
    for _, line in ipairs(break_lines(paragraph, WIDTH - column - 6)) do
      lines[#lines + 1] = line:gsub(" +$", ""):gsub("\\$", "\\ .")
    end
  end
  local joined = table.concat(lines, "\n" .. (" "):rep(column) .. " * "):gsub(" \n", "\n")
  return "/* " .. joined .. " */"
end

--- A Python docstring, with its lines indented as its first is.
---@param text string
---@param column integer
---@return string
function escapes.docstring(text, column)
  local lines = {}
  for paragraph in (text:gsub('[\\"]', "\\%0"):gsub("[^%C\n]", " ") .. "\n"):gmatch("(.-)\n") do
    lines = tables.join(lines, break_lines(paragraph, WIDTH - column - 6))
  end
  return '"""' .. table.concat(lines, "\n" .. (" "):rep(column)) .. '"""'
end

--- Markdown text on one line, which is also safe in a table's cell.
---@param text string
---@return string
function escapes.markdown(text)
  local escaped = text:gsub("[%s%c]+", " "):match("^ ?(.-) ?$")
  escaped = escaped:gsub("[\\`*_%[%]<>|#~&$]", "\\%0")
  return (escaped:gsub("^[-+=]", "\\%0"):gsub("^(%d+)([.)])", "%1\\%2"))
end

return escapes
