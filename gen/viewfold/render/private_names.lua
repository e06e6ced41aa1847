-- C has one scope for a whole file. So that joined files keep their names from each other, from the
-- user's adapter and from the ops, each is put between macros that add its own name to them. The
-- patterns rely on the project's layout of C, where only a declaration starts in the first column.

local tables = require("viewfold.support.tables")

local private_names = {}

local DECLARATIONS = {
  "\nstatic [%w_ *]-([%w_]+) ?[(=;[]",
  "\nVF_ALWAYS_INLINE [%w_ *]-([%w_]+)%(",
  "\ntypedef [%w_ *]-([%w_]+)[(;[]",
  "\n} ([%w_]+);",
  "\ntypedef [^\n]*} ([%w_]+);",
}

--- Adds the matches of a pattern to a set, but for those with the library's prefix.
---@param names table<string, boolean>
---@param code string
---@param pattern string
local function collect(names, code, pattern)
  for name in code:gmatch(pattern) do
    names[name] = not name:find("^[Vv][Ff]_") and not name:find("^_") or nil
  end
end

---@param file string as in "engine/lane.c"
---@param text string that follows its includes
---@return string
function private_names.scope(file, text)
  local code, declared, macros = "\n" .. text:gsub("/%*.-%*/", ""), {}, {}
  for _, pattern in ipairs(DECLARATIONS) do
    collect(declared, code, pattern)
  end
  for enumerators in code:gmatch("\n[%a ]*enum [%w_ ]*(%b{})") do
    collect(declared, enumerators, "[{,]%s*([%w_]+)")
  end
  collect(macros, code, "\n#define ([%w_]+)")
  local stem, before, after = file:gsub("%.c$", ""):gsub("/", "_"), {}, {}
  for _, name in ipairs(tables.sorted_keys(declared)) do
    if not macros[name] then
      before[#before + 1], macros[name] = ("#define %s vf_%s__%s\n"):format(name, stem, name), true
    end
  end
  for index, name in ipairs(tables.sorted_keys(macros)) do
    after[index] = ("#undef %s\n"):format(name)
  end
  return ("%s\n%s\n%s"):format(table.concat(before), text, table.concat(after))
end

return private_names
