-- The schemas in a native_functions.yaml. They are read from lyaml's stream of events, which has
-- line numbers and is four times as fast as building the whole document.

local diagnostics = require("viewfold.support.diagnostics")
local files = require("viewfold.support.files")
local parse = require("viewfold.import.parse")

local entries = {}

local NESTING = { SEQUENCE_START = 1, MAPPING_START = 1, SEQUENCE_END = -1, MAPPING_END = -1 }
local MAX_DEPTH = 64

---@class Entry
---@field line integer
---@field func string?

--- The items of the list at the top, each with the value of its key `func`.
---@param events fun(): table?
---@return Entry[]
local function find_entries(events)
  local found, depth, children, key = {}, 0, 0, nil
  for event in events do
    local step = NESTING[event.type] or 0
    local is_node = step > 0 or event.type == "SCALAR" or event.type == "ALIAS"
    if depth > MAX_DEPTH or (is_node and depth == 0 and event.type ~= "SEQUENCE_START") then
      return {}
    elseif is_node and depth == 1 then
      found[#found + 1], children = { line = event.start_mark.line + 1 }, 0
    elseif is_node and depth == 2 then
      children = children + 1
      if children % 2 == 1 then
        key = event.value
      elseif key == "func" then
        found[#found].func = event.value
      end
    end
    depth = depth + step
  end
  return found
end

---@param path string
---@param report Report
---@return Entry[]?
local function read_entries(path, report)
  local text, problem = files.read_input(path)
  if not text then
    return report:add({ file = path }, "%s", problem)
  end
  local parser = diagnostics.require("yaml", "lyaml").parser
  local ok, found = pcall(find_entries, parser(text))
  if not ok then
    local cause = tostring(found):match("([^:%s][^:]-) at document")
    local line = tostring(found):match("line: (%d+)")
    return report:add({ file = path, line = tonumber(line) }, "it is not YAML: %s", cause or found)
  elseif #found == 0 then
    return report:add({ file = path }, 'expected a list of entries that begin with "- func:"')
  end
  return found
end

--- Reads every schema, and stops if the file has mistakes.
---@param path string
---@return TorchSchema[]
function entries.schemas(path)
  local report, schemas = diagnostics.report(), {}
  for _, entry in ipairs(read_entries(path, report) or {}) do
    local place = { file = path, line = entry.line }
    local schema = entry.func and parse.schema(entry.func)
    if not entry.func then
      report:add(place, "this entry has no func")
    elseif not schema then
      report:add(place, '%s is not "name(arguments) -> results"', diagnostics.show(entry.func))
    end
    schemas[#schemas + 1] = schema
  end
  report:stop_if_any()
  return schemas
end

return entries
