-- The last touches to generated text, which spare templates from counting columns and blank lines.

local layout = {}

local WIDTH = 100

---@class Break
---@field at integer the comma's place
---@field open integer[] the columns of the brackets that are open there

--- Where to break a line of C: at the last of the shallowest commas that fit or, if none does, at
--- the first. Commas in string literals do not count.
---@param line string
---@param open integer[] the columns of the brackets that are open where it begins
---@return Break?
local function find_break(line, open)
  local best, stack, quoted, escaped_at = nil, { table.unpack(open) }, false, 0
  for at, c in line:gmatch('[^(){},"\\]*()(.?)') do
    ---@cast at -string, +integer
    if best and at > WIDTH then
      break
    elseif quoted then
      quoted = c ~= '"' or at == escaped_at
      escaped_at = c == "\\" and at ~= escaped_at and at + 1 or 0
    elseif c == '"' then
      quoted = true
    elseif c == "(" or c == "{" then
      stack[#stack + 1] = at
    elseif c == ")" or c == "}" then
      stack[#stack] = nil
    elseif c == "," and line:sub(at + 1, at + 1) == " " then
      if best and #stack == #best.open and stack[#stack] == best.open[#stack] then
        best.at = at
      elseif not best or #stack <= #best.open then
        best = { at = at, open = { table.unpack(stack) } }
      end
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
    local chosen = find_break(line, open)
    if not chosen then
      break
    end
    local indent = chosen.open[#chosen.open] or #line:match("^ *")
    pieces[#pieces + 1] = line:sub(1, chosen.at)
    line, open = (" "):rep(indent) .. line:sub(chosen.at + 2), chosen.open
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
  local from = 1
  while from <= #text do
    local ending = text:find("\n", from, true) or #text + 1
    local raw = text:sub(from, ending - 1)
    from = ending + 1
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
