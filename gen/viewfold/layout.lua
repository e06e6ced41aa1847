-- The last touches to generated text, which spare templates from counting columns and blank lines.

local layout = {}

local WIDTH = 100

---@class Break
---@field at integer the comma's place
---@field depth integer
---@field indent integer where the innermost open bracket's contents begin
---@field open integer[] the columns of the brackets that are open there

--- The commas of a line of C that are outside string literals, up to the first past the width.
---@param line string
---@param open integer[] the columns of the brackets that are open where it begins
---@return Break[]
local function find_breaks(line, open)
  local breaks, stack, quoted, escaped_at = {}, { table.unpack(open) }, false, 0
  for at, c in line:gmatch('()([(){},"\\])') do
    if quoted then
      quoted = c ~= '"' or at == escaped_at
      escaped_at = c == "\\" and at ~= escaped_at and at + 1 or 0
    elseif c == '"' then
      quoted = true
    elseif c == "(" or c == "{" then
      stack[#stack + 1] = at
    elseif c == ")" or c == "}" then
      stack[#stack] = nil
    elseif c == "," and line:sub(at + 1, at + 1) == " " then
      local indent = stack[#stack] or #line:match("^ *")
      local here = { table.unpack(stack) }
      breaks[#breaks + 1] = { at = at, depth = #stack, indent = indent, open = here }
      if at > WIDTH then
        break
      end
    end
  end
  return breaks
end

--- The last of the shallowest commas that fit or, if none does, the first.
---@param breaks Break[]
---@return Break?
local function choose_break(breaks)
  local best = breaks[1]
  for _, candidate in ipairs(breaks) do
    if candidate.at <= WIDTH and candidate.depth <= best.depth then
      best = candidate
    end
  end
  return best
end

---@param line string
---@return string
local function wrap(line)
  if #line <= WIDTH or line:find("^%s*[#*]") or line:find("^%s*/%*") then
    return line
  end
  local pieces, open = {}, {}
  while #line > WIDTH do
    local chosen = choose_break(find_breaks(line, open))
    if not chosen then
      break
    end
    pieces[#pieces + 1] = line:sub(1, chosen.at)
    line, open = (" "):rep(chosen.indent) .. line:sub(chosen.at + 2), chosen.open
  end
  pieces[#pieces + 1] = line
  return table.concat(pieces, "\n")
end

--- Trims line ends and runs of blank lines and wraps long lines of C at their commas.
---@param text string
---@param file_name string
---@return string
function layout.tidy(text, file_name)
  local is_c, is_markdown, lines = file_name:find("%.[ch]$") ~= nil, file_name:find("%.md$"), {}
  for raw in text:gmatch("([^\n]*)\n?") do
    local line = raw:find("%s", -1) and (raw:match("^.*%S") or "") or raw
    if is_markdown and line:find("^```") then
      is_c = line == "```c"
    end
    if line ~= "" or (#lines > 0 and lines[#lines] ~= "") then
      lines[#lines + 1] = is_c and wrap(line) or line
    end
  end
  lines[#lines + 1] = lines[#lines] ~= "" and "" or nil
  return table.concat(lines, "\n")
end

return layout
