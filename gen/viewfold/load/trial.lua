-- A program that runs the description on its standard input, for limits.lua. The system may kill it
-- at any moment, so it reports as it goes, in lines of these kinds:
--
--   at LINE STEP SECONDS   where the description is
--   mistake LINE MESSAGE
--   past LIMIT [LINE]      the last line, if the description went past a limit

local home = arg[0]:match("^(.*)viewfold/load/trial%.lua$")
table.insert(package.searchers, 1, function(name)
  return assert(loadfile(home .. name:gsub("%.", "/") .. ".lua"))
end)

local declare = require("viewfold.load.declare")
local sandbox = require("viewfold.load.sandbox")

local MAX_STEPS, HELD_MIB = tonumber(arg[1]), tonumber(arg[2])
local DECLARED_MIB, TRACED_FROM = tonumber(arg[3]), tonumber(arg[4])

-- Looking at every step is slow, so a long run is looked at only once for each record.
local CLOSELY_WATCHED_STEPS, STEPS_PER_RECORD = 1000000, 1000

---@param ... string|number
local function record(...)
  io.stdout:write(table.concat({ ... }, " "), "\n"):flush()
end

---@param limit string
---@param line integer?
local function stop(limit, line)
  record("past", limit, line or "")
  os.exit(0)
end

---@param ceiling number in KiB
---@return boolean
local function holds_more_than(ceiling)
  collectgarbage()
  -- The slack keeps a description just under the limit from collecting at every check.
  return collectgarbage("count") > ceiling - 1024
end

--- Lua calls the hook before a step. It checks memory before it reports that step, so the last one
--- reported is the one that took the memory.
local function start_watching()
  local steps, ceiling, stride = 0, collectgarbage("count") + HELD_MIB * 1024, 1
  local function hook()
    steps = steps + stride
    if collectgarbage("count") > ceiling and holds_more_than(ceiling) then
      stop("memory")
    elseif steps > MAX_STEPS then
      stop("steps")
    elseif steps >= TRACED_FROM or steps % STEPS_PER_RECORD == 0 then
      record("at", sandbox.current_line() or "-", steps, os.clock())
    end
    local wanted = (steps < CLOSELY_WATCHED_STEPS or steps >= TRACED_FROM) and 1 or STEPS_PER_RECORD
    if wanted ~= stride then
      stride = wanted
      debug.sethook(hook, "", stride)
    end
  end
  debug.sethook(hook, "", stride)
end

---@param message string
---@param line integer?
local function report(message, line)
  if message:find("^not enough memory") then
    stop("address_space")
  end
  record("mistake", line or "-", message)
end

---@param value any
---@param depth integer
---@return integer
local function bytes_of_text(value, depth)
  local bytes = type(value) == "string" and #value or 0
  for key, item in pairs(type(value) == "table" and depth > 0 and value or {}) do
    bytes = bytes + bytes_of_text(key, 0) + bytes_of_text(item, depth - 1)
  end
  return bytes
end

--- Lua holds a string once, however many declarations have it, but the output repeats it for each.
---@param declarations RawDeclaration[]
local function limit_text(declarations)
  local bytes = 0
  for _, declaration in ipairs(declarations) do
    bytes = bytes + bytes_of_text(declaration.name, 0) + bytes_of_text(declaration.fields, 3)
    if bytes > DECLARED_MIB * 1024 * 1024 then
      stop("text", declaration.line)
    end
  end
end

local source = io.read("a")
start_watching()
local declarations = declare(source, report)
debug.sethook()
limit_text(declarations)
