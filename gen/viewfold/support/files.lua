-- Reading and writing files. Every failure stops with the path and the system's reason.

local diagnostics = require("viewfold.support.diagnostics")
local lfs = require("lfs")
local tables = require("viewfold.support.tables")

local files = {}

local MAX_INPUT_MIB = 8
local MAX_LINKS = 40

--- The folder that holds main.lua, with a slash at its end.
files.GENERATOR = debug.getinfo(1, "S").source:match("^@(.*)viewfold/support/files%.lua$")

--- The file of one of the generator's own modules.
---@param name string as `require` takes it
---@return string
function files.of_module(name)
  local path = files.GENERATOR .. name:gsub("%.", "/")
  return path .. (lfs.attributes(path, "mode") == "directory" and "/init.lua" or ".lua")
end

---@param path string
---@param limit integer? the most bytes to read
---@return string? content
---@return string? reason
function files.read(path, limit)
  local file, problem = io.open(path, "rb")
  if not file then
    return nil, (problem or ""):sub(#path + 3)
  end
  local content, reason = file:read(limit or "a")
  file:close()
  return content or (not reason and "" or nil), reason
end

--- Reads a file of the user's, up to a limit: it could be an endless device such as /dev/zero.
---@param path string
---@return string? content
---@return string? problem
function files.read_input(path)
  local limit = MAX_INPUT_MIB * 1024 * 1024
  local content, reason = files.read(path, limit + 1)
  if not content then
    return nil, "cannot read it: " .. reason
  elseif #content > limit then
    return nil, ("it is larger than the limit of %d MiB"):format(MAX_INPUT_MIB)
  end
  return content
end

--- Where a chain of symbolic links leads, whether or not a file is there.
---@param path string
---@return string
local function follow_links(path)
  local reached, links = path, 0
  while lfs.symlinkattributes(reached, "mode") == "link" do
    links = links + 1
    if links > MAX_LINKS then
      diagnostics.stop("%s leads through more than %d symbolic links", path, MAX_LINKS)
    end
    ---@diagnostic disable-next-line: undefined-field
    local target = assert(lfs.symlinkattributes(reached)).target
    reached = (target:find("^/") and "" or reached:match("^(.-)[^/]*$")) .. target
  end
  return reached
end

--- A text that is equal for all paths to one file, whether or not that exists yet.
---@param path string
---@return string
function files.identity(path)
  local found = lfs.attributes(path)
  if found then
    return ("%s:%s"):format(found.dev, found.ino)
  end
  local folder, name = follow_links(path):match("^(.-)([^/]+)/*$")
  if not name or path == "." then
    return path
  end
  local parent = files.identity(folder == "" and "." or folder)
  if name == ".." then
    return parent:match("^(.*)/") or parent
  end
  return name == "." and parent or parent .. "/" .. name
end

---@param path string
function files.make_folder(path)
  if path == "" or lfs.attributes(path, "mode") == "directory" then
    return
  end
  files.make_folder(path:match("^(.*)/[^/]+/*$") or "")
  local ok, reason = lfs.mkdir(path)
  if not ok and lfs.attributes(path, "mode") ~= "directory" then
    diagnostics.stop("cannot make the folder %s: %s", path, reason)
  end
end

--- Writes a file from the pieces that `produce` passes to its argument.
---@param path string
---@param produce fun(write: fun(text: string))
---@return string? reason for a failure
local function write_pieces(path, produce)
  local file, problem = io.open(path, "wb")
  if not file then
    return (problem or ""):sub(#path + 3)
  end
  local reason
  produce(function(text)
    reason = reason or select(2, file:write(text))
  end)
  local _, late_reason = file:close()
  return reason or late_reason
end

--- Writes a file that nobody else reads meanwhile, such as a temporary one.
---@param path string
---@param produce fun(write: fun(text: string))
function files.write(path, produce)
  local reason = write_pieces(path, produce)
  if reason then
    diagnostics.stop("cannot write %s: %s", path, reason)
  end
end

---@class Output
---@field path string
---@field content string
---@field always boolean? write it even if it is unchanged, as a stamp needs

--- Replaces the files that changed. All are written under temporary names before the first is
--- renamed, so a full disk leaves every old one as it was. A symbolic link is written through.
---@param outputs Output[]
function files.replace(outputs)
  local pending, paths = {}, {}
  local function give_up(path, reason)
    for _, item in ipairs(pending) do
      os.remove(item.temporary)
    end
    diagnostics.stop("cannot write %s: %s", path, reason)
  end
  for index, output in ipairs(outputs) do
    paths[index] = follow_links(output.path)
    local mode = lfs.attributes(output.path, "mode")
    if mode and mode ~= "file" then
      give_up(output.path, "it is a " .. mode)
    end
  end
  for _, output in ipairs(outputs) do
    files.make_folder(output.path:match("^(.*)/[^/]*$") or "")
  end
  for index, output in ipairs(outputs) do
    if output.always or files.read(output.path) ~= output.content then
      local temporary = ("%s.%s.tmp"):format(paths[index], tostring(pending):match("%x+$"))
      pending[#pending + 1] = { path = paths[index], temporary = temporary }
      local reason = write_pieces(temporary, function(write)
        write(output.content)
      end)
      if reason then
        give_up(output.path, reason)
      end
    end
  end
  for _, item in ipairs(pending) do
    local ok, reason = os.rename(item.temporary, item.path)
    if not ok then
      give_up(item.path, reason)
    end
  end
end

--- Stops if any of these names is taken, even by a link that leads nowhere.
---@param paths string[]
function files.refuse_existing(paths)
  local report = diagnostics.report()
  for _, path in ipairs(paths) do
    if lfs.symlinkattributes(path) then
      report:add({ file = path }, "it exists already, so nothing was written")
    end
  end
  report:stop_if_any()
end

--- Writes files that the user will edit: all of them or, if one exists already, none.
---@param outputs Output[]
function files.create(outputs)
  files.refuse_existing(tables.pluck(outputs, "path"))
  files.replace(outputs)
end

--- Writes to the standard output, which may be a file on a full disk.
---@param text string
function files.print(text)
  local written, reason = io.stdout:write(text)
  local flushed, late_reason = io.stdout:flush()
  if not (written and flushed) then
    diagnostics.stop("cannot write the output: %s", reason or late_reason)
  end
end

--- Calls `use` with the path of an empty file, and removes that afterwards, also after an error.
---@param use fun(path: string): any?
---@return any result of `use`
function files.with_temporary(use)
  local path = os.tmpname()
  local ok, result = pcall(use, path)
  os.remove(path)
  if not ok then
    error(result, 0)
  end
  return result
end

---@param folder string
---@return string[] names sorted; none if there is no such folder
function files.list(folder)
  local names = {}
  if lfs.attributes(folder, "mode") == "directory" then
    for name in lfs.dir(folder) do
      names[#names + 1] = name
    end
  end
  table.sort(names)
  return names
end

return files
