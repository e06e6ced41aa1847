-- What a device compiles of each op: a text for each of its launches. A handwritten header is
-- copied, since a device's compiler runs where the header is no longer to be found.

local files = require("viewfold.support.files")
local lfs = require("lfs")
local library = require("viewfold.grids.library")
local loops = require("viewfold.loops")
local tables = require("viewfold.support.tables")

local devices = {}

-- The runtime's own text stands in for these.
local SUPPLIED = tables.set([[
  float.h limits.h math.h stdbool.h stddef.h stdint.h string.h viewfold/vector.h
]])

-- The members of a vf_value that reach a device.
local PORTABLE = tables.set("integer real boolean scalar")

local MAX_INCLUDES = 64

---@class Search
---@field folders string[] each ends in a slash, or is empty
---@field read table<string, boolean> the paths of the headers so far
---@field includes integer those of the present op

---@param path string
---@return string
local function folder_of(path)
  return path:match("^(.-)[^/]*$")
end

---@param search Search
---@param name string
---@param beside string the file that names it
---@return string? path
local function find_header(search, name, beside)
  for _, folder in ipairs(tables.join({ folder_of(beside) }, search.folders)) do
    if lfs.attributes(folder .. name, "mode") == "file" then
      return folder .. name
    end
  end
end

--- A header with the text of those that it includes. One that is missing is an error only if the
--- device's preprocessor comes to it.
---@param search Search
---@param path string
---@return string
local function expand(search, path)
  search.read[path] = true
  local text = files.read_input(path) or "#error a header could not be read"
  text = text:gsub("^\239\187\191", ""):gsub("\r\n?", "\n"):gsub("[^\n]$", "%0\n")
  return (
    text:gsub("[^\n]*\n", function(line)
      local name = line:match('^%s*#%s*include%s*[<"](.-)[>"]')
      if not name or SUPPLIED[name] then
        return name and "" or line
      end
      search.includes = search.includes + 1
      local found = search.includes <= MAX_INCLUDES and find_header(search, name, path)
      return found and expand(search, found)
        or ('#error "%s is not part of the text for devices"\n'):format(name)
    end)
  )
end

---@param search Search
---@param op table its record in the model
---@param file string that describes it
---@return string|false text
local function header_of(search, op, file)
  local others = tables.filter(op.kernel_params, function(param)
    return not PORTABLE[param.resolved.member]
  end)
  local path = op.form and #others == 0 and find_header(search, op.header, file)
  if not path then
    return false
  end
  search.includes = 0
  return expand(search, path)
end

--- Sets `device` in each op's record, if a device can run it.
---@param module table the model
---@param descriptions Description[]
---@param folders string[] where to look for a header that is not beside its description
---@return string[] paths of the headers that were read
function devices.add(module, descriptions, folders)
  local prefixes = tables.map(folders, function(folder)
    return (folder:gsub("[^/]$", "%0/"))
  end)
  local search = { folders = prefixes, read = {}, includes = 0 }
  for index, op in ipairs(module.ops) do
    local header = op.header and header_of(search, op, descriptions[index].place.file)
    op.device = false
    if descriptions[index].compiled or header and op.loops then
      op.device = (header and loops.for_device or library.text)(descriptions[index])
      op.device.header = header
    end
    module.has_device_code = module.has_device_code or op.device and true
  end
  return tables.sorted_keys(search.read)
end

return devices
