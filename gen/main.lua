-- The generator's entry point. Its modules and templates are found relative to this file.

if _VERSION ~= "Lua 5.3" and _VERSION ~= "Lua 5.4" then
  io.stderr:write(
    "viewfold: error: the generator needs Lua 5.3 or 5.4, but this is ",
    _VERSION,
    "\n"
  )
  os.exit(1)
end

local home = arg[0]:match("^(.*)/[^/]*$") or "."

-- package.path cannot hold a folder whose name has a ";" or a "?", so this searcher comes first.
table.insert(package.searchers, 2, function(name)
  if not name:find("^viewfold%.") then
    return nil
  end
  local path = home .. "/" .. name:gsub("%.", "/")
  local is_folder = require("lfs").attributes(path, "mode") == "directory"
  return assert(loadfile(path .. (is_folder and "/init.lua" or ".lua")))
end)

os.exit(require("viewfold.commands").run(arg, home .. "/../templates"))
