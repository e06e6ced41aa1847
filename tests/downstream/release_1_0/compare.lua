-- compare.lua OLD.json NEW.json: NEW must have every field of OLD, with the same value.
local json = require("dkjson")

local function read(path)
  return assert(json.decode(assert(io.open(path)):read("a")))
end

local function compare(old, new, path)
  if type(old) ~= "table" or type(new) ~= "table" then
    return assert(old == new, ("%s was %s, but is %s"):format(path, old, new))
  end
  -- New laws may be checked for an op.
  assert(#old == #new or path:find("laws$"), path .. " has another length")
  for key, value in pairs(old) do
    compare(value, new[key], path .. "." .. key)
  end
end

compare(read(arg[1]), read(arg[2]), "model")
