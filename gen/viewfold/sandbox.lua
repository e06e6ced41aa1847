-- Where descriptions run. They are trusted, but must give the same result every time, so they get
-- nothing that reads the world, and a limit on steps and memory.

local diagnostics = require("viewfold.diagnostics")
local tables = require("viewfold.tables")

local sandbox = {}

local MAX_STEPS = 10000000
local MAX_MIB = 64

-- A string that doubles in a loop must be caught within a few rounds.
local STEPS_PER_CHECK = 8

local WITHHELD = tables.set([[
  io os require load loadfile dofile package debug coroutine next pcall xpcall collectgarbage
  setmetatable getmetatable rawget rawset print
]])

---@param t table
---@return function
local function sorted_pairs(t)
  if type(t) ~= "table" then
    error("pairs needs a table, but got " .. diagnostics.show(t), 2)
  end
  local keys, index = tables.sorted_keys(t), 0
  return function()
    index = index + 1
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
local function withheld(name)
  return name .. " is not available in a description, which must give the same result every time"
end

---@param words table the functions that declare things
---@param complain fun(message: string)
---@return table
local function make_environment(words, complain)
  local environment = {
    assert = assert,
    error = error,
    ipairs = ipairs,
    select = select,
    tonumber = tonumber,
    type = type,
    pairs = sorted_pairs,
    tostring = stable_tostring,
    math = tables.snapshot(math),
    string = tables.snapshot(string),
    table = tables.snapshot(table),
    utf8 = tables.snapshot(utf8),
  }
  for _, name in ipairs({ "random", "randomseed" }) do
    environment.math[name] = function()
      error(withheld("math." .. name), 2)
    end
  end
  for name, word in pairs(words) do
    environment[name] = word
  end
  local known = tables.sorted_keys(words)
  table.move({ "true", "false", "nil", "ipairs", "pairs" }, 1, 5, #known + 1, known)
  return setmetatable(environment, {
    __index = function(_, name)
      if WITHHELD[name] then
        error(withheld(name), 2)
      end
      complain(
        ("unknown name %s; %s"):format(
          diagnostics.show(name),
          diagnostics.suggest(tostring(name), known)
        )
      )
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

---@return function
local function make_watchdog()
  local steps, ceiling = 0, collectgarbage("count") + MAX_MIB * 1024
  return function()
    steps = steps + STEPS_PER_CHECK
    if steps > MAX_STEPS then
      debug.sethook()
      error(("stopped after %d steps: is this an endless loop?"):format(MAX_STEPS), 0)
    elseif
      collectgarbage("count") > ceiling
      and collectgarbage()
      and collectgarbage("count") > ceiling
    then
      debug.sethook()
      error(("stopped for using more than %d MiB of memory"):format(MAX_MIB), 0)
    end
  end
end

--- Runs a description. Each mistake goes to `complain`.
---@param source string
---@param words table
---@param complain fun(message: string, line: integer?)
---@return boolean finished
function sandbox.run(source, words, complain)
  local function complain_of(problem)
    local text = type(problem) == "string" and problem
      or "the description raised " .. diagnostics.show(problem)
    local line, rest = text:match("^description:(%d+): (.*)$")
    complain(
      (rest or text):gsub("\n", " "),
      math.tointeger(tonumber(line)) or sandbox.current_line()
    )
    return true
  end
  local chunk, problem = load(
    source,
    CHUNK,
    "t",
    make_environment(words, function(message)
      complain(message, sandbox.current_line())
    end)
  )
  if not chunk then
    return not complain_of(problem)
  end
  debug.sethook(make_watchdog(), "", STEPS_PER_CHECK)
  local finished, outcome = xpcall(chunk, function(raised)
    debug.sethook()
    return complain_of(raised)
  end)
  debug.sethook()
  -- Lua skips the handler when it runs out of memory.
  if not finished and outcome ~= true then
    complain_of(outcome)
  end
  return finished
end

return sandbox
