-- The generator's entry point. Its modules and templates are found relative to this file.

local home = arg[0]:match("^(.*)/[^/]*$") or "."

-- package.path cannot hold a folder whose name has a ";" or a "?", so this searcher comes first.
table.insert(package.searchers, 2, function(name)
  if not name:find("^viewfold%.") then
    return nil
  end
  return assert(loadfile(home .. "/" .. name:gsub("%.", "/") .. ".lua"))
end)

-- Nearly all that a run makes lives to its end, so collecting often finds little.
collectgarbage("setpause", 400)

os.exit(require("viewfold.cli").run(arg, home .. "/../templates"))
