-- Mistakes in the user's input: collecting them, and stopping with them.

local diagnostics = {}

--- The value of an unknown name in a description. That mistake has been reported, so the checks
--- skip this value. It returns itself when called, so that `opp "x" { ... }` runs on.
---@return function
function diagnostics.reported()
  return diagnostics.reported
end

---@class Place
---@field file string
---@field line integer?

---@class Report
---@field entries {place: Place, text: string, order: integer}[]
---@field files table<string, integer> the order in which files first appeared
local Report = {}
Report.__index = Report

---@param paths string[]? files whose mistakes come in this order
---@return Report
function diagnostics.report(paths)
  local files = {}
  for index, path in ipairs(paths or {}) do
    files[path] = files[path] or index - #paths
  end
  return setmetatable({ entries = {}, files = files }, Report)
end

---@param place Place
---@return string
function diagnostics.locate(place)
  return place.line and ("%s:%d"):format(place.file, place.line) or place.file
end

---@param place Place
---@param format string
---@param ... any
function Report:add(place, format, ...)
  local order = #self.entries + 1
  self.files[place.file] = self.files[place.file] or order
  self.entries[order] = { place = place, text = format:format(...), order = order }
end

--- Stops with every mistake, by file and line, if there is one. A loop in a description may make
--- the same mistake many times, and it is shown once.
function Report:stop_if_any()
  table.sort(self.entries, function(a, b)
    if a.place.file ~= b.place.file then
      return self.files[a.place.file] < self.files[b.place.file]
    end
    local first, second = a.place.line or 0, b.place.line or 0
    return first < second or (first == second and a.order < b.order)
  end)
  local lines, seen = {}, {}
  for _, entry in ipairs(self.entries) do
    local line = diagnostics.locate(entry.place) .. ": error: " .. entry.text
    lines[#lines + 1] = not seen[line] and line or nil
    seen[line] = true
  end
  if #lines > 0 then
    error({ message = table.concat(lines, "\n") })
  end
end

--- Stops with one mistake that has no line.
---@param format string
---@param ... any
function diagnostics.stop(format, ...)
  error({ message = "viewfold: error: " .. format:format(...) })
end

--- The text for an error that ended a command.
---@param problem any
---@return string
function diagnostics.describe(problem)
  if type(problem) == "table" and problem.message then
    return problem.message
  elseif problem == "not enough memory" then
    return "viewfold: error: not enough memory"
  end
  return "viewfold: internal error: " .. tostring(problem)
end

local MAX_SHOWN = 80
local CONTROLS = { ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }

--- A value as a message shows it: on one line, and cut if it is long.
---@param value any
---@return string
function diagnostics.show(value)
  if type(value) == "string" then
    local cut = #value > MAX_SHOWN and value:sub(1, utf8.offset(value, 0, MAX_SHOWN) - 1) .. "..."
    local escaped = (cut or value):gsub("%c", function(c)
      return CONTROLS[c] or ("\\%d"):format(c:byte())
    end)
    -- A no-break space would look like the space that was wanted.
    return '"' .. escaped:gsub("\u{a0}", "\\u{a0}") .. '"'
  end
  local plain = type(value) == "number" or type(value) == "boolean" or value == nil
  return plain and tostring(value) or "a " .. type(value)
end

--- The Damerau-Levenshtein distance, in which swapping two neighbours counts as one edit.
---@param a string
---@param b string
---@return integer
local function edit_distance(a, b)
  local earlier, previous, x, y = {}, {}, { a:byte(1, -1) }, { b:byte(1, -1) }
  for j = 0, #b do
    previous[j] = j
  end
  for i = 1, #a do
    local current = { [0] = i }
    for j = 1, #b do
      local swapped = x[i] == y[j - 1] and x[i - 1] == y[j]
      local changed = swapped and earlier[j - 2] + 1 or previous[j - 1] + (x[i] == y[j] and 0 or 1)
      current[j] = math.min(changed, previous[j] + 1, current[j - 1] + 1)
    end
    earlier, previous = previous, current
  end
  return previous[#b]
end

--- The known word that was probably meant: one a few edits away, or one that begins the same.
---@param word string
---@param known string[]
---@return string?
function diagnostics.nearest(word, known)
  word = word:sub(1, MAX_SHOWN):lower()
  local nearest, least = nil, math.min(math.max(2, #word // 2) + 1, #word)
  for _, candidate in ipairs(known) do
    local far = math.abs(#word - #candidate) >= least
    local distance = far and least or edit_distance(word, candidate:lower())
    if #word > 2 and candidate:sub(1, #word) == word then
      distance = math.min(distance, 1.5)
    end
    if distance < least then
      nearest, least = candidate, distance
    end
  end
  return nearest
end

--- The end of a message about an unknown word: the nearest known one, or else all of them.
---@param word string
---@param known string[]
---@return string
function diagnostics.suggest(word, known)
  local nearest = diagnostics.nearest(word, known)
  if nearest then
    return ('did you mean "%s"?'):format(nearest)
  end
  return "expected one of " .. table.concat(known, ", ")
end

--- Loads a library that only some commands need.
---@param name string
---@param package string? that holds it, if that has another name
---@return table
function diagnostics.require(name, package)
  local ok, library = pcall(require, name)
  if not ok then
    diagnostics.stop("this command needs the library %s for %s", package or name, _VERSION)
  end
  return library
end

return diagnostics
