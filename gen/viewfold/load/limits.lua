-- Holds a description to the limits of docs/limits.md.
--
-- Lua can count a program's steps, but cannot interrupt one, and a single step may be a call of
-- gsub or a ".." that takes gigabytes or years. Only the system can stop that. So each description
-- first has a trial: it runs in a process of its own (trial.lua), under ulimit. It does the same
-- every time, so once it has passed, the generator can run it unwatched.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local shell = require("viewfold.support.shell")

local limits = {}

limits.STEPS = 10000000
limits.SECONDS = 5
limits.HELD_MIB = 64
limits.DECLARED_MIB = 8

-- A step needs room besides what is held: Lua builds a string in a buffer, and then copies it.
local ADDRESS_SPACE_MIB = 4 * limits.HELD_MIB

local SCRIPT = files.GENERATOR .. "viewfold/load/trial.lua"

-- ulimit fails where the user's own limit is lower already, and that one then holds.
local COMMAND = "{ ulimit -c 0; ulimit -t %d; ulimit -v %d || echo unbounded; } 2>/dev/null; "
  .. "exec %s -E -- %s %d %d %d %d <%s"

--- The interpreter that runs this program, which Lua puts at the lowest index of `arg`.
---@return string
local function interpreter()
  local index = 0
  while arg[index - 1] do
    index = index - 1
  end
  return arg[index]
end

---@class Trial
---@field exceeded "steps"|"memory"|"address_space"|"text"|"time"|nil the limit that it went past
---@field unbounded boolean? its address space was not limited by us
---@field step integer the last one that it reported
---@field seconds number of processor time by then
---@field line integer? of that step
---@field mistakes {message: string, line: integer?}[]

--- Takes in a line of the trial's output. trial.lua lists the kinds.
---@param trial Trial
---@param text string
local function take_record(trial, text)
  local kind, first, rest = text:match("^(%S*) ?(%S*) ?(.*)$")
  if kind == "at" then
    local step, seconds = rest:match("^(%S+) (%S+)$")
    trial.step, trial.seconds = tonumber(step) --[[@as integer]], assert(tonumber(seconds))
    trial.line = tonumber(first) --[[@as integer?]] or trial.line
  elseif kind == "mistake" then
    table.insert(trial.mistakes, { line = tonumber(first), message = rest })
  elseif kind == "past" then
    trial.exceeded, trial.line = first, tonumber(rest) --[[@as integer?]] or trial.line
  elseif kind == "unbounded" then
    trial.unbounded = true
  end
end

---@param path string of the source
---@param seconds integer of processor time, after which the system kills it
---@param traced_from integer the first of the steps that it reports one by one
---@return Trial
local function run_trial(path, seconds, traced_from)
  local pipe = assert(io.popen(COMMAND:format(
    seconds,
    ADDRESS_SPACE_MIB * 1024,
    shell.quote(interpreter()),
    shell.quote(SCRIPT),
    limits.STEPS,
    limits.HELD_MIB,
    limits.DECLARED_MIB,
    traced_from,
    shell.quote(path)
  )))
  local trial = { step = 0, seconds = 0, mistakes = {} }
  for text in pipe:lines() do
    take_record(trial, text)
  end
  local succeeded, ending, status = pipe:close()
  if ending == "signal" then
    trial.exceeded = "time"
  elseif not succeeded then
    diagnostics.stop("cannot try a description: %s gave the status %d", interpreter(), status)
  end
  return trial
end

--- Reporting every step would be slow, so a trial reports only one in many. A second one repeats
--- it, and reports each step after the last that the first did, so it ends on the one at fault.
---@param path string
---@param failed Trial
---@return integer? line
local function find_line(path, failed)
  local seconds = failed.exceeded == "time" and math.floor(failed.seconds + 1.5) or limits.SECONDS
  return run_trial(path, seconds, failed.step).line or failed.line
end

---@param trial Trial
---@return string
local function explain(trial)
  if trial.exceeded == "steps" then
    return ("stopped after %d steps: is this an endless loop?"):format(limits.STEPS)
  elseif trial.exceeded == "time" then
    return ("stopped after %d s of processor time"):format(limits.SECONDS)
  elseif trial.exceeded == "text" then
    return ("stopped for declaring more than %d MiB of text"):format(limits.DECLARED_MIB)
  elseif trial.exceeded == "address_space" and trial.unbounded then
    return "not enough memory"
  end
  return ("stopped for using more than %d MiB of memory"):format(limits.HELD_MIB)
end

--- Whether a description stays within the limits. If not, `report` gets the one that it goes past,
--- and the mistakes before that, which may be the cause.
---@param source string
---@param report fun(message: string, line: integer?)
---@return boolean
function limits.hold(source, report)
  return files.with_temporary(function(path)
    files.write(path, function(write)
      write(source)
    end)
    local trial = run_trial(path, limits.SECONDS, math.maxinteger)
    if not trial.exceeded then
      return true
    end
    for _, mistake in ipairs(trial.mistakes) do
      report(mistake.message, mistake.line)
    end
    report(explain(trial), find_line(path, trial))
    return false
  end)
end

return limits
