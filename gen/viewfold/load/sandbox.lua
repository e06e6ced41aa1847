-- The restricted Lua in which descriptions run. They are trusted, but must give the same result
-- every time, so they get no files, clock or random numbers.

local diagnostics = require("viewfold.support.diagnostics")
local tables = require("viewfold.support.tables")

local sandbox = {}

local UNAVAILABLE = tables.set([[
  io os require load loadfile dofile package debug coroutine next pcall xpcall collectgarbage
  setmetatable getmetatable rawget rawset print
]])

--- Takes the place of `pairs`, whose order differs from run to run.
---@param t table
---@return function
local function sorted_pairs(t)
  if type(t) ~= "table" then
    error("pairs needs a table, but got " .. diagnostics.show(t), 2)
  end
  local keys, index = tables.sorted_keys(t), 0
  for _, key in ipairs(keys) do
    if type(key) == "table" or type(key) == "function" then
      error(("pairs cannot sort a key that is a %s"):format(type(key)), 2)
    end
  end
  return function()
    repeat
      index = index + 1
    until keys[index] == nil or t[keys[index]] ~= nil
    return keys[index], t[keys[index]]
  end
end

--- The usual tostring gives a table's address, which differs from run to run.
---@param value any
---@return string
local function stable_tostring(value)
  return (type(value) == "table" or type(value) == "function") and type(value) or tostring(value)
end

---@param name string
---@return string
local function unavailable(name)
  return name .. " is not available in a description, which must give the same result every time"
end

--- Calls a library function so that an error in it names the description's line, not this file's.
---@param library_function function
---@param ... any
---@return any
local function call_for_description(library_function, ...)
  local ok, result = pcall(library_function, ...)
  return ok and result or error(result, 0)
end

--- The string library, changed so that `format` shows no address.
---@return table
local function make_string_library()
  local library = tables.snapshot(string)
  function library.format(format, ...)
    local values = table.pack(...)
    for index = 1, values.n do
      local kind = type(values[index])
      values[index] = (kind == "table" or kind == "function") and kind or values[index]
    end
    if tostring(format):gsub("%%%%", ""):find("%%[-%d]*p") then
      error(unavailable("the format %p"), 2)
    end
    return call_for_description(string.format, format, table.unpack(values, 1, values.n))
  end
  return library
end

---@param words table the functions that declare things
---@param report fun(message: string)
---@return table
local function make_environment(words, report)
  local environment = tables.snapshot({ math = math, table = table, utf8 = utf8 })
  for name in ("assert error ipairs select tonumber type"):gmatch("%S+") do
    environment[name] = _G[name]
  end
  for name, word in pairs(words) do
    environment[name] = word
  end
  environment.pairs, environment.tostring = sorted_pairs, stable_tostring
  environment.string = make_string_library()
  for _, name in ipairs({ "random", "randomseed" }) do
    environment.math[name] = function()
      error(unavailable("math." .. name), 2)
    end
  end
  return setmetatable(environment, {
    __index = function(_, name)
      if UNAVAILABLE[name] then
        error(unavailable(name), 2)
      end
      local known = tables.join(tables.sorted_keys(environment), { "true", "false", "nil" })
      local nearest = diagnostics.nearest(tostring(name), known)
      local hint = nearest and ('; did you mean "%s"?'):format(nearest) or ""
      report("unknown name " .. diagnostics.show(name) .. hint)
      return diagnostics.reported
    end,
  })
end

local CHUNK = "=description"

--- The line of the description that is running.
---@return integer?
function sandbox.current_line()
  for level = 2, 200 do
    local info = debug.getinfo(level, "Sl")
    if not info or info.source == CHUNK then
      return info and info.currentline
    end
  end
end

--- The line at which a subscript's "]]" ends a long string early, if one does: that string then has
--- a bracket that is still open.
---@param source string
---@return integer?
local function find_early_end(source)
  for text, ending in source:gmatch("=%s*%[%[(.-)()%]%]") do
    if text:gsub("%-%-[^\n]*", ""):gsub("%b[]", ""):find("[", 1, true) then
      return select(2, source:sub(1, ending):gsub("\n", "")) + 1
    end
  end
end

--- Runs a description. Each mistake goes to `report`.
---@param source string
---@param words table
---@param report fun(message: string, line: integer?)
---@return boolean finished whether it ran to its end
function sandbox.run(source, words, report)
  local function report_error(problem)
    local text = type(problem) == "string" and problem
      or "the description raised " .. diagnostics.show(problem)
    local line, rest = text:match("^description:(%d+): (.*)$")
    report((rest or text):gsub("%c", " "), tonumber(line) or sandbox.current_line())
  end
  local environment = make_environment(words, function(message)
    report(message, sandbox.current_line())
  end)
  local chunk, problem = load(source, CHUNK, "t", environment)
  if not chunk and find_early_end(source) then
    local text = 'the "]]" of this subscript ends the formula\'s string: write "] ]", or put the '
      .. "formula between [=[ and ]=]"
    report(text, find_early_end(source))
    return false
  elseif not chunk then
    local stray = "near a character outside ASCII, such as a no-break space or a curly quote"
    report_error((tostring(problem):gsub("near '<\\[12]%d%d>'$", stray)))
    return false
  end

  -- Methods such as ("x"):rep(3) are found through the strings' metatable.
  local strings, handled = getmetatable(""), false
  strings.__index = make_string_library()
  local finished, unhandled = xpcall(chunk, function(raised)
    report_error(raised)
    handled = true
  end)
  strings.__index = string
  -- Lua skips the handler when it runs out of memory.
  if not finished and not handled then
    report_error(unhandled)
  end
  return finished
end

return sandbox
