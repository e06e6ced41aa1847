-- Formats generated text, so that templates need not count columns or blank lines.

local layout = {}

local WIDTH = 100

local C_ENDINGS = { c = true, h = true, cl = true, cu = true }

---@class Break
---@field at integer the column of the comma
---@field open integer[] the columns of the brackets that are open there

--- Where to break a line of C: of the commas within WIDTH, at the last that is inside the fewest
--- brackets. If there is none, at the first comma. Commas in string literals do not count.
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

-- Finished lines are joined in batches, since a string per line takes several times their size.
local BATCH = 1000

--- Trims line ends, makes each run of blank lines one, and wraps long lines of C at their commas.
---@param blocks fun(): string? gives the text, some whole lines per call
---@param file_name string
---@return string
function layout.tidy(blocks, file_name)
  local is_c, is_markdown = C_ENDINGS[file_name:match("%.(%l+)$")], file_name:find("%.md$")
  local batches, lines, after_blank = {}, {}, false
  for block in blocks do
    for raw in block:gmatch("([^\n]*)\n?") do
      local line = raw:find("%s", -1) and (raw:match("^.*%S") or "") or raw
      if is_markdown and line:find("^```") then
        is_c = line == "```c"
      end
      if line ~= "" then
        local gap = after_blank and (lines[1] or batches[1]) and "\n" or ""
        lines[#lines + 1] = gap .. (is_c and wrap(line) or line) .. "\n"
      end
      after_blank = line == ""
    end
    if #lines >= BATCH then
      batches[#batches + 1], lines = table.concat(lines), {}
    end
  end
  batches[#batches + 1] = table.concat(lines)
  return table.concat(batches)
end

return layout
