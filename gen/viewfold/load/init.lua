-- Runs description files, and collects their declarations. viewfold.check then checks those.

local declare = require("viewfold.load.declare")
local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local limits = require("viewfold.load.limits")

local load = {}

---@class Declaration: RawDeclaration
---@field place Place
---@field lines string[] of its file
---@field taken_at Place? where a module that stands alone names this stock op
---@field cause string? the field that it stands for, if it is implied by another declaration

--- The line of a declaration that matches `pattern`, or else its first line. Lua keeps no line
--- numbers for the fields of a table, so a message finds its line by searching the source.
---@param declaration Declaration
---@param pattern string
---@param plain boolean?
---@return Place
function load.find(declaration, pattern, plain)
  local first = declaration.place.line or 1
  for number = first, #declaration.lines do
    local line = declaration.lines[number]
    local word = line:match("^%s*(%a+)%s*[\"'(]")
    if number > first and (word == "op" or word == "view" or word == "pointwise") then
      break
    elseif not line:find("^%s*%-%-") and line:find(pattern, 1, plain) then
      return { file = declaration.place.file, line = number }
    end
  end
  return declaration.place
end

--- The line of the file that holds line `number` of a formula. The search starts where that line is
--- if the formula is a long string in the field itself. It then goes round the whole file, in case
--- the formula was put together elsewhere.
---@param declaration Declaration
---@param formula string
---@param number integer
---@return Place
function load.find_in_formula(declaration, formula, number)
  local field, lines = load.find(declaration, "%f[%w_]formula%s*="), {}
  for line in (formula:gsub("\r\n?", "\n") .. "\n"):gmatch("(.-)\n") do
    lines[#lines + 1] = line:match("^%s*(.*%S)") or ""
  end
  local text, first = lines[number] or "", field.line or 1
  local skipped = (declaration.lines[first] or ""):find("=%s*%[?=*%[?%s*$") and 1 or 0
  local function holds(at)
    return text ~= "" and (declaration.lines[at] or ""):find(text, 1, true)
  end
  for step = 0, #declaration.lines - 1 do
    local at = (first + skipped + number - 2 + step) % #declaration.lines + 1
    if holds(at) then
      return { file = field.file, line = at }
    end
  end
  return field
end

---@param path string
---@param report Report
---@return string? source with LF line ends and no byte-order mark
local function read_source(path, report)
  local source, problem = files.read_input(path)
  if not source then
    return report:add({ file = path }, "%s", problem)
  elseif source:find("^\255\254") or source:find("^\254\255") then
    return report:add({ file = path, line = 1 }, "the file is UTF-16: save it as UTF-8")
  end
  source = source:gsub("^\239\187\191", ""):gsub("\r\n?", "\n")
  local valid, position = utf8.len(source)
  if not valid then
    local _, breaks = source:sub(1, position):gsub("\n", "")
    return report:add(
      { file = path, line = breaks + 1 },
      "this line is not UTF-8: save the file as UTF-8"
    )
  end
  return source
end

---@param path string
---@param report Report
---@param declarations Declaration[]
---@return boolean finished
local function run_file(path, report, declarations)
  local function report_line(message, line)
    report:add({ file = path, line = line }, "%s", message)
  end
  local source = read_source(path, report)
  if not source or not limits.hold(source, report_line) then
    return false
  end
  local lines = {}
  for line in source:gmatch("([^\n]*)\n?") do
    lines[#lines + 1] = line
  end
  local declared, finished = declare(source, report_line)
  for _, declaration in ipairs(declared) do
    ---@cast declaration Declaration
    declaration.place, declaration.lines = { file = path, line = declaration.line }, lines
    if type(declaration.fields) == "table" then
      declarations[#declarations + 1] = declaration
    elseif finished and declaration.word == "module" then
      report:add(
        declaration.place,
        'module needs a table of fields, as in module { prefix = "au" }'
      )
    elseif finished then
      local name = type(declaration.name) == "string" and diagnostics.show(declaration.name)
        or '"name"'
      report:add(declaration.place, "write this as %s %s { ... }", declaration.word, name)
    end
  end
  return finished
end

---@param paths string[]
---@param report Report
---@return Declaration[]
---@return boolean complete whether every file ran to its end
function load.files(paths, report)
  local declarations, complete = {}, true
  for _, path in ipairs(paths) do
    complete = run_file(path, report, declarations) and complete
  end
  return declarations, complete
end

return load
